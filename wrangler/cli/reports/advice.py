"""What every report says: how the column is being done, on what evidence, and which rows to type next."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console

from wrangler import display, words
from wrangler.cli.terminal import tell
from wrangler.engine import ask, flow
from wrangler.engine.plan import Plan
from wrangler.task import BLANK, RULES, Outcome

_SUGGESTIONS = 3
_MOSTLY = 0.8
# A guess that is less likely than this would only mislead.
_WILD = 0.25


class Suggestion(NamedTuple):
    row: object
    input: str
    settles: int
    guess: str | None
    is_ok: bool = False

    def line(self) -> str:
        answer = "" if self.guess is None else f" → {display.printable(self.guess or BLANK, 40)}"
        like = [f"{self.settles:,} rows are like it"] * (self.settles > 1)
        remarks = ", and ".join(["ok so far"] * self.is_ok + like)
        asked = f"{display.printable(self.input, 60)}{answer}{'?' * bool(answer)}"
        return f"  row {self.row}: {asked}" + f" ({remarks})" * bool(remarks)


class Way(NamedTuple):
    """A free route that fills some row, with one such row."""

    route: str
    words: str
    input: str
    answer: str
    hits: int
    tests: int

    def lines(self) -> list[str]:
        example = f"{display.printable(self.input, 70)} → {display.printable(self.answer or BLANK, 70)}"
        title = f"{words.title(self.route)}: {self.words}."
        return [title, f"  For example, {example}", *record(self.hits, self.tests)]


class Advice(NamedTuple):
    ways: list[Way]
    type_next: list[Suggestion]
    not_calibrated: list[str]
    rule: str | None
    """The rule in words, even if it fills no row."""
    hint: str | None
    """What the job may lack, where most rows are rejected."""

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {
            "ways": [way._asdict() for way in self.ways],
            "type_next": [suggestion._asdict() for suggestion in self.type_next],
            "rule_is_credible": any(way.route == RULES for way in self.ways),
        }

    def show(self, console: Console) -> None:
        tell(*(line for way in self.ways for line in way.lines()), to=console)
        self.show_next(console)

    def show_next(self, console: Console) -> None:
        tell(*filter(None, [self.hint]), to=console)
        if self.type_next:
            tell("Most worth typing next:", to=console, style="bold")
        tell(*(each.line() for each in self.type_next), to=console)


def record(hits: float, tests: float) -> list[str]:
    tested = f"  Tested on {tests:,.0f} of your examples with the answer hidden, it got {hits:,.0f} right."
    return [tested] * bool(tests)


def advise(plan: Plan, outcomes: Sequence[Outcome]) -> Advice:
    """`outcomes` has one for each of the plan's distinct inputs."""
    assessment, job = plan.assessment, plan.assessment.job
    inputs = assessment.inputs
    asked = ask.questions(assessment, outcomes, _SUGGESTIONS)
    # One ok row is enough to suggest that they be confirmed.
    spare = [row for row, _ in asked if outcomes[row].status == "ok"][1:]
    suggestions = [
        Suggestion(
            job.row_names[job.inputs.index(inputs[row])],
            " | ".join(inputs[row]),
            settles,
            None if 0 < (outcomes[row].confidence or 0) < _WILD else outcomes[row].answer,
            outcomes[row].status == "ok",
        )
        for row, settles in asked
        if row not in spare
    ]
    rows = flow.rows_of(plan, outcomes) if job.exact else []
    if hiding := [n for n, row in enumerate(rows) if row.reason and row.reason.code == flow.HIDDEN_DIGITS]:
        shown, first = {job.row_names[n] for n in hiding}, hiding[0]
        suggestions = [
            Suggestion(job.row_names[first], " | ".join(job.exact[first]), len(hiding), rows[first].answer),
            *(each for each in suggestions[:-1] if each.row not in shown),
        ]
    heard = [reply for reply in assessment.replies if not reply.advises]
    ways = []
    for route, track, *_ in heard:
        filled = (
            row for row, each in enumerate(outcomes) if each.status == "ok" and each.route == route.name
        )
        if (row := next(filled, None)) is not None:
            example = " | ".join(inputs[row]), outcomes[row].value or ""
            ways.append(Way(route.name, route.words, *example, round(track.hits), round(track.tests)))
    routes = assessment.routes if plan.open_rows else []
    unmeasured = dict.fromkeys(route.name for route in routes if route.skill.basis == "not calibrated")
    rule = next((reply.route.words for reply in heard if reply.route.name == RULES), None)
    return Advice(ways, suggestions, list(unmeasured), rule, _hint(plan, outcomes))


def _hint(plan: Plan, outcomes: Sequence[Outcome]) -> str | None:
    job, rejected = plan.assessment.job, sum(each.status == "rejected" for each in outcomes)
    if not (job.learns and job.examples) or rejected <= _MOSTLY * len(outcomes):
        return None
    helps = ["more examples", "another --from column, if the answers depend on one"]
    helps += ["--choices, if they come from a list"] * (not job.choices)
    helps += ["a model in --models, if they take knowledge"] * (not plan.assessment.routes)
    return f"Most rows are rejected. What may help: {'; '.join(helps)}."


def by_target(plans: Sequence[Plan], documents: Sequence[dict[str, object]]) -> dict[str, object]:
    """The JSON of one target as it is, or of several under `targets`."""
    if len(documents) == 1:
        return documents[0]
    pairs = zip(plans, documents, strict=True)
    return {"targets": [{"target": plan.assessment.job.target, **document} for plan, document in pairs]}


def heading(plans: Sequence[Plan], plan: Plan, console: Console) -> None:
    if len(plans) > 1:
        tell("", plan.assessment.job.target, to=console, style="bold underline")
