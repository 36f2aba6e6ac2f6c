"""From a run's results to the written file. `transform` and `apply` end the same way."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wrangler import display, sheets
from wrangler.cli.reports.summary import Finished
from wrangler.cli.terminal import ask, tell
from wrangler.engine import flow
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import Recipe
from wrangler.engine.run import Result
from wrangler.errors import WranglerError
from wrangler.routes.ladder import Ladder
from wrangler.targets import Target
from wrangler.task import Outcome, Reason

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
    harms = [harm for filled, _ in pairs if (harm := _told_losses(filled))]
    harms += ["break its signature"] * targets[0].column.grid.is_signed
    if harms and destination.in_place and not yes:
        remedy = "Leave out --in-place to get a copy, or pass --yes to agree."
        if not ask(f"Write into {destination.path.name}, and {' and '.join(harms)}?", remedy):
            raise WranglerError("The file was left as it is.", remedy)
    written = sheets.write([filled for filled, _ in pairs], destination)
    tell(*written.messages)
    for (_, rows), refused in zip(pairs, written.refused, strict=True):
        for row, why in refused.items():
            rows[row] = Outcome("rejected", reason=Reason("problem", (why,)))
    return [
        Finished(plan, result, rows) for plan, result, (_, rows) in zip(plans, results, pairs, strict=True)
    ]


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


def _told_losses(filled: sheets.Filled) -> str | None:
    """Say what becomes of the earlier ok cells. Returns the harm in words, if it is great."""
    emptied, changed = sheets.losses(filled)
    if not (lost := emptied + changed):
        return None
    name = filled.column.target_name
    was_ok = sum(each.status == "ok" for each in filled.column.earlier.values())
    cells = display.plural(was_ok, "ok cell")
    tell(f'Of {cells} in "{name}", this run empties {emptied:,} and changes {changed:,}.')
    is_many = lost >= _MANY or (lost > 2 and lost >= _LARGE_SHARE * was_ok)
    return f'lose {lost:,} answers in "{name}"' if is_many else None
