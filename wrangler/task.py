"""Plain data that every part shares."""

from typing import Literal, NamedTuple

Input = tuple[str, ...]
"""One row's source cells, as the user sees them."""

Status = Literal["example", "ok", "unsure", "rejected", "empty"]

BLANK = "(blank)"
"""What a user types to say that the answer is empty."""

RULES = "rules"
"""The name of the free route."""


class Example(NamedTuple):
    input: Input
    output: str


class Outcome(NamedTuple):
    """What became of a row. `value` is None where the cell stays empty for want of an answer."""

    status: Status
    value: str | None = None
    note: str = ""
    confidence: float | None = None
    predicted: float | None = None
    route: str | None = None
    shots: int | None = None
    cost: float = 0.0
    guess: str | None = None
    """The best answer that a rejected row had."""


class SolvedTask(NamedTuple):
    """A task whose rows' answers are known, so that a route can be scored on it."""

    name: str
    group: str
    """Tasks that are alike share a group, and a group is never split between fitting and testing."""
    examples: tuple[Example, ...]
    rows: tuple[Example, ...]
    instruction: str | None = None


class Task(NamedTuple):
    """A column to fill: the user's examples, and each other distinct input with its number of rows."""

    examples: tuple[Example, ...]
    inputs: list[Input]
    counts: list[int]
    instruction: str | None = None
