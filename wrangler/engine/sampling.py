"""The rows that stand for a column in a fit. The same rows are chosen however the column is sorted."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from wrangler.routes.protocol import Rung
from wrangler.shapes import BETWEEN_CELLS, each_of, shape, skeleton, text_shapes
from wrangler.task import Input, scatter

_ROWS = 1000
_CHARACTERS = 200_000
_FEWEST = 100
_SCANNED = 20_000
_LAYOUTS = 200
_WORDS = re.compile(r"a(?:[ '’-]a)+")


def sample(inputs: Sequence[Input], rungs: Sequence[Rung]) -> tuple[Input, ...]:
    """Rows at random, one of each rarer layout, and those that settle a convention for the whole column."""
    order = np.fromiter(map(scatter, inputs), np.uint64, len(inputs)).argsort()
    shuffled = [inputs[n] for n in order[:_SCANNED].tolist()]
    sizes = accumulate(sum(map(len, cells)) for cells in shuffled[:_ROWS])
    count = max(_FEWEST, sum(size <= _CHARACTERS for size in sizes))
    if count >= len(shuffled):
        return tuple(shuffled)
    firsts: dict[str, int] = {}
    for position, cells in enumerate(shuffled[: _SCANNED * count // _ROWS]):
        firsts.setdefault(layout(cells), position)
    rare = firsts.values() if len(firsts) <= _LAYOUTS else ()
    telling = np.flatnonzero(np.isin(order, [n for rung in rungs for n in rung.telling(inputs)])).tolist()
    return tuple(inputs[int(order[position])] for position in sorted({*range(count), *rare, *telling}))


def layout(cells: Input) -> str:
    """A row's kind: where its words, numbers and marks stand, whatever the number of words."""
    return _layout(shape(cells))


def layouts(inputs: Sequence[Input]) -> list[str]:
    """The same for many rows, several times as quickly."""
    keys, index = text_shapes(list(map(BETWEEN_CELLS.join, inputs)))
    return each_of(list(map(_layout, keys)), index)


@lru_cache(maxsize=1 << 14)
def _layout(key: str) -> str:
    return _WORDS.sub("a", skeleton(key))


def layouts_of(inputs: Sequence[Input]) -> set[str] | None:
    """The kinds of row that a regular column has; None for one where a new kind is nothing unusual."""
    found = set(map(layout, inputs))
    return found if len(found) <= min(_LAYOUTS, len(inputs) / 8) else None
