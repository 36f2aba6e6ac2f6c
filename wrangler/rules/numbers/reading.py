"""The numbers that a row holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from unicodedata import normalize

from wrangler.rules.column import Column
from wrangler.rules.numbers.counts import whole_numbers
from wrangler.rules.numbers.durations import durations
from wrangler.rules.numbers.numerals import SCALES
from wrangler.rules.terms import Term, cells, nth, nth_bits, values
from wrangler.rules.text.patterns import CURRENCY, DATE, NUMBER
from wrangler.task import Input

EITHER_MARK = "the comma or point could be a decimal mark or a separator; type a row like this one"
BRACKETS = "the brackets may or may not mean a minus, and no example has them; type a row that does"

_DIGITS = r"\d{1,3}(?:[ \xa0\u202f'’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_AMOUNT = re.compile(rf"((?<![\w)])[-−]{CURRENCY}?)?({_DIGITS})([eE][-+]?0*\d\d?(?!\d))?")
_PRICE = re.compile(
    rf"(?:(?<!\S)[-−])?(?:{CURRENCY}\s?-?(?:{_DIGITS})|(?<![\d.,])(?:{_DIGITS})\s?{CURRENCY})"
)
_PLAIN = re.compile(r"\d+(?:\.\d\d?|\.\d{4,})?")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3}")
_AMBIGUOUS = r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)"
_SIGN = rf"\s*+(?:[A-Z]{{0,3}}{CURRENCY}|%)?\s*+"
_UNIT = rf"\s*+(?:[A-Z]{{0,3}}{CURRENCY}|%|[A-Za-z]{{1,3}}\b)?\s*+"
_BODY = rf"{_SIGN}(?:[A-Z]{{3}} )?(?:{_DIGITS}){_UNIT}"
_NEGATIVE = re.compile(rf"{_SIGN}(?:[-−–]{_BODY}|\({_BODY}\){_UNIT})|{_BODY}[-−]{_UNIT}(?<![A-Za-z])")
"""A whole cell that is negative in the way of accounts: -US$5, (5.00) or 5.00-."""
_LONE = re.compile(rf"{_SIGN}[-−+(]?{_BODY}[-)]?")
_POWERS = SCALES | {
    word: power
    for power, words in {
        3: "k th thou tsd 千",
        4: "万",
        5: "l lac lakh",
        6: "m mm mn mil mln mio",
        7: "cr crore",
        8: "億 亿",
        9: "b bn bil bln mrd",
        12: "t tn",
    }.items()
    for word in words.split()
}
_OPPOSITES = (
    (r"(?i)\d\s*CR\b", "a credit"),
    (r"(?i)\d\s*D[RB]\b", "a debit"),
    (r"(?i)\d\s*B\.?C\.?E?\b", "BC"),
)
_DEGREES = r"\d{1,3}[.°º:' -][^A-Za-z]*"
_HEMISPHERE = (
    rf"^[NSEW] ?{_DEGREES}$|^(?=\d+(?! ?[A-Za-z]|\d)){_DEGREES}(?:[NSEW]|(?i:north|south|east|west))$"
)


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
    whole, last, decimals = digits[:at], digits[at], digits[at + 1 :]
    if last in whole or (last != mark and re.fullmatch(_AMBIGUOUS, digits)):
        whole, decimals = digits, ""
    if whole and not whole.isdecimal() and not _GROUPED.fullmatch(whole):
        return None
    return Decimal(f"{whole.replace('.', '').replace(',', '') or 0}.{decimals}")


def _value(parts: Sequence[str], mark: str) -> Decimal | None:
    sign, digits, exponent = parts
    value = to_decimal(digits, mark)
    if value is not None and exponent:
        value = value.scaleb(int(exponent[1:]))
    return value.copy_negate() if value and sign else value


# Rivals read other numbers of the same text.
_numbers = lru_cache(maxsize=4096)(_AMOUNT.findall)


@lru_cache(maxsize=4096)
def amount(text: str, mark: str = ".", index: int = 0) -> Decimal | None:
    if len(text) <= 40 and index in (0, -1) and _PLAIN.fullmatch(text):
        return Decimal(text)
    found = _numbers(text)
    value = _value(found[index], mark) if -len(found) <= index < len(found) else None
    if value and len(found) == 1 and len(text) < 60 and _NEGATIVE.fullmatch(text):
        return value.copy_abs().copy_negate()
    return value


def amounts(text: str) -> list[Decimal]:
    return [value for parts in _AMOUNT.findall(text) if (value := _value(parts, ".")) is not None]


def lone_amount(text: str) -> Decimal | None:
    """Read a text that is an amount and nothing else."""
    return amount(text.strip()) if len(text) < 60 and _LONE.fullmatch(text.strip()) else None


def _free_amount(text: str, mark: str) -> Decimal | None:
    """Read the first number that is no part of a code such as A4."""
    return amount(re.sub(r"(?<![\d.,])[^\W\d]\w*", "x ", text), mark)


def _year(text: str) -> Decimal | None:
    match = re.search(r"(?<!\d)\d{4}(?!\d)", text)
    return match and Decimal(match[0])


def _unsigned(text: str, mark: str) -> Decimal | None:
    value = amount(text, mark)
    return value and value.copy_abs()


def _negative_if(marker: str, text: str, mark: str) -> Decimal | None:
    value = amount(text, mark)
    return -value if value and re.search(marker, text) else value


def _price(text: str, mark: str) -> Decimal | None:
    match = _PRICE.search(text)
    return amount(match[0] if match and not _LONE.fullmatch(text[:60]) else text, mark)


def _scaled(text: str, mark: str, index: int) -> Decimal | None:
    """Read an amount as reports write it: 5K is 5000."""
    value = amount(text, mark, index)
    if value is None:
        return None
    scale = re.match(r"\s*([a-z]+|[千万億亿])", text[list(_AMOUNT.finditer(text))[index].end() :].lower())
    word = scale[1] if scale else ""
    return value.scaleb(_POWERS.get(word.removesuffix("s") if len(word) > 3 else word, 0))


def fraction(text: str) -> Decimal | None:
    text = re.sub("[¼-¾⅐-⅞]", lambda sign: " " + normalize("NFKC", sign[0]), text)
    match = re.search(r"((?<!\S)-)?(?:(\d{1,9})(?:-| +))?(\d{1,9})\s?[/⁄]\s?([1-9]\d{0,8})", text)
    if not match:
        return amount(text)
    value = Decimal(match[2] or 0) + Decimal(match[3]) / Decimal(match[4])
    return -value if match[1] else value


def _sixtieths(text: str) -> Decimal | None:
    """Read hours or degrees, with their minutes and seconds."""
    parts = [Decimal(part) for part in re.findall(r"\d{1,9}(?:\.\d+)?", text)]
    if not 0 < len(parts) < 4:
        return None
    value = sum((part * Decimal(60) ** (len(parts) - 1 - n) for n, part in enumerate(parts)), Decimal(0))
    value /= Decimal(60) ** (len(parts) - 1)
    return -value if re.search(r"^[-−SW]|(?:[SW]|(?i:south|west))$", text) else value


def _coordinate(index: int, text: str) -> Decimal | None:
    """Read one half of a place such as 40°26′N 79°58′W."""
    halves = re.findall(r"[NSEW][^NSEW]+" if text[:1].isalpha() else r"\d[^NSEW]*[NSEW]", text[:80])
    return _sixtieths(halves[index]) if len(halves) == 2 else None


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


def _bare_brackets(index: int, row: Input) -> int:
    """Brackets round a whole number may be a note or a year; round money or decimals they are a sign."""
    return 2 if "(" in row[index] and re.fullmatch(r"\s*\(\d+\)\s*", row[index]) else 0


def numbers_in(column: Column, rows: Sequence[Input], parts: Sequence[Term[str]]) -> Iterator[Term[Decimal]]:
    """Yield the ways to read a number from the rows' cells, or from the given parts of them."""
    for index, cell in enumerate(cells(column.width)):
        texts = [row[index] for row in rows]
        most = min(len(_AMOUNT.findall(text)) for text in texts)
        if all(re.fullmatch(DATE, text.strip()) for text in texts):
            # A date is no amount, but its year may be.
            yield cell.then(_year, "the year in {}", 1.5, "number", [NUMBER])
            continue
        if all(re.search(_HEMISPHERE, text.strip()) for text in texts):
            yield cell.then(_sixtieths, "the degrees in {} (negative if south or west)", 1, "number")
            cell = cell.then(str, "{}", 4)
        brackets = partial(_bare_brackets, index)
        for mark, bits, mixed in _marks(column, index) if most else ():
            for term in (*_amounts(cell, mark, most), *_signed(cell, mark, column, index)):
                term = term.sharing(f"decimal mark {mark}", bits)
                term = term if any(map(brackets, column.examples)) else term.risking(BRACKETS, brackets)
                yield term.risking(EITHER_MARK, partial(_ambiguity, index)) if mixed else term
        yield from durations(cell, rows)
        yield from _other_readings(cell, texts)
    whole = [tuple(lone_amount(row[index]) for row in rows) for index in range(column.width)]
    for part in parts:
        # The digits alone are no rival to a cell that is all one amount: they would only lose its sign.
        if values(term := part.then(amount, "the number in {}", 0.5, "number"), rows) not in whole:
            yield term


def _amounts(cell: Term[str], mark: str, most: int) -> Iterator[Term[Decimal]]:
    def reading(read: Callable[..., Decimal | None], words: str, bits: float, **how: int) -> Term[Decimal]:
        words += " (with a decimal comma)" * (mark == ",")
        return cell.then(partial(read, mark=mark, **how), words, bits, "number", [NUMBER])

    for index in range(-min(most, 2), min(most, 4)):
        which = "the number" if most == 1 and index == 0 else f"the {nth(index)} number"
        bits = 1.5 + nth_bits(index) + (index < 0)
        yield reading(amount, f"{which} in {{}}", bits, index=index)
        if index in (0, 1):
            yield reading(
                _scaled, f"{which} in {{}} (any K or million multiplied out)", bits + 2, index=index
            )
    yield reading(_free_amount, "the first number in {} that is no part of a word", 2.5)
    yield reading(_price, "the price in {}", 2.5)


def _signed(cell: Term[str], mark: str, column: Column, index: int) -> Iterator[Term[Decimal]]:
    """Yield the readings of the other marks of a sign that the column has."""
    if column.find(index, r"^\W{0,3}\(.*\)$|\d-$", limit=1):
        yield cell.then(partial(_unsigned, mark=mark), "the number in {} without its sign", 4.5, "number")
    for marker, name in _OPPOSITES:
        if column.find(index, marker, limit=1):
            read = partial(_negative_if, marker, mark=mark)
            yield cell.then(read, f"the number in {{}} (negative if {name})", 1.5, "number")


def _other_readings(cell: Term[str], texts: Sequence[str]) -> Iterator[Term[Decimal]]:
    yield cell.then(fraction, "the fraction in {}", 4.5, "arithmetic")
    if any(len(re.findall(r"\d+(?:\.\d+)?", text)) > 1 for text in texts):
        yield cell.then(_sixtieths, "{} with its minutes and seconds as a fraction", 4.5, "arithmetic")
    for index, name in enumerate(("latitude", "longitude")):
        yield cell.then(partial(_coordinate, index), f"the {name} in {{}} in degrees", 2, "number")
    for summary, name in _SUMMARIES:
        yield cell.then(partial(_of_all, summary), f"the {name} of the numbers in {{}}", 6, "arithmetic")
    yield from whole_numbers(cell, texts)
