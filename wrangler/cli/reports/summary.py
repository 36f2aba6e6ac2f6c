"""What a run did."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from wrangler import display
from wrangler.cli.reports.advice import advise
from wrangler.cli.terminal import print_json, table, tell
from wrangler.fill import Result
from wrangler.job import Job
from wrangler.plan import Plan
from wrangler.reasons import reason_in
from wrangler.task import Outcome

_REASONS_SHOWN = 8


def show(
    job: Job, plan: Plan, result: Result, rows: Sequence[Outcome], path: Path, json: bool, console: Console
) -> None:
    statuses = Counter(row.status for row in rows)
    written = Counter(row.route for row in rows if row.status in ("ok", "unsure"))
    rejects = Counter(reason_in(row.note) for row in rows if row.status == "rejected")
    routes = [
        {"route": name, "written": written[name], "asked": result.asked[name], "tokens": result.tokens[name]}
        for name in map(str, dict.fromkeys([*written, *result.asked]))
    ]
    advice = advise(job, plan, [outcome.status != "ok" for outcome in result.outcomes])
    dearest = plan.assessment.dearest
    all_rows = dearest and plan.assessment.rough_quote(dearest.model, dearest.shots)
    saved = None
    if dearest and all_rows:
        dollars = None if all_rows.dollars is None else all_rows.dollars - result.dollars
        saved = {
            "against": dearest.model.name,
            "dollars": dollars,
            "seconds": all_rows.seconds - result.seconds,
        }
    priced = all(
        route.dollars is not None for route in plan.assessment.routes if result.tokens[route.model.name]
    )
    cost = result.dollars if priced else None
    if json:
        document = {
            "output": str(path),
            "rows": len(rows),
            "statuses": statuses,
            "routes": routes,
            "rejects": rejects,
        }
        spent = {
            "dollars": cost,
            "seconds": result.seconds,
            "saved": saved,
            "stopped": result.stopped and str(result.stopped),
        }
        print_json({**document, **spent, **advice.as_dict()}, console)
        return

    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    tell(f"Wrote {path}: {counts or 'no rows'}.", to=console, style="bold")
    if routes:
        lines = [
            [display.short_name(str(name)), *(f"{count:,}" for count in counts)]
            for name, *counts in map(dict.values, routes)
        ]
        console.print(table("", ["Route", ">Rows written", ">Inputs asked", ">Tokens"], lines))
    if rejects:
        console.print(
            table(
                "",
                ["Rejected because", ">Rows"],
                [(why, f"{count:,}") for why, count in rejects.most_common(_REASONS_SHOWN)],
            )
        )
    tell(f"Cost: {display.dollars(cost)} and {display.duration(result.seconds)} of model time.", to=console)
    if dearest and all_rows:
        savings = (
            [display.duration(all_rows.seconds - result.seconds)]
            if all_rows.seconds > result.seconds + 1
            else []
        )
        savings += (
            [display.dollars(all_rows.dollars - result.dollars)]
            if (all_rows.dollars or 0) > result.dollars and all_rows.dollars
            else []
        )
        gain = f"about {' and '.join(savings)}" if savings else "nothing"
        tell(
            f"Saved {gain} against sending every row to {display.short_name(dearest.model.name)}.", to=console
        )
    advice.show(console)
