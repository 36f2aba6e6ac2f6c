"""How good some probabilities are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Numbers, numbers

Rights = NDArray[np.bool_]


class Scores(NamedTuple):
    auroc: float
    brier: float
    calibration: float
    refinement: float
    """The Brier score less its calibration term, over ten bins."""
    ece: float


class Rejects(NamedTuple):
    threshold: float
    calls_skipped: float
    failures_skipped: float
    right_answers_lost: float


def reliability(chances: Numbers, right: Rights) -> tuple[Numbers, Numbers, Numbers]:
    """For each tenth that has rows: the mean probability, the share right, and the share of all rows."""
    tenths = np.minimum(chances * 10, 9).astype(int)
    rows = np.bincount(tenths)
    said, was = (np.bincount(tenths, values)[rows > 0] / rows[rows > 0] for values in (chances, right))
    return numbers(said), numbers(was), numbers(rows[rows > 0] / len(right))


def score(chances: Numbers, right: Rights) -> Scores:
    """NaN where a figure has no meaning, as with no probabilities or only one outcome."""
    from sklearn.metrics import roc_auc_score

    chances, right = chances[~np.isnan(chances)], right[~np.isnan(chances)]
    if not len(right):
        return Scores._make([np.nan] * len(Scores._fields))
    said, was, share = reliability(chances, right)
    brier, calibration = float(np.mean((chances - right) ** 2)), float(share @ (said - was) ** 2)
    auroc = float(roc_auc_score(right, chances)) if len(set(right)) == 2 else np.nan
    return Scores(auroc, brier, calibration, brier - calibration, float(share @ abs(said - was)))


def rejects(chances: Numbers, right: Rights, threshold: float) -> Rejects:
    skipped = chances < threshold
    shares = (skipped[rows].mean() if rows.any() else np.nan for rows in (right | ~right, ~right, right))
    return Rejects(threshold, *map(float, shares))
