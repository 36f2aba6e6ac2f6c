"""A log-linear ranking of each row's spans, fitted together with its cross-validation folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wrangler.learners.spans import prior
from wrangler.learners.spans.descent import minimise
from wrangler.learners.spans.features import Block, Features
from wrangler.learners.spans.keys import Flags, Index, Places, Reals, ranks
from wrangler.learners.spans.tokens import Tokens

Span = tuple[int, int]
"""The first and the last token, counted from the edge that opens the row."""
NOTHING: Span = (0, 0)

Ids = NDArray[np.int32]
_GRAIN = 2.0**-16
_SHORTLIST = 10
_TRAINING_SPANS = 40_000
POWER = 0.5


class Lattice(NamedTuple):
    """The spans that are weighed, row by row. Each row's first is the blank answer."""

    starts: Places
    ends: Places
    rows: Places
    firsts: Places


def shortlist(tokens: Tokens, as_start: Reals, as_end: Reals, size: int) -> Lattice:
    """Pair each row's likeliest starts with its likeliest ends, so that a long row costs little more."""

    def best(scores: Reals) -> Places:
        order = np.argsort(-scores, kind="stable")
        order = order[tokens.real[order]]
        return np.sort(order[ranks(tokens.row[order])[0] < size])

    starts, ends = best(as_start), best(as_end)
    low = np.searchsorted(ends, starts)
    counts = np.searchsorted(ends, tokens.closing[starts]) - low
    picks = np.arange(counts.sum()) + np.repeat(low - np.cumsum(counts) + counts, counts)
    starts, ends = np.repeat(starts, counts), ends[picks]
    at = np.searchsorted(starts, tokens.firsts)
    starts, ends = np.insert(starts, at, tokens.firsts), np.insert(ends, at, tokens.firsts)
    return Lattice(starts, ends, tokens.row[starts], at + np.arange(len(at)))


def _share(lattice: Lattice) -> Reals:
    """The weight of each token inside a span: were it 1, a long answer's words would drown its ends."""
    return (lattice.ends - lattice.starts + 1.0) ** -POWER


class Scored(NamedTuple):
    lattice: Lattice
    scores: Reals
    ids: list[Ids]
    """The features of each token in its four roles, and then those of each span."""


class Model(NamedTuple):
    index: Index
    weights: Reals

    def score(self, features: Features) -> Scored:
        ids = [self.index.find(block.keys) for block in features.blocks]
        start, end, inside, joint = (self.weights.take(found).sum(0) for found in ids)
        lattice = shortlist(features.tokens, start + inside, end + inside, _SHORTLIST)
        starts, ends = lattice.starts, lattice.ends
        ids.append(self.index.find(features.whole(starts, ends).keys))
        sums = np.cumsum(inside + joint)
        scores = start[starts] + end[ends] + self.weights.take(ids[-1]).sum(0)
        return Scored(lattice, scores + (sums[ends] - sums[starts] + inside[starts]) * _share(lattice), ids)


def _matrix(ids: Ids, width: int) -> sparse.csr_array:
    present = ids.T != 0
    offsets = np.r_[0, np.cumsum(present.sum(1))]
    return sparse.csr_array(
        (np.ones(offsets[-1], np.float32), ids.T[present], offsets), (ids.shape[1], width)
    )


class Training:
    """Rows whose answers are known, as a linear map from weights to the scores of their spans."""

    def __init__(self, features: Features, answers: Sequence[Sequence[Span]]) -> None:
        tokens = features.tokens
        right = np.array(
            [
                np.add(span, first)
                for first, spans in zip(tokens.firsts, answers, strict=True)
                for span in spans
            ]
        )
        size = int(np.clip((2 * _TRAINING_SPANS / len(answers)) ** 0.5, 6, 16))
        guides = [_likeness(block, places) for block, places in zip(features.blocks, right.T, strict=False)]
        self.lattice = lattice = shortlist(tokens, guides[0], guides[1], size)
        starts, ends, count = lattice.starts, lattice.ends, len(tokens.pieces)
        self.right: Flags = np.isin(starts * count + ends, right @ (count, 1))

        edges = np.zeros(count + 1, np.int64)
        np.add.at(edges, right[:, 0], 1)
        np.add.at(edges, right[:, 1] + 1, -1)
        covered = np.cumsum(edges)[:-1] > 0
        touched = np.r_[0, np.cumsum(covered & tokens.real)]
        self._apart = touched[ends + 1] == touched[starts]

        (first, start_of), (last, end_of) = (np.unique(p, return_inverse=True) for p in (starts, ends))
        as_start, as_end, inside, joint = features.blocks
        whole = features.whole(starts, ends)
        self._choose_features(
            [
                (as_start._replace(keys=as_start.keys[:, first]), np.isin(first, right[:, 0])),
                (as_end._replace(keys=as_end.keys[:, last]), np.isin(last, right[:, 1])),
                (inside, covered),
                (joint, covered),
                (whole, self.right),
            ]
        )
        self.ids = [self.index.find(block.keys) for block in (*features.blocks, whole)]
        parts = [self.ids[0][:, first], self.ids[1][:, last], *self.ids[2:]]
        a, b, c, d, e = (_matrix(ids, len(self.index)) for ids in parts)
        # Scores are `_gather @ (_spread @ weights)`, with running sums in between for the insides.
        self._spread = sparse.vstack([c + d, c, a, b], "csr")
        self._whole, self._count = e, count
        share = _share(lattice)
        one = np.ones_like(share)
        columns = [ends, starts, count + starts, 2 * count + start_of, 2 * count + len(first) + end_of]
        self._gather = sparse.csr_array(
            (
                np.column_stack([share, -share, share, one, one]).astype(np.float32).ravel(),
                np.column_stack(columns).ravel(),
                np.arange(len(starts) + 1) * len(columns),
            ),
            (len(starts), self._spread.shape[0]),
        )
        self._back = self._gather.T, self._spread.T, self._whole.T

    def _choose_features(self, blocks: list[tuple[Block, Flags]]) -> None:
        """Keep the features of right answers, and those common enough to earn a weight against them."""
        kept = []
        for block, right in blocks:
            keys, counts = np.unique(block.keys, return_counts=True)
            kept += [keys[counts > max(2, block.keys.shape[1] // 300)], block.keys[:, right].ravel()]
        leanings = prior.leanings()
        self.index = Index(np.concatenate([*kept, list(leanings)]))
        self.spreads, self.means = np.zeros((2, len(self.index)))
        for block, _ in blocks:
            spreads = [prior.SPREADS.get(family, 0.4) for family in block.families]
            self.spreads[self.index.find(block.keys)] = np.array(spreads)[:, None]
        self.spreads[0] = 0
        self.means[self.index.find(np.array(list(leanings)))] = list(leanings.values())

    def scores(self, weights: Reals) -> Reals:
        """From a column of weights for each fold, a column of scores."""
        parts = self._spread @ weights
        parts[: self._count] = np.cumsum(parts[: self._count], 0)
        scores: Reals = self._gather @ parts + self._whole @ weights
        return scores

    def gradient(self, slopes: Reals) -> Reals:
        """The transpose of `scores`."""
        gather, spread, whole = self._back
        parts = gather @ slopes
        parts[: self._count] = np.cumsum(parts[self._count - 1 :: -1], 0)[::-1]
        gradient: Reals = spread @ parts + whole @ slopes
        return gradient

    def fit(self, trust: Reals) -> list[Model]:
        """Return a model for each column of `trust`, which weighs the rows."""
        _, _, rows, firsts = self.lattice
        spreads, means = self.spreads[:, None], self.means[:, None]
        # Without its answer a row would be blank. This teaches how good a span must be to beat "nothing".
        pools = np.array([np.ones(len(rows)), self.right, self._apart])
        sums = sparse.vstack(
            [sparse.csr_array((pool, np.arange(len(rows)), np.r_[firsts, len(rows)])) for pool in pools],
            "csr",
        )
        sums.eliminate_zeros()
        spread_back = sums.T
        hollow = trust * prior.HOLLOW * ~self.right[firsts, None]
        factors = np.concatenate([trust, -trust, hollow])

        def loss(steps: Reals) -> tuple[Reals, Reals]:
            # The blank answer scores 0, so the odds need no other anchor.
            odds = np.exp(self.scores(means + spreads * steps).clip(-300, 300))
            totals = sums @ odds + 1e-200
            value = (factors * np.log(totals)).sum(0) + (steps * steps).sum(0) / 2
            return value, spreads * self.gradient(odds * (spread_back @ (factors / totals))) + steps

        weights = means + spreads * minimise(loss, np.zeros((len(self.index), trust.shape[1])))
        # On a grid, running sums are exact, so no row's score depends on the rows before it.
        return [Model(self.index, column) for column in np.round(weights.T / _GRAIN).copy() * _GRAIN]


def _likeness(block: Block, right: Places) -> Reals:
    """Score each token by the rare features that it shares with the right ends of answers."""
    index = Index(block.keys[:, right])
    ids = index.find(block.keys)
    hits, totals = (np.bincount(found.ravel(), minlength=len(index)) for found in (ids[:, right], ids))
    weights = hits * hits / (totals + 2.0)
    weights[0] = 0
    scores: Reals = weights.take(ids).sum(0)
    scores[right] = np.inf
    return scores
