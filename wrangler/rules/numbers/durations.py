"""Lengths of time, written on a clock or with their units."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache, partial

from wrangler.rules.terms import Term
from wrangler.rules.text.patterns import LETTER
from wrangler.task import Input

UNEVEN = "months and years vary in length, and no example has one; type a row that does"
EITHER_CLOCK = "a time like 1:30 could be hours or minutes, and no example has one; type a row that does"

_DAY = 86_400
_UNITS = {
    name: unit
    for unit, names in {
        "nanosecond": "ns",
        "microsecond": "us µs μs",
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
_WHOLE_SECONDS = {"week": 7 * _DAY, "day": _DAY, "hour": 3600, "minute": 60, "second": 1}
_SECONDS = {
    f"{part}second": Decimal(1000) ** -n for n, part in enumerate(("milli", "micro", "nano"), 1)
} | _WHOLE_SECONDS
_CLOCK = re.compile(r"(?<![\d:.])\d{1,9}(?::\d\d?){1,2}(?:\.\d+)?(?![\d:])")
_PART = re.compile(rf"(?<![\d.,/])(\d{{1,3}}(?:,\d{{3}})+|\d{{1,9}}(?:[.,]\d+)?)[\s-]*({LETTER}*)")
_CLOCKS = ("h:mm:ss", "hh:mm:ss", "h:mm", "hh:mm", "m:ss", "mm:ss")
_NEXT_DOWN = {"hour": "minute", "minute": "second"}


def _unit(word: str) -> str | None:
    return _UNITS.get(word.lower()) or _UNITS.get(word.lower().removesuffix("s"))


@lru_cache(maxsize=1024)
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
        unit = _unit(word) if word else _NEXT_DOWN.get(unit or "")
        if unit:
            found.append((Decimal(re.sub(r",(?=\d{3})", "", digits).replace(",", ".")), unit))
    if any(unit == "year" for _, unit in found) and all(unit != "hour" for _, unit in found):
        found = [(size, "month" if unit == "minute" else unit) for size, unit in found]  # 2y 6m
    return found


def _total(sizes: Mapping[str, Decimal | int], text: str) -> Decimal | None:
    parts = _parts(text)
    if not parts or any(unit not in sizes for _, unit in parts):
        return None
    return sum((size * sizes[unit] for size, unit in parts), Decimal(0))


def _in_unit(size: int, year: Decimal, month: Decimal, text: str) -> Decimal | None:
    seconds = _total(_SECONDS | {"year": year * _DAY, "month": month * _DAY}, text)
    return seconds and seconds / size


def _uneven(cell: Term[str], row: Input) -> int:
    return 2 * any(unit not in _SECONDS for _, unit in _parts(cell.run(row) or ""))


def _short_clock(cell: Term[str], row: Input) -> int:
    clock = _CLOCK.search(cell.run(row) or "")
    return int(clock is not None and clock[0].count(":") == 1 and "." not in clock[0])


def durations(cell: Term[str], rows: Sequence[Input]) -> Iterator[Term[Decimal]]:
    """Yield the cell's length of time in each unit."""
    if not all(_parts(cell.run(row) or "") for row in rows):
        return
    terms = [
        cell.then(
            partial(_in_unit, size, Decimal(365), Decimal(30)),
            f"the time in {{}} in {unit}s",
            2.5,
            "arithmetic",
        )
        for unit, size in reversed(_WHOLE_SECONDS.items())
    ]
    for size, unit in ((_DAY, "days (365.25 to a year)"), (1461 * _DAY // 4, "years")):
        read = partial(_in_unit, size, Decimal("365.25"), Decimal("30.4375"))
        terms.append(cell.then(read, f"the time in {{}} in {unit}", 4.5, "arithmetic"))
    for term in terms:
        for reason, level in ((UNEVEN, partial(_uneven, cell)), (EITHER_CLOCK, partial(_short_clock, cell))):
            term = term if any(map(level, rows)) else term.risking(reason, level)
        yield term
    yield cell.then(partial(_total, {"year": 12, "month": 1}), "the time in {} in months", 3, "arithmetic")


def written_durations(
    number: Term[Decimal], outputs: Sequence[str], units: Sequence[str]
) -> Iterator[Term[str]]:
    """Yield a number of one of `units` on a clock, and with the outputs' own words for its parts."""
    words: dict[tuple[str, bool], str] = {}
    join = " "
    for output in outputs:
        parts = [
            match
            for match in re.finditer(rf"(\d+)( ?({LETTER}+))", output[:80])
            if _unit(match[3]) in _WHOLE_SECONDS
        ]
        words |= {(_unit(part[3]) or "", part[1] == "1"): part[2] for part in parts}
        join = output[parts[0].end() : parts[1].start()] if len(parts) > 1 else join
    for unit in units:
        seconds = number.then(partial(_whole_seconds, _WHOLE_SECONDS[unit]), "{}", 0)
        taken = f"{{}}, taken as {unit}s," if len(units) > 1 else "{}"
        if len({unit for unit, _ in words}) > 1:
            yield seconds.then(
                partial(_in_words, words, join), f"{taken} split into its units", 6, "arithmetic"
            )
        for layout in _CLOCKS if all(re.search(r"\d:\d\d", output) for output in outputs) else ():
            yield seconds.then(partial(_on_clock, layout), f"{taken} as {layout}", 6, "arithmetic")


def _whole_seconds(size: int, number: Decimal) -> int:
    return round(number * size)


def _on_clock(layout: str, seconds: int) -> str:
    first, *others = layout.split(":")
    sizes = [{"h": 3600, "m": 60, "s": 1}[part[0]] for part in (first, *others)]
    parts = [
        str(abs(seconds) // sizes[0]).zfill(len(first)),
        *(f"{abs(seconds) // size % 60:02}" for size in sizes[1:]),
    ]
    return "-" * (seconds < 0) + ":".join(parts)


def _in_words(words: dict[tuple[str, bool], str], join: str, seconds: int) -> str | None:
    """Write the parts that are not zero. A plural or singular that no example shows is guessed."""
    parts = []
    for unit, size in _WHOLE_SECONDS.items() if seconds > 0 else ():
        one, many = words.get((unit, True)), words.get((unit, False))
        if word := one or many:
            count, seconds = divmod(seconds, size)
            spelled = word.strip().removesuffix("s") == unit
            guess = word.removesuffix("s") + "s" * (count > 1) if spelled else word
            parts += [f"{count}{(one if count == 1 else many) or guess}"] * bool(count)
    return join.join(parts) or None
