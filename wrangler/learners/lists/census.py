"""What the answers to the sampled rows say of any one answer."""

import numpy as np

from wrangler.learners.lists.candidates import Ranking
from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.grams import Floats, Indexes, best

_PEERS = 6
_OWN = 0.1
_ITSELF = 0.999
_ROUNDS = 30


class Census:
    """`ranking` is the sample's. `odds` say how much better a missing entry would explain each row."""

    def __init__(self, column: Column, ranking: Ranking, odds: Floats) -> None:
        self._sample, self._ranking = column.sample, ranking
        has_peers = column.sample.inputs and not column.spelled_out
        self._letters = column.sample.spelled.vectors.T.tocsr() if has_peers else None
        self._answers = np.sort(ranking.labels_at(ranking.order[:, 0]))
        self._lacking = 0.1
        # Expectation-maximisation of the share of rows whose entry the list lacks, drawn towards a twentieth.
        for _ in range(_ROUNDS):
            self._lacking = (self.missing(odds).sum() + 0.5) / (len(odds) + 10)

    def missing(self, odds: Floats) -> Floats:
        """The chance that the list lacks a row's entry."""
        return self._lacking * odds / (self._lacking * odds + 1 - self._lacking)

    def share(self, labels: Indexes) -> Floats:
        """The share of the other sampled rows that get the same answer."""
        counts = self._answers.searchsorted(labels, "right") - self._answers.searchsorted(labels)
        return np.asarray((counts - 1).clip(0) / (len(self._answers) + 1))

    def peers(self, rows: Rows, labels: Indexes, own: Floats) -> Floats:
        """The chance of the same answer among the sampled rows that are most like each, or else its `own`.

        Where rows are spelled like their labels, alike rows are no second opinion.
        """
        if self._letters is None:
            return np.full(len(labels), np.nan)
        letters = meaning = (rows.spelled.vectors @ self._letters).toarray()
        if rows.meant and self._sample.meant:
            meaning = rows.meant.vectors @ self._sample.meant.vectors.T
        alike = ((letters + meaning) * (meaning < _ITSELF)).round(6)
        nearest = best(alike, _PEERS)
        weights = np.take_along_axis(alike, nearest, axis=1) ** 2 * (nearest >= 0)
        same = self._ranking.candidates.labels[nearest] == labels[:, None, None]
        chances = (same * self._ranking.chances[nearest]).sum(axis=2)
        return np.asarray(((weights * chances).sum(axis=1) + _OWN * own) / (weights.sum(axis=1) + _OWN))
