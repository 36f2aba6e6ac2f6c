"""A table of evidence and outcomes, and the calibrated classifier that is fitted on one."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.classifier import Classifier, looks
from wrangler.assessor.trees import MOST_LEAVES
from wrangler.routes.method import Evidence, Numbers, matrix, numbers
from wrangler.training.flatten import flatten

FOLDS = 5
_FEWEST_TO_CALIBRATE = 200
_WIDE = 40
# Each leaf is drawn towards no change as if by this share of all the rows, so one column cannot sway it.
_CAUTION = 0.006


class Table(NamedTuple):
    """One row for each answer that was scored. Numbers only, so it can be shipped."""

    names: tuple[str, ...]
    values: Numbers
    right: NDArray[np.bool_]
    groups: NDArray[np.uint32]
    weights: Numbers

    def select(self, rows: NDArray[np.bool_]) -> Table:
        return Table(self.names, self.values[rows], self.right[rows], self.groups[rows], self.weights[rows])

    def evidence(self) -> dict[str, Numbers]:
        return dict(zip(self.names, self.values.T, strict=True))


def table(evidence: Evidence, right: Sequence[bool], group: str, weights: object) -> Table:
    rows = len(right)
    return Table(
        tuple(evidence),
        matrix(evidence, list(evidence), rows),
        np.array(right, bool),
        np.full(rows, group_number(group), np.uint32),
        np.broadcast_to(numbers(weights), rows),
    )


def stack(tables: Sequence[Table], missing: float = np.nan) -> Table:
    """All the rows, under all the names."""
    names = tuple(sorted({name for each in tables for name in each.names}))
    absent = dict.fromkeys(names, missing)
    values = np.concatenate([matrix(absent | each.evidence(), names, len(each.right)) for each in tables])
    right, groups, weights = (np.concatenate([each[part] for each in tables]) for part in (2, 3, 4))
    return Table(names, values, right, groups, weights)


def group_number(group: str) -> int:
    """A group is never split between fitting and testing, so this also settles its fold."""
    return zlib.crc32(group.encode())


def is_drill(group: str) -> bool:
    return group.startswith("drills/")


def is_held_out(group: str) -> bool:
    """Two real groups in five were never looked at while the methods were designed.

    The methods do better on the others than on a user's column, so only these are reported.
    """
    return not is_drill(group) and hashlib.sha256(group.encode()).digest()[0] % 5 < 2


def fit_trees(rows: Table, directions: Mapping[str, int]) -> Classifier:
    """Shallow trees, held to the known directions. A column's rows are alike, so leaves are large."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    rows = rows.select(rows.weights > 0)
    names = [name for name, values in rows.evidence().items() if not np.isnan(values).all()]
    values = matrix(rows.evidence(), names, len(rows.right))
    # Most rows of a column have the same evidence, and each look is fitted once.
    firsts, copies = looks(np.column_stack([values, rows.right]))
    weights = np.bincount(copies, rows.weights)
    is_wide = len(names) >= _WIDE
    boosting = HistGradientBoostingClassifier(
        learning_rate=0.06,
        max_iter=220,
        max_leaf_nodes=MOST_LEAVES if is_wide else 8,
        min_samples_leaf=max(10, len(firsts) // 400),
        l2_regularization=_CAUTION * len(firsts),
        max_features=0.12 if is_wide else 0.25,
        max_bins=63,
        monotonic_cst=[directions.get(name, 0) for name in names],
        early_stopping=False,
        random_state=0,
    )
    # Trees this small gain little from threads, and on a busy machine lose much by waiting for them.
    with threadpool_limits(1):
        boosting.fit(values[firsts], rows.right[firsts], sample_weight=weights / weights.mean())
    return Classifier(names, flatten(boosting))


def fit_classifier(rows: Table, directions: Mapping[str, int]) -> tuple[Classifier, Numbers]:
    """Also each row's log-odds from a fit without its group, on which the classifier is calibrated."""
    from sklearn.linear_model import LogisticRegression

    odds, folds = np.zeros(len(rows.right), np.float32), rows.groups % FOLDS
    for fold in np.unique(folds) if len(np.unique(folds)) > 1 else ():
        tested = rows.select(folds == fold)
        unseen = fit_trees(rows.select(folds != fold), directions)
        odds[folds == fold] = unseen.log_odds(tested.evidence(), len(tested.right))
    classifier = fit_trees(rows, directions)
    if len(odds) < _FEWEST_TO_CALIBRATE or not odds.any():
        return classifier, classifier.log_odds(rows.evidence(), len(odds))
    line = LogisticRegression(alpha=0.01).fit(odds[:, None], rows.right, sample_weight=rows.weights)
    slope, shift = float(line.coef_[0, 0]), float(line.intercept_[0])
    return classifier._replace(slope=slope, shift=shift), numbers(slope * odds + shift)
