"""Assess: all that is known of a job's rows before any call, whatever the thresholds."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wrangler.engine.job import Job
from wrangler.engine.recipe import Fitted
from wrangler.engine.sampling import layouts
from wrangler.routes.method import Numbers, numbers
from wrangler.routes.protocol import Lead, Route
from wrangler.task import Input


class Assessment:
    """Rows are positions in `inputs`. Paid routes are assessed only for the rows that are asked about."""

    def __init__(self, job: Job, fitted: Fitted) -> None:
        self.job, self.fitted, self.fit = job, fitted, fitted.fit
        self.inputs = list(job.counts)
        self.counts = numbers(list(job.counts.values()))
        self.replies = self.fit.consult(self.inputs)
        self.free = self.fit.weigh(self.replies, len(self.inputs))
        self._forecasts: dict[Route, Numbers] = {}

    @cached_property
    def routes(self) -> list[Route]:
        """Those that cost something."""
        return list(self.fit.prices) if self.job.is_taught else []

    @cached_property
    def strangers(self) -> set[int]:
        """The rows of a kind that an applied recipe never saw."""
        known = None if self.job.learns else self.fitted.layouts
        if not known:
            return set()
        return {row for row, kind in enumerate(layouts(self.inputs)) if kind not in known}

    def cells(self, rows: Sequence[int]) -> list[Input]:
        return [self.inputs[row] for row in rows]

    def lead(self, rows: Sequence[int]) -> Lead:
        return self._lead.select(rows)

    def forecast(self, route: Route, rows: Sequence[int]) -> Numbers:
        """Log-odds of a right answer, before the route has been tried on this column."""
        odds = self._forecasts.setdefault(route, np.full(len(self.inputs), np.nan, np.float32))
        at = np.array(rows, int)
        if new := at[np.isnan(odds[at])].tolist():
            foreseen = route.foresee(self.cells(new), self.lead(new))
            odds[new] = self.fit.assessor.forecast(route.skill, foreseen, len(new))
        return numbers(odds[at])

    @cached_property
    def _lead(self) -> Lead:
        best = self.free
        if any(reply.advises for reply in self.replies):
            best = self.fit.weigh(self.replies, len(self.inputs), advisers=True)
        kinds = [reply.route.kind for reply in self.replies] + [""]
        evidence = self.replies[0].evidence if self.replies else None
        return Lead(
            best.answers.tolist(), best.confidence, [kinds[n] for n in best.by.tolist()], evidence or {}
        )
