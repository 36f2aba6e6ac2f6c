"""Which route each row takes first, and which it would take second."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler import reasons, router
from wrangler.assessment import Assessment, Route
from wrangler.assessor.features import Numbers, numbers
from wrangler.errors import WranglerError
from wrangler.lms.model import LanguageModel, Question
from wrangler.settings import Settings
from wrangler.storage import journal
from wrangler.task import RULES, Outcome

Calls = dict[int, Route]
"""The route for each row that takes one."""


class Routing(NamedTuple):
    calls: Calls
    chances: dict[int, float]
    """For each row that was weighed: its route's chance, or where it takes none, the best one's."""
    over_budget: set[int]


class Plan:
    def __init__(
        self,
        assessment: Assessment,
        settings: Settings,
        without: Collection[str] = (),
        done: Collection[int] = (),
    ) -> None:
        """`without` names models that the user declined; `done` are rows that need no further call."""
        self.assessment, self.settings, self.without, self.done = assessment, settings, without, done
        self.reasons = reasons.Reasons(assessment)
        free = assessment.free_chances
        self.settled = (free > 0) & (free >= max(settings.min_confidence, settings.min_success))
        """Where the free route is sure enough to need no model."""
        self.open_rows: list[int] = [row for row in np.flatnonzero(~self.settled).tolist() if row not in done]
        if settings.budget is not None:
            _require_prices(assessment.routes)

    @cached_property
    def first(self) -> Routing:
        rows, gate = self.open_rows, self.settings.min_success
        free = self.assessment.free_chances[rows]
        # With rejects off, a hopeless row still takes a model, unless the rule is the better hope.
        floor = np.full_like(free, gate) if self.settings.reject else np.minimum(free, np.float32(gate))
        return self._route(rows, np.ones((len(rows), 1), bool), floor, router.LIKELY, self.settings.budget)

    def second(self, rows: Sequence[int], spent: float = 0.0) -> Routing:
        """One more try for rows that had their first: the most promising of the stronger routes."""
        routes = self.assessment.routes
        stronger = {first: [_is_stronger(route, first) for route in routes] for first in routes}
        allowed = np.array([stronger[self.first.calls[row]] for row in rows], bool).reshape(
            len(rows), len(routes)
        )
        left = None if self.settings.budget is None else max(0.0, self.settings.budget - spent)
        return self._route(
            rows, allowed, np.full(len(rows), self.settings.min_success, np.float32), 1.0, left
        )

    def questions(self, calls: Calls) -> dict[int, Question]:
        assessment = self.assessment
        found: dict[int, Question] = {}
        for count in {route.shots for route in calls.values()}:
            for prompt, rows in assessment.prompts(
                [row for row in calls if calls[row].shots == count], count
            ).items():
                found |= {
                    row: Question(prompt, assessment.task.inputs[row], assessment.guesses[row])
                    for row in rows
                }
        return found

    def outcomes(self, called: Callable[[int], Outcome]) -> list[Outcome]:
        """What each row comes to. `called` speaks for those that go to a model."""
        chances, calls = self.assessment.free_chances.tolist(), self.first.calls
        return [
            self.by_rule(guess, chance) if settled else called(row) if row in calls else self.uncalled(row)
            for row, (settled, guess, chance) in enumerate(
                zip(self.settled.tolist(), self.assessment.guesses, chances, strict=True)
            )
        ]

    def uncalled(self, row: int, reason: str = "") -> Outcome:
        """An open row that no model answers."""
        guess, chance = self.assessment.free_answer(row), float(self.assessment.free_chances[row])
        reason = reason or (
            reasons.OVER_BUDGET if row in self.first.over_budget else self.reasons.for_row(row)
        )
        if guess is None:
            return Outcome("rejected", note=reason, predicted=self.first.chances.get(row, 0.0))
        return reasons.doubted(self.by_rule(guess, chance), reason, self.settings.reject)

    def by_rule(self, answer: str | None, chance: float) -> Outcome:
        return Outcome("ok", answer, "by rule", chance, chance, RULES, len(self.assessment.task.examples))

    def preview(self) -> list[Outcome]:
        """A row that goes to a model shows its route, with no value yet."""
        return self.outcomes(self._awaited)

    def _awaited(self, row: int) -> Outcome:
        route, chance = self.first.calls[row], self.first.chances[row]
        return Outcome(
            "ok" if chance >= self.settings.min_success else "unsure",
            note="to be checked after the call" if chance >= router.LIKELY else self.reasons.for_row(row),
            predicted=chance,
            route=route.model.name,
            shots=route.shots,
            cost=np.nan if route.dollars is None else route.dollars,
        )

    def _route(
        self,
        rows: Sequence[int],
        allowed: NDArray[np.bool_],
        floor: Numbers,
        likely: float,
        cap: float | None,
    ) -> Routing:
        if not rows or not (routes := self.assessment.routes):
            return Routing({}, {}, set())
        offers = self.assessment.offers(rows)
        allowed = allowed & np.array([route.model.name not in self.without for route in routes])
        offers = offers._replace(chances=np.where(allowed, offers.chances, np.float32("nan")))
        choices = router.choose(offers, floor, likely)
        if cap is not None:
            choices = router.fit_budget(
                choices, self._gains(rows, offers.chances, floor), self._dollars(rows), cap
            )
        known = np.nan_to_num(offers.chances)
        chances = np.where(
            choices >= 0, known[np.arange(len(rows)), np.maximum(choices, 0)], known.max(axis=1)
        )
        chosen = list(zip(rows, choices.tolist(), strict=True))
        return Routing(
            {row: routes[choice] for row, choice in chosen if choice >= 0},
            dict(zip(rows, chances.tolist(), strict=True)),
            {row for row, choice in chosen if choice == router.OVER_BUDGET},
        )

    def _gains(self, rows: Sequence[int], chances: Numbers, floor: Numbers) -> Numbers:
        copies = numbers([self.assessment.task.counts[row] for row in rows])
        return np.where(chances >= floor[:, None], chances * copies[:, None], np.float32("nan"))

    def _dollars(self, rows: Sequence[int]) -> Numbers:
        """What is in the journal is free, so a second run with the same budget goes on from the first."""
        dollars = np.zeros((len(rows), len(self.assessment.routes)), np.float32)
        for column, route in enumerate(self.assessment.routes):
            if route.dollars:
                questions = self.questions(dict.fromkeys(rows, route))
                dollars[:, column] = route.dollars
                dollars[list(journal.recall(route.model, [questions[row] for row in rows])), column] = 0
        return dollars


def by_model(calls: Calls) -> dict[LanguageModel, Calls]:
    """The cheapest model first."""
    grouped: dict[LanguageModel, Calls] = {
        route.model: {} for route in sorted(set(calls.values()), key=lambda route: route.cost)
    }
    for row, route in calls.items():
        grouped[route.model][row] = route
    return grouped


def _is_stronger(route: Route, first: Route) -> bool:
    """A dearer model that was never measured is presumed to be stronger."""
    unmeasured = "not calibrated" in (route.rung.basis, first.rung.basis)
    return route.model is not first.model and (
        route.rung.ability > first.rung.ability or (unmeasured and route.cost > first.cost)
    )


def _require_prices(routes: Sequence[Route]) -> None:
    for route in routes:
        if route.dollars is None:
            raise WranglerError(
                f"The price of {route.model.name} is unknown, so a budget cannot be kept.",
                "Give it in wrangler.toml, as in price = { input = 0.5, output = 2 }, or use no budget.",
            )
