"""The ranker as some of the typed rows teach it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.learners.lists.candidates import SIGNS, Candidates, Ranking, gather, without
from wrangler.learners.lists.census import Census
from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.memory import Memory
from wrangler.learners.lists.ranker import Prior, adapt, chances
from wrangler.task import Task

MOST_TYPED = 2000
_MOST_ADAPTING = 400
_TAUGHT_WEIGHT = 0.4
_ORPHAN_WEIGHT = 0.5
_OF_THE_ROW = ~np.isin(SIGNS, ("prior", "seen"))
_MEASURES = ("chance", "rival", "nothing", "missing", "lead", "peers", "share", "spelling", "support")

PICK = np.dtype([("first", np.int64), ("second", np.int64), *((name, float) for name in _MEASURES)])
Picks = NDArray[Any]
"""For each row, its two likeliest labels (negative for want of one) and what is known of them."""


class Typed(NamedTuple):
    rows: Rows
    labels: Indexes
    """-1 for an answer that is not on the list."""
    weights: Floats


def read_task(task: Task, choices: Sequence[str], encoder: Encoder | None) -> tuple[Column, Typed]:
    blank = [""] if any(not example.output for example in task.examples) else []
    labels = [*dict.fromkeys(filter(None, choices)), *blank]
    known = (*task.examples, *task.taught)[:MOST_TYPED]
    column = Column(labels, [example.input for example in known], task, encoder)
    weights = np.where(np.arange(len(known)) < len(task.examples), 1.0, _TAUGHT_WEIGHT)
    return column, Typed(column.read(column.typed), column.numbers([row.output for row in known]), weights)


class Model:
    """`kept` numbers the typed rows that teach it."""

    def __init__(self, column: Column, typed: Typed, kept: Indexes, prior: Prior) -> None:
        self._column, self._typed = column, typed.rows
        listed = kept[typed.labels[kept] >= 0]
        self._memory = (
            Memory(column, typed.rows, listed, typed.labels[listed], typed.weights[listed])
            if len(listed)
            else None
        )
        shift = self._memory.shift if self._memory else 0.0
        self.traits = np.array(
            [1, 2 * column.spelling.usual - 1, np.log(len(column.labels)) / 3 - 1.2, shift]
        )
        self._prior = prior.given(self.traits)
        self._candidates = gather(column, typed.rows, self._memory, typed=True)
        rows = kept[:_MOST_ADAPTING]
        self._known = self._candidates.take(rows)
        self._places = self._known.places(typed.labels[rows])
        # Typed rows that are all alike, as at the top of a sorted file, say less about the rest.
        self._counts = typed.weights[rows] * (1 - shift)
        self._weights = adapt(self._prior, self._known, self._places, self._counts).mean

    def rank(self, rows: Rows) -> Ranking:
        return self._rank(gather(self._column, rows, self._memory))

    def pick(self, rows: Rows) -> Picks:
        return self._pick(rows, self.rank(rows))

    def pick_typed(self, held: Indexes) -> Picks:
        return self._pick(self._typed, self._rank(self._candidates))[held]

    def _rank(self, candidates: Candidates) -> Ranking:
        return Ranking.of(candidates, chances(candidates, self._weights).round(6))

    def _pick(self, rows: Rows, ranking: Ranking) -> Picks:
        candidates, shares, order = ranking
        each, (first, second) = np.arange(len(order)), order[:, :2].T
        picks = np.zeros(len(each), PICK)
        picks["first"], picks["second"] = ranking.labels_at(first), ranking.labels_at(second)
        picks["chance"] = shares[each, first] * (picks["first"] >= 0)
        picks["rival"] = shares[each, second] * (picks["second"] >= 0)
        picks["missing"] = self._census.missing(self._odds_missing(candidates))
        picks["nothing"] = shares[:, 0]
        scores = np.where(candidates.labels >= 0, candidates.signs @ (self._weights * _OF_THE_ROW), np.nan)
        own, scores[each, first] = scores[each, first], np.nan
        picks["lead"] = own - np.fmax.reduce(scores, axis=1)
        picks["peers"] = self._census.peers(rows, picks["first"], picks["chance"])
        picks["share"] = self._census.share(picks["first"])
        picks["spelling"] = candidates.signs[each, first, SIGNS.index("cosine")]
        picks["support"] = candidates.counts[each, first]
        return picks

    @cached_property
    def _census(self) -> Census:
        ranking = self.rank(self._column.sample)
        return Census(self._column, ranking, self._odds_missing(ranking.candidates))

    def _odds_missing(self, candidates: Candidates) -> Floats:
        weights, usual = self._wary
        missing = chances(candidates, weights)[:, 0].clip(1e-5, 1 - 1e-5)
        return np.asarray(missing / (1 - missing) / usual)

    @cached_property
    def _wary(self) -> tuple[Floats, float]:
        """Weights that know a missing entry when they see one, and the odds of one that they assume.

        People type rows that have an entry, so each is also shown as it would be if its entry were missing.
        """
        column, known = self._column, self._known
        orphans = without(column, known, self._places)
        both = Candidates._make(map(np.concatenate, zip(known, orphans, strict=True)))
        places = np.concatenate([self._places, orphans.places(np.full(len(self._places), column.blank))])
        weights = adapt(self._prior, both, places, np.outer([1, _ORPHAN_WEIGHT], self._counts).ravel()).mean
        total = self._counts.sum()
        # With few typed rows, the odds are the prior's: about one to ten.
        return weights, (_ORPHAN_WEIGHT * total + 0.3) / (total + 3)
