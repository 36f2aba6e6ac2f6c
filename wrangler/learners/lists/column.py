"""All that can be worked out about a column and its rows without looking at any answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.lookups import Parts, sizes
from wrangler.learners.lists.meaning import Meaning, Meant
from wrangler.learners.lists.spelling import Spelled, Spelling
from wrangler.task import Input

MOST_SAMPLED = 2000
MOST_ENCODED = 400
_MOST_MEANINGS = 2000
_SPELLED_OUT = 0.6


class Rows(NamedTuple):
    spelled: Spelled
    meant: Meant | None
    parts: Indexes
    sizes: Floats
    likeness: dict[str, Floats]
    """Rows by typed rows, in `letters` and, with an encoder, in `meaning`."""


class Column:
    def __init__(
        self, labels: Sequence[str], typed: Sequence[Input], sample: Sequence[Input], open: bool
    ) -> None:
        self.open = open
        """Whether the labels are only those that the examples happen to show."""
        self.labels = labels
        self.typed = typed
        self.sample = sample[:MOST_SAMPLED]
        self.spelling = Spelling(labels, [*self.sample, *typed])
        self.meaning: Meaning | None = None
        self._parts = Parts(typed)
        self._letters = self.spelling.column.vectors[len(self.sample) :].T.tocsr()
        self.alike = (
            self.spelling.column.vectors[:MOST_ENCODED][: len(self.sample)] @ self._letters
        ).toarray()
        """Some sampled rows by the typed rows, in letters."""

        self.spelled = float(self.spelling.cosines.sum() / max(len(self.spelling.cosines), 1))
        """How much the rows are spelled like their closest labels, from 0 to 1."""

    @property
    def wants_meaning(self) -> bool:
        inputs = [*self.sample[:MOST_ENCODED], *self.typed]
        worded = sum(any(map(str.isalpha, "".join(input))) for input in inputs)
        return self.spelled < _SPELLED_OUT and len(self.labels) <= _MOST_MEANINGS and worded > len(inputs) / 2

    def numbers(self, answers: Sequence[str]) -> Indexes:
        """Each answer's label, or -1."""
        blank = len(self.labels) - 1 if self.labels[-1] == "" else -1
        return np.array([self.spelling.label(answer) if answer else blank for answer in answers], np.int64)

    def add_meaning(self, encoder: Encoder) -> None:
        self.meaning = Meaning(encoder, self.labels, [*self.sample[:MOST_ENCODED], *self.typed])
        if self.typed:
            self._meanings = self.meaning.read(self.typed).vectors

    def read(self, inputs: Sequence[Input]) -> Rows:
        spelled = self.spelling.read(inputs)
        meant = self.meaning.read(inputs) if self.meaning and inputs else None
        likeness = {"letters": (spelled.vectors @ self._letters).toarray().astype(float)}
        if meant and self.typed:
            likeness["meaning"] = (meant.vectors @ self._meanings.T).round(9)
        numbers = np.array([sizes(input) for input in inputs])
        return Rows(spelled, meant, self._parts.read(inputs), numbers, likeness)
