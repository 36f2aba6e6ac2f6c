"""The column to fill, as the search sees it: a varied sample, and facts that hold for all of it."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from wrangler.shapes import spread, varied
from wrangler.task import Input

SAMPLE = 80
SCANNED = 20_000
SAMPLE_CHARACTERS = 30_000


class Column:
    def __init__(self, inputs: Sequence[Input], examples: Sequence[Input]) -> None:
        self.inputs = inputs
        self.examples = examples
        self.width = len(examples[0])
        self._texts: dict[int, str] = {}
        self._found: dict[tuple[int, str], list[str]] = {}

    @cached_property
    def sample(self) -> list[Input]:
        """Rows of many shapes, on which rival programs are told apart."""
        typed = set(self.examples)
        length = max(len(cell) for row in [*self.examples, *self.inputs[:SAMPLE]] for cell in row) + 1
        scanned = spread(range(len(self.inputs)), max(SAMPLE, min(SCANNED, 50 * SCANNED // length)))
        rows = [row for position in scanned if (row := self.inputs[position]) not in typed]
        return [rows[position] for position in varied(rows, max(8, min(SAMPLE, SAMPLE_CHARACTERS // length)))]

    @cached_property
    def probes(self) -> list[Input]:
        """Made-up odd rows, which keep rivals apart for the sake of real odd rows that the sample missed."""
        if len(self.inputs) <= len(self.sample) + len(self.examples):
            return []
        row = self.examples[0]
        return [
            tuple(re.sub(r"(\w+)(\W+)", r"\1\2\1\2", cell, count=1) for cell in row),
            tuple(re.sub(r"(\W+)(\w+)$", r"\1\2\1Xy", cell) for cell in row),
            tuple(re.sub(r"(\w)(\w)\b", r"\1-\2", cell) for cell in row),
            tuple(re.sub(r"\b(\w)", r"\1\1", cell) for cell in row),
        ]

    def find(self, index: int, pattern: str, limit: int = 100_000) -> list[str]:
        """Return a pattern's first matches (its last group, if any) in a column, a cell a line."""
        if index not in self._texts:
            self._texts[index] = "\n".join(
                [row[index] for rows in (self.examples, self.inputs) for row in rows]
            )
        if (index, pattern) not in self._found:
            matches = islice(re.finditer(pattern, self._texts[index], re.MULTILINE), limit)
            self._found[index, pattern] = [match[match.lastindex or 0] for match in matches]
        return self._found[index, pattern]
