"""A route's track record: what its tests on this column say of its other answers.

The gates know columns in general. On any one column a route does better or worse than they expect, by an
offset in log-odds. Each test is weighed against what the gate expected of that very row, so hard rows that
were typed on request do not count against a route as easy ones would.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Numbers, logit, numbers

_OFFSETS = np.linspace(-16, 16, 129)
_ODDS = np.linspace(-12, 12, 49)


class Variation(NamedTuple):
    """How a kind of route varies, as standard deviations of its offset."""

    spread: float
    """From column to column."""
    drift: float
    """From the typed rows of a column to its others, which in a sorted file are unlike them."""


class Track(NamedTuple):
    variation: Variation
    belief: NDArray[np.float64]
    """The probability of each offset."""
    tests: float = 0.0
    hits: float = 0.0

    @property
    def offset(self) -> float:
        return float(self.belief @ _OFFSETS)

    @property
    def rate(self) -> float:
        """The chance of one more hit, on the tests alone."""
        return (self.hits + 1) / (self.tests + 2)

    def tested(self, odds: Numbers, right: Numbers) -> Track:
        """After more tests. `right` may be a probability, where the truth is not known."""
        if not len(odds):
            return self
        shifted = self._stretch * odds[:, None] + _OFFSETS
        fit = -(right @ np.logaddexp(0, -shifted) + (1 - right) @ np.logaddexp(0, shifted))
        belief = self.belief * self._blurred(np.exp(fit - fit.max())) + 1e-300
        return Track(
            self.variation, belief / belief.sum(), self.tests + len(odds), self.hits + float(right.sum())
        )

    def adjust(self, odds: Numbers) -> Numbers:
        """A gate's log-odds, given the record."""
        belief = self._blurred(self.belief)
        chances = 1 / (1 + np.exp(-(self._stretch * _ODDS[:, None] + _OFFSETS))) @ (belief / belief.sum())
        return numbers(np.interp(odds, _ODDS, logit(chances)))

    @property
    def _stretch(self) -> float:
        """A gate averages over offsets, which flattens it; this undoes that."""
        return float(np.sqrt(1 + np.pi / 8 * (self.variation.spread**2 + self.variation.drift**2)))

    def _blurred(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.convolve(values, _bell(self.variation.drift), "same")


def untested(variation: Variation, doubt: float = 0.0) -> Track:
    """`doubt` is how little is known of the route's ability, which carries over to every row."""
    return Track(variation, _bell(float(np.hypot(variation.spread, doubt))))


def _bell(deviation: float) -> NDArray[np.float64]:
    heights: NDArray[np.float64] = np.exp(-0.5 * (_OFFSETS / max(deviation, 0.01)) ** 2)
    return heights / float(heights.sum())
