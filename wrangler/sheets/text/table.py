"""A text table. Whatever depends on the whole file is settled here, also where only its head is kept."""

import io
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets import blocks
from wrangler.sheets.grid import Cells, Filling, Grid, Layout, Speller
from wrangler.sheets.origin import label
from wrangler.sheets.text import formulas
from wrangler.sheets.text.block import Cut, Extent, TextBlock, speller
from wrangler.sheets.text.dialect import MixedQuotes, UnclosedQuote, detect, lines_of, texts_of, top_rows
from wrangler.sheets.text.encoding import BOM, Opener, find_encoding, text_of, write_text
from wrangler.sheets.text.records import Even, Records
from wrangler.sheets.text.widths import Columns

_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(\r\n|\r|\n)', re.IGNORECASE)
_SAMPLED_ROWS = 1_000
_BLOCK_CHARACTERS = 1 << 20


class TextTable(Grid):
    unescape = staticmethod(formulas.unescape)

    def __init__(
        self,
        opener: Opener,
        path: Path,
        encoding: str | None,
        wanted: Sequence[str],
        separator: str | None = None,
        head: int | None = None,
    ) -> None:
        """With `head`, only about so many filled rows are kept, and the others are read again in blocks."""
        self._opener, self._name = opener, label(path)
        self._encoding = find_encoding(opener, self._name, encoding)
        self.declared_headers: dict[int, set[int]] = {}
        self.messages = []
        if self._encoding.codec == "cp1252" and not encoding:
            self.messages.append(f"{self._name} is read as Windows-1252. Use --encoding if that is wrong.")
        with text_of(opener, self._encoding.codec) as text:
            start = text.readline()
        with opener() as file:
            self.size = file.seek(0, io.SEEK_END)
        hint = _SEPARATOR_LINE.match(start.removeprefix(BOM))
        self._preamble = start if hint else BOM * start.startswith(BOM)
        usual = "\t" if path.suffix.lower() in (".tsv", ".tab", ".txt") else ","
        self._first_line = 1 + bool(hint)
        named = _mark(separator) if separator is not None else hint[1] if hint else None
        try:
            self._dialect = detect(self._lines, self._encoding.has_escapes, named, usual, wanted)
            self._survey(head)
        except UnclosedQuote as error:
            raise WranglerError(
                f"A quote in line {error.args[0] + self._first_line} of {self._name} is not closed.",
                'Close it, and write a quote inside a quoted value as "".',
            ) from None
        except MixedQuotes as error:
            raise WranglerError(
                f'Line {error.args[0] + self._first_line} of {self._name} has \\" in it,'
                " and the file's quotes pair up neither with the backslash as an escape nor without.",
                'Write each quote inside a quoted value as "".',
            ) from None
        self.top = top_rows(self._values())
        if not named and self._dialect.separator != usual and self.width(0) == 1:
            self.messages.append(
                f"{self._name} is read as one column whose values may hold {usual!r}."
                f" New columns follow a {self._dialect.separator!r}."
            )

    def check_widths(self, header_row: int) -> None:
        """Stop at a row with more fields than the header, unless its values are plainly in their columns."""
        counts, width = self._filled_widths.copy(), 0
        for values in islice(self._values(), header_row):
            counts[width := len(values)] -= _is_filled(values)
        if not (wide := sum(count for fields, count in counts.items() if fields > width)):
            return
        # Some programs end every row but the header with a separator.
        usual = width if counts[width] else counts.most_common(1)[0][0]

        def is_regular(values: list[str]) -> bool:
            if len(values) <= width:
                return True
            return (
                len(values) == usual and not "".join(values[width:]).strip() and values[width - 1][:1] != " "
            )

        filled = filter(_is_filled, islice(self._values(), header_row, None))
        regular = list(filter(is_regular, islice(filled, _SAMPLED_ROWS)))
        columns = Columns(width, regular, are_most=wide <= counts.total() / 2)
        with_extras = None
        for row, values in enumerate(self._values(), 1):
            if row <= header_row or len(values) <= width or not _is_filled(values):
                continue
            if not (is_regular(values) or columns.are_kept_by(values)):
                raise WranglerError(
                    f"Line {self._line(row)} of {self._name} has {len(values)} fields"
                    f" and its header has {width}, so values may be in the wrong columns.",
                    f"Put quotes around a value that holds {self._dialect.separator!r}, or give every column"
                    " a header. If the file is misread, use --separator or --header-row.",
                )
            if not with_extras and "".join(values[width:]).strip():
                with_extras = row
        if with_extras:
            self.messages.append(
                f"Line {self._line(with_extras)} has cells past the last header, which stay there."
            )

    def rows_below(self, header_row: int) -> Sequence[int]:
        extent = self._extent(header_row)
        parts = [replace(block, extent=extent).rows for block in self._kept]
        if all(isinstance(part, range) for part in parts):
            return range(extent.first, min(extent.last, self._kept[-1].end) + 1)
        return list(chain.from_iterable(parts))

    def width(self, header_row: int) -> int:
        return max((width for width, last in self._last_of_width.items() if last >= header_row), default=0)

    def room(self, header_row: int, start: int, count: int) -> int:
        return max(start, self.width(header_row))

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        found = {column: Cells([""] * bisect_left(rows, 1)) for column in columns if column < self.width(0)}
        for n, cut in enumerate(self._cuts if found else ()):
            if own := rows[bisect_left(rows, cut.rows.start) : bisect_left(rows, cut.rows.stop)]:
                for whole, part in zip(found.values(), self._block(n).read([*found], own), strict=True):
                    whole.texts += part.texts
        return [found.get(column) or Cells([""] * len(rows)) for column in columns]

    def choices(self, column: int, rows: Sequence[int]) -> None:
        return None

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        return speller(self._encoding.codec, [cells.texts[at] for at in examples])

    def save_all(self, fillings: Sequence[Filling], file: IO[bytes]) -> list[str]:
        fillings = [(layout, blocks.Entries.of(entries)) for layout, entries in fillings]
        return self.join([], (self._block(n).changed(fillings) for n in range(len(self._kept))), file)

    def blocks(self, header_row: int, columns: Sequence[int]) -> Iterator[TextBlock]:
        extent, codec = self._extent(header_row), self._encoding.codec
        with text_of(self._opener, codec) as text:
            text.read(len(self._preamble))
            for cut in self._cuts:
                yield TextBlock(text.read(cut.characters), codec, self._dialect, cut, extent)

    def join(self, layouts: Sequence[Layout], parts: Iterable[str], file: IO[bytes]) -> list[str]:
        return write_text(chain([self._preamble], parts), self._encoding, file)

    def _survey(self, head: int | None) -> None:
        """Read every record once. Of those past the head, only their places and widths are kept."""
        self._kept: list[TextBlock] = []
        self._cuts: list[Cut] = []
        self._filled_widths: Counter[int] = Counter()
        self._last_of_width: dict[int, int] = {}
        self._last = self.length = 0
        # A copy is read, as a block that has been read takes several times the room.
        self._block = lru_cache(maxsize=2)(lambda n: replace(self._kept[n]))
        for records in self._split():
            widths, filled = records.widths, records.filled
            rows, form = range(self.length + 1, self.length + 1 + len(widths)), None
            is_kept = head is None or self._filled_widths.total() < head
            if isinstance(records, Even):
                form = records.form
                self._filled_widths[form.width] += form.lines
                self._last_of_width[form.width] = rows[-1]
            else:
                self._filled_widths.update(map(widths.__getitem__, filled))
                self._last_of_width.update(zip(widths, rows, strict=True))
            self._cuts.append(cut := Cut(rows, len(records.text), len(filled) == len(rows), form))
            if is_kept:
                self._kept.append(TextBlock(records.text, self._encoding.codec, self._dialect, cut))
            self._last, self.length = rows[filled[-1]] if filled else self._last, rows[-1]

    def _extent(self, header_row: int) -> Extent:
        return Extent(header_row + 1 if header_row else min(self.top), self._last, self.width(header_row))

    def _lines(self) -> Iterator[list[str]]:
        with text_of(self._opener, self._encoding.codec) as text:
            text.read(len(self._preamble))
            while lines := text.readlines(_BLOCK_CHARACTERS):
                count = -(-len(lines) // blocks.BLOCK_ROWS)
                yield from (
                    lines[len(lines) * n // count : len(lines) * (n + 1) // count] for n in range(count)
                )

    def _split(self) -> Iterator[Records]:
        return self._dialect.split(self._lines())

    def _values(self) -> Iterator[list[str]]:
        return chain.from_iterable(self._split())

    def _line(self, row: int) -> int:
        """A record can take several lines."""
        records = islice(texts_of(self._split()), row - 1)
        return self._first_line + sum(len(lines_of(text)) if '"' in text else 1 for text in records)


def _is_filled(values: list[str]) -> bool:
    return bool("".join(values).strip())


def _mark(separator: str) -> str:
    mark = "\t" if separator.lower() in ("tab", "\\t") else separator
    if len(mark) != 1 or mark.isalnum() or mark in '"\\\r\n':
        raise UsageError(
            f"{separator!r} cannot separate fields.", "Give --separator one mark, such as ';', or tab."
        )
    return mark
