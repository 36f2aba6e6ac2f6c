"""Fit the check: what each route's chance, and each agreement between routes, is worth."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.agreement import ASKED, EARNED, Opinion, backings, commonness_of
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.routes.method import logit, numbers
from wrangler.task import RULES
from wrangler.training.judged import Judged
from wrangler.training.observing import Case, beside, cascade, is_right
from wrangler.training.tables import Table, is_held_out, stack, table

Hearing = Sequence[tuple[Judged, Opinion]]
"""What every route said in one case."""

# The methods were designed on the groups that are not held out, so those count less in the last stage.
_SEEN_WEIGHT = 0.5
# A row that a free route settles seldom reaches a model, and would flatter it.
_SETTLED_WEIGHT = 0.1
# Against the check's prior, a whole case says about as much as this many unrelated rows.
_CASE_AS_ROWS = 4
# The answers that models add crowd just above the threshold, where true chances alone leave about 93% of
# them right. With this much less in log-odds, they keep the promise of 95% on their own.
_MARGIN = 0.4


def fit_check(cases: Sequence[Case], weights: Sequence[float], heard: Sequence[Hearing]) -> dict[str, float]:
    tables = []
    for case, weight, own in zip(cases, weights, heard, strict=True):
        weight *= 1 if is_held_out(case.group) else _SEEN_WEIGHT
        for opinions, share in _ladders(own):
            count = len(opinions[0].odds)
            known = np.array([truth is not None for truth in case.truths[:count]])
            shares = np.full(count, weight * share / count)
            if opinions[-1].bought:
                sure = [each.odds >= logit(numbers(MIN_CONFIDENCE)) for each in opinions if not each.bought]
                shares[np.any([np.zeros(count, bool), *sure], axis=0)] *= _SETTLED_WEIGHT
            for view, (leads, signs, _) in zip(
                opinions, backings(opinions, commonness_of(case.task)), strict=True
            ):
                right = is_right(view.answers.tolist(), case.truths)
                tables.append(table(signs, right, case.group, shares).select(leads & known))
    rows = stack(tables, missing=0)
    fitted = _logistic(rows._replace(weights=rows.weights * _CASE_AS_ROWS))
    return fitted | {ASKED: round(fitted[ASKED] - _MARGIN, 4)}


def _ladders(heard: Hearing) -> Iterator[tuple[list[Opinion], float]]:
    """The sets of answers that a row may have in a job, each with a weight."""
    free = cascade([view for _, view in heard if not view.bought])
    rules = [view for view in free if view.kind == RULES]
    if free:
        yield free, 1.0
    if rules and len(free) > 1:
        yield rules, 0.3
    for is_blind in (False, True):
        models = [view for each, view in heard if view.bought and each.is_blind == is_blind]
        for model in models:
            yield beside(free, [model]), 0.5
            yield beside(rules, [model]), 0.2
        if len(models) > 1:
            yield beside(free, models[:2]), 0.5


def _logistic(rows: Table) -> dict[str, float]:
    """Held to the signs that are known, and drawn towards taking each route at its word."""
    from scipy.optimize import minimize

    def has(name: str, *words: str) -> bool:
        return any(word in name for word in words)

    usual = np.array(
        [1.0 if has(name, "odds") else -0.7 * has(name, "differs surely") for name in rows.names]
    )
    bounds: list[tuple[int | None, int | None]] = [
        (None, 0) if has(name, "differs", "hidden") else (0, None) if has(name, "agree") else (None, None)
        for name in rows.names
    ]
    # What a model's record earns is already a change in log-odds, and no recorded model is strong enough
    # to show how far a large one carries.
    bounds[rows.names.index(EARNED)] = (1, 1)
    values, signs = rows.values.astype(float), 2.0 * rows.right - 1

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins, away = signs * (values @ weights), weights - usual
        slope = values.T @ (-signs * rows.weights / (1 + np.exp(np.minimum(margins, 50))))
        return float(rows.weights @ np.logaddexp(0, -margins) + away @ away / 2), slope + away

    fitted = minimize(loss, usual, jac=True, bounds=bounds, method="L-BFGS-B").x
    return {name: round(float(weight), 4) for name, weight in zip(rows.names, fitted, strict=True)}
