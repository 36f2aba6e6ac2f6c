"""Whole numbers that a text stands for in another notation, and counts of what it holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from wrangler.rules.numbers.numerals import from_letters, from_roman, from_words
from wrangler.rules.terms import Term, quoted
from wrangler.rules.text.patterns import signs


def _feet_and_inches(text: str) -> int | None:
    match = re.fullmatch(r"([3-7])[- ](0?\d|1[01])", text)
    return 12 * int(match[1]) + int(match[2]) if match else None


def _clock_minutes(text: str) -> int | None:
    match = re.fullmatch(r"(?:([01]?\d|2[0-4])(?=\d\d))?([0-5]?\d)", text)
    return 60 * int(match[1] or 0) + int(match[2]) if match else None


def _in_base(base: int, part: slice, text: str) -> int | None:
    try:
        return int(text.removeprefix("#")[part], base) if len(text) <= 64 else None
    except ValueError:
        return None


def _address(text: str) -> int | None:
    octets = re.fullmatch(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})", text)
    return (
        sum(int(octet) << 8 * (3 - place) for place, octet in enumerate(octets.groups())) if octets else None
    )


_WHOLE_NUMBERS: tuple[tuple[Callable[[str], int | None], str, float], ...] = (
    (from_roman, "{} read as a Roman numeral", 2),
    (from_words, "the number spelled out in {}", 2),
    (from_letters, "the column number of {}", 6),
    (_address, "{} as one number", 5),
    (partial(_in_base, 2, slice(None)), "{} read as binary", 4),
    (partial(_in_base, 8, slice(None)), "{} read as octal", 7),
    (partial(_in_base, 16, slice(None)), "{} read as hexadecimal", 5),
    (_feet_and_inches, "the feet and inches in {} in inches", 4),
    (_clock_minutes, "the minutes from midnight to {}", 7),
    (lambda text: sum(map(int, re.findall(r"\d", text))) or None, "the sum of the digits of {}", 8),
    (lambda text: sum(map(str.isalnum, text)), "the number of letters and digits in {}", 7),
    (len, "the length of {}", 5),
    (lambda text: len(text.split()), "the number of words in {}", 5),
    (lambda text: ord(text) if len(text) == 1 else None, "the character code of {}", 6),
)


def whole_numbers(cell: Term[str], texts: Sequence[str]) -> Iterator[Term[Decimal]]:
    readings = list(_WHOLE_NUMBERS)
    if all(re.fullmatch(r"#?[0-9a-fA-F]{6,8}", text) for text in texts):
        for pair in range(3):
            readings.append(
                (partial(_in_base, 16, slice(2 * pair, 2 * pair + 2)), f"byte {pair + 1} of {{}}", 3)
            )
    for sign in signs(texts)[:3]:
        readings.append(
            (partial(_count_parts, sign), f"the number of {quoted(sign)}-separated parts in {{}}", 6)
        )
    for read, words, bits in readings:
        yield cell.then(read, words, bits, "arithmetic").then(Decimal, "{}", 0)


def _count_parts(sign: str, text: str) -> int:
    return text.count(sign) + bool(text)
