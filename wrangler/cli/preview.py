"""`wrangle preview`"""

from typing import Annotated

import typer

from wrangler.cli.options import JobOptions, Json, job_command


@job_command
def preview(
    options: JobOptions,
    rows: Annotated[
        int, typer.Option(metavar="N", min=1, help="Rows to show; of more, the least likely.")
    ] = 60,
    json: Json = False,
) -> None:
    """Show what would become of each row, and why. Calls no model.

    Example: wrangle preview orders.xlsx --from Raw --to UTC
    """
    from wrangler.cli import opening
    from wrangler.cli.reports import forecast

    targets = opening.open_targets(options, opening.open_table(options))
    forecast.show(opening.plan_targets(options, targets, opening.open_ladder(options)), rows, json)
