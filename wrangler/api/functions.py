"""The four calls that take a job: `transform`, `preview`, `estimate` and `fit`."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from wrangler import words
from wrangler.api import frames
from wrangler.api.calls import Models, collecting_seldom, filled, ladder_of, results_of, warn
from wrangler.api.frames import Examples, Instructions, Lists, Names
from wrangler.api.recipes import Recipe
from wrangler.assessor.store import load_assessor
from wrangler.engine import estimates, flow, recipe
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.settings import MIN_CONFIDENCE, MIN_SUCCESS, Settings
from wrangler.routes.ladder import Ladder

_PREVIEWED = ["predicted", "route", "shots", "cost", "status", "note", "ask"]


@collecting_seldom()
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
    return filled(plans, frame.index, call.several)


@collecting_seldom()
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


@collecting_seldom()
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
) -> Recipe:
    """Learn the job once, to apply it to any frame. Models are asked only about a sample of the column."""
    call = _Call.read(frame, source, target, examples, instruction, choices, models)
    settings = Settings(min_success, min_confidence, reject, budget)
    plans = call.plans(settings, may_download=True, plan=flow.plan_sample)
    results = results_of(plans)
    columns = (
        flow.recipe_of(plan, result.outcomes, result) for plan, result in zip(plans, results, strict=True)
    )
    data = recipe.Recipe(tuple(columns), tuple(call.ladder.names), replace(settings, budget=None))
    return Recipe(data, call.several, is_trusted=True)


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
    ) -> _Call:
        is_list = isinstance(target, list | pd.Index)
        targets = frames.listed(frame, target) if is_list else [target]
        jobs = frames.read_frame(frame, source, targets, examples, instruction, choices)
        ladder = ladder_of(models)
        warn(*ladder.messages)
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

        plans = flow.equipped(make, lambda _: (), warn) if may_download else make()
        warn(*(words.say(reason) for each in plans for reason in flow.warnings_of(each)))
        return plans
