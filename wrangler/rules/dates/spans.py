"""Numbers made from moments: the time between two, ages, and counts from an epoch."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import permutations

from wrangler.rules.dates.codes import DAY_SECONDS, SHEET_EPOCH, UNIX_EPOCH
from wrangler.rules.dates.moves import KIND, UNITS, add_months, in_utc, seconds_between
from wrangler.rules.dates.parsing import DATE, Moment
from wrangler.rules.numbers.reading import amount
from wrangler.rules.terms import Term, values
from wrangler.task import Input

_UNITS = UNITS | {"365.25-day year": 1461 * DAY_SECONDS // 4, "365-day year": 365 * DAY_SECONDS}


def _whole_months(start: datetime, end: datetime) -> int:
    return (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day)


def _working_days(start: datetime, end: datetime) -> int:
    weeks, days = divmod((end.date() - start.date()).days + 1, 7)
    return 5 * weeks + sum((start.weekday() + day) % 7 < 5 for day in range(days))


def _elapsed(unit: int, start: Moment, end: Moment) -> Decimal:
    seconds = seconds_between(start.at, end.at)
    return (seconds + DAY_SECONDS * (seconds < 0 and not start.known & DATE)) / unit


def _span(measure: Callable[[datetime, datetime], int], start: Moment, end: Moment) -> Decimal:
    return Decimal(measure(start.at, end.at))


_SPANS: tuple[tuple[Callable[[datetime, datetime], int], str], ...] = (
    (_whole_months, "whole months"),
    (lambda start, end: _whole_months(start, end) // 12, "whole years"),
    (lambda start, end: _whole_months(start.replace(day=1), end), "calendar months"),
    (_working_days, "working days"),
    (lambda start, end: (end.date() - start.date()).days, "calendar days"),
    (lambda start, end: end.year - start.year, "calendar years"),
    (lambda start, end: _whole_months(start, end) % 12, "months beyond the whole years"),
)


def measurements(
    terms: Sequence[Sequence[Term[Moment]]], rows: Sequence[Input], outputs: Sequence[str]
) -> Iterator[Term[Decimal]]:
    """Yield numbers made from moments. Each inner list holds the rival readings of one moment."""
    for readings in terms:
        for epoch, unit, words in ((UNIX_EPOCH, 1, "Unix time"), (SHEET_EPOCH, DAY_SECONDS, "a serial date")):
            since = partial(_elapsed, unit, Moment(epoch))
            yield readings[0].then(in_utc, "{}", 0).then(since, f"{{}} as {words}", 4, KIND)
        yield from _to_fixed_day(readings[0], rows, outputs)
    for starts, ends in permutations(terms, 2):
        for start, end in ((a, b) for a in starts for b in ends if _same_convention(a, b)):
            for name, unit in _UNITS.items():
                yield start.combine(
                    end,
                    partial(_elapsed, unit),
                    f"the {name}s from {{0}} to {{1}}",
                    1 + (name != "day") + 2 * (name not in UNITS),
                    KIND,
                )
            for measure, name in _SPANS:
                yield start.combine(
                    end, partial(_span, measure), f"the {name} from {{0}} to {{1}}", 2.5, KIND
                )


def _same_convention(one: Term[Moment], other: Term[Moment]) -> bool:
    return {choice for choice, _ in one.shared} == {choice for choice, _ in other.shared}


def _to_fixed_day(
    term: Term[Moment], rows: Sequence[Input], outputs: Sequence[str]
) -> Iterator[Term[Decimal]]:
    """Yield ages on a day that only the outputs tell. Where they leave it open, its extremes are rivals."""
    moments = values(term, rows) or ()
    counts = [
        int(count) for output in outputs if (count := amount(output)) is not None and abs(count) < 10**5
    ]
    if len(rows) < 2 or len(counts) < len(rows) or any(moment.known & DATE != DATE for moment in moments):
        return
    pairs = [
        (moment.at.replace(hour=0, minute=0, second=0, microsecond=0), n)
        for moment, n in zip(moments, counts, strict=True)
    ]
    if not all(1300 < at.year < 3000 for at, _ in pairs):
        return
    for sign, how in ((1, "from {{}} to {}"), (-1, "from {} to {{}}")):
        days = {at + timedelta(sign * count) for at, count in pairs}
        if len(days) == 1:
            day = days.pop()
            yield term.then(partial(_days_to, sign, day), "the days " + how.format(day.date()), 9, KIND)
    for months, (measure, name) in zip((1, 12), _SPANS, strict=False):
        if not all(0 <= count * months < 6000 for count in counts):
            continue
        first = max(add_months(months * count, at) for at, count in pairs)
        last = min(add_months(months * (count + 1), at) for at, count in pairs) - timedelta(1)
        for share, bits in ((0.5, 8), (0, 9), (1, 9)) if first <= last else ():
            day = first + timedelta(round((last - first).days * share))
            yield term.then(
                partial(_span, measure, end=Moment(day)), f"the {name} from {{}} to {day.date()}", bits, KIND
            )


def _days_to(sign: int, day: datetime, moment: Moment) -> Decimal:
    return Decimal(sign * (day.date() - moment.at.date()).days)
