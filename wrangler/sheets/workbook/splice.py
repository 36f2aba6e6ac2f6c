"""Writing cells into a sheet's XML, between bytes that are copied as they are."""

import io
import re
import tempfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import IO

from wrangler.sheets.cells import cell_text, letter_of
from wrangler.sheets.formats import TRUTH
from wrangler.sheets.grid import Cells, Filling, Number, Value, by_row, new_headers
from wrangler.sheets.workbook import stale
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.index import Index
from wrangler.sheets.workbook.markup import Document, Edit, escape, start_tag, with_attributes
from wrangler.sheets.workbook.outline import Growth, Outline
from wrangler.sheets.workbook.styles import Restyling

_STYLE = re.compile(rb"""\ss\s*=\s*["'](\d+)""")
_CHUNK = 1 << 20
_WIDEST = 60

Change = tuple[int, Value | None, bool]
"""A column, its new value or None to keep the old one, and whether the cell is highlighted."""


class Splicer:
    """One save. Text is written inline, so the shared strings stay untouched."""

    def __init__(self, book: Book, index: Index, outline: Outline, fillings: Sequence[Filling]) -> None:
        self._book, self._index, self._outline = book, index, outline
        self._fillings = [(layout, list(entries)) for layout, entries in fillings]
        self._layouts = [layout for layout, _ in fillings]
        self._header_row = self._layouts[0].header_row
        self._restyling = Restyling(book.styles)
        columns = [column for layout in self._layouts for column in (layout.target, *layout.flags)]
        self._column_styles = {column: outline.column_style(column) for column in columns}
        self._openings = {column: f'<{index.prefix}c r="{letter_of(column)}'.encode() for column in columns}
        self._formula_tag = f"<{index.prefix}f".encode()
        # Statuses, confidences and reasons repeat from row to row.
        self._content = lru_cache(maxsize=1024)(self._spell_content)

    def save(self, headers: Sequence[Cells], file: IO[bytes]) -> list[str]:
        book, index = self._book, self._index
        growth = Growth(self._outline, self._layouts)
        columns = index.cell_columns
        growth.extend_dimension(Area(index.row_numbers[0], min(columns), index.row_numbers[-1], max(columns)))
        growth.set_widths(self._widths())
        growth.extend_filter()
        growth.extend_tables(headers)
        name = self._outline.name
        if index.formula_starts or any(
            stale.has_formulas(book, other) for other in book.names if other != name
        ):
            growth.recalculate_on_load(stale.record(book, name, self._written()))

        around = growth.sheet.edited()
        cut = next(Document(around).root.all("sheetData")).inner_end
        with tempfile.TemporaryFile() as sheet:
            sheet.writelines(chain([around[:cut]], self._rows(), [around[cut:]]))
            small = {part: io.BytesIO(xml) for part, xml in (growth.parts | self._restyling.parts()).items()}
            book.package.save({book.parts[name]: sheet, **small}, file)
        return growth.messages

    def _written(self) -> dict[int, list[int]]:
        """The rows of each column that get a value."""
        written = {}
        for layout, entries in self._fillings:
            written[layout.target] = [entry.row for entry in entries if entry.value is not None]
            written |= {flag: [entry.row for entry in entries] for flag in layout.flags}
            if layout.header_row:
                written |= {column: [layout.header_row, *written[column]] for column in layout.new}
        return written

    def _widths(self) -> dict[int, float]:
        longest: dict[int | None, int] = {}
        for layout, entries in self._fillings:
            sample = entries[:1000]
            longest[layout.target] = max((_shown_length(entry.value) for entry in sample), default=0)
            longest[layout.note] = max((len(entry.note) for entry in sample), default=0)
        # The header needs room for a filter button.
        return {
            column: min(max(len(name) + 4, longest.get(column, 0) + 2, 10), _WIDEST)
            for column, name in new_headers(self._layouts).items()
        }

    def _rows(self) -> Iterator[bytes]:
        index = self._index
        done = index.data_start
        pieces: list[bytes] = []
        for start, end, new in self._edits():
            while start - done > _CHUNK or len(pieces) > 5_000:
                yield b"".join(pieces)
                step = min(start, done + _CHUNK)
                pieces, done = [index.source(done, step)], step
            if done < start:
                pieces.append(index.source(done, start))
            pieces.append(new)
            done = end
        yield b"".join(pieces)
        for start in range(done, index.data_end, _CHUNK):
            yield index.source(start, min(start + _CHUNK, index.data_end))

    def _edits(self) -> Iterator[Edit]:
        """Spans of the old XML with what replaces them, in order."""
        if self._header_row:
            yield from self._header_edits()
        for number, entries in by_row(self._fillings):
            changes: list[Change] = []
            for layout, (_, value, status, confidence, note) in entries:
                # A file without flags is for handing on, so it has no highlights either.
                rejected = status == "rejected" and layout.status is not None
                changes.append((layout.target, value, rejected))
                if layout.status is not None:
                    changes.append((layout.status, status, rejected))
                if layout.confidence is not None:
                    changes.append((layout.confidence, _two_places(confidence), False))
                if layout.note is not None:
                    changes.append((layout.note, note, False))
            changes.sort()
            yield from self._row_edits(number, changes, self._index.row_styles.get(number))

    def _header_edits(self) -> list[Edit]:
        index, first = self._index, self._layouts[0]
        row = index.find_row(self._header_row)
        model = first.source if first.target in first.new else first.target
        style = None if row is None else _style_of(index.source(*index.locate(row, model)))
        changes = [(column, name, False) for column, name in sorted(new_headers(self._layouts).items())]
        return self._row_edits(self._header_row, changes, style)

    def _row_edits(self, number: int, changes: Sequence[Change], style: int | None) -> list[Edit]:
        """`style` is for cells that do not exist yet. Without it they take their column's."""
        index = self._index
        row = bisect_left(index.row_numbers, number)
        after = index.first_cells[row + 1]
        has_cells = index.row_numbers[row] == number and index.first_cells[row] < after
        last = index.cell_columns[after - 1] if has_cells else -1
        edits, appended = [], b""
        for column, value, highlight in changes:
            start, end = index.locate(row, column) if column <= last else (0, 0)
            own = self._column_styles[column] if style is None else style
            if start < end:
                old = index.source(start, end)
                if value is None or self._formula_tag in old:
                    edits.append((start, end, self._without_highlight(old)))
                    continue
                if number != self._header_row:
                    own = _style_of(old)
            elif not (value or highlight):
                continue
            cell = b"%b%d%b" % (self._openings[column], number, self._content(value, own, highlight))
            if column <= last:
                edits.append((start, end, cell))
            else:
                appended += cell
        if has_cells:
            return [*edits, (index.row_ends[row], index.row_ends[row], appended)]
        return [self._fill_empty_row(row, number, appended)] if appended else []

    def _fill_empty_row(self, row: int, number: int, cells: bytes) -> Edit:
        index, p = self._index, self._index.prefix
        start = end = index.row_starts[row]
        tag = f'<{p}row r="{number}">'.encode()
        if index.row_numbers[row] == number:
            tag = start_tag(index.source(start, index.row_ends[row]))
            end += len(tag)
            if not tag.endswith(b"/>"):
                return end, end, cells
            tag = tag[:-2] + b">"
        return start, end, tag + cells + f"</{p}row>".encode()

    def _without_highlight(self, cell: bytes) -> bytes:
        """The most that may happen to a user's value or formula."""
        style = _style_of(cell)
        plain = self._restyling.variant(style, None, False)
        return cell if plain == style else with_attributes(cell, {"s": plain})

    def _spell_content(self, value: Value | None, style: int, highlight: bool) -> bytes:
        """All of a cell that follows its row number."""
        p = self._index.prefix
        code = value.code if isinstance(value, Number) and value.code != TRUTH else None
        style = self._restyling.variant(style, code, highlight)
        start = f'" s="{style}"' if style else '"'
        if not value:
            return f"{start}/>".encode()
        if isinstance(value, Number):
            kind = ' t="b"' if value.code == TRUTH else ""
            return f"{start}{kind}><{p}v>{repr(value.value).removesuffix('.0')}</{p}v></{p}c>".encode()
        space = ' xml:space="preserve"' if value != value.strip() or "\n" in value else ""
        return f'{start} t="inlineStr"><{p}is><{p}t{space}>{escape(value)}</{p}t></{p}is></{p}c>'.encode()


@lru_cache(maxsize=1024)
def _two_places(confidence: float | None) -> Value:
    return "" if confidence is None else Number(confidence, "0.00")


def _style_of(cell: bytes) -> int:
    found = _STYLE.search(start_tag(cell)) if cell else None
    return int(found[1]) if found else 0


def _shown_length(value: Value | None) -> int:
    return (
        max(len(value.code), len(cell_text(value.value))) + 2
        if isinstance(value, Number)
        else len(value or "")
    )
