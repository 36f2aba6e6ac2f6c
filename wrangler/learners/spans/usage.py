"""How the column uses its words. This needs no answers."""

from collections.abc import Sequence

import numpy as np

from wrangler.learners.spans.keys import Index, Keys, join, ranks
from wrangler.learners.spans.tokens import Tokens
from wrangler.task import Input

_SHARES = (0.01, 0.04, 0.15, 0.5)
_BONDS = (0.1, 0.4, 0.8)
FIRM = len(_BONDS) + 2
"""The bond of two words of which one is hardly seen without the other."""


class Usage:
    def __init__(self, inputs: Sequence[Input]) -> None:
        tokens = Tokens(inputs)
        self._words = Index(tokens.word)
        words = self._words.find(tokens.word).astype(np.int64)
        size = len(self._words)
        counts = np.bincount(words, minlength=size)
        rows = np.bincount(np.unique(tokens.row * size + words) % size, minlength=size)
        # A word of one row is treated as an unseen one, so that rows outside the sample fare the same.
        self._frequency = np.where(rows > 1, 2 + np.digitize(rows / len(inputs), _SHARES), 1)

        pairs, times = np.unique(words[:-1] * size + words[1:], return_counts=True)
        pairs, times = pairs[times > 1], times[times > 1]
        left, right = np.divmod(pairs, size)
        self._habits = {-1: self._favourites(right, left, times), 1: self._favourites(left, right, times)}
        keys = join(self._words.keys[left], self._words.keys[right])
        self._pairs = Index(keys)
        self._bonds = np.ones((2, len(self._pairs)), np.int64)
        for bonds, word in zip(self._bonds, (left, right), strict=True):
            bonds[self._pairs.find(keys)] = 2 + np.digitize(times / (counts[word] + 0.4), _BONDS)

    def _favourites(self, words: Keys, neighbours: Keys, times: Keys) -> Keys:
        order = np.argsort(-times, kind="stable")
        words, neighbours = words[order], neighbours[order]
        rank, _ = ranks(words)
        table = np.zeros((2, len(self._words)), np.int64)
        table[rank[rank < 2], words[rank < 2]] = self._words.keys[neighbours[rank < 2]]
        return table

    def frequency(self, words: Keys) -> Keys:
        """From 1, for a word of at most one row, to 6, for one in most rows."""
        return self._frequency[self._words.find(words)]

    def habits(self, words: Keys, side: int) -> Keys:
        """Return the two commonest neighbours of each word: words that share them are of a kind."""
        return self._habits[side][:, self._words.find(words)]

    def bonds(self, left: Keys, right: Keys) -> Keys:
        """Return how surely the left word leads to the right one, and the right to the left, from 1."""
        return self._bonds[:, self._pairs.find(join(left, right))]
