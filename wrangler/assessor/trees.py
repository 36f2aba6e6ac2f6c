"""Fitted boosted trees as plain arrays.

Importing scikit-learn takes longer than all the rest of a small job, so it is needed only to fit. Here each
split that sends a row right strikes out the leaves on its left, and the first spared leaf is the row's.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.features import Numbers

MOST_LEAVES = 16
_ALL_LEAVES = 2**MOST_LEAVES - 1
_ROWS_IN_CACHE = 1024


class _Split(NamedTuple):
    tree: int
    threshold: float
    missing_goes_left: bool
    left_leaves: int


class Trees:
    def __init__(self, fitted: Any) -> None:
        """`fitted` is a HistGradientBoostingClassifier of two classes."""
        self._baseline = float(fitted._baseline_prediction.item())
        self._leaves = np.zeros((len(fitted._predictors), MOST_LEAVES), np.float32)
        splits: defaultdict[int, list[_Split]] = defaultdict(list)

        def walk(tree: int, nodes: Any, index: int, first_leaf: int) -> int:
            """Number the leaves from left to right, and return the next free number."""
            node = nodes[index]
            if node["is_leaf"]:
                self._leaves[tree, first_leaf] = node["value"]
                return first_leaf + 1
            middle = walk(tree, nodes, node["left"], first_leaf)
            split = _Split(tree, node["num_threshold"], node["missing_go_to_left"], 2**middle - 2**first_leaf)
            splits[int(node["feature_idx"])].append(split)
            return walk(tree, nodes, node["right"], middle)

        for tree, (predictor,) in enumerate(fitted._predictors):
            walk(tree, predictor.nodes, 0, 0)
        self._tables = {feature: self._table(own) for feature, own in splits.items()}

    def log_odds(self, values: Numbers) -> Numbers:
        trees = np.arange(len(self._leaves))
        odds = np.empty(len(values), np.float32)
        for start in range(0, len(values), _ROWS_IN_CACHE):
            rows = values[start : start + _ROWS_IN_CACHE]
            left = np.full((len(rows), len(trees)), _ALL_LEAVES, np.uint16)
            for feature, (thresholds, spared) in self._tables.items():
                left &= spared[thresholds.searchsorted(rows[:, feature])]
            first = np.bitwise_count(~left & (left - 1))
            odds[start : start + len(rows)] = self._leaves.take(trees * MOST_LEAVES + first).sum(axis=1)
        return odds + np.float32(self._baseline)

    def _table(self, splits: list[_Split]) -> tuple[NDArray[np.float64], NDArray[np.uint16]]:
        """A feature's thresholds and, for a value in each gap, the leaves spared. NaN sorts last."""
        thresholds = np.unique([np.inf, *(split.threshold for split in splits)])
        spared = np.full((len(thresholds) + 1, len(self._leaves)), _ALL_LEAVES, np.uint16)
        for split in splits:
            goes_right = np.append(thresholds > split.threshold, not split.missing_goes_left)
            spared[goes_right, split.tree] &= _ALL_LEAVES - split.left_leaves
        return thresholds, spared
