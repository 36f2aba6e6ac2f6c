"""A hard cap on what a job may spend."""

import math

from wrangler.errors import WranglerError


class BudgetSpent(WranglerError):
    """The next request could pass the cap."""


class Budget:
    """One job's dollars. Every request of the job is counted here, whichever model it goes to."""

    def __init__(self, cap: float | None = None) -> None:
        self.cap = math.inf if cap is None else cap
        self.spent = 0.0
