"""The words of dates. English is built in; other languages come from Babel when they are met."""

import re
from collections.abc import Iterator
from functools import cache

from wrangler.rules.numbers.numerals import SPELLED_LANGUAGES, spellings
from wrangler.rules.text.rewrites import unaccented

MONTHS = str.split("January February March April May June July August September October November December")
WEEKDAYS = str.split("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
LANGUAGES = str.split(
    "fr de es it pt nl sv no da fi pl cs ru uk tr el ro hu id ca bg hr sk ar he hi th vi zh ja ko"
)

ENGLISH_MONTHS = {name.lower()[:size]: n for n, name in enumerate(MONTHS, 1) for size in (3, 4, 9)}
ENGLISH_WEEKDAYS = frozenset(name.lower()[:size] for name in WEEKDAYS for size in (3, 4, 5, 9))

_ZONE_HOURS = {
    0: "z ut utc gmt wet",
    1: "bst cet west",
    2: "cest eet sast",
    3: "eest msk",
    5.5: "ist",
    8: "hkt sgt awst",
    9: "jst kst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
    -3: "adt brt",
    -4: "edt ast",
    -5: "est cdt",
    -6: "cst mdt",
    -7: "mst pdt",
    -8: "pst akdt",
    -9: "akst",
    -10: "hst",
}
ZONE_MINUTES = {name: int(hours * 60) for hours, names in _ZONE_HOURS.items() for name in names.split()}


def plain(word: str) -> str:
    return re.sub(r"[\s.\xad-]", "", unaccented(word.lower()))


@cache
def names(language: str) -> list[tuple[str, list[str]]]:
    """Return a language's lists of names, each marked as "month" or "weekday"."""
    from babel import Locale

    locale = Locale(language)
    return [
        (field, [name for _, name in sorted(table[context][width].items())])
        for field, table in (("month", locale.months), ("weekday", locale.days))
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
    ]


def _foreign(wanted: str) -> Iterator[tuple[str, int]]:
    for language in LANGUAGES:
        for field, listed in names(language):
            if field == wanted:
                yield from ((plain(name), number) for number, name in enumerate(listed, 1))


@cache
def foreign_months() -> dict[str, int]:
    found = {
        word: number for word, number in reversed(list(_foreign("month"))) if len(word) > 1 + word.isascii()
    }
    return {
        word[:3]: number for word, number in found.items() if word.isalpha() and number in (2, 8, 12)
    } | found


@cache
def foreign_weekdays() -> dict[str, int]:
    return dict(reversed(list(_foreign("weekday"))))


@cache
def day_words(languages: tuple[str, ...] = SPELLED_LANGUAGES) -> dict[str, int]:
    return {
        plain(word): day for code in languages[::-1] for day in range(1, 32) for word in spellings(day, code)
    }
