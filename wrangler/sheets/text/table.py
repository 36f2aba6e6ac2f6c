"""A text table that is written back record by record, so that untouched fields keep every byte."""

import codecs
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.grid import Cells, Filling, Grid, Speller, by_row, new_headers
from wrangler.sheets.origin import label
from wrangler.sheets.text import formulas
from wrangler.sheets.text.dialect import MixedQuotes, UnclosedQuote, detect, top_rows
from wrangler.sheets.text.encoding import BOM, decode
from wrangler.sheets.text.widths import Columns

# str.splitlines also breaks at characters that are ordinary text in a table.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(\r\n|\r|\n)', re.IGNORECASE)
_SAMPLED_ROWS = 1_000


class TextTable(Grid):
    def __init__(
        self,
        data: bytes,
        path: Path,
        encoding: str | None,
        wanted: Sequence[str],
        separator: str | None = None,
    ) -> None:
        self._name = label(path)
        text, self._codec, self._preamble = decode(data, label(path), encoding)
        self._is_ascii = not encoding and data.isascii()
        self.declared_headers: dict[int, set[int]] = {}
        self.messages = []
        if self._codec == "cp1252" and not encoding:
            self.messages.append(f"{label(path)} is read as Windows-1252. Use --encoding if that is wrong.")
        lines = _LINE.findall(text)
        hint = _SEPARATOR_LINE.match(text)
        if hint:
            self._preamble += lines.pop(0)
        usual = "\t" if path.suffix.lower() in (".tsv", ".tab", ".txt") else ","
        self._first_line = 1 + bool(hint)
        named = _mark(separator) if separator is not None else hint[1] if hint else None

        self._records: list[str] = []
        self._widths = array("I")
        self._filled = array("I")
        try:
            self._dialect = detect(lines, named, usual, wanted)
            for record, values in self._dialect.records(lines):
                self._records.append(record)
                self._widths.append(len(values))
                if any(map(str.strip, values)):
                    self._filled.append(len(self._records))
        except UnclosedQuote as error:
            raise WranglerError(
                f"A quote in line {error.args[0] + self._first_line} of {label(path)} is not closed.",
                'Close it, and write a quote inside a quoted value as "".',
            ) from None
        except MixedQuotes as error:
            raise WranglerError(
                f'Line {error.args[0] + self._first_line} of {label(path)} has \\" in it,'
                " and the file's quotes pair up neither with the backslash as an escape nor without.",
                'Write each quote inside a quoted value as "".',
            ) from None
        self.top = top_rows(values for _, values in self._dialect.records(self._records))
        if not named and self._dialect.separator != usual and max(self._widths, default=0) == 1:
            self.messages.append(
                f"{label(path)} is read as one column whose values may hold {usual!r}."
                f" New columns follow a {self._dialect.separator!r}."
            )

    def check_widths(self, header_row: int) -> None:
        """Stop at a row with more fields than the header, unless its values are plainly in their columns."""
        width = self._widths[header_row - 1]
        rows = self._filled[bisect_right(self._filled, header_row) :]
        wide = [row for row in rows if self._widths[row - 1] > width]
        if not wide:
            return
        # Some programs end every row but the header with a separator.
        counts = Counter(self._widths[row - 1] for row in rows)
        usual = width if counts[width] else counts.most_common(1)[0][0]

        def is_regular(values: list[str]) -> bool:
            if len(values) <= width:
                return True
            return (
                len(values) == usual and not "".join(values[width:]).strip() and values[width - 1][:1] != " "
            )

        regular = list(filter(is_regular, self._values(rows[:_SAMPLED_ROWS])))
        columns = Columns(width, regular, are_most=len(wide) <= len(rows) / 2)
        with_extras = []
        for row, values in zip(wide, self._values(wide), strict=True):
            if not (is_regular(values) or columns.are_kept_by(values)):
                raise WranglerError(
                    f"Line {self._line(row)} of {self._name} has {len(values)} fields"
                    f" and its header has {width}, so values may be in the wrong columns.",
                    f"Put quotes around a value that holds {self._dialect.separator!r}, or give every column"
                    " a header. If the file is misread, use --separator or --header-row.",
                )
            if "".join(values[width:]).strip():
                with_extras.append(row)
        if with_extras:
            self.messages.append(
                f"Line {self._line(with_extras[0])} has cells past the last header, which stay there."
            )

    def rows_below(self, header_row: int) -> Sequence[int]:
        """A blank line is no record, except among the values of a single column."""
        filled = self._filled[bisect_right(self._filled, header_row) :]
        if not filled:
            return []
        rows = range(header_row + 1 if header_row else filled[0], filled[-1] + 1)
        if len(rows) == len(filled) or self.width(header_row) == 1:
            return rows
        return sorted({*filled, *(row for row in rows if self._widths[row - 1] > 1)})

    def width(self, header_row: int) -> int:
        return max(self._widths[max(header_row - 1, 0) :], default=0)

    def room(self, header_row: int, start: int, count: int) -> int:
        return max(start, self.width(header_row))

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        width = max(self._widths)
        found: dict[int, list[str]] = {column: [] for column in columns if column < width}
        for values in self._values(rows):
            for column, texts in found.items():
                texts.append(values[column] if column < len(values) else "")
        return [Cells(found.get(column) or [""] * len(rows)) for column in columns]

    def choices(self, column: int, rows: Sequence[int]) -> None:
        return None

    def unescape(self, text: str) -> str:
        return formulas.unescape(text)

    def speller(self, cells: Cells, examples: Sequence[int]) -> Speller:
        keep_signed_digits = any(formulas.is_signed_digits(cells.texts[at]) for at in examples)

        def spell(text: str) -> str | None:
            if not text.isascii() and text.encode(self._codec, "replace").decode(self._codec) != text:
                return None
            return formulas.escape(text, keep_signed_digits)

        return spell

    def save_all(self, fillings: Sequence[Filling], file: IO[bytes]) -> list[str]:
        # Only a note can hold a character that the encoding lacks. It is spelled out, as \u0142.
        encoder = codecs.getincrementalencoder(self._codec)("backslashreplace")
        records = self._spliced(fillings)
        batches = chain([self._preamble], iter(lambda: "".join(islice(records, 10_000)), ""))
        messages = []
        if self._is_ascii:
            # Without the mark, Excel on Windows would read the first other character in its own code page.
            held = []
            for batch in batches:
                held.append(batch)
                if not batch.isascii():
                    held.insert(0, BOM)
                    messages.append(
                        "The output is no longer plain ASCII, so it starts with a UTF-8 byte-order mark."
                        " --encoding utf-8 leaves that out."
                    )
                    break
            batches = chain(held, batches)
        file.writelines(map(encoder.encode, batches))
        file.write(encoder.encode("", final=True))
        return messages

    def _values(self, rows: Iterable[int]) -> Iterator[list[str]]:
        records = [self._records[row - 1] if row else "\n" for row in rows]
        return (values for _, values in self._dialect.records(records))

    def _line(self, row: int) -> int:
        """A record can take several lines."""
        return self._first_line + len(_LINE.findall("".join(self._records[: row - 1])))

    def _spliced(self, fillings: Sequence[Filling]) -> Iterator[str]:
        done = 0
        width = max(layout.last for layout, _ in fillings) + 1
        for row, changes in self._changes(fillings):
            yield from self._records[done : row - 1]
            record, done = self._records[row - 1], row
            body = record.rstrip("\r\n")
            fields = self._dialect.fields(body)
            fields += [""] * (width - len(fields))
            for column, text in changes.items():
                if text or fields[column].strip(' "'):
                    fields[column] = self._dialect.field(text, column)
            yield self._dialect.separator.join(fields) + record[len(body) :]
        yield from self._records[done:]

    def _changes(self, fillings: Sequence[Filling]) -> Iterator[tuple[int, dict[int, str]]]:
        layouts = [layout for layout, _ in fillings]
        if layouts[0].header_row and (headers := new_headers(layouts)):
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


def _mark(separator: str) -> str:
    mark = "\t" if separator.lower() in ("tab", "\\t") else separator
    if len(mark) != 1 or mark.isalnum() or mark in '"\\\r\n':
        raise UsageError(
            f"{separator!r} cannot separate fields.", "Give --separator one mark, such as ';', or tab."
        )
    return mark
