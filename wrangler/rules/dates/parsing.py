"""Reading a date or time out of a text, in whatever form it is written."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from wrangler.rules.dates.vocabulary import (
    ENGLISH_MONTHS,
    ENGLISH_WEEKDAYS,
    ZONE_MINUTES,
    day_words,
    foreign_months,
    foreign_weekdays,
)
from wrangler.rules.text.patterns import LETTER
from wrangler.rules.text.rewrites import unaccented

YEAR, MONTH, DAY, TIME = 1, 2, 4, 8
DATE = YEAR | MONTH | DAY
LONGEST = 400


class Moment(NamedTuple):
    at: datetime
    known: int = DATE | TIME
    """The parts that the text gave."""
    zone: int | None = None
    """Minutes ahead of UTC."""
    loose: int = 0
    """How much was guessed: 0, 1 or 2."""


class Convention(NamedTuple):
    """What a text does not say about itself."""

    order: str = "mdy"
    """The order of an all-number date. "local" is month first with slashes, and otherwise day first.

    "my" takes a lone number beside a month's name as its year.
    """
    pivot: int = 50
    """Two-digit years below this are in the 2000s."""


class _Clock(NamedTuple):
    parts: tuple[int, ...]
    half: str
    micro: int
    zone: int | None


_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_SPELLED = re.compile(
    r"([1-9][0-9]?|0[1-9])[ -]([a-z]+)[ -]([0-9]{4})|([a-z]+) ([1-9][0-9]?|0[1-9]),? ([0-9]{4})"
)
_CLOCK = re.compile(
    r"(?:(?<=\d{4}:)|(?<![\d:+]))(\d\d?)(?:(?::|h(?=\d\d)|[时時])(\d\d?)(?:[:分](\d\d?)(?:\.(\d+)|,(\d{3})(?!\d))?)?(?!\d)"
    r"|(?:\.(\d\d))?(?=\s*[ap]\.?\s?m\b))\s*(?:([ap])\.?\s?m\b\.?)?"
)
_ZONE = re.compile(r"\s*(?:(?:gmt|utc)?([+-])(\d\d?)(?::?(\d\d))?(?![\d:]|\s*[ap]m)|([a-z]{1,4})\b)")
_NUMERIC = re.compile(r"(?<![\d.])(\d{1,4})([-/.])\s?(\d\d?)\2\s?(\d{4}|\d\d?)(?!\.?\d)")
_COMPACT = re.compile(r"(?<![\d.])(\d{6,8})(?:[t_ ]?(\d\d)(\d\d)(\d\d)?)?(?!\.?\d)")
_TOKENS = re.compile(rf"\d+(?:(?:st|nd|rd|th|er)(?![a-z]))?|{LETTER}+|,")
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911, "民国": 1911}
_ERA = re.compile(rf"({'|'.join(_ERAS)})\s?(\d{{1,3}}|元)")
_ORDERS = {"mdy": ("mdy", "dmy", "ymd"), "dmy": ("dmy", "mdy", "ymd"), "ymd": ("ymd", "dmy", "mdy")}


@lru_cache(maxsize=4096)
def parse(text: str, convention: Convention) -> Moment | None:
    try:
        if _ISO.fullmatch(text) and text[5:7] <= "12":
            return Moment(datetime.fromisoformat(text), DATE | TIME * (len(text) > 10))
        text = unaccented(text[:LONGEST].lower())
        # The commonest forms with a month's name need no weighing of which number is which.
        if (plain := _SPELLED.fullmatch(text)) and (month := ENGLISH_MONTHS.get(plain[2] or plain[4])):
            return Moment(datetime(int(plain[3] or plain[6]), month, int(plain[1] or plain[5])), DATE)
        return _parse(text, convention)
    except ValueError:
        return None


def _common_year(match: re.Match[str]) -> str:
    return str(_ERAS[match[1]] + (1 if match[2] == "元" else int(match[2])))


def _parse(text: str, convention: Convention) -> Moment | None:
    clock, text = _take_clock(_ERA.sub(_common_year, text))
    spare: list[int] = []
    if numeric := _NUMERIC.search(text):
        date = _from_numbers((numeric[1], numeric[3], numeric[4]), convention, numeric[2])
    else:
        tokens = _TOKENS.findall(text)
        date, spare = _from_words(tokens, convention)
        if date is None and (compact := _COMPACT.search(text)):
            date = _from_compact(compact[1], convention)
            spare = [int(part) for part in compact.groups()[1:] if part]
        elif date is None:
            date = _from_numbers(tuple(token for token in tokens if token.isdecimal()), convention, "")
    if date and spare and (clock is None or len(clock.parts) == 1):
        # Numbers that the date has no use for can only be the rest of the time.
        clock = clock or _Clock((), "", 0, None)
        if (parts := (*clock.parts, *spare)[:3])[0] < 24 and max(parts) < 60:
            clock, date = clock._replace(parts=parts), date._replace(loose=max(date.loose, 1))
    if clock is None or not clock.parts:
        return date
    if date is None:
        date = Moment(datetime(2000, 1, 1), 0, loose=bool(re.search(r"\d", text)))
    hour, minute, second = (*clock.parts, 0, 0)[:3]
    if clock.half and hour <= 12:
        hour = hour % 12 + 12 * (clock.half == "p")
    at = date.at.replace(hour=hour, minute=minute, second=second, microsecond=clock.micro)
    return Moment(at, date.known | TIME, clock.zone, date.loose)


def _take_clock(text: str) -> tuple[_Clock | None, str]:
    """Return the first time of day, and the text without it."""
    match = _CLOCK.search(text)
    if not match:
        return None, text
    hour, minute, second, fraction, millis, dotted, half = match.groups("")
    end, zone = match.end(), None
    if found := _ZONE.match(text, end):
        zone = ZONE_MINUTES.get(found[4])
        if found[1]:
            zone = int(found[1] + "1") * (int(found[2]) * 60 + int(found[3] or 0))
        end = end if zone is None else found.end()
    parts = tuple(int(part) for part in (hour, minute or dotted, second) if part)
    micro = int((fraction or millis).ljust(6, "0")[:6])
    return _Clock(parts, half, micro, zone), f"{text[: match.start()]} , {text[end:]}"


def _year(digits: str, convention: Convention) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < convention.pivot else 1900)


def _from_numbers(parts: tuple[str, ...], convention: Convention, separator: str) -> Moment | None:
    if len(parts) == 2 and sorted(map(len, parts)) in ([1, 4], [2, 4]):
        month, year = sorted(parts, key=len)
        return (
            Moment(datetime(int(year), int(month), 1), YEAR | MONTH, loose=1) if 0 < int(month) < 13 else None
        )
    if len(parts) != 3:
        return None
    preferred = convention.order
    if preferred == "local":
        preferred = "mdy" if separator == "/" else "dmy"
    orders = ("ymd", "ydm") if len(parts[0]) == 4 else _ORDERS.get(preferred, _ORDERS["mdy"])
    for rank, order in enumerate(orders):
        year, month, day = (parts[order.index(field)] for field in "ymd")
        if len(year) in (2, 4) and len(month) < 3 and len(day) < 3:
            try:
                return Moment(
                    datetime(_year(year, convention), int(month), int(day)), DATE, loose=min(rank, 1)
                )
            except ValueError:
                continue
    return None


def _from_compact(digits: str, convention: Convention) -> Moment | None:
    if len(digits) == 6:
        return _from_numbers((digits[:2], digits[2:4], digits[4:]), convention, "")
    year_last = _from_numbers((digits[:-6], digits[-6:-4], digits[-4:]), convention, "")
    year_first = (
        _from_numbers((digits[:4], digits[4:6], digits[6:]), convention, "") if len(digits) == 8 else None
    )
    readings = [moment for moment in (year_first, year_last) if moment and 1500 < moment.at.year < 2500]
    return min(readings, key=lambda moment: (moment.loose, abs(moment.at.year - 2000)), default=None)


def _find_month(tokens: list[str]) -> tuple[int, int, bool] | None:
    """Return the position and number of the month's name, and whether it is English."""
    found = [at for at, token in enumerate(tokens) if token in ENGLISH_MONTHS]
    # "mar" is also Tuesday in several languages.
    if found and (found[0] > 0 or tokens[0] != "mar" or sum(map(str.isalpha, tokens)) == 1):
        return found[0], ENGLISH_MONTHS[tokens[found[0]]], True
    words = [
        at for at, token in enumerate(tokens) if len(token) > 1 + token.isascii() and not token[0].isdigit()
    ]
    dated = any(len(token) == 4 and token.isdigit() for token in tokens) or len(tokens) == 3 == len(words) + 2
    if words and (found or (dated and len(tokens) < 20)):
        months = foreign_months()
        named = [at for at in words if tokens[at] in months]
        if named:
            at = min(named, key=lambda at: (tokens[at] in foreign_weekdays(), -at))
            return at, months[tokens[at]], tokens[at] in ENGLISH_MONTHS
    return None


def _from_words(tokens: list[str], convention: Convention) -> tuple[Moment | None, list[int]]:
    """Return the date around a month's name, and the small numbers that it leaves over."""
    found = _find_month(tokens)
    if found is None:
        return None, []
    at, month, english = found

    def distance(position: int) -> float:
        between = tokens[min(at, position) : max(at, position)]
        return (
            len(between) + between.count(",") + 0.5 * (position > at) - 3 * (not tokens[position].isdigit())
        )

    numbers = {n: token.rstrip("stndrhe") for n, token in enumerate(tokens) if token[0].isdigit()}
    nearest = sorted(numbers, key=distance)
    year_at = next((n for n in nearest if len(numbers[n]) == 4), None)
    small = [n for n in nearest if len(numbers[n]) < 3]
    day = _spelled_day(tokens, at, english) if not small or distance(small[0]) > 1.5 else None
    if (
        year_at is None
        and small
        and (day or len(small) > 1 or int(numbers[small[0]]) > 31 or convention.order == "my")
    ):
        pair = sorted(small[:2], reverse=convention.order != "ymd")
        year_at = next((n for n in pair if int(numbers[n]) > 31), pair[0])
        small.remove(year_at)
    if day is None and small:
        day = int(numbers[small.pop(0)])
    year = 2000 if year_at is None else _year(numbers[year_at], convention)
    known = MONTH | YEAR * (year_at is not None) | DAY * (day is not None)
    moment = Moment(datetime(year, month, day or 1), known, loose=0 if known == DATE else 1)
    return moment, [int(numbers[n]) for n in sorted(small)]


def _spelled_day(tokens: list[str], month_at: int, english: bool) -> int | None:
    """Return the day that is spelled out near the month, taking the longest spelling."""
    words = [token if token.isalpha() and n != month_at else "," for n, token in enumerate(tokens)]
    near = words[max(month_at - 5, 0) : month_at + 4]
    if all(word == "," or word in ENGLISH_WEEKDAYS for word in near):
        return None
    phrases = [
        "".join(near[start : start + size]) for size in (3, 2, 1) for start in range(len(near) - size + 1)
    ]
    for foreign in (False, True) if english else (True,):
        table = day_words() if foreign else day_words(("en",))
        if known := [phrase for phrase in phrases if phrase in table]:
            return table[max(known, key=len)]
    return None
