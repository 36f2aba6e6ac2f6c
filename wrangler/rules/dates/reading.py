"""The dates and times that a row holds, under each convention that its whole column allows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from wrangler.rules.column import Column
from wrangler.rules.dates.codes import UP_TO_12, coded, timed
from wrangler.rules.dates.parsing import DATE, Convention, Moment, parse
from wrangler.rules.terms import DAY_MONTH_ORDER, EITHER_ORDER, Term, cells, values
from wrangler.task import Input

LOOSE_DATE = "the date is incomplete or in an unusual form; check it, or type a row like it"

_OVER_12 = r"(?:1[3-9]|2\d|3[01])"
_END = r"(?:\d{4}|\d\d)(?!\d)"
_MONTH_AND_NUMBER = r"^(?:[^\W\d]{3,9}\W{0,2}\d\d|\d\d\W?[^\W\d]{3,9})$"
_RANGE = re.compile(r" - |\s*[–—]\s*| (?:to|until) |(?<![\d/.-]\d\d)(?<![/.-]\d)(?<=\d)-(?=\d\d?\b(?![-/.]))")
_ORDER_WORDS = {"mdy": " (month first)", "dmy": " (day first)", "ymd": " (year first)"}
_PIVOTS = {50: 0.0, 30: 0.5, 69: 1.0, 100: 2.0, 0: 2.5}


def _orders(column: Column, index: int) -> Iterator[tuple[str, float, bool]]:
    """Yield each order of day and month, its price given the column, and whether the column mixes orders."""

    def count(first: str, second: str, separator: str) -> int:
        return len(column.find(index, rf"(?<![\d./-]){first}{separator}{second}{separator}{_END}", limit=200))

    if not column.find(
        index, r"(?<![\d./-])\d\d?\D{1,6}\d\d?\D{1,6}\d\d|\d{6}|\d\d\W?[^\W\d]+\W?\d\d(?!\d)", limit=1
    ):
        yield "mdy", 0.0, False
        if column.find(index, _MONTH_AND_NUMBER, limit=1):
            # One Aug-62 shows that the 05 of Apr-05 is a year too.
            years = column.find(index, _MONTH_AND_NUMBER.replace(r"\d\d", r"(?:00|3[2-9]|[4-9]\d)"), limit=1)
            yield "my", -2.0 if years else 0.5, False
        return
    slashed, dashed = "/", "[-.]"
    day_first = [count(_OVER_12, UP_TO_12, separator) for separator in (slashed, dashed)]
    month_first = [count(UP_TO_12, _OVER_12, separator) for separator in (slashed, dashed)]
    total = sum(day_first) + sum(month_first)
    for order, bits, against in (
        ("mdy", 0.0, sum(day_first)),
        ("dmy", 0.4, sum(month_first)),
        ("local", 1.5, day_first[0] + month_first[1]),
        ("ymd", 3.0, total / 2),
    ):
        yield order, bits + 9 * against / (total + 0.1), order != "ymd" and against > 0.05 * total


def _pivots(column: Column, index: int) -> Iterator[tuple[int, float]]:
    """Yield the places to split the century; the likeliest keeps the column's years closest together."""
    found = column.find(
        index, r"(?:\d[-/.]\d\d?[-/.]|[a-zA-Z]{3}\W{0,2}(?:\d\d?\W+)?|^\d{4})(\d\d)(?![\d:]|\W+\d{4})"
    )
    years = {int(year) for year in found}
    if not years:
        yield 50, 0.0
        return
    for pivot, bits in _PIVOTS.items():
        full = [year + 100 * (year < pivot) for year in years]
        yield pivot, bits + (max(full) - min(full)) / 25 - (max(years) - min(years)) / 50


def _swappable(index: int, row: Input) -> int:
    match = re.search(rf"(?<![\d./-])({UP_TO_12})[-/.]({UP_TO_12})[-/.]{_END}", row[index])
    return 2 if match and int(match[1]) != int(match[2]) else 0


def _looseness(usual: int, moment: Moment | None) -> int:
    return max(moment.loose - usual, 0) if moment else 0


def _end_of_range(index: int, text: str) -> str | None:
    """Return one end of a range of dates, with the month and year that it leaves to the other end."""
    ends = _RANGE.split(text) if len(text) < 70 else []
    if len(ends) != 2 or not re.search(r"\d{4}", text):
        return None
    own, other = ends[index], ends[1 - index]
    if len(re.findall(r"\d+", own)) > 2:
        return own
    lent = [re.search(part, other) for part in (r"[^\W\d]{3,}", r"\d{4}") if not re.search(part, own)]
    return " ".join([own, *(match[0] for match in lent if match)])


def moments_in(column: Column, rows: Sequence[Input], parts: Sequence[Term[str]]) -> Iterator[Term[Moment]]:
    """Yield the ways to read a moment from the rows' cells, from the given parts, or from the whole row."""
    yield from coded(rows)
    sources = cells(column.width)
    bare = [cell for cell in sources if all((cell.run(row) or "").isdecimal() for row in rows)]
    for index, cell in enumerate(sources):
        if all(parse(row[index].strip(), Convention()) for row in rows):
            for term in _conventional(cell, column, index, rows):
                yield term
                yield from timed(term, [other for other in bare if other is not cell][:2])
    ends = [
        cell.then(partial(_end_of_range, n), f"the {end} of the range in {{}}", 1.5)
        for cell in sources
        for n, end in enumerate(("start", "end"))
    ]
    whole_row: list[Term[str]] = [Term(" ".join, "the inputs", 2)] if column.width > 1 else []
    for source in [*whole_row, *ends, *parts]:
        if all(parse(text, Convention()) for text in values(source, rows) or [""]):
            holder = next((n for n, cell in enumerate(rows[0]) if (source.run(rows[0]) or "") in cell), 0)
            yield from _conventional(source, column, holder, rows)


def _conventional(
    source: Term[str], column: Column, index: int, rows: Sequence[Input]
) -> Iterator[Term[Moment]]:
    # Every convention, and every move of it, would cut the same text out of the row again.
    source = replace(source, run=lru_cache(16)(source.run)) if source.anchors else source
    pivots = list(_pivots(column, index))
    cheapest = min(bits for _, bits in pivots)
    for order, order_bits, mixed in _orders(column, index):
        for pivot, pivot_bits in pivots:
            read = partial(parse, convention=Convention(order, pivot))
            moments = values(source.then(read, "", 0), rows)
            if not moments:
                continue
            loose = [moment.loose for moment in moments]
            noun = "date" if moments[0].known & DATE else "time"
            numeric = re.search(r"(?<!\d)\d\d?[-/.]\d\d?[-/.]\d", source.run(rows[0]) or "")
            term = source.then(
                read, f"the {noun} in {{}}{_ORDER_WORDS.get(order, '') if numeric else ''}", 0, "date"
            )
            term = term.sharing(DAY_MONTH_ORDER + order, 1.2 + order_bits + 3 * sum(loose) / len(loose))
            term = term.sharing(f"century {pivot}", pivot_bits - cheapest)
            term = term.risking(LOOSE_DATE, partial(_looseness, min(loose)), of=term)
            yield term.risking(EITHER_ORDER, partial(_swappable, index)) if mixed else term
