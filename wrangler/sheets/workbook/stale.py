"""Formulas whose saved results date from before Wrangler wrote cells that they depend on.

What was written is listed in an XML comment, which a spreadsheet drops when it saves the workbook.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from wrangler.sheets.cells import MAX_ROWS
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.index import Index
from wrangler.sheets.workbook.references import Reference, References, Unknown

_RECORD = re.compile(rb"<!--wrangler-wrote-1 (\d+) ([A-Z0-9: ]+)-->")
_FORMULA_TAG = re.compile(rb"[<:]f[\s>/]")
_MOST_RUNS = 200
_MOST_PASSES = 10

Formula = tuple[Reference, list[Reference] | None]
"""The cells that it fills, and those that it reads if they are known."""


def has_formulas(book: Book, sheet: str) -> bool:
    end = b""
    for chunk in book.package.chunks(book.parts[sheet]):
        if _FORMULA_TAG.search(end + chunk):
            return True
        end = chunk[-2:]
    return False


def record(book: Book, sheet: str, written: Mapping[int, Sequence[int]]) -> bytes:
    """The comment for these rows of each column. Those of earlier runs stay beside it."""
    areas = []
    for column, rows in written.items():
        tops = [at for at, row in enumerate(rows) if not at or row != rows[at - 1] + 1]
        tops = tops if len(tops) <= _MOST_RUNS else [0]
        ends = zip(tops, [*tops[1:], len(rows)], strict=False)
        areas += [Area(rows[top], column, rows[end - 1], column) for top, end in ends]
    listed = " ".join(map(str, areas))
    return f"<!--wrangler-wrote-1 {book.order.index(sheet)} {listed}-->".encode() if areas else b""


class Stale:
    """The cells that were written, and every formula that may depend on them."""

    def __init__(self, book: Book, indexes: Mapping[str, Index]) -> None:
        """`indexes` has the sheets that are already read."""
        self._marks: dict[str, dict[int, bytearray]] = defaultdict(dict)
        records = _RECORD.findall(b"".join(book.package.chunks(book.part)))
        for position, listed in records:
            for area in listed.decode().split():
                self._mark(Reference(book.order[int(position)], Area.parse(area)))
        if records:
            self._spread(list(_formulas(book, indexes)))

    def holds(self, sheet: str, column: int, row: int) -> bool:
        return self._touches(Reference(sheet, Area(row, column, row, column)))

    def _spread(self, waiting: list[Formula]) -> None:
        for _ in range(_MOST_PASSES):
            sound: list[Formula] = []
            for own, read in waiting:
                if read is None or any(map(self._touches, read)):
                    self._mark(own)
                else:
                    sound.append((own, read))
            if len(sound) == len(waiting):
                return
            # Turning round also follows a chain that runs up the sheet in one pass.
            waiting = sound[::-1]
        for own, _read in waiting:
            self._mark(own)

    def _mark(self, cells: Reference) -> None:
        sheet, area = cells
        bottom = min(area.bottom, MAX_ROWS)
        for column in area.columns:
            rows = self._marks[sheet].setdefault(column, bytearray())
            rows += bytes(max(bottom + 1 - len(rows), 0))
            rows[area.top : bottom + 1] = b"\1" * (bottom + 1 - area.top)

    def _touches(self, cells: Reference) -> bool:
        sheet, area = cells
        marks = self._marks[sheet]
        columns: Iterable[int] = area.columns if area.right - area.left < len(marks) else marks
        return any(
            column in marks
            and area.left <= column <= area.right
            and marks[column].find(1, area.top, area.bottom + 1) >= 0
            for column in columns
        )


def _formulas(book: Book, indexes: Mapping[str, Index]) -> Iterator[Formula]:
    references = References(book)
    for sheet, part in book.parts.items():
        if sheet not in indexes and not has_formulas(book, sheet):
            continue
        index = indexes.get(sheet) or Index(book.package.chunks(part), book.package.size(part))
        shared: dict[str, tuple[str, int, int]] = {}
        for row, column, attributes, text in index.formulas():
            top, left, own = row, column, Area(row, column, row, column)
            if attributes.get("t") == "shared":
                text, top, left = shared.setdefault(attributes.get("si", ""), (text, row, column))
            elif "ref" in attributes:
                own = Area.parse(attributes["ref"])
            read = None
            with suppress(Unknown):
                read = references.within(text, sheet, row, (row - top, column - left)) if text else None
            yield Reference(sheet, own), read
