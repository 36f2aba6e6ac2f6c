"""A table of features and outcomes, and the calibrated classifier that is fitted on one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.features import Features, Numbers, matrix, numbers
from wrangler.assessor.trees import MOST_LEAVES, Trees, flatten

_FOLDS = 5
_FEWEST_TO_CALIBRATE = 200


@dataclass(frozen=True)
class Table:
    """One row for each answer that was scored. Numbers only, so it can be shipped."""

    names: tuple[str, ...]
    values: Numbers
    right: NDArray[np.bool_]
    groups: NDArray[np.uint32]
    weights: Numbers
    unseen: Numbers
    """Log-odds from a fit that never saw the row's group. NaN where the row is not to calibrate on."""

    def select(self, rows: NDArray[np.bool_]) -> "Table":
        return Table(
            self.names,
            self.values[rows],
            self.right[rows],
            self.groups[rows],
            self.weights[rows],
            self.unseen[rows],
        )

    def column(self, name: str) -> Numbers:
        return self.values[:, self.names.index(name)]

    def features(self) -> Features:
        return dict(zip(self.names, self.values.T, strict=True))


def stack(tables: Sequence[Table]) -> Table:
    """All the rows, under all the names."""
    names = tuple(dict.fromkeys(name for table in tables for name in table.names))
    return Table(
        names,
        np.concatenate([matrix(table.features(), names, len(table.right)) for table in tables]),
        *(
            np.concatenate([getattr(table, part) for table in tables])
            for part in ("right", "groups", "weights", "unseen")
        ),
    )


def sigmoid(odds: Numbers) -> Numbers:
    return numbers(1 / (1 + np.exp(-np.clip(odds, -30, 30))))


class Learner(NamedTuple):
    """Boosted trees over the named features, and the line that calibrates their log-odds."""

    names: list[str]
    trees: Trees
    slope: float
    shift: float

    def log_odds(self, features: Features, rows: int) -> Numbers:
        if not rows:
            return numbers([])
        values = matrix(features, self.names, rows)
        # Rows of a column often look the same in every feature, and each look is predicted once.
        mixer = np.random.default_rng(0).integers(1, 2**63, len(self.names), dtype=np.uint64)
        keys = np.einsum("rc,c->r", values.view(np.uint32), mixer)
        _, firsts, copies = np.unique(keys, return_index=True, return_inverse=True)
        return self.calibrated(self.trees.log_odds(values[firsts]))[copies]

    def calibrated(self, odds: Numbers) -> Numbers:
        return numbers(self.slope * odds + self.shift)


def fit_learner(table: Table, directions: Mapping[str, int]) -> Learner:
    """Shallow trees, held to the directions that are known, and calibrated on unseen groups."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    names = [name for name in table.names if not np.isnan(table.column(name)).all()]
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.07,
        max_iter=260,
        max_leaf_nodes=MOST_LEAVES,
        min_samples_leaf=20,
        l2_regularization=5.0,
        max_features=0.1,
        max_bins=63,
        monotonic_cst=[directions.get(name, 0) for name in names],
        early_stopping=False,
        random_state=0,
    )
    # Trees this small gain little from threads, and on a busy machine lose much by waiting for them.
    with threadpool_limits(1):
        values = matrix(table.features(), names, len(table.right))
        boosting.fit(values, table.right, sample_weight=table.weights)
    return Learner(names, flatten(boosting), *_platt(table))


def cross_predict(table: Table, directions: Mapping[str, int]) -> Numbers:
    """Each row's uncalibrated log-odds from a fit without its group."""
    plain = replace(table, unseen=np.full_like(table.unseen, np.nan))
    folds = np.unique(table.groups, return_inverse=True)[1] % _FOLDS
    odds = np.zeros(len(folds), np.float32)
    for fold in np.unique(folds):
        tested = plain.select(folds == fold)
        odds[folds == fold] = fit_learner(plain.select(folds != fold), directions).log_odds(
            tested.features(), len(tested.right)
        )
    return odds


def _platt(table: Table) -> tuple[float, float]:
    from sklearn.linear_model import LogisticRegression

    rows = table.select(~np.isnan(table.unseen))
    if len(rows.right) < _FEWEST_TO_CALIBRATE or len(set(rows.right)) < 2:
        return 1.0, 0.0
    line = LogisticRegression(C=100).fit(rows.unseen[:, None], rows.right, sample_weight=rows.weights)
    return float(line.coef_[0, 0]), float(line.intercept_[0])
