"""A recipe is plain data: all that a fit looked at, and what was answered. It is fitted again on loading."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

from wrangler.assessor.assessor import Assessor
from wrangler.engine.again import standing
from wrangler.engine.fit import Fit
from wrangler.engine.job import EARLIER, Job
from wrangler.engine.sampling import layouts_of, sample
from wrangler.engine.settings import Settings
from wrangler.engine.teach import Pupil, pupil_of
from wrangler.errors import WranglerError
from wrangler.routes.protocol import Rung
from wrangler.task import Answered, Example, Task

Reading = Literal["shown", "stored", "either"]
"""Which form of a number the examples follow, where its format hides digits."""


class ColumnRecipe(NamedTuple):
    task: Task
    answered: tuple[Answered, ...] = ()
    """Those that pass the threshold are repeated as they are; a model's also teach the free routes."""
    reading: Reading = "either"


class Recipe(NamedTuple):
    columns: tuple[ColumnRecipe, ...]
    models: tuple[str, ...]
    settings: Settings
    """Never with a budget, which would be consent."""


class Fitted:
    """A column's recipe, ready to be applied to any rows."""

    def __init__(self, recipe: ColumnRecipe, fit: Fit) -> None:
        self.recipe, self.fit = recipe, fit
        self.answered = {each.input: each for each in recipe.answered}

    @cached_property
    def pupil(self) -> Pupil | None:
        return pupil_of(self.fit, self.recipe.answered)

    @cached_property
    def layouts(self) -> set[str] | None:
        task = self.recipe.task
        return layouts_of([*task.sample, *(example.input for example in task.examples), *self.answered])

    def repeating(self, answered: Sequence[Answered]) -> Fitted:
        """With answers that this recipe gave a table before. They stand, and teach nothing."""
        if not (own := {each.input: each for each in answered if each.route == EARLIER}):
            return self
        copied = copy(self)
        copied.pupil, copied.layouts, copied.answered = self.pupil, self.layouts, own | self.answered
        return copied

    def job(self, job: Job) -> Job:
        """A table's rows as this recipe fills them."""
        task = self.recipe.task
        job = job.exactly() if self.recipe.reading == "stored" else job
        return replace(
            job, given=task.examples, instruction=task.instruction, choices=task.choices, learns=False
        )


def load(recipe: ColumnRecipe, rungs: Sequence[Rung], assessor: Assessor) -> Fitted:
    return Fitted(recipe, Fit(recipe.task, rungs, assessor))


def fit_job(job: Job, rungs: Sequence[Rung], assessor: Assessor) -> tuple[Job, Fitted]:
    """Also returns the job, on the reading of its numbers that the examples follow."""
    fits: dict[Reading, tuple[Job, Fit]] = {}
    readings: dict[Reading, Job] = {"shown": job}
    if not job.exact.keys().isdisjoint(job.typed):
        readings["stored"] = job.exactly()
    for reading, read in readings.items():
        try:
            fits[reading] = read, Fit(read.task(rungs), rungs, assessor)
        except WranglerError:
            # Two numbers that show alike may rightly have different answers.
            if reading == "stored" or len(readings) == 1:
                raise
    reading = "either"
    if "stored" in fits:
        shown, stored = (_explained(fits[each][1]) if each in fits else -1 for each in ("shown", "stored"))
        reading = "either" if shown == stored else "shown" if shown > stored else "stored"
    job, fit = fits["stored" if reading == "stored" else "shown"]
    answered = standing(fit, job.answered, job.fresh, job.overruled)
    return job, Fitted(ColumnRecipe(fit.task, tuple(answered), reading), fit)


def fold(recipe: ColumnRecipe, job: Job, rungs: Sequence[Rung], assessor: Assessor) -> Fitted:
    """The recipe with a table's typed rows among its examples, and its kinds of row in the sample."""
    old, job = recipe.task, job.exactly() if recipe.reading == "stored" else job
    typed = replace(job, choices=old.choices).examples
    given = [example for example in old.examples if example.input not in typed]
    job = replace(job, given=given, instruction=old.instruction, choices=old.choices)
    inputs = [cells for cells in dict.fromkeys([*old.sample, *job.counts]) if cells not in job.examples]
    task = job.task(())._replace(sample=sample(inputs, rungs), sources=old.sources, target=old.target)
    fit = Fit(task, rungs, assessor)
    fresh = {cells for cells, output in typed.items() if Example(cells, output) not in old.examples}
    replaced = {each.value for each in recipe.answered if typed.get(each.input, each.value) != each.value}
    overruled = {each.input for each in recipe.answered if each.value in replaced}
    refused = {job.inputs[row] for row in job.problems}
    answered = standing(
        fit, [each for each in recipe.answered if each.input not in refused], fresh, overruled
    )
    return Fitted(ColumnRecipe(task, tuple(answered), recipe.reading), fit)


def _explained(fit: Fit) -> float:
    """How well the best free route does on the typed rows."""
    verdicts = fit.verdicts([example.input for example in fit.task.examples])
    right = verdicts.answers == [example.output for example in fit.task.examples]
    hits = max((each.track.rate for each in fit.free()), default=0)
    return round(float(right.mean()) + hits, 2)
