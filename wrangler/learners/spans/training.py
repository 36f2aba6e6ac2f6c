"""Fitting the ranking, together with its cross-validation folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wrangler.learners.spans import prior
from wrangler.learners.spans.descent import minimise
from wrangler.learners.spans.features import Block, Features
from wrangler.learners.spans.keys import Flags, Index, Places, Reals
from wrangler.learners.spans.model import Ids, Model, Span, shortlist

_SPANS = 40_000
_USUAL = 0.9
_GRAIN = 2.0**-20


class _Part(NamedTuple):
    """A block's columns that are fitted on: which belong to right answers, and the row of each."""

    block: Block
    right: Flags
    rows: Places


class Training:
    """Rows whose answers are known, as a linear map from weights to the scores of their spans."""

    def __init__(self, features: Features, answers: Sequence[Sequence[Span]]) -> None:
        tokens, count = features.tokens, len(features.tokens.pieces)
        as_start, as_end, inside, joint = features.blocks
        right = np.concatenate(
            [first + np.array(spans) for first, spans in zip(tokens.firsts, answers, strict=True)]
        )
        size = int(np.clip((2 * _SPANS / len(answers)) ** 0.5, 6, 16))
        self.lattice = shortlist(
            tokens, _likeness(as_start, right[:, 0]), _likeness(as_end, right[:, 1]), size
        )
        starts, ends, rows, _ = self.lattice
        self.right = np.isin(starts * count + ends, right @ (count, 1))

        opened, closed = (
            np.bincount(places, minlength=count + 1) for places in (right[:, 0], right[:, 1] + 1)
        )
        covered = np.cumsum(opened - closed)[:-1] > 0
        (first, start_of), (last, end_of) = (np.unique(p, return_inverse=True) for p in (starts, ends))
        self.parts = [
            _Part(
                as_start._replace(keys=as_start.keys[:, first]),
                np.isin(first, right[:, 0]),
                tokens.row[first],
            ),
            _Part(as_end._replace(keys=as_end.keys[:, last]), np.isin(last, right[:, 1]), tokens.row[last]),
            _Part(inside, covered, tokens.row),
            _Part(joint, covered, tokens.row),
            _Part(features.whole(starts, ends), self.right, rows),
        ]
        leanings = prior.leanings()
        self.index = Index(np.concatenate([list(leanings), *map(_worth_weighing, self.parts)]))
        width = len(self.index)
        self.ids = [self.index.find(part.block.keys) for part in self.parts]

        self.means, self._spreads = np.zeros((2, width))
        self.means[self.index.find(np.array(list(leanings)))] = list(leanings.values())
        held = []
        for part, ids in zip(self.parts, self.ids, strict=True):
            self._spreads[ids] = np.array([[prior.SPREADS[family]] for family in part.block.families])
            held.append((part.rows[part.right] * width + ids[:, part.right]).ravel())
        self._spreads[0] = 0
        row, feature = np.divmod(np.unique(np.concatenate(held)), width)
        self._holders = sparse.csr_array((feature > 0, (feature, row)), (width, len(answers)), float)

        # A span's score is gathered from its two ends and a difference of running sums over its inside.
        start, end, within, between, self._whole = (_matrix(ids, width) for ids in self.ids)
        self._tokens, self._count = sparse.vstack([within + between, within, start, end], "csr"), count
        share, one = self.lattice.dilution(), np.ones(len(starts))
        columns = [ends, starts, count + starts, 2 * count + start_of, 2 * count + len(first) + end_of]
        entries = np.column_stack([share, -share, share, one, one]).ravel(), np.column_stack(columns).ravel()
        offsets = np.arange(len(starts) + 1) * len(columns)
        self._gather = sparse.csr_array((*entries, offsets), (len(starts), self._tokens.shape[0]))
        self._transposes = self._gather.T, self._tokens.T, self._whole.T

    def scores(self, weights: Reals) -> Reals:
        """From a column of weights for each fold, a column of scores."""
        parts = self._tokens @ weights
        parts[: self._count] = np.cumsum(parts[: self._count], 0)
        scores: Reals = self._gather @ parts + self._whole @ weights
        return scores

    def gradient(self, slopes: Reals) -> Reals:
        """The transpose of `scores`."""
        gather, tokens, whole = self._transposes
        parts = gather @ slopes
        parts[: self._count] = np.cumsum(parts[self._count - 1 :: -1], 0)[::-1]
        gradient: Reals = tokens @ parts + whole @ slopes
        return gradient

    def fit(self, trust: Reals) -> list[Model]:
        """Return a model for each column of `trust`, which weighs the rows."""
        _, _, rows, firsts = self.lattice
        used, blank = (trust > 0).astype(float), self.right[firsts]
        counts, answers, blanks = self._holders @ used, ~blank @ used, blank @ used
        means, spreads = self.means[:, None], self._spreads[:, None] * prior.widening(counts, answers)
        # The loss of a row is the log of all its spans' odds, less the log of its right spans' odds.
        places = np.arange(len(rows)), np.r_[firsts, len(rows)]
        sums = sparse.vstack(
            [sparse.csr_array((p, *places), dtype=float) for p in (rows >= 0, self.right)], "csr"
        )
        sums.eliminate_zeros()
        back, factors = sums.T, np.concatenate([trust, -trust])

        def loss(steps: Reals) -> tuple[Reals, Reals]:
            odds = np.exp(self.scores(means + spreads * steps).clip(-300, 300))
            totals = sums @ odds + 1e-200
            value = (factors * np.log(totals)).sum(0) + (steps * steps).sum(0) / 2
            return value, spreads * self.gradient(odds * (back @ (factors / totals))) + steps

        learned = spreads * minimise(loss, np.zeros_like(spreads))
        stakes = np.maximum(learned, 0) * (counts >= _USUAL * np.maximum(answers, 1))
        stakes /= stakes.sum(0) + 1e-12
        # On a grid, sums are exact, so that no row's score depends on the rows before it.
        weights, stakes = (np.round(table / _GRAIN) * _GRAIN for table in (means + learned, stakes))
        ends = [
            counts[ids[:, part.right]].max(1, initial=0)
            for part, ids in zip(self.parts, self.ids[:2], strict=False)
        ]
        fixed = np.concatenate(ends) >= np.maximum(answers, 2)
        folds = zip(weights.T, counts.T, stakes.T, fixed.T, answers, blanks, strict=True)
        return [
            Model(self.index, w.copy(), c.copy(), s.copy(), f, int(a), int(b)) for w, c, s, f, a, b in folds
        ]


def _worth_weighing(part: _Part) -> Places:
    """The features of right answers, and those common enough to earn a weight against them."""
    keys, counts = np.unique(part.block.keys, return_counts=True)
    common = keys[counts > max(2, len(part.rows) // 300)]
    return np.concatenate([common, part.block.keys[:, part.right].ravel()])


def _matrix(ids: Ids, width: int) -> sparse.csr_array:
    present = ids.T != 0
    offsets = np.r_[0, np.cumsum(present.sum(1))]
    return sparse.csr_array((np.ones(offsets[-1]), ids.T[present], offsets), (ids.shape[1], width))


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
