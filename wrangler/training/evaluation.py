"""Score our assessor, the paper's and the models' own confidence on the same records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from random import Random

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.agreement import commonness_of
from wrangler.assessor.assessor import Assessor
from wrangler.engine.settings import MIN_SUCCESS
from wrangler.errors import WranglerError
from wrangler.lms import evidence
from wrangler.routes.method import Numbers, numbers, sigmoid
from wrangler.routes.protocol import Skill
from wrangler.training import fitting, metrics, own, paper
from wrangler.training.observing import Case, Heard, blind, free_opinions, lead_in
from wrangler.training.placing import place
from wrangler.training.records import Record
from wrangler.training.tables import FOLDS, Table, group_number

Row = dict[str, object]
OURS = "ours, split by group"
PAPER = "paper's, split by group"
_PLACING_ROWS = 150
_PAPER_THRESHOLD = 0.01


def without(rows: Table, groups: set[str], ability: float | None = None) -> Table:
    """The table as if these groups, and the system of this ability, had never been run."""
    is_other = (
        np.ones(len(rows.right), bool)
        if ability is None
        else ~np.isclose(rows.evidence()["ability"], ability, atol=2e-3)
    )
    return rows.select(~np.isin(rows.groups, [group_number(group) for group in groups]) & is_other)


class Evaluation:
    def __init__(self, records: Sequence[Record]) -> None:
        if (
            len({group_number(record.group) % FOLDS for record in records}) < 2
            or len({r.group for r in records}) < FOLDS
        ):
            raise WranglerError(
                f"The records come from fewer than {FOLDS} task groups.", "Add records of other tasks."
            )
        self._whole, self._tables = own.current()
        self._runs = [
            (case, heard) for case in own.observed(records, trials_too=True) for heard in case.models
        ]
        by_question = {(r.task, r.system, r.examples, r.instruction, r.input): r for r in records}
        self.records = [
            by_question[case.name, heard.name, case.task.examples, case.task.instruction, cells]
            for case, heard in self._runs
            for cells in case.inputs
        ]
        self.right = np.array([record.correct for record in self.records])
        self._systems = np.array([record.system for record in self.records])
        self._by_group = np.array([group_number(record.group) % FOLDS for record in self.records])
        self._by_row = np.array([group_number(repr((r.task, r.input))) % FOLDS for r in self.records])
        self._fits: dict[tuple[int, float | None], Assessor] = {}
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
        starts = list(accumulate((len(case.inputs) for case, _ in self._runs), initial=0))
        for fold in np.unique(self._by_group).tolist():
            assessor = self._assessor(fold, newcomer)
            skills = {system.name: Skill(system.ability) for system in assessor.systems}
            for start, (case, heard) in zip(starts, self._runs, strict=False):
                if self._by_group[start] != fold or newcomer not in (None, heard.name):
                    continue
                if heard.name not in skills:
                    others = self._sample(heard.name, fold) if placed else []
                    skills[heard.name] = (
                        Skill(place(assessor, others, heard.name))
                        if others
                        else assessor.prior(heard.parameters)
                    )
                skill, rows = skills[heard.name], len(case.inputs)
                foreseen = evidence.foreseen(heard.questions, lead_in(case, assessor))
                found[:, start : start + rows] = [
                    sigmoid(
                        assessor.track(heard.kind, skill).adjust(assessor.forecast(skill, foreseen, rows))
                    ),
                    *(_checked(assessor, case, each, skill) for each in (heard, blind(heard))),
                ]
        return found

    def _assessor(self, fold: int, newcomer: str | None) -> Assessor:
        systems = self._whole.systems
        ability = next((system.ability for system in systems if system.name == newcomer), None)
        if (fold, ability) not in self._fits:
            tested = {case.group for case, _ in self._runs if group_number(case.group) % FOLDS == fold}
            tables = fitting.Shipped._make(without(rows, tested, ability) for rows in self._tables)
            known = replace(self._whole, systems=[system for system in systems if system.name != newcomer])
            self._fits[fold, ability] = fitting.refit(known, tables)
        return self._fits[fold, ability]

    def _sample(self, name: str, fold: int) -> list[Case]:
        """About as many rows of other folds as `wrangle calibrate` runs."""
        cases = [
            case
            for case, heard in self._runs
            if heard.name == name and group_number(case.group) % FOLDS != fold
        ]
        Random(0).shuffle(cases)
        before = accumulate((len(case.inputs) for case in cases), initial=0)
        return [case for case, rows in zip(cases, before, strict=False) if rows < _PLACING_ROWS]


def _checked(assessor: Assessor, case: Case, heard: Heard, skill: Skill) -> Numbers:
    """The confidence of the model's own answers, beside the free routes'."""
    own = assessor.opinion(heard.kind, skill, assessor.track(heard.kind, skill, heard.trial), heard.guesses)
    opinions = [*free_opinions(case, assessor), own._replace(bought=True)]
    confidences = np.nan_to_num(assessor.check(opinions, commonness_of(case.task)))
    return numbers((confidences * [each.answers == own.answers for each in opinions]).max(axis=0))
