"""What every file format offers. Rows count from 1, as on screen, and columns from 0."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, repeat
from typing import IO, NamedTuple, Protocol

from wrangler.task import Status

TOP_ROWS = 60
"""How many filled rows are searched for the header."""

Top = dict[int, list[str]]
"""The first filled rows, by row number."""


class Number(NamedTuple):
    """A number, date or truth value as a workbook stores it, with its number format."""

    value: float
    code: str


Value = str | Number

Speller = Callable[[str], Value | None]
"""Turns an answer into what the file stores, or into None if the file cannot hold it."""


@dataclass
class Cells:
    """Part of one column. The dictionaries are keyed by position in `texts`."""

    texts: list[str]
    numbers: dict[int, Number] = field(default_factory=dict)
    unreadable: dict[int, str] = field(default_factory=dict)
    """What the cell holds in place of a value, such as "the error #N/A"."""
    locked: dict[int, str] = field(default_factory=dict)
    """Why the cell may not be written, such as "holds a formula"."""
    stored: dict[int, str] = field(default_factory=dict)
    """Only where the format hides part of a number or time: the text with all that is stored."""


class Layout(NamedTuple):
    """Where a job's columns are, or will be."""

    header_row: int
    """0 if the table has no header."""
    source: int
    target: int
    status: int | None
    confidence: int | None
    note: int | None
    """A flag that is None is not written."""
    new: dict[int, str]
    """The headers of the columns to add."""

    @property
    def flags(self) -> tuple[int, ...]:
        return tuple(flag for flag in (self.status, self.confidence, self.note) if flag is not None)

    @property
    def last(self) -> int:
        return max((self.target, *self.flags))


class Entry(NamedTuple):
    """What to write in one row. A `value` of None leaves the target cell as it is."""

    row: int
    value: Value | None
    status: Status
    confidence: float | None
    note: str


Filling = tuple[Layout, Iterable[Entry]]
"""One target's columns, and its entries in the order of their rows."""


def new_headers(layouts: Iterable[Layout]) -> dict[int, str]:
    return {column: name for layout in layouts for column, name in layout.new.items()}


def by_row(fillings: Sequence[Filling]) -> Iterator[tuple[int, Iterable[tuple[Layout, Entry]]]]:
    """Each row that has entries, in order, with those of every target."""
    pairs = [zip(repeat(layout), entries) for layout, entries in fillings]
    if len(pairs) == 1:
        return ((pair[1].row, (pair,)) for pair in pairs[0])
    return groupby(heapq.merge(*pairs, key=_row), _row)


def _row(pair: tuple[Layout, Entry]) -> int:
    return pair[1].row


class Grid(Protocol):
    """One sheet, as it was when the file was opened."""

    top: Top
    messages: list[str]
    declared_headers: dict[int, set[int]]
    """The header rows that the file itself marks, each with its columns."""
    is_signed: bool = False
    """Whether the file has a digital signature, which any change breaks."""

    def rows_below(self, header_row: int) -> Sequence[int]:
        """The data rows, in order."""

    def width(self, header_row: int) -> int:
        """The number of columns up to the last one in use."""

    def room(self, header_row: int, start: int, count: int) -> int:
        """The first of `count` free columns side by side, at or after `start`."""

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        """One `Cells` for each column."""

    def unescape(self, text: str) -> str:
        """Undo what a speller did to keep an answer from running as a formula."""

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        """Store answers in the way that the cells at the positions `examples` are stored."""

    def choices(self, column: int, rows: Sequence[int]) -> list[str] | None:
        """The entries of the drop-down list on most of these cells, if they can be worked out."""

    def save_all(self, fillings: Sequence[Filling], file: IO[bytes]) -> list[str]:
        """Write the whole file with these changes, and return messages for the user.

        The layouts share their header row, and no column.
        """
