"""A text table. Whatever depends on the whole file is settled here, also where only its head is kept."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets import blocks
from wrangler.sheets.grid import Cells, Filling, Grid, Layout, Speller
from wrangler.sheets.origin import label
from wrangler.sheets.text.dialect import MixedQuotes, UnclosedQuote, detect, lines_of, top_rows
from wrangler.sheets.text.encoding import BOM, Opener, find_encoding, text_of, write_text
from wrangler.sheets.text.records import Extent, Records, TextBlock
from wrangler.sheets.text.widths import Columns

_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(\r\n|\r|\n)', re.IGNORECASE)
_SAMPLED_ROWS = 1_000
_BLOCK_CHARACTERS = 1 << 20


class TextTable(Grid):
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
        self.top = top_rows(values for _, values in self._dialect.records(self._kept.texts))
        if not named and self._dialect.separator != usual and self.width(0) == 1:
            self.messages.append(
                f"{self._name} is read as one column whose values may hold {usual!r}."
                f" New columns follow a {self._dialect.separator!r}."
            )

    def check_widths(self, header_row: int) -> None:
        """Stop at a row with more fields than the header, unless its values are plainly in their columns."""
        width = self._kept.width_of(header_row)
        rows = self._kept.filled_below(header_row)
        counts = Counter(map(self._kept.width_of, rows)) + self._later_widths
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

        regular = list(filter(is_regular, self._kept.values(rows[:_SAMPLED_ROWS])))
        columns = Columns(width, regular, are_most=wide <= counts.total() / 2)
        with_extras = None
        for row, values in enumerate(chain.from_iterable(rows for _, rows in self._split()), 1):
            if row <= header_row or len(values) <= width or not "".join(values).strip():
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
        return self._kept.rows_in(self._extent(header_row))

    def width(self, header_row: int) -> int:
        return max(self._later_width, max(self._kept.widths[max(header_row - 1, 0) :], default=0))

    def room(self, header_row: int, start: int, count: int) -> int:
        return max(start, self.width(header_row))

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        return self._kept.read(columns, rows)

    def choices(self, column: int, rows: Sequence[int]) -> None:
        return None

    def unescape(self, text: str) -> str:
        return self._kept.unescape(text)

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        return self._kept.speller(cells, examples)

    def save_all(self, fillings: Sequence[Filling], file: IO[bytes]) -> list[str]:
        return self.join([], self._kept.spliced(fillings), file)

    def blocks(self, header_row: int, columns: Sequence[int]) -> Iterator[TextBlock]:
        extent, codec = self._extent(header_row), self._encoding.codec
        with text_of(self._opener, codec) as text:
            text.read(len(self._preamble))
            for before, end, characters in self._cuts:
                yield TextBlock(text.read(characters), codec, self._dialect, before, end, extent)

    def join(self, layouts: Sequence[Layout], parts: Iterable[str], file: IO[bytes]) -> list[str]:
        return write_text(chain([self._preamble], parts), self._encoding, file)

    def _survey(self, head: int | None) -> None:
        """Read every record once. Of those past the head, only their places and widths are kept."""
        self._kept = Records(self._encoding.codec, self._dialect)
        self._cuts: list[tuple[int, int, int]] = []
        self._later_widths: Counter[int] = Counter()
        self._later_width = self._last = self.length = 0
        for texts, rows in self._split():
            is_kept = head is None or len(self._kept.filled) < head
            part = self._kept if is_kept else Records(self._encoding.codec, self._dialect, self.length)
            part.extend(texts, rows)
            if not is_kept:
                is_full = len(part.filled) == len(texts)
                self._later_widths.update(part.widths if is_full else map(part.width_of, part.filled))
                self._later_width = max(self._later_width, max(part.widths))
            self._cuts.append((self.length, part.end, sum(map(len, texts))))
            self._last, self.length = part.filled[-1] if part.filled else self._last, part.end

    def _extent(self, header_row: int) -> Extent:
        first = header_row + 1 if header_row else next(iter(self._kept.filled), 1)
        return Extent(first, self._last, self.width(header_row))

    def _lines(self) -> Iterator[list[str]]:
        with text_of(self._opener, self._encoding.codec) as text:
            text.read(len(self._preamble))
            while lines := text.readlines(_BLOCK_CHARACTERS):
                count = -(-len(lines) // blocks.BLOCK_ROWS)
                yield from (
                    lines[len(lines) * n // count : len(lines) * (n + 1) // count] for n in range(count)
                )

    def _split(self) -> Iterator[tuple[list[str], list[list[str]]]]:
        return self._dialect.split(self._lines())

    def _line(self, row: int) -> int:
        """A record can take several lines."""
        records = islice(chain.from_iterable(texts for texts, _ in self._split()), row - 1)
        return self._first_line + sum(len(lines_of(text)) if '"' in text else 1 for text in records)


def _mark(separator: str) -> str:
    mark = "\t" if separator.lower() in ("tab", "\\t") else separator
    if len(mark) != 1 or mark.isalnum() or mark in '"\\\r\n':
        raise UsageError(
            f"{separator!r} cannot separate fields.", "Give --separator one mark, such as ';', or tab."
        )
    return mark
