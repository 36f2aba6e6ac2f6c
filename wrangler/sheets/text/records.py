"""Whole records of a text table that follow one another, column by column."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, count
from operator import itemgetter
from typing import NamedTuple, Protocol


class Records(Protocol):
    """Iterating gives each record's values."""

    @property
    def text(self) -> str:
        """Exactly as in the file."""

    @property
    def widths(self) -> list[int]:
        """The number of fields in each."""

    @property
    def filled(self) -> Sequence[int]:
        """The positions of those that have a value."""

    def __iter__(self) -> Iterator[list[str]]: ...

    def column(self, column: int) -> list[str]: ...

    def lines(self) -> tuple[list[str], list[str]]:
        """Each record without its line end, and those ends."""


class Parsed:
    """Any records, as the csv module read them."""

    def __init__(self, texts: list[str], rows: list[list[str]]) -> None:
        self._texts, self._rows = texts, rows
        self.text, self.widths = "".join(texts), list(map(len, rows))

    @cached_property
    def filled(self) -> Sequence[int]:
        return list(compress(count(), map(str.strip, map("".join, self._rows))))

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self._rows)

    def column(self, column: int) -> list[str]:
        return [values[column] if column < len(values) else "" for values in self._rows]

    def lines(self) -> tuple[list[str], list[str]]:
        bodies = [text.rstrip("\r\n") for text in self._texts]
        return bodies, list(map(str.removeprefix, self._texts, bodies, strict=True))


class Form(NamedTuple):
    """What even records have in common."""

    separator: str
    width: int
    line_end: str
    lines: int


class Even:
    """Lines with no quotes, all filled, as wide and ending alike. They are cut up without being parsed."""

    def __init__(self, text: str, form: Form) -> None:
        self.text, self.form = text, form
        self.widths, self.filled = [form.width] * form.lines, range(form.lines)

    @staticmethod
    def of(lines: list[str], separator: str) -> Even | None:
        text = "".join(lines)
        if '"' in text or not text.endswith("\n") or not separator.isascii():
            return None
        width, line_end = lines[0].count(separator) + 1, "\r\n" if text.endswith("\r\n") else "\n"
        others = bytes(range(256)).translate(None, f"{separator}\r\n".encode())
        marks = text.encode(errors="replace").translate(None, others)
        if marks != (separator * (width - 1) + line_end).encode() * len(lines):
            return None
        may_be_blank = any(first == separator or first.isspace() for first in {*map(itemgetter(0), lines)})
        if may_be_blank and any(line.replace(separator, "").isspace() for line in lines):
            return None
        return Even(text, Form(separator, width, line_end, len(lines)))

    def __iter__(self) -> Iterator[list[str]]:
        return (body.split(self.form.separator) for body in self.lines()[0])

    def column(self, column: int) -> list[str]:
        return (
            self._cells[column : -1 : self.form.width] if column < self.form.width else [""] * self.form.lines
        )

    def lines(self) -> tuple[list[str], list[str]]:
        return self.text.split(self.form.line_end)[:-1], [self.form.line_end] * self.form.lines

    @cached_property
    def _cells(self) -> list[str]:
        return self.text.replace(self.form.line_end, self.form.separator).split(self.form.separator)
