"""A hard cap on what a job may spend."""

import math
import threading

from wrangler.errors import UsageError, WranglerError

# One for all budgets, so that a budget can still be pickled. It is held for a few additions.
_LOCK = threading.RLock()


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
