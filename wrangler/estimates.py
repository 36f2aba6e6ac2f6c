"""What a plan will take and give, beside the alternatives. Nothing here calls a model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wrangler.assessment import Route
from wrangler.assessor.features import numbers
from wrangler.display import short_name
from wrangler.lms.model import LanguageModel, Question, Quote, quote_all, total
from wrangler.plan import Calls, Plan, Routing, by_model
from wrangler.storage import journal
from wrangler.task import RULES

_OTHER_CONFIDENCES = (0.7, 0.95)
_OTHER_SUCCESSES = (0.0, 0.3)


class Leg(NamedTuple):
    """The calls that one model has yet to be paid for."""

    model: LanguageModel
    rows: int
    quote: Quote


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


def legs(plan: Plan, calls: Calls) -> list[Leg]:
    found = (_leg(plan, model, own, with_trial=True) for model, own in by_model(calls).items())
    return [leg for leg in found if leg.quote.tokens]


def lines(plan: Plan) -> list[Line]:
    assessment = plan.assessment
    copies = numbers(assessment.task.counts)
    found = []
    if plan.settled.any():
        ok, right = copies[plan.settled].sum(), (copies * assessment.free_chances)[plan.settled].sum()
        shots, rows = len(assessment.task.examples), int(plan.settled.sum())
        found.append(Line(RULES, shots, False, rows, total([]), 0, float(ok), float(right)))
    reach = np.ones(len(copies), np.float32)
    tried: set[LanguageModel] = set()

    def add(routing: Routing, second_try: bool) -> None:
        for route, rows in _by_route(routing.calls).items():
            chances = numbers([routing.chances[row] for row in rows])
            # A row that one model failed is harder than it looked for the next.
            ok, right = assessment.assessor.passing(
                chances * (0.7 if second_try else 1), plan.settings.min_confidence
            )
            leg = _leg(plan, route.model, dict.fromkeys(rows, route), with_trial=route.model not in tried)
            # How many rows need a second try is only expected, so the bound supposes that all do.
            quote = leg.quote.times(float(reach[rows].mean()))._replace(most_dollars=leg.quote.most_dollars)
            download = 0 if route.model in tried else route.model.download_bytes
            cells = (reach * copies)[rows]
            count = round(float(reach[rows].sum()))
            found.append(
                Line(
                    route.model.name,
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
            tried.add(route.model)

    add(plan.first, second_try=False)
    add(
        plan.second(list(plan.first.calls), total(line.quote for line in found).dollars or 0.0),
        second_try=True,
    )
    return found


def outlook(plan: Plan, name: str = "this plan", parts: Sequence[Line] | None = None) -> Scenario:
    parts = lines(plan) if parts is None else parts
    copies, free = numbers(plan.assessment.task.counts), plan.assessment.free_chances
    cells, written, right = float(copies.sum()), sum(p.ok for p in parts), sum(p.right for p in parts)
    if not plan.settings.reject:
        best = free.copy()
        for routing in (plan.first, plan.second(list(plan.first.calls))):
            rows = list(routing.calls)
            best[rows] = np.maximum(best[rows], [routing.chances[row] for row in rows])
        written, right = float(copies[best > 0].sum()), max(right, float(copies @ best))
    return Scenario(name, total(part.quote for part in parts), written, right, cells - written)


def alternatives(plan: Plan) -> list[Scenario]:
    """Every row to one model with nothing checked, and this ladder at other thresholds."""
    assessment, settings = plan.assessment, plan.settings
    copies = numbers(assessment.task.counts)
    sample = range(len(copies))[:: len(copies) // 2000 + 1]
    found = []
    for model in dict.fromkeys(route.model for route in assessment.routes if sample):
        column, route = next((n, route) for n, route in enumerate(assessment.routes) if route.model is model)
        share = np.average(assessment.offers(sample).chances[:, column], weights=copies[sample])
        quote, cells = assessment.rough_quote(model, route.shots), float(copies.sum())
        found.append(
            Scenario(f"every row to {short_name(model.name)}", quote, cells, float(share) * cells, 0)
        )
    others = {
        f"--min-confidence {gate}": replace(settings, min_confidence=gate) for gate in _OTHER_CONFIDENCES
    }
    if assessment.routes:
        others |= {f"--min-success {gate}": replace(settings, min_success=gate) for gate in _OTHER_SUCCESSES}
    return found + [
        outlook(Plan(assessment, other), name) for name, other in others.items() if other != settings
    ]


def _by_route(calls: Calls) -> dict[Route, list[int]]:
    rows = defaultdict(list)
    for row, route in calls.items():
        rows[route].append(row)
    return dict(sorted(rows.items(), key=lambda item: item[0].cost))


def _leg(plan: Plan, model: LanguageModel, calls: Calls, *, with_trial: bool) -> Leg:
    questions: list[Question] = list(plan.questions(calls).values())
    questions += [question for question, _ in plan.assessment.trial if with_trial]
    paid = journal.recall(model, questions)
    rows = sum(position not in paid for position in range(len(calls)))
    return Leg(
        model, rows, quote_all(model, (q for position, q in enumerate(questions) if position not in paid))
    )


def _flat(fields: dict[str, Any]) -> dict[str, object]:
    quote = fields.pop("quote")
    return {**fields, "tokens": quote.tokens, **quote._asdict()}
