"""Boosted trees over named evidence, with the line that calibrates them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.trees import Trees
from wrangler.routes.method import Evidence, Numbers, matrix, numbers


class Classifier(NamedTuple):
    names: list[str]
    trees: Trees
    slope: float = 1.0
    shift: float = 0.0

    def log_odds(self, evidence: Evidence, rows: int) -> Numbers:
        if not rows:
            return numbers([])
        values = matrix(evidence, self.names, rows)
        # Rows of a column often look the same in every feature, and each look is predicted once.
        firsts, copies = looks(values)
        return numbers(self.slope * self.trees.log_odds(values[firsts]) + self.shift)[copies]


def looks(values: Numbers) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first of each set of equal rows, and for every row, which of those it equals."""
    mixer = np.random.default_rng(0).integers(1, 2**63, values.shape[1], dtype=np.uint64)
    keys = np.einsum("rc,c->r", values.view(np.uint32), mixer)
    return np.unique(keys, return_index=True, return_inverse=True)[1:]
