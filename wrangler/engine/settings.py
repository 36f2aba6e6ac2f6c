"""The two thresholds, and what to do with the rows that they stop."""

from dataclasses import dataclass

from wrangler.errors import UsageError

# `wrangle evaluate` shows what each threshold keeps and loses; models/README.md says why these.
MIN_SUCCESS = 0.15
MIN_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Settings:
    min_success: float = MIN_SUCCESS
    """Before the call: a row whose best route is predicted under this is rejected for free."""
    min_confidence: float = MIN_CONFIDENCE
    """After the call: an answer is ok only from this confidence up."""
    reject: bool = True
    budget: float | None = None

    def __post_init__(self) -> None:
        for name, gate in (("success", self.min_success), ("confidence", self.min_confidence)):
            if not 0 <= gate <= 1:
                raise UsageError(f"A minimum {name} of {gate} is not a probability.", "Give one from 0 to 1.")
        if self.budget is not None and not self.budget >= 0:
            raise UsageError(f"A budget of {self.budget} is not an amount of dollars.", "Give zero or more.")

    @property
    def free_gate(self) -> float:
        """A free answer is known before any call, so it has to pass both thresholds at once."""
        return max(self.min_success, self.min_confidence)
