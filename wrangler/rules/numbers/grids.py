"""Rounding to a multiple, and the ends of ranges, for numbers and for times of day alike."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP, Decimal
from typing import NamedTuple

_MODES = {
    ROUND_FLOOR: ("down to a multiple of", 0.5),
    ROUND_HALF_UP: ("to the nearest", 0.0),
    ROUND_CEILING: ("up to a multiple of", 1.0),
    ROUND_DOWN: ("towards zero to a multiple of", 3.0),
    ROUND_UP: ("away from zero to a multiple of", 3.5),
}


class Grid(NamedTuple):
    """Rounds to `phase` plus a multiple of `step`, then adds `offset`."""

    step: Decimal
    mode: str
    phase: Decimal
    offset: Decimal

    def snap(self, value: Decimal) -> Decimal:
        multiple = ((value - self.phase) / self.step).to_integral_value(self.mode)
        return multiple * self.step + self.phase + self.offset

    def words(self, scale: int = 1, unit: str = "") -> str:
        step, phase, offset = (
            f"{float(part / scale):g}{unit}" for part in (self.step, self.phase, self.offset)
        )
        words = f"{{}} rounded {_MODES[self.mode][0]} {step}"
        return words + f" counted from {phase}" * bool(self.phase) + f", plus {offset}" * bool(self.offset)


def fit_grids(
    xs: Sequence[Decimal], ys: Sequence[Decimal], steps: Sequence[Decimal], unit: Decimal, period: int = 0
) -> Iterator[tuple[Grid, float, float]]:
    """Yield each grid that takes `xs` to `ys`, with its price and, apart, its offset's.

    `unit` is the smallest amount that the outputs show. With a `period`, values wrap round like a clock.
    """

    def gap(y: Decimal, x: Decimal) -> Decimal:
        return (y - x).remainder_near(period) if period else y - x

    for step in steps:
        if any(gap(y, ys[0]) % step for y in ys) or abs(gap(ys[0], xs[0])) > 4 * step:
            continue
        phases = [Decimal(0), *((ys[0] + nudge) % step for nudge in (0, unit))]
        for phase in dict.fromkeys(phases):
            for mode, (_, bits) in _MODES.items() if not phase else [(ROUND_FLOOR, ("", 4.0))]:
                grid = Grid(step, mode, phase, Decimal(0))
                offset = gap(ys[0], grid.snap(xs[0]))
                if all(gap(y, grid.snap(x)) == offset for x, y in zip(xs, ys, strict=True)):
                    usual = {abs(step): 1.0, step - unit: 1.5, unit: 3.0, 0: 0.0}
                    # A range that holds its value starts at or below it, and ends at or above.
                    outward = (offset > 0) == (mode == ROUND_FLOOR) and mode != ROUND_HALF_UP
                    offset_bits = usual.get(abs(offset), 6.0) + 2 * bool(offset and not outward)
                    yield grid._replace(offset=offset), bits, offset_bits
