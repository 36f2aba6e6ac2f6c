"""Signs that a row is a choice, from how the two are spelled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from wrangler.learners.lists.grams import (
    Floats,
    Index,
    Indexes,
    Sparse,
    grams,
    plain,
    rarity,
    sizes_of,
    weigh,
)
from wrangler.learners.lists.words import Losses, Rarity, Words, account, meet, overlap
from wrangler.task import Input

_SHORTLIST = 12
_LONGEST_CODE = 6


def loosely(text: str) -> str:
    """What two spellings of one choice may differ in: case and spaces."""
    return " ".join(text.casefold().split())


class Spelled(NamedTuple):
    """Some rows, ready to be compared."""

    tight: NDArray[np.object_]
    vectors: Sparse
    words: Words
    exact: Indexes
    """The label that one of the row's cells spells, or -1."""


class Spelling:
    """`column` holds inputs from all over the column, which show what is common and what is telling."""

    def __init__(self, labels: Sequence[str], column: Sequence[Input]) -> None:
        names, texts = [plain(label) for label in labels], [_text(input) for input in column]
        groups = grams(names)
        self._weights = rarity(groups, grams(texts))
        self._vectors = weigh(groups, self._weights)
        self._index = Index(weigh(grams([f"{name} {_initials(name)}" for name in names]), self._weights))
        self._rarity = Rarity([*names, *texts])
        self._words = Words(names, self._rarity)
        self._tight = _tight(names)
        self._loose = {loosely(label): n for n, label in reversed(list(enumerate(labels))) if label}
        self._exact = {label: n for n, label in enumerate(labels) if label}

        self.column = self.read(column)
        listed = self.shortlist(self.column)[:, :4]
        rows, places = np.nonzero(listed >= 0)
        cosines = np.zeros(listed.shape)
        cosines[rows, places] = self._cosines(self.column, rows, listed[rows, places])
        self._claims = np.zeros(len(labels))
        np.maximum.at(self._claims, listed[rows, places], cosines[rows, places])
        self.usual = float(cosines.max(axis=1).sum() / max(len(cosines), 1))
        """How much a row is usually spelled like its closest label, from 0 to 1."""

        closest = listed[np.arange(len(listed)), cosines.argmax(axis=1)]
        trust = np.asarray(cosines.max(axis=1))
        rows = np.flatnonzero(trust)
        ours, theirs = meet(self.column.words, rows, self._words, closest[rows])
        self._losses = Losses(self.column.words, ours, trust[rows])
        self._name_losses = Losses(self._words, theirs, trust[rows]).of(self._words)

    def label(self, text: str) -> int:
        """The label that a text spells, or -1."""
        found = self._exact.get(text)
        return self._loose.get(loosely(text), -1) if found is None else found

    def read(self, inputs: Sequence[Input]) -> Spelled:
        texts = [_text(input) for input in inputs]
        vectors = weigh(grams(texts), self._weights)
        exact = np.array([max(map(self.label, input), default=-1) for input in inputs], np.int64)
        return Spelled(_tight(texts), vectors, Words(texts, self._rarity), exact)

    def shortlist(self, spelled: Spelled, is_brief: bool = False) -> Indexes:
        return np.column_stack([spelled.exact, self._index.nearest(spelled.vectors, _SHORTLIST, is_brief)])

    def signs(self, spelled: Spelled, rows: Indexes, labels: Indexes) -> dict[str, Floats]:
        cosine = self._cosines(spelled, rows, labels)
        common = cpdist(spelled.tight[rows], self._tight[labels], scorer=LCSseq.similarity, dtype=np.int64)
        lengths = sizes_of(spelled.tight)[rows], sizes_of(self._tight[labels])
        ratio = 2 * common / np.maximum(lengths[0] + lengths[1], 1)
        ours, theirs = meet(spelled.words, rows, self._words, labels)
        words = overlap(
            account(spelled.words, ours, self._losses.of(spelled.words), len(rows)),
            account(self._words, theirs, self._name_losses, len(rows)),
        )
        inside = (common == np.minimum(*lengths)) & (common > 1)
        return {
            "cosine": cosine,
            "claimed": np.maximum(self._claims[labels] - cosine, 0),
            "ratio": ratio**2,
            "same": np.maximum(spelled.exact[rows] == labels, 0.7 * (ratio == 1)),
            "shortened": 1.0 * (inside & (words["row_opens"] > 0) & (words["name_opens"] > 0)),
            **words,
        }

    def _cosines(self, spelled: Spelled, rows: Indexes, labels: Indexes) -> Floats:
        products = spelled.vectors[rows].multiply(self._vectors[labels])
        return np.asarray(products.sum(axis=1), float)


def _text(input: Input) -> str:
    return " ".join(filter(None, map(plain, input)))


def _initials(name: str) -> str:
    words = name.split()
    return "".join(word[0] for word in words) if 1 < len(words) <= _LONGEST_CODE else ""


def _tight(texts: Sequence[str]) -> NDArray[np.object_]:
    return np.array([text.replace(" ", "") for text in texts], object)
