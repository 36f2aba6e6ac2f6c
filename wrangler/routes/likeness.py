"""How alike texts are, and what that says of the typed rows as a sample of their column."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from wrangler.routes.method import Numbers, numbers
from wrangler.task import Input, Task

# The start of a long cell is enough to tell what it is like.
COMPARED = 300
_TYPED, _OTHERS = 40, 100


def texts(inputs: Sequence[Input]) -> list[str]:
    return [" | ".join(cells) for cells in inputs]


def likeness(strings: Sequence[str], others: Sequence[str]) -> Numbers:
    """From 0 to 1, for each of `strings` against each of `others`."""
    starts = ([text[:COMPARED] for text in each] for each in (strings, others))
    return numbers(process.cdist(*starts, scorer=Indel.normalized_similarity))


def bunching(task: Task) -> float:
    """How much nearer the known rows are to each other than the column is to them: 0 for a fair sample.

    The top of a sorted file is bunched, and what holds there says less of the rest.
    """
    known = texts([example.input for example in (task.taught or task.examples)[:_TYPED]])
    others = texts(task.sample[:_OTHERS])
    if len(known) < 2 or not others:
        return np.nan
    among = likeness(known, known)
    np.fill_diagonal(among, 0)
    gap = among.max(axis=1).mean() - likeness(others, known).max(axis=1).mean()
    # A few other rows show little either way.
    return float(gap) * len(others) / _OTHERS
