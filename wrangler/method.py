"""What every way of answering rows gives back, and the protocol of those that cost nothing."""

from collections.abc import Mapping, Sequence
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
