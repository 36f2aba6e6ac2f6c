"""Signs that a row is a choice, from what the two mean."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Floats, best
from wrangler.task import Input

_NEIGHBOURS = 8
_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z][a-z])")


class Meant(NamedTuple):
    vectors: Floats
    """What sets each row and its neighbours apart from the column, at length 1."""
    named: Floats
    """Rows by labels: how much closer the label's name is to this row than to most."""
    around: Floats
    """The same for the row together with its neighbours."""


class Meaning:
    def __init__(self, encoder: Encoder, labels: Sequence[str], column: Sequence[Input]) -> None:
        self._encoder = encoder
        names = encoder.vectors([_JOINT.sub(" ", label) for label in labels]).astype(float)
        self._names = (names - names.mean(axis=0)) * np.array([bool(label) for label in labels])[:, None]
        vectors = self._encode(column)
        # A few rows say little about what the whole column has in common.
        self._centre = vectors.sum(axis=0) / (len(column) + 10)
        self._column = _unit(vectors - self._centre)

    def read(self, inputs: Sequence[Input]) -> Meant:
        vectors = _unit(self._encode(inputs) - self._centre)
        cosines = (vectors @ self._column.T).round(6)
        nearest = best(cosines * (cosines < 0.999), _NEIGHBOURS)
        weights = np.take_along_axis(cosines, nearest, axis=1) * (nearest >= 0)
        around = _unit(vectors + np.einsum("rn,rnd->rd", weights, self._column[nearest]))
        return Meant(_unit(vectors + around), vectors @ self._names.T, around @ self._names.T)

    def _encode(self, inputs: Sequence[Input]) -> Floats:
        return self._encoder.vectors([", ".join(filter(None, input)) for input in inputs]).astype(float)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
