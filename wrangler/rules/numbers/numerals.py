"""Numbers written without decimal digits: in words, in Roman numerals, or as column letters."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_ROMAN = dict(
    zip(
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1],
        strict=True,
    )
)
SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
SPELLED_LANGUAGES = ("en", "fr", "de", "es", "it", "pt", "nl", "sv", "no", "da", "pl", "ru")


def to_roman(number: int) -> str | None:
    if not 0 < number < 4000:
        return None
    text = ""
    for numeral, value in _ROMAN.items():
        times, number = divmod(number, value)
        text += numeral * times
    return text


def from_roman(text: str) -> int | None:
    number = sum(_ROMAN[numeral] for numeral in re.findall("CM|CD|XC|XL|IX|IV|[MDCLXVI]", text.upper()))
    return number if to_roman(number) == text.upper() else None


def to_letters(number: int) -> str | None:
    text = ""
    while 0 < number < 20_000:
        number, letter = divmod(number - 1, 26)
        text = chr(ord("A") + letter) + text
    return text or None


def from_letters(text: str) -> int | None:
    if not re.fullmatch("[A-Za-z]{1,3}", text):
        return None
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(text.upper())))


@cache
def _engine(language: str) -> RbnfEngine:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)


@lru_cache(maxsize=4096)
def to_words(number: int, language: str = "en", style: str = "spellout-numbering") -> str | None:
    if abs(number) >= 10**15:
        return None
    return _engine(language).format_number(number, ruleset_names=[style]).text.replace("\xad", "")


def spellings(number: int, language: str) -> list[str]:
    """Return every cardinal and ordinal form of a number."""
    engine = _engine(language)
    styles = [name for name in engine.rulesets if name.startswith(("spellout-cardinal", "spellout-ordinal"))]
    return list(engine.format_number(number, ruleset_names=styles).text_by_ruleset.values())


@cache
def _english() -> dict[str, int]:
    return {word: number for number in [*range(20), *range(20, 100, 10)] for word in spellings(number, "en")}


def from_words(text: str) -> int | None:
    if not re.match(r"(?i)(?:ze|on|tw|th|f[oi]|s[ei]|e[il]|ni|te|minus)[a-z ,-]+$", text):
        return None
    total, group, sign = 0, 0, 1
    for word in re.findall("[a-z]+", text.lower()):
        if word in SCALES:
            total, group = total + group * 10 ** SCALES[word], 0
        elif word == "hundred":
            group *= 100
        elif word == "minus":
            sign = -1
        elif word in _english():
            group += _english()[word]
        elif word != "and":
            return None
    return sign * (total + group)
