"""`wrangle review`"""

import sys
from collections.abc import Sequence

from wrangler.cli.options import Flags, Force, InPlace, JobOptions, Output, SaveRecipe, Yes, job_command
from wrangler.errors import UsageError, WranglerError


@job_command
def review(
    options: JobOptions,
    output: Output = None,
    in_place: InPlace = False,
    force: Force = False,
    flags: Flags = "all",
    save_recipe: SaveRecipe = None,
    yes: Yes = False,
) -> None:
    """Teach, check and finish one or more columns on a full screen. Asks for any that you do not name.

    Example: wrangle review orders.xlsx
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or "-" in (str(options.file), str(output)):
        raise UsageError(
            "`wrangle review` needs a terminal, and files by name.", "Use `wrangle transform` here."
        )
    from wrangler import sheets
    from wrangler.cli import finishing, opening
    from wrangler.review.app import ReviewApp
    from wrangler.review.picker import pick_columns, pick_sheet
    from wrangler.review.state.review import Review
    from wrangler.storage.atomic import tidy_termination

    if not options.sheet and not options.source and len(names := sheets.sheet_names(options.file)) > 1:
        options.sheet = pick_sheet({name: _headers(options, name) for name in names})
        if options.sheet is None:
            return
    table = opening.open_table(options)
    if not (picked := pick_columns(table, options.source, options.target)):
        return
    options.source, options.target = picked
    targets, ladder = opening.open_targets(options, table, flags), opening.open_ladder(options)
    destination = sheets.destination(table, output, in_place=in_place, force=force)
    finishing.check_recipe_place(save_recipe)
    app = ReviewApp(Review(targets, ladder, options.settings, destination), save_recipe, yes)
    # The screen saves from a thread, which cannot catch signals.
    with tidy_termination():
        app.run()
    sys.exit(app.return_code)


def _headers(options: JobOptions, sheet: str) -> Sequence[str]:
    from wrangler import sheets

    try:
        return sheets.open_table(options.file, sheet=sheet).headers[:5]
    except WranglerError:
        return []
