"""Score our assessor, the paper's and the models' own confidence on the same records."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from random import Random

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor import metrics, paper
from wrangler.assessor.batches import Batch, batches
from wrangler.assessor.features import Numbers, before_call, numbers
from wrangler.assessor.judge import Assessor, Training, fit_assessor
from wrangler.assessor.records import Record
from wrangler.assessor.signs import without_logprobs
from wrangler.assessor.training import group_number, place
from wrangler.errors import WranglerError
from wrangler.settings import MIN_SUCCESS

Row = dict[str, object]
OURS = "ours, split by group"
PAPER = "paper's, split by group"
_FOLDS = 5
_PLACING_ROWS = 150
_PAPER_THRESHOLD = 0.01


def folds(keys: Sequence[Hashable]) -> NDArray[np.int64]:
    """A fold for each key; equal keys share one."""
    distinct = sorted(set(keys), key=repr)
    Random(0).shuffle(distinct)
    fold_of = {key: n % _FOLDS for n, key in enumerate(distinct)}
    return np.array([fold_of[key] for key in keys])


def without(training: Training, groups: set[str], system: str | None = None) -> Training:
    """The training data as if these groups, and this system, had never been run."""
    dropped = [group_number(group) for group in groups]
    abilities = numbers([known.ability for known in training.systems if known.name == system])
    rules = training.rules.select(~np.isin(training.rules.groups, dropped))
    forecasts, checks = (
        table.select(~np.isin(table.groups, dropped) & ~np.isin(table.column("ability"), abilities))
        for table in (training.forecasts, training.checks)
    )
    return Training(rules, forecasts, checks, [known for known in training.systems if known.name != system])


class Evaluation:
    def __init__(self, records: Sequence[Record], training: Training) -> None:
        if len({record.group for record in records}) < _FOLDS:
            raise WranglerError(
                f"The records come from fewer than {_FOLDS} task groups.", "Add records of other tasks."
            )
        self._training, self._runs = training, batches(records)
        self.records = [record for run in self._runs for record in run.records]
        self.right = np.array([record.correct for record in self.records])
        self._systems = np.array([record.system for record in self.records])
        self._by_group = folds([record.group for record in self.records])
        self._by_row = folds([(record.task, record.input) for record in self.records])
        self._fits: dict[tuple[int, str | None], Assessor] = {}
        self._parts = paper.feature_parts(self.records)

    @cached_property
    def predictions(self) -> dict[str, Numbers]:
        """By predictor, each record's probability of being right, from a fit that did not see it."""
        forecast, check, blind_check = self._ours()
        return {
            "paper's, split by row": self._paper(paper.PARTS, self._by_row),
            PAPER: self._paper(paper.PARTS, self._by_group),
            OURS: forecast,
            "the model's own confidence": numbers([record.confidence for record in self.records]),
            "our check": check,
            "our check, no log-probabilities": blind_check,
        }

    def scores(self) -> Iterator[Row]:
        for system, rows in self._subsets().items():
            for predictor, chances in self.predictions.items():
                about = {
                    "system": system,
                    "records": int(rows.sum()),
                    "right": float(self.right[rows].mean()),
                }
                yield (
                    about
                    | {"predictor": predictor}
                    | metrics.score(chances[rows], self.right[rows])._asdict()
                )

    def ablation(self) -> Iterator[Row]:
        """The paper's forest on some of its features, split by row as the paper did."""
        instance = ("shots", "row", "examples")
        for parts in [
            ("system id",),
            ("parameters", "shots"),
            instance,
            ("system id", *instance),
            ("parameters", *instance),
        ]:
            yield {"features": ", ".join(parts)} | metrics.score(
                self._paper(parts, self._by_row), self.right
            )._asdict()

    def rejects(self) -> Iterator[Row]:
        for predictor in ("paper's, split by row", PAPER, OURS):
            for threshold in (_PAPER_THRESHOLD, MIN_SUCCESS):
                yield {"predictor": predictor} | metrics.rejects(
                    self.predictions[predictor], self.right, threshold
                )._asdict()

    def left_out(self) -> Iterator[Row]:
        """Each system as a newcomer: judged by its size alone, and after being placed by a few rows."""
        for system, rows in list(self._subsets().items())[:-1]:
            for basis, placed in (("not calibrated", False), ("calibrated", True)):
                forecast, check, _ = self._ours(system, placed)
                scores = metrics.score(forecast[rows], self.right[rows])
                means = {"right": float(self.right[rows].mean()), "predicted": float(forecast[rows].mean())}
                checked = metrics.score(check[rows], self.right[rows]).ece
                yield {
                    "system": system,
                    "basis": basis,
                    **means,
                    "auroc": scores.auroc,
                    "ece": scores.ece,
                    "check's ece": checked,
                }

    def _subsets(self) -> dict[str, NDArray[np.bool_]]:
        names = dict.fromkeys(
            record.system for record in sorted(self.records, key=lambda r: r.parameters or 0)
        )
        return {name: self._systems == name for name in names} | {"all": np.ones(len(self.right), bool)}

    def _paper(self, parts: Sequence[str], split: NDArray[np.int64]) -> Numbers:
        return paper.cross_predict(np.hstack([self._parts[part] for part in parts]), self.right, split)

    def _ours(self, newcomer: str | None = None, placed: bool = True) -> Numbers:
        """The forecast, the check, and the check without log-probabilities."""
        found = np.full((3, len(self.right)), np.nan, np.float32)
        starts = dict(
            zip(
                range(len(self._runs)),
                accumulate((len(run.records) for run in self._runs), initial=0),
                strict=False,
            )
        )
        for fold in range(_FOLDS):
            assessor = self._assessor(fold, newcomer)
            abilities = {system.name: system.ability for system in assessor.systems}
            for n, run in enumerate(self._runs):
                first = run.first
                if self._by_group[starts[n]] != fold or newcomer not in (None, first.system):
                    continue
                if first.system not in abilities:
                    others = [
                        other for m, other in enumerate(self._runs) if self._by_group[starts[m]] != fold
                    ]
                    sample = _sample([other for other in others if other.first.system == first.system])
                    abilities[first.system] = (
                        place(assessor, sample) if placed and sample else assessor.prior(first.parameters)
                    )
                rule, ability, rows = (
                    run.rule(assessor.rule_chances),
                    abilities[first.system],
                    len(run.inputs),
                )
                found[:, starts[n] : starts[n] + rows] = [
                    assessor.forecast(before_call(run.prompt, run.inputs, rule), rows, ability),
                    *(
                        assessor.check(run.prompt, run.inputs, rule, replies, ability)
                        for replies in (run.replies(), without_logprobs(run.replies()))
                    ),
                ]
        return found

    def _assessor(self, fold: int, newcomer: str | None) -> Assessor:
        key = fold, newcomer if newcomer in {system.name for system in self._training.systems} else None
        if key not in self._fits:
            tested = {r.group for r, own in zip(self.records, self._by_group, strict=True) if own == fold}
            self._fits[key] = fit_assessor(without(self._training, tested, newcomer))
        return self._fits[key]


def _sample(runs: list[Batch]) -> list[Batch]:
    """About as many rows as `wrangle calibrate` runs."""
    Random(0).shuffle(runs)
    before = accumulate((len(run.records) for run in runs), initial=0)
    return [run for run, rows in zip(runs, before, strict=False) if rows < _PLACING_ROWS]
