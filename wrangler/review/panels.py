"""The words around the grid."""

from collections.abc import Sequence

from rich.text import Text

from wrangler import display, words
from wrangler.engine import flow
from wrangler.review.state.listing import Listing
from wrangler.review.state.review import Review
from wrangler.review.state.snapshot import STATUSES, Snapshot
from wrangler.review.state.target import TargetState
from wrangler.task import BLANK, Status

RIVALS = 3


def status_name(status: Status) -> str:
    return "to run" if status == "waiting" else status


def route_name(route: str) -> str:
    return words.title(route).removesuffix("-Instruct")


def heading(review: Review, listing: Listing, lines: int, is_working: bool) -> Text:
    names = [
        Text(display.printable(state.target.job.target), "reverse" if state is review.state else "not bold")
        for state in review.states
    ]
    marks = [
        listing.only and status_name(listing.only),
        listing.search and f'"{listing.search}"',
        listing.grouped and "by shape",
        display.plural(lines, "line"),
        is_working and "working…",
    ]
    return Text.assemble(
        display.printable(f"{', '.join(review.state.target.job.sources)} → "),
        Text("  ").join(names) if len(names) > 1 else names[0].plain,
        *(display.printable(f" · {mark}") for mark in marks if mark),
    )


def about_row(state: TargetState, snapshot: Snapshot, rows: Sequence[int]) -> Text:
    inputs, outcome = state.target.job.inputs, snapshot[row := rows[0]]
    why = words.say(outcome.reason) if outcome.reason else ""
    lines = [("Input", " | ".join(inputs[row])), ("Why", why)]
    if outcome.answer is not None:
        lines += [("You typed" if outcome.status == "example" else "Press a for", outcome.answer or BLANK)]
    lines += [(f"Press {n} for", rival or BLANK) for n, rival in enumerate(snapshot.rivals(row)[:RIVALS], 1)]
    lines += [
        (route_name(reply.route.name), reply.route.words)
        for reply in snapshot.plan.assessment.replies
        if not reply.advises and reply.route.words not in why
        if reply.route.name == outcome.route or snapshot.routes[reply.route.name]
    ]
    alike = [cells for cells in dict.fromkeys(inputs[other] for other in rows[:50]) if cells != inputs[row]]
    return _labelled(lines + [("Alike", " | ".join(cells)) for cells in alike[:3]])


def about_column(review: Review, state: TargetState, snapshot: Snapshot) -> Text:
    settings, coming = snapshot.plan.settings, snapshot.to_come.quote
    lines = [("Rows", counts(snapshot)), ("Expect", expectation(snapshot)), *_records(state, snapshot)]
    if any(not rung.is_free for rung in state.rungs):
        price = f"{display.dollars(coming.dollars)}, {display.duration(coming.seconds)}"
        lines += [("Models from", f"a {settings.min_success:.0%} chance")]
        lines += [("Cost", f"{display.dollars(review.budget.spent)}; to come {price}")]
    lines += [
        ("r", f"offers a download of {display.size(leg.supplier.download_bytes)} that may fill more rows")
        for leg in snapshot.downloads
    ]
    chances = (each.predicted for each in snapshot.outcomes if each.predicted is not None)
    bars = display.histogram(chances, settings.min_confidence, (0.5, 0.7), 10)
    return _labelled(lines) + Text("\n".join(["", *bars]))


def counts(snapshot: Snapshot) -> str:
    return ", ".join(
        f"{count:,} {status_name(each)}" for each in STATUSES if (count := snapshot.counts[each])
    )


def expectation(snapshot: Snapshot) -> str:
    wrong, filled = snapshot.expected_wrong, snapshot.counts["ok"] + snapshot.counts["unsure"]
    return f"{display.about(wrong)} wrong of {display.plural(filled, 'filled cell')}" if filled else ""


def change(before: Snapshot | None, now: Snapshot) -> list[str]:
    """What the last step gained, and what looks wrong among the examples."""
    gain = now.covered - before.covered if before else 0
    rows = f"{abs(gain):,} {'more' if gain > 0 else 'fewer'} {'row is' if abs(gain) == 1 else 'rows are'}"
    return [*[f"{rows} now covered."] * bool(gain), *map(words.say, flow.warnings_of(now.plan))]


def _records(state: TargetState, snapshot: Snapshot) -> list[tuple[str, str]]:
    """For each route, how it did on typed rows that it had not seen, and what it fills."""
    tracks = {
        reply.route.name: reply.track for reply in snapshot.plan.assessment.replies if not reply.advises
    }
    tracks.update(state.runs.tracks if state.runs else {})
    lines = []
    for name in dict.fromkeys([*dict(snapshot.routes.most_common()), *tracks]):
        track, filled = tracks.get(name), snapshot.routes[name]
        facts = [f"{track.hits:.0f} of {track.tests:.0f} typed rows right"] if track and track.tests else []
        lines.append((route_name(name), "; ".join(facts + [f"fills {filled:,}"] * bool(filled))))
    return lines


def _labelled(lines: list[tuple[str, str]]) -> Text:
    return Text("\n").join(
        Text.assemble((f"{display.printable(label)}: ", "bold"), display.printable(text, 300))
        for label, text in lines
        if text
    )
