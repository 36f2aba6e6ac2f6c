"""What the known rows say of the method, each tried by a model that had not seen it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.spans.keys import Reals
from wrangler.learners.spans.layout import bare

_AS_IT_STANDS = 0.3
"""The votes for writing a span by the layout, before any row has shown otherwise."""


class Tried(NamedTuple):
    span: str
    answer: str | None
    chance: float
    output: str
    """The right answer."""
    trust: float
    in_row: bool
    """Whether the right answer is a span or a blank."""


class Record:
    """Each question takes the row to leave out, so that a known row is not judged by its own result."""

    def __init__(self, rows: Sequence[Tried]) -> None:
        self._rows = rows
        # An answer that is no span may respell one: `USA` where the row says `United States`.
        self._voters = {
            n
            for n, row in enumerate(rows)
            if row.span and row.output and (not row.in_row or bare(row.answer or "") == bare(row.output))
        }
        self._spellings: dict[str, dict[str | None, float]] = defaultdict(lambda: defaultdict(float))
        for n in sorted(self._voters):
            self._spellings[rows[n].span][rows[n].output] += rows[n].trust

        answers, shares = zip(
            *(self.spell(row.span, row.answer, n) for n, row in enumerate(rows)), strict=True
        )
        hits = np.array([answer == row.output for answer, row in zip(answers, rows, strict=True)])
        # Without itself, a lone blank is no test: a blank is no answer until one is known.
        blanks = [n for n, row in enumerate(rows) if not row.output]
        self.untested = blanks if len(blanks) == 1 else []
        self.hits, self.size = int(hits.sum()), len(rows) - len(self.untested)
        sureness = (np.array([row.chance for row in rows]) * shares) ** 4
        self._tallies = np.array([np.ones(len(rows)), hits, ~hits * sureness]) * [row.trust for row in rows]
        self._tallies[:, self.untested] = 0

    def spell(self, span: str, answer: str | None, own: int | None = None) -> tuple[str | None, float]:
        """Return what rows with this span were answered, and the share of them that agree."""
        if span not in self._spellings:
            return answer, 1
        votes: dict[str | None, float] = {answer: 0} | self._spellings[span]
        votes[answer] += _AS_IT_STANDS
        if own is not None and own in self._voters:
            votes[self._rows[own].output] -= self._rows[own].trust
        winner = max(votes, key=votes.__getitem__)
        return winner, votes[winner] / sum(votes.values())

    def rates(self, each_without_itself: bool) -> tuple[Reals, Reals]:
        """Return the share of rows that were right, and the share that were sure and wrong."""
        total, hits, surprises = self._tallies.sum(1, keepdims=True) - (
            self._tallies if each_without_itself else 0
        )
        return (hits + 1) / (total + 2), surprises / np.maximum(total, 1)
