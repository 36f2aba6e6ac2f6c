"""A table that is too large to hold, as blocks of rows that any process can fill."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import IO, Any, Protocol

from wrangler.sheets.grid import Cells, Entry, Filling, Layout, Speller

BLOCK_ROWS = 4_096
"""The most rows in a block. A process holds about 2 kB for each."""

HEAD_ROWS = 2_100
"""The header, the flags and the columns to fill are all found within so many filled rows."""


def within(fillings: Sequence[tuple[Layout, list[Entry]]], rows: range) -> list[tuple[Layout, list[Entry]]]:
    """Only the entries of these rows."""
    place = partial(bisect_left, key=attrgetter("row"))
    return [(layout, own[place(own, rows.start) : place(own, rows.stop)]) for layout, own in fillings]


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
