"""The one protocol that every language model follows."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, Protocol

from wrangler.choices import Choices
from wrangler.costs import Budget, Quote, total
from wrangler.task import Example, Input


class Prompt(NamedTuple):
    """What a model is shown before the row. Rows with equal prompts share the work of reading it."""

    examples: tuple[Example, ...]
    instruction: str | None = None
    headers: tuple[str, ...] = ()
    """Those of the input columns and then that of the column to fill, or none."""
    choices: Choices = Choices()
    """The only answers allowed, apart from a blank that an example shows."""
    chat: bool = False
    """Whether a local model is asked through its chat template, for want of examples to continue."""

    @property
    def shows_blank(self) -> bool:
        return any(not example.output for example in self.examples)

    @property
    def key(self) -> list[object]:
        """Plain data to hash. Stored answers depend on it, so a field counts only where it is used."""
        more = {"headers": self.headers, "choices": self.choices and self.choices.digest, "chat": self.chat}
        return [self.examples, self.instruction, *(item for item in more.items() if item[1])]


class Question(NamedTuple):
    prompt: Prompt
    input: Input
    draft: str | None = None
    """A guess at the answer. It may make the call faster and never changes the answer."""


class Answer(NamedTuple):
    """A model's answer, or with `text` None, the `failure` that stands in its place."""

    text: str | None
    failure: str = ""
    logprob: float | None = None
    """Log-probability of the whole answer, where the model gives one."""
    weakest: float | None = None
    """Log-probability of its least likely token."""
    tokens: int = 0
    dollars: float = 0.0


class LanguageModel(Protocol):
    """Only `ask` may load or download a model, or send a cell."""

    @property
    def name(self) -> str:
        """The name that the user gave, such as `openai:gpt-6-luna`."""

    @property
    def identity(self) -> str:
        """All that determines an answer, apart from the question. Keys the journal and calibrations."""

    @property
    def template(self) -> str:
        """The version of the wording that the model is asked in."""

    @property
    def parameters(self) -> float | None:
        """The model's size, where known."""

    @property
    def host(self) -> str | None:
        """Where cells are sent; None for a model that runs in this process."""

    @property
    def download_bytes(self) -> int | None:
        """What the first call must download; None where it must and the size is unknown."""

    def size_on_hub(self) -> int:
        """The same, but it may use the network to find out."""

    def check(self) -> None:
        """Raise WranglerError unless the model is within reach. May use the network, but sends no cell."""

    def quote(self, prompt: Prompt, inputs: Sequence[Input]) -> Quote:
        """Estimate the cost of asking for all of `inputs` under one prompt."""

    def ask(self, questions: Sequence[Question], budget: Budget) -> Generator[tuple[int, Answer]]:
        """Yield each question's position and answer as soon as it is known, in any order.

        Raises WranglerError when no further question can succeed, or BudgetSpent at the cap, in both
        cases after yielding every answer that was paid for.
        """


def quote_all(model: LanguageModel, questions: Iterable[Question]) -> Quote:
    groups: defaultdict[Prompt, list[Input]] = defaultdict(list)
    for question in questions:
        groups[question.prompt].append(question.input)
    return total(model.quote(prompt, inputs) for prompt, inputs in groups.items())
