"""Some records of a text table, written back so that untouched fields keep every byte."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from wrangler.sheets.blocks import Changes, changes_in
from wrangler.sheets.grid import Cells, Filling, Speller, new_headers
from wrangler.sheets.text import formulas
from wrangler.sheets.text.dialect import Dialect, lines_of
from wrangler.sheets.text.records import Even, Form, Records


class Extent(NamedTuple):
    """Where the data is in the whole table."""

    first: int
    last: int
    width: int


_EVERYWHERE = Extent(1, sys.maxsize, 0)


class Cut(NamedTuple):
    """Where a block is in the whole table."""

    rows: range
    characters: int
    is_full: bool
    """Whether every record has a value."""
    form: Form | None
    """Only if its records are even."""


@dataclass
class TextBlock:
    """It travels as one text, which is read where it arrives."""

    text: str
    codec: str
    dialect: Dialect
    cut: Cut
    extent: Extent = _EVERYWHERE

    unescape = staticmethod(formulas.unescape)

    @cached_property
    def records(self) -> Records:
        if self.cut.form:
            return Even(self.text, self.cut.form)
        return next(self.dialect.split([lines_of(self.text)]))

    @property
    def end(self) -> int:
        return self.cut.rows[-1]

    @cached_property
    def rows(self) -> Sequence[int]:
        """A blank line is no record, except among the values of a single column."""
        own, (first, last, width) = self.cut.rows, self.extent
        rows = range(max(first, own.start), min(last + 1, own.stop))
        if self.cut.is_full or width == 1:
            return rows
        filled, widths = {*self.records.filled}, self.records.widths
        return [row for row in rows if row - own.start in filled or widths[row - own.start] > 1]

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        found, start = map(self.records.column, columns), self.cut.rows.start
        if len(rows) == len(self.cut.rows):
            return list(map(Cells, found))
        return [Cells([texts[row - start] for row in rows]) for texts in found]

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        return speller(self.codec, [cells.texts[at] for at in examples])

    def changed(self, fillings: Sequence[Filling]) -> str:
        """Column by column, which takes far fewer steps than row by row."""
        dialect, changes = self.dialect, self._changes(fillings)
        bare, ends = self.records.lines()
        end = max(changes) + 1
        new = min(new_headers(layout for layout, _ in fillings), default=end)
        bodies = bare
        if not self.cut.form or self.cut.form.width < new:
            bodies = [
                body if width >= new else body + dialect.separator * (new - (width or 1))
                for body, width in zip(bare, self.records.widths, strict=True)
            ]
        if old := [column for column in changes if column < new]:
            split = list(map(dialect.fields, bodies))
            for column in old:
                for fields, text in zip(split, changes[column], strict=True):
                    if text or (text is not None and fields[column].strip(' "')):
                        fields[column] = dialect.field(text, column)
            bodies = list(map(dialect.separator.join, split))
        added = [
            dialect.column(changes.get(column) or [""] * len(bare), column) for column in range(new, end)
        ]
        separators = [dialect.separator] * len(bare)
        columns = [bodies, *chain.from_iterable((separators, each) for each in added), ends]
        pieces, step = [""] * (len(bare) * len(columns)), len(columns)
        for n, texts in enumerate(columns):
            pieces[n::step] = texts
        for at in _untouched(changes):
            pieces[at * step : (at + 1) * step - 1] = [bare[at], *[""] * (step - 2)]
        return "".join(pieces)

    def _changes(self, fillings: Sequence[Filling]) -> Changes:
        rows = self.cut.rows
        changes = changes_in(rows, fillings)
        for layout, _ in fillings:
            if (at := layout.confidence) is not None:
                spelled = {
                    each: f"{each:.2f}" if isinstance(each, float | int) else each for each in {*changes[at]}
                }
                changes[at] = list(map(spelled.__getitem__, changes[at]))
            if (at := layout.note) is not None:
                changes[at] = formulas.escape_all(changes[at])
            for at, name in layout.new.items() if layout.header_row in rows else ():
                changes[at][layout.header_row - rows.start] = formulas.escape(name)
        return changes


def speller(codec: str, examples: Sequence[str]) -> Speller:
    escape = partial(formulas.escape, keep_signed_digits=any(map(formulas.is_signed_digits, examples)))

    def spell(text: str) -> str | None:
        if not text.isascii() and text.encode(codec, "replace").decode(codec) != text:
            return None
        return text if text[:1].isalnum() else escape(text)

    return spell


def _untouched(changes: Changes) -> list[int]:
    columns = changes.values()
    if any(map(all, columns)):
        return []
    nothing = (None,) * len(columns)
    return [at for at, own in enumerate(zip(*columns, strict=True)) if own == nothing]
