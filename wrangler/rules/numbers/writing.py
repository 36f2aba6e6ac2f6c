"""The ways that a number is written."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from wrangler.rules.numbers.numerals import SPELLED_LANGUAGES, to_letters, to_roman, to_words
from wrangler.rules.terms import Term, ordinal, quoted
from wrangler.rules.text.patterns import CURRENCY

_WIDE = Context(prec=200)
ALL = 12
"""This many decimals counts as all of them."""
_ROUNDINGS = {
    ROUND_HALF_UP: ("", 0.0),
    ROUND_HALF_EVEN: (", halves to even", 4.0),
    ROUND_DOWN: (", cut short", 3.0),
    ROUND_FLOOR: (", rounded down", 3.5),
    ROUND_CEILING: (", rounded up", 4.0),
}
_SEPARATORS = (
    ("", ".", 0),
    (",", ".", 1.5),
    ("", ",", 3),
    (".", ",", 4),
    (" ", ",", 5),
    (" ", ".", 6),
    ("'", ".", 7),
)


def rounded(value: Decimal, decimals: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return value.quantize(_last_digit(decimals), rounding, _WIDE)


@cache
def _last_digit(decimals: int) -> Decimal:
    return Decimal(1).scaleb(-decimals)


class Style(NamedTuple):
    fewest: int = 0
    most: int | None = ALL
    """The range of decimals. None keeps those of the input, zeros too."""
    rounding: str = ROUND_HALF_UP
    width: int = 1
    separator: str = ""
    mark: str = "."
    significant: int = 0
    plus: str = ""

    def write(self, value: Decimal) -> str:
        if self.significant:
            value = rounded(value, self.significant - 1 - value.adjusted())
        elif self.most is not None:
            value = rounded(value, self.most, self.rounding)
        whole, _, fraction = format(value.copy_abs(), ",f" if self.separator else "f").partition(".")
        if self.most is not None:
            fraction = fraction.rstrip("0").ljust(self.fewest, "0")
        whole = whole.replace(",", self.separator).zfill(self.width)
        sign = "-" if value < 0 else self.plus if value else ""
        return sign + whole + (self.mark + fraction if fraction else "")

    def words(self) -> str:
        words = "{}"
        if self.significant:
            words += f" to {self.significant} significant digits"
        elif self.most == 0:
            words += " as a whole number"
        elif self.most is not None and self.most < ALL:
            limit = "" if self.fewest == self.most else "at most "
            words += f" to {limit}{self.most} decimal{'s' * (self.most != 1)}"
        words += _ROUNDINGS[self.rounding][0]
        words += f", padded to {self.width} digits" * (self.width > 1)
        words += f", with {quoted(self.separator)} between thousands" * bool(self.separator)
        words += ", with its plus sign" * bool(self.plus)
        return words + ", with a decimal comma" * (self.mark == "," and self.most != 0)


class Written(NamedTuple):
    """The numbers that the outputs continue with, and the styles that they could be in."""

    texts: tuple[str, ...]
    values: tuple[Decimal, ...]
    slack: tuple[Decimal, ...]
    """How far from each value the number may have been before it was rounded."""
    styles: list[tuple[Style, float]]

    def near(self, numbers: Iterable[Decimal | None]) -> bool:
        for number, value, slack in zip(numbers, self.values, self.slack, strict=True):
            if number is None or abs(number - value) >= slack:
                return False
        return True


def written(rests: Sequence[str], after_colon: bool) -> list[Written]:
    found: dict[tuple[tuple[str, ...], tuple[Decimal, ...]], Written] = {}
    for separator, mark, bits in _SEPARATORS:
        groups = rf"\d{{1,3}}(?:[{separator}]\d{{3}})+(?!\d)|" if separator else ""
        matches = [re.match(rf"([-+]?)({groups}\d{{1,30}})(?:[{mark}](\d{{1,30}}))?", rest) for rest in rests]
        parts = [match.groups("") for match in matches if match]
        if len(parts) < len(rests):
            return []
        texts = tuple(match[0] for match in matches if match)
        values = tuple(Decimal(f"{sign}{whole.replace(separator, '')}.{tail}") for sign, whole, tail in parts)
        decimals = [len(tail) for _, _, tail in parts]
        wholes = [whole for _, whole, _ in parts]
        padded = [len(whole) for whole in wholes if len(whole) > 1 and int(whole[0]) == 0]
        widths = [(padded[0], 1.5)] if padded else [(1, 0)]
        if after_colon and not padded and {len(whole) for whole in wholes} == {2}:
            widths = [(2, 0), (1, 3)]  # minutes and seconds
        goal = Written(texts, values, _slack(values, max(decimals)), [])
        styles = found.setdefault((texts, values), goal).styles
        plus = "+" * any(sign == "+" for sign, _, _ in parts)
        for (style, style_bits), (width, width_bits) in product(_precisions(decimals, values), widths):
            style = style._replace(width=width, separator=separator, mark=mark, plus=plus)
            if len(styles) < 60:
                styles.append((style, bits + style_bits + width_bits + 2 * len(plus)))
    return list(found.values())


def significant_digits(values: Sequence[Decimal]) -> int:
    return max(len(value.normalize(_WIDE).as_tuple().digits) for value in values)


def _slack(values: Sequence[Decimal], decimals: int) -> tuple[Decimal, ...]:
    digits = significant_digits(values)
    return tuple(
        _last_digit(min(decimals, digits - 1 - value.adjusted()) if decimals > 1 and value else decimals)
        for value in values
    )


def _precisions(decimals: list[int], values: Sequence[Decimal]) -> Iterator[tuple[Style, float]]:
    fewest, most = min(decimals), max(decimals)
    yield Style(), 0.5
    yield Style(most=None), 1.0
    for rounding, (_, bits) in _ROUNDINGS.items():
        yield Style(fewest, most, rounding), bits + (1 if fewest == most else 2)
    if fewest:
        yield Style(0, most), 3 if fewest == most else 1.5
        yield Style(fewest), 4
    if most:
        yield Style(min(fewest, 1), most + 1), 4.5
        # Spreadsheets and statistics programs write 15 digits.
        digits = significant_digits(values)
        yield Style(significant=digits), 0.5 if digits == 15 else 5
    if most and (fewest == 1 or most > ALL):
        yield Style(1, 20), 4
        yield Style(0, 20), 4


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
    for mixed in (True, False) if "/" in text else ():
        yield number.then(partial(_as_fraction, mixed), "{} as a fraction", 6, "arithmetic")


def _signed_forms(number: Term[Decimal], text: str) -> Iterator[Term[str]]:
    """Yield the forms that show a sign without a minus, and the grouping of digits that India uses."""
    for letters in ("NS", "EW") if re.search(r"\d", text) and re.search(r"[NSEW](?![A-Za-z])", text) else ():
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
