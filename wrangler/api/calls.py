"""What the calls of the Python API share."""

import gc
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from wrangler.api import frames
from wrangler.costs import Budget, BudgetSpent
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import ColumnRecipe
from wrangler.engine.run import Result, fill
from wrangler.routes.ladder import Ladder, build_ladder

Models = str | Sequence[str] | None

_SELDOM = 200_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """The collector would walk a long column's outcomes again and again. The caller's setting comes back."""
    before, *_ = gc.get_threshold()
    if not 0 < before < _SELDOM:
        yield
        return
    gc.set_threshold(_SELDOM)
    try:
        yield
    finally:
        gc.set_threshold(before)


def ladder_of(models: Models) -> Ladder:
    return build_ladder(models.split(",") if isinstance(models, str) else models, hosted_defaults=False)


def jobs_of(frame: pd.DataFrame, recipes: Sequence[ColumnRecipe]) -> list[Job]:
    return [frames.read_frame(frame, list(each.task.sources), [each.task.target])[0] for each in recipes]


def results_of(plans: Sequence[Plan], budget: Budget | None = None) -> list[Result]:
    results = fill(plans, budget=budget)
    for result in results:
        if result.stopped and not isinstance(result.stopped, BudgetSpent):
            raise result.stopped
    return results


def filled(
    plans: Sequence[Plan], index: pd.Index, several: Sequence[Hashable] | None, budget: Budget | None = None
) -> pd.DataFrame:
    pairs = zip(plans, results_of(plans, budget), strict=True)
    return frames.side_by_side(
        [frames.outcomes_frame(plan, each.outcomes, index) for plan, each in pairs], several
    )


def warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=4)
