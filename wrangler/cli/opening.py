"""From a command's options to its targets and their plans."""

from collections.abc import Sequence
from typing import Any

from wrangler import sheets, words
from wrangler.assessor.store import load_assessor
from wrangler.cli.options import JobOptions
from wrangler.cli.terminal import tell
from wrangler.engine import flow
from wrangler.engine.consent import Consent
from wrangler.engine.plan import Plan
from wrangler.lms.route import ModelRung
from wrangler.routes.ladder import Ladder, build_ladder
from wrangler.targets import Target, guessed, targets_of


def reading_of(options: JobOptions) -> dict[str, Any]:
    """What opening the table takes, beside its path."""
    reading = {name: getattr(options, name) for name in ("sheet", "header_row", "encoding", "separator")}
    return reading | {"wanted": [*(options.source or []), *(options.target or [])]}


def open_table(options: JobOptions) -> sheets.Table:
    return sheets.open_table(options.file, **reading_of(options))


def open_targets(options: JobOptions, table: sheets.Table, flags: sheets.FlagChoice = "all") -> list[Target]:
    source, names = options.source or [], options.target or []
    if not source or not names:
        source, names = guessed(table, source, names)
        tell(f"Filling {_quoted(names)} from {_quoted(source)}. Use --to and --from for other columns.")
    columns = table.columns(source, names, flags)
    targets = targets_of(
        columns,
        options.file,
        options.instruction or [],
        options.choices or [],
        options.examples,
        options.encoding,
    )
    tell_messages(targets)
    return targets


def tell_messages(targets: Sequence[Target]) -> None:
    tell(*dict.fromkeys(message for target in targets for message in target.column.messages))


def open_ladder(options: JobOptions) -> Ladder:
    ladder = build_ladder(None if options.models is None else options.models.split(","))
    tell(*ladder.messages)
    return ladder


def plan_targets(
    options: JobOptions, targets: Sequence[Target], ladder: Ladder, consent: Consent | None = None
) -> list[Plan]:
    """Only with `consent` may anything be downloaded."""
    assessor, settings = load_assessor(), options.settings
    rungs = ladder.rungs(assessor)
    models = [rung.model for rung in rungs if isinstance(rung, ModelRung)]
    jobs = [target.proven(models).job for target in targets]
    for job in jobs:
        job.require_teaching()

    def make() -> list[Plan]:
        return [flow.plan_job(job, rungs, assessor, settings) for job in jobs]

    plans = flow.equipped(make, consent, tell) if consent else make()
    tell(*(words.say(reason) for plan in plans for reason in flow.warnings_of(plan)), style="yellow")
    if any(map(_asks_again, targets, plans, strict=True)):
        tell(
            "An earlier Wrangler's marks do not show which input each answer was for. Answers that neither "
            "the journal nor a free route confirms are worked out again, this once."
        )
    return plans


def _asks_again(target: Target, plan: Plan) -> bool:
    column = target.column
    unmarked = {column.inputs[at] for at, each in column.earlier.items() if not each.terms}
    return bool(unmarked) and not unmarked.isdisjoint(plan.assessment.cells(plan.open_rows))


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
