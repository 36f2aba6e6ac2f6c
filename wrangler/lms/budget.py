"""A hard cap on what a job may spend."""

import math

from wrangler.errors import UsageError, WranglerError


class BudgetSpent(WranglerError):
    """The next request could pass the cap."""


class Budget:
    """One job's dollars. Every request of the job is counted here, whichever model it goes to.

    A request holds the most that it can cost before it is sent, and settles when it ends.
    """

    def __init__(self, cap: float | None = None) -> None:
        if cap is not None and not cap >= 0:
            raise UsageError(f"A budget of {cap} is not an amount of dollars.", "Give zero or more.")
        self.cap = math.inf if cap is None else cap
        self.spent = 0.0
        self._held: list[float] = []
        self._unconfirmed = 0.0

    def covers(self, most: float) -> bool:
        return most == 0 or self.spent + self._unconfirmed + sum(self._held) + most <= self.cap

    def hold(self, most: float) -> None:
        self._held.append(most)

    def settle(self, most: float, dollars: float, *, confirmed: bool = True) -> None:
        """Replace a hold with its cost. Where that is only our estimate, the cap still counts the most."""
        self._held.remove(most)
        self.spent += dollars
        if not confirmed:
            self._unconfirmed += max(0.0, most - dollars)
