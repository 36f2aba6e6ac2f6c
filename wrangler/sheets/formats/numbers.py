"""One section of a number format, such as #,##0.00 or (000) 000-0000."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache

from wrangler.sheets.cells import cell_text
from wrangler.sheets.formats.tokens import Section, Token

_DIGITS = ("0", "#", "?")
_PADDING = {"0": "0", "#": "", "?": ""}
_MOST_ADDED = 30
_EXACT = Context(prec=800, rounding=ROUND_HALF_UP)


class NumberPattern:
    def __init__(self, section: Section) -> None:
        self._tokens: list[Token] = []
        self._is_grouped = False
        self._power = 2 * sum(token.symbol == "%" for token in section.tokens)
        for at, token in enumerate(section.tokens):
            if token.symbol != "," or not self._tokens or self._tokens[-1].symbol not in (*_DIGITS, "."):
                self._tokens.append(token)
            elif _count(section.tokens[at + 1 : at + 2]):
                self._is_grouped = True
            else:
                self._power -= 3
        self._is_general = any(token.symbol in ("general", "@") for token in self._tokens)
        mantissa, self._exponent = _cut(self._tokens, "e+", "e-")
        self._whole, self._decimals = _cut(mantissa, ".")
        self._above, self._below = _cut(self._tokens, "/")
        self._is_fraction = bool(self._below and _count(self._above[-1:]))
        self._has_digits, self._places = bool(_count(mantissa)), _count(self._decimals)
        self._section, self._with_more_places = section, cache(self._add_places)

    def show(self, value: float) -> str:
        sign = "-" if value < 0 else ""
        if _count(self._below) and not self._is_fraction:
            return cell_text(value)
        if self._is_general:
            plain = cell_text(abs(value))
            return sign + "".join(
                plain if token.symbol in ("general", "@") else token.text for token in self._tokens
            )
        size = Decimal(f"{abs(value):.15g}").scaleb(self._power)
        if self._is_fraction:
            return sign + self._show_fraction(Fraction(size))
        suffix = ""
        if self._exponent:
            size, suffix = self._split_exponent(size)
        size = self._round(size)
        whole, _, decimals = f"{size:f}".partition(".")
        text = _fill(self._whole, whole.lstrip("0"), self._is_grouped, bool(self._decimals))
        return (sign if size else "") + text + self._fill_decimals(decimals) + suffix

    def show_all(self, value: float) -> str | None:
        """None if no digit is hidden, and empty if only the plain number can show them all."""
        if self._is_general or not self._has_digits:
            return None
        size = Decimal(f"{abs(value):.15g}").scaleb(self._power)
        if self._is_fraction:
            return None if math.isclose(self.parse(self.show(value)) or 0, abs(value), rel_tol=1e-14) else ""
        if self._exponent:
            size = self._split_exponent(size)[0]
        missing = -int(size.normalize(_EXACT).as_tuple().exponent) - self._places
        if missing <= 0:
            return None
        return "" if missing > _MOST_ADDED else self._with_more_places(missing).show(value)

    def _add_places(self, count: int) -> NumberPattern:
        tokens = self._section.tokens
        mantissa = _cut(tokens, "e+", "e-")[0]
        end = max((at + 1 for at, token in enumerate(mantissa) if token.symbol in (*_DIGITS, ".")), default=0)
        added = [Token(symbol, symbol) for symbol in "." * (not self._decimals) + "#" * count]
        return NumberPattern(Section([*tokens[:end], *added, *tokens[end:]]))

    def parse(self, text: str) -> float | None:
        """The size of the number that `text` may stand for. The caller checks it by showing it."""
        if self._is_fraction:
            found = re.search(r"(?:(\d+) )?(\d+)/([1-9]\d*)", text)
            if found:
                return int(found[1] or 0) + int(found[2]) / int(found[3])
        for token in self._tokens:
            if not token.symbol and re.search(r"[\d.]", token.text) and not self._is_fraction:
                text = text.replace(token.text, "", 1)
        found = re.search(r"(?<=[\d.])[eE][+-]?\d{1,3}", text)
        digits = re.sub(r"[^0-9.]", "", text[: found.start()] if found else text)
        if not re.fullmatch(r"\d+\.?\d*|\.\d+", digits):
            return None if digits else 0.0
        return float(Decimal(digits + (found[0] if found else "")).scaleb(-self._power))

    def _round(self, size: Decimal) -> Decimal:
        return size.quantize(Decimal(1).scaleb(-min(self._places, 100)), context=_EXACT)

    def _fill_decimals(self, digits: str) -> str:
        left = iter(digits.rstrip("0"))
        return "".join(
            next(left, _PADDING[token.symbol]) if token.symbol in _DIGITS else token.text
            for token in self._decimals
        )

    def _split_exponent(self, size: Decimal) -> tuple[Decimal, str]:
        """##0.0E+0 moves in steps of three, and 00.0E+0 keeps two digits before the point."""
        width = _count(self._whole)
        in_steps = any(token.symbol == "#" for token in self._whole)

        def exponent_of(number: Decimal) -> int:
            return number.adjusted() // width * width if in_steps else number.adjusted() - width + 1

        exponent = 0
        if size:
            exponent = exponent_of(self._round(size.scaleb(-exponent_of(size))).scaleb(exponent_of(size)))
        mark, *digits = self._exponent
        sign = "-" if exponent < 0 else "+" * (mark.symbol == "e+")
        return size.scaleb(-exponent), mark.text[0] + sign + _fill(digits, str(abs(exponent)))

    def _show_fraction(self, size: Fraction) -> str:
        before = list(self._above)
        while _count(before[-1:]):
            before.pop()
        below = "".join(token.text for token in self._below[1:])
        found = re.match(r"([1-9]\d*)|[0#?]*", below)
        assert found is not None
        whole, rest = divmod(size, 1) if _count(before) else (0, size)
        denominator = int(found[1] or rest.limit_denominator(max(10 ** len(found[0]) - 1, 1)).denominator)
        numerator = int(rest * denominator + Fraction(1, 2))
        suffix = below[found.end() :]
        if _count(before) and numerator in (0, denominator):
            return _fill(before, str(whole + bool(numerator)), self._is_grouped).rstrip() + suffix
        return _fill(before, str(whole or ""), self._is_grouped) + f"{numerator}/{denominator}{suffix}"


def _count(tokens: Sequence[Token]) -> int:
    return sum(token.symbol in _DIGITS for token in tokens)


def _cut(tokens: list[Token], *symbols: str) -> tuple[list[Token], list[Token]]:
    """Split before the first of `symbols`."""
    at = next((at for at, token in enumerate(tokens) if token.symbol in symbols), len(tokens))
    return tokens[:at], tokens[at:]


def _fill(tokens: Sequence[Token], digits: str, is_grouped: bool = False, has_decimals: bool = False) -> str:
    """Put digits into their places from the right. The first place takes all that are left."""
    pieces, places, written = [], _count(tokens), 0
    if has_decimals and not places:
        tokens, places = [*tokens, Token("#", "#")], 1
    for token in reversed(tokens):
        if token.symbol not in _DIGITS:
            pieces.append(token.text)
            continue
        places -= 1
        taken, digits = (digits[-1:], digits[:-1]) if places else (digits, "")
        for digit in reversed(taken or _PADDING[token.symbol]):
            pieces.append(digit + "," if is_grouped and written and written % 3 == 0 else digit)
            written += 1
    return "".join(reversed(pieces))
