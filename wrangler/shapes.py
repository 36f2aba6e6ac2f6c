"""What a text looks like, apart from which letters and digits it has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from wrangler.task import Input

Positions = NDArray[np.int_]

BETWEEN_CELLS = "\x1f"
_BETWEEN_ROWS = "\x1e"


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category[0] in "LM":
            character = "A" if character.isupper() else "a"
        self[code] = "9" if category == "Nd" else character
        return self[code]


_CLASSES = _Classes()
_REPEATS = re.compile(r"(?<=a)a+|(?<=9)9+|(?<=AA)A+|(?<=  ) +")
_LETTERS = re.compile(r"[Aa]+")


def shape(input: Input) -> str:
    """Return a coarse key that rows of one layout share: `Ann Lee, 42` gives `Aa Aa, 9`."""
    return text_shape(BETWEEN_CELLS.join(input))


def text_shape(text: str) -> str:
    return _collapse(text.translate(_CLASSES))


def text_shapes(texts: Sequence[str]) -> tuple[list[str], Positions]:
    """Return the different shapes, and where each text's stands among them."""
    classes, index = distinct(translated(texts, _CLASSES))
    keys, merged = distinct(list(map(_collapse, classes)))
    return keys, merged[index]


def distinct[K: Hashable](keys: Sequence[K]) -> tuple[list[K], Positions]:
    """Return the different keys, and where each key stands among them."""
    numbers: defaultdict[K, int] = defaultdict(count().__next__)
    index = np.fromiter(map(numbers.__getitem__, keys), np.int_, len(keys))
    return list(numbers), index


def each_of[T](values: Sequence[T], index: Positions) -> list[T]:
    """Undo `distinct`, with a value for each different key."""
    found: list[T] = np.fromiter(values, np.object_, len(values))[index].tolist()
    return found


def translated(texts: Sequence[str], table: Mapping[int, str]) -> list[str]:
    """Translate each text. One call for all is several times quicker, unless a text holds the separator."""
    found = _BETWEEN_ROWS.join(texts).translate(table).split(_BETWEEN_ROWS)
    return found if len(found) == len(texts) else [text.translate(table) for text in texts]


@lru_cache(maxsize=1 << 14)
def _collapse(classes: str) -> str:
    return _REPEATS.sub("", classes)


def digit_shape(input: Input) -> str:
    """Return a key that keeps the length of each number: `Ann Lee, 42` gives `a a, 99`."""
    return _LETTERS.sub("a", BETWEEN_CELLS.join(input).translate(_CLASSES))


def skeleton(key: str) -> str:
    """Drop the case from a shape."""
    return _LETTERS.sub("a", key)


def group_by_shape(inputs: Iterable[Input]) -> list[list[int]]:
    """Return the positions of the rows of each shape, commonest shape first."""
    groups: dict[str, list[int]] = {}
    for position, row in enumerate(inputs):
        groups.setdefault(shape(row), []).append(position)
    return sorted(groups.values(), key=len, reverse=True)


def varied(inputs: Sequence[Input], limit: int) -> list[int]:
    """Return the positions of up to `limit` rows, taking from each shape in turn."""
    groups = [spread(group, limit) for group in group_by_shape(inputs)[:limit]]
    turns = chain.from_iterable(zip_longest(*groups))
    return list(islice((position for position in turns if position is not None), limit))


def spread(positions: Sequence[int], limit: int) -> Sequence[int]:
    """Return up to `limit` of the positions, evenly spaced."""
    if len(positions) <= limit:
        return positions
    return [positions[step * len(positions) // limit] for step in range(limit)]
