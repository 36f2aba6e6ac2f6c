"""Answers that are chosen, not computed: by comparing cells, by a code in another cell, or by a range."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import NamedTuple

from wrangler.rules.numbers.reading import amounts
from wrangler.rules.terms import Term, cells, constant, quoted, values
from wrangler.task import Input

KIND = "branches"
ON_THE_EDGE = "the number is where two ranges meet; type this row"
_LABEL_BITS = 4.0
_CODE = 12
"""The longest text that can be a code for a choice."""


def choices(
    numbers: Sequence[Term[Decimal]],
    spans: Sequence[Term[Decimal]],
    rows: Sequence[Input],
    outputs: Sequence[str],
) -> Iterator[Term[str]]:
    """Yield the choices that write the whole outputs. An outcome that no example shows gets no answer."""
    if len(set(outputs)) < 2:
        return
    sources = cells(len(rows[0]))
    for test in _tests(numbers, spans, sources):
        yield from _chosen(test, sources, rows, outputs, labels=True)
    for source in sources if len(sources) > 2 else ():
        code = source.then(lambda text: f"is {quoted(text)}" if len(text) <= _CODE else None, "{}", 3)
        yield from _chosen(code, sources, rows, outputs, labels=False)
    for number in (*numbers[:2], *spans):
        yield from _ranged(number, rows, outputs)


def _compared(other: str, left: Decimal, right: Decimal) -> str:
    return f"is {'above' if left > right else 'below' if left < right else 'equal to'} {other}"


def _same(other: str, left: str, right: str) -> str:
    return f"{'is the same as' if left.casefold() == right.casefold() else 'differs from'} {other}"


def _tests(
    numbers: Sequence[Term[Decimal]], spans: Sequence[Term[Decimal]], sources: Sequence[Term[str]]
) -> Iterator[Term[str]]:
    """Yield terms whose value is what is so of them, in words: "is above 0"."""
    for number in (*numbers, *spans):
        yield number.then(partial(_compared, "0", right=Decimal(0)), "{}", 2)
    for left, right in combinations(numbers, 2):
        yield left.combine(right, partial(_compared, right.words), "{0}", 1, KIND)
    for one, other in combinations(sources[:6], 2):
        yield one.combine(other, partial(_same, other.words), "{0}", 3, KIND)
    if len(sources) > 2 and len(numbers) > 2:
        yield Term(partial(_largest, numbers), "the largest number", 5, KIND)


def _largest(numbers: Sequence[Term[Decimal]], row: Input) -> str | None:
    found = [(value, number.words) for number in numbers if (value := number.run(row)) is not None]
    top = [words for value, words in found if value == max(found)[0]]
    return f"is {top[0]}" if len(top) == 1 and len(found) == len(numbers) else None


def _chosen(
    test: Term[str], sources: Sequence[Term[str]], rows: Sequence[Input], outputs: Sequence[str], labels: bool
) -> Iterator[Term[str]]:
    """Yield the term that gives one cell or one fixed text for each outcome, if the examples bear it out."""
    outcomes = values(test, rows)
    if not outcomes or not 1 < len(set(outcomes)) <= len(rows) - 2:
        return
    picks: dict[str, Term[str]] = {}
    for outcome in dict.fromkeys(outcomes):
        shown = [(row, out) for row, out, got in zip(rows, outputs, outcomes, strict=True) if got == outcome]
        fitting = (
            t for t in [*sources, constant(shown[0][1])] if all(t.run(row) == out for row, out in shown)
        )
        if (pick := next(fitting, None)) is None:
            return
        picks[outcome] = pick
    if not labels and len({pick.words for pick in picks.values() if pick.kind != "constant"}) < 2:
        return

    def run(row: Input) -> str | None:
        pick = picks.get(test.run(row) or "")
        return pick.run(row) if pick else None

    words = "; ".join(f"{pick.words} if {test.words} {outcome}" for outcome, pick in picks.items())
    bits = test.bits + sum(min(pick.bits + 1, _LABEL_BITS) for pick in picks.values())
    yield Term(run, words, bits, KIND, test.shared, test.anchors, test.risks)


class Range(NamedTuple):
    low: Decimal
    high: Decimal
    label: str


def _range(label: str) -> Range | None:
    """Read a label that states its own ends, such as 18-24, 65+ or Under 5."""
    ends, endless = amounts(label), Decimal("Infinity")
    if len(ends) == 2:
        return Range(ends[0], ends[1], label)
    if len(ends) != 1:
        return None
    if re.search(r"(?i)[+>≥]|over|more|above|older|plus|and up", label):
        return Range(ends[0], endless, label)
    below = re.search(r"(?i)[<≤]|under|less|below|younger|up to", label)
    return Range(-endless if below else ends[0], ends[0], label)


def _ranged(number: Term[Decimal], rows: Sequence[Input], outputs: Sequence[str]) -> Iterator[Term[str]]:
    ranges = [found for label in dict.fromkeys(outputs) if (found := _range(label))]
    if len(ranges) < len(set(outputs)) or all(each.low == each.high for each in ranges):
        return
    # "Under 18" and "over 64" give way to a range that names the number as its own end.
    ranges.sort(key=lambda each: (not (each.high - each.low).is_finite(), -each.low))

    def holding(value: Decimal) -> list[str]:
        return [label for low, high, label in ranges if low <= value <= high and not _short_of(label, value)]

    def on_the_edge(row: Input) -> int:
        value = number.run(row)
        return 2 * (value is not None and len(holding(value)) > 1)

    words = "the range, of those in the examples, that holds {}"
    term = number.then(lambda value: next(iter(holding(value)), None), words, 8 + 2 * len(ranges), KIND)
    if values(term, rows) == tuple(outputs):
        yield term if any(map(on_the_edge, rows)) else term.risking(ON_THE_EDGE, on_the_edge)


def _short_of(label: str, value: Decimal) -> bool:
    """Tell whether a label names the value only to leave it out, as "Under 18" does."""
    strict = re.match(r"(?i)\W*(?:[<>](?!=)|under|over|less than|more than|below|above)", label)
    return bool(strict) and amounts(label) == [value]
