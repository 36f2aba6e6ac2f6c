"""One part of a row that settles its label: a cell, its first or last word, its opening, or its size."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.task import Input

_MOST_CELLS = 12
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"[^\w.-]{0,2}(-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?) ?[^\d\s]{0,3}")


def parts(input: Input) -> list[str]:
    found = []
    for cell in input[:_MOST_CELLS]:
        text = cell.casefold().strip()
        words = _WORD.findall(text) or [""]
        found += [text, words[0], words[-1], text[:1], text[:2], text[:3]]
    return found


def sizes(input: Input) -> list[float]:
    """Each cell's number, or NaN."""
    matches = [_NUMBER.fullmatch(cell.strip()[:40]) for cell in input[:_MOST_CELLS]]
    return [float(m[1].replace(",", "")) if m and m[1].strip("-") else np.nan for m in matches]


class Parts:
    """Numbers the parts of the typed rows, so that rows can be compared as arrays."""

    def __init__(self, typed: Sequence[Input]) -> None:
        self._numbers = [
            {part: n for n, part in enumerate(dict.fromkeys(column)) if part}
            for column in zip(*map(parts, typed), strict=True)
        ]

    def read(self, inputs: Sequence[Input]) -> Indexes:
        """Rows by parts, with -1 for a part that no typed row has."""
        if not self._numbers:
            return np.full((len(inputs), 1), -1)
        return np.array(
            [
                [numbers.get(part, -1) for numbers, part in zip(self._numbers, parts(input), strict=True)]
                for input in inputs
            ]
        )


def telling(typed: Indexes, labels: Indexes) -> tuple[int, float]:
    """The part that best predicts each typed row's label from the others, and how far above chance."""
    same = labels[:, None] == labels
    chance = (same.sum(axis=1) - 1) / max(len(labels) - 1, 1)
    scores = []
    for part in typed.T:
        shared = (part[:, None] == part) & (part >= 0)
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
