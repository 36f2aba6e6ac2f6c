"""Writing cells into a sheet's XML, between bytes that are copied as they are."""

import io
import re
import tempfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO

from wrangler.sheets.cells import cell_text, letter_of
from wrangler.sheets.formats import TRUTH
from wrangler.sheets.grid import Cells, Entry, Layout, Number, Value
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.index import Index
from wrangler.sheets.workbook.markup import Document, escape, start_tag, with_attributes
from wrangler.sheets.workbook.outline import Growth, Outline
from wrangler.sheets.workbook.styles import Restyling

_STYLE = re.compile(rb"""\ss\s*=\s*["'](\d+)""")
_CHUNK = 1 << 20
_WIDEST = 60

Change = tuple[int, Value | None, bool]
"""A column, its new value or None to keep the old one, and whether the cell is highlighted."""


class Splicer:
    """One save. Text is written inline, so the shared strings stay untouched."""

    def __init__(self, book: Book, index: Index, outline: Outline, layout: Layout) -> None:
        self._book, self._index, self._outline, self._layout = book, index, outline, layout
        self._restyling = Restyling(book.styles)
        columns = (layout.target, *layout.flags)
        self._column_styles = {column: outline.column_style(column) for column in columns}

    def save(self, entries: Sequence[Entry], headers: Sequence[Cells], file: IO[bytes]) -> list[str]:
        book, index, layout = self._book, self._index, self._layout
        growth = Growth(self._outline, layout)
        columns = index.cell_columns
        growth.extend_dimension(Area(index.row_numbers[0], min(columns), index.row_numbers[-1], max(columns)))
        growth.set_widths(self._widths(entries))
        growth.extend_filter()
        growth.extend_tables(headers)
        if layout.target not in layout.new and (
            index.has_formulas or book.package.linked(book.part, "calcChain")
        ):
            growth.recalculate_on_load()

        around = growth.sheet.edited()
        cut = next(Document(around).root.all("sheetData")).inner_end
        with tempfile.TemporaryFile() as sheet:
            sheet.writelines(chain([around[:cut]], self._rows(entries), [around[cut:]]))
            small = {part: io.BytesIO(xml) for part, xml in (growth.parts | self._restyling.parts()).items()}
            book.package.save({book.parts[self._outline.name]: sheet, **small}, file)
        return growth.messages

    def _widths(self, entries: Sequence[Entry]) -> dict[int, float]:
        layout, sample = self._layout, entries[:1000]
        longest = {
            layout.target: max((_shown_length(entry.value) for entry in sample), default=0),
            layout.note: max((len(entry.note) for entry in sample), default=0),
        }
        # The header needs room for a filter button.
        return {
            column: min(max(len(name) + 4, longest.get(column, 0) + 2, 10), _WIDEST)
            for column, name in layout.new.items()
        }

    def _rows(self, entries: Sequence[Entry]) -> Iterator[bytes]:
        index = self._index
        done = index.data_start
        pieces: list[bytes] = []
        for start, end, new in self._edits(entries):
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

    def _edits(self, entries: Sequence[Entry]) -> Iterator[tuple[int, int, bytes]]:
        """Spans of the old XML with what replaces them, in order."""
        layout = self._layout
        if layout.header_row:
            yield from self._header_edits()
        for number, value, status, confidence, note in entries:
            rejected = status == "rejected"
            changes: list[Change] = [
                (layout.target, value, rejected),
                (layout.status, status, rejected),
                (
                    layout.confidence,
                    "" if confidence is None else Number(round(confidence, 2), "0.00"),
                    False,
                ),
                (layout.note, note, False),
            ]
            changes.sort()
            yield from self._row_edits(number, changes)

    def _header_edits(self) -> Iterator[tuple[int, int, bytes]]:
        index, layout = self._index, self._layout
        row = index.find_row(layout.header_row)
        model = layout.source if layout.target in layout.new else layout.target
        style = None if row is None else _style_of(index.source(*index.locate(row, model)))
        changes = [(column, name, False) for column, name in sorted(layout.new.items())]
        return self._row_edits(layout.header_row, changes, style)

    def _row_edits(
        self, number: int, changes: Sequence[Change], style: int | None = None
    ) -> Iterator[tuple[int, int, bytes]]:
        index, p = self._index, self._index.prefix
        row = bisect_left(index.row_numbers, number)
        exists = index.row_numbers[row] == number
        if exists and index.first_cells[row] < index.first_cells[row + 1]:
            for change in changes:
                start, end = index.locate(row, change[0])
                old = index.source(start, end) if start < end else b""
                yield start, end, self._cell(number, change, old, style)
            return
        cells = b"".join(self._cell(number, change, b"", style) for change in changes)
        start = end = index.row_starts[row]
        tag = f'<{p}row r="{number}">'.encode()
        if exists:
            tag = start_tag(index.source(start, index.row_ends[row]))
            end += len(tag)
            if not tag.endswith(b"/>"):
                yield end, end, cells
                return
            tag = tag[:-2] + b">"
        yield start, end, tag + cells + f"</{p}row>".encode()

    def _cell(self, number: int, change: Change, old: bytes, style: int | None) -> bytes:
        column, value, highlight = change
        p = self._index.prefix
        if style is None:
            inherited = self._index.row_styles.get(number, self._column_styles[column])
            style = _style_of(old) if old else inherited
        if old and (value is None or b"<%sf" % p.encode() in old):
            # All that may happen to a user's value or formula is that an earlier highlight goes.
            restyled = self._restyling.variant(style, None, False)
            return old if restyled == style else with_attributes(old, {"s": restyled})
        if not (value or old or highlight):
            return b""
        code = value.code if isinstance(value, Number) and value.code != TRUTH else None
        restyled = self._restyling.variant(style, code, highlight)
        start = f'<{p}c r="{letter_of(column)}{number}"' + (f' s="{restyled}"' if restyled else "")
        if not value:
            return f"{start}/>".encode()
        if isinstance(value, Number):
            kind = ' t="b"' if value.code == TRUTH else ""
            return f"{start}{kind}><{p}v>{repr(value.value).removesuffix('.0')}</{p}v></{p}c>".encode()
        space = ' xml:space="preserve"' if value != value.strip() or "\n" in value else ""
        return f'{start} t="inlineStr"><{p}is><{p}t{space}>{escape(value)}</{p}t></{p}is></{p}c>'.encode()


def _style_of(cell: bytes) -> int:
    found = _STYLE.search(start_tag(cell)) if cell else None
    return int(found[1]) if found else 0


def _shown_length(value: Value | None) -> int:
    return (
        max(len(value.code), len(cell_text(value.value))) + 2
        if isinstance(value, Number)
        else len(value or "")
    )
