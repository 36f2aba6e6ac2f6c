"""The ways that a number is written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import cache
from itertools import product
from typing import NamedTuple

from wrangler.rules.terms import quoted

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
    # Examples that all have two decimals or more are unlikely to have had their last zeros dropped.
    fixed = len(values) > 1 and fewest == most > 1
    yield Style(), 6.0 if fixed else 0.5
    yield Style(most=None), 0.5 if fixed else 1.0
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
