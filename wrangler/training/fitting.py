"""Fit an assessor on observed cases. Each stage reads the one before only on groups that it did not see."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wrangler.assessor.agreement import Opinion
from wrangler.assessor.assessor import Assessor, Gate, System
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.lms import evidence
from wrangler.routes.method import Numbers, numbers
from wrangler.routes.protocol import BUNCHED, Lead
from wrangler.training.checking import Hearing, fit_check
from wrangler.training.judged import Judged, answered, fit_variation
from wrangler.training.observing import Case, Heard, beside, blind, cascade, is_right, lead_of
from wrangler.training.tables import Table, fit_classifier, fit_trees, is_drill, stack, table

_DRILL_WEIGHT = 0.3
# A case with fewer rows than this weighs less; past it, its rows share their weight, as they fail together.
_FULL_CASE = 24


class Shipped(NamedTuple):
    """What a user's own records are added to."""

    forecasts: Table
    answers: Table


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
        gates[kind], judged = Gate(classifier, fit_variation(own, cases, weights)), judged + own
        answers = rows
    heard: list[list[tuple[Judged, Opinion]]] = [[] for _ in cases]
    for each in judged:
        heard[each.case].append((each, each.opinion(gates[each.heard.kind].variation)))
    checking = fit_check(cases, weights, heard)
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
                    own = each_row * share * answered(guesses) * (0.5 if is_blind else 1)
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
    fit = LogisticRegression(alpha=1, max_iter=1000).fit(terms, [right for *_, right in answers])
    sizes = {heard.name: heard.parameters for heard, _, _ in answers}
    offsets = {name: 10 * fit.coef_[0, encoder.vocabulary_[name]] for name in sizes}
    reference = Counter(heard.name for heard, _, _ in answers).most_common(1)[0][0]
    return [
        System(name, round(float(offsets[name] - offsets[reference]), 2), sizes[name])
        for name in sorted(offsets, key=offsets.__getitem__)
    ]


def _seen(
    cases: Sequence[Case],
    heard: Sequence[Hearing],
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
