"""What every report says: the rule in words, and which rows to type next."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console

from wrangler import display
from wrangler.cli.terminal import tell
from wrangler.job import Job
from wrangler.plan import Plan

_SUGGESTIONS = 3


class Suggestion(NamedTuple):
    row: object
    input: str
    settles: int


class Advice(NamedTuple):
    rule: str | None
    type_next: list[Suggestion]
    not_calibrated: list[str]
    rule_is_credible: bool

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {"type_next": [suggestion._asdict() for suggestion in self.type_next]}

    def show(self, console: Console) -> None:
        if self.rule:
            label = "Rule" if self.rule_is_credible else "Doubtful rule"
            tell(f"{label}: {display.printable(self.rule, 400)}", to=console)
        for name in self.not_calibrated:
            tell(
                f"{name} is not calibrated, so its predictions are cautious. Run: wrangle calibrate {name}",
                to=console,
            )
        if self.type_next:
            tell("Most worth typing next:", to=console)
        for row, text, settles in self.type_next:
            tell(
                f"  row {row}: {display.printable(text, 50)} (may settle {display.plural(settles, 'row')})",
                to=console,
            )


def advise(job: Job, plan: Plan, doubtful: Sequence[bool]) -> Advice:
    """`doubtful` has an item for each of the task's inputs."""
    assessment, task = plan.assessment, job.task
    suggestions = [
        Suggestion(job.labels[job.inputs.index(task.inputs[row])], " | ".join(task.inputs[row]), settles)
        for row, settles in assessment.worth_typing(doubtful, _SUGGESTIONS)
    ]
    routes = assessment.routes if plan.open_rows else []
    unmeasured = dict.fromkeys(route.model.name for route in routes if route.rung.basis == "not calibrated")
    return Advice(
        assessment.rule.words if assessment.rule and assessment.ladder.rules else None,
        suggestions,
        list(unmeasured),
        assessment.rule_is_credible,
    )
