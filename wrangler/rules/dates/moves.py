"""Calendar arithmetic: moving by an amount, to a boundary or into a zone, and measuring between moments."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from itertools import permutations
from math import log2
from zoneinfo import ZoneInfo

from wrangler.rules.dates.codes import DAY_SECONDS
from wrangler.rules.dates.parsing import DATE, TIME, Convention, Moment, parse
from wrangler.rules.dates.vocabulary import WEEKDAYS, ZONE_MINUTES
from wrangler.rules.numbers.grids import Grid, fit_grids
from wrangler.rules.terms import Term, cells

KIND = "calendar arithmetic"
_Move = Callable[[datetime], datetime]
UNITS = {"week": 7 * DAY_SECONDS, "day": DAY_SECONDS, "hour": 3600, "minute": 60, "second": 1}
_STEP_MINUTES = {
    60: 2.0,
    30: 2.5,
    15: 2.5,
    120: 3.0,
    1: 3.0,
    5: 3.5,
    10: 3.5,
    20: 4.0,
    180: 4.0,
    240: 4.0,
    360: 4.0,
}
_STEP_MINUTES |= dict.fromkeys((2, 3, 6, 12, 45, 90, 480, 720), 6.0)
_ZONES = (
    "UTC America/New_York America/Chicago America/Denver America/Los_Angeles Europe/London Europe/Paris "
    "Europe/Athens Australia/Sydney Pacific/Auckland"
)


def seconds_between(start: datetime, end: datetime) -> Decimal:
    return Decimal((end - start) // timedelta(milliseconds=1)) / 1000


def _moved(move: _Move, moment: Moment) -> Moment | None:
    try:
        return Moment(move(moment.at), *moment[1:])
    except OverflowError, ValueError:
        return None


def _move(term: Term[Moment], move: _Move, words: str, bits: float) -> Term[Moment]:
    return term.then(partial(_moved, move), words, bits, KIND)


def _add_seconds(seconds: float, at: datetime) -> datetime:
    return at + timedelta(seconds=seconds)


def add_months(months: int, at: datetime) -> datetime:
    year, month = divmod(at.year * 12 + at.month - 1 + months, 12)
    return at.replace(year, month + 1, min(at.day, monthrange(year, month + 1)[1]))


def _period_start(months: int, later: int, days: int, at: datetime) -> datetime:
    start = at.replace(month=(at.month - 1) // months * months + 1, day=1)
    return add_months(months * later, start) + timedelta(days=days)


def _weekday(weekday: int, skip: int, at: datetime) -> datetime:
    """Return the given weekday in the seven days that end `skip` days after `at`."""
    at += timedelta(days=skip)
    return at - timedelta(days=(at.weekday() - weekday) % 7)


def _next_working_day(skip: int, at: datetime) -> datetime:
    at += timedelta(days=skip)
    return at + timedelta(days=7 - at.weekday() if at.weekday() > 4 else 0)


def _boundaries() -> Iterator[tuple[_Move, str, float]]:
    for months, name, bits in ((1, "month", 4.0), (3, "quarter", 6.0), (12, "year", 7.0)):
        yield partial(_period_start, months, 0, 0), f"the start of the {name} of {{}}", bits
        yield partial(_period_start, months, 1, -1), f"the end of the {name} of {{}}", bits
        yield partial(_period_start, months, 1, 0), f"the start of the {name} after {{}}", bits + 1.5
        yield partial(_period_start, months, 0, -1), f"the end of the {name} before {{}}", bits + 2
    for weekday in (0, 4, 5, 6):
        for skip, where, bits in ((0, "on or before", 5), (6, "on or after", 5.5), (7, "after", 6.5)):
            yield partial(_weekday, weekday, skip), f"the {WEEKDAYS[weekday]} {where} {{}}", bits
    yield partial(_next_working_day, 1), "the working day after {}", 7
    yield partial(_next_working_day, 0), "the working day on or after {}", 8


def _in_zone(source: str, target: str, at: datetime) -> datetime:
    return at.replace(tzinfo=ZoneInfo(source)).astimezone(ZoneInfo(target)).replace(tzinfo=None)


def in_utc(moment: Moment) -> Moment | None:
    return _moved(partial(_add_seconds, -60 * (moment.zone or 0)), moment._replace(zone=0))


@lru_cache(maxsize=1024)
def _zone_minutes(name: str, day: datetime) -> int | None:
    if match := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?", name):
        return int(match[1] + "1") * (60 * int(match[2]) + int(match[3] or 0))
    if not re.fullmatch(r"[A-Za-z]+(?:/[\w-]{1,30})+", name):
        return ZONE_MINUTES.get(name.lower())
    try:
        return (day.replace(tzinfo=UTC).astimezone(ZoneInfo(name)).utcoffset() or timedelta()) // timedelta(
            minutes=1
        )
    except KeyError, ValueError, OSError, OverflowError:
        return None


def _with_zone(sign: int, moment: Moment, name: str) -> Moment | None:
    minutes = _zone_minutes(name, moment.at.replace(minute=0, second=0))
    return None if minutes is None else _moved(partial(_add_seconds, sign * 60 * minutes), moment)


def _add_units(sign: int, unit: str, moment: Moment, count: Decimal) -> Moment | None:
    if unit in UNITS:
        return _moved(partial(_add_seconds, sign * float(count) * UNITS[unit]), moment)
    return _moved(partial(add_months, sign * int(count) * (12 if unit == "year" else 1)), moment)


def fixed_moves(
    term: Term[Moment], moments: Sequence[Moment], counts: Sequence[Term[Decimal]], width: int
) -> Iterator[Term[Moment]]:
    """Yield the moves that need nothing from the outputs. `counts` are the row's other numbers."""
    dated = all(moment.known & DATE == DATE for moment in moments)
    timed = all(moment.known & TIME for moment in moments)
    for move, words, bits in _boundaries() if dated else ():
        yield _move(term, move, words, bits)
    units = ["day", "week", "month", "year"] * dated + ["hour", "minute", "second"] * timed
    for count in counts:
        for unit in units:
            for sign, word in ((1, "plus"), (-1, "minus")):
                step = partial(_add_units, sign, unit)
                yield term.combine(count, step, f"{{0}} {word} {{1}} {unit}s", 2 + (sign < 0), KIND)
    if timed:
        utc = term.then(in_utc, "{} in UTC", 2, KIND)
        yield utc
        for cell in cells(width) if width > 1 else ():
            yield utc.combine(cell, partial(_with_zone, 1), "{0}, moved to the zone in {1}", 1, KIND)
            left = term.combine(
                cell, partial(_with_zone, -1), "{0}, moved from the zone in {1} to UTC", 3, KIND
            )
            yield left
            for other in cells(width):
                yield left.combine(other, partial(_with_zone, 1), "{0}, then to the zone in {1}", 1, KIND)


def shifts(term: Term[Moment], moments: Sequence[Moment], rests: Sequence[str]) -> Iterator[Term[Moment]]:
    """Yield the constant shifts that would take the moments to the dates that the outputs continue with."""
    zoned = any(moment.zone for moment in moments)
    if zoned:
        utc = [in_utc(moment) or moment for moment in moments]
        yield from shifts(term.then(in_utc, "{} in UTC", 0, KIND), utc, rests)
    for order in ("mdy", "dmy"):
        goals = [goal for rest in rests if (goal := parse(rest, Convention(order))) and goal.known & DATE]
        if len(goals) < len(rests):
            return
        pairs = list(zip(moments, goals, strict=True))
        gaps = {_gap(moment, goal) for moment, goal in pairs}
        for gap in sorted(gaps) if len(gaps) == 1 else ():
            if gap:
                yield _shift(term, gap)
        if gaps != {0} and all(gap % 3600 == 0 and abs(gap) < DAY_SECONDS for gap in gaps):
            for source, target in permutations(_ZONES.split(), 2):
                move = partial(_in_zone, source, target)
                if all((moved := _moved(move, moment)) and not _gap(moved, goal) for moment, goal in pairs):
                    yield _move(term, move, f"{{}}, moved from {source} to {target} time", 9)
        apart = {
            (goal.at.year - moment.at.year) * 12 + goal.at.month - moment.at.month for moment, goal in pairs
        }
        if len(apart) == 1 and (months := apart.pop()):
            count, unit = (months, "month") if months % 12 else (months // 12, "year")
            yield _move(term, partial(add_months, months), *_amount(count, unit))


def _gap(moment: Moment, goal: Moment) -> int:
    if goal.known & moment.known & TIME:
        start = moment.at.replace(microsecond=0, second=moment.at.second if goal.at.second else 0)
        return int(seconds_between(start, goal.at.replace(microsecond=0)))
    return (goal.at.date() - moment.at.date()).days * DAY_SECONDS


def _amount(count: int, unit: str) -> tuple[str, float]:
    words = f"{{}} {'plus' if count > 0 else 'minus'} {abs(count)} {unit}{'s' * (abs(count) != 1)}"
    # Terms of payment run in thirties of days, which must stay rivals of whole months.
    usual = unit == "day" and abs(count) in (30, 60, 90, 180, 365)
    return words, 4.5 + (1 if usual else log2(abs(count)))


def _shift(term: Term[Moment], seconds: int) -> Term[Moment]:
    unit = next(unit for unit, size in UNITS.items() if seconds % size == 0)
    return _move(term, partial(_add_seconds, seconds), *_amount(seconds // UNITS[unit], unit))


def _of_day(at: datetime) -> Decimal:
    return Decimal(at.hour * 3600 + at.minute * 60 + at.second)


def _snapped(grid: Grid, at: datetime) -> datetime:
    return at.replace(microsecond=0) + timedelta(seconds=int(grid.snap(_of_day(at)) - _of_day(at)))


def clock_moves(
    term: Term[Moment], moments: Sequence[Moment], rests: Sequence[str]
) -> Iterator[Term[Moment]]:
    """Yield the roundings and shifts that take the moments to the times that the outputs continue with."""
    found = [re.match(r"(?i)(\d\d?)(?::(\d\d))?(?::(\d\d))?(?!\d)\s*([ap]\.?m)?", rest) for rest in rests]
    times = [match.groups("") for match in found if match]
    if len(times) < len(rests) or not all(moment.known & TIME for moment in moments):
        return
    xs = [_of_day(moment.at) for moment in moments]
    ys = [
        Decimal(int(hour) * 3600 + int(minute or 0) * 60 + int(second or 0))
        for hour, minute, second, _ in times
    ]
    unit = Decimal(1 if times[0][2] else 60 if times[0][1] else 3600)
    # Half a day, so that hours of 12 match too. The layout then checks AM and PM.
    period = DAY_SECONDS // 2
    gaps = {int((y - x // unit * unit).remainder_near(period)) % period for x, y in zip(xs, ys, strict=True)}
    if len(gaps) == 1:
        gap = gaps.pop()
        for seconds in (gap, gap - period, gap + period, gap - 2 * period) if gap else ():
            yield _shift(term, seconds)
        if not gap and unit < 3600:
            return
    steps = [Decimal(60 * minutes) for minutes in _STEP_MINUTES]
    for grid, bits, offset_bits in fit_grids(xs, ys, steps, unit, period):
        moved = _move(term, partial(_snapped, grid), grid.words(60, " min"), offset_bits)
        yield moved.sharing(f"grid {grid[:3]}", _STEP_MINUTES[int(grid.step) // 60] + bits)
