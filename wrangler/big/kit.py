"""All that another process needs to apply a recipe exactly as this one does."""

import pickle
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from wrangler.assessor.assessor import Assessor
from wrangler.big.sharing import SharedModel
from wrangler.engine import flow, recipe
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.settings import Settings
from wrangler.errors import WranglerError
from wrangler.learners.lists import Encoder
from wrangler.lms.route import ModelRung
from wrangler.routes.free import free_rungs
from wrangler.routes.ladder import Ladder
from wrangler.routes.protocol import Rung
from wrangler.task import FREE

ONE_AT_A_TIME = threading.RLock()
"""A process has one share of a rate limit and one copy of a model, however many threads Dask gives it."""


@dataclass(frozen=True, eq=False)
class Kit:
    """It arrives in each process once, however often it is sent, and is fitted there when first used.

    A worker's own settings, calibrations and assessor play no part. A model's key is never in it: only the
    name of the variable that holds it.
    """

    recipes: Sequence[recipe.ColumnRecipe]
    settings: Settings
    assessor: Assessor
    ladder: Ladder
    """Without its models."""
    models: Sequence[ModelRung]
    has_encoder: bool
    may_download: bool
    """Whether a worker may fetch a model that it lacks."""

    @staticmethod
    def of(fitted: Sequence[recipe.Fitted], ladder: Ladder, settings: Settings, may_download: bool) -> Kit:
        fit = fitted[0].fit
        kit = Kit(
            [each.recipe for each in fitted],
            settings,
            fit.assessor,
            replace(ladder, models=[], messages=[]),
            [rung for rung in fit.rungs if isinstance(rung, ModelRung)],
            ladder.free == FREE
            and not (Encoder(ladder.encoder) if ladder.encoder else Encoder()).download_bytes,
            may_download,
        )
        vars(kit)["fitted"] = list(fitted)
        return kit

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    def plans(self, jobs: Sequence[Job], budget: float | None = None) -> list[Plan]:
        settings = replace(self.settings, budget=budget)
        return [flow.plan_applying(each, job, settings) for each, job in zip(self.fitted, jobs, strict=True)]

    @cached_property
    def fitted(self) -> list[recipe.Fitted]:
        rungs = [*self._free_rungs(), *self.models]
        return [recipe.load(column, rungs, self.assessor) for column in self.recipes]

    @cached_property
    def _packed(self) -> bytes:
        models = [replace(rung, model=SharedModel(rung.model, self.may_download)) for rung in self.models]
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return pickle.dumps(fields | {"models": models})

    def _free_rungs(self) -> list[Rung]:
        """With the encoder if the sender has it, and otherwise without, since it changes answers."""
        rungs = self.ladder.rungs(self.assessor)
        if not self.has_encoder:
            bare = {rung.name: rung for rung in free_rungs(None)}
            return [replace(bare[rung.name], advises=rung.advises) for rung in rungs]
        for wish in filter(None, (rung.wish(column.task) for rung in rungs for column in self.recipes)):
            if not self.may_download:
                raise WranglerError(
                    f"A worker lacks {wish.supplier.name}.", "Name the routes in `models` to let it download."
                )
            wish.grant()
        return rungs


def _unpack(packed: bytes) -> Kit:
    with _UNPACKING:
        return _unpacked(packed)


_UNPACKING = threading.Lock()


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> Kit:
    kit = Kit(**pickle.loads(packed))
    # The scheduler passes it on as it came.
    vars(kit)["_packed"] = packed
    return kit
