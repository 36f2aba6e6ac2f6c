"""Signs that a row has a label, from the typed rows that have it."""

import numpy as np
from scipy.linalg import inv

from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.lookups import between, numbered, ordering, part, size, telling

_RIDGE = 0.3
_MOST_PAIRED = 600


class Memory:
    """What the typed rows numbered in `kept` teach. A typed row never counts as a sign of its own label."""

    def __init__(self, column: Column, typed: Rows, kept: Indexes, labels: Indexes, weights: Floats) -> None:
        order = np.argsort(labels, kind="stable")
        self._kept, self._weights = kept[order], weights[order]
        self.seen, self._starts, places = np.unique(labels[order], return_index=True, return_inverse=True)
        """The labels that were typed, which are the columns of every table here."""
        among = {name: likeness[np.ix_(self._kept, self._kept)] for name, likeness in typed.likeness.items()}
        self._ridges = {name: self._ridge(_kernel(name, among[name]), places) for name in among}
        self.shift = _shift(among["letters"], column.sample.likeness["letters"][:, self._kept])

        self._part, self._part_trust = telling(column.parts[kept[:_MOST_PAIRED]], labels[:_MOST_PAIRED])
        self._texts = part(column.typed, self._part)
        self._parts = column.parts[self._kept, self._part]
        self._cell, self._cell_trust = ordering(column.sizes[kept], labels)
        self._sizes = column.sizes[self._kept, self._cell]
        # Where a number's size settles the label, it is mere chance that 8.0 is spelled like 80.
        self._spelling_trust = 1.0 if column.worded else 1 - self._cell_trust

    def tables(self, rows: Rows, typed: bool) -> dict[str, Floats]:
        """Each sign for the rows by the seen labels. `typed` says that these are the typed rows."""
        visible = np.tile(self._weights, (len(rows.inputs), 1))
        if typed:
            visible[self._kept, np.arange(len(self._kept))] = 0
        tables = {}
        if self._part_trust:
            parts = numbered(part(rows.inputs, self._part), self._texts)
            shared = self._total((parts[:, None] == self._parts) * (self._parts >= 0) * visible)
            tables["lookup"] = self._part_trust * shared / (shared.sum(axis=1, keepdims=True) + 0.5)
        for name, (slopes, left_out) in self._ridges.items():
            likeness = rows.likeness[name][:, self._kept]
            near = likeness.clip(0) * np.sqrt(np.sqrt(visible))
            tables[f"near_{name}"] = np.maximum.reduceat(near, self._starts, axis=1)
            tables[f"ridge_{name}"] = _kernel(name, likeness) @ slopes
            if typed:
                tables[f"ridge_{name}"][self._kept] = left_out
        tables = {name: self._spelling_trust * table for name, table in tables.items()}
        if self._cell_trust:
            votes = between(size(rows.inputs, self._cell), self._sizes, visible > 0)
            tables["between"] = 2 * self._cell_trust * self._total(votes)
        return tables | {"count": self._total(visible)}

    def _total(self, votes: Floats) -> Floats:
        return np.add.reduceat(votes, self._starts, axis=1)

    def _ridge(self, kernel: Floats, places: Indexes) -> tuple[Floats, Floats]:
        """Kernel ridge regression's slopes, and its closed-form leave-one-out predictions."""
        inverse = inv(kernel + np.diag(_RIDGE / self._weights**2), check_finite=False)
        slopes = self._total(inverse)
        return slopes, np.eye(len(self.seen))[places] - slopes / inverse.diagonal()[:, None]


def _kernel(name: str, likeness: Floats) -> Floats:
    return likeness if name == "letters" else (likeness + likeness * likeness) / 2


def _shift(among: Floats, sampled: Floats) -> float:
    """From 0 if the typed rows are spread like the sample, to 1 if they huddle apart from it."""
    if len(among) < 2 or not len(sampled):
        return 0.0
    nearest = (among - 2 * np.eye(len(among))).max(axis=1)
    return float(max(np.sign((nearest - sampled.max(axis=1)[:, None]).round(5)).mean(), 0))
