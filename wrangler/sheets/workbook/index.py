"""Where each row and cell of a sheet lies in its XML, so that only the cells a job needs are read."""

import html
import io
import tempfile
import weakref
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import IO

from wrangler.sheets.cells import MAX_COLUMNS, MAX_ROWS, column_of
from wrangler.sheets.grid import TOP_ROWS
from wrangler.sheets.workbook.markup import attributes_of, local, new_parser, start_tag
from wrangler.sheets.workbook.package import TooLarge

_LARGEST_IN_MEMORY = 16 << 20


class Index:
    """Rows and cells are numbered in file order. Positions are byte offsets in the XML."""

    def __init__(self, chunks: Iterable[bytes], size: int, top_only: bool = False) -> None:
        self._xml: IO[bytes] = io.BytesIO() if size <= _LARGEST_IN_MEMORY else tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._xml.close)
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
        self._scan(chunks, top_only)
        self.first_cells.append(len(self.cell_starts))
        self.size = self._xml.tell()

    def source(self, start: int, end: int) -> bytes:
        self._xml.seek(start)
        return self._xml.read(end - start)

    def find_row(self, number: int) -> int | None:
        row = bisect_left(self.row_numbers, number)
        return row if row < len(self.row_ends) and self.row_numbers[row] == number else None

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

    def _scan(self, chunks: Iterable[bytes], top_only: bool) -> None:
        """The handlers run for every element of the sheet, so they do as little as they can."""
        parser = new_parser()
        add_column, add_start, filled = self.cell_columns.append, self.cell_starts.append, self.cell_filled
        columns = _Columns()
        cell_tag = value_tag = text_tag = row_tag = formula_tag = data_tag = ""
        column = -1

        def start_outside(name: str, _: object) -> None:
            nonlocal cell_tag, value_tag, text_tag, row_tag, formula_tag, data_tag
            if local(name) == "sheetData":
                self.prefix = name.removesuffix("sheetData")
                cell_tag, value_tag, text_tag, row_tag, formula_tag, data_tag = (
                    self.prefix + tag for tag in ("c", "v", "t", "row", "f", "sheetData")
                )
                parser.StartElementHandler, parser.EndElementHandler = start, end

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal column
            if name == cell_tag:
                previous = column
                column = columns[place.rstrip("0123456789")] if (place := attributes.get("r")) else column + 1
                if not previous < column < MAX_COLUMNS:
                    if column >= MAX_COLUMNS:
                        raise TooLarge(f"{MAX_COLUMNS:,} columns")
                    raise ValueError(f"the cells of row {self.row_numbers[-1]} are out of order")
                add_column(column)
                add_start(parser.CurrentByteIndex)
                filled.append(0)
            elif name == value_tag or name == text_tag:  # noqa: SIM109
                filled[-1] = 1
            elif name == row_tag:
                column = -1
                self._add_row(attributes, parser.CurrentByteIndex)
            elif name == formula_tag:
                filled[-1] = 1
                self.formula_starts.append(parser.CurrentByteIndex)
                if attributes.get("t") in ("array", "dataTable") and "ref" in attributes:
                    self.formula_ranges.append(attributes["ref"])

        def end(name: str) -> None:
            if name == row_tag:
                self.row_ends.append(parser.CurrentByteIndex)
            elif name == data_tag:
                self.data_end = parser.CurrentByteIndex
                parser.StartElementHandler = parser.EndElementHandler = None

        parser.StartElementHandler = start_outside
        for chunk in chunks:
            self._xml.write(chunk)
            parser.Parse(chunk)
            if top_only and len(self.row_ends) > 10 * TOP_ROWS:
                return
        parser.Parse(b"", True)
        self.data_start = self.row_starts[0] if self.row_starts else self.data_end

    def _add_row(self, attributes: dict[str, str], position: int) -> None:
        previous = self.row_numbers[-1] if self.row_numbers else 0
        number = int(attributes.get("r") or previous + 1)
        if number > MAX_ROWS:
            raise TooLarge(f"{MAX_ROWS:,} rows")
        if number <= previous:
            raise ValueError(f"row {number} is out of order")
        self.row_numbers.append(number)
        self.row_starts.append(position)
        self.first_cells.append(len(self.cell_starts))
        if attributes.get("customFormat") in ("1", "true"):
            self.row_styles[number] = int(attributes.get("s", 0))


class _Columns(dict[str, int]):
    def __missing__(self, letters: str) -> int:
        column = column_of(letters.strip("$"))
        if column is None and letters.isalpha():
            column = MAX_COLUMNS
        if column is None:
            raise ValueError(f"{letters[:10]} is not a column")
        self[letters] = column
        return column
