"""The whole column as it stands at one moment."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from wrangler import estimates, reasons
from wrangler.assessment import Assessment
from wrangler.job import Job
from wrangler.plan import Plan
from wrangler.rules import shape
from wrangler.settings import Settings
from wrangler.task import Input, Outcome

STATES = ("rejected", "to run", "unsure", "ok", "example")
_SUGGESTIONS = 20


def state(outcome: Outcome) -> str:
    """The status, or "to run" for a row that waits for a model."""
    return "to run" if outcome.value is None and outcome.status in ("ok", "unsure") else outcome.status


class Survey:
    """Rows are positions in the job."""

    def __init__(
        self, job: Job, assessment: Assessment, settings: Settings, earned: Mapping[Input, Outcome]
    ) -> None:
        """`earned` are models' answers from earlier runs. Those that pass the gate now need no new call."""
        self.job, self.assessment = job, assessment
        self._position = {cells: n for n, cells in enumerate(job.task.inputs)}
        gated = {
            self._position[cells]: _gate(outcome, settings)
            for cells, outcome in earned.items()
            if cells in self._position
        }
        self.plan = Plan(
            assessment, settings, done={n for n, outcome in gated.items() if outcome.status == "ok"}
        )
        self._outcomes = self.plan.preview()
        for n, outcome in gated.items():
            if not self.plan.settled[n]:
                self._outcomes[n] = outcome
        self.rows = job.spread(self._outcomes)

    @cached_property
    def states(self) -> list[str]:
        return [state(outcome) for outcome in self.rows]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.states)

    @property
    def covered(self) -> int:
        return self.counts["ok"] + self.counts["example"]

    @cached_property
    def expected_errors(self) -> float:
        return sum(
            1 - (row.confidence or 0)
            for row in self.rows
            if row.value is not None and row.status != "example"
        )

    @cached_property
    def routes(self) -> Counter[str]:
        return Counter(row.route for row in self.rows if row.route and row.status != "rejected")

    @cached_property
    def to_come(self) -> estimates.Scenario:
        return estimates.outlook(self.plan)

    @cached_property
    def suggestions(self) -> list[int]:
        """The rows most worth typing, best first."""
        doubtful = [state(outcome) != "ok" for outcome in self._outcomes]
        found = self.assessment.worth_typing(doubtful, _SUGGESTIONS)
        return [self.job.copies[self.job.task.inputs[n]][0] for n, _ in found]

    def ok_rows(self) -> list[int]:
        return [row for row, name in enumerate(self.states) if name == "ok"]

    def guess(self, row: int) -> str | None:
        outcome, n = self.rows[row], self._position.get(self.job.inputs[row])
        known = [outcome.value, outcome.guess, None if n is None else self.assessment.free_answer(n)]
        return next((answer for answer in known if answer is not None), None)

    def rivals(self, row: int) -> list[str]:
        rule, cells = self.assessment.rule, self.job.inputs[row]
        if not rule or cells not in self._position:
            return []
        answers = dict.fromkeys([self.assessment.guesses[self._position[cells]], *rule.rivals(cells)])
        return [answer for answer in answers if answer is not None and answer != self.guess(row)]

    def lines(self, only: str | None, search: str, grouped: bool) -> list[Sequence[int]]:
        """The rows behind each line of a listing: the copies of an input or, grouped, all of a shape."""
        wanted = search.casefold()
        lines: list[Sequence[int]] = [
            rows
            for cells, rows in self.job.copies.items()
            if only in (None, self.states[rows[0]])
            and (not wanted or wanted in "\n".join([*cells, self.guess(rows[0]) or ""]).casefold())
        ]
        if not grouped:
            return lines
        groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for rows in lines:
            groups[self.states[rows[0]], shape(self.job.inputs[rows[0]])] += rows
        return sorted(
            groups.values(), key=lambda rows: (self.states[rows[0]] in ("ok", "example"), -len(rows))
        )

    def final_rows(self) -> list[Outcome]:
        """What a save writes: a row that still waits for a model has no answer."""
        waiting = [n for n, outcome in enumerate(self._outcomes) if state(outcome) == "to run"]
        outcomes = list(self._outcomes)
        for n in waiting:
            outcomes[n] = self.plan.uncalled(n, reasons.NOT_RUN)
        return self.job.spread(outcomes)


def _gate(outcome: Outcome, settings: Settings) -> Outcome:
    """An earlier answer, judged by the thresholds as they are now."""
    answer = outcome._replace(value=outcome.guess if outcome.value is None else outcome.value, guess=None)
    if answer.value is not None and (outcome.confidence or 0) >= settings.min_confidence:
        return answer._replace(status="ok", note=f"by {outcome.route}")
    reason = reasons.UNDER_THRESHOLD if outcome.status == "ok" else reasons.reason_in(outcome.note)
    return reasons.doubted(answer, reason, settings.reject)
