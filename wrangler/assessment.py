"""All that is known about a task before any call, whatever the thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wrangler import rules
from wrangler.assessor.calibration import Rung, rung
from wrangler.assessor.features import Numbers, RuleView, before_call, no_rule, numbers
from wrangler.assessor.judge import Assessor
from wrangler.lms import shots
from wrangler.lms.ladder import Ladder
from wrangler.lms.model import LanguageModel, Prompt, Question, Quote, quote_all, total
from wrangler.router import Offers
from wrangler.task import Input, Open

# Time counts as money at this rate, so that local and hosted routes compare.
DOLLARS_PER_HOUR = 1.0
# For ranking only: a model with no known price is taken to be dear.
_DOLLARS_PER_UNPRICED_TOKEN = 1e-5
# Fewer shots can only lose accuracy, so a route with fewer has to cost at most this share of the last.
_WORTHWHILE = 0.8
_PRICED_ROWS = 400
_CREDIBLE = 0.7


@dataclass(frozen=True, eq=False)
class Route:
    rung: Rung
    shots: int
    dollars: float | None
    """For one row."""
    cost: float
    """For one row, in dollars with time counted in."""

    @property
    def model(self) -> LanguageModel:
        return self.rung.model


class Assessment:
    """Rows are positions in `task.inputs`. Models are assessed only for the rows that are asked about."""

    def __init__(self, task: Open, ladder: Ladder, assessor: Assessor, rule: rules.Rule | None) -> None:
        self.task, self.ladder, self.assessor = task, ladder, assessor
        self.rule = rule
        """Even off the ladder, a rule says much about how hard a row is."""
        self._ruled, self.doubts = no_rule(len(task.inputs)), [""] * len(task.inputs)
        if rule:
            guesses = rule.apply(task.inputs)
            self._ruled = RuleView(
                guesses.answers, assessor.rule_chances(guesses), guesses.evidence, guesses.kind
            )
            self.doubts = guesses.doubts
        self.guesses = self._ruled.answers
        self.free_chances = self._ruled.chances * np.float32(ladder.rules)
        """The chance that the free route is right: 0 where it has no answer or is not on the ladder."""

    @cached_property
    def rule_is_credible(self) -> bool:
        """Whether the rule is likely on some row. If not, it probably fits the examples by accident."""
        return bool((self.free_chances >= _CREDIBLE).any())

    @cached_property
    def trial(self) -> list[tuple[Question, str]]:
        return shots.trial(self.task.examples, self.task.instruction)

    @cached_property
    def routes(self) -> list[Route]:
        return [route for model in self.ladder.models for route in self._routes(rung(model, self.assessor))]

    @property
    def dearest(self) -> Route | None:
        return max(self.routes, key=lambda route: route.cost, default=None)

    def warnings(self) -> list[str]:
        if not self.rule or not (suspect := self.rule.suspect):
            return []
        (expected,) = self.rule.apply([suspect.input]).answers
        instead = "" if expected is None else f", which gives {expected!r}"
        return [
            f"Is {suspect.output!r} a typo? For {' | '.join(suspect.input)!r} it breaks "
            f"the rule that the other examples follow{instead}."
        ]

    def worth_typing(self, doubtful: Sequence[bool], limit: int) -> list[tuple[int, int]]:
        """The rows whose answers would settle the most others, each with how many."""
        task = self.task
        return (
            rules.worth_typing(task.examples, task.inputs, doubtful, task.counts, limit)
            if any(doubtful)
            else []
        )

    def offers(self, rows: Sequence[int]) -> Offers:
        chances = self._chances
        for count in {route.shots for route in self.routes}:
            columns = [n for n, route in enumerate(self.routes) if route.shots == count]
            for prompt, group in self.prompts(
                [row for row in rows if row not in self._assessed], count
            ).items():
                features = before_call(prompt, self.inputs(group), self.rule_view(group))
                for column in columns:
                    chances[group, column] = self.assessor.forecast(
                        features, len(group), self.routes[column].rung.ability
                    )
        self._assessed.update(rows)
        models = np.unique([route.model.name for route in self.routes], return_inverse=True)[1]
        return Offers(chances[list(rows)], numbers([route.cost for route in self.routes]), models)

    def prompts(self, rows: Sequence[int], count: int) -> dict[Prompt, list[int]]:
        """The rows that share each prompt, at this many shots."""
        chosen = shots.choose(self.task.examples, self.inputs(rows), count) if rows else {}
        return {
            Prompt(examples, self.task.instruction): [rows[n] for n in group]
            for examples, group in chosen.items()
        }

    def rough_quote(self, model: LanguageModel, count: int) -> Quote:
        """For every row, judged from a sample."""
        rows = range(len(self.task.inputs))
        sample = rows[:: len(rows) // _PRICED_ROWS + 1]
        groups = self.prompts(sample, count).items()
        return total(model.quote(prompt, self.inputs(group)) for prompt, group in groups).times(
            len(rows) / max(1, len(sample))
        )

    def inputs(self, rows: Sequence[int]) -> list[Input]:
        return [self.task.inputs[row] for row in rows]

    def rule_view(self, rows: Sequence[int]) -> RuleView:
        return self._ruled.select(rows)

    def free_answer(self, row: int) -> str | None:
        return self.guesses[row] if self.ladder.rules else None

    @cached_property
    def _chances(self) -> Numbers:
        return np.zeros((len(self.task.inputs), len(self.routes)), np.float32)

    @cached_property
    def _assessed(self) -> set[int]:
        return set()

    def _routes(self, place: Rung) -> list[Route]:
        found: list[Route] = []
        rows = max(1, len(self.task.inputs))
        # The trial is paid for whatever the shots, so on a short column fewer of them save little.
        trial = quote_all(place.model, [question for question, _ in self.trial])
        for count in shots.counts(len(self.task.examples), bool(self.task.instruction)):
            quote = self.rough_quote(place.model, count)
            cost = _cost(total([quote, trial])) / rows
            if not found or cost < _WORTHWHILE * found[-1].cost:
                found.append(Route(place, count, quote.dollars and quote.dollars / rows, cost))
        return found


def _cost(quote: Quote) -> float:
    dollars = quote.tokens * _DOLLARS_PER_UNPRICED_TOKEN if quote.dollars is None else quote.dollars
    return dollars + quote.seconds * DOLLARS_PER_HOUR / 3600
