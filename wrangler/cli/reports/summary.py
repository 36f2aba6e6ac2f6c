"""What a run did, and how far to trust it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console

from wrangler import display, words
from wrangler.cli import terminal
from wrangler.cli.reports.advice import Advice, advise, by_target, heading, record
from wrangler.cli.terminal import print_json, tell
from wrangler.engine import flow
from wrangler.engine.job import EARLIER
from wrangler.engine.plan import Plan
from wrangler.engine.run import Result
from wrangler.task import Outcome, Reason

_REASONS_SHOWN = 8
_LOWER = 0.2
_COPY = "copy of an example"
_NOT_WORKED_OUT = {_COPY: ["Same input as one of your examples."], EARLIER: ["Kept from an earlier run."]}
# A file differs much from a recipe's first if its share of ok rows is lower by this, or this many are new.
_DIFFERENT, _FEWEST_TO_COMPARE = 0.2, 10


class Finished(NamedTuple):
    plan: Plan
    result: Result
    rows: Counter[Outcome]
    """As they were written, without their values: how many there are of each kind."""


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
        _show_target(each, path, console)


def document(finished: Sequence[Finished], path: Path) -> dict[str, object]:
    documents: list[dict[str, object]] = [
        {
            "rows": each.rows.total(),
            "statuses": _counted(each.rows, lambda row: row.status),
            "routes": _routes(each),
            "rejects": {words.say(reason): count for reason, count in _rejects(each.rows)},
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


def _show_target(finished: Finished, path: Path, console: Console) -> None:
    plan, result, _ = finished
    advice = advise(plan, result.outcomes)
    tell(*_expectations(finished), to=console)
    if difference := _difference(finished):
        tell(difference, to=console, style="yellow")
    _show_counted("Filled:", _fillers(finished, advice), console)
    _show_counted("Rejected, by reason:", _reject_lines(finished), console)
    if result.asked:
        cost = f"{display.dollars(_cost(finished))} and {display.duration(result.seconds)} of model time"
        tell("", f"Cost: {cost}.", *_saving(finished), to=console)
    if advice.type_next:
        tell("", to=console)
    advice.show_next(console)
    if advice.type_next and str(path) != "-":
        tell(f"Type their answers into {path.name}, and run again on that file.", to=console)
        if any(each.is_ok for each in advice.type_next):
            tell("To confirm an answer that is ok, change its status to example.", to=console)


def _show_counted(title: str, entries: Sequence[tuple[int, Sequence[str]]], console: Console) -> None:
    if entries:
        tell("", title, to=console, style="bold")
    width = max((len(f"{count:,}") for count, _ in entries), default=0) + 2
    for count, (first, *others) in entries:
        tell(f"{count:>{width},}  {first}", *(" " * width + line for line in others), to=console)


def _expectations(finished: Finished) -> Iterator[str]:
    trust = _trust(finished)
    if ok := _counted(finished.rows, lambda row: row.status)["ok"]:
        wrong = f"{display.about(trust.expected_wrong)} wrong among {display.plural(ok, 'ok cell')}"
        examples = display.plural(len(finished.plan.assessment.fit.task.examples), "example")
        yield f"Expect {wrong}, going by your {examples} and by columns like this one."
    if trust.would_add:
        more = f"{display.plural(trust.would_add, 'more cell')}, with {display.about(trust.would_add_wrong)}"
        yield f"--min-confidence {trust.lower_threshold:g} would write {more} wrong."


def _fillers(finished: Finished, advice: Advice) -> list[tuple[int, list[str]]]:
    """The cells that each route wrote, with what it did and how it was tested."""
    result = finished.result
    about = {way.route: way.lines() for way in advice.ways} | _NOT_WORKED_OUT
    for name, asked in result.asked.items():
        used = f"{display.plural(asked, 'input')}, in {display.plural(result.tokens[name], 'token')}"
        track = result.tracks.get(name)
        tested = record(track.hits, track.tests) if track else []
        about[name] = [f"{words.title(name)}, which was asked about {used}.", *tested]
    written = Counter(dict.fromkeys(result.asked, 0))
    for row, count in finished.rows.items():
        if row.status in ("ok", "unsure"):
            written[_COPY if row.reason and row.reason.code == _COPY else row.route or ""] += count
    return [(count, about.get(name, [f"{words.title(name)}."])) for name, count in written.most_common()]


def _reject_lines(finished: Finished) -> list[tuple[int, list[str]]]:
    if not (rejects := _rejects(finished.rows)[:_REASONS_SHOWN]):
        return []
    plan = finished.plan
    rows = zip(flow.rows_of(plan, finished.result.outcomes), plan.assessment.job.row_names, strict=True)
    places = {
        row.reason: f"Such as row {name}: " for row, name in reversed(list(rows)) if row.status == "rejected"
    }
    return [(count, [places.get(reason, "") + words.say(reason)]) for reason, count in rejects]


def _counted[K](rows: Counter[Outcome], key: Callable[[Outcome], K | None]) -> Counter[K]:
    """The rows that have a key, by that."""
    counts: Counter[K] = Counter()
    for row, count in rows.items():
        if found := key(row):
            counts[found] += count
    return counts


def _counts(rows: Counter[Outcome]) -> str:
    statuses = _counted(rows, lambda row: row.status).most_common()
    return (", ".join(f"{count:,} {status}" for status, count in statuses) or "no rows") + "."


def _routes(finished: Finished) -> list[dict[str, object]]:
    written, result = (
        _counted(finished.rows, lambda row: row.route if row.status in ("ok", "unsure") else None),
        finished.result,
    )
    return [
        {"route": name, "written": written[name], "asked": result.asked[name], "tokens": result.tokens[name]}
        for name in map(str, dict.fromkeys([*written, *result.asked]))
    ]


def _rejects(rows: Counter[Outcome]) -> list[tuple[Reason, int]]:
    """Reasons that differ only in their facts are counted together, under the commonest."""
    reasons = _counted(rows, lambda row: row.reason if row.status == "rejected" else None)
    kinds: dict[object, list[tuple[Reason, int]]] = {}
    for reason, count in reasons.most_common():
        kinds.setdefault(reason if reason.code == "problem" else reason.code, []).append((reason, count))
    found = [(own[0][0], sum(count for _, count in own)) for own in kinds.values()]
    return sorted(found, key=lambda pair: -pair[1])


def _trust(finished: Finished) -> _Trust:
    rows, lower = finished.rows, round(max(0.5, finished.plan.settings.min_confidence - _LOWER), 2)
    more = _counted(rows, lambda row: row.confidence if row.guess is not None else None)
    more = Counter({chance: count for chance, count in more.items() if chance >= lower})
    ok = _counted(rows, lambda row: row.confidence if row.status == "ok" else None)
    wrong, more_wrong = (sum((1 - chance) * count for chance, count in each.items()) for each in (ok, more))
    return _Trust(wrong, lower, more.total(), more_wrong)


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


def _saving(finished: Finished) -> list[str]:
    if not (saved := _saved(finished)) or all(row.status != "ok" for row in finished.rows):
        return []
    seconds, dollars = saved["seconds"], saved["dollars"]
    parts = [display.duration(seconds)] if isinstance(seconds, float) and seconds > 10 else []
    parts += [display.dollars(dollars)] if isinstance(dollars, float) and dollars > 0 else []
    against = display.short_name(str(saved["against"]))
    return [f"That is about {' and '.join(parts)} less than sending every row to {against}."] * bool(parts)
