"""The sums that take the numbers read to the numbers written."""

import operator
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from math import log10

from wrangler.rules.numbers.grids import Grid, fit_grids
from wrangler.rules.numbers.units import conversions
from wrangler.rules.numbers.writing import Written, rounded
from wrangler.rules.terms import Term

Numbers = tuple[Decimal, ...]
_Step = Callable[[Decimal], Decimal | None]

_UNARY: tuple[tuple[_Step, str, float], ...] = (
    (abs, "{} without its sign", 3),
    (operator.neg, "minus {}", 5),
    (lambda x: x * x, "{} squared", 7),
    (lambda x: x.sqrt() if x >= 0 else None, "the square root of {}", 8),
    (lambda x: 1 / x if x else None, "one over {}", 8),
    (lambda x: x.log10() if x > 0 else None, "the logarithm of {}", 9),
    (lambda x: x.ln() if x > 0 else None, "the natural logarithm of {}", 9),
    (lambda x: (x + 1).ln() if x > -1 else None, "the natural logarithm of 1 plus {}", 10),
    (lambda x: x - int(x), "the fractional part of {}", 7),
)

GRIDS = 16
_STEPS = {"1": 3.0, "5": 3.5, "2": 5.0, "2.5": 5.0, "1.5": 7.0, "3": 7.0}
_PLACES = [(60, 0), (1, 60), (3600, 0), (60, 60), (12, 0), (1, 12), (24, 0), (1, 24), (86_400, 0), (3600, 24)]
_PLACES += [(1, 10), (1, 100)]
_FACTORS = (2, 3, 4, 5, 7, 12, 24, 52, 60, 365, 1024, 3600, 86_400, 1024**2, 1024**3)


def _line(factor: Decimal, offset: Decimal, x: Decimal) -> Decimal:
    return x * factor + offset


def _place(size: int, wrap: int, x: Decimal) -> Decimal | None:
    return None if abs(x) > 10**18 else (x // size % wrap if wrap else x // size)


def _sixtieth(power: int, x: Decimal) -> Decimal:
    part = (abs(x) * 60 ** (power - 1)) % 1 * 60 if abs(x) < 10**12 else x
    return rounded(part, 9)


def _plus(number: Decimal) -> str:
    return f"{'minus' if number < 0 else 'plus'} {abs(number):f}"


def _over(numerator: Decimal, x: Decimal) -> Decimal | None:
    return numerator / x if x else None


def digit_bits(number: Decimal) -> float:
    return 3.0 * len(number.normalize().as_tuple().digits)


def calculations(
    terms: Sequence[Term[Decimal]], xs: Numbers, goal: Written, plain: bool
) -> Iterator[Term[Decimal]]:
    """Yield terms that come within a last digit of the goal, from terms that all give `xs`.

    Only `plain` ones get a long search.
    """
    unit = max(goal.slack)

    def near(step: _Step) -> bool:
        return goal.near(map(step, xs))

    copied = goal.near(xs)
    if copied:
        yield from terms
    if xs == goal.values:
        return
    steps = [found for found in _simple_steps(xs, goal.values, plain) if near(found[0])]
    if plain and not copied and min((bits for _, _, bits in steps), default=9) > 4:
        lines = [found for found in _lines(xs, goal.values, unit) if near(found[0])]
        if lines and min(bits for _, _, bits in lines) > 8 and len(set(xs)) > 1 and _telling(goal, lines):
            known = ((partial(_line, a, b), f"{{}} {words}", 8.0) for a, b, words in conversions())
            lines += [found for found in known if near(found[0])]
        steps += lines
    grids = _grids(xs, goal.values, unit) if plain else []
    for term in terms:
        for step, words, bits in steps:
            yield term.then(step, words, bits, "arithmetic")
        for grid, bits, offset_bits in grids:
            snapped = term.then(grid.snap, grid.words(), offset_bits, "arithmetic")
            yield snapped.sharing(f"grid {grid[:3]}", bits)


def _telling(goal: Written, lines: list[tuple[_Step, str, float]]) -> bool:
    """Tell whether the goal has more digits than a line could match by chance, before units are loaded."""
    return sum(map(digit_bits, goal.values)) > min(bits for _, _, bits in lines) - 3


def _simple_steps(xs: Numbers, ys: Numbers, plain: bool) -> Iterator[tuple[_Step, str, float]]:
    x, y = max(zip(xs, ys, strict=True), key=lambda pair: abs(pair[1]))
    zero = Decimal(0)
    if x and y and (power := round(log10(abs(y / x)))):
        words = f"{{}} {'times' if power > 0 else 'divided by'} {10 ** abs(power):,}"
        yield (lambda value: value.scaleb(power)), words, 3 if abs(power) in (2, 3, 6) else 4.5
    for factor in _FACTORS if plain else (60, 3600):
        yield partial(_line, Decimal(factor), zero), f"{{}} times {factor}", 6.5
        yield partial(_line, 1 / Decimal(factor), zero), f"{{}} divided by {factor}", 6.5
    if y != x and (gap_bits := digit_bits(y - x)) < 30:
        yield partial(_line, Decimal(1), y - x), "{} " + _plus(y - x), 3 + gap_bits - (abs(y - x) == 1)
    if plain:
        yield from _UNARY
        for limit, bound, side in ((min, max(ys), "most"), (max, min(ys), "least")):
            yield partial(limit, bound), f"{{}}, but at {side} {bound:f}", 6 + digit_bits(bound)
        yield partial(_line, Decimal(-1), x + y), f"{x + y:f} minus {{}}", 5 + digit_bits(x + y)
        for size, wrap in _PLACES:
            words = (f"the whole {size}s in {{}}" if size > 1 else "{}") + f", modulo {wrap}" * bool(wrap)
            yield partial(_place, size, wrap), words, 6
        for place, name in ((1, "minutes"), (2, "seconds")):
            yield partial(_sixtieth, place), f"the {name} in the fraction of {{}}", 6


def _grids(xs: Numbers, ys: Numbers, unit: Decimal) -> list[tuple[Grid, float, float]]:
    largest = max(abs(number) for number in xs + ys)
    if largest / unit > 10**20:
        return []
    steps = {step: bits for step, bits in _grid_steps(ys, unit).items() if step <= 20 * largest + 100}
    found = [
        (grid, steps[grid.step] + bits, offset) for grid, bits, offset in fit_grids(xs, ys, list(steps), unit)
    ]
    return sorted(found, key=lambda each: each[1] + each[2])[:GRIDS]


@lru_cache(maxsize=64)
def _grid_steps(ys: Numbers, unit: Decimal) -> dict[Decimal, float]:
    """Return the steps that the goal's numbers lie whole multiples of apart, with their prices."""
    steps = {Decimal(size) * unit * 10**power: bits for power in range(9) for size, bits in _STEPS.items()}
    return {
        step: bits
        for step, bits in steps.items()
        if not step % unit and not any((y - ys[0]) % step for y in ys)
    }


def _lines(xs: Numbers, ys: Numbers, unit: Decimal) -> Iterator[tuple[_Step, str, float]]:
    """Yield the shortest factors, with and without an offset, that the examples leave possible."""
    pairs = sorted(zip(xs, ys, strict=True))
    ranges = [sorted(((y - unit / 2) / x, (y + unit / 2) / x)) for x, y in pairs if x]
    low, high = max((a for a, _ in ranges), default=1), min((b for _, b in ranges), default=0)
    if low <= high:
        factor = _shortest(Decimal(low), Decimal(high))
        bits = 4 + digit_bits(factor)
        yield partial(_line, factor, Decimal(0)), f"{{}} times {factor:f}", bits
        # Longer factors fit too. They dissent on the rows where the examples are too coarse to settle it.
        for share in (Decimal("0.15"), Decimal("0.85")):
            rival = low + (high - low) * share
            yield partial(_line, rival, Decimal(0)), f"{{}} times {rival:.6g}", bits + 3
        if low > 0 and (divisor := _shortest(1 / Decimal(high), 1 / Decimal(low))):
            yield (
                partial(_line, 1 / divisor, Decimal(0)),
                f"{{}} divided by {divisor:f}",
                5 + digit_bits(divisor),
            )
    elif len(set(xs)) > 2:
        ends = [sorted(((y - unit / 2) * x, (y + unit / 2) * x)) for x, y in pairs]
        if (least := max(a for a, _ in ends)) <= (most := min(b for _, b in ends)):
            numerator = _shortest(least, most)
            yield partial(_over, numerator), f"{numerator:f} divided by {{}}", 7 + digit_bits(numerator)
        (x0, y0), (x1, y1) = pairs[0], pairs[-1]
        slope, slack = (y1 - y0) / (x1 - x0), unit / (x1 - x0)
        for factor in dict.fromkeys(
            [_shortest(slope - slack, slope + slack), _shortest(slope - slack / 9, slope + slack / 9)]
        ):
            rest = [y - factor * x for x, y in pairs]
            if factor and max(rest) - min(rest) <= unit:
                offset = _shortest(max(rest) - unit / 2, min(rest) + unit / 2)
                bits = 6 + digit_bits(factor) + digit_bits(offset)
                yield partial(_line, factor, offset), f"{{}} times {factor:f} {_plus(offset)}", bits


def _shortest(low: Decimal, high: Decimal) -> Decimal:
    """Return the number with the fewest digits in a range."""
    middle = (low + high) / 2
    guesses = (rounded(middle, digits - middle.adjusted()) for digits in range(12))
    return next((guess for guess in guesses if low <= guess <= high), middle)
