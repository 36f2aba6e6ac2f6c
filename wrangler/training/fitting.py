"""Fit an assessor on observed cases. Each stage reads the one before only on groups that it did not see."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.agreement import EARNED, Opinion, backings, commonness_of
from wrangler.assessor.assessor import Assessor, Gate, System, opinion
from wrangler.assessor.track import Track, Variation, untested
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.lms import evidence
from wrangler.routes.method import Guesses, Numbers, logit, numbers
from wrangler.routes.protocol import BUNCHED, Lead
from wrangler.task import RULES
from wrangler.training.observing import Case, Heard, blind, cascade, is_right, lead_of
from wrangler.training.tables import Table, fit_classifier, fit_trees, is_drill, is_held_out, stack, table

_DEVIATIONS = (0.5, 1.0, 1.5, 2.0, 3.0)
_DRILL_WEIGHT = 0.3
# A case with fewer rows than this weighs less; past it, its rows share their weight, as they fail together.
_FULL_CASE = 24
# The methods were designed on the groups that are not held out, so those count less in the last stage.
_SEEN_WEIGHT = 0.5
# A row that a free route settles seldom reaches a model, and would flatter it.
_SETTLED_WEIGHT = 0.25
# Against the check's prior, a whole case says about as much as this many unrelated rows.
_CASE_AS_ROWS = 4


class Shipped(NamedTuple):
    """What a user's own records are added to."""

    forecasts: Table
    answers: Table


class Judged(NamedTuple):
    """One route's answers in one case, with log-odds from a gate that never saw the case's group."""

    case: int
    heard: Heard
    is_blind: bool
    """As if from a server that gives no log-probabilities."""
    odds: Numbers
    trial_odds: Numbers

    def track(self, variation: Variation, doubt: float = 0.0) -> Track:
        guesses, truths = self.heard.trial
        given = _given(guesses) > 0
        right = numbers(is_right(guesses.answers, truths))
        return untested(variation, doubt).tested(self.trial_odds[given], right[given])

    def opinion(self, variation: Variation, doubt: float = 0.0) -> Opinion:
        found = opinion(self.heard.kind, self.heard.guesses, self.track(variation, doubt), self.odds)
        return found._replace(bought=self.heard.kind == evidence.KIND)


def build(
    cases: Sequence[Case], directions: Mapping[str, Mapping[str, int]], fallback: Assessor | None = None
) -> tuple[Assessor, Shipped]:
    """`directions` are those of each free kind of route. One that no case has keeps its `fallback` gate."""
    weights, systems = case_weights(cases), _measure(cases)
    gates: dict[str, Gate] = dict(fallback.gates) if fallback else {}
    judged: list[Judged] = []
    for kind, signs in {**directions, evidence.KIND: evidence.DIRECTIONS}.items():
        rows, parts = gate_table(cases, weights, kind, systems)
        if rows is None or len(set(rows.right[rows.weights > 0])) < 2:
            continue
        classifier, odds = fit_classifier(rows, {**signs, BUNCHED: -1})
        pieces = iter(np.split(odds, np.cumsum([size for *_, sizes in parts for size in sizes])))
        own = [Judged(*part[:3], next(pieces), next(pieces)) for part in parts]
        gates[kind], judged = Gate(classifier, _variation(own, cases, weights)), judged + own
        answers = rows
    heard: list[list[tuple[Judged, Opinion]]] = [[] for _ in cases]
    for each in judged:
        heard[each.case].append((each, each.opinion(gates[each.heard.kind].variation)))
    checking = _check_weights(cases, weights, heard)
    free = [cascade([view for _, view in own if not view.bought]) for own in heard]
    leads = [lead_of(checking, views, case) for views, case in zip(free, cases, strict=True)]
    forecasts = forecast_table(cases, weights, leads, systems)
    forecaster, odds = fit_classifier(forecasts, evidence.DIRECTIONS)
    seen = _seen(cases, heard, free, leads, checking, odds)
    return Assessor(systems, gates, forecaster, checking, seen), Shipped(forecasts, answers)


def refit(assessor: Assessor, shipped: Shipped) -> Assessor:
    """The same assessor, with what it knows of language models fitted on these tables."""
    gate = assessor.gates[evidence.KIND]
    classifier, forecaster = (
        fit_trees(rows, evidence.DIRECTIONS)._replace(slope=old.slope, shift=old.shift)
        for rows, old in ((shipped.answers, gate.classifier), (shipped.forecasts, assessor.forecaster))
    )
    gates = {**assessor.gates, evidence.KIND: gate._replace(classifier=classifier)}
    return replace(assessor, gates=gates, forecaster=forecaster)


def case_weights(cases: Sequence[Case]) -> list[float]:
    """A group with many cases counts for more than one with few, but not in proportion."""
    sizes = Counter(case.group for case in cases)
    return [
        min(1, len(case.inputs) / _FULL_CASE)
        * (_DRILL_WEIGHT if is_drill(case.group) else sizes[case.group] ** -0.3)
        for case in cases
    ]


def gate_table(
    cases: Sequence[Case], weights: Sequence[float], kind: str, systems: Sequence[System]
) -> tuple[Table | None, list[tuple[int, Heard, bool, tuple[int, int]]]]:
    """Each route's rows and then its trial's. Only a model's trial is fitted on, as its rows are dear."""
    abilities = {system.name: system.ability for system in systems}
    tables, parts = [], []
    for number, (case, weight) in enumerate(zip(cases, weights, strict=True)):
        for heard in [each for each in (*case.free, *case.models) if each.kind == kind]:
            is_model = kind == evidence.KIND
            each_row = weight / len(heard.guesses.answers)
            known = numbers(
                [is_model or truth is not None for truth in case.truths[: len(heard.guesses.answers)]]
            )
            extra = {"ability": abilities[heard.name]} if is_model else {}
            for is_blind, seen in [(False, heard), (True, blind(heard))] if is_model else [(False, heard)]:
                for guesses, truths, share in (
                    (seen.guesses, case.truths, known),
                    (*seen.trial, 0.5 * is_model),
                ):
                    right = is_right(guesses.answers, truths)
                    own = each_row * share * _given(guesses) * (0.5 if is_blind else 1)
                    tables.append(table({**guesses.evidence, **extra}, right, case.group, own))
                parts.append((number, heard, is_blind, (len(heard.guesses.answers), len(heard.trial.truths))))
    return (stack(tables) if tables else None), parts


def forecast_table(
    cases: Sequence[Case], weights: Sequence[float], leads: Sequence[Lead], systems: Sequence[System]
) -> Table:
    abilities = {system.name: system.ability for system in systems}
    return stack(
        [
            table(
                evidence.foreseen(heard.questions, lead) | {"ability": abilities[heard.name]},
                is_right(heard.guesses.answers, case.truths),
                case.group,
                # A short task says as much about a model as a long column does.
                weight / len(heard.questions) / min(1, len(case.inputs) / _FULL_CASE),
            )
            for case, weight, lead in zip(cases, weights, leads, strict=True)
            for heard in case.models
        ]
    )


def beside(free: Sequence[Opinion], models: Sequence[Opinion]) -> list[Opinion]:
    """Models answer only a case's first rows."""
    rows = np.arange(min(len(each.odds) for each in models))
    return [each.select(rows) for each in (*free, *models)]


def _given(guesses: Guesses) -> Numbers:
    return numbers([answer is not None for answer in guesses.answers])


def _measure(cases: Sequence[Case]) -> list[System]:
    """Each system's offset, fitted beside each case's, so that systems need not have run the same cases."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    answers = [
        (heard, number, right)
        for number, case in enumerate(cases)
        for heard in case.models
        for right in is_right(heard.guesses.answers, case.truths)
    ]
    encoder = DictVectorizer()
    # The large value frees a system's offset from the penalty that steadies the cases'.
    terms = encoder.fit_transform([{heard.name: 10, f" {number}": 1} for heard, number, _ in answers])
    fit = LogisticRegression(C=1, max_iter=1000).fit(terms, [right for *_, right in answers])
    sizes = {heard.name: heard.parameters for heard, _, _ in answers}
    offsets = {name: 10 * fit.coef_[0, encoder.vocabulary_[name]] for name in sizes}
    reference = Counter(heard.name for heard, _, _ in answers).most_common(1)[0][0]
    return [
        System(name, round(float(offsets[name] - offsets[reference]), 2), sizes[name])
        for name in sorted(offsets, key=offsets.__getitem__)
    ]


def _variation(judged: Sequence[Judged], cases: Sequence[Case], weights: Sequence[float]) -> Variation:
    """The one under which the track records best predict the other rows."""
    real = [each for each in judged if not is_drill(cases[each.case].group)] or judged
    signs = [
        (
            2 * numbers(is_right(each.heard.guesses.answers, cases[each.case].truths)) - 1,
            _given(each.heard.guesses),
        )
        for each in real
    ]

    def loss(variation: Variation) -> float:
        return sum(
            weights[each.case]
            * float(np.mean(given * np.logaddexp(0, -sign * each.track(variation).adjust(each.odds))))
            for each, (sign, given) in zip(real, signs, strict=True)
        )

    return min(map(Variation._make, product(_DEVIATIONS, repeat=2)), key=loss)


def _ladders(heard: Sequence[tuple[Judged, Opinion]]) -> Iterator[tuple[list[Opinion], float]]:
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


def _check_weights(
    cases: Sequence[Case], weights: Sequence[float], heard: Sequence[Sequence[tuple[Judged, Opinion]]]
) -> dict[str, float]:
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
    return _logistic(rows._replace(weights=rows.weights * _CASE_AS_ROWS))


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


def _seen(
    cases: Sequence[Case],
    heard: Sequence[Sequence[tuple[Judged, Opinion]]],
    free: Sequence[Sequence[Opinion]],
    leads: Sequence[Lead],
    checking: Mapping[str, float],
    odds: Numbers,
) -> Numbers:
    """For the rows that a job would have sent to a model: the forecast, the lead's chance, the confidence."""
    found: list[Numbers] = []
    start = 0
    for case, own, views, lead in zip(cases, heard, free, leads, strict=True):
        for each, view in own:
            if view.bought and not each.is_blind:
                rows = len(view.odds)
                forecast, start = 1 / (1 + np.exp(-odds[start : start + rows])), start + rows
                part = np.stack(
                    [forecast, lead.chances[:rows], lead_of(checking, beside(views, [view]), case).chances]
                )
                found.append(
                    part[:, (part[1] < MIN_CONFIDENCE) & (not is_drill(case.group) or len(found) < 50)]
                )
    return numbers(np.concatenate(found, axis=1))
