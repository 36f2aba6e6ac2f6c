"""The check digits of card, product and book numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

from wrangler.rules.terms import Term


def _luhn(digits: list[int]) -> str:
    doubled = (digit * weight for digit, weight in zip(digits[::-1], cycle((2, 1)), strict=False))
    return str(-sum(sum(divmod(part, 10)) for part in doubled) % 10)


def _barcode(digits: list[int]) -> str:
    return str(-sum(digit * weight for digit, weight in zip(digits[::-1], cycle((3, 1)), strict=False)) % 10)


def _modulo_11(digits: list[int]) -> str:
    return "0123456789X"[-sum(digit * weight for weight, digit in enumerate(digits[::-1], 2)) % 11]


_CHECKS: tuple[tuple[Callable[[list[int]], str], str], ...] = (
    (_luhn, "the Luhn check digit of {}"),
    (_barcode, "the barcode check digit of {}"),
    (_modulo_11, "the modulo 11 check digit of {}"),
    (lambda digits: _barcode([9, 7, 8, *digits[:9]]), "the check digit of {} as a 13-digit ISBN"),
    (lambda digits: _modulo_11(digits[3:12]), "the check digit of {} as a 10-digit ISBN"),
)


def _digits(text: str) -> list[int] | None:
    return list(map(int, re.findall(r"\d", text))) if re.fullmatch(r"\d[\d -]{3,30}[\dX]", text) else None


def check_digits(cell: Term[str], texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Term[str]]:
    """Yield the check digits that the outputs end with. Two examples would match one by chance."""
    codes = [digits for text in texts if (digits := _digits(text.strip()))]
    for check, words in _CHECKS if len(codes) == len(texts) > 2 else ():
        if all(output.endswith(check(digits)) for digits, output in zip(codes, outputs, strict=True)):
            yield cell.then(_digits, "{}", 0).then(check, words, 9, "arithmetic")
