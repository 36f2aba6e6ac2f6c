"""Signs that a row has a label, from the typed rows that have it."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv

from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.lookups import between, telling

_RIDGE = 0.3


class Memory:
    """What the typed rows numbered in `kept` teach. A typed row never counts as a sign of its own label."""

    def __init__(self, column: Column, typed: Rows, kept: Indexes, labels: Indexes, weights: Floats) -> None:
        order = np.argsort(labels, kind="stable")
        self._kept, labels, self._weights = kept[order], labels[order], weights[order]
        self.seen, self._starts, self._place = np.unique(labels, return_index=True, return_inverse=True)
        """The labels that were typed, which are the columns of every table here."""
        self._members = np.eye(len(self.seen))[self._place]
        self._ridges = {
            name: self._ridge(name, likeness[np.ix_(self._kept, self._kept)])
            for name, likeness in typed.likeness.items()
        }
        self._part, self._trust = telling(
            typed.parts[self._kept[:: 1 + len(kept) // 600]], labels[:: 1 + len(kept) // 600]
        )
        self._parts = typed.parts[self._kept, self._part]
        self._cell = self._ordered_cell(typed.sizes[self._kept], labels)
        self._sizes = typed.sizes[self._kept]
        self.shift = self._shift(column, typed)

    def tables(self, rows: Rows, typed: bool) -> dict[str, Floats]:
        """Each sign for the rows by the seen labels. `typed` says that these are the typed rows."""
        visible = np.tile(self._weights, (len(rows.parts), 1))
        if typed:
            visible[self._kept, np.arange(len(self._kept))] = 0
        shared = self._total((rows.parts[:, self._part, None] == self._parts) * (self._parts >= 0) * visible)
        tables = {
            "count": self._total(visible),
            "lookup": self._trust * shared / (shared.sum(axis=1, keepdims=True) + 0.5),
        }
        if self._cell is not None:
            tables["between"] = self._total(
                between(rows.sizes[:, self._cell], self._sizes[:, self._cell], visible)
            )
        for name, (slopes, left_out) in self._ridges.items():
            likeness = rows.likeness[name][:, self._kept]
            tables[f"near_{name}"] = np.maximum.reduceat(
                likeness.clip(0) * visible**0.25, self._starts, axis=1
            )
            tables[f"ridge_{name}"] = _kernel(name, likeness) @ slopes
            if typed:
                tables[f"ridge_{name}"][self._kept] = left_out
        return tables

    def _total(self, votes: Floats) -> Floats:
        return np.add.reduceat(votes, self._starts, axis=1)

    def _ridge(self, name: str, likeness: Floats) -> tuple[Floats, Floats]:
        """Kernel ridge regression's slopes, and its closed-form leave-one-out predictions."""
        inverse = inv(_kernel(name, likeness) + np.diag(_RIDGE / self._weights**2), check_finite=False)
        slopes = self._total(inverse)
        return slopes, self._members - slopes / inverse.diagonal()[:, None]

    def _ordered_cell(self, sizes: Floats, labels: Indexes) -> int | None:
        """The cell of numbers along which the labels change least often."""
        numeric: NDArray[np.int64] = np.flatnonzero(np.isfinite(sizes).mean(axis=0) >= 0.8)
        changes = {int(cell): np.count_nonzero(np.diff(labels[sizes[:, cell].argsort()])) for cell in numeric}
        return min(changes, key=changes.__getitem__, default=None)

    def _shift(self, column: Column, typed: Rows) -> float:
        """The share of the column that lies further from the typed rows than they do from each other."""
        if len(self._kept) < 2 or not len(column.alike):
            return 0.0
        among = typed.likeness["letters"][np.ix_(self._kept, self._kept)] - 2 * np.eye(len(self._kept))
        further = column.alike[:, self._kept].max(axis=1)[:, None] - among.max(axis=1)
        return float(max(-np.sign(further.round(5)).mean(), 0))


def _kernel(name: str, likeness: Floats) -> Floats:
    return likeness if name == "letters" else (likeness + likeness * likeness) / 2
