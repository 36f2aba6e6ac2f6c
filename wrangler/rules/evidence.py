"""What is known about how far an answer can be trusted, as numbers that mean the same on every task."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Guesses, Numbers
from wrangler.shapes import Positions
from wrangler.task import Reason

DIRECTIONS = {
    "share": +1,  # of the rival programs' weight, behind this answer
    "silent": -1,  # weight of the rivals that give this row no answer
    "rival": -1,  # whether the vote is close, or a calculation that is nearly as plain gives another answer
    "hidden": -1,  # how plainly the row varies something that no example varies
    "switched": -1,  # whether that is a unit, sign or code, which may well change the answer
    "alike": +1,  # examples that match its layout outside what the program copies, up to two
    "miscounted": -1,  # things that the program counts, of which no example has as many
    "contradicted": -1,  # share of the examples of this shape that the branch does not fit
    "choice": +1,  # how clearly the row belongs to this branch
    "risk": -1,  # a loose reading of a date or number, or a loose match in a table
    "odd_answer": -1,  # how unlike the examples' outputs the answer is
    "unchanged": -1,  # whether the answer is just the input, or blank
    "kind": 0,  # what the program is made of, as a position in `KINDS`
    "price": -1,  # of the program that gave the answer, in bits
    "unused": -1,  # share of the input columns that the program ignores
    "gain": +1,  # bits that the branch saves over listing its examples, on a log scale
    "support": +1,  # examples that the branch fits, on a log scale
    "unexplained": -1,  # share of the examples that the branch does not fit, and is not plainly apart from
    "usual": +1,  # share of the column that gets an answer of the usual form
    "agreement": +1,  # mean `share` over the column
    "prose": -1,  # how much of the examples is prose, where rules fit by accident
}
"""Each piece of evidence, and whether more of it makes an answer likelier right (+1) or wrong (-1)."""

VETOES = ("switched", "rival")
"""Evidence that holds a row under the threshold wherever it is positive. Each is too rare to be learned."""

Objects = NDArray[np.object_]


class Findings(NamedTuple):
    """A rule's results on some rows, filled in branch by branch."""

    answers: Objects
    evidence: dict[str, Numbers]
    doubts: Objects
    branches: Positions
    programs: Positions
    splits: Positions

    @classmethod
    def empty(cls, size: int) -> Findings:
        evidence = {name: np.full(size, np.nan, dtype=np.float32) for name in DIRECTIONS}
        doubts = objects([Reason("rule_silent")]).repeat(size)
        return cls(np.full(size, None), evidence, doubts, *np.zeros((3, size), dtype=np.int_))

    def guesses(self) -> Guesses:
        return Guesses(self.answers.tolist(), self.evidence, self.doubts.tolist())


def objects(values: Iterable[Any]) -> Objects:
    """Return an array of the values, without unpacking those that are tuples."""
    return np.fromiter(values, np.object_)
