"""Plan: which rows need no call, and which route each of the others takes."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wrangler.assessor.track import Track
from wrangler.engine import gate, router
from wrangler.engine.assess import Assessment
from wrangler.engine.settings import Settings
from wrangler.engine.teach import Pupil
from wrangler.errors import WranglerError
from wrangler.routes.method import Numbers, numbers, sigmoid
from wrangler.routes.protocol import Route
from wrangler.task import Outcome, Reason

Calls = dict[int, Route]
"""The route for each row that takes one."""

OVER_BUDGET = Reason("over budget")
_AWAITED = Reason("awaited")


class Routing(NamedTuple):
    calls: Calls
    chances: dict[int, float]
    """For each row that was weighed: its route's chance, or where it takes none, the best one's."""
    over_budget: set[int]


class Tried(NamedTuple):
    route: Route
    confidence: float
    """Of the row's best answer since."""


class Plan:
    """Rows are positions in the assessment's inputs."""

    def __init__(self, assessment: Assessment, settings: Settings, without: Collection[str] = ()) -> None:
        """`without` names models that the user declined."""
        self.assessment, self.settings, self.without = assessment, settings, without
        self.settled: list[Outcome | None] = gate.passed(assessment.free, assessment.inputs, settings)
        """For each row, its outcome if it needs no call."""
        for row in assessment.strangers:
            self.settled[row] = gate.doubted(self.free_guess(row), Reason("new kind"), settings)
        if answered := assessment.fitted.answered:
            for row, cells in enumerate(assessment.inputs):
                if (known := answered.get(cells)) and known.confidence >= settings.min_confidence:
                    self.settled[row] = gate.repeated(known, self.settled[row])
        self.open_rows = [row for row, outcome in enumerate(self.settled) if outcome is None]
        if self.open_rows and (pupil := assessment.fitted.pupil):
            for row, outcome in self.taken_over(pupil, self.open_rows).items():
                self.settled[row] = outcome
            self.open_rows = [row for row in self.open_rows if self.settled[row] is None]
        if settings.budget is not None:
            self._require_prices()

    def taken_over(self, pupil: Pupil, rows: Sequence[int]) -> dict[int, Outcome]:
        inputs = self.assessment.cells(rows)
        outcomes = gate.passed(pupil.verdicts(inputs), inputs, self.settings)
        return {
            row: outcome._replace(reason=Reason("taught", (outcome.route or "", *pupil.teachers[:1])))
            for row, outcome in zip(rows, outcomes, strict=True)
            if outcome
        }

    @cached_property
    def first(self) -> Routing:
        """The routing before any route has been tried."""
        return self.route(self.open_rows, {}, {}, self.without, self.settings.budget)

    def route(
        self,
        rows: Sequence[int],
        tried: Mapping[int, Tried],
        outlooks: Mapping[str, Track],
        closed: Collection[str],
        cap: float | None,
    ) -> Routing:
        """A row that `tried` a route gets the most promising stronger one. `outlooks` revise forecasts."""
        assessment, settings = self.assessment, self.settings
        if not rows or not (routes := assessment.routes):
            return Routing({}, {}, set())
        allowed = {first: [self._is_stronger(route, first, outlooks) for route in routes] for first in routes}
        anywhere = [True] * len(routes)
        is_open = np.array([allowed[tried[row].route] if row in tried else anywhere for row in rows])
        is_open &= [route.name not in closed for route in routes]
        chances = np.full(is_open.shape, np.nan, np.float32)
        for column, route in enumerate(routes):
            at = np.flatnonzero(is_open[:, column])
            chances[at, column] = self.chances(
                route, [rows[n] for n in at.tolist()], outlooks.get(route.name)
            )
        is_second = np.array([row in tried for row in rows])
        floor = np.full(len(rows), settings.min_success, np.float32)
        if not settings.reject:
            # The row is written in any case, so it takes a model only if that is the better hope.
            held = [
                tried[row].confidence if row in tried else assessment.free.confidence[row] for row in rows
            ]
            floor = np.maximum(numbers(held), floor * is_second)
        # A model that nobody has measured is never turned away before its trial.
        is_new = [route.skill.basis == "not calibrated" and route.name not in outlooks for route in routes]
        hopes = np.where(is_new, np.maximum(chances, floor[:, None]), chances)
        prices = assessment.fit.prices
        models = np.unique([route.name for route in routes], return_inverse=True)[1]
        offers = router.Offers(hopes, numbers([prices[route].cost for route in routes]), models)
        choices = router.choose(offers, floor, np.where(is_second, 1.0, router.LIKELY))
        if cap is not None:
            gains = np.where(hopes >= floor[:, None], hopes * assessment.counts[list(rows), None], np.nan)
            choices = router.fit_budget(choices, numbers(gains), self._dollars[list(rows)], cap)
        known = np.nan_to_num(chances)
        best = np.where(choices >= 0, known[np.arange(len(rows)), np.maximum(choices, 0)], known.max(axis=1))
        chosen = list(zip(rows, choices.tolist(), strict=True))
        return Routing(
            {row: routes[choice] for row, choice in chosen if choice >= 0},
            dict(zip(rows, best.tolist(), strict=True)),
            {row for row, choice in chosen if choice == router.OVER_BUDGET},
        )

    def chances(self, route: Route, rows: Sequence[int], outlook: Track | None = None) -> Numbers:
        outlook = outlook or self.assessment.fit.assessor.track(route.kind, route.skill)
        return sigmoid(outlook.adjust(self.assessment.forecast(route, rows)))

    def free_guess(self, row: int) -> Outcome:
        return gate.candidate(self.assessment.free, row)

    def uncalled(self, row: int, reason: Reason | None = None, predicted: float = 0.0) -> Outcome:
        """An open row that no model answers."""
        guess = self.free_guess(row)
        guess = guess._replace(predicted=predicted) if guess.value is None else guess
        return gate.doubted(guess, reason or self.why_open(row), self.settings)

    def why_open(self, row: int) -> Reason:
        assessment, task = self.assessment, self.assessment.fit.task
        if not assessment.job.is_taught:
            return Reason("no examples")
        if doubt := assessment.free.doubt(row):
            return doubt
        if assessment.routes:
            return Reason("unlikely")
        return Reason(
            "no method" if len(task.examples) > 2 else "few examples" if task.examples else "no model"
        )

    def preview(self) -> list[Outcome]:
        """A row that goes to a model is `waiting`, with its route."""
        return [outcome or self._expected(row) for row, outcome in enumerate(self.settled)]

    def _expected(self, row: int) -> Outcome:
        first = self.first
        if not (route := first.calls.get(row)):
            return self.uncalled(
                row, OVER_BUDGET if row in first.over_budget else None, first.chances.get(row, 0.0)
            )
        dollars = self.assessment.fit.prices[route].dollars
        cost = np.nan if dollars is None else dollars
        guess = self.assessment.free.answers[row]
        return Outcome(
            "waiting", None, _AWAITED, None, first.chances[row], route.name, route.shots, cost, guess
        )

    @cached_property
    def _dollars(self) -> Numbers:
        """What was paid for before is free, so a second run with the same budget goes on from the first."""
        assessment = self.assessment
        dollars = np.zeros((len(assessment.inputs), len(assessment.routes)), np.float32)
        for column, route in enumerate(assessment.routes):
            if each := assessment.fit.prices[route].dollars:
                dollars[self.open_rows, column] = each * numbers(
                    route.unpaid(assessment.cells(self.open_rows))
                )
        return dollars

    def _is_stronger(self, route: Route, first: Route, outlooks: Mapping[str, Track]) -> bool:
        """A dearer model that was never measured or tried is presumed to be stronger."""
        prices = self.assessment.fit.prices
        own, other = (
            each.skill.ability + (outlooks[each.name].offset if each.name in outlooks else 0)
            for each in (route, first)
        )
        is_unknown = route.name not in outlooks and "not calibrated" in (route.skill.basis, first.skill.basis)
        is_abler = route.skill.ability > first.skill.ability and route.name not in outlooks
        return route.name != first.name and (
            own > other or is_abler or (is_unknown and prices[route].cost > prices[first].cost)
        )

    def _require_prices(self) -> None:
        for route in self.assessment.routes:
            if self.assessment.fit.prices[route].dollars is None:
                raise WranglerError(
                    f"The price of {route.name} is unknown, so a budget cannot be kept.",
                    "Give it in wrangler.toml, as in price = { input = 0.5, output = 2 }, or use no budget.",
                )

    def by_model(self, calls: Calls) -> dict[str, Calls]:
        """The cheapest model first."""
        prices = self.assessment.fit.prices
        ordered = sorted(set(calls.values()), key=lambda route: (prices[route].cost, route.name))
        grouped: dict[str, Calls] = {route.name: {} for route in ordered}
        for row, route in calls.items():
            grouped[route.name][row] = route
        return grouped


def by_route(calls: Calls) -> dict[Route, list[int]]:
    rows: dict[Route, list[int]] = {}
    for row, route in calls.items():
        rows.setdefault(route, []).append(row)
    return rows
