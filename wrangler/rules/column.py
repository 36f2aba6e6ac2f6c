"""The column to fill, as the search sees it: a varied sample, and facts that hold for all of it."""

import heapq
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, islice

from wrangler.shapes import BETWEEN_CELLS, spread, varied
from wrangler.task import Input, scatter

SAMPLE = 80
SCANNED = 20_000
SAMPLE_CHARACTERS = 30_000
TELLING = 2
"""Rows kept of each telling form."""

# Each starts at the separator and looks back, which a scan skips to far more quickly.
_TELLING_FORMS = (
    r"[-/.](?<=(?<![\d./-])(?:1[3-9]|2\d|3[01]).)(?:0?[1-9]|1[0-2])[-/.]\d\d",  # day first
    r"[-/.](?:(?<=(?<![\d./-])[1-9].)|(?<=(?<![\d./-])(?:0\d|1[0-2]).))(?:1[3-9]|2\d|3[01])[-/.]\d\d",
    r"\.(?<=\d.)(?:\d\d?|\d{4,})(?![\d.,])",  # a decimal point
    r",(?<=\d.)(?:\d\d?|\d{4,})(?![\d.,])",
    r",(?<=\d.)\d{3}[.,]\d",  # a comma between thousands
    r"\.(?<=\d.)\d{3}[.,]\d",
    r"[.,](?<=\d.)\d{3}(?![.,]?\d)",  # a mark that could be either
)


def telling(inputs: Sequence[Input]) -> list[int]:
    """Return the positions of a few rows that settle the order of day and month, and the decimal mark.

    The same rows are chosen in whatever order they come.
    """
    texts = list(map(BETWEEN_CELLS.join, inputs))
    positions = list(compress(range(len(texts)), map(re.compile(r"[-/.,](?<=\d.)\d").search, texts)))
    texts = [texts[position] for position in positions]
    found: set[int] = set()
    for form in _TELLING_FORMS:
        matching = compress(positions, map(re.compile(form).search, texts))
        found.update(heapq.nsmallest(TELLING, matching, key=lambda position: scatter(inputs[position])))
    return sorted(found)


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
