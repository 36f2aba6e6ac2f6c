"""Kinds of words and phrases, from libraries' general tables."""

from collections.abc import Iterator
from functools import cache
from typing import Any

LANGUAGES = ("en", "es", "fr", "de", "pt", "it", "nl", "ru", "zh", "ja", "ko")
COMMON = ("colour", "number", "ordinal", "period", "time of day")
"""The kinds whose words have no capital of their own."""
_PERIODS = ("year", "month", "week", "day", "hour", "minute", "second")
_MEASURES = ("length", "mass", "volume", "digital", "power", "electric", "frequency", "energy")


@cache
def kinds() -> dict[str, str]:
    """Return the kind of each known text, in lower case. The first table to hold a text wins."""
    found: dict[str, str] = {}
    for kind, texts in _tables():
        for text in texts:
            word = text.casefold().strip(". ")
            if not any(map(str.isdigit, word)) and word:
                found.setdefault(word, kind)
    return found


@cache
def months() -> dict[str, str]:
    """Return the number of each month's name."""
    from babel import Locale

    tables = [Locale(code).months["format"][width] for code in LANGUAGES for width in ("abbreviated", "wide")]
    return {name.casefold().strip("."): str(n) for table in tables[::-1] for n, name in table.items()}


def _tables() -> Iterator[tuple[str, list[str]]]:
    import pycountry
    import webcolors
    from babel import Locale
    from unicode_rbnf import FormatPurpose, RbnfEngine

    yield "colour", list(webcolors.names())
    spell = RbnfEngine.for_language("en").format_number
    numbers = [*range(21), *range(30, 101, 10), 10**3, 10**6, 10**9]
    for kind, purpose in (("number", FormatPurpose.CARDINAL), ("ordinal", FormatPurpose.ORDINAL)):
        yield kind, [spell(number, purpose).text.split()[-1] for number in numbers]
    for language in LANGUAGES:
        locale: Any = Locale(language)
        # Other languages' short forms are too often plain words of English.
        for width in ("wide", "abbreviated") if language == "en" else ("wide",):
            yield "month", list(locale.months["format"][width].values())
            yield "weekday", list(locale.days["format"][width].values())
        units = locale._data["unit_patterns"]
        for period in _PERIODS:
            yield "period", _unit_names(units[f"duration-{period}"], ("long",))
        if language == "en":
            yield "time of day", [name.split()[-1] for name in locale.day_periods["format"]["wide"].values()]
            for name, unit in units.items():
                if name.startswith(_MEASURES):
                    yield "unit", _unit_names(unit, ("long", "short"))
        yield "country", [name for code, name in locale.territories.items() if code.isalpha()]
    yield "region", [region.name for region in pycountry.subdivisions if len(region.name) > 3]


def _unit_names(unit: Any, widths: tuple[str, ...]) -> list[str]:
    patterns = [pattern for width in widths for pattern in unit.get(width, {}).values()]
    return [pattern.replace("{0}", "").strip() for pattern in patterns if isinstance(pattern, str)]
