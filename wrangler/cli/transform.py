"""`wrangle transform`"""

from typing import Annotated

import typer

from wrangler.cli.options import Force, InPlace, JobOptions, Json, Output, Yes, job_command


@job_command
def transform(
    options: JobOptions,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the cost and the alternatives; call and write nothing.")
    ] = False,
    output: Output = None,
    in_place: InPlace = False,
    force: Force = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Fill a column, and flag every row.

    Example: wrangle transform orders.xlsx --from Raw --to UTC
    """
    from wrangler import sheets
    from wrangler.cli import opening, terminal
    from wrangler.cli.reports import dry_run as dry_run_report
    from wrangler.cli.reports import summary
    from wrangler.cli.supervision import Supervisor
    from wrangler.fill import fill
    from wrangler.task import Outcome

    table = opening.open_table(options)
    column, job = opening.open_job(options, table)
    if dry_run:
        dry_run_report.show(job, opening.plan_job(options, column, job), json)
        return
    destination = sheets.destination(table, output, in_place=in_place, force=force)
    plan = opening.plan_job(options, column, job)
    with Supervisor(yes, options.budget) as supervisor:
        result = fill(plan, supervisor.consent, supervisor.watch)
    if result.failed:
        raise result.failed
    outcomes = job.spread(result.outcomes)
    terminal.tell(*sheets.write(column, outcomes, destination))
    for row, reason in destination.refused.items():
        outcomes[row] = Outcome("rejected", note=reason)
    console = terminal.messages if str(destination.path) == "-" else terminal.results
    summary.show(job, plan, result, outcomes, destination.path, json, console)
    if result.stopped:
        raise result.stopped
