"""One sheet of a workbook, read as the user sees it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import batched, compress
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder

from wrangler.errors import WranglerError
from wrangler.sheets.cells import MAX_COLUMNS, composed
from wrangler.sheets.formats import TRUTH, number_format, serial_of
from wrangler.sheets.grid import TOP_ROWS, Cells, Filling, Grid, Number, Speller, Top, Value
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.index import Index
from wrangler.sheets.workbook.lists import list_source
from wrangler.sheets.workbook.markup import new_parser, unescape
from wrangler.sheets.workbook.outline import Outline
from wrangler.sheets.workbook.package import reading
from wrangler.sheets.workbook.references import Reference
from wrangler.sheets.workbook.splice import Splicer
from wrangler.sheets.workbook.stale import Stale

_LONGEST_GAP = 10
"""Empty rows in a run that still count as part of the table."""

_BATCH = 2_000
_FORMULA = "holds a formula"
_UNCALCULATED = "a formula with no cached value (open and save the file first)"
_STALE = "a formula that was last calculated before Wrangler wrote to the file (open and save the file first)"


class Sheet(Grid):
    def __init__(self, book: Book, name: str, top_only: bool = False) -> None:
        """With `top_only`, a long sheet is not read to its end, and only `top` may be used."""
        self._book, self.is_signed = book, book.is_signed
        self.messages: list[str] = []
        part = book.parts[name]
        with reading(book.package.name):
            index = self._index = Index(book.package.chunks(part), book.package.size(part), top_only)
            around = index.source(0, index.data_start) + index.source(index.data_end, index.size)
            self._outline = Outline(book, name, b"<worksheet/>" if top_only else around)
            self.top = self._read_top()
        self._used_columns = cache(self._find_used_columns)
        if self._outline.is_protected:
            self.messages.append(
                f'The sheet "{name}" is protected. It is filled all the same, and stays protected:'
                " unprotect it to correct an answer."
            )
        self.declared_headers = {}
        for area in self._outline.headed_areas:
            self.declared_headers.setdefault(area.top, set()).update(area.columns)

    def rows_below(self, header_row: int) -> Sequence[int]:
        rows: list[int] = []
        previous = header_row
        for row in self._filled_rows[bisect_right(self._filled_rows, header_row) :]:
            if previous and 1 < row - previous <= _LONGEST_GAP + 1:
                rows += range(previous + 1, row)
            rows.append(previous := row)
        left_out = self._outline.rows_without_data(header_row)
        return [row for row in rows if row not in left_out] if left_out else rows

    def width(self, header_row: int) -> int:
        return max(self._used_columns(header_row), default=-1) + 1

    def room(self, header_row: int, start: int, count: int) -> int:
        taken = self._used_columns(header_row) | self._outline.reserved_columns(header_row)
        for area in self._formula_areas:
            taken.update(area.columns)
        for column in range(start, MAX_COLUMNS - count + 1):
            if taken.isdisjoint(range(column, column + count)):
                return column
        raise WranglerError("The sheet has no room for more columns.", "Copy the data to a new sheet.")

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        with reading(self._book.package.name):
            places = [(at, row) for at, row in enumerate(map(self._index.find_row, rows)) if row is not None]
            used = self._used_columns(0) if len(rows) > 1 else columns
            found = [self._read(column, places if column in used else [], len(rows)) for column in columns]
            for column, cells in zip(columns, found, strict=True):
                self._apply_areas(column, rows, cells)
                self._mark_stale(column, rows, cells)
        return found

    def unescape(self, text: str) -> str:
        return text

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        """Where the examples are numbers or dates, so is each answer that their format can show exactly."""
        codes = Counter(cells.numbers[at].code for at in examples if at in cells.numbers)
        texts = [cells.texts[at] for at in examples if at not in cells.numbers]
        # An "unknown" among dates changes nothing, but a 00501 kept as text shows that text is wanted.
        if len(texts) > codes.total() or any(map(str.isdigit, "".join(texts))):
            return str
        formats = [(code, number_format(code, self._book.is_1904)) for code, _ in codes.most_common()]

        def spell(text: str) -> Value:
            for code, each in formats:
                if (value := each.parse(text)) is not None:
                    return Number(value, code)
            return text

        return spell

    def choices(self, column: int, rows: Sequence[int]) -> list[str] | None:
        name = self._outline.name
        with reading(self._book.package.name):
            source = list_source(self._book, name, self._outline.document, column, rows)
        if isinstance(source, Reference):
            source = (self if source.sheet == name else Sheet(self._book, source.sheet))._entries(source.area)
        return list(dict.fromkeys(map(composed, filter(str.strip, source or [])))) or None

    def save_all(self, fillings: Sequence[Filling], file: IO[bytes]) -> list[str]:
        header_row = fillings[0][0].header_row
        with reading(self._book.package.name):
            headers = self.read(range(self.width(header_row)), [header_row])
            return Splicer(self._book, self._index, self._outline, fillings).save(headers, file)

    def _entries(self, area: Area) -> list[str] | None:
        """The values in an area, unless some are not calculated yet."""
        rows = [row for row in self._filled_rows if area.top <= row <= area.bottom]
        found = self.read(sorted(self._used_columns(0).intersection(area.columns)), rows)
        if any(what in (_STALE, _UNCALCULATED) for cells in found for what in cells.unreadable.values()):
            return None
        return [text for cells in found for at, text in enumerate(cells.texts) if at not in cells.unreadable]

    @cached_property
    def _stale(self) -> Stale:
        return Stale(self._book, {self._outline.name: self._index})

    @cached_property
    def _filled_rows(self) -> list[int]:
        index = self._index
        ends = zip(index.row_numbers, index.first_cells, index.first_cells[1:], strict=False)
        return [number for number, first, after in ends if index.cell_filled.find(1, first, after) >= 0]

    @cached_property
    def _formula_areas(self) -> list[Area]:
        return list(map(Area.parse, self._index.formula_ranges))

    def _find_used_columns(self, header_row: int) -> set[int]:
        index = self._index
        first = index.first_cells[bisect_left(index.row_numbers, header_row)]
        return set(compress(index.cell_columns[first:], index.cell_filled[first:]))

    def _read_top(self) -> Top:
        index, top = self._index, {}
        for number in self._filled_rows[:TOP_ROWS]:
            row = bisect_left(index.row_numbers, number)
            first, after = index.first_cells[row : row + 2]
            columns = list(compress(index.cell_columns[first:after], index.cell_filled[first:after]))
            cells = Cells([""] * (columns[-1] + 1))
            self._fill(cells, ((column, row, column) for column in columns))
            if cells.unreadable or any(cells.texts):
                top[number] = cells.texts
        # In a header of two rows, a name that is merged over both belongs with the lower one.
        for area in self._outline.merged:
            upper, lower = top.get(area.top, []), top.get(area.bottom)
            if lower and area.top < area.bottom and area.left < len(upper):
                lower += [""] * (area.left + 1 - len(lower))
                upper[area.left], lower[area.left] = "", upper[area.left]
        return top

    def _read(self, column: int, places: list[tuple[int, int]], count: int) -> Cells:
        cells = Cells([""] * count)
        self._fill(cells, ((at, row, column) for at, row in places))
        return cells

    def _fill(self, cells: Cells, places: Iterable[tuple[int, int, int]]) -> None:
        """Cut cells out of the XML and parse them in batches. A place is (position, row index, column)."""
        index, cell_tag = self._index, self._index.prefix + "c"
        spans = ((at, index.locate(row, column)) for at, row, column in places)
        present = ((at, index.source(start, end)) for at, (start, end) in spans if start < end)
        for batch in map(dict, batched(present, _BATCH, strict=False)):
            parser, tree = new_parser(), TreeBuilder()
            parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
            parser.CharacterDataHandler = tree.data
            parser.Parse(b"".join([b"<cells>", *batch.values(), b"</cells>"]), True)
            for at, cell in zip(batch, (each for each in tree.close() if each.tag == cell_tag), strict=True):
                if len(cell):
                    self._interpret(cell, cells, at)

    def _interpret(self, cell: Element, cells: Cells, at: int) -> None:
        kind, skip = cell.get("t", "n"), len(self._index.prefix)
        stored, is_formula = None, False
        for child in cell:
            name = child.tag[skip:]
            if name == "v" and stored is None:
                stored = child.text or ""
            elif name == "is":
                runs = (run for part in child if part.tag[skip:] != "rPh" for run in part.iter())
                kind, stored = "str", "".join(run.text or "" for run in runs if run.tag[skip:] == "t")
            elif name == "f":
                is_formula = True
                cells.locked[at] = _FORMULA

        if not stored:
            if is_formula and (stored is None or kind != "str"):
                cells.unreadable[at] = _UNCALCULATED
        elif kind == "s":
            cells.texts[at] = unescape(self._book.strings[int(stored)])
        elif kind in ("str", "inlineStr"):
            cells.texts[at] = unescape(stored)
        elif kind == "e":
            cells.texts[at] = stored
            cells.unreadable[at] = (
                "a picture or linked data" if "vm" in cell.attrib else f"the error {stored}"
            )
        else:
            try:
                number = self._number(kind, stored, self._book.styles.code(int(cell.get("s") or 0)))
            except ValueError:
                cells.texts[at] = stored
            else:
                cells.numbers[at] = number
                shape = number_format(number.code, self._book.is_1904)
                cells.texts[at] = shape.show(number.value)
                if (full := shape.show_all(number.value)) and full != cells.texts[at]:
                    cells.stored[at] = full
                if number.code == "General" and len(stored) > 15 and stored.isdecimal():
                    # Other programs store long ids exactly, and a float would change their last digits.
                    cells.texts[at] = stored

    def _number(self, kind: str, stored: str, code: str) -> Number:
        if kind == "b":
            return Number(float(stored.strip() in ("1", "true")), TRUTH)
        if kind == "d":
            if code == "General":
                raise ValueError("an ISO date with no format is shown as it is")
            return Number(serial_of(stored, self._book.is_1904), code)
        return Number(float(stored), code)

    def _apply_areas(self, column: int, rows: Sequence[int], cells: Cells) -> None:
        """A merged cell shows its value in all its rows, and only its corner can be written."""
        for area in self._outline.merged:
            if area.left <= column <= area.right:
                covered = range(bisect_left(rows, area.top), bisect_right(rows, area.bottom))
                is_first = covered and column == area.left
                corner = self._corner(area) if is_first and area.top < area.bottom else Cells([""])
                for at in covered:
                    if (rows[at], column) != (area.top, area.left):
                        cells.locked[at], cells.texts[at] = "is merged with another", corner.texts[0]
                        cells.stored.pop(at, None)
                        if corner.stored:
                            cells.stored[at] = corner.stored[0]
                        if corner.unreadable:
                            cells.unreadable[at] = corner.unreadable[0]
        for area in self._formula_areas:
            if area.left <= column <= area.right:
                for at in range(bisect_left(rows, area.top), bisect_right(rows, area.bottom)):
                    cells.locked[at] = _FORMULA

    def _corner(self, area: Area) -> Cells:
        row = self._index.find_row(area.top)
        corner = self._read(area.left, [] if row is None else [(0, row)], 1)
        self._mark_stale(area.left, [area.top], corner)
        return corner

    def _mark_stale(self, column: int, rows: Sequence[int], cells: Cells) -> None:
        for at, why in cells.locked.items():
            if why == _FORMULA and self._stale.holds(self._outline.name, column, rows[at]):
                cells.unreadable[at] = _STALE
