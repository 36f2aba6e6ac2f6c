"""One part of a row that settles its label: a cell, its first or last word, its opening, or its size."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.task import Input

_MOST_CELLS = 12
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"[^\w.-]{0,2}(-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?) ?[^\d\s]{0,3}")


_CUTS: tuple[Callable[[str], str], ...] = (
    lambda text: text,
    lambda text: "".join(_WORD.findall(text)[:1]),
    lambda text: "".join(_WORD.findall(text)[-1:]),
    lambda text: text[:1],
    lambda text: text[:2],
    lambda text: text[:3],
)


def part(inputs: Sequence[Input], number: int) -> list[str]:
    cell, cut = divmod(number, len(_CUTS))
    return [_CUTS[cut](input[cell].casefold().strip()) for input in inputs]


def parts(typed: Sequence[Input]) -> Indexes:
    """Rows by parts, each as `numbered`."""
    texts = [part(typed, number) for number in range(_cells(typed) * len(_CUTS))]
    return np.array([numbered(each, each) for each in texts]).T


def numbered(texts: Sequence[str], typed: Sequence[str]) -> Indexes:
    """The number of a typed text that is the same as each text, or -1."""
    numbers = {text: number for number, text in enumerate(typed) if text}
    return np.array([numbers.get(text, -1) for text in texts], np.int64)


def size(inputs: Sequence[Input], cell: int) -> Floats:
    """The cell's number, or NaN."""
    matches = [_NUMBER.fullmatch(input[cell].strip()[:40]) for input in inputs]
    return np.array([float(m[1].replace(",", "")) if m and m[1].strip("-") else np.nan for m in matches])


def sizes(typed: Sequence[Input]) -> Floats:
    """Rows by cells."""
    return np.array([size(typed, cell) for cell in range(_cells(typed))]).T


def _cells(inputs: Sequence[Input]) -> int:
    return min(min(map(len, inputs), default=0), _MOST_CELLS)


def telling(typed: Indexes, labels: Indexes) -> tuple[int, float]:
    """The part that best predicts each typed row's label from the others, and how far above chance."""
    same = labels[:, None] == labels
    chance = (same.sum(axis=1) - 1) / max(len(labels) - 1, 1)
    scores = []
    for numbers in typed.T:
        shared = (numbers[:, None] == numbers) & (numbers >= 0)
        np.fill_diagonal(shared, False)
        counts = shared.sum(axis=1)
        hits = (shared & same).sum(axis=1)[counts > 0] / counts[counts > 0]
        expected = chance[counts > 0]
        scores.append(max((hits - expected).sum(), 0) / ((1 - expected).sum() + 3))
    return int(np.argmax(scores)), float(max(scores))


def ordering(sizes: Floats, labels: Indexes) -> tuple[int, float]:
    """The cell of numbers along which the labels change least often, and how far below chance that is."""
    counts = np.unique(labels, return_counts=True)[1]
    by_chance, fewest = len(labels) - (counts**2).sum() / len(labels), len(counts) - 1
    changes = np.count_nonzero(np.diff(labels[sizes.argsort(axis=0, kind="stable")], axis=0), axis=0)
    scores = (
        (by_chance - changes).clip(0) / (by_chance - fewest + 1) * (np.isfinite(sizes).mean(axis=0) >= 0.8)
    )
    return int(scores.argmax()), float(scores.max())


def between(values: Floats, typed: Floats, visible: NDArray[np.bool_]) -> Floats:
    """Rows by typed rows: the votes of the next typed number below and above."""
    votes = np.zeros(visible.shape)
    gaps = np.where(visible, values[:, None] - typed, np.nan)
    sides = [np.where(side >= 0, side, np.inf) for side in (gaps, -gaps)]
    below, above = (side.min(axis=1) + 1e-12 for side in sides)
    span = np.ptp(typed[np.isfinite(typed)]) / 4 + 1e-12
    with np.errstate(invalid="ignore"):
        for side, near, far in zip(sides, (below, above), (above, below), strict=True):
            # A threshold may lie anywhere in a gap, and past the last typed number the vote fades.
            share = np.where(np.isinf(far), 0.8 * span / (span + near), 0.4 + 0.2 * far / (near + far))
            votes[np.arange(len(values)), side.argmin(axis=1)] += np.nan_to_num(share) * np.isfinite(near)
    return votes
