"""Records of a text table, written back so that untouched fields keep every byte."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from wrangler.sheets.blocks import BLOCK_ROWS
from wrangler.sheets.grid import Cells, Filling, Speller, by_row, new_headers
from wrangler.sheets.text import formulas
from wrangler.sheets.text.dialect import Dialect, lines_of


class Extent(NamedTuple):
    """Where the data is in the whole table."""

    first: int
    last: int
    width: int


class Records:
    """Some that follow one another, after `before` others."""

    def __init__(self, codec: str, dialect: Dialect, before: int = 0) -> None:
        self.codec, self.dialect, self.before = codec, dialect, before
        self.texts: list[str] = []
        self.widths = array("I")
        self.filled = array("I")
        """The rows that have a value."""

    def extend(self, texts: list[str], rows: list[list[str]]) -> None:
        self.filled.extend(compress(count(self.end + 1), map(str.strip, map("".join, rows))))
        self.widths.extend(map(len, rows))
        self.texts += texts

    @property
    def end(self) -> int:
        return self.before + len(self.texts)

    def width_of(self, row: int) -> int:
        return self.widths[row - self.before - 1]

    def filled_below(self, row: int) -> Sequence[int]:
        return self.filled[bisect_right(self.filled, row) :]

    def rows_in(self, extent: Extent) -> Sequence[int]:
        """A blank line is no record, except among the values of a single column."""
        rows = range(max(extent.first, self.before + 1), min(extent.last, self.end) + 1)
        filled = self.filled_below(extent.first - 1)
        if len(rows) == len(filled) or extent.width == 1:
            return rows
        return sorted({*filled, *(row for row in rows if self.width_of(row) > 1)})

    def values(self, rows: Sequence[int]) -> list[list[str]]:
        return self.dialect.values([self.texts[row - self.before - 1] if row else "\n" for row in rows])

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        width = max(self.widths)
        found: dict[int, list[str]] = {column: [] for column in columns if column < width}
        for at in range(0, len(rows) if found else 0, BLOCK_ROWS):
            batch = self.values(rows[at : at + BLOCK_ROWS])
            for column, texts in found.items():
                texts += [values[column] if column < len(values) else "" for values in batch]
        return [Cells(found.get(column) or [""] * len(rows)) for column in columns]

    def unescape(self, text: str) -> str:
        return formulas.unescape(text)

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        keep_signed_digits, codec = (
            any(formulas.is_signed_digits(cells.texts[at]) for at in examples),
            self.codec,
        )

        def spell(text: str) -> str | None:
            if not text.isascii() and text.encode(codec, "replace").decode(codec) != text:
                return None
            return formulas.escape(text, keep_signed_digits)

        return spell

    def spliced(self, fillings: Sequence[Filling]) -> Iterator[str]:
        """The records, with these changes."""
        done, dialect = 0, self.dialect
        width = max(layout.last for layout, _ in fillings) + 1
        for row, changes in self._changes(fillings):
            at = row - self.before - 1
            yield from self.texts[done:at]
            record, done = self.texts[at], at + 1
            body = record.rstrip("\r\n")
            fields = dialect.fields(body)
            fields += [""] * (width - len(fields))
            for column, text in changes.items():
                if text or fields[column].strip(' "'):
                    fields[column] = dialect.field(text, column)
            yield dialect.separator.join(fields) + record[len(body) :]
        yield from self.texts[done:]

    def _changes(self, fillings: Sequence[Filling]) -> Iterator[tuple[int, dict[int, str]]]:
        layouts = [layout for layout, _ in fillings]
        if self.before < layouts[0].header_row <= self.end and (headers := new_headers(layouts)):
            yield layouts[0].header_row, {column: formulas.escape(name) for column, name in headers.items()}
        for row, entries in by_row(fillings):
            changes: dict[int, str] = {}
            for layout, (_, value, status, confidence, note) in entries:
                if isinstance(value, str):
                    changes[layout.target] = value
                if layout.status is not None:
                    changes[layout.status] = status
                if layout.confidence is not None:
                    changes[layout.confidence] = "" if confidence is None else f"{confidence:.2f}"
                if layout.note is not None:
                    changes[layout.note] = formulas.escape(note)
            if changes:
                yield row, changes


class TextBlock:
    """It travels as one text, which is read where it arrives."""

    def __init__(
        self, text: str, codec: str, dialect: Dialect, before: int, end: int, extent: Extent
    ) -> None:
        self._text, self._form, self.end, self._extent = text, (codec, dialect, before), end, extent

    @cached_property
    def records(self) -> Records:
        records = Records(*self._form)
        for batch in records.dialect.split([lines_of(self._text)]):
            records.extend(*batch)
        return records

    @cached_property
    def rows(self) -> Sequence[int]:
        return self.records.rows_in(self._extent)

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        return self.records.read(columns, rows)

    def unescape(self, text: str) -> str:
        return formulas.unescape(text)

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        return self.records.speller(cells, examples)

    def changed(self, fillings: Sequence[Filling]) -> str:
        return "".join(self.records.spliced(fillings))
