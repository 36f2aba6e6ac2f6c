"""`wrangle review`"""

import sys
from collections.abc import Sequence

from wrangler.cli.options import Force, InPlace, JobOptions, Output, Yes, job_command
from wrangler.errors import UsageError, WranglerError


@job_command
def review(
    options: JobOptions,
    output: Output = None,
    in_place: InPlace = False,
    force: Force = False,
    yes: Yes = False,
) -> None:
    """Teach, check and finish a column on a full screen. Asks for the sheet and columns if need be.

    Example: wrangle review orders.xlsx
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or "-" in (str(options.file), str(output)):
        raise UsageError(
            "`wrangle review` needs a terminal, and files by name.", "Use `wrangle transform` here."
        )
    from wrangler import sheets
    from wrangler.cli import opening
    from wrangler.cli.terminal import tell
    from wrangler.review import Files, ReviewApp, pick_columns, pick_sheet
    from wrangler.sitting import Drafts, Sitting

    if not options.sheet and not options.source and len(names := sheets.sheet_names(options.file)) > 1:
        options.sheet = pick_sheet({name: _headers(options, name) for name in names})
        if options.sheet is None:
            return
    table = opening.open_table(options)
    if not (picked := pick_columns(table, options.source, options.target)):
        return
    options.source, options.target = picked
    column, job = opening.open_job(options, table)
    files = Files(column, sheets.destination(table, output, in_place=in_place, force=force))
    ladder = opening.open_ladder(options)
    tell(*column.messages, *ladder.messages)
    drafts = Drafts(str(options.file.resolve()), *column.source_names, column.target_name)
    app = ReviewApp(Sitting(job, ladder, options.settings, drafts), files, yes)
    app.run()
    sys.exit(app.return_code)


def _headers(options: JobOptions, sheet: str) -> Sequence[str]:
    from wrangler import sheets

    try:
        return sheets.open_table(options.file, sheet=sheet).headers[:5]
    except WranglerError:
        return []
