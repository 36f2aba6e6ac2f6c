"""The ranker as some of the typed rows teach it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.candidates import Candidates, gather
from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.memory import Memory
from wrangler.learners.lists.ranker import Prior, adapt, chances
from wrangler.task import Task

MOST_TYPED = 2000
_MOST_ADAPTING = 400
_TAUGHT_WEIGHT = 0.4


class Typed(NamedTuple):
    rows: Rows
    labels: Indexes
    """-1 for an answer that is not on the list."""
    weights: Floats


class Ranking(NamedTuple):
    candidates: Candidates
    chances: Floats


def read_task(task: Task, choices: Sequence[str], encoder: Encoder | None) -> tuple[Column, Typed]:
    blank = [""] if any(not example.output for example in task.examples) else []
    labels = [*dict.fromkeys(filter(None, choices)), *blank]
    known = (*task.examples, *task.taught)[:MOST_TYPED]
    column = Column(labels, [example.input for example in known], task.sample, encoder, not task.choices)
    weights = np.where(np.arange(len(known)) < len(task.examples), 1.0, _TAUGHT_WEIGHT)
    return column, Typed(column.read(column.typed), column.numbers([row.output for row in known]), weights)


class Model:
    def __init__(self, column: Column, typed: Typed, kept: Indexes, prior: Prior) -> None:
        self._column = column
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
        self._belief = prior.given(self.traits)
        if len(typed.labels):
            self._typed = gather(column, typed.rows, self._memory, typed=True)
            rows = kept[:_MOST_ADAPTING]
            known = self._typed.take(rows)
            # Typed rows that are all alike, as at the top of a sorted file, say less about the rest.
            counts = typed.weights[rows] * (1 - shift)
            self._belief = adapt(self._belief, known, known.places(typed.labels[rows]), counts)

    def rank(self, rows: Rows) -> Ranking:
        return self._rank(gather(self._column, rows, self._memory))

    def rank_typed(self, held: Indexes) -> Ranking:
        return self._rank(self._typed.take(held))

    def _rank(self, candidates: Candidates) -> Ranking:
        return Ranking(candidates, chances(candidates, self._belief.mean).round(6))
