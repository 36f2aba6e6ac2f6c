"""What work is expected to cost, and the hard cap on what a job may spend."""

import math
import threading
from collections.abc import Iterable
from typing import NamedTuple

from wrangler.errors import UsageError, WranglerError

# One for all budgets, so that a budget can still be pickled. It is held for a few additions.
_LOCK = threading.RLock()


class Quote(NamedTuple):
    """What some questions are expected to cost. Dollars are None where the price is unknown."""

    input_tokens: int
    output_tokens: int
    seconds: float
    dollars: float | None = 0.0
    most_dollars: float | None = 0.0
    """An upper bound on `dollars`."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def times(self, factor: float) -> Quote:
        dollars, most = (
            None if sum_ is None else sum_ * factor for sum_ in (self.dollars, self.most_dollars)
        )
        tokens = round(self.input_tokens * factor), round(self.output_tokens * factor)
        return Quote(*tokens, self.seconds * factor, dollars, most)


def total(quotes: Iterable[Quote]) -> Quote:
    """One unknown price makes the sum unknown."""
    columns = zip(Quote(0, 0, 0.0), *quotes, strict=True)
    return Quote._make(None if None in column else sum(column) for column in columns)


class BudgetSpent(WranglerError):
    """The next request could pass the cap."""


class Budget:
    """One job's dollars. Every request of the job is counted here, whichever model it goes to.

    A request holds the most that it can cost before it is sent, and settles when it ends. Threads may
    share a budget.
    """

    def __init__(self, cap: float | None = None) -> None:
        if cap is not None and not cap >= 0:
            raise UsageError(f"A budget of {cap} is not an amount of dollars.", "Give zero or more.")
        self.cap = math.inf if cap is None else cap
        self.spent = 0.0
        self._held: list[float] = []
        self._unconfirmed = 0.0

    @property
    def is_held(self) -> bool:
        """Whether requests are out, which will give back most of what they hold."""
        with _LOCK:
            return any(self._held)

    def covers(self, most: float) -> bool:
        with _LOCK:
            return most == 0 or self.spent + self._unconfirmed + sum(self._held) + most <= self.cap

    def hold(self, most: float) -> bool:
        """Set so much aside. False, with nothing held, if the cap does not cover it."""
        with _LOCK:
            if covered := self.covers(most):
                self._held.append(most)
            return covered

    def settle(self, most: float, dollars: float, *, confirmed: bool = True) -> None:
        """Replace a hold with its cost. Where that is only our estimate, the cap still counts the most."""
        with _LOCK:
            self._held.remove(most)
            self.spent += dollars
            if not confirmed:
                self._unconfirmed += max(0.0, most - dollars)
