"""What a run would do, row by row."""

import heapq

from rich.text import Text

from wrangler import display
from wrangler.cli.reports.advice import advise
from wrangler.cli.terminal import print_json, results, table, tell
from wrangler.job import Job
from wrangler.plan import Plan
from wrangler.router import LIKELY
from wrangler.task import BLANK, RULES, Outcome

_FIELDS = ("predicted", "route", "shots", "cost", "status", "note")


def show(job: Job, plan: Plan, limit: int, json: bool) -> None:
    rows = job.spread(plan.preview())
    advice = advise(job, plan, (~plan.settled).tolist())
    if json:
        listed = [
            {"row": label, "input": cells, **{name: getattr(row, name) for name in _FIELDS}}
            for label, cells, row in zip(job.labels, job.inputs, rows, strict=True)
        ]
        print_json({"rows": listed, **advice.as_dict()})
        return

    title, shown = "", list(range(len(rows)))
    if len(rows) > limit:
        distinct = {job.inputs[n]: n for n in reversed(shown) if rows[n].status not in ("example", "empty")}
        shown = heapq.nsmallest(limit, distinct.values(), key=lambda n: (rows[n].predicted or 0, n))
        title = f"The {len(shown)} least likely inputs of {len(rows):,} rows"
    lines = [
        (job.labels[n], display.printable(" | ".join(job.inputs[n]), 60), _success(rows[n]), *_route(rows[n]))
        for n in shown
    ]
    results.print(table(title, [">Row", "Input", ">Success", "Route", ">Shots", "Answer or reason"], lines))
    tell("Predicted success, in rows:", to=results, style="bold")
    tell(
        *display.histogram((row.predicted for row in rows if row.predicted is not None), 10, 40),
        "",
        to=results,
    )
    advice.show(results)


def _success(row: Outcome) -> Text:
    if row.predicted is None:
        return Text()
    colour = "red" if row.status == "rejected" else "green" if row.predicted >= LIKELY else "yellow"
    return Text(f"{display.bar(row.predicted, 6)} {display.percent(row.predicted):>4}", colour)


def _route(row: Outcome) -> tuple[str, object, str]:
    remark = display.printable(row.note if row.value is None else row.value or BLANK, 120)
    if row.route is None:
        return row.status, "", remark
    return display.short_name(row.route), "" if row.route == RULES else row.shots, remark
