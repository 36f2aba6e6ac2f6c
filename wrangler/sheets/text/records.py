"""Records of a text table, written back so that untouched fields keep every byte."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import NamedTuple

from wrangler.sheets.blocks import BLOCK_ROWS, within
from wrangler.sheets.grid import Cells, Entry, Filling, Layout, Speller, new_headers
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
                texts += _column(batch, column)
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
        """The records with these changes, many to a text."""
        listed = [(layout, list(entries)) for layout, entries in fillings]
        for start in range(0, len(self.texts), BLOCK_ROWS):
            rows = range(self.before + 1, self.end + 1)[start : start + BLOCK_ROWS]
            yield self._spliced(rows, within(listed, rows))

    def _spliced(self, rows: range, fillings: Sequence[tuple[Layout, list[Entry]]]) -> str:
        """Column by column, which takes far fewer steps than row by row."""
        own, dialect = slice(rows.start - self.before - 1, rows.stop - self.before - 1), self.dialect
        texts, changes = self.texts[own], _changes(rows, fillings)
        end = max(changes) + 1
        new = min(new_headers(layout for layout, _ in fillings), default=end)
        bare = [text.rstrip("\r\n") for text in texts]
        bodies = [
            body if width >= new else body + dialect.separator * (new - (width or 1))
            for body, width in zip(bare, self.widths[own], strict=True)
        ]
        if old := [column for column in changes if column < new]:
            split = list(map(dialect.fields, bodies))
            for column in old:
                for fields, text in zip(split, changes[column], strict=True):
                    if text or (text is not None and fields[column].strip(' "')):
                        fields[column] = dialect.field(text, column)
            bodies = list(map(dialect.separator.join, split))
        added = [
            dialect.column([text or "" for text in changes.get(column) or [""] * len(rows)], column)
            for column in range(new, end)
        ]
        nothing = (None,) * len(changes)
        changed = map(dialect.separator.join, zip(bodies, *added, strict=True))
        lines = zip(texts, bare, changed, zip(*changes.values(), strict=True), strict=True)
        return "".join(
            [text if own == nothing else body + text[len(was) :] for text, was, body, own in lines]
        )


def _column(rows: list[list[str]], column: int) -> list[str]:
    return [values[column] if column < len(values) else "" for values in rows]


def _changes(rows: range, fillings: Sequence[tuple[Layout, list[Entry]]]) -> dict[int, list[str | None]]:
    """By column, a text for each row, or None to leave its cell."""
    changes: dict[int, list[str | None]] = {}
    for layout, entries in fillings:
        columns: dict[int, list[str | None]] = {
            layout.target: [each.value if isinstance(each.value, str) else None for each in entries]
        }
        if layout.status is not None:
            columns[layout.status] = [each.status for each in entries]
        if layout.confidence is not None:
            columns[layout.confidence] = [_spelled(each.confidence) for each in entries]
        if layout.note is not None:
            columns[layout.note] = [formulas.escape(each.note) for each in entries]
        if len(entries) < len(rows):
            found = [each.row for each in entries]
            columns = {
                at: list(map(dict(zip(found, own, strict=True)).get, rows)) for at, own in columns.items()
            }
        for column, name in layout.new.items() if layout.header_row in rows else ():
            columns[column][layout.header_row - rows.start] = formulas.escape(name)
        changes |= columns
    return changes


@lru_cache(maxsize=256)
def _spelled(confidence: float | None) -> str:
    return "" if confidence is None else f"{confidence:.2f}"


class TextBlock:
    """It travels as one text, which is read where it arrives."""

    def __init__(
        self, text: str, codec: str, dialect: Dialect, before: int, end: int, extent: Extent
    ) -> None:
        self._text, self._form, self.end, self._extent = text, (codec, dialect, before), end, extent

    @cached_property
    def records(self) -> Records:
        records = Records(*self._form)
        records.extend(*self._parsed)
        return records

    @cached_property
    def _parsed(self) -> tuple[list[str], list[list[str]]]:
        return next(self._form[1].split([lines_of(self._text)]))

    @cached_property
    def rows(self) -> Sequence[int]:
        return self.records.rows_in(self._extent)

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        parsed, first = self._parsed[1], self.records.before + 1
        batch = [parsed[row - first] for row in rows]
        return [Cells(_column(batch, column)) for column in columns]

    def unescape(self, text: str) -> str:
        return formulas.unescape(text)

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        return self.records.speller(cells, examples)

    def changed(self, fillings: Sequence[Filling]) -> str:
        return "".join(self.records.spliced(fillings))
