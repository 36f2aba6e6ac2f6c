"""Fitted boosted trees as plain arrays, which need no pickle and no scikit-learn to predict.

Each split that sends a row right strikes out the leaves on its left, and the first spared leaf is the row's.
"""

from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.features import Numbers

MOST_LEAVES = 16
_ALL_LEAVES = 2**MOST_LEAVES - 1
_ROWS_IN_CACHE = 1024


class Trees(NamedTuple):
    leaves: Numbers
    """Trees by leaves, from left to right."""
    starts: NDArray[np.int64]
    """Where each feature's part of the next two begins."""
    thresholds: NDArray[np.float64]
    """A feature's thresholds in order, then infinity, then NaN."""
    spared: NDArray[np.uint16]
    """For a value up to each threshold, a bit for every leaf of every tree that it may still reach."""

    def log_odds(self, values: Numbers) -> Numbers:
        odds = np.empty(len(values), np.float32)
        everywhere = np.full(len(self.leaves), _ALL_LEAVES, np.uint16)
        varying = []
        for column, (start, stop) in zip(values.T, pairwise(self.starts), strict=True):
            gaps = start + self.thresholds[start:stop].searchsorted(column)
            # Most features are the same all down a column.
            if gaps.min() == gaps.max():
                everywhere &= self.spared[gaps[0]]
            else:
                varying.append(gaps.astype(np.int32))
        for first_row in range(0, len(values), _ROWS_IN_CACHE):
            rows = slice(first_row, first_row + _ROWS_IN_CACHE)
            left = np.tile(everywhere, (len(odds[rows]), 1))
            for gaps in varying:
                left &= self.spared[gaps[rows]]
            first = np.bitwise_count(~left & (left - 1))
            odds[rows] = self.leaves.take(np.arange(len(self.leaves)) * MOST_LEAVES + first).sum(axis=1)
        return odds


class _Split(NamedTuple):
    tree: int
    threshold: float
    missing_goes_left: bool
    left_leaves: int


def flatten(fitted: Any) -> Trees:
    """`fitted` is a HistGradientBoostingClassifier of two classes."""
    leaves = np.zeros((len(fitted._predictors), MOST_LEAVES), np.float32)
    splits: defaultdict[int, list[_Split]] = defaultdict(list)

    def walk(tree: int, nodes: Any, index: int, first_leaf: int) -> int:
        """Number the leaves from left to right, and return the next free number."""
        node = nodes[index]
        if node["is_leaf"]:
            leaves[tree, first_leaf] = node["value"]
            return first_leaf + 1
        middle = walk(tree, nodes, node["left"], first_leaf)
        split = _Split(tree, node["num_threshold"], node["missing_go_to_left"], 2**middle - 2**first_leaf)
        splits[int(node["feature_idx"])].append(split)
        return walk(tree, nodes, node["right"], middle)

    for tree, (predictor,) in enumerate(fitted._predictors):
        walk(tree, predictor.nodes, 0, 0)
    leaves[0] += fitted._baseline_prediction.item()
    thresholds, spared = zip(
        *(_gaps(splits[feature], len(leaves)) for feature in range(fitted.n_features_in_)), strict=True
    )
    starts = np.cumsum([0, *map(len, thresholds)])
    return Trees(leaves, starts, np.concatenate(thresholds), np.concatenate(spared))


def _gaps(splits: list[_Split], trees: int) -> tuple[NDArray[np.float64], NDArray[np.uint16]]:
    thresholds = np.unique([np.inf, np.nan, *(split.threshold for split in splits)])
    spared = np.full((len(thresholds), trees), _ALL_LEAVES, np.uint16)
    for split in splits:
        goes_right = np.where(np.isnan(thresholds), not split.missing_goes_left, thresholds > split.threshold)
        spared[goes_right, split.tree] &= _ALL_LEAVES - split.left_leaves
    return thresholds, spared
