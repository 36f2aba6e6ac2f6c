"""Lengths of time, written on a clock or with their units."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

from wrangler.rules.terms import Term
from wrangler.rules.text.patterns import LETTER
from wrangler.task import Input

UNEVEN = "months and years vary in length, and no example has one: type a row that does"
EITHER_CLOCK = "a time like 1:30 could be hours or minutes, and no example has one: type a row that does"

_DAY = 86_400
_UNITS = {
    name: unit
    for unit, names in {
        "millisecond": "ms msec",
        "second": "s sec seg sek 秒",
        "minute": "m mn min minuto minuten 分",
        "hour": "h hr hora heure std stunden 時間 小时",
        "day": "d dia jour tag tage 日 天",
        "week": "w wk",
        "month": "mo mon mth",
        "year": "y yr",
    }.items()
    for name in [unit, *names.split()]
}
_SECONDS = {"millisecond": Decimal("0.001"), "second": 1, "minute": 60, "hour": 3600, "day": _DAY}
_SECONDS["week"] = 7 * _DAY
_CLOCK = re.compile(r"(?<![\d:.])\d{1,9}(?::\d\d?){1,2}(?:\.\d+)?(?![\d:])")
_PART = re.compile(rf"(?<![\d.,/])(\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}}(?:[.,]\d+)?)[\s-]*({LETTER}*)")
_NEXT_DOWN = {"hour": "minute", "minute": "second"}


def _parts(text: str) -> list[tuple[Decimal, str]]:
    """Return the amounts of each unit. Other words, such as `miles`, count for nothing."""
    text = text[:200].lower()
    if iso := re.fullmatch(r"p([\d.ymwd]*)(?:t([\d.hms]+))?", text):
        text = f"{iso[1].replace('m', 'mo')} {iso[2] or ''}"
    found: list[tuple[Decimal, str]] = []
    if clock := _CLOCK.search(text):
        sizes = clock[0].split(":")[::-1]
        found += zip(map(Decimal, sizes), ("second", "minute", "hour"), strict=False)
        text = text.replace(clock[0], " ")
    unit = None
    for digits, word in _PART.findall(text):
        # The 30 of 1h30 takes the next unit down.
        unit = _UNITS.get(word) or _UNITS.get(word.removesuffix("s")) if word else _NEXT_DOWN.get(unit or "")
        if unit:
            found.append((Decimal(re.sub(r",(?=\d{3})", "", digits).replace(",", ".")), unit))
    if any(unit == "year" for _, unit in found) and all(unit != "hour" for _, unit in found):
        found = [(size, "month" if unit == "minute" else unit) for size, unit in found]  # 2y 6m
    return found


def _total(sizes: dict[str, Decimal | int], text: str) -> Decimal | None:
    parts = _parts(text)
    if not parts or any(unit not in sizes for _, unit in parts):
        return None
    return sum((size * sizes[unit] for size, unit in parts), Decimal(0))


def _in_days(year: Decimal, month: Decimal, text: str) -> Decimal | None:
    seconds = _total(_SECONDS | {"year": year * _DAY, "month": month * _DAY}, text)
    return seconds and seconds / _DAY


def _uneven(cell: Term[str], row: Input) -> int:
    return 2 * any(unit not in _SECONDS for _, unit in _parts(cell.run(row) or ""))


def _short_clock(cell: Term[str], row: Input) -> int:
    clock = _CLOCK.search(cell.run(row) or "")
    return int(clock is not None and clock[0].count(":") == 1 and "." not in clock[0])


def durations(cell: Term[str], rows: Sequence[Input]) -> Iterator[Term[Decimal]]:
    """Yield the cell's length of time in seconds, days and months. Other units are a factor away."""
    if not all(_parts(cell.run(row) or "") for row in rows):
        return
    seconds = partial(_total, _SECONDS | {"year": 365 * _DAY, "month": 30 * _DAY})
    terms = [cell.then(seconds, "the time in {} in seconds", 2.5, "arithmetic")]
    for year, month, bits in ((Decimal(365), Decimal(30), 3), (Decimal("365.25"), Decimal("30.4375"), 4.5)):
        words = f"the time in {{}} in days ({year} to a year)"
        terms.append(cell.then(partial(_in_days, year, month), words, bits, "arithmetic"))
    for term in terms:
        for reason, level in ((UNEVEN, partial(_uneven, cell)), (EITHER_CLOCK, partial(_short_clock, cell))):
            term = term if any(map(level, rows)) else term.risking(reason, level)
        yield term
    yield cell.then(partial(_total, {"year": 12, "month": 1}), "the time in {} in months", 3, "arithmetic")
