"""What a run did, and how far to trust it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console

from wrangler import display, words
from wrangler.cli import terminal
from wrangler.cli.reports.advice import advise, by_target, heading
from wrangler.cli.terminal import print_json, table, tell
from wrangler.engine.plan import Plan
from wrangler.engine.run import Result
from wrangler.task import Outcome, Reason

_REASONS_SHOWN = 8
_LOWER = 0.2
# A file differs much from a recipe's first if its share of ok rows is lower by this, or this many are new.
_DIFFERENT, _FEWEST_TO_COMPARE = 0.2, 10


class Finished(NamedTuple):
    plan: Plan
    result: Result
    rows: Sequence[Outcome]
    """As they were written."""


class _Trust(NamedTuple):
    expected_wrong: float
    """Among the ok cells."""
    lower_threshold: float
    would_add: int
    would_add_wrong: float


def show(finished: Sequence[Finished], path: Path, json: bool) -> None:
    console = terminal.messages if str(path) == "-" else terminal.results
    if json:
        print_json(document(finished, path), console)
        return
    plans = [each.plan for each in finished]
    tell(
        f"Wrote {path}{'.' if len(finished) > 1 else ': ' + _counts(finished[0].rows)}",
        to=console,
        style="bold",
    )
    for each in finished:
        heading(plans, each.plan, console)
        tell(*[_counts(each.rows)] * (len(finished) > 1), to=console)
        _show_target(each, console)


def document(finished: Sequence[Finished], path: Path) -> dict[str, object]:
    documents: list[dict[str, object]] = [
        {
            "rows": len(each.rows),
            "statuses": Counter(row.status for row in each.rows),
            "routes": _routes(each),
            "rejects": dict(_rejects(each.rows)),
            **_trust(each)._asdict(),
            "differs": _difference(each),
            "dollars": _cost(each),
            "seconds": each.result.seconds,
            "saved": _saved(each),
            "stopped": each.result.stopped and str(each.result.stopped),
            **advise(each.plan, each.result.outcomes).as_dict(),
        }
        for each in finished
    ]
    return {"output": str(path), **by_target([each.plan for each in finished], documents)}


def _show_target(finished: Finished, console: Console) -> None:
    plan, result, rows = finished
    if routes := _routes(finished):
        lines = [
            [display.short_name(str(name)), *(f"{count:,}" for count in counts)]
            for name, *counts in map(dict.values, routes)
        ]
        width = 4 if result.asked else 2
        headers = ["Route", ">Rows written", ">Inputs asked", ">Tokens"]
        console.print(table("", headers[:width], [line[:width] for line in lines]))
    if rejects := _rejects(rows)[:_REASONS_SHOWN]:
        console.print(
            table("", ["Rejected because", ">Rows"], [(why, f"{count:,}") for why, count in rejects])
        )
    trust, ok = _trust(finished), sum(row.status == "ok" for row in rows)
    if ok:
        wrong = _about(trust.expected_wrong)
        typed = display.plural(len(plan.assessment.fit.task.examples), "typed row")
        tell(
            f"Expect {wrong} of the {ok:,} ok cells to be wrong, going by {typed} and columns like this.",
            to=console,
        )
    if trust.would_add:
        more = display.plural(trust.would_add, "more cell")
        more += f", {_about(trust.would_add_wrong)} of them wrong"
        tell(f"--min-confidence {trust.lower_threshold:g} would write {more}.", to=console)
    for name, track in result.tracks.items():
        tell(
            *[f"{display.short_name(name)} got {track.hits:.0f} of {track.tests:.0f} typed rows right."]
            * bool(track.tests),
            to=console,
        )
    if difference := _difference(finished):
        tell(difference, to=console, style="yellow")
    if result.asked:
        cost = (
            f"Cost: {display.dollars(_cost(finished))} and {display.duration(result.seconds)} of model time."
        )
        tell(cost, *_saving(_saved(finished), ok), to=console)
    advise(plan, result.outcomes).show(console)


def _about(cells: float) -> str:
    return "under 1" if cells < 1 else f"about {cells:,.0f}"


def _counts(rows: Sequence[Outcome]) -> str:
    statuses = Counter(row.status for row in rows).most_common()
    return (", ".join(f"{count:,} {status}" for status, count in statuses) or "no rows") + "."


def _routes(finished: Finished) -> list[dict[str, object]]:
    written, result = (
        Counter(row.route for row in finished.rows if row.status in ("ok", "unsure")),
        finished.result,
    )
    return [
        {"route": name, "written": written[name], "asked": result.asked[name], "tokens": result.tokens[name]}
        for name in map(str, dict.fromkeys([*written, *result.asked]))
    ]


def _rejects(rows: Sequence[Outcome]) -> list[tuple[str, int]]:
    """Reasons that differ only in their facts are counted together, under the commonest."""
    reasons = Counter(row.reason for row in rows if row.status == "rejected" and row.reason)
    kinds: dict[object, list[tuple[Reason, int]]] = {}
    for reason, count in reasons.most_common():
        kinds.setdefault(reason if reason.code == "problem" else reason.code, []).append((reason, count))
    found = [
        (words.say(own[0][0]) + " (and the like)" * (len(own) > 1), sum(n for _, n in own))
        for own in kinds.values()
    ]
    return sorted(found, key=lambda pair: -pair[1])


def _trust(finished: Finished) -> _Trust:
    rows, lower = finished.rows, round(max(0.5, finished.plan.settings.min_confidence - _LOWER), 2)
    more = [
        row.confidence for row in rows if row.guess is not None and row.confidence and row.confidence >= lower
    ]
    wrong = sum(1 - (row.confidence or 1) for row in rows if row.status == "ok")
    return _Trust(wrong, lower, len(more), len(more) - sum(more))


def _difference(finished: Finished) -> str | None:
    """For an applied recipe: whether this file is much unlike the one that it was made on."""
    assessment, outcomes = finished.plan.assessment, finished.result.outcomes
    sample, answered = assessment.fit.task.sample, assessment.fitted.answered
    if assessment.job.learns or min(len(sample), len(outcomes)) < _FEWEST_TO_COMPARE:
        return None
    threshold = finished.plan.settings.min_confidence
    then = sum(cells in answered and answered[cells].confidence >= threshold for cells in sample) / len(
        sample
    )
    now, new = (
        sum(each.status == "ok" for each in outcomes) / len(outcomes),
        len(assessment.strangers) / len(outcomes),
    )
    if then - now < _DIFFERENT and new < _DIFFERENT:
        return None
    unseen = f", and {new:.0%} are laid out as none of those was" * (new > 0)
    return (
        f"This file differs much from the one that the recipe was made on: {now:.0%} of its inputs are "
        f"ok, against {then:.0%} then{unseen}. Check that it is the same export."
    )


def _cost(finished: Finished) -> float | None:
    result = finished.result
    prices = finished.plan.assessment.fit.prices.items() if result.tokens else ()
    return (
        result.dollars
        if all(price.dollars is not None for route, price in prices if result.tokens[route.name])
        else None
    )


def _saved(finished: Finished) -> dict[str, object] | None:
    """Against sending every row to the dearest model: an estimate, less what was measured."""
    assessment, result = finished.plan.assessment, finished.result
    if not assessment.routes:
        return None
    route = max(assessment.routes, key=lambda each: assessment.fit.prices[each].cost)
    whole = assessment.fit.prices[route].of(len(assessment.inputs))
    dollars = None if whole.dollars is None else whole.dollars - result.dollars
    return {"against": route.name, "dollars": dollars, "seconds": whole.seconds - result.seconds}


def _saving(saved: dict[str, object] | None, ok: int) -> list[str]:
    if not saved or not ok:
        return []
    seconds, dollars = saved["seconds"], saved["dollars"]
    parts = [display.duration(seconds)] if isinstance(seconds, float) and seconds > 10 else []
    parts += [display.dollars(dollars)] if isinstance(dollars, float) and dollars > 0 else []
    against = display.short_name(str(saved["against"]))
    return [f"That is about {' and '.join(parts)} less than sending every row to {against}."] * bool(parts)
