"""Formulas over several of a row's numbers."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import combinations, permutations, product
from statistics import mean, median

import numpy as np

from wrangler.rules.numbers.arithmetic import Numbers, digit_bits
from wrangler.rules.numbers.reading import lone_amount
from wrangler.rules.terms import Term
from wrangler.task import Input

KIND = "arithmetic"
PAIRED = 5
_Operation = Callable[[Decimal, Decimal], Decimal]

_BASIC: tuple[tuple[_Operation, str, float, bool], ...] = (
    (operator.add, "{0} plus {1}", 2, False),
    (operator.mul, "{0} times {1}", 2, False),
    (operator.sub, "{0} minus {1}", 2.5, True),
    (operator.truediv, "{0} divided by {1}", 2.5, True),
)
"""Operations on two numbers: the step, its words, its price, and whether order matters."""
_SURCHARGES: tuple[tuple[_Operation, str, float, bool], ...] = (
    (lambda a, b: a * (1 + b / 100), "{0} plus {1} percent", 5, True),
    (lambda a, b: a * (1 - b / 100), "{0} less {1} percent", 5, True),
    (lambda a, b: a * (1 + b), "{0} raised by the share {1}", 5.5, True),
    (lambda a, b: a * (1 - b), "{0} lowered by the share {1}", 5.5, True),
)
_OTHERS: tuple[tuple[_Operation, str, float, bool], ...] = (
    (lambda a, b: (a + b) / 2, "the mean of {0} and {1}", 4, False),
    (lambda a, b: abs(a - b), "the gap between {0} and {1}", 4.5, False),
    (lambda a, b: max(a - b, Decimal(0)), "what {0} exceeds {1} by, if anything", 5.5, True),
    (max, "the larger of {0} and {1}", 4, False),
    (min, "the smaller of {0} and {1}", 4, False),
    (lambda a, b: (b - a) / a, "the relative change from {0} to {1}", 4, True),
    (lambda a, b: (a - b) / a, "the relative fall from {0} to {1}", 4, True),
    (lambda a, b: a / (a + b), "{0} as a share of its sum with {1}", 4, True),
    (lambda a, b: (a - b) / (a + b), "the lead of {0} over {1} as a share of their sum", 6, True),
    (lambda a, b: a / (1 - b / 100), "what {0} was before {1} percent was taken off", 7, True),
    (lambda a, b: a / (1 + b / 100), "what {0} was before {1} percent was added", 7, True),
    (lambda a, b: a / (b * b), "{0} divided by the square of {1}", 6, True),
    (lambda a, b: 703 * a / (b * b), "the body mass index of {0} pounds and {1} inches", 8, True),
    (lambda a, b: (a * a + b * b).sqrt(), "the hypotenuse of {0} and {1}", 8, False),
    (lambda a, b: a + b / 60, "{0} and {1} sixtieths", 6, True),
    (lambda a, b: 60 * a + b, "60 times {0}, plus {1}", 6, True),
    (lambda a, b: 12 * a + b, "12 times {0}, plus {1}", 6, True),
    (operator.mod, "the remainder of {0} divided by {1}", 7, True),
)


def bracketed(term: Term[Decimal]) -> Term[Decimal]:
    return replace(term, words=f"({term.words})")


def formulas(numbers: Sequence[Term[Decimal]], width: int) -> Iterator[Term[Decimal]]:
    """Yield the operations on two of the numbers and, in a row of more cells, the commonest on more."""
    for (first, left), (second, right) in permutations(enumerate(numbers[:PAIRED]), 2):
        for step, words, bits, ordered in _BASIC + _SURCHARGES + _OTHERS:
            if first > second and not ordered:
                continue
            pair = left.combine(right, step, words, bits, KIND)
            yield pair
            if width > 2 and bits < 3 and max(first, second) < 3 <= len(numbers):
                yield from _with_third(bracketed(pair), numbers[3 - first - second])
    if width > 3 and len(numbers) > 3:
        yield from _of_four(numbers[:4])


def reread(readings: Sequence[Sequence[Term[Decimal]]]) -> Iterator[Term[Decimal]]:
    """Yield the basic operations with one number read in a rival way, such as the last and not the first."""
    for (_, *rivals), (other, *_) in permutations(readings, 2):
        for rival, (step, words, bits, ordered) in product(rivals, _BASIC):
            yield rival.combine(other, step, words, bits, KIND)
            if ordered:
                yield other.combine(rival, step, words, bits, KIND)


def _with_third(pair: Term[Decimal], third: Term[Decimal]) -> Iterator[Term[Decimal]]:
    for step, words, bits, _ in _BASIC + _SURCHARGES:
        yield pair.combine(third, step, words, bits, KIND)
    for step, words, bits, _ in _BASIC[2:]:
        yield third.combine(pair, step, words, bits, KIND)


def _of_four(numbers: Sequence[Term[Decimal]]) -> Iterator[Term[Decimal]]:
    def pair(left: Term[Decimal], right: Term[Decimal], operation: int) -> Term[Decimal]:
        return bracketed(left.combine(right, *_BASIC[operation][:3], KIND))

    for a, b in combinations(numbers, 2):
        c, d = (number for number in numbers if number not in (a, b))
        for inner, outer in ((0, 3), (0, 2), (1, 0), (3, 2), (3, 3)):
            yield pair(a, b, inner).combine(pair(c, d, inner), *_BASIC[outer][:3], KIND)
    for order in ((0, 1, 2, 3), (1, 0, 3, 2)):
        a, b, c, d = (numbers[position] for position in order)
        start, end = (x.combine(y, lambda *place: place, "{0}, {1}", 0, KIND) for x, y in ((a, b), (c, d)))
        for radius, unit in ((6371, "kilometres"), (3958.8, "miles")):
            words = f"the {unit} from ({{0}}) to ({{1}})"
            yield start.combine(end, partial(_great_circle, radius), words, 3, KIND)


def _great_circle(radius: float, start: Numbers, end: Numbers) -> Decimal | None:
    if max(abs(start[0]), abs(end[0])) > 90:
        return None
    (north, east), (to_north, to_east) = (map(math.radians, place) for place in (start, end))
    across = math.cos(north) * math.cos(to_north) * math.sin((to_east - east) / 2) ** 2
    return Decimal(2 * radius * math.asin(math.sqrt(math.sin((to_north - north) / 2) ** 2 + across)))


def in_floating_point(numbers: Sequence[Term[Decimal]]) -> Iterator[Term[Decimal]]:
    """Yield the basic operations with the last digits that a program's binary arithmetic leaves."""
    for left, right in permutations(numbers[:3], 2):
        for step, words, bits, _ in _BASIC:
            for factor in (1, 100):
                how = words + ", times 100" * (factor > 1) + ", in floating point"
                yield left.combine(right, partial(_floating, step, factor), how, bits + (factor > 1), KIND)


def _floating(step: Callable[..., object], factor: int, left: Decimal, right: Decimal) -> Decimal | None:
    result = Decimal(repr(operator.mul(step(float(left), float(right)), factor)))
    return result if result.is_finite() else None


def _row_numbers(row: Input) -> list[Decimal] | None:
    return [number for cell in row if (number := lone_amount(cell)) is not None] or None


_SUMMARIES: tuple[tuple[Callable[[list[Decimal]], Decimal], str, float], ...] = (
    (lambda numbers: Decimal(sum(numbers)), "sum", 3),
    (mean, "mean", 4),
    (max, "largest", 4),
    (min, "smallest", 4),
    (median, "median", 6),
    (lambda numbers: Decimal(math.prod(numbers)), "product", 6),
    (lambda numbers: max(numbers) - min(numbers), "range", 7),
    (lambda numbers: max(numbers) - max(sorted(numbers)[:-1]), "lead of the largest over the next", 6),
)


def summaries(numbers: Sequence[Term[Decimal]], width: int) -> Iterator[Term[Decimal]]:
    """Yield the summaries of all the cells that are numbers. As in a spreadsheet, the others are skipped."""
    everything = Term(_row_numbers, "the inputs", 3 * (width == 2), KIND)
    found = [everything.then(step, f"the {name} of {{}}", bits) for step, name, bits in _SUMMARIES]
    yield from found
    for number in numbers if width > 2 else ():
        yield number.combine(found[0], operator.truediv, "{0} as a share of {1}", 1, KIND)
    yield Term(
        lambda row: Decimal(sum(map(bool, map(str.strip, row)))), "the count of filled inputs", 6, KIND
    )


def weighted_sums(
    numbers: Sequence[Term[Decimal]], columns: Sequence[Numbers], goal: Numbers
) -> Iterator[Term[Decimal]]:
    """Yield the sums with short weights that come near the goal, such as 3 for a win and 1 for a draw."""
    table, wanted = np.array(columns, dtype=float).T, np.array(goal, dtype=float)
    tried: list[Sequence[float]] = []
    if len(goal) > len(numbers):  # with fewer examples, any goal has such weights
        weights = np.linalg.lstsq(table, wanted)[0]
        tried += [weights.round(decimals).tolist() for decimals in (0, 1, 2)]
    if len(numbers) > 3 and len(goal) > 2:
        signs = np.indices((3,) * len(numbers)).reshape(len(numbers), -1).T - 1
        tried += signs[np.isclose(signs @ table.T, wanted).all(axis=1)][:3].tolist()
    for each in dict.fromkeys(map(tuple, tried)):
        parts = [(Decimal(f"{weight:g}"), n) for weight, n in zip(each, numbers, strict=True) if weight]
        if len(parts) > 1:
            yield _weighted(parts)


def _weighted(parts: list[tuple[Decimal, Term[Decimal]]]) -> Term[Decimal]:
    scaled = [
        number
        if abs(weight) == 1
        else number.then(abs(weight).__mul__, f"{abs(weight):f} times {{}}", digit_bits(weight), KIND)
        for weight, number in parts
    ]
    total = scaled[0] if parts[0][0] > 0 else scaled[0].then(operator.neg, "minus {}", 1)
    for (weight, _), number in zip(parts[1:], scaled[1:], strict=True):
        total = total.combine(number, *_BASIC[0 if weight > 0 else 2][:3], KIND)
    return total
