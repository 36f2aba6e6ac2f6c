"""One target under one set of typed answers."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from wrangler.assessor.assessor import Assessor
from wrangler.assessor.track import Track
from wrangler.engine import flow
from wrangler.engine.again import standing
from wrangler.engine.assess import Assessment
from wrangler.engine.job import Job
from wrangler.engine.plan import OVER_BUDGET, Plan
from wrangler.engine.recipe import Fitted, fit_job
from wrangler.engine.run import Result
from wrangler.engine.settings import Settings
from wrangler.review.state.snapshot import Snapshot
from wrangler.review.state.stopping import checkpoint, stoppable
from wrangler.routes.protocol import UNREACHED, Rung
from wrangler.targets import Target
from wrangler.task import Answered, Input, Outcome, scatter

LONG_COLUMN = 3000
"""From so many distinct inputs, a sample is assessed before the whole column."""


class Runs(NamedTuple):
    """What the runs of models have left."""

    typed: Mapping[Input, str]
    """The answers that the last run was shown."""
    answered: Sequence[Answered]
    outcomes: Mapping[Input, Outcome]
    tracks: Mapping[str, Track]


@dataclass(frozen=True, eq=False)
class TargetState:
    """It never changes, so any thread may work on it. Rows are positions in the table."""

    target: Target
    rungs: Sequence[Rung]
    assessor: Assessor
    pool: Sequence[int] | None
    """The rows that each fit's sample is drawn from; None for all."""
    typed: Mapping[Input, str] = field(default_factory=dict)
    """On the screen, as against in the file."""
    runs: Runs | None = None

    @staticmethod
    def opened(target: Target, rungs: Sequence[Rung], assessor: Assessor) -> TargetState:
        """Sampling a long column takes longer than a fit, so it is done once, with rows to spare."""
        job, pool = target.job, None
        # Which reading of a number the examples follow can be told only on the whole job.
        if len(job.copies) >= LONG_COLUMN and not job.exact:
            drawn = job.task(rungs).sample
            spare = heapq.nsmallest(2 * len(drawn), job.counts, key=scatter)
            pool = sorted({job.copies[cells][0] for cells in (*drawn, *spare)})
        return TargetState(target, list(map(stoppable, rungs)), assessor, pool)

    @cached_property
    def job(self) -> Job:
        opened, runs, typed = self.target.job, self.runs, self.typed
        answered = runs.answered if runs else opened.answered
        news = {cells: text for cells, text in typed.items() if not runs or runs.typed.get(cells) != text}
        replaced = {each.value for each in answered if news.get(each.input, each.value) != each.value}
        fresh = {*news, *(opened.exact.get(opened.copies[cells][0], cells) for cells in news)}
        overruled = {each.input for each in answered if each.value in replaced}
        return replace(
            opened.taught(typed),
            # Typing a row that the user once marked rejected takes the mark back.
            problems={
                row: why
                for row, why in opened.problems.items()
                if row in self.target.column.problems or opened.inputs[row] not in typed
            },
            answered=answered,
            fresh=fresh.union(() if runs else opened.fresh),
            overruled=overruled.union(() if runs else opened.overruled),
        )

    def glance(self, rows: Sequence[int], settings: Settings) -> dict[int, Outcome]:
        """A few rows at once, apart from those that may need an earlier answer, which is slow to weigh."""
        job, fitted = self._fitted
        plan = Plan(Assessment(job.part(rows), fitted), settings)
        return {
            row: outcome
            for row, outcome in zip(rows, flow.rows_of(plan, plan.preview()), strict=True)
            if outcome.status in ("example", "ok") or not (self.runs or self.job.answered)
        }

    def sample(self, rows: Sequence[int], settings: Settings) -> Snapshot:
        """These rows and the fit's sample, to go on with while a long column takes its time."""
        job, fitted = self._fitted
        wanted = set(fitted.recipe.task.sample)
        rows = sorted({*rows, *(row for row, cells in enumerate(job.inputs) if cells in wanted)})
        return self._snapshot(Assessment(job.part(rows), self._remembering), rows, settings)

    def snapshot(self, settings: Settings) -> Snapshot:
        return self._snapshot(self._assessment, range(len(self.job.inputs)), settings)

    def after(self, plan: Plan, result: Result) -> Runs:
        """What is known once this state's plan has been run."""
        before, assessment = self.runs or Runs({}, (), {}, {}), plan.assessment
        answered = assessment.fitted.answered | {each.input: each for each in result.answered}
        reached = {
            assessment.inputs[row]: outcome
            for row in plan.open_rows
            if (outcome := result.outcomes[row]).reason not in (UNREACHED, OVER_BUDGET)
            and (row in plan.first.calls or assessment.inputs[row] in answered)
        }
        kept = {cells: each for cells, each in before.outcomes.items() if cells in assessment.fitted.answered}
        return Runs(self.typed, list(answered.values()), kept | reached, {**before.tracks, **result.tracks})

    def _snapshot(self, assessment: Assessment, rows: Sequence[int], settings: Settings) -> Snapshot:
        checkpoint()
        plan = Plan(assessment, settings)
        checkpoint()
        return Snapshot(plan, rows, self.runs.outcomes if self.runs else {})

    @cached_property
    def _fitted(self) -> tuple[Job, Fitted]:
        """On the examples alone."""
        job = replace(self.job, answered=())
        if self.pool is None:
            return fit_job(job, self.rungs, self.assessor)
        return job, fit_job(job.part(self.pool), self.rungs, self.assessor)[1]

    @cached_property
    def _remembering(self) -> Fitted:
        """With the earlier answers that still stand."""
        job, (_, fitted) = self.job, self._fitted
        answered = standing(fitted.fit, job.answered, job.fresh, job.overruled)
        return Fitted(fitted.recipe._replace(answered=tuple(answered)), fitted.fit)

    @cached_property
    def _assessment(self) -> Assessment:
        return Assessment(self._fitted[0], self._remembering)
