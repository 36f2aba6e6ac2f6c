"""Turn records into the tables that the assessor is fitted on."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from wrangler.assessor.batches import Batch
from wrangler.assessor.features import (
    Features,
    Numbers,
    RuleView,
    before_call,
    matrix,
    numbers,
    rule_features,
)
from wrangler.assessor.judge import DIRECTIONS, Assessor, System, Training, rule_chances
from wrangler.assessor.learner import Table, cross_predict, fit_learner, sigmoid, stack
from wrangler.assessor.records import Record
from wrangler.assessor.signs import after_call, without_logprobs
from wrangler.lms.local import template
from wrangler.rules import EVIDENCE
from wrangler.settings import MIN_CONFIDENCE

# Rows of a task fail together, so past this many they share their weight.
_ROWS_PER_TASK = 12
_DRILL_WEIGHT = 0.5
# The forecast sums up the rest of what is known before a call.
_ALSO_IN_CHECK = (
    *("ability", "shots", "rule chance", "shape likeness"),
    *("text likeness", "outputs distinct", "outputs alike"),
)


def is_held_out(group: str) -> bool:
    """Two real groups in five were never looked at while the rule language was designed.

    Rules do better on the others than on a user's column, so only these calibrate and are reported.
    """
    return not _is_drill(group) and hashlib.sha256(group.encode()).digest()[0] % 5 < 2


def group_number(group: str) -> int:
    return zlib.crc32(group.encode())


def current(records: Sequence[Record]) -> list[Record]:
    """Leave out what a local model answered to an older wording of the prompt."""
    return [r for r in records if not r.system.startswith("hf:") or r.template in (None, template.VERSION)]


def build(runs: Sequence[Batch]) -> Training:
    """Tables from these alone. A learner that feeds another is read only on groups that it did not see."""
    held_out = {group_number(run.first.group) for run in runs if is_held_out(run.first.group)}

    def calibrating(table: Table, directions: Mapping[str, int] = DIRECTIONS) -> tuple[Table, Numbers]:
        odds = cross_predict(table, directions)
        chosen = np.isin(table.groups, list(held_out))
        return replace(table, unseen=np.where(chosen, odds, np.float32("nan"))), odds

    rule_table, _ = calibrating(_rule_table(runs), EVIDENCE)
    fold_learner = cache(lambda fold: fit_learner(rule_table.select(rule_table.groups % 5 != fold), EVIDENCE))

    def view(run: Batch) -> RuleView:
        learner = fold_learner(group_number(run.first.group) % 5)
        return run.rule(lambda guesses: rule_chances(learner, guesses))

    systems = _measure([record for run in runs for record in run.records])
    views = [view(run) for run in runs]
    forecasts, odds = calibrating(_forecast_table(runs, views, systems))
    chances = sigmoid(fit_learner(forecasts, DIRECTIONS).calibrated(odds))
    checks, _ = calibrating(_check_table(runs, views, systems, forecasts, chances))
    # Rows that a rule settles seldom reach a model, and they would flatter the check.
    unseen = np.where(checks.column("rule chance") < MIN_CONFIDENCE, checks.unseen, np.float32("nan"))
    return Training(rule_table, forecasts, replace(checks, unseen=unseen), systems)


def extend(training: Training, assessor: Assessor, runs: Sequence[Batch]) -> Training:
    """Add records to the tables that `assessor` was fitted on, placing any model that is new to it."""
    systems = list(training.systems)
    for name, size in {run.first.system: run.first.parameters for run in runs}.items():
        if name not in {system.name for system in systems}:
            systems.append(
                System(name, place(assessor, [run for run in runs if run.first.system == name]), size)
            )
    views = [run.rule(assessor.rule_chances) for run in runs]
    forecasts = _forecast_table(runs, views, systems)
    chances = np.zeros(len(forecasts.right), np.float32)
    for ability in np.unique(forecasts.column("ability")):
        rows = forecasts.column("ability") == ability
        chances[rows] = assessor.forecast(forecasts.select(rows).features(), rows.sum(), ability)
    checks = _check_table(runs, views, systems, forecasts, chances)
    return Training(
        stack([training.rules, _rule_table(runs)]) if any(run.ruling for run in runs) else training.rules,
        stack([training.forecasts, forecasts]),
        stack([training.checks, checks]),
        systems,
    )


def place(assessor: Assessor, runs: Sequence[Batch]) -> float:
    """The ability of the one system that made these records."""
    first = runs[0].first
    table = _forecast_table(
        runs, [run.rule(assessor.rule_chances) for run in runs], [System(first.system, 0, None)]
    )
    return assessor.place(table.features(), table.right, first.parameters)


def _measure(records: Sequence[Record]) -> list[System]:
    """Each system's offset, fitted beside each task's, so that systems need not have run the same tasks."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    encoder = DictVectorizer()
    # The large value frees a system's offset from the penalty that steadies the tasks'.
    terms = [
        {("system", r.system): 10, ("task", r.task): 1, ("shots", str(len(r.examples))): 1} for r in records
    ]
    fit = LogisticRegression(C=1, max_iter=1000).fit(
        encoder.fit_transform(terms), [r.correct for r in records]
    )
    offsets = {
        name: 10 * fit.coef_[0, column]
        for (kind, name), column in encoder.vocabulary_.items()
        if kind == "system"
    }
    reference = Counter(record.system for record in records).most_common(1)[0][0]
    sizes = {record.system: record.parameters for record in records}
    return [
        System(name, round(float(offsets[name] - offsets[reference]), 2), sizes[name])
        for name in sorted(offsets, key=offsets.__getitem__)
    ]


def _rule_table(runs: Sequence[Batch]) -> Table:
    """A task's full set of examples weighs as much as all its smaller ones."""
    most: Counter[str] = Counter()
    for run in runs:
        most[run.first.task] = max(most[run.first.task], len(run.first.examples))
    tables = []
    for ruling, first in {run.ruling: run.first for run in runs if run.ruling}.items():
        pairs = list(zip(ruling.guesses.answers, ruling.targets.values(), strict=True))
        weight = 1 if len(first.examples) == most[first.task] else 1 / most[first.task]
        features = rule_features(ruling.guesses.evidence, ruling.guesses.kind)
        table = _table(features, [answer == target for answer, target in pairs], first.group, weight)
        tables.append(table.select(np.array([None not in pair for pair in pairs])))
    return stack(tables)


def _forecast_table(runs: Sequence[Batch], views: Sequence[RuleView], systems: Sequence[System]) -> Table:
    abilities = {system.name: system.ability for system in systems}
    return stack(
        [
            _table(
                before_call(run.prompt, run.inputs, rule) | {"ability": abilities[run.first.system]},
                [record.correct for record in run.records],
                run.first.group,
            )
            for run, rule in zip(runs, views, strict=True)
        ]
    )


def _check_table(
    runs: Sequence[Batch],
    views: Sequence[RuleView],
    systems: Sequence[System],
    forecasts: Table,
    chances: Numbers,
) -> Table:
    """Each answer with and without log-probabilities; half of them as a second try after a weaker model."""
    abilities = {system.name: system.ability for system in systems}
    also = {name: forecasts.column(name) for name in _ALSO_IN_CHECK if name in forecasts.names}
    rng, tables, start = np.random.default_rng(0), [], 0
    for run, rule in zip(runs, views, strict=True):
        rows, start = slice(start, start + len(run.records)), start + len(run.records)
        known: Features = {name: values[rows] for name, values in also.items()}
        known["forecast"] = chances[rows]
        ability = abilities[run.first.system]
        weaker = [[other for other in others if abilities[other.system] < ability] for others in run.others]
        for hide in (False, True):
            replies = run.replies(
                [
                    others[rng.integers(len(others))] if others and rng.random() < 0.5 else None
                    for others in weaker
                ]
            )
            signs = after_call(run.prompt, run.inputs, rule, without_logprobs(replies) if hide else replies)
            table = _table(known | signs, forecasts.right[rows].tolist(), run.first.group, 0.5 if hide else 1)
            tables.append(table.select(np.array([record.output is not None for record in run.records])))
    return stack(tables)


def _table(features: Features, right: Sequence[bool], group: str, weight: float = 1) -> Table:
    rows = len(right)
    weight *= min(1, _ROWS_PER_TASK / rows) * (_DRILL_WEIGHT if _is_drill(group) else 1)
    return Table(
        tuple(features),
        matrix(features, list(features), rows),
        np.array(right, bool),
        np.full(rows, group_number(group), np.uint32),
        numbers([weight] * rows),
        numbers([np.nan] * rows),
    )


def _is_drill(group: str) -> bool:
    return group.startswith("drills/")
