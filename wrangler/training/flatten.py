"""Turn scikit-learn's fitted trees into the plain arrays that the assessor ships."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.trees import ALL_LEAVES, MOST_LEAVES, Trees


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
    spared = np.full((len(thresholds), trees), ALL_LEAVES, np.uint16)
    for split in splits:
        goes_right = np.where(np.isnan(thresholds), not split.missing_goes_left, thresholds > split.threshold)
        spared[goes_right, split.tree] &= ALL_LEAVES - split.left_leaves
    return thresholds, spared
