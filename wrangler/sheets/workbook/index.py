"""Where each row and cell of a sheet lies in its XML, so that only the cells a job needs are read."""

import html
import mmap
import re
import tempfile
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wrangler.sheets.cells import MAX_COLUMNS, MAX_ROWS, column_of
from wrangler.sheets.grid import TOP_ROWS
from wrangler.sheets.workbook.markup import attributes_of, local, new_parser, start_tag
from wrangler.sheets.workbook.package import TooLarge

_LARGEST_IN_MEMORY = 16 << 20
_BLOCK = 1 << 20
_NOT_TAGS = re.compile(rb"<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>", re.DOTALL)
_ATTRIBUTES = r"""(?:\s+[^\s=>]+\s*=\s*(?:"[^"]*"|'[^']*'))*"""
_ENDS_A_NAME = np.isin(np.arange(256), list(b" \t\r\n/>"))
_UNSTATED = -1

Xml = bytes | mmap.mmap
Integers = NDArray[np.int64]


class Index:
    """Rows and cells are numbered in file order. Positions are byte offsets in the XML."""

    def __init__(self, chunks: Iterable[bytes], size: int, top_only: bool = False) -> None:
        self.prefix = ""
        self.data_start = self.data_end = 0
        """From the first row to the end tag of sheetData."""
        self.row_numbers, self.row_starts, self.row_ends = array("I"), array("I"), array("I")
        """A row ends where its end tag starts, or after the tag if it has only one."""
        self.first_cells = array("I")
        """Each row's first cell, and then the number of cells."""
        self.row_styles: dict[int, int] = {}
        self.cell_columns, self.cell_starts = array("H"), array("I")
        self.cell_filled = bytearray()
        self.formula_ranges: list[str] = []
        """Array formulas and data tables, which own more cells than the one that they are written in."""
        self.formula_starts = array("I")
        self._has_only_tags = True
        self._xml = _stored(self._checked(chunks, top_only), size)
        self.size = len(self._xml)
        if self.data_start:
            self._scan()
        self.first_cells.append(len(self.cell_starts))

    def source(self, start: int, end: int) -> bytes:
        return self._xml[start:end]

    def find_row(self, number: int) -> int | None:
        row = bisect_left(self.row_numbers, number)
        return row if row < len(self.row_numbers) and self.row_numbers[row] == number else None

    def locate(self, row: int, column: int) -> tuple[int, int]:
        """The start and end of a cell. For one that is missing, both are where it would go."""
        after = self.first_cells[row + 1]
        cell = bisect_left(self.cell_columns, column, self.first_cells[row], after)
        if cell == after:
            return self.row_ends[row], self.row_ends[row]
        start = self.cell_starts[cell]
        if self.cell_columns[cell] != column:
            return start, start
        return start, self.cell_starts[cell + 1] if cell + 1 < after else self.row_ends[row]

    def formulas(self) -> Iterator[tuple[int, int, dict[str, str], str]]:
        """Each formula's row number, column, attributes and text."""
        for start in self.formula_starts:
            row = bisect_right(self.row_starts, start) - 1
            column = self.cell_columns[bisect_right(self.cell_starts, start) - 1]
            xml = self.source(start, self.locate(row, column)[1])
            tag = start_tag(xml)
            text = xml[len(tag) :].partition(b"<")[0].decode().strip()
            yield self.row_numbers[row], column, attributes_of(tag), html.unescape(text)

    def _checked(self, chunks: Iterable[bytes], top_only: bool) -> Iterator[bytes]:
        """The tokenizer vouches for the XML and finds sheetData. It is too slow to report each cell."""
        parser, rows = new_parser(), 0

        def start(name: str, _: object) -> None:
            if local(name) == "sheetData":
                self.prefix, self.data_start = name.removesuffix("sheetData"), parser.CurrentByteIndex
                parser.StartElementHandler = None

        def other(*_: object) -> None:
            self._has_only_tags = False

        parser.StartElementHandler = start
        parser.CommentHandler = parser.StartCdataSectionHandler = parser.ProcessingInstructionHandler = other
        for chunk in chunks:
            parser.Parse(chunk)
            yield chunk
            if top_only and (rows := rows + chunk.count(b"row>")) > 10 * TOP_ROWS and self.data_start:
                return
        parser.Parse(b"", True)

    def _scan(self) -> None:
        """In sound XML, once comments and the like are blanked, each < starts a tag."""
        xml = (
            self._xml if self._has_only_tags else _NOT_TAGS.sub(lambda found: b" " * len(found[0]), self._xml)
        )
        opening, row = start_tag(xml, self.data_start), f"<{self.prefix}row".encode()
        start = end = self.data_start + len(opening)
        if not opening.endswith(b"/>"):
            end = xml.rfind(f"</{self.prefix}sheetData".encode(), start)
            # Where only the top was read, the last row is cut short.
            end = end if end >= 0 else max(start, xml.rfind(row, start))
        while start < end:
            cut = cut if (cut := xml.find(row, start + _BLOCK, end)) >= 0 else end
            self._add(_Block(xml[start:cut], self.prefix), start)
            start = cut
        self.data_start, self.data_end = self.row_starts[0] if self.row_starts else end, end

    def _add(self, block: _Block, offset: int) -> None:
        rows, cells, formulas = map(block.tags, ("row", "c", "f"))
        firsts = np.searchsorted(cells, rows)
        if len(cells) and not (len(rows) and firsts[0] == 0):
            raise ValueError("a cell is in no row")
        numbers = block.row_numbers(self.row_numbers[-1] if self.row_numbers else 0)
        for known, new in (
            (self.row_numbers, numbers),
            (self.row_starts, rows + offset),
            (self.row_ends, block.row_ends(rows) + offset),
            (self.first_cells, firsts + len(self.cell_starts)),
            (self.cell_columns, block.columns(firsts, numbers)),
            (self.cell_starts, cells + offset),
            (self.formula_starts, formulas + offset),
        ):
            known.frombytes(new.astype(known.typecode).tobytes())
        filled = np.zeros(len(cells) + 1, bool)
        filled[np.searchsorted(cells, np.concatenate([block.tags("v"), block.tags("t"), formulas]))] = True
        self.cell_filled += filled[1:].tobytes()
        if b"customFormat" in block.xml:
            styles = zip(
                numbers.tolist(), block.values("row", "customFormat"), block.values("row", "s"), strict=True
            )
            self.row_styles |= {row: int(style or 0) for row, own, style in styles if own in (b"1", b"true")}
        if len(formulas):
            ranges = zip(block.values("f", "t"), block.values("f", "ref"), strict=True)
            self.formula_ranges += [
                ref.decode() for kind, ref in ranges if ref and kind in (b"array", b"dataTable")
            ]


class _Block:
    """Some whole rows, whose tags are found all at once."""

    def __init__(self, xml: bytes, prefix: str) -> None:
        self.xml, self._prefix = xml, prefix
        self._bytes = np.frombuffer(xml, np.uint8)
        self._tags = np.flatnonzero(self._bytes == ord("<"))
        self._initials = self._bytes[self._tags + 1]

    def tags(self, name: str, slash: str = "") -> Integers:
        spelled = f"{slash}{self._prefix}{name}".encode()
        found = self._tags[self._initials == spelled[0]]
        for step, byte in enumerate(spelled[1:], 2):
            found = found[self._bytes[found + step] == byte]
        named: Integers = found[_ENDS_A_NAME[self._bytes[found + len(spelled) + 1]]]
        return named

    def values(self, name: str, attribute: str, up_to: str = "") -> list[bytes]:
        """One for each element of that name; empty where it lacks the attribute."""
        value = rf"""{_ATTRIBUTES}?\s+{attribute}\s*=\s*["']([^"'{up_to}]*)"""
        return re.findall(rf"<{re.escape(self._prefix)}{name}(?=[\s/>])(?:{value})?".encode(), self.xml)

    def row_numbers(self, previous: int) -> Integers:
        stated = [previous, *(int(text) if text else _UNSTATED for text in self.values("row", "r"))]
        if max(stated) > MAX_ROWS or (numbers := _counted_on(np.array(stated))).max() > MAX_ROWS:
            raise TooLarge(f"{MAX_ROWS:,} rows")
        if len(misplaced := numbers[1:][np.diff(numbers) <= 0]):
            raise ValueError(f"row {misplaced[0]} is out of order")
        return numbers[1:]

    def row_ends(self, starts: Integers) -> Integers:
        closings = np.append(self.tags("row", "/"), len(self.xml))
        ends: Integers = closings[np.searchsorted(closings, starts)]
        for row in np.flatnonzero(ends >= np.append(starts, len(self.xml))[1:]):
            ends[row] = starts[row] + len(start_tag(self.xml, starts[row]))
        return ends

    def columns(self, firsts: Integers, numbers: Integers) -> Integers:
        """`firsts` and `numbers` have each row's first cell and its number."""
        stated = np.fromiter(map(_column, self.values("c", "r", up_to="0-9")), np.int64)
        is_first = np.zeros(len(stated), bool)
        is_first[firsts[firsts < len(stated)]] = True
        columns = _counted_on(np.where(is_first & (stated == _UNSTATED), 0, stated))
        if (columns >= MAX_COLUMNS).any():
            raise TooLarge(f"{MAX_COLUMNS:,} columns")
        if len(misplaced := np.flatnonzero((np.diff(columns) <= 0) & ~is_first[1:])):
            row = numbers[np.searchsorted(firsts, misplaced[0], "right") - 1]
            raise ValueError(f"the cells of row {row} are out of order")
        return columns


def _stored(chunks: Iterable[bytes], size: int) -> Xml:
    if size <= _LARGEST_IN_MEMORY:
        return b"".join(chunks)
    with tempfile.TemporaryFile() as file:
        file.writelines(chunks)
        file.flush()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _counted_on(stated: Integers) -> Integers:
    """A row or cell that does not state its place follows the one before."""
    places = np.arange(len(stated))
    last = np.maximum.accumulate(np.where(stated == _UNSTATED, 0, places))
    counted: Integers = stated[last] + places - last
    return counted


@cache
def _column(letters: bytes) -> int:
    if not letters:
        return _UNSTATED
    if (column := column_of(letters.decode().strip("$"))) is None and not letters.isalpha():
        raise ValueError(f"{letters[:10].decode()} is not a column")
    return MAX_COLUMNS if column is None else column
