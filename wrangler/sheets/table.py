"""Opening a file, whatever its format, as a table with a header."""

import io
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets import blocks, parquet, replacing
from wrangler.sheets.cells import letter_of
from wrangler.sheets.column import Column, read_columns
from wrangler.sheets.grid import Grid
from wrangler.sheets.headers import choices, find_header, names_found, nearest
from wrangler.sheets.layout import FlagChoice
from wrangler.sheets.origin import MAX_BYTES, STREAM, Origin, digest, label, too_large
from wrangler.sheets.text.encoding import Opener
from wrangler.sheets.text.table import TextTable
from wrangler.sheets.workbook.book import WORKBOOK_SUFFIXES, Book, open_book
from wrangler.sheets.workbook.sheet import Sheet

_SAMPLED_ROWS = 500
_LEAST_ROW_BYTES = 100
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
        if self.origin.workbook_suffix == parquet.SUFFIX and self.header_row != 1:
            raise UsageError("A Parquet file's headers are its columns' names.", "Leave out --header-row.")
        return read_columns(self, source, targets, flags)


def sheet_names(path: Path) -> list[str]:
    """A workbook's sheets of cells, hidden ones last. A text table has none.

    Standard input is left unread, for `open_table`.
    """
    book = None if path == STREAM or is_divisible(path) else open_book(_read(path), path)
    return book.names if book else []


def is_divisible(path: Path) -> bool:
    """True for a text table or Parquet in an ordinary file, which can be read more than once."""
    if path == STREAM or not path.is_file() or path.suffix.lower() in WORKBOOK_SUFFIXES:
        return False
    with _explained(path), path.open("rb") as file:
        return not file.read(4).startswith(_WORKBOOK_STARTS)


def open_table(
    path: Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    wanted: Sequence[str] = (),
    head_only: bool = False,
) -> Table:
    """Read a snapshot of the file. `wanted`, source columns first, helps to find the sheet and header.

    With `head_only`, for a file that `is_divisible`, the table has its first rows and the grid has blocks.
    """
    if head_only:
        opener, head = _unchanging(path), blocks.HEAD_ROWS + (header_row or 0)
        book, found = None, replacing.digest_of(path) or ""
    else:
        data = _read(path)
        opener, head = lambda: io.BytesIO(data), None
        book, found = open_book(data, path), digest(data)
    is_parquet = not book and _is_parquet(opener, path)
    kind = "a workbook" if book else "a Parquet file" if is_parquet else "a text table"
    if (book or is_parquet) and separator is not None:
        raise UsageError(f"{label(path)} is {kind}, which has no separator.", "Leave out --separator.")
    if not book and sheet is not None:
        raise UsageError(f"{label(path)} is {kind}, which has no sheets.", "Leave out --sheet.")
    grid: Grid
    name, messages, suffix = None, [], None
    if book:
        name = book.find(sheet) if sheet is not None else _likeliest_sheet(book, wanted, header_row is None)
        grid, messages, suffix = Sheet(book, name), list(book.messages), book.suffix
        if sheet is None and len(book.names) > 1:
            messages.append(f'Reading the sheet "{name}". Use --sheet for another.')
    elif is_parquet:
        grid, suffix = _open_parquet(opener, path, head), parquet.SUFFIX
        header_row = 1 if header_row is None else header_row
    else:
        grid = TextTable(opener, path, encoding, wanted, separator, head)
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
    origin = Origin(path, found, suffix, bool(book and book.converted))
    headers = [cells.texts[0].strip() for cells in header]
    rows = grid.rows_below(header_row)
    return Table(origin, grid, name, header_row, headers, rows, messages + grid.messages)


def _likeliest_sheet(book: Book, wanted: Sequence[str], has_header: bool) -> str:
    """The first sheet with the most of the wanted headers, or else the first that is not empty.

    Where no column is named, a sheet with a partly filled column comes first.
    """

    def score(name: str) -> int:
        top = Sheet(book, name, top_only=True).top
        if top and has_header and not wanted:
            counts = Counter(at for row in top.values() for at, text in enumerate(row) if text.strip())
            return any(1 < count < max(counts.values()) - 1 for count in counts.values())
        return max((names_found(row, wanted) for row in top.values()), default=-1)

    return max(book.names, key=score) if len(book.names) > 1 else book.names[0]


def _is_parquet(opener: Opener, path: Path) -> bool:
    """A text may start with the same letters, but hardly end with them too."""
    with opener() as file:
        if file.read(4) == parquet.MAGIC:
            file.seek(-4, io.SEEK_END)
            return file.read() == parquet.MAGIC or path.suffix.lower() == parquet.SUFFIX
    return path.suffix.lower() == parquet.SUFFIX


def _open_parquet(opener: Opener, path: Path, head: int | None) -> Grid:
    try:
        from wrangler.sheets.parquet.table import ParquetTable
    except ImportError:
        raise WranglerError(
            f"{label(path)} is a Parquet file, which needs the extra big.",
            "Run pip install 'sheet-wrangler[big]'.",
        ) from None
    grid = ParquetTable(opener, label(path), head)
    # A few bytes of Parquet can stand for any number of rows.
    if head is None and max(grid.size, grid.length * _LEAST_ROW_BYTES) > MAX_BYTES:
        raise too_large(label(path))
    return grid


def _unchanging(path: Path) -> Opener:
    """A file that is read in several passes must be the same in each."""

    def stamp() -> tuple[int, ...]:
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns

    def check() -> None:
        if stamp() != first:
            raise WranglerError(f"{path.name} changed during the run.", "Run again once it is complete.")

    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with path.open("rb") as file:
            check()
            try:
                yield file
            except UnicodeError, WranglerError:
                check()
                raise
            check()

    first = stamp()
    return opener


def _read(path: Path) -> bytes:
    with _explained(path):
        if path == STREAM:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        elif path.stat().st_size > MAX_BYTES:
            raise too_large(label(path))
        else:
            with path.open("rb") as file:
                data = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise too_large(label(path))
    return data


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        near = nearest(path.name, [other.name for other in path.parent.glob("*")])
        remedy = f"Did you mean {path.with_name(near)}?" if near else "Check the name and the folder."
        raise UsageError(f"There is no file {path}.", remedy) from None
    except OSError as error:
        raise WranglerError(
            f"{path} cannot be read: {error.strerror}.", "Name a file you can open."
        ) from None
