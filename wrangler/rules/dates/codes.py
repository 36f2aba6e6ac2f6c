"""Dates that are not written as dates: counts from an epoch, codes of periods, and parts in several cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import permutations

from wrangler.rules.dates.parsing import DATE, MONTH, TIME, YEAR, Moment
from wrangler.rules.dates.vocabulary import ENGLISH_MONTHS
from wrangler.rules.terms import Term, cells, values
from wrangler.task import Input

UNIX_EPOCH = datetime(1970, 1, 1)
SHEET_EPOCH = datetime(1899, 12, 30)
DAY_SECONDS = 86_400

UP_TO_12 = r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(1[5-9]\d\d|2[01]\d\d)"
_TICKS = {
    "days": Decimal(DAY_SECONDS),
    "hours": Decimal(3600),
    "minutes": Decimal(60),
    "seconds": Decimal(1),
    "milliseconds": Decimal("1e-3"),
    "microseconds": Decimal("1e-6"),
    "100-nanosecond ticks": Decimal("1e-7"),
    "nanoseconds": Decimal("1e-9"),
}
_EPOCHS = [datetime(year, 1, 1) for year in (1970, 1960, 1900, 1904, 2000, 2001, 1601, 1)]
_EPOCHS += [datetime(1858, 11, 17), datetime(1980, 1, 6), datetime(1582, 10, 14), datetime(1840, 12, 31)]
_DAYS_BEFORE_YEAR_ONE: dict[str, Decimal | int] = {
    "Julian day": Decimal("1721425.5"),
    "Julian day number": 1721426,
    "ordinal day": 1,
}


def _counted(
    epoch: datetime, seconds: Decimal, regex: str, text: str, skip: Decimal | int = 0
) -> Moment | None:
    if not re.fullmatch(regex, text):
        return None
    return Moment(epoch + timedelta(milliseconds=round((Decimal(text) - skip) * seconds * 1000)))


def _military(text: str) -> Moment | None:
    match = re.fullmatch(r"([01]?\d|2[0-4])\.?([0-5]\d)([0-5]\d)?", text.zfill(4) if text else "")
    return match and Moment(datetime(2000, 1, 1, int(match[1]) % 24, int(match[2]), int(match[3] or 0)), TIME)


def _month_number(text: str) -> Moment | None:
    return Moment(datetime(2000, int(text), 1), MONTH) if re.fullmatch(UP_TO_12, text) else None


def _year_and_month(text: str) -> Moment | None:
    match = re.fullmatch(rf"{_YEAR}(0[1-9]|1[0-2])", text)
    return match and Moment(datetime(int(match[1]), int(match[2]), 1), YEAR | MONTH)


def _day_of_year(text: str) -> Moment | None:
    match = re.fullmatch(rf"{_YEAR}(?:[- ]|(?=\d{{3}}))(\d{{1,3}})", text)
    at = match and datetime(int(match[1]), 1, 1) + timedelta(int(match[2]) - 1)
    return Moment(at, DATE) if match and at and at.year == int(match[1]) else None


def _week(text: str) -> Moment | None:
    match = re.fullmatch(rf"(?i){_YEAR}[- /]?(?:w|wk|week)? ?(\d\d?)(?:-([1-7]))?", text)
    return match and Moment(datetime.fromisocalendar(int(match[1]), int(match[2]), int(match[3] or 1)), DATE)


def _quarter(text: str) -> Moment | None:
    year = re.search(rf"(?<!\d){_YEAR}(?!\d)", text)
    rest = year and re.fullmatch(
        r"(?i)\W*(?:(?:q|qtr|quarter)\W*)?([1-4])(?:q|\w\w quarter)?\W*", text.replace(year[0], "")
    )
    return Moment(datetime(int(year[0]), 3 * int(rest[1]) - 2, 1), DATE) if year and rest else None


_Reader = tuple[Callable[[str], Moment | None], str, float]
_BARE_NUMBERS: tuple[_Reader, ...] = (
    (partial(_counted, UNIX_EPOCH, _TICKS["seconds"], r"-?\d{8,10}(?:\.\d+)?"), "the Unix time in {}", 5),
    (partial(_counted, UNIX_EPOCH, _TICKS["milliseconds"], r"-?\d{11,13}"), "the Unix milliseconds in {}", 5),
    (partial(_counted, SHEET_EPOCH, _TICKS["days"], r"\d{5}(?:\.\d+)?|0\.\d+"), "the serial date in {}", 6),
    (_military, "the time in {}", 6),
    (_month_number, "the month numbered by {}", 4),
    (_year_and_month, "the year and month in {}", 2),
)
_PERIODS: tuple[_Reader, ...] = (
    (_quarter, "the start of the quarter in {}", 3),
    (_day_of_year, "the year and day of the year in {}", 5),
    (_week, "the day in the ISO week in {}", 5),
)


def coded(rows: Sequence[Input]) -> Iterator[Term[Moment]]:
    """Yield the usual ways to read a moment from a number or a code, or from the parts in several cells."""
    sources = cells(len(rows[0]))
    for cell in sources:
        for read, words, bits in _BARE_NUMBERS + _PERIODS:
            # One or two digits are a time only among longer ones.
            if read is not _military or any(len(cell.run(row) or "") > 2 for row in rows):
                yield cell.then(read, words, bits, "date")
    years = [cell for cell in sources if all(re.fullmatch(_YEAR, cell.run(row) or "") for row in rows)]
    for year in years[:2]:
        others = [cell for cell in sources if cell not in years][:6]
        for other in others:
            joined = year.combine(other, "{} {}".format, "{0} and {1}", 0, "date")
            yield from (joined.then(read, words, bits) for read, words, bits in _PERIODS)
        for month, day in permutations(others, 2):
            words = "the date with its year in {0}, month in {1}"
            dated = year.combine(month, _first_of_month, words, -1, "date").combine(
                day, _on_day, "{0} and day in {1}", 0, "date"
            )
            if values(dated, rows):
                yield dated
                yield from timed(dated, [cell for cell in others if cell not in (month, day)])


def _first_of_month(year: str, month: str) -> Moment:
    return Moment(datetime(int(year), ENGLISH_MONTHS.get(month.lower()) or int(month), 1), YEAR | MONTH)


def _on_day(month: Moment, day: str) -> Moment:
    return Moment(month.at.replace(day=int(day)), DATE)


def _at_time(date: Moment, text: str) -> Moment | None:
    time = _military(text)
    return time and Moment(datetime.combine(date.at, time.at.time()))


def _at_hour(moment: Moment, text: str) -> Moment:
    return Moment(moment.at.replace(hour=int(text)))


def _at_minute(moment: Moment, text: str) -> Moment:
    return Moment(moment.at.replace(minute=int(text)))


def timed(date: Term[Moment], others: Sequence[Term[str]]) -> Iterator[Term[Moment]]:
    """Yield the date at the times that other cells give as bare numbers."""
    for cell, following in zip(others, [*others[1:], None], strict=False):
        yield date.combine(cell, _at_time, "{0} at the time in {1}", 3, "date")
        hour = date.combine(cell, _at_hour, "{0} at the hour in {1}", 2, "date")
        yield hour
        if following:
            yield hour.combine(following, _at_minute, "{0} and the minute in {1}", 0, "date")


def from_epochs(rows: Sequence[Input], outputs: Sequence[str]) -> Iterator[Term[Moment]]:
    """Yield the counts from other systems' epochs that land in the years that the outputs hold."""
    number = r"-?\d{1,20}(?:\.\d+)?"
    if not all(re.search(_YEAR + r"|\d[-/.]\d\d?[-/.]\d\d", output) for output in outputs):
        return
    readers = [
        (partial(_counted, epoch, seconds, number), f"{epoch.date()} plus the {unit} in {{}}")
        for epoch in _EPOCHS
        for unit, seconds in _TICKS.items()
    ]
    for name, skip in _DAYS_BEFORE_YEAR_ONE.items():
        readers.append(
            (partial(_counted, datetime.min, _TICKS["days"], number, skip=skip), f"the {name} in {{}}")
        )
    for cell in cells(len(rows[0])):
        for read, words in readers if re.fullmatch(number, cell.run(rows[0]) or "") else ():
            term = cell.then(read, words, 7, "date")
            moments = values(term, rows)
            if (
                moments
                and len({m.at.date() for m in moments}) > (len(rows) > 1)
                and all(
                    f"{moment.at.year % 100:02}" in output
                    for moment, output in zip(moments, outputs, strict=True)
                )
            ):
                yield term
