"""What the answers to the sampled rows say of any one answer."""

import numpy as np

from wrangler.learners.lists.candidates import Ranking
from wrangler.learners.lists.column import Rows
from wrangler.learners.lists.grams import Floats, Indexes, best

_PEERS = 6
_OWN = 0.1
_ROUNDS = 30


class Census:
    """`odds` are how much likelier each sampled row is to look as it does if its entry is missing."""

    def __init__(self, sample: Rows, ranking: Ranking, odds: Floats) -> None:
        self._sample, self._ranking = sample, ranking
        self._letters = sample.spelled.vectors.T.tocsr() if sample.meant else None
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
        """The chance of the same answer among the most alike of the sampled rows. It needs the encoder.

        A row that has none like it keeps its `own` chance.
        """
        if not (rows.meant and self._sample.meant):
            return np.full(len(labels), np.nan)
        meaning = rows.meant.vectors @ self._sample.meant.vectors.T
        alike = ((meaning + (rows.spelled.vectors @ self._letters).toarray()) * (meaning < 0.999)).round(6)
        nearest = best(alike, _PEERS)
        weights = np.take_along_axis(alike, nearest, axis=1) ** 2 * (nearest >= 0)
        same = self._ranking.candidates.labels[nearest] == labels[:, None, None]
        chances = (same * self._ranking.chances[nearest]).sum(axis=2)
        return np.asarray(((weights * chances).sum(axis=1) + _OWN * own) / (weights.sum(axis=1) + _OWN))
