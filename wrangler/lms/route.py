"""A language model as a rung of the ladder, and that model at one number of shots as a route."""

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from wrangler.costs import Quote
from wrangler.errors import WranglerError
from wrangler.lms import evidence, shots
from wrangler.lms.model import Answer, LanguageModel, Question, quote_all
from wrangler.routes.method import Evidence, Guesses, numbers
from wrangler.routes.protocol import HELD, UNREACHED, Lead, Leg, Meter, Skill, Trial
from wrangler.shapes import shape
from wrangler.storage import journal
from wrangler.task import Input, Reason, Task


@dataclass(frozen=True)
class ModelRung:
    model: LanguageModel
    skill: Skill
    usual: Callable[[Task], Collection[str]] = lambda _: ()
    """The few answers that a task's examples keep repeating, if they do."""
    is_free = advises = False

    @property
    def name(self) -> str:
        return self.model.name

    def fit(self, task: Task) -> list[ModelRoute]:
        usual = frozenset(() if task.choices else self.usual(task))
        return [ModelRoute(self.model, self.skill, task, count, usual) for count in shots.counts(task)]

    def telling(self, inputs: Sequence[Input]) -> list[int]:
        return []

    def wish(self, task: Task) -> None:
        return None


@dataclass(frozen=True, eq=False)
class ModelRoute:
    model: LanguageModel
    skill: Skill
    task: Task
    shots: int
    usual: frozenset[str]
    kind = evidence.KIND

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def words(self) -> str:
        return self.model.name

    def quote(self, inputs: Sequence[Input], *, trial: bool = False) -> Quote:
        return quote_all(self.model, self._questions(inputs, trial))

    def leg(self, inputs: Sequence[Input], *, trial: bool = False) -> Leg | None:
        questions = self._questions(inputs, trial)
        paid = journal.recall(self.model, questions)
        if not (unpaid := [question for n, question in enumerate(questions) if n not in paid]):
            return None
        return Leg(self.model, sum(n not in paid for n in range(len(inputs))), quote_all(self.model, unpaid))

    def unpaid(self, inputs: Sequence[Input]) -> list[bool]:
        paid = journal.recall(self.model, self._questions(inputs))
        return [n not in paid for n in range(len(inputs))]

    def foresee(self, inputs: Sequence[Input], lead: Lead) -> Evidence:
        return evidence.foreseen(self._questions(inputs), lead)

    def trial(self, meter: Meter) -> Trial:
        questions = [question for question, _ in self._trial]
        return Trial(self._ask(questions, meter, is_trial=True), [right for _, right in self._trial])

    def answer(self, inputs: Sequence[Input], meter: Meter, lead: Lead | None = None) -> Guesses:
        questions = self._questions(inputs)
        if lead:
            questions = [
                each._replace(draft=draft) for each, draft in zip(questions, lead.answers, strict=True)
            ]
        answers, seen, doubts = self._ask(questions, meter)
        is_new = [self._is_new(answer, cells) for answer, cells in zip(answers, inputs, strict=True)]
        doubts = [
            Reason("new answer", (answer or "",)) if new else doubt
            for answer, new, doubt in zip(answers, is_new, doubts, strict=True)
        ]
        # An instruction alone does not show how an answer is to be written.
        is_unshown = not (self.task.examples or self.task.choices)
        return Guesses(answers, {**seen, HELD: numbers(is_new) + is_unshown}, doubts)

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        return [Reason("model", (self.name,))] * len(inputs)

    def rivals(self, input: Input) -> list[str]:
        return []

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        return [shape(cells) for cells in inputs]

    def warnings(self) -> list[Reason]:
        return []

    @cached_property
    def _trial(self) -> list[tuple[Question, str]]:
        return shots.trial(self.task)

    def _questions(self, inputs: Sequence[Input], trial: bool = False) -> list[Question]:
        asked = shots.questions(self.task, inputs, self.shots) if inputs else []
        return asked + [question for question, _ in (self._trial if trial else ())]

    def _ask(self, questions: Sequence[Question], meter: Meter, *, is_trial: bool = False) -> Guesses:
        found: dict[int, Answer] = {}
        try:
            with closing(journal.ask(self.model, questions, meter.budget)) as arriving:
                for position, answer in arriving:
                    found[position], cells = answer, questions[position].input
                    meter.tokens[self.name] += answer.tokens
                    if not is_trial:
                        meter.answers += 1
                        meter.dollars[cells] = meter.dollars.get(cells, 0.0) + answer.dollars
                    meter.tick()
        except WranglerError as error:
            meter.stopped = error
        guesses = evidence.guesses(questions, [found.get(n, Answer(None)) for n in range(len(questions))])
        return guesses._replace(
            doubts=[doubt if n in found else UNREACHED for n, doubt in enumerate(guesses.doubts)]
        )

    def _is_new(self, answer: str | None, cells: Input) -> bool:
        """Where the examples repeat a few answers, any other that is not in the row may be invented."""
        if not answer or not self.usual or answer in self.usual:
            return False
        return answer.casefold() not in " ".join(cells).casefold()
