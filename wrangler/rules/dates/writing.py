"""The fields of a date, and the layouts of them that the outputs continue with."""

import heapq
import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import product
from operator import add
from typing import NamedTuple

from wrangler.rules.dates.parsing import DATE, DAY, MONTH, TIME, YEAR, Moment
from wrangler.rules.dates.vocabulary import LANGUAGES, MONTHS, WEEKDAYS, names
from wrangler.rules.terms import Offsets, common_start, ordinal

LAYOUTS = 5
LONGEST_LAYOUT = 9


class Field(NamedTuple):
    write: Callable[[datetime], str]
    name: str
    needs: int
    bits: float
    padded: bool | None = None
    """Whether a day or month has a leading zero. One layout rarely has both kinds."""
    kind: str = "date"
    year_from: int = 0
    """The first month of the financial year that it counts in. A layout pays for that once."""
    must_vary: bool = False
    """Whether examples that all have one value of it are more likely to have fixed text."""


def _number(get: Callable[[datetime], int], width: int, at: datetime) -> str:
    return str(get(at)).zfill(width)


def _name(field: str, listed: Sequence[str], at: datetime) -> str:
    return listed[at.month - 1 if field == "month" else at.weekday()]


def _sunday_week(at: datetime) -> int:
    return (at.timetuple().tm_yday - 1 + at.replace(month=1, day=1).isoweekday() % 7) // 7 + 1


def _quarter(first_month: int, at: datetime) -> int:
    return (at.month - first_month) % 12 // 3 + 1


def _financial_year(first: tuple[int, int], later: int, digits: int, at: datetime) -> str:
    return str(at.year + later - ((at.month, at.day) < first))[-digits:]


def _financial_month(first_month: int, at: datetime) -> int:
    return (at.month - first_month) % 12 + 1


def _named_fields(field: str, listed: Sequence[str], label: str, bits: float) -> Iterator[Field]:
    needs, kind = (MONTH, "date") if field == "month" else (DATE, "calendar arithmetic")
    for change, extra in ((str, 0), (str.upper, 2), (str.lower, 2), (str.capitalize, 1)):
        changed = [change(name) for name in listed]
        if change is str or changed != list(listed):
            yield Field(partial(_name, field, changed), label, needs, bits + extra, kind=kind)


def _english_fields() -> Iterator[Field]:
    yield Field(lambda at: f"{at.year:04}", "year", YEAR, 1)
    yield Field(lambda at: f"{at.year % 100:02}", "2-digit year", YEAR, 2)
    for get, name, needs in ((lambda at: at.month, "month", MONTH), (lambda at: at.day, "day", DAY)):
        yield Field(partial(_number, get, 1), name, needs, 1.2, padded=False)
        yield Field(partial(_number, get, 2), f"2-digit {name}", needs, 1.2, padded=True)
    for get, name, plain_bits, padded_bits in (
        (lambda at: at.hour, "hour", 1.5, 1.4),
        (lambda at: (at.hour - 1) % 12 + 1, "hour of 12", 1.7, 2.7),
        (lambda at: at.minute, "minute", 4, 1),
        (lambda at: at.second, "second", 4, 1),
    ):
        yield Field(partial(_number, get, 1), name, 0, plain_bits)
        yield Field(partial(_number, get, 2), f"2-digit {name}", 0, padded_bits)
    for halves, bits in (
        (("AM", "PM"), 0.5),
        (("am", "pm"), 1),
        (("a.m.", "p.m."), 2),
        (("A.M.", "P.M."), 3),
    ):
        yield Field(partial(_half, halves), "/".join(halves), TIME, bits)
    yield Field(lambda at: f"{at.microsecond // 1000:03}", "millisecond", TIME, 4)
    yield Field(lambda at: f"{at.microsecond:06}", "microsecond", TIME, 5)
    yield Field(lambda at: ordinal(at.day), "ordinal day", DAY, 2)
    for field, listed in (("month", MONTHS), ("weekday", WEEKDAYS)):
        yield from _named_fields(field, listed, f"{field} name", 1)
        yield from _named_fields(field, [name[:3] for name in listed], f"short {field} name", 1)
    yield from _calendar_fields()


def _half(halves: tuple[str, str], at: datetime) -> str:
    return halves[at.hour // 12]


def _calendar_fields() -> Iterator[Field]:
    counts: list[tuple[Callable[[datetime], int], str, int, int, float]] = [
        (partial(_quarter, 1), "quarter", MONTH, 1, 2),
        (lambda at: (at.month + 5) // 6, "half of the year", MONTH, 1, 6),
        (lambda at: at.isocalendar().week, "ISO week", DATE, 2, 4),
        (_sunday_week, "week, from Sunday", DATE, 2, 5),
        (lambda at: int(at.strftime("%W")), "full week, from Monday", DATE, 2, 7),
        (lambda at: int(at.strftime("%U")), "full week, from Sunday", DATE, 2, 7),
        (lambda at: (at.day + 6) // 7, "week of the month", DAY, 1, 7),
        (lambda at: at.isocalendar().year, "ISO year", DATE, 1, 5),
        (lambda at: at.timetuple().tm_yday, "day of the year", DATE, 3, 4),
        (datetime.isoweekday, "weekday number, from Monday", DATE, 1, 5),
        (lambda at: at.isoweekday() % 7 + 1, "weekday number, from Sunday", DATE, 1, 5.5),
        (lambda at: at.isoweekday() % 7, "weekday number, Sunday being 0", DATE, 1, 6.5),
        (datetime.weekday, "weekday number, Monday being 0", DATE, 1, 6.5),
        (lambda at: monthrange(at.year, at.month)[1], "days in the month", MONTH, 1, 5),
        (lambda at: at.hour * 60 + at.minute, "minute of the day", TIME, 1, 7),
        (lambda at: at.year // 10 * 10, "decade", YEAR, 1, 5),
        (lambda at: (at.year + 99) // 100, "century", YEAR, 1, 7),
    ]
    for get, name, needs, width, bits in counts:
        for size in dict.fromkeys([1, width]):
            yield Field(
                partial(_number, get, size), name, needs, bits + 0.3 * (size > 1), kind="calendar arithmetic"
            )


def _financial_fields() -> Iterator[Field]:
    for month, day in [*((month, 1) for month in range(2, 13)), (4, 6)]:
        year = f"year from {day} {MONTHS[month - 1]}"
        bits = 8 if day > 1 else 5 if month in (4, 7) else 5.5 if month in (8, 9, 10) else 7.5
        field = partial(Field, needs=YEAR | MONTH, kind="calendar arithmetic", year_from=100 * month + day)
        for (later, end), digits in product(enumerate(("start", "end")), (4, 2)):
            name = f"{'2-digit ' * (digits == 2)}{end} of the {year}"
            yield field(
                partial(_financial_year, (month, day), later, digits), name, bits=bits + (digits == 2)
            )
        if day == 1:
            yield field(
                partial(_number, partial(_quarter, month), 1), f"quarter of the {year}", bits=bits + 2
            )
            for width in (1, 2):
                write = partial(_number, partial(_financial_month, month), width)
                yield field(write, f"month of the {year}", bits=bits + 3)


def _label_fields() -> Iterator[Field]:
    found: list[Field] = []
    for autumn, (first, where) in product(("Autumn", "Fall"), ((0, "northern"), (2, "southern"))):
        seasons = ("Winter", "Spring", "Summer", autumn)
        by_month = [seasons[(month // 3 + first) % 4] for month in range(1, 13)]
        found += _named_fields("month", by_month, f"{where} season", 5 + first)
    for no, yes in (("Weekday", "Weekend"), ("False", "True"), ("No", "Yes"), ("N", "Y"), ("0", "1")):
        for listed, words in (([no] * 5 + [yes] * 2, "weekend"), ([yes] * 5 + [no] * 2, "working day")):
            found += _named_fields("weekday", listed, f"{yes} on a {words}, else {no}", 6)
    return (field._replace(must_vary=True) for field in found)


_ENGLISH = [*_english_fields(), *_financial_fields(), *_label_fields()]


def fields_for(outputs: Sequence[str], wide: bool) -> list[Field]:
    """Return the English fields and, in a wide search, the names of each language that all outputs use."""
    fields = list(_ENGLISH)
    if wide and all(re.search(r"[^\W\d]{2}", output) for output in outputs):
        for rank, language in enumerate(LANGUAGES):
            for field, listed in names(language):
                for form in (listed, [name.rstrip(".") for name in listed]):
                    if all(any(name.lower() in output.lower() for name in form) for output in outputs):
                        fields += _named_fields(field, form, f"{field} name ({language})", 4 + rank / 10)
    return fields


class Layout(NamedTuple):
    bits: float
    parts: tuple[Field | str, ...]

    def writer(self) -> Callable[[Moment], str | None]:
        fields = [part for part in self.parts if isinstance(part, Field)]
        template = "".join(
            "%s" if isinstance(part, Field) else part.replace("%", "%%") for part in self.parts
        )
        writes = [field.write for field in fields]
        needs = 0
        for field in fields:
            needs |= field.needs
        # A date without a time is at midnight, but it has no answer to a question about the time alone.
        needs = needs or TIME

        def write(moment: Moment) -> str | None:
            return None if needs & ~moment.known else template % tuple([each(moment.at) for each in writes])

        return write

    def words(self) -> str:
        return "".join(f"‹{part.name}›" if isinstance(part, Field) else part for part in self.parts)

    def kinds(self) -> list[str]:
        return [part.kind for part in self.parts if isinstance(part, Field)]


Rendered = list[tuple[Field, tuple[str, ...]]]


def render(fields: Sequence[Field], moments: Sequence[Moment], outputs: Sequence[str]) -> Rendered:
    """Return the fields that every output holds, with their texts."""
    known, timed = DATE | TIME, any(moment.known & TIME for moment in moments)
    for moment in moments:
        known &= moment.known
    usable = [field for field in fields if not field.needs & ~known and (field.needs or timed)]
    found = []
    for field in usable:
        if field.write(moments[0].at) in outputs[0]:
            texts = tuple(field.write(moment.at) for moment in moments)
            if all(map(str.__contains__, outputs, texts, strict=True)) and len(set(texts)) > field.must_vary:
                # A financial year that is always the calendar year is no rival to it on its own.
                plain = field.year_from and all(
                    len(t) > 1 and str(m.at.year).endswith(t) for m, t in zip(moments, texts, strict=True)
                )
                found.append((field._replace(bits=field.bits + 8) if plain else field, texts))
    return found


def layouts(rendered: Rendered, outputs: Sequence[str], start: Offsets) -> Iterator[tuple[Offsets, Layout]]:
    """Yield the runs of fields, with fixed text between, that all the outputs have from `start`."""
    if not any(outputs[0].startswith(texts[0], start[0]) for _, texts in rendered):
        return
    waiting: dict[Offsets, list[Layout]] = {start: [Layout(0.0, ())]}
    queue = [(0, start)]
    for _ in range(3 * LONGEST_LAYOUT):
        if not queue:
            return
        _, state = heapq.heappop(queue)
        found = sorted(waiting.pop(state), key=lambda layout: layout.bits)[:LAYOUTS]
        yield from ((state, layout) for layout in found if layout.parts)
        rests = [output[at : at + 40] for output, at in zip(outputs, state, strict=True)]
        gap = re.split(r"\d", common_start(rests))[0][:6] if state != start else ""
        for size in range(len(gap) + 1):
            for field, texts in rendered:
                if rests[0].startswith(texts[0], size) and all(
                    map(str.startswith, rests, texts, [size] * len(rests), strict=True)
                ):
                    following = tuple(map(add, state, (size + len(text) for text in texts), strict=True))
                    if following not in waiting:
                        heapq.heappush(queue, (sum(following), following))
                    longer = [_followed(layout, gap[:size], field) for layout in found]
                    waiting.setdefault(following, []).extend(longer)


def _followed(layout: Layout, gap: str, field: Field) -> Layout:
    earlier = [part for part in layout.parts if isinstance(part, Field)]
    bits = field.bits + sum(2.5 if character.isalpha() else 0.4 for character in gap)
    if field.padded is not None:
        bits += 3 * any(other.padded is (not field.padded) for other in earlier)
        # Digits that run together, or follow a year, are nearly always padded.
        bits += 2 * (not field.padded and bool(earlier) and (not gap or earlier[0].name == "year"))
    for other in earlier if field.year_from else ():
        if other.year_from == field.year_from:
            bits += 1 - max(field.bits, other.bits)
            break
    if any(other.name.endswith(field.name.removeprefix("2-digit ")) for other in earlier):
        bits += 3
    if field.name.lower().startswith(("am/", "a.m")) and not any("of 12" in other.name for other in earlier):
        bits += 4
    return Layout(layout.bits + bits, (*layout.parts, *([gap] if gap else []), field))
