"""Plain data that every part shares."""

import zlib
from typing import Literal, NamedTuple

Input = tuple[str, ...]
"""One row's source cells, as the user sees them."""

Status = Literal["example", "ok", "unsure", "rejected", "empty", "waiting"]
"""A row is `waiting` for a model only in a plan, never in a file."""

BLANK = "(blank)"
"""What a user types to say that the answer is empty."""

RULES = "rules"
FREE = "free"
"""Names in a list of models: the rules alone, and every route that calls no language model."""


class Example(NamedTuple):
    input: Input
    output: str


class Reason(NamedTuple):
    """Why a row is in doubt, or where its answer came from. Only a front end puts it into words."""

    code: str
    facts: tuple[str, ...] = ()


class Outcome(NamedTuple):
    """What became of a row. `value` is None where the cell stays empty for want of an answer."""

    status: Status
    value: str | None = None
    reason: Reason | None = None
    confidence: float | None = None
    predicted: float | None = None
    route: str | None = None
    shots: int | None = None
    cost: float = 0.0
    guess: str | None = None
    """The best answer that a rejected row had."""

    @property
    def answer(self) -> str | None:
        """The value, or else the guess."""
        return self.guess if self.value is None else self.value


class Answered(NamedTuple):
    """What a route said of a row in the past: to repeat, or for the free routes to learn from."""

    input: Input
    value: str
    confidence: float
    route: str


class SolvedTask(NamedTuple):
    """A task whose rows' answers are known, so that a route can be scored on it."""

    name: str
    group: str
    """Tasks that are alike share a group, and a group is never split between fitting and testing."""
    examples: tuple[Example, ...]
    rows: tuple[Example, ...]
    instruction: str | None = None


class Task(NamedTuple):
    """All that fitting may look at. Nothing in it depends on the order of the table's rows."""

    examples: tuple[Example, ...]
    """What the user typed, one for each input, in the order of `scatter`."""
    sample: tuple[Input, ...] = ()
    """Other distinct inputs from all over the column, in the order of `scatter`."""
    instruction: str | None = None
    sources: tuple[str, ...] = ()
    """The headers of the input columns."""
    target: str = ""
    """The header of the column to fill."""
    choices: tuple[str, ...] = ()
    """The only answers allowed, apart from a blank; empty if any is."""
    taught: tuple[Example, ...] = ()
    """A model's answers that passed the check. A few are wrong, so they weigh less than the user's."""


def scatter(cells: Input) -> int:
    """A sort key that looks random and is the same in every run, so that sorting a sheet changes nothing."""
    return zlib.crc32("\x1f".join(cells).encode(errors="replace")) * 0x9E3779B97F4A7C15 % 2**64
