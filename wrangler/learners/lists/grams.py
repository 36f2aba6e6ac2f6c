"""Texts as TF-IDF vectors of their letter groups, and the nearest of many."""

import re
from collections.abc import Collection, Sequence, Sized
from typing import Any

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]
Sparse = Any

MOST_LETTERS = 600
_BITS = 18
_POSTINGS, _BRIEF_POSTINGS = 700, 300
_FAR = 0.4
_WORD = re.compile(r"[a-z]+(?:\+\+|#)?|[0-9]+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_DIGITS = {
    word: str(number)
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    )
    for number, word in enumerate(words.split(), 1)
}


def plain(text: str) -> str:
    """The text's words in small ASCII letters, with a space between."""
    text = text[:MOST_LETTERS]
    text = text if text.isascii() else anyascii(text)
    words = _WORD.findall(_ORDINAL.sub("", text.lower().replace("'", "")))
    return " ".join(map(_DIGITS.get, words, words, strict=True))


def sizes_of(items: Collection[Sized]) -> Indexes:
    return np.fromiter(map(len, items), np.int64, len(items))


def spread(starts: Indexes, counts: Indexes) -> tuple[Indexes, Indexes]:
    """Lay ranges end to end. Returns which range each item is from, and the item."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]


def grams(texts: Sequence[str]) -> Sparse:
    """Which hashed groups of two to four letters each plain text has."""
    letters = np.frombuffer("".join(f" {text} \0" for text in texts).encode() + b"\0\0\0", np.uint8)
    size = len(letters) - 3
    rows = np.cumsum(letters[:size] == 0) << _BITS
    code, whole, found = np.zeros(size, np.uint32), np.ones(size, bool), []
    for length in range(4):
        code <<= 8
        code |= letters[length : length + size]
        whole &= letters[length : length + size] != 0
        if length:
            found.append((rows | code * np.uint32(2654435761) >> 32 - _BITS)[whole])
    keys = np.sort(np.concatenate(found))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    starts = keys.searchsorted(np.arange(len(texts) + 1) << _BITS).astype(np.int32)
    columns = (keys & 2**_BITS - 1).astype(np.int32)
    return csr_array((np.ones(len(keys), np.float32), columns, starts), (len(texts), 2**_BITS))


def rarity(*corpus: Sparse) -> Floats:
    """The inverse document frequency of each group."""
    counts = sum(np.bincount(part.indices, minlength=2**_BITS) for part in corpus)
    documents = sum(part.shape[0] for part in corpus)
    return np.asarray(1 + np.log((1 + documents) / (1 + np.arange(documents + 1)))[counts])


def weigh(groups: Sparse, weights: Floats) -> Sparse:
    """Rows of length 1."""
    data, counts = weights[groups.indices], np.diff(groups.indptr)
    lengths = np.sqrt(np.add.reduceat(data**2, groups.indptr[:-1]))
    data = (data / np.repeat(lengths, counts)).astype(np.float32)
    return csr_array((data, groups.indices, groups.indptr), groups.shape)


def best(scores: Floats, count: int, columns: Indexes | None = None) -> Indexes:
    """The columns of each row's highest positive scores, and -1 for want of any. The earlier wins a tie."""
    places = np.arange(scores.shape[1]) if columns is None else columns
    keys = (scores * 2**20).astype(np.int64) << 32 | 2**32 - 1 - places
    if keys.shape[1] > count:
        keys = np.partition(keys, -count, axis=1)[:, -count:]
    keys = np.pad(np.sort(keys, axis=1)[:, ::-1], ((0, 0), (0, count - keys.shape[1])))
    return np.where(keys >= 2**32, 2**32 - 1 - (keys & 2**32 - 1), -1)


class Index:
    """Finds the texts that share a row's rarest groups, in a time that hardly grows with their number."""

    def __init__(self, vectors: Sparse) -> None:
        self._postings = vectors.T.tocsr()
        self._lengths = np.diff(self._postings.indptr).astype(np.int64)

    def nearest(self, vectors: Sparse, count: int, is_brief: bool) -> Indexes:
        """A brief search reads fewer groups, and leaves out texts that are far behind a row's nearest."""
        size = vectors.shape[0]
        # In a very long list even the rarest groups are in hundreds of texts.
        postings = max(_BRIEF_POSTINGS if is_brief else _POSTINGS, self._postings.shape[1] // 60)
        shared = self._rarest(vectors, postings) @ self._postings
        counts = np.diff(shared.indptr)
        tops = np.maximum.reduceat(np.append(shared.data, np.float32(0)), shared.indptr[:-1])
        kept = np.flatnonzero(shared.data >= np.repeat(_FAR * is_brief * tops, counts))
        counts = np.diff(kept.searchsorted(shared.indptr))
        filled = np.arange(counts.max(initial=0)) < counts[:, None]
        scores, columns = np.zeros((size, filled.shape[1])), np.zeros((size, filled.shape[1]), np.int64)
        scores[filled], columns[filled] = shared.data[kept], shared.indices[kept]
        return best(scores, count, columns)

    def _rarest(self, vectors: Sparse, postings: int) -> Sparse:
        counts, lengths = np.diff(vectors.indptr), self._lengths[vectors.indices]
        rows = np.repeat(np.arange(len(counts)), counts)
        order = np.sort((rows << 20 | lengths) << 28 | np.arange(len(rows))) & 2**28 - 1
        before = np.cumsum(lengths[order]) - lengths[order]
        kept = order[before - before[vectors.indptr[rows]] < postings]
        starts = rows[kept].searchsorted(np.arange(len(counts) + 1)).astype(np.int32)
        return csr_array((vectors.data[kept], vectors.indices[kept], starts), vectors.shape)
