"""A recipe on a Dask frame: the same work as on a pandas frame, a partition at a time."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from wrangler.api import calls, frames
from wrangler.big.kit import ONE_AT_A_TIME, Kit
from wrangler.big.sharing import SharedBudget


def apply(frame: Any, kit: Kit, several: Sequence[Hashable] | None) -> Any:
    """Lazy. However often the result is computed, it has the one budget."""
    step = _Step(kit, several)
    used = {name for column in kit.recipes for name in (*column.task.sources, column.task.target)}
    meta, places = step(frame._meta), {frames.position_of(frame._meta, name) for name in used}
    narrow = frame.iloc[:, sorted(place for place in places if place is not None)]
    step.moments = [at for at, kind in enumerate(narrow.dtypes) if kind.kind == "M"]
    timed = [narrow.iloc[:, [at]].map_partitions(_has_times, meta=(None, bool)).any() for at in step.moments]
    # Dask cannot write a column to Parquet unless it is told that its objects are texts.
    meta = meta.astype({name: "string" for name, kind in meta.dtypes.items() if kind.kind == "O"})
    return narrow.map_partitions(step, *timed, meta=meta, enforce_metadata=False)


class _Step:
    def __init__(self, kit: Kit, several: Sequence[Hashable] | None) -> None:
        self._kit, self._several, self._budget = kit, several, SharedBudget(kit.settings.budget)
        self.moments: list[int] = []

    def __dask_tokenize__(self) -> str:
        return self._budget.name

    def __call__(self, part: pd.DataFrame, *timed: bool) -> pd.DataFrame:
        part = part.copy(deep=False)
        for at, has_times in zip(self.moments, timed, strict=True):
            # Midnight is spelled out if any partition has times.
            if has_times:
                part.isetitem(at, ["" if pd.isna(each) else str(each) for each in part.iloc[:, at]])
        cap = self._kit.settings.budget
        with ONE_AT_A_TIME:
            plans = self._kit.plans(calls.jobs_of(part, self._kit.recipes), cap)
            budget = None if cap is None or part.empty or not self._kit.models else self._budget.for_task()
            return calls.filled(plans, part.index, self._several, budget)


def _has_times(part: pd.DataFrame) -> pd.Series[bool]:
    moments = part.iloc[:, 0].dropna()
    return pd.Series([bool((moments != moments.dt.normalize()).any())])
