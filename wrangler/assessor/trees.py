"""Fitted boosted trees as plain arrays, which need no pickle and no scikit-learn to predict.

Each split that sends a row right strikes out the leaves on its left, and the first spared leaf is the row's.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Numbers

MOST_LEAVES = 16
ALL_LEAVES = 2**MOST_LEAVES - 1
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
        everywhere = np.full(len(self.leaves), ALL_LEAVES, np.uint16)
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
