"""A table that is too large to hold, as blocks of rows that any process can fill."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, Protocol

from wrangler.sheets.grid import Cells, Entry, Filling, Layout, Speller, Value
from wrangler.task import Status

BLOCK_ROWS = 4_096
"""The most rows in a block. A process holds about 2 kB for each."""

HEAD_ROWS = 2_100
"""The header, the flags and the columns to fill are all found within so many filled rows."""

Changes = dict[int, list[Any]]
"""By column, what each row gets. None leaves a cell as it is, and an empty text clears it."""


@dataclass
class Entries:
    """One target's entries, column by column. A row whose status is None has none."""

    rows: Sequence[int]
    values: list[Value | None]
    statuses: list[Status | None]
    confidences: list[float | None]
    notes: list[str]

    @staticmethod
    def of(entries: Iterable[Entry]) -> Entries:
        if isinstance(entries, Entries):
            return entries
        columns: list[Any] = [*map(list, zip(*entries, strict=True))]
        return Entries(*columns) if columns else Entries([], [], [], [], [])

    def __iter__(self) -> Iterator[Entry]:
        fields = zip(self.rows, self.values, self.statuses, self.confidences, self.notes, strict=True)
        return (Entry._make(each) for each in fields if each[2])


def changes_in(rows: range, fillings: Sequence[Filling]) -> Changes:
    changes: Changes = {}
    for layout, given in fillings:
        entries = Entries.of(given)
        own = slice(bisect_left(entries.rows, rows.start), bisect_left(entries.rows, rows.stop))
        statuses = entries.statuses[own]
        columns: dict[int, list[Any]] = {layout.target: entries.values[own]}
        if layout.status is not None:
            columns[layout.status] = statuses
        if layout.confidence is not None:
            columns[layout.confidence] = ["" if each is None else each for each in entries.confidences[own]]
        if layout.note is not None:
            columns[layout.note] = entries.notes[own]
        if len(statuses) < len(rows) or not all(statuses):
            places = {row: at for at, row in enumerate(entries.rows[own]) if statuses[at]}
            columns = {
                column: [cells[places[row]] if row in places else None for row in rows]
                for column, cells in columns.items()
            }
        changes |= columns
    return changes


class Block(Protocol):
    """It pickles, and its methods mean what a grid's do."""

    @property
    def rows(self) -> Sequence[int]: ...

    @property
    def end(self) -> int:
        """The number of its last row, known without reading it."""

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]: ...

    def unescape(self, text: str) -> str: ...

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller: ...

    def changed(self, fillings: Sequence[Filling]) -> Any:
        """This block's part of the output, for `join`."""


class Divisible(Protocol):
    """A grid that may hold only its first rows, and reads the others when it is asked for its blocks."""

    length: int
    """The number of the whole file's last row."""
    size: int
    """Its bytes, unpacked."""

    def blocks(self, header_row: int, columns: Sequence[int]) -> Iterator[Block]:
        """All the rows, in order. Only `columns` need be readable."""

    def join(self, layouts: Sequence[Layout], parts: Iterable[Any], file: IO[bytes]) -> list[str]:
        """Write what `save_all` would, from a part for each block."""
