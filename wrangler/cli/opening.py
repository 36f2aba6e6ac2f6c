"""From a command's options to a job and its plan."""

from wrangler import sheets
from wrangler.cli.options import JobOptions
from wrangler.cli.terminal import tell
from wrangler.errors import UsageError
from wrangler.fill import make_plan
from wrangler.job import Job
from wrangler.lms.ladder import Ladder, build_ladder
from wrangler.plan import Plan


def open_table(options: JobOptions) -> sheets.Table:
    wanted = [*(options.source or []), *([options.target] if options.target else [])]
    return sheets.open_table(
        options.file,
        sheet=options.sheet,
        header_row=options.header_row,
        encoding=options.encoding,
        wanted=wanted,
    )


def open_job(options: JobOptions, table: sheets.Table) -> tuple[sheets.Column, Job]:
    if not options.source or not options.target:
        raise UsageError(
            f"{'--to' if options.source else '--from'} is missing.",
            f"Name the column to read with --from and the one to fill with --to. "
            f"There are: {', '.join(filter(None, table.headers))}.",
        )
    column = table.column(options.source, options.target)
    given = (
        sheets.read_examples(
            options.examples,
            len(options.source),
            options.encoding,
            names=[*column.source_names, column.target_name],
        )
        if options.examples
        else []
    )
    return column, Job(
        column.inputs, column.row_numbers, column.typed, column.problems, given, options.instruction
    )


def open_ladder(options: JobOptions) -> Ladder:
    return build_ladder(None if options.models is None else options.models.split(","))


def plan_job(options: JobOptions, column: sheets.Column, job: Job) -> Plan:
    ladder = open_ladder(options)
    tell(*column.messages, *ladder.messages)
    plan = make_plan(job, ladder, options.settings)
    tell(*plan.assessment.warnings(), style="yellow")
    return plan
