"""A log-linear ranking of each row's spans."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from wrangler.learners.spans.features import Block, Features
from wrangler.learners.spans.keys import Flags, Index, Places, Reals
from wrangler.learners.spans.tokens import Tokens

Span = tuple[int, int]
"""The first and the last token, counted from the edge that opens the row."""
NOTHING: Span = (0, 0)

Ids = NDArray[np.int32]
Whole = TypeVar("Whole", np.int32, np.int64)
_SHORTLIST = 14


class Lattice(NamedTuple):
    """The spans that are weighed, row by row. Each row's first is the blank answer, which scores 0."""

    starts: Places
    ends: Places
    rows: Places
    firsts: Places

    def dilution(self) -> Reals:
        """The weight of each token inside a span: were it 1, a long answer's words would drown its ends."""
        weights: Reals = 1 / np.sqrt(self.ends - self.starts + 1)
        return weights


def shortlist(tokens: Tokens, as_start: Reals, as_end: Reals, size: int) -> Lattice:
    """Pair each row's likeliest starts with its likeliest ends, so that a long row costs little more."""
    real = np.flatnonzero(tokens.real)
    rows = tokens.row[real]
    kept = np.arange(len(real)) - np.searchsorted(rows, rows) < size
    starts, ends = (np.sort(real[np.lexsort((-scores[real], rows))[kept]]) for scores in (as_start, as_end))
    low = np.searchsorted(ends, starts)
    counts = np.searchsorted(ends, tokens.closing[starts]) - low
    pairs = np.arange(counts.sum()) + np.repeat(low - np.cumsum(counts) + counts, counts)
    starts, ends = np.repeat(starts, counts), ends[pairs]
    at = np.searchsorted(starts, tokens.firsts)
    starts, ends = np.insert(starts, at, tokens.firsts), np.insert(ends, at, tokens.firsts)
    return Lattice(starts, ends, tokens.row[starts], at + np.arange(len(at)))


class Scored(NamedTuple):
    lattice: Lattice
    scores: Reals
    blocks: list[Block]
    """The features of each token in its four roles, and then those of each span."""
    ids: list[Ids]

    @property
    def families(self) -> list[str]:
        """The role and family of each row of `features`."""
        start, end, _, _, whole = self.blocks
        return [f"{block.role} {family}" for block in (start, end, whole) for family in block.families]

    def features(self, spans: Places) -> Ids:
        """Return the features of these spans' ends and wholes, a column for each span."""
        return self._of_spans(self.ids, spans)

    def present(self, spans: Places) -> Flags:
        """Return which of those features exist, whether the model knows them or not."""
        present: Flags = self._of_spans([block.keys for block in self.blocks], spans) != 0
        return present

    def _of_spans[Whole: (np.int32, np.int64)](
        self, tables: Sequence[NDArray[Whole]], spans: Places
    ) -> NDArray[Whole]:
        start, end, _, _, whole = tables
        starts, ends, _, _ = self.lattice
        return np.concatenate([start[:, starts[spans]], end[:, ends[spans]], whole[:, spans]])

    def chances(self) -> Reals:
        _, _, rows, firsts = self.lattice
        odds = np.exp(self.scores - np.maximum.reduceat(self.scores, firsts)[rows])
        chances: Reals = odds / np.add.reduceat(odds, firsts)[rows]
        return chances

    def best(self, allowed: Flags) -> Places:
        """Return each row's best allowed span, or its blank if none is allowed."""
        _, _, rows, firsts = self.lattice
        scores = np.where(allowed, self.scores, -np.inf)
        tops = np.flatnonzero(scores == np.maximum.reduceat(scores, firsts)[rows])
        return tops[np.searchsorted(tops, firsts)]


class Model(NamedTuple):
    vocabulary: Index
    weights: Reals
    counts: Reals
    """How many of the answers that it was fitted on have each feature."""
    stakes: Reals
    """Each feature's share of the weight that was learned for what nearly all those answers have."""
    fixed: Flags
    """For each row of the start block and then the end block: whether all those answers agree on it."""
    answers: int
    blanks: int

    def score(self, features: Features) -> Scored:
        ids = [self.vocabulary.find(block.keys) for block in features.blocks]
        start, end, inside, joint = (self.weights.take(found).sum(0) for found in ids)
        lattice = shortlist(features.tokens, start + inside, end + inside, _SHORTLIST)
        starts, ends = lattice.starts, lattice.ends
        whole = features.whole(starts, ends)
        ids.append(self.vocabulary.find(whole.keys))
        sums = np.cumsum(inside + joint)
        scores = start[starts] + end[ends] + self.weights.take(ids[-1]).sum(0)
        scores += (sums[ends] - sums[starts] + inside[starts]) * lattice.dilution()
        return Scored(lattice, scores, [*features.blocks, whole], ids)
