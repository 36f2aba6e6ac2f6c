"""The forms of a number that are more than digits: words, numerals, 1.2K, 5'11" and the like."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product

from wrangler.rules.numbers.numerals import SPELLED_LANGUAGES, to_letters, to_roman, to_words
from wrangler.rules.numbers.writing import ALL, Style, rounded
from wrangler.rules.terms import Term, ordinal
from wrangler.rules.text.patterns import CURRENCY

_COMPASS = str.split("N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW")
_PER_INCH = {"inches": "1", "centimetres": "2.54", "metres": "0.0254"}


def _scientific(decimals: int, trim: bool, letter: str, plus: str, width: int, value: Decimal) -> str:
    value = rounded(value, decimals - value.adjusted())
    exponent = value.adjusted() if value else 0
    mantissa = Style(0 if trim else decimals, decimals).write(value.scaleb(-exponent))
    return f"{mantissa}{letter}{'-' if exponent < 0 else plus}{abs(exponent):0{width}}"


def _compact(base: int, units: Sequence[str], gap: str, style: Style, value: Decimal) -> str:
    power = 0
    while power < len(units) - 1 and abs(rounded(value, style.most or 0)) >= base:
        value, power = value / base, power + 1
    return ((style if power else Style()).write(value) + gap + units[power]).strip()


def _as_fraction(mixed: bool, value: Decimal) -> str:
    fraction = Fraction(value).limit_denominator(128)
    whole, part = divmod(abs(fraction), 1)
    return f"{'-' * (fraction < 0)}{whole} {part}" if mixed and whole and part else str(fraction)


def _of_whole(write: Callable[[int], str | None], value: Decimal) -> str | None:
    return write(int(value)) if value == int(value) else None


def _in_base(form: str, number: int) -> str:
    return format(number, form)


_WHOLE_FORMS: tuple[tuple[Callable[[int], str | None], str, float], ...] = (
    (ordinal, "as an ordinal", 3),
    (
        lambda year: str(year + (2000 if year < 40 else 1900)) if 0 <= year < 100 else None,
        "as a full year",
        7,
    ),
    (to_roman, "in Roman numerals", 4),
    (to_letters, "as column letters", 7),
    (partial(_in_base, "x"), "in hexadecimal", 5),
    (partial(_in_base, "02x"), "as a hexadecimal byte", 4.5),
    (partial(_in_base, "b"), "in binary", 5),
    (partial(_in_base, "08b"), "as a binary byte", 6),
    (partial(_in_base, "o"), "in octal", 7),
    (lambda number: chr(number) if 31 < number < 0xD800 else None, "as a character", 8),
    (lambda n: ".".join(map(str, n.to_bytes(4))) if 0 <= n < 1 << 32 else None, "as an IP address", 6),
)
_UNITS = (
    (1000, ("", "K", "M", "B", "T")),
    (1000, ("", "k", "M", "G", "T")),
    (1000, ("", "thousand", "million", "billion", "trillion")),
    (1000, ("B", "KB", "MB", "GB", "TB")),
    (1024, ("B", "KB", "MB", "GB", "TB")),
    (1024, ("B", "KiB", "MiB", "GiB", "TiB")),
)


def other_forms(number: Term[Decimal], outputs: Sequence[str], wide: bool) -> Iterator[Term[str]]:
    """Yield the number in the forms that are not plain digits, where the outputs hint at them."""
    text = "\n".join(outputs)
    forms = list(_WHOLE_FORMS)
    if re.search(r"(?i)one|tw[oe]|th[ir]|f[oi][urvf]|six|seven|eigh|nin|ten|second", text) and wide:
        for style in ("numbering", "cardinal-verbose", "ordinal"):
            spell = partial(to_words, language="en", style=f"spellout-{style}")
            forms.append((spell, "in words", 3))
            forms.append((partial(_unhyphenated, spell), "in words", 4))
    if wide and not re.search(r"\d", text):
        forms += [
            (partial(to_words, language=code), f"in words ({code})", 6) for code in SPELLED_LANGUAGES[1:]
        ]
    for write, words, bits in forms:
        yield number.then(partial(_of_whole, write), "{} " + words, bits, "number")
    if found := re.findall(r"\d(?:\.(\d+))?([eE]| ?[x×*] ?10\^)([-+]?)(\d+)", text):
        decimals, width = max(len(each[0]) for each in found), min(len(each[3]) for each in found)
        for (places, trim), plus in product([(decimals, False), (decimals, True), (ALL, True)], ["+", ""]):
            science = partial(_scientific, places, trim, found[0][1], plus, width)
            yield number.then(science, "{} in scientific notation", 4 + trim, "number")
    if found := re.findall(r"\d(?:\.(\d+))?( ?)(?:[kKMGBT]|thou|[mb]illion)", text):
        decimals = max(len(each[0]) for each in found)
        for (base, units), fewest in product(_UNITS, (decimals, 0)):
            compact = partial(_compact, base, units, found[0][1], Style(fewest, decimals))
            yield number.then(compact, f"{{}} in {', '.join(units[1:4])}", 6, "arithmetic")
    yield from _signed_forms(number, text)
    if set(outputs) <= set(_COMPASS):
        for points in (4, 8, 16):
            yield number.then(
                partial(_compass_point, points),
                f"the nearest of {points} compass points to {{}}",
                6,
                "arithmetic",
            )
    for gap in re.findall(r"(?m)^[2-8](['′’-] ?| ?(?:ft|feet)\.? )\d", text)[:1]:
        for unit, size in _PER_INCH.items():
            write = partial(_in_feet, Decimal(size), gap)
            yield number.then(write, f"{{}}, taken as {unit}, in feet and inches", 5, "arithmetic")
    for mixed in (True, False) if "/" in text else ():
        yield number.then(partial(_as_fraction, mixed), "{} as a fraction", 6, "arithmetic")


def _signed_forms(number: Term[Decimal], text: str) -> Iterator[Term[str]]:
    """Yield the forms that show a sign without a minus, and the grouping of digits that India uses."""
    shown = set(re.findall(r"(?<![A-Za-z])[NSEW](?![A-Za-z])", text))
    for letters in (pair for pair in ("NS", "EW") if shown.issuperset(pair)):
        words = f"{letters[0]} or {letters[1]} by the sign of {{}}"
        yield number.then(partial(_by_sign, letters), words, 1, "number")
    for currency, digits, tail in re.findall(rf"\(({CURRENCY}?)([\d,]+)(?:\.(\d+))?\)", text)[:1]:
        for separator in dict.fromkeys([",", "," * ("," in digits)]):
            style = Style(len(tail), len(tail), separator=separator)
            words = style.words() + ", in brackets if negative"
            yield number.then(partial(_accounting, currency, style), words, 6, "number")
    for tail in re.findall(r"\d,\d\d,\d{3}(?:\.(\d+))?", text)[:1]:
        style = Style(len(tail), len(tail))
        yield number.then(partial(_in_lakhs, style), style.words() + ", grouped in lakhs", 5, "number")


def _compass_point(points: int, degrees: Decimal) -> str:
    return _COMPASS[:: 16 // points][int(rounded(degrees * points / 360, 0)) % points]


def _in_feet(per_inch: Decimal, gap: str, length: Decimal) -> str:
    return gap.join(map(str, divmod(int(rounded(length / per_inch, 0)), 12)))


def _by_sign(letters: str, value: Decimal) -> str:
    return letters[value < 0]


def _accounting(currency: str, style: Style, value: Decimal) -> str:
    text = currency + style.write(abs(value))
    return f"({text})" if value < 0 else text


def _in_lakhs(style: Style, value: Decimal) -> str:
    whole, point, tail = style.write(value).partition(".")
    return re.sub(r"(?<=\d)(?=(?:\d\d)*\d{3}$)", ",", whole) + point + tail


def _unhyphenated(spell: Callable[[int], str | None], number: int) -> str | None:
    return (spell(number) or "").replace("-", " ") or None
