"""How a text table separates and quotes its fields."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from wrangler.sheets.grid import TOP_ROWS, Top
from wrangler.sheets.headers import find_header, names_found

# Where two fit equally well, the comma is the likelier to be part of a value.
_SEPARATORS = "\t;|,"
_NEEDS_QUOTES = re.compile(r'["\r\n,;\t]|^\s')

# The csv module's own limit would fail the whole file for one long cell.
csv.field_size_limit(2**31 - 1)


class UnclosedQuote(Exception):
    """The argument is the index of the line where the quote opens."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    padding: str = ""
    """A space, if one follows each separator."""
    quote_all: bool = False

    def records(self, lines: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """Each record's exact text, with its line end, and its values."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=bool(self.padding), strict=True)
        start = 0
        while start < len(lines):
            try:
                for values in reader:
                    end = reader.line_num
                    yield lines[start] if end == start + 1 else "".join(lines[start:end]), values
                    start = end
            except csv.Error as error:
                if reader.line_num > start + 1 or "end of data" in str(error):
                    raise UnclosedQuote(start) from None
                # As in `"Big" Joe`: quotes that do not enclose a field are part of its text.
                fields = self.fields(lines[start].rstrip("\r\n"))
                if any(
                    field.lstrip(self.padding).startswith('"') and field.count('"') % 2 for field in fields
                ):
                    raise UnclosedQuote(start) from None
                yield lines[start], list(map(self._value, fields))
                start += 1

    def fields(self, body: str) -> list[str]:
        """Split a record without its line end, keeping each field's quotes and padding."""
        if '"' not in body:
            return body.split(self.separator)
        return self._field.findall(body + self.separator)

    def field(self, text: str, column: int) -> str:
        """Spell a value. The other usual separators are quoted too, as a reader may split on any."""
        if self.quote_all or _NEEDS_QUOTES.search(text) or self.separator in text:
            # Spreadsheets do not see a quote that follows padding.
            return '"' + text.replace('"', '""') + '"'
        return self.padding + text if column else text

    @cached_property
    def _field(self) -> re.Pattern[str]:
        separator, padding = re.escape(self.separator), " *" if self.padding else ""
        return re.compile(f'({padding}"(?:[^"]|"")*+" *|[^{separator}]*){separator}')

    def _value(self, field: str) -> str:
        field = field.lstrip(self.padding)
        quoted = re.fullmatch(r'"((?:[^"]|"")*+)" *', field)
        return quoted[1].replace('""', '"') if quoted else field


def top_rows(rows: Iterable[list[str]]) -> Top:
    filled = ((number, row) for number, row in enumerate(rows, 1) if "".join(row).strip())
    return dict(islice(filled, TOP_ROWS))


def detect(lines: Sequence[str], separator: str | None, usual: str, wanted: Sequence[str]) -> Dialect:
    """The dialect that shows the wanted headers and the most regular table. `usual` settles a tie."""
    candidates = [_refine(Dialect(each), lines, wanted) for each in separator or _SEPARATORS]

    def fit(candidate: tuple[Dialect, list[str], list[list[str]]]) -> tuple[float, ...]:
        dialect, header, rows = candidate
        regular = sum(len(row) == len(header) for row in rows) / max(len(rows), 1)
        # A single column needs a separator for its flags. Semicolons go with decimal commas.
        spare = 0 if len(header) > 1 else 2 * (dialect.separator == usual) + (dialect.separator == ";")
        return names_found(header, wanted), len(header) > 1, regular, len(header), spare

    return max(candidates, key=fit)[0]


def _refine(
    dialect: Dialect, lines: Sequence[str], wanted: Sequence[str]
) -> tuple[Dialect, list[str], list[list[str]]]:
    """Learn padding and quoting from the header. Also returns the header and the rows from there on."""
    records: list[tuple[str, list[str]]] = []
    with suppress(UnclosedQuote):
        records.extend(islice(dialect.records(lines), 10 * TOP_ROWS))
    top = top_rows(values for _, values in records)
    if not top:
        return dialect, [], []
    number = find_header(top, wanted, {}) or min(top)
    bodies = [dialect.fields(records[at - 1][0].rstrip("\r\n")) for at in top if at >= number]
    later = [field for fields in bodies[:2] for field in fields[1:] if field[:1] not in '"']
    if not dialect.padding and later and all(field.startswith(" ") for field in later):
        return _refine(replace(dialect, padding=" "), lines, wanted)
    quote_all = all(field.lstrip().startswith('"') for fields in bodies for field in fields if field)
    rows = [row for at, row in top.items() if at >= number]
    return replace(dialect, quote_all=quote_all), rows[0], rows
