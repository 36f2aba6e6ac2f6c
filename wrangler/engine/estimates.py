"""What a plan will take and give, beside the alternatives. Nothing here calls a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wrangler.costs import Quote, total
from wrangler.display import short_name
from wrangler.engine.plan import Calls, Plan, Routing, Tried, by_route
from wrangler.routes.method import numbers
from wrangler.routes.protocol import Leg
from wrangler.task import RULES

FIRST_WAVE = 16
# The fewest rows that a model answers before the free routes take over: two waves and an audit.
_LEAST_TAUGHT = 2 * FIRST_WAVE + 8
_OTHER_CONFIDENCES = (0.7, 0.95)
_OTHER_SUCCESSES = (0.0, 0.3)
# A row that one model failed is harder than it looked for the next.
_SECOND_TRY = 0.7


class Line(NamedTuple):
    """One route's part in a plan. `rows` are distinct inputs; `ok` and `right` are expected cells."""

    route: str
    shots: int
    second_try: bool
    rows: int
    quote: Quote
    download_bytes: int | None
    ok: float
    right: float

    def as_dict(self) -> dict[str, object]:
        return _flat(self._asdict())


NO_LINE = Line(RULES, 0, False, 0, total([]), 0, 0, 0)


class Scenario(NamedTuple):
    name: str
    quote: Quote
    written: float
    right: float
    rejected: float

    def as_dict(self) -> dict[str, object]:
        return _flat(self._asdict())


def legs(plan: Plan, calls: Calls) -> list[tuple[Leg | None, str, int]]:
    """For each route: what is left to pay for, its model, and all its rows."""
    return [
        (route.leg(plan.assessment.cells(rows), trial=n == 0), name, len(rows))
        for name, own in plan.by_model(calls).items()
        for n, (route, rows) in enumerate(by_route(own).items())
    ]


def need(plan: Plan) -> float:
    """Roughly, the dollars that a plan asks of a budget."""
    prices = plan.assessment.fit.prices if plan.first.calls else {}
    return sum(prices[route].dollars or 0.0 for route in plan.first.calls.values())


def sharing_budget(plans: Sequence[Plan]) -> list[Plan]:
    """For an estimate of several columns: each plan under its share of the one budget."""
    needs, cap = [need(plan) for plan in plans], plans[0].settings.budget
    if cap is None or sum(needs) <= cap:
        return list(plans)
    shares = [
        replace(plan.settings, budget=cap * own / sum(needs)) for plan, own in zip(plans, needs, strict=True)
    ]
    return [Plan(plan.assessment, share, plan.without) for plan, share in zip(plans, shares, strict=True)]


def can_teach(plan: Plan) -> bool:
    assessment = plan.assessment
    return assessment.job.learns and any(rung.is_free and not rung.advises for rung in assessment.fit.rungs)


def lines(plan: Plan) -> list[Line]:
    assessment, copies = plan.assessment, plan.assessment.counts
    free: dict[str, Line] = {}
    for outcome, count in zip(plan.settled, copies.tolist(), strict=True):
        if outcome and outcome.status == "ok" and outcome.route:
            line = free.get(outcome.route) or NO_LINE._replace(route=outcome.route, shots=outcome.shots or 0)
            right = line.right + count * (outcome.confidence or 0)
            free[outcome.route] = line._replace(rows=line.rows + 1, ok=line.ok + count, right=right)
    found, reach = list(free.values()), np.ones(len(copies), np.float32)
    tried: set[str] = set()

    def add(routing: Routing, second_try: bool) -> None:
        for route, rows in sorted(
            by_route(routing.calls).items(), key=lambda pair: assessment.fit.prices[pair[0]].cost
        ):
            chances = numbers([routing.chances[row] for row in rows]) * np.float32(
                _SECOND_TRY if second_try else 1
            )
            ok, right = assessment.fit.assessor.passing(
                chances, assessment.lead(rows).chances, plan.settings.min_confidence
            )
            leg = route.leg(assessment.cells(rows), trial=route.name not in tried)
            whole = leg.quote if leg else total([])
            # How many rows need a second try is only expected, so the bound supposes that all do.
            quote = whole.times(float(reach[rows].mean()))._replace(most_dollars=whole.most_dollars)
            download = leg.supplier.download_bytes if leg and route.name not in tried else 0
            count, cells = round(float(reach[rows].mean()) * (leg.rows if leg else 0)), (reach * copies)[rows]
            found.append(
                Line(
                    route.name,
                    route.shots,
                    second_try,
                    count,
                    quote,
                    download,
                    float(cells @ ok),
                    float(cells @ right),
                )
            )
            reach[rows] *= 1 - ok
            tried.add(route.name)

    add(plan.first, second_try=False)
    add(_second(plan, total(line.quote for line in found).dollars or 0.0), second_try=True)
    return found


def outlook(plan: Plan, name: str = "this plan", parts: Sequence[Line] | None = None) -> Scenario:
    parts = lines(plan) if parts is None else parts
    copies = plan.assessment.counts
    cells, written, right = float(copies.sum()), sum(p.ok for p in parts), sum(p.right for p in parts)
    if not plan.settings.reject:
        best = plan.assessment.free.confidence.copy()
        for routing in (plan.first, _second(plan, 0.0)):
            rows = list(routing.calls)
            best[rows] = np.maximum(best[rows], [routing.chances[row] for row in rows])
        written, right = max(written, float(copies[best > 0].sum())), max(right, float(copies @ best))
    return Scenario(name, total(part.quote for part in parts), written, right, cells - written)


def if_learned(plan: Plan, whole: Scenario) -> Scenario | None:
    """The other end of the range: the free routes learn the whole column from the model's first answers."""
    calls = plan.first.calls
    if not can_teach(plan) or len(calls) <= 2 * _LEAST_TAUGHT:
        return None
    few = dict(list(calls.items())[:: len(calls) // _LEAST_TAUGHT])
    quote = total(leg.quote for leg, _, _ in legs(plan, few) if leg)._replace(
        most_dollars=whole.quote.most_dollars
    )
    return whole._replace(name="if free routes learn it from the model", quote=quote)


def alternatives(plan: Plan) -> list[Scenario]:
    """Every row to one model with nothing checked, and this ladder at other thresholds."""
    assessment, settings, copies = plan.assessment, plan.settings, plan.assessment.counts
    sample = range(len(copies))[:: len(copies) // 2000 + 1]
    found: list[Scenario] = []
    cells = float(copies.sum())
    for route in {route.name: route for route in reversed(assessment.routes) if sample}.values():
        share = float(np.average(plan.chances(route, sample), weights=copies[sample]))
        quote = assessment.fit.prices[route].of(len(copies))
        found.insert(0, Scenario(f"every row to {short_name(route.name)}", quote, cells, share * cells, 0))
    others = {
        f"--min-confidence {gate}": replace(settings, min_confidence=gate) for gate in _OTHER_CONFIDENCES
    }
    if assessment.routes:
        others |= {f"--min-success {gate}": replace(settings, min_success=gate) for gate in _OTHER_SUCCESSES}
    return found + [
        outlook(Plan(assessment, other), name) for name, other in others.items() if other != settings
    ]


def _second(plan: Plan, spent: float) -> Routing:
    left = None if plan.settings.budget is None else max(0.0, plan.settings.budget - spent)
    # Nothing is known of the first answers yet, and the bound must cover every second try.
    tried = {row: Tried(route, 0.0) for row, route in plan.first.calls.items()}
    return plan.route(list(tried), tried, {}, plan.without, left)


def _flat(fields: dict[str, Any]) -> dict[str, object]:
    quote = fields.pop("quote")
    return {**fields, "tokens": quote.tokens, **quote._asdict()}
