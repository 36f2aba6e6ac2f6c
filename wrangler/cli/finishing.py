"""From a run's results to the written file. `transform` and `apply` end the same way."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wrangler import display, sheets
from wrangler.big.tally import Harm, Rows
from wrangler.cli.reports.summary import Finished
from wrangler.cli.terminal import ask, tell
from wrangler.engine import flow
from wrangler.engine.job import refused
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import Recipe
from wrangler.engine.run import Result
from wrangler.errors import WranglerError
from wrangler.routes.ladder import Ladder
from wrangler.targets import Target

# So many ok cells emptied or changed, and such a share of them, is more than a correction explains.
_MANY, _LARGE_SHARE = 10, 0.1


def write(
    targets: Sequence[Target],
    plans: Sequence[Plan],
    results: Sequence[Result],
    destination: sheets.Destination,
    yes: bool,
) -> list[Finished]:
    pairs = [
        target.filled(flow.rows_of(plan, result.outcomes))
        for target, plan, result in zip(targets, plans, results, strict=True)
    ]
    if all(result.failed for result in results) and (failed := results[0].failed):
        raise failed
    confirm_harms(targets, [Harm.of(filled) for filled, _ in pairs], destination, yes)
    written = sheets.write([filled for filled, _ in pairs], destination)
    tell(*written.messages)
    for (_, rows), unwritten in zip(pairs, written.refused, strict=True):
        for row, why in unwritten.items():
            rows[row] = refused(why)
    return [
        Finished(plan, result, Rows(rows).kinds)
        for plan, result, (_, rows) in zip(plans, results, pairs, strict=True)
    ]


def confirm_harms(
    targets: Sequence[Target], harms: Sequence[Harm], destination: sheets.Destination, yes: bool
) -> None:
    """Say what becomes of the earlier ok cells, and ask before much is lost from the user's own file."""
    great = []
    for target, (was_ok, emptied, changed) in zip(targets, harms, strict=True):
        name, cells, lost = target.column.target_name, display.plural(was_ok, "ok cell"), emptied + changed
        if lost:
            tell(f'Of {cells} in "{name}", this run empties {emptied:,} and changes {changed:,}.')
        if lost >= _MANY or (lost > 2 and lost >= _LARGE_SHARE * was_ok):
            great.append(f'lose {lost:,} answers in "{name}"')
    great += ["break its signature"] * targets[0].column.grid.is_signed
    if great and destination.in_place and not yes:
        remedy = "Leave out --in-place to get a copy, or pass --yes to agree."
        if not ask(f"Write into {destination.path.name}, and {' and '.join(great)}?", remedy):
            raise WranglerError("The file was left as it is.", remedy)


def save_recipe(plans: Sequence[Plan], results: Sequence[Result], ladder: Ladder, path: Path) -> None:
    from wrangler.storage.recipes import HOLDS_CELLS, write_recipe

    columns = tuple(
        flow.recipe_of(plan, each.outcomes, each) for plan, each in zip(plans, results, strict=True)
    )
    verb = "Replaced" if path.exists() else "Saved"
    write_recipe(Recipe(columns, tuple(ladder.names), replace(plans[0].settings, budget=None)), path)
    tell(f"{verb} the recipe {path}. {HOLDS_CELLS}")


def check_recipe_place(path: Path | None) -> None:
    if path:
        from wrangler.storage.recipes import check_place

        check_place(path)


def raise_any_stop(results: Sequence[Result]) -> None:
    for result in results:
        if result.stopped:
            raise result.stopped
