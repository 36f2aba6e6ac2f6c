"""How precise this column's ok cells really are, from a sample that the user judges."""

from collections.abc import Sequence
from random import Random

_SAMPLE = 200
_TAIL = 0.025


class SpotCheck:
    def __init__(self, ok_rows: Sequence[int], rng: Random | None = None) -> None:
        """The sample is drawn once, so that what the user teaches on the way does not bias it."""
        self._sample = (rng or Random()).sample(ok_rows, min(_SAMPLE, len(ok_rows)))
        self.right = self.judged = 0

    @property
    def row(self) -> int | None:
        return self._sample[self.judged] if self.judged < len(self._sample) else None

    def judge(self, right: bool) -> None:
        self.right += right
        self.judged += 1

    @property
    def interval(self) -> tuple[float, float]:
        """The exact (Clopper-Pearson) 95% interval."""
        from scipy.special import betaincinv

        wrong = self.judged - self.right
        low = betaincinv(self.right, wrong + 1, _TAIL) if self.right else 0
        high = betaincinv(self.right + 1, wrong, 1 - _TAIL) if wrong else 1
        return float(low), float(high)
