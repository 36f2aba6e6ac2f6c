"""What a run would do, row by row."""

import heapq
from collections.abc import Sequence

from rich.text import Text

from wrangler import display, words
from wrangler.cli.reports.advice import advise, by_target, heading
from wrangler.cli.terminal import print_json, results, table, tell
from wrangler.engine import ask, flow, gate
from wrangler.engine.plan import Plan
from wrangler.task import BLANK, Outcome

_COLOURS = {"ok": "green", "rejected": "red", "unsure": "yellow", "waiting": "cyan"}
_EDGES = (0.3, 0.5, 0.7, 0.8, 0.9)


def show(plans: Sequence[Plan], limit: int, json: bool) -> None:
    if json:
        print_json(by_target(plans, [_document(plan) for plan in plans]))
        return
    for plan in plans:
        heading(plans, plan, results)
        outcomes = plan.preview()
        _rows(plan, flow.rows_of(plan, outcomes), limit)
        advise(plan, outcomes).show(results)


def _document(plan: Plan) -> dict[str, object]:
    job, outcomes = plan.assessment.job, plan.preview()
    ranks = ask.ranks(plan.assessment, outcomes)
    listed = [
        {
            "row": job.row_names[n],
            "input": job.inputs[n],
            **{name: getattr(row, name) for name in ("predicted", "route", "shots", "cost")},
            "status": gate.foreseen_status(row, plan.settings),
            "note": words.note(row),
            "ask": ranks.get(n),
        }
        for n, row in enumerate(flow.rows_of(plan, outcomes))
    ]
    return {"rows": listed, **advise(plan, outcomes).as_dict()}


def _rows(plan: Plan, rows: Sequence[Outcome], limit: int) -> None:
    job, title, shown = plan.assessment.job, "", list(range(len(rows)))
    if len(rows) > limit:
        distinct = {job.inputs[n]: n for n in reversed(shown) if rows[n].status not in ("example", "empty")}
        shown = heapq.nsmallest(limit, distinct.values(), key=lambda n: (rows[n].predicted or 0, n))
        title = f"The {len(shown)} least likely inputs of {len(rows):,} rows"
    lines = [
        (
            job.row_names[n],
            display.printable(" | ".join(job.inputs[n]), 60),
            _success(rows[n]),
            *_fate(rows[n]),
        )
        for n in shown
    ]
    results.print(table(title, [">Row", "Input", ">Chance", "Will be", "Answer or reason"], lines))
    tell("Rows by their chance of a right answer:", to=results, style="bold")
    chances = (row.predicted for row in rows if row.predicted is not None)
    tell(*display.histogram(chances, plan.settings.min_confidence, _EDGES, 40), to=results)
    if plan.first.calls:
        tell("A row that is sent to a model is judged again, once it has the answer.", to=results)
    tell("", to=results)


def _success(row: Outcome) -> Text:
    if row.predicted is None:
        return Text()
    return Text(
        f"{display.bar(row.predicted, 6)} {display.percent(row.predicted):>4}", _COLOURS.get(row.status, "")
    )


def _fate(row: Outcome) -> tuple[str, str]:
    if row.status == "waiting":
        return f"sent to {words.title(row.route or '')}", words.say(row.reason) if row.reason else ""
    remark = words.note(row) if row.value is None else row.value or BLANK
    return row.status, remark
