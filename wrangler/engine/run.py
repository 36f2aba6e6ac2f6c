"""Run: each model takes its trial and then waves of rows, and the routing is revised after each."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wrangler.assessor.track import Track
from wrangler.costs import Budget, BudgetSpent
from wrangler.engine import ask, estimates, gate
from wrangler.engine.check import Reply, record
from wrangler.engine.consent import Consent, Permits
from wrangler.engine.plan import OVER_BUDGET, Calls, Plan, Routing, Tried, by_route
from wrangler.engine.teach import MOST_TO_TEACH, pupil_of
from wrangler.errors import WranglerError
from wrangler.routes.protocol import UNREACHED, Meter, Route
from wrangler.task import Answered, Outcome, Reason, scatter

_LARGEST_WAVE = 4096
# A model is given up once it is shown to get fewer of this column's rows ok than this.
_FAILING = 0.04
# The pupil is fitted again when the model's answers have grown by a factor, while this many rows remain.
_GROWTH, _GROWTH_AFTER_NOTHING = 1.4, 3.0
_WORTH_TEACHING = 24
_AUDITED_SHARE = 0.01
_AUDITED = (4, 32)


class Progress(NamedTuple):
    model: str
    done: int
    rows: int
    dollars: float


Watcher = Callable[[Progress], None]
"""May raise WranglerError to stop the run and keep what is done."""


class Result(NamedTuple):
    outcomes: list[Outcome]
    """One for each of the job's distinct inputs."""
    answered: list[Answered]
    """Every answer that a model had a part in, doubtful ones too."""
    tracks: dict[str, Track]
    asked: Counter[str]
    tokens: Counter[str]
    """By model; answers from the journal take none."""
    dollars: float
    seconds: float
    stopped: WranglerError | None

    @property
    def failed(self) -> WranglerError | None:
        """What stopped the run, if it left nothing worth writing."""
        barren = not isinstance(self.stopped, BudgetSpent) and all(o.value is None for o in self.outcomes)
        return self.stopped if barren and not self.answered else None


def fill(
    plans: Sequence[Plan],
    consent: Consent = lambda _: (),
    watch: Watcher = lambda _: None,
    budget: Budget | None = None,
) -> list[Result]:
    """Several columns share one consent and one budget, and a stop in one is a stop in all."""
    budget, permits = budget or Budget(plans[0].settings.budget), Permits(consent)
    stopped: WranglerError | None = None
    while declined := permits.ask([leg for plan in plans for leg in estimates.legs(plan, plan.first.calls)]):
        plans = [Plan(plan.assessment, plan.settings, {*plan.without, *declined}) for plan in plans]
    needs = [estimates.need(plan) for plan in plans]
    results = []
    for n, plan in enumerate(plans):
        share = needs[n] / sum(needs[n:]) if needs[n] else 1.0
        run = _Run(plan, permits, watch, budget, budget.spent + share * (budget.cap - budget.spent))
        results.append(run.finish(None if isinstance(stopped, BudgetSpent) else stopped))
        stopped = results[-1].stopped or stopped
    return results


class _Run:
    def __init__(self, plan: Plan, permits: Permits, watch: Watcher, budget: Budget, cap: float) -> None:
        """`cap` is where the budget's spending should stand when this column is done."""
        self.plan, self.assessment, self.fit = plan, plan.assessment, plan.assessment.fit
        self.permits, self.watch, self.cap = permits, watch, cap
        self.meter, self.spent_before = Meter(budget), budget.spent
        self.closed: dict[str, Reason | None] = dict.fromkeys(plan.without)
        self.tracks: dict[str, Track] = {}
        self.outlooks: dict[str, Track] = {}
        self.replies: dict[Route, Reply] = {}
        self.tried: dict[int, list[Route]] = {}
        self.judged: dict[int, Outcome] = {}
        self.taken: dict[int, Outcome] = {}
        """The rows that the pupil has taken over."""
        self.audit: list[int] = []
        self.turned_away: set[int] = set()
        self.usable = 0
        self.asked: Counter[str] = Counter()
        self.passed: Counter[str] = Counter()
        self.taught_from = 0
        self.routing = Routing({}, {}, set())
        self.seconds = 0.0

    def finish(self, stopped: WranglerError | None) -> Result:
        try:
            self.routing = self._route()
            while self.routing.calls and not stopped:
                self._step()
                self.routing = self._route()
        except WranglerError as error:
            stopped = error
        outcomes = [outcome or self._outcome(row, stopped) for row, outcome in enumerate(self.plan.settled)]
        if not stopped and (self.routing.over_budget or OVER_BUDGET in self.closed.values()):
            stopped = BudgetSpent(
                "The budget does not cover every row.", "Run again to go on: answers so far are free."
            )
        if not stopped and self.asked and not self.usable:
            names = " or ".join(self.asked)
            stopped = WranglerError(
                f"No usable answer came from {names}.", "Check it, or name another model."
            )
        dollars = self.meter.budget.spent - self.spent_before
        return Result(
            outcomes,
            self._answered(),
            self.tracks,
            self.asked,
            self.meter.tokens,
            dollars,
            self.seconds,
            stopped,
        )

    def _route(self) -> Routing:
        """Each row that is not ok has two tries; one that the pupil took over has only its audit."""
        audit, tried = set(self.audit), self.tried
        rows = [
            row
            for row in self.plan.open_rows
            if (len(tried[row]) == 1 and self.judged[row].status != "ok" if row in tried else True)
            and row not in self.turned_away
            and (row not in self.taken or (row in audit and row not in tried))
        ]
        cap = None if self.plan.settings.budget is None else max(0.0, self.cap - self.meter.budget.spent)
        before = {
            row: Tried(tried[row][0], self.judged[row].confidence or 0.0) for row in rows if row in tried
        }
        routing = self.plan.route(rows, before, self.outlooks, self.closed, cap)
        if not self.assessment.job.learns:
            # A trial that another row brings about must not change this row's fate.
            self.turned_away |= set(rows) - routing.calls.keys() - routing.over_budget
        return routing._replace(
            chances=self.routing.chances | routing.chances,
            over_budget=routing.over_budget - self.taken.keys(),
        )

    def _step(self) -> None:
        """The next thing for the cheapest model that has rows: its consent, its trial, or a wave."""
        name, calls = next(iter(self.plan.by_model(self.routing.calls).items()))
        if not self.permits.cover(name, len(calls), lambda: estimates.legs(self.plan, calls)):
            self.closed[name] = None
            return
        rows, before = self.asked[name] + len(calls), self.meter.answers - self.asked[name]

        def tick() -> None:
            self.watch(Progress(name, self.meter.answers - before, rows, self.meter.budget.spent))

        self.meter.tick, start = tick, time.perf_counter()
        tick()
        if name not in self.tracks:
            route = next(iter(calls.values()))
            self.tracks[name] = self.outlooks[name] = self.fit.track(route, route.trial(self.meter))
        else:
            for route, wave in by_route({row: calls[row] for row in self._wave(name, calls)}).items():
                if not self.meter.stopped:
                    self._ask(route, wave)
        self.seconds += time.perf_counter() - start
        stopped, self.meter.stopped = self.meter.stopped, None
        if isinstance(stopped, BudgetSpent):
            # Models that cost no money can still do their rows.
            self.closed |= {
                route.name: OVER_BUDGET for route, price in self.fit.prices.items() if price.dollars
            }
            self.closed[name] = OVER_BUDGET
        elif stopped:
            raise stopped
        elif (self.passed[name] + 1) / (self.asked[name] + 2) < _FAILING and self._can_spare(name):
            why = record(name, self.tracks[name])
            self.closed[name] = Reason("failing", (name,)) if why.code == "hard row" else why
        self._teach()

    def _wave(self, name: str, calls: Calls) -> list[int]:
        """Growing waves, so that a model is found out, or learned from, before it is paid much."""
        size = min(max(estimates.FIRST_WAVE, self.asked[name] * (1 if self._teaches else 4)), _LARGEST_WAVE)
        # A last few rows are not worth a wave of their own.
        if len(calls) < 1.5 * size:
            return list(calls)
        rows = sorted(calls, key=lambda row: scatter(self.assessment.inputs[row]))
        audit = [row for row in self.audit if row in calls]
        chosen = ask.varied(self.assessment, rows, size) if self._teaches else rows[:size]
        return list(dict.fromkeys([*audit, *chosen]))

    def _ask(self, route: Route, rows: list[int]) -> None:
        assessment, name = self.assessment, route.name
        guesses = route.answer(assessment.cells(rows), self.meter, assessment.lead(rows))
        reply = self.fit.reply(route, self.tracks[name], guesses, bought=True)
        reached = np.array([doubt != UNREACHED for doubt in guesses.doubts])
        at = np.array(rows)[reached]
        if route not in self.replies:
            self.replies[route] = Reply.silent(reply, len(assessment.inputs))
        self.replies[route].put(at, reply.select(reached))
        verdicts = self.fit.weigh(
            [each.select(at) for each in [*assessment.replies, *self.replies.values()]], len(at)
        )
        for n, row in enumerate(at.tolist()):
            cells = assessment.inputs[row]
            outcome = gate.judged(verdicts, n, cells, self.routing.chances[row], self.plan.settings)
            self.judged[row] = outcome._replace(cost=self.meter.dollars.get(cells, 0.0))
            self.tried.setdefault(row, []).append(route)
            self.passed[name] += outcome.status == "ok"
        self.asked[name] += len(at)
        self.usable += sum(answer is not None for answer in guesses.answers)
        self.permits.use(name, len(at))
        own = reply.opinion.select(reached)
        likely = np.where(own.answers == verdicts.answers, verdicts.confidence, 0).astype(np.float32)
        if assessment.job.learns:
            self.outlooks[name] = self.outlooks[name].tested(assessment.forecast(route, at.tolist()), likely)

    def _can_spare(self, name: str) -> bool:
        """With rejects off, only a model whose rows can get an answer elsewhere."""
        others = {route.name for route in self.assessment.routes} - {name, *self.closed}
        return self.assessment.job.learns and (self.plan.settings.reject or bool(others))

    @property
    def _teaches(self) -> bool:
        return estimates.can_teach(self.plan) and self.taught_from < MOST_TO_TEACH

    def _teach(self) -> None:
        """Rows change hands both ways: an audit that the pupil fails gives them back to the teacher."""
        drifted = any(
            row in self.judged and self.judged[row].answer != self.taken[row].value for row in self.audit
        )
        growth = _GROWTH if self.taken else _GROWTH_AFTER_NOTHING
        is_due = self._teaches and self.passed.total() > growth * self.taught_from
        rows = [row for row in self.plan.open_rows if row not in self.tried] if drifted or is_due else []
        if not drifted and len(rows) < _WORTH_TEACHING:
            return
        self.taught_from = self.passed.total()
        pupil = pupil_of(self.fit, [*self.assessment.fitted.recipe.answered, *self._answered()])
        audited = {row: outcome for row, outcome in self.taken.items() if row in self.judged}
        taken = self.plan.taken_over(pupil, rows) if pupil else {}
        count = int(np.clip(_AUDITED_SHARE * len(taken), *_AUDITED))
        # Drawn from the far end of the order that waves are drawn in.
        self.audit = sorted(taken, key=lambda row: scatter(self.assessment.inputs[row]))[-count:]
        self.taken = audited | taken

    def _answered(self) -> list[Answered]:
        return [
            Answered(self.assessment.inputs[row], answer, outcome.confidence or 0.0, self.tried[row][-1].name)
            for row, outcome in self.judged.items()
            if (answer := outcome.answer) is not None
        ]

    def _outcome(self, row: int, stopped: WranglerError | None) -> Outcome:
        judged, taken = self.judged.get(row), self.taken.get(row)
        if taken and (not judged or (judged.status != "ok" and judged.answer == taken.value)):
            return taken._replace(cost=judged.cost if judged else 0.0)
        if judged:
            return judged
        reason = next((why for why in self.closed.values() if why), None)
        if row in self.routing.over_budget:
            reason = OVER_BUDGET
        elif stopped and row in self.routing.calls:
            reason = UNREACHED
        elif not reason and self.tracks and self.assessment.free.answers[row] is None:
            reason = record(*max(self.tracks.items(), key=lambda pair: pair[1].rate))
        return self.plan.uncalled(row, reason, self.routing.chances.get(row, 0.0))
