"""The Python API, on pandas frames. It never prompts and never changes a frame."""

import os
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from wrangler import frames, words
from wrangler.assessor.store import load_assessor
from wrangler.engine import estimates, flow, recipe
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.run import Result, fill
from wrangler.engine.settings import MIN_CONFIDENCE, MIN_SUCCESS, Settings
from wrangler.frames import Examples, Instructions, Lists, Names
from wrangler.ladder import Ladder, build_ladder, recipe_ladder
from wrangler.lms.budget import BudgetSpent

Models = str | Sequence[str] | None
_PREVIEWED = ["predicted", "route", "shots", "cost", "status", "note", "ask"]


def transform(
    frame: pd.DataFrame,
    source: Names,
    target: Names,
    *,
    examples: Examples | None = None,
    instruction: Instructions | None = None,
    choices: Lists | None = None,
    models: Models = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> pd.DataFrame:
    """Fill `target` from `source`, learning from the cells of `target` that are filled and from `examples`.

    Returns the frame's index with value, status, predicted, confidence, route, shots, cost, note, guess and
    ask; for a list of targets, under each target's name. Calling is consent to download local models and to
    send cells to the hosted ones named in `models`. At the budget the remaining rows are rejected; any other
    stop raises WranglerError, and the answers so far stay in the journal.
    """
    call = _Call.read(frame, source, target, examples, instruction, choices, models)
    plans = call.plans(Settings(min_success, min_confidence, reject, budget), may_download=True)
    return _filled(plans, frame.index, call.several)


def preview(
    frame: pd.DataFrame,
    source: Names,
    target: Names,
    *,
    examples: Examples | None = None,
    instruction: Instructions | None = None,
    choices: Lists | None = None,
    models: Models = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> pd.DataFrame:
    """Each row's predicted, route, shots, cost, status, note and ask. Calls and downloads no model."""
    call = _Call.read(frame, source, target, examples, instruction, choices, models)
    plans = call.plans(Settings(min_success, min_confidence, reject, budget))
    tables = [frames.outcomes_frame(plan, plan.preview(), frame.index)[_PREVIEWED] for plan in plans]
    return frames.side_by_side(tables, call.several)


def estimate(
    frame: pd.DataFrame,
    source: Names,
    target: Names,
    *,
    examples: Examples | None = None,
    instruction: Instructions | None = None,
    choices: Lists | None = None,
    models: Models = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> pd.DataFrame:
    """A line for each route, with its rows, tokens, dollars and seconds. An unknown price is NaN."""
    call = _Call.read(frame, source, target, examples, instruction, choices, models)
    plans = estimates.sharing_budget(call.plans(Settings(min_success, min_confidence, reject, budget)))
    lines = [
        {"target": name, **line.as_dict()}
        for name, plan in zip(call.several or [None], plans, strict=True)
        for line in estimates.lines(plan)
    ]
    table = pd.DataFrame(lines, columns=["target"] * bool(call.several) + list(estimates.NO_LINE.as_dict()))
    return table.astype({"dollars": float, "most_dollars": float})


def fit(
    frame: pd.DataFrame,
    source: Names,
    target: Names,
    *,
    examples: Examples | None = None,
    instruction: Instructions | None = None,
    choices: Lists | None = None,
    models: Models = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> "Recipe":
    """Learn the job once, to apply it to any frame. Models are asked only about a sample of the column."""
    call = _Call.read(frame, source, target, examples, instruction, choices, models)
    settings = Settings(min_success, min_confidence, reject, budget)
    plans = call.plans(settings, may_download=True, plan=flow.plan_sample)
    results = _run(plans)
    columns = (
        flow.recipe_of(plan, result.outcomes, result) for plan, result in zip(plans, results, strict=True)
    )
    data = recipe.Recipe(tuple(columns), tuple(call.ladder.names), replace(settings, budget=None))
    return Recipe(data, call.several, is_trusted=True)


def load(path: str | os.PathLike[str]) -> "Recipe":
    """Read a recipe. It may be a stranger's, so it sends and downloads nothing on its own word."""
    from wrangler.storage.recipes import read_recipe

    data = read_recipe(Path(path))
    targets = [column.task.target for column in data.columns]
    return Recipe(data, targets if len(targets) > 1 else None)


class Recipe:
    """A fitted job. What it makes of a row does not depend on the other rows of the frame."""

    def __init__(
        self, data: recipe.Recipe, several: Sequence[Hashable] | None, *, is_trusted: bool = False
    ) -> None:
        self.data, self._several, self._is_trusted = data, several, is_trusted
        self._fitted: dict[tuple[str, ...], list[recipe.Fitted]] = {}

    def __repr__(self) -> str:
        tasks = [column.task for column in self.data.columns]
        return f"<Recipe {', '.join(tasks[0].sources)} → {', '.join(task.target for task in tasks)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.data, self._several), {"_is_trusted": self._is_trusted}

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file holds the examples and a sample of the column's cells."""
        from wrangler.storage.recipes import write_recipe

        write_recipe(self.data, Path(path))

    def apply(
        self, frame: pd.DataFrame, *, models: Models = None, budget: float | None = None
    ) -> pd.DataFrame:
        """Returns what `transform` does. A cell that is already filled is kept, and teaches nothing.

        A loaded recipe uses a model that is hosted, or yet to be downloaded, only if `models` names it.
        """
        ladder, settings = self._ladder(models), replace(self.data.settings, budget=budget)
        plans = [
            flow.plan_applying(fitted, job, settings)
            for fitted, job in zip(self._fit(ladder), self._jobs(frame), strict=True)
        ]
        return _filled(plans, frame.index, self._several)

    def learn(self, frame: pd.DataFrame) -> "Recipe":
        """A new recipe, with the frame's filled cells among its examples. They replace any that they contradict."""
        assessor = load_assessor()
        rungs = self._ladder(None).rungs(assessor)
        pairs = zip(self.data.columns, self._jobs(frame), strict=True)
        columns = tuple(recipe.fold(column, job, rungs, assessor).recipe for column, job in pairs)
        return Recipe(self.data._replace(columns=columns), self._several, is_trusted=self._is_trusted)

    def _jobs(self, frame: pd.DataFrame) -> list[Job]:
        tasks = [column.task for column in self.data.columns]
        return [frames.read_frame(frame, list(task.sources), [task.target])[0] for task in tasks]

    def _ladder(self, models: Models) -> Ladder:
        ladder = self._own_ladder if models is None else _ladder(models)
        _warn(*ladder.messages)
        return ladder

    @cached_property
    def _own_ladder(self) -> Ladder:
        return recipe_ladder(self.data.models, may_ask=self._is_trusted)

    def _fit(self, ladder: Ladder) -> list[recipe.Fitted]:
        if (key := tuple(ladder.names)) not in self._fitted:
            assessor = load_assessor()
            rungs = ladder.rungs(assessor)
            self._fitted[key] = [recipe.load(column, rungs, assessor) for column in self.data.columns]
        return self._fitted[key]


class _Call(NamedTuple):
    jobs: list[Job]
    several: list[Hashable] | None
    """The targets, if they were given as a list."""
    ladder: Ladder

    @staticmethod
    def read(
        frame: pd.DataFrame,
        source: Names,
        target: Names,
        examples: Examples | None,
        instruction: Instructions | None,
        choices: Lists | None,
        models: Models,
    ) -> "_Call":
        is_list = isinstance(target, list | pd.Index)
        targets = frames.listed(frame, target) if is_list else [target]
        jobs = frames.read_frame(frame, source, targets, examples, instruction, choices)
        ladder = _ladder(models)
        _warn(*ladder.messages)
        for job in jobs:
            job.require_teaching()
        return _Call(jobs, targets if is_list else None, ladder)

    def plans(
        self, settings: Settings, *, may_download: bool = False, plan: Callable[..., Plan] = flow.plan_job
    ) -> list[Plan]:
        assessor = load_assessor()
        rungs = self.ladder.rungs(assessor)

        def make() -> list[Plan]:
            return [plan(job, rungs, assessor, settings) for job in self.jobs]

        plans = flow.equipped(make, lambda _: (), _warn) if may_download else make()
        _warn(*(words.say(reason) for each in plans for reason in flow.warnings_of(each)))
        return plans


def _ladder(models: Models) -> Ladder:
    return build_ladder(models.split(",") if isinstance(models, str) else models, hosted_defaults=False)


def _run(plans: Sequence[Plan]) -> list[Result]:
    results = fill(plans)
    for result in results:
        if result.stopped and not isinstance(result.stopped, BudgetSpent):
            raise result.stopped
    return results


def _filled(plans: Sequence[Plan], index: pd.Index, several: Sequence[Hashable] | None) -> pd.DataFrame:
    pairs = zip(plans, _run(plans), strict=True)
    return frames.side_by_side(
        [frames.outcomes_frame(plan, each.outcomes, index) for plan, each in pairs], several
    )


def _warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=4)
