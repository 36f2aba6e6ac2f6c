"""All that can be worked out about a column and its rows without looking at any answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.lookups import parts, sizes
from wrangler.learners.lists.meaning import Meaning, Meant
from wrangler.learners.lists.spelling import Spelled, Spelling
from wrangler.task import Input, Task

_MOST_SAMPLED = 2000
_MOST_COMPARED = 400
_MOST_MEANINGS = 2000
_SPELLED_OUT = 0.6


class Rows(NamedTuple):
    inputs: Sequence[Input]
    spelled: Spelled
    meant: Meant | None
    likeness: dict[str, Floats]
    """Rows by typed rows, in `letters` and, with an encoder, in `meaning`."""


class Column:
    """A blank, if it is among the `labels`, is the last."""

    def __init__(
        self, labels: Sequence[str], typed: Sequence[Input], task: Task, encoder: Encoder | None
    ) -> None:
        self.labels = labels
        self.typed = typed
        self.open = not task.choices
        """Whether the labels are only those that the examples happen to show."""
        self.blank = -1 if labels[-1] else len(labels) - 1
        sample = task.sample[:_MOST_SAMPLED]
        self.spelling = Spelling(labels, [*sample, *typed])
        self.parts, self.sizes = parts(typed), sizes(typed)
        """Of the typed rows."""
        self._letters = self.spelling.column.vectors[len(sample) :].T.tocsr()

        compared = sample[:_MOST_COMPARED]
        inputs = [*compared, *typed]
        self.worded = sum(any(map(str.isalpha, "".join(input))) for input in inputs) > len(inputs) / 2
        self.spelled_out = self.spelling.usual >= _SPELLED_OUT
        """Whether most rows are plainly spelled like a label, so that meaning would add nothing."""
        self.wants_meaning = self.worded and not self.spelled_out and len(labels) <= _MOST_MEANINGS
        self.meaning = Meaning(encoder, labels, inputs) if encoder and self.wants_meaning else None
        self._meanings = self.meaning.read(typed).vectors if self.meaning and typed else None
        self.sample = self.read(compared)

    @property
    def prior(self) -> str:
        """The name of the ranker's prior for columns like this."""
        return ("suggested" if self.open else "given") + (", with meaning" if self.meaning else "")

    def numbers(self, answers: Sequence[str]) -> Indexes:
        """Each answer's label, or -1."""
        return np.array([self.spelling.label(text) if text else self.blank for text in answers], np.int64)

    def read(self, inputs: Sequence[Input]) -> Rows:
        spelled = self.spelling.read(inputs)
        meant = self.meaning.read(inputs) if self.meaning and inputs else None
        likeness = {"letters": (spelled.vectors @ self._letters).toarray().astype(float)}
        if meant and self._meanings is not None:
            likeness["meaning"] = (meant.vectors @ self._meanings.T).round(9)
        elif self._meanings is not None:
            likeness["meaning"] = np.zeros((0, len(self._meanings)))
        return Rows(inputs, spelled, meant, likeness)
