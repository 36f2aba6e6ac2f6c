"""The three uses, on a pandas frame. They never prompt and never change the frame."""

import warnings
from collections.abc import Hashable, Sequence

import pandas as pd

from wrangler import estimates
from wrangler.fill import fill, make_plan
from wrangler.frames import Examples, outcomes_frame, read_frame
from wrangler.job import Job
from wrangler.lms.budget import BudgetSpent
from wrangler.lms.ladder import build_ladder
from wrangler.plan import Plan
from wrangler.settings import MIN_CONFIDENCE, MIN_SUCCESS, Settings


def transform(
    frame: pd.DataFrame,
    source: Hashable | Sequence[Hashable],
    target: Hashable,
    *,
    examples: Examples | None = None,
    instruction: str | None = None,
    models: str | Sequence[str] | None = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> pd.DataFrame:
    """Fill `target` from `source`, learning from the cells of `target` that are filled and from `examples`.

    Returns the frame's index with value, status, predicted, confidence, route, shots, cost and note.
    Calling is consent to download local models and to send cells to the hosted ones named in `models`.
    At the budget the remaining rows are rejected; any other stop raises WranglerError, and the answers
    so far stay in the journal.
    """
    job = read_frame(frame, source, target, examples, instruction)
    result = fill(_plan(job, models, Settings(min_success, min_confidence, reject, budget)))
    if result.stopped and not isinstance(result.stopped, BudgetSpent):
        raise result.stopped
    return outcomes_frame(job.spread(result.outcomes), frame.index)


def preview(
    frame: pd.DataFrame,
    source: Hashable | Sequence[Hashable],
    target: Hashable,
    *,
    examples: Examples | None = None,
    instruction: str | None = None,
    models: str | Sequence[str] | None = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> pd.DataFrame:
    """Each row's predicted, route, shots, cost, status and note. Calls, loads and downloads no model."""
    job = read_frame(frame, source, target, examples, instruction)
    plan = _plan(job, models, Settings(min_success, min_confidence, reject, budget))
    return outcomes_frame(job.spread(plan.preview()), frame.index)[
        ["predicted", "route", "shots", "cost", "status", "note"]
    ]


def estimate(
    frame: pd.DataFrame,
    source: Hashable | Sequence[Hashable],
    target: Hashable,
    *,
    examples: Examples | None = None,
    instruction: str | None = None,
    models: str | Sequence[str] | None = None,
    min_success: float = MIN_SUCCESS,
    min_confidence: float = MIN_CONFIDENCE,
    reject: bool = True,
    budget: float | None = None,
) -> pd.DataFrame:
    """A line for each route, with its rows, tokens, dollars and seconds. An unknown price is NaN."""
    job = read_frame(frame, source, target, examples, instruction)
    lines = estimates.lines(_plan(job, models, Settings(min_success, min_confidence, reject, budget)))
    table = pd.DataFrame([line.as_dict() for line in lines], columns=list(estimates.NO_LINE.as_dict()))
    return table.astype({"dollars": float, "most_dollars": float})


def _plan(job: Job, models: str | Sequence[str] | None, settings: Settings) -> Plan:
    ladder = build_ladder(models.split(",") if isinstance(models, str) else models, hosted_defaults=False)
    plan = make_plan(job, ladder, settings)
    for message in ladder.messages + plan.assessment.warnings():
        warnings.warn(message, stacklevel=3)
    return plan
