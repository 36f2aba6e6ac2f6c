"""What every way of answering rows gives back, and the protocol of those that cost nothing."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from wrangler.task import Input, Reason

Numbers = NDArray[np.float32]
Evidence = Mapping[str, Numbers | float]
"""By name, a value for each row or one for all. Each means the same on any column; NaN is "not known"."""


class Guesses(NamedTuple):
    """A method's answers to some rows. The assessor turns the evidence into a probability."""

    answers: list[str | None]
    """None where the method has no answer. An empty text says that the answer is blank."""
    evidence: Evidence
    doubts: list[Reason | None]
    """For each row, the first thing to tell the user if it is rejected."""


class Method(Protocol):
    """Fitted on one `Task`. What it says of a row never depends on the other rows that it is given."""

    @property
    def words(self) -> str:
        """What it does, in a line."""

    def apply(self, inputs: Sequence[Input]) -> Guesses: ...

    def trial(self) -> Guesses:
        """Its guesses for the task's `examples` and then its `taught` rows, each made without that row."""

    def rivals(self, input: Input) -> list[str]:
        """The other answers that it finds plausible, likeliest first."""

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        """Where each of these answers of its own came from."""

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """A key that rows share where typing one of them would help to settle the others."""


def numbers(values: object) -> Numbers:
    return np.asarray(values, np.float32)


def matrix(evidence: Evidence, names: Sequence[str], rows: int) -> Numbers:
    table = np.empty((rows, len(names)), np.float32)
    for column, name in enumerate(names):
        table[:, column] = evidence.get(name, np.nan)
    return table


def sigmoid(odds: Numbers) -> Numbers:
    return numbers(1 / (1 + np.exp(-np.clip(odds, -30, 30))))


def logit(chances: Numbers) -> Numbers:
    bounded = np.clip(chances, 1e-6, 1 - 1e-6)
    return numbers(np.log(bounded / (1 - bounded)))
