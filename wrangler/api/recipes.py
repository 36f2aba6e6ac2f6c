"""A fitted job in the Python API."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import pandas as pd

from wrangler.api.calls import Models, collecting_seldom, filled, jobs_of, ladder_of, warn
from wrangler.assessor.store import load_assessor
from wrangler.engine import flow, recipe
from wrangler.routes.ladder import Ladder, recipe_ladder


def load(path: str | os.PathLike[str]) -> Recipe:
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

    @collecting_seldom()
    def apply[Frame](self, frame: Frame, *, models: Models = None, budget: float | None = None) -> Frame:
        """Returns what `transform` does. A cell that is already filled is kept, and teaches nothing.

        A Dask frame gives a lazy one. A loaded recipe uses a model that is hosted, or yet to be downloaded,
        only if `models` names it.
        """
        ladder, settings = self._ladder(models), replace(self.data.settings, budget=budget)
        if hasattr(type(frame), "map_partitions"):
            from wrangler.big import frames
            from wrangler.big.kit import Kit

            kit = Kit.of(self._fit(ladder), ladder, settings, self._is_trusted or models is not None)
            return cast(Frame, frames.apply(frame, kit, self._several))
        whole = cast(pd.DataFrame, frame)
        plans = [
            flow.plan_applying(fitted, job, settings)
            for fitted, job in zip(self._fit(ladder), jobs_of(whole, self.data.columns), strict=True)
        ]
        return cast(Frame, filled(plans, whole.index, self._several))

    def learn(self, frame: pd.DataFrame) -> Recipe:
        """A new recipe, with the frame's filled cells among its examples, in place of any they contradict."""
        assessor = load_assessor()
        rungs = self._ladder(None).rungs(assessor)
        pairs = zip(self.data.columns, jobs_of(frame, self.data.columns), strict=True)
        columns = tuple(recipe.fold(column, job, rungs, assessor).recipe for column, job in pairs)
        return Recipe(self.data._replace(columns=columns), self._several, is_trusted=self._is_trusted)

    def _ladder(self, models: Models) -> Ladder:
        ladder = self._own_ladder if models is None else ladder_of(models)
        warn(*ladder.messages)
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
