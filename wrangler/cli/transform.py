"""`wrangle transform`"""

from wrangler.cli.apply import Workers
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
    workers: Workers = None,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Fill one or more columns, and flag every row.

    Example: wrangle transform orders.xlsx --from Raw --to UTC
    """
    from wrangler import sheets
    from wrangler.big.stream import HELD_ROWS, open_head
    from wrangler.cli import finishing, opening
    from wrangler.cli.reports import dry_run as report
    from wrangler.cli.reports import summary
    from wrangler.cli.streaming import Run, fitted_kit, stream_of
    from wrangler.cli.terminal import tell
    from wrangler.engine.run import fill

    head = open_head(options.file, HELD_ROWS, **opening.reading_of(options))
    table = head or opening.open_table(options)
    targets, ladder = opening.open_targets(options, table, flags), opening.open_ladder(options)
    destination = None if dry_run else sheets.destination(table, output, in_place=in_place, force=force)
    finishing.check_recipe_place(None if dry_run else save_recipe)
    with Run(yes, options.budget, workers) as run:
        consent, watch = run.supervisor.consent, run.supervisor.watch
        stream = head and stream_of(head, options, targets, watch)
        samples = run.sample(stream) if stream else []
        if stream and destination:
            tell(f"The job is fitted on a sample of all {stream.rows:,} rows, which are then streamed.")
        for n, sample in enumerate(samples):
            targets[n] = targets[n]._replace(job=sample.job(targets[n].job, for_fitting=not dry_run))
        if not destination:
            report.show(opening.plan_targets(options, targets, ladder), samples, json)
            return
        plans = opening.plan_targets(options, targets, ladder, consent)
        results = fill(plans, consent, watch, run.budget)
        run.supervisor.pause()
        if stream:
            stream.forget_earlier(samples)
            finished, _ = run.stream(stream, fitted_kit(plans, results, ladder), destination, results)
        else:
            finished = finishing.write(targets, plans, results, destination, yes)
    if save_recipe:
        finishing.save_recipe(plans, results, ladder, save_recipe)
    summary.show(finished, destination.path, json)
    finishing.raise_any_stop([each.result for each in finished])
