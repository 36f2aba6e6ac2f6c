"""Texts and features as 64-bit keys, so that a whole column is handled by array operations."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
"""Sums and products wrap round. Zero means "none"."""
Places = NDArray[np.int64]
Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]

STIR = 0x2545F4914F6CDD1D


def key(text: str) -> int:
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if text else 0


def join(first: Keys, *others: Keys | Flags) -> Keys:
    """Return one key for each ordered combination."""
    for other in others:
        first = (first + 1) * STIR
        first ^= first >> 29
        first += other
    return first


def ranks(keys: Keys) -> tuple[Places, Places]:
    """Return how many equal keys stand before each key, and how many after it."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    sizes = np.diff(np.r_[firsts, len(keys)])
    before, after = np.empty_like(order), np.empty_like(order)
    before[order] = np.arange(len(keys)) - np.repeat(firsts, sizes)
    after[order] = np.repeat(sizes - 1, sizes) - before[order]
    return before, after


class Index:
    """Numbers distinct, evenly spread keys from 1. Any other key is 0."""

    def __init__(self, keys: Keys) -> None:
        self._sorted = np.unique(keys[keys != 0])
        self.keys = np.r_[0, self._sorted]
        self._shift = 60 - len(self.keys).bit_length()
        slots = self._sorted >> self._shift
        # Nearly every key has a slot to itself, which is several times quicker than searching.
        self._slots = np.zeros(1 << (64 - self._shift), np.int32)
        self._slots[slots] = np.arange(1, len(self.keys))
        self._slots[slots[1:][slots[1:] == slots[:-1]]] = -1

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> NDArray[np.int32]:
        found = self._slots.take(keys >> self._shift)
        shared = np.flatnonzero(found < 0)
        found.flat[shared] = np.searchsorted(self._sorted[:-1], keys.flat[shared]) + 1
        found *= self.keys.take(found) == keys
        return found
