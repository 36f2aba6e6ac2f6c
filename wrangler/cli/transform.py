"""`wrangle transform`"""

from wrangler.cli.options import (
    DryRun,
    Flags,
    Force,
    InPlace,
    JobOptions,
    Json,
    Output,
    SaveRecipe,
    Yes,
    job_command,
)


@job_command
def transform(
    options: JobOptions,
    dry_run: DryRun = False,
    output: Output = None,
    in_place: InPlace = False,
    force: Force = False,
    flags: Flags = "all",
    save_recipe: SaveRecipe = None,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Fill one or more columns, and flag every row.

    Example: wrangle transform orders.xlsx --from Raw --to UTC
    """
    from wrangler import sheets
    from wrangler.cli import finishing, opening
    from wrangler.cli.reports import dry_run as dry_run_report
    from wrangler.cli.reports import summary
    from wrangler.cli.supervision import Supervisor
    from wrangler.engine.run import fill

    table = opening.open_table(options)
    targets, ladder = opening.open_targets(options, table, flags), opening.open_ladder(options)
    if dry_run:
        dry_run_report.show(opening.plan_targets(options, targets, ladder), json)
        return
    destination = sheets.destination(table, output, in_place=in_place, force=force)
    finishing.check_recipe_place(save_recipe)
    with Supervisor(yes, options.budget) as supervisor:
        plans = opening.plan_targets(options, targets, ladder, supervisor.consent)
        results = fill(plans, supervisor.consent, supervisor.watch)
    finished = finishing.write(targets, plans, results, destination, yes)
    if save_recipe:
        finishing.save_recipe(plans, results, ladder, save_recipe)
    summary.show(finished, destination.path, json)
    finishing.raise_any_stop(results)
