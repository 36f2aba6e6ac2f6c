"""The one protocol behind which rules, learners and language models are peers."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np

from wrangler.costs import Budget, Quote, total
from wrangler.errors import WranglerError
from wrangler.routes.method import Evidence, Guesses, Method, Numbers, numbers
from wrangler.task import Input, Reason, Task

HIDDEN = "hidden"
"""Evidence that a row varies something that the examples never do."""
HELD = "held"
"""Evidence that an answer may not be ok on its own route's word, however sure that is."""
BUNCHED = "bunched"
"""Evidence that the typed rows are more like each other than like the rest of the column."""
UNREACHED = Reason("stopped")


class Skill(NamedTuple):
    """What is known of a route before it meets this column."""

    ability: float = 0.0
    """Log-odds of a right answer, against the reference model's on the same rows."""
    doubt: float = 0.0
    """The standard deviation of that."""
    basis: Literal["calibrated", "trained on", "not calibrated"] = "trained on"


class Lead(NamedTuple):
    """The best free answers to some rows. They tell how hard each row is, and can speed up a call."""

    answers: Sequence[str | None]
    chances: Numbers
    kinds: Sequence[str]
    """The kind of route that gave each."""
    evidence: Evidence
    """That of the first free route, which sees every row."""

    def select(self, rows: Sequence[int]) -> Lead:
        at = list(rows)
        evidence = {
            name: values[at] if isinstance(values, np.ndarray) and values.ndim else values
            for name, values in self.evidence.items()
        }
        return Lead([self.answers[n] for n in at], self.chances[at], [self.kinds[n] for n in at], evidence)


class Trial(NamedTuple):
    """A route's answers to typed rows, each given without that row, and what was typed."""

    guesses: Guesses
    truths: Sequence[str]


class Supplier(Protocol):
    """What stands behind a route, as far as the user's consent goes."""

    @property
    def name(self) -> str: ...

    @property
    def host(self) -> str | None:
        """Where cells are sent; None if they stay in this process."""

    @property
    def download_bytes(self) -> int | None:
        """What must be downloaded first; None where something must and its size is unknown."""

    def size_on_hub(self) -> int:
        """Like `download_bytes`, but it may use the network."""


class Leg(NamedTuple):
    """The work that one supplier has yet to be paid for."""

    supplier: Supplier
    rows: int
    quote: Quote
    is_optional: bool = False
    """Whether the job goes on without it when nobody can be asked."""


@dataclass
class Meter:
    """What a run has spent. A route that must stop says why here, and returns the answers that it has."""

    budget: Budget
    tick: Callable[[], None] = lambda: None
    """Called for each row answered. May raise WranglerError to stop the run."""
    answers: int = 0
    tokens: Counter[str] = field(default_factory=Counter)
    dollars: dict[Input, float] = field(default_factory=dict)
    stopped: WranglerError | None = None


class Route(Protocol):
    """A method and its setting, fitted on one task. Only `trial` and `answer` may spend or send."""

    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> str:
        """Which of the assessor's gates reads its evidence."""

    @property
    def shots(self) -> int: ...

    @property
    def skill(self) -> Skill: ...

    @property
    def words(self) -> str: ...

    def quote(self, inputs: Sequence[Input], *, trial: bool = False) -> Quote:
        """The full price of these rows, and of the trial if wanted."""

    def leg(self, inputs: Sequence[Input], *, trial: bool = False) -> Leg | None:
        """The same, less what was paid for before; None if nothing is left to pay."""

    def unpaid(self, inputs: Sequence[Input]) -> list[bool]: ...

    def foresee(self, inputs: Sequence[Input], lead: Lead) -> Evidence:
        """The evidence that is known before answering."""

    def trial(self, meter: Meter) -> Trial: ...

    def answer(self, inputs: Sequence[Input], meter: Meter, lead: Lead | None = None) -> Guesses:
        """A row that a stop cut off has the doubt `UNREACHED`."""

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]: ...

    def rivals(self, input: Input) -> list[str]: ...

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]: ...

    def warnings(self) -> list[Reason]:
        """What looks wrong among the examples."""


class Rung(Protocol):
    """One place on the ladder: something that can be fitted."""

    @property
    def name(self) -> str: ...

    @property
    def is_free(self) -> bool: ...

    @property
    def advises(self) -> bool:
        """True if the user did not name it, so that its answers only count for or against others'."""

    def fit(self, task: Task) -> Sequence[Route]:
        """Its routes for this task, the most thorough first; none if it does not apply."""

    def telling(self, inputs: Sequence[Input]) -> Sequence[int]:
        """The rows of a whole column that a task's sample must hold, since they settle its conventions."""

    def wish(self, task: Task) -> Wish | None: ...


class Wish(NamedTuple):
    """A download that would help a free rung with a task."""

    supplier: Supplier
    grant: Callable[[], object]


@dataclass(frozen=True, eq=False)
class FreeRoute:
    """A method that costs nothing, so that its answers are known before any call."""

    name: str
    method: Method
    task: Task
    vetoes: Sequence[str] = ()
    """The evidence that holds a row back whenever it is positive."""
    bunching: float = 0.0
    skill = Skill()

    @property
    def kind(self) -> str:
        return self.name

    @property
    def shots(self) -> int:
        return len(self.task.examples)

    @property
    def words(self) -> str:
        return self.method.words

    def quote(self, inputs: Sequence[Input], *, trial: bool = False) -> Quote:
        return total([])

    def leg(self, inputs: Sequence[Input], *, trial: bool = False) -> Leg | None:
        return None

    def unpaid(self, inputs: Sequence[Input]) -> list[bool]:
        return [False] * len(inputs)

    def foresee(self, inputs: Sequence[Input], lead: Lead) -> Evidence:
        return self.method.apply(inputs).evidence

    def trial(self, meter: Meter) -> Trial:
        guesses = self.method.trial()
        # Among themselves, the typed rows are a fair sample.
        tried = guesses._replace(evidence={**guesses.evidence, BUNCHED: 0.0})
        return Trial(tried, [pair.output for pair in self.task.examples + self.task.taught])

    def answer(self, inputs: Sequence[Input], meter: Meter, lead: Lead | None = None) -> Guesses:
        guesses = self.method.apply(inputs)
        held = numbers(sum(guesses.evidence[name] > 0 for name in self.vetoes))
        return guesses._replace(evidence={**guesses.evidence, HELD: held, BUNCHED: self.bunching})

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        return self.method.explain(inputs, answers)

    def rivals(self, input: Input) -> list[str]:
        return self.method.rivals(input)

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        return self.method.kinds(inputs)

    def warnings(self) -> list[Reason]:
        if not (suspect := getattr(self.method, "suspect", None)):
            return []
        (expected,) = self.method.apply([suspect.input]).answers
        return [Reason("typo", (suspect.output, " | ".join(suspect.input), expected or ""))]
