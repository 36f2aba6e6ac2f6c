"""`wrangle apply`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wrangler.cli.options import (
    Cap,
    DryRun,
    Encoding,
    Flags,
    Force,
    HeaderRow,
    InPlace,
    Json,
    Models,
    NoReject,
    Separator,
    Sheet,
    Yes,
)
from wrangler.errors import UsageError

Workers = Annotated[
    int | None, Option(metavar="N", min=1, help="Processes for a large file; by default one for each core.")
]


def apply(
    recipe: Annotated[Path, Argument(metavar="RECIPE", help="A file that --save-recipe wrote.")],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Tables with the recipe's headers.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", help="A file, or for several files a folder.")
    ] = None,
    save_recipe: Annotated[
        Path | None, Option(metavar="RECIPE", help="Learn from the files' typed cells too, and save that.")
    ] = None,
    models: Models = None,
    min_success: Annotated[float | None, Option(metavar="P", help="In place of the recipe's.")] = None,
    min_confidence: Annotated[float | None, Option(metavar="P", help="In place of the recipe's.")] = None,
    no_reject: NoReject = False,
    budget: Cap = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    ] = None,
    workers: Workers = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    encoding: Encoding = None,
    separator: Separator = None,
    dry_run: DryRun = False,
    in_place: InPlace = False,
    force: Force = False,
    flags: Flags = "all",
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Fill any number of files from a saved recipe, with no typing.

    Example: wrangle apply vendors.json march.xlsx april.xlsx -o cleaned
    """
    from dataclasses import replace

    from wrangler.cli.applying import Applying, Reading, Writing
    from wrangler.cli.streaming import Run
    from wrangler.storage.recipes import read_recipe

    stored = read_recipe(recipe)
    # Outputs beside the parts of a Parquet dataset would double its rows, so a folder is not read as one.
    if folder := next(filter(Path.is_dir, files), None):
        raise UsageError(
            f"{folder} is a folder.", f"Name its files, as in {folder / '*.parquet'} -o cleaned."
        )
    thresholds = {"min_success": min_success, "min_confidence": min_confidence}
    settings = replace(
        stored.settings,
        reject=stored.settings.reject and not no_reject,
        budget=budget,
        **{name: value for name, value in thresholds.items() if value is not None},
    )
    with Run(yes, budget, workers, None if dry_run else scheduler) as run:
        applying = Applying(
            stored, models, settings, Reading(sheet, header_row, encoding, separator), run, json
        )
        if dry_run:
            applying.estimate(files)
        else:
            applying.fill(files, Writing(output, in_place, force, flags), save_recipe)
