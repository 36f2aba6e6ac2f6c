"""Opening a file, whatever its format, as a table with a header."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.cells import letter_of
from wrangler.sheets.column import Column, read_columns
from wrangler.sheets.grid import Grid
from wrangler.sheets.headers import choices, find_header, names_found, nearest
from wrangler.sheets.layout import FlagChoice
from wrangler.sheets.origin import MAX_BYTES, STREAM, Origin, digest, label, too_large
from wrangler.sheets.text.table import TextTable
from wrangler.sheets.workbook.book import Book, open_book
from wrangler.sheets.workbook.sheet import Sheet

_SAMPLED_ROWS = 500


@dataclass
class Table:
    origin: Origin
    grid: Grid
    sheet: str | None
    header_row: int
    """0 if there is none."""
    headers: list[str]
    rows: Sequence[int]
    messages: list[str]

    @property
    def letters(self) -> list[str]:
        return [letter_of(position) for position in range(len(self.headers))]

    def samples(self, position: int, limit: int) -> list[str]:
        """The first different values of a column."""
        [cells] = self.grid.read([position], self.rows[:_SAMPLED_ROWS])
        return list(dict.fromkeys(filter(str.strip, cells.texts)))[:limit]

    def columns(
        self, source: Sequence[str], targets: Sequence[str], flags: FlagChoice = "all"
    ) -> list[Column]:
        """Read each target's inputs and examples. A name is a header, or else a column letter."""
        return read_columns(self, source, targets, flags)


def sheet_names(path: Path) -> list[str]:
    """A workbook's sheets of cells, hidden ones last. A text table has none.

    Standard input is left unread, for `open_table`.
    """
    book = None if path == STREAM else open_book(_read(path), path)
    return book.names if book else []


def open_table(
    path: Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    wanted: Sequence[str] = (),
) -> Table:
    """Read a snapshot of the file. `wanted`, source columns first, helps to find the sheet and header."""
    data = _read(path)
    book = open_book(data, path)
    grid: Grid
    if book and separator is not None:
        raise UsageError(f"{label(path)} is a workbook, which has no separator.", "Leave out --separator.")
    if book:
        name = book.find(sheet) if sheet is not None else _likeliest_sheet(book, wanted)
        grid, messages = Sheet(book, name), list(book.messages)
        if sheet is None and len(book.names) > 1:
            messages.append(f'Reading the sheet "{name}". Use --sheet for another.')
    elif sheet is not None:
        raise UsageError(f"{label(path)} is a text table, which has no sheets.", "Leave out --sheet.")
    else:
        name, grid, messages = None, TextTable(data, path, encoding, wanted, separator), []
    where = f'The sheet "{name}"' if book else label(path)
    if not grid.top:
        remedy = choices("", book.names, "sheets") if book else "Check that it was saved in full."
        raise WranglerError(f"{where} is empty.", remedy)

    if header_row is None:
        header_row = find_header(grid.top, wanted, grid.declared_headers)
        if header_row != min(grid.top):
            reading = f"Row {header_row} is read as the header" if header_row else "No header row was found"
            messages.append(f"{reading}. Use --header-row if that is wrong.")
    elif header_row and header_row not in (filled := grid.rows_below(0)):
        raise UsageError(
            f"{where} has nothing in row {header_row}.",
            f"Give --header-row a row from {filled[0]} to {filled[-1]}, or 0 if there is no header.",
        )
    if header_row and isinstance(grid, TextTable):
        grid.check_widths(header_row)
    header = grid.read(range(grid.width(header_row)), [header_row])
    origin = Origin(path, digest(data), book.suffix if book else None, bool(book and book.converted))
    headers = [cells.texts[0].strip() for cells in header]
    rows = grid.rows_below(header_row)
    return Table(origin, grid, name, header_row, headers, rows, messages + grid.messages)


def _likeliest_sheet(book: Book, wanted: Sequence[str]) -> str:
    """The first sheet with the most of the wanted headers, or else the first that is not empty."""

    def score(name: str) -> int:
        top = Sheet(book, name, top_only=True).top
        return max((names_found(row, wanted) for row in top.values()), default=-1)

    return max(book.names, key=score) if len(book.names) > 1 else book.names[0]


def _read(path: Path) -> bytes:
    try:
        if path == STREAM:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        elif path.stat().st_size > MAX_BYTES:
            raise too_large(label(path))
        else:
            with path.open("rb") as file:
                data = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        near = nearest(path.name, [other.name for other in path.parent.glob("*")])
        remedy = f"Did you mean {path.with_name(near)}?" if near else "Check the name and the folder."
        raise UsageError(f"There is no file {path}.", remedy) from None
    except OSError as error:
        raise WranglerError(
            f"{path} cannot be read: {error.strerror}.", "Name a file you can open."
        ) from None
    if len(data) > MAX_BYTES:
        raise too_large(label(path))
    return data
