"""A target's rows as they stand at one moment."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from wrangler.engine import ask, estimates, flow, gate
from wrangler.engine.plan import Plan
from wrangler.routes.protocol import Leg
from wrangler.targets import NOT_RUN
from wrangler.task import Input, Outcome, Reason, Status

STATUSES: tuple[Status, ...] = ("rejected", "waiting", "unsure", "ok", "example")
# Enough that a user who skips many is still not told too soon that none is left.
_QUESTIONS = 200
_UNDER_THRESHOLD = Reason("under threshold")


class Snapshot:
    """Rows are positions in the table, even where it covers only some of them."""

    def __init__(self, plan: Plan, rows: Sequence[int], tried: Mapping[Input, Outcome]) -> None:
        """`rows` are in order. `tried` has what came of the inputs that models were run for."""
        self.plan, self.rows, self._tried = plan, rows, tried
        self._job, self._assessment = plan.assessment.job, plan.assessment
        self.distinct = plan.preview()
        """One outcome for each of the plan's inputs."""
        if tried or plan.assessment.fitted.answered:
            self.distinct = [self._remembered(*each) for each in enumerate(self.distinct)]
        self.outcomes = flow.rows_of(plan, self.distinct)

    def __contains__(self, row: int) -> bool:
        return bisect_left(self.rows, row) < bisect_right(self.rows, row)

    def __getitem__(self, row: int) -> Outcome:
        return self.outcomes[bisect_left(self.rows, row)]

    @cached_property
    def counts(self) -> Counter[Status]:
        return Counter(outcome.status for outcome in self.outcomes)

    @property
    def covered(self) -> int:
        return self.counts["ok"] + self.counts["example"]

    @cached_property
    def expected_wrong(self) -> float:
        """Among the cells that Wrangler would fill."""
        return sum(1 - (each.confidence or 0) for each in self.outcomes if each.status in ("ok", "unsure"))

    @cached_property
    def routes(self) -> Counter[str]:
        """The cells that each route fills."""
        return Counter(each.route for each in self.outcomes if each.route and each.value is not None)

    @cached_property
    def to_come(self) -> estimates.Scenario:
        return estimates.outlook(self.plan)

    @cached_property
    def questions(self) -> list[int]:
        """The rows most worth typing, best first."""
        asked = ask.questions(self._assessment, self.distinct, _QUESTIONS)
        rows = dict.fromkeys((self._assessment.inputs[each.row] for each in asked), 0)
        for row, cells in zip(reversed(self.rows), reversed(self._job.inputs), strict=True):
            if cells in rows:
                rows[cells] = row
        return list(rows.values())

    @cached_property
    def downloads(self) -> list[Leg]:
        """Those that would help a free route."""
        wished: list[Leg] = []

        def decline(legs: Sequence[Leg]) -> list[str]:
            wished.extend(legs)
            return [leg.supplier.name for leg in legs]

        flow.equipped(lambda: [self.plan], decline, lambda _: None)
        return wished

    def ok_rows(self) -> list[int]:
        return [row for row, each in zip(self.rows, self.outcomes, strict=True) if each.status == "ok"]

    def rivals(self, row: int) -> list[str]:
        """The answers that the free routes find plausible, apart from the one shown."""
        cells = self._job.inputs[bisect_left(self.rows, row)]
        if (at := self._positions.get(cells)) is None:
            return []
        replies = self._assessment.replies
        answers = [reply.opinion.answers[at] for reply in replies]
        answers += [rival for reply in replies for rival in reply.route.rivals(cells)]
        spelled = (self._assessment.fit.allowed.spelling(each) for each in answers if each is not None)
        return [each for each in dict.fromkeys(spelled) if each is not None and each != self[row].answer]

    def final(self) -> list[Outcome]:
        """What a save writes, in which no row waits for a model."""
        plan = self.plan
        outcomes = [
            plan.uncalled(at, NOT_RUN) if outcome.status == "waiting" else outcome
            for at, outcome in enumerate(self.distinct)
        ]
        return flow.rows_of(plan, outcomes)

    @cached_property
    def _positions(self) -> dict[Input, int]:
        return {cells: at for at, cells in enumerate(self._assessment.inputs)}

    def _remembered(self, at: int, foreseen: Outcome) -> Outcome:
        """A row that a model has tried does not wait for one, unless a new example bears on it."""
        cells = self._assessment.inputs[at]
        known, tried = self._assessment.fitted.answered.get(cells), self._tried.get(cells)
        if self.plan.settled[at]:
            is_repeated = foreseen.reason and foreseen.reason.code == gate.REPEATED
            return tried if is_repeated and tried and tried.status == "ok" else foreseen
        reason = tried.reason if tried and tried.status != "ok" else None
        if known:
            answer = gate.repeated(known, None)
            return gate.doubted(answer, reason or _UNDER_THRESHOLD, self.plan.settings)
        return self.plan.uncalled(at, reason) if reason and not self._job.fresh else foreseen
