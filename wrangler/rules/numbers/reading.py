"""The numbers that a row holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from wrangler.rules.column import Column
from wrangler.rules.numbers.numerals import SCALES, from_letters, from_roman, from_words
from wrangler.rules.terms import Term, cells, nth, nth_bits, quoted
from wrangler.rules.text.patterns import CURRENCY, NUMBER, signs
from wrangler.task import Input

EITHER_MARK = "the comma or point could be a decimal mark or a separator"

_DIGITS = r"\d{1,3}(?:[ \xa0\u202f'’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_AMOUNT = re.compile(rf"((?<![\w)])[-−]{CURRENCY}?)?({_DIGITS})([eE][-+]?0*\d\d?(?!\d))?")
_PRICE = re.compile(rf"{CURRENCY}\s?(?:{_DIGITS})|(?<![\d.,])(?:{_DIGITS})\s?{CURRENCY}")
_PLAIN = re.compile(r"\d+(?:\.\d\d?|\.\d{4,})?")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}")
_AMBIGUOUS = r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)"
_POWERS = SCALES | {"k": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "t": 12, "lakh": 5, "crore": 7}
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}


def to_decimal(digits: str, mark: str) -> Decimal | None:
    """Read digits and separators. The decimal `mark` matters only in a form like 1,234."""
    if len(digits) > 40:
        return None
    if _PLAIN.fullmatch(digits):
        return Decimal(digits)
    digits = re.sub(r"[^\d.,]", "", digits)
    at = max(digits.rfind("."), digits.rfind(","))
    if at < 0:
        return Decimal(digits)
    whole, last, fraction = digits[:at], digits[at], digits[at + 1 :]
    if last in whole or (last != mark and re.fullmatch(_AMBIGUOUS, digits)):
        whole, fraction = digits, ""
    if whole and not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        return None
    return Decimal(f"{whole.replace('.', '').replace(',', '') or 0}.{fraction}")


def _value(parts: Sequence[str], mark: str) -> Decimal | None:
    sign, digits, exponent = parts
    value = to_decimal(digits, mark)
    if value is not None and exponent:
        value = value.scaleb(int(exponent[1:]))
    return value.copy_negate() if value and sign else value


def amount(text: str, mark: str = ".", index: int = 0) -> Decimal | None:
    found = _AMOUNT.findall(text)
    return _value(found[index], mark) if -len(found) <= index < len(found) else None


def _price(text: str, mark: str) -> Decimal | None:
    match = _PRICE.search(text)
    return amount(match[0] if match else text, mark)


def _accounted(text: str, mark: str) -> Decimal | None:
    """Read an amount as reports write it: (5) and 5- are negative, and 5K is 5000."""
    match = _AMOUNT.search(text)
    if not match or (value := _value(match.groups(""), mark)) is None:
        return None
    scale = re.match(r"\s*([a-z]+)", text[match.end() :].lower())
    value = value.scaleb(_POWERS.get(scale[1], 0) if scale else 0)
    return -value if re.search(r"^\W*\(.*\)$|\d-$", text) else value


def _fraction(text: str) -> Decimal | None:
    match = re.search(r"(-)?(?:(\d{1,9})[ -])?(\d{1,9})\s?[/⁄]\s?([1-9]\d{0,8})", text)
    if not match:
        return amount(text)
    value = Decimal(match[2] or 0) + Decimal(match[3]) / Decimal(match[4])
    return -value if match[1] else value


def _sixtieths(text: str) -> Decimal | None:
    """Read hours or degrees, with their minutes and seconds."""
    parts = re.findall(r"\d{1,9}(?:\.\d+)?", text)
    if not 1 < len(parts) < 4:
        return None
    value = sum((Decimal(part) * 60 ** (2 - place) for place, part in enumerate(parts)), Decimal(0)) / 3600
    return -value if re.search(r"^[-SW]|[SW]$", text) else value


def _duration(text: str) -> Decimal | None:
    if re.fullmatch(r"\d{1,9}(?::\d\d?){1,2}(?:\.\d+)?", text):
        parts = [(part, 60**place) for place, part in enumerate(reversed(text.split(":")))]
    else:
        parts = [
            (n, _SECONDS[unit]) for n, unit in re.findall(r"(\d{1,9}(?:\.\d+)?)\s*([wdhms])", text.lower())
        ]
    return sum((Decimal(part) * seconds for part, seconds in parts), Decimal(0)) if parts else None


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


def _of_all(summary: Callable[[list[Decimal]], Decimal], text: str) -> Decimal | None:
    found = [Decimal(number) for number in re.findall(r"(?:(?<!\w)-)?\d{1,20}(?:\.\d+)?", text)]
    return summary(found) if found else None


def _total(numbers: list[Decimal]) -> Decimal:
    return sum(numbers, Decimal(0))


_SUMMARIES: tuple[tuple[Callable[[list[Decimal]], Decimal], str], ...] = (
    (_total, "sum"),
    (lambda numbers: _total(numbers) / len(numbers), "mean"),
    (max, "largest"),
    (min, "smallest"),
)
_WHOLE_NUMBERS: tuple[tuple[Callable[[str], int | None], str, float], ...] = (
    (from_roman, "{} read as a Roman numeral", 2),
    (from_words, "the number spelled out in {}", 2),
    (from_letters, "the column number of {}", 6),
    (_address, "{} as one number", 5),
    (partial(_in_base, 2, slice(None)), "{} read as binary", 4),
    (partial(_in_base, 8, slice(None)), "{} read as octal", 7),
    (partial(_in_base, 16, slice(None)), "{} read as hexadecimal", 5),
    (len, "the length of {}", 5),
    (lambda text: len(text.split()), "the number of words in {}", 5),
    (lambda text: ord(text) if len(text) == 1 else None, "the character code of {}", 6),
)


def _marks(column: Column, index: int) -> Iterator[tuple[str, float, bool]]:
    """Yield each possible decimal mark of a column, its price, and whether the column leaves it in doubt."""
    if not column.find(index, _AMBIGUOUS, limit=1):
        yield ".", 0.0, False
        return
    points, commas = (
        len(
            column.find(index, rf"\d[{mark}](?:\d\d?|\d{{4,}})(?![\d.,])|\d[{other}]\d{{3}}[.,]\d", limit=500)
        )
        for mark, other in (".,", ",.")
    )
    mixed = min(points, commas) > 0.05 * (points + commas)
    yield ".", 7 * commas / (points + commas + 0.1), mixed
    yield ",", 7 * (points + 0.05) / (points + commas + 0.1), mixed
    if mixed:
        yield "", 2.0, mixed


def _ambiguity(index: int, row: Input) -> int:
    return bool(re.search(_AMBIGUOUS, row[index]))


def numbers_in(column: Column, rows: Sequence[Input], parts: Sequence[Term[str]]) -> Iterator[Term[Decimal]]:
    """Yield the ways to read a number from the rows' cells, or from the given parts of them."""
    for index, cell in enumerate(cells(column.width)):
        texts = [row[index] for row in rows]
        most = min(len(_AMOUNT.findall(text)) for text in texts)
        for mark, bits, mixed in _marks(column, index) if most else ():
            for term in _amounts(cell, mark, most):
                marked = term.sharing(f"decimal mark {mark}", bits)
                yield marked.risking(EITHER_MARK, partial(_ambiguity, index)) if mixed else marked
        yield from _other_readings(cell, texts)
    for part in parts:
        yield part.then(amount, "{}", 0.5, "number")
    if column.width > 2:
        whole_row: Term[str] = Term(" ".join, "the inputs", 0)
        for summary, name in _SUMMARIES:
            yield whole_row.then(partial(_of_all, summary), f"the {name} of {{}}", 4, "arithmetic")


def _amounts(cell: Term[str], mark: str, most: int) -> Iterator[Term[Decimal]]:
    words = " (with a decimal comma)" if mark == "," else ""
    for index in range(-min(most, 2), min(most, 4)):
        which = "the number" if most == 1 and index == 0 else f"the {nth(index)} number"
        bits = 1.5 + nth_bits(index) + (index < 0)
        read = partial(amount, mark=mark, index=index)
        yield cell.then(read, f"{which} in {{}}{words}", bits, "number", [NUMBER])
    yield cell.then(partial(_price, mark=mark), f"the price in {{}}{words}", 2.5, "number", [NUMBER])
    yield cell.then(
        partial(_accounted, mark=mark), f"the full amount in {{}}{words}", 3.5, "number", [NUMBER]
    )


def _other_readings(cell: Term[str], texts: Sequence[str]) -> Iterator[Term[Decimal]]:
    yield cell.then(_fraction, "the fraction in {}", 4.5, "arithmetic")
    yield cell.then(_duration, "the seconds in {}", 4, "arithmetic")
    yield cell.then(_sixtieths, "{} with its minutes and seconds as a fraction", 4.5, "arithmetic")
    for summary, name in _SUMMARIES:
        yield cell.then(partial(_of_all, summary), f"the {name} of the numbers in {{}}", 6, "arithmetic")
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
    return text.count(sign) + 1
