"""How a text table separates and quotes its fields."""

import importlib.util
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from operator import add
from typing import Any

from wrangler.sheets.grid import TOP_ROWS, Top
from wrangler.sheets.headers import find_header, names_found
from wrangler.sheets.text.encoding import LONGEST_RECORD
from wrangler.sheets.text.records import Even, Parsed, Records

# Where two fit equally well, the comma is the likelier to be part of a value.
_SEPARATORS = "\t;|,"
_MARKS = '"\r\n,;\t'
_NEEDS_QUOTES = re.compile(f"[{_MARKS}]")
_LEADING_SPACE = re.compile(r"\0\s")

# Commas that belong to a value, as in "May 1, 2024", 1,234.50 and 12,5.
_INNER_COMMAS = re.compile(r"[,;|] |(?<![\d,])\d{1,3}(?:,\d{3})+(?![\d,])|(?<![\d,])\d+,\d+(?![\d,])")
_BACKSLASH = re.compile(r'\\[\\"]?')

_SAMPLED_LINES = 5_000

Batches = Iterable[list[str]]
"""A text's lines, some at a time."""


def lines_of(text: str) -> list[str]:
    """str.splitlines also breaks at characters that are ordinary text in a table."""
    return io.StringIO(text, newline="").readlines()


def texts_of(batches: Iterable[Records]) -> Iterator[str]:
    """Each record, with its line end."""
    return chain.from_iterable(map(add, *records.lines(), strict=True) for records in batches)


def _own_csv() -> Any:
    """A private copy of the reader, so that lifting its limit on a cell's length affects nobody else."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_csv = _own_csv()


class UnclosedQuote(Exception):
    """The argument is the index of the line where the quote opens."""


class MixedQuotes(Exception):
    """The argument is the index of a line that is read rightly neither with backslash escapes nor without."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    padding: str = ""
    """A space, if one follows each separator."""
    quote_all: bool = False
    backslashes: bool = False
    """A quote inside a quoted value is written \\", as databases and PHP do."""

    def records(self, lines: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """Each record's exact text, with its line end, and its values."""
        reader = self._reader(lines)
        start = 0
        while start < len(lines):
            try:
                for values in reader:
                    end = reader.line_num
                    yield lines[start] if end == start + 1 else "".join(lines[start:end]), values
                    start = end
            except _csv.Error as error:
                if reader.line_num > start + 1 or "end of data" in str(error):
                    raise UnclosedQuote(start) from None
                # As in `"Big" Joe`: quotes that do not enclose a field are part of its text.
                fields = self.fields(lines[start].rstrip("\r\n"))
                bare = (_BACKSLASH.sub("", field) if self.backslashes else field for field in fields)
                if any(field.lstrip(self.padding).startswith('"') and field.count('"') % 2 for field in bare):
                    raise UnclosedQuote(start) from None
                yield lines[start], list(map(self._value, fields))
                start += 1

    def split(self, batches: Batches) -> Iterator[Records]:
        """Whole records, a batch at a time. A record may go on in the next batch."""
        held: list[str] = []
        done = size = failed = 0
        for lines in chain(batches, [[]]):
            if not held and self._is_plain and (even := Even.of(lines, self.separator)):
                done += len(lines)
                yield even
                continue
            held += lines
            size += sum(map(len, lines))
            # Doubling keeps the work on a very long record in step with its length.
            if lines and size < 2 * failed:
                continue
            texts, rows, used = self._whole_records(held)
            held, done = held[used:], done + used
            size = failed = sum(map(len, held))
            if texts:
                yield Parsed(texts, rows)
            if held and (not lines or size > LONGEST_RECORD):
                raise UnclosedQuote(done)

    def fields(self, body: str) -> list[str]:
        """Split a record without its line end, keeping each field's quotes and padding."""
        if '"' not in body:
            return body.split(self.separator)
        return self._field.findall(body + self.separator)

    def field(self, text: str, column: int) -> str:
        """Spell a value. The other usual separators are quoted too, as a reader may split on any."""
        if self.backslashes:
            text = text.replace("\\", "\\\\")
        if self.quote_all or _NEEDS_QUOTES.search(text) or self.separator in text or text[:1].isspace():
            # Spreadsheets do not see a quote that follows padding.
            return '"' + text.replace('"', '\\"' if self.backslashes else '""') + '"'
        return self.padding + text if column else text

    def column(self, texts: list[Any], column: int) -> list[str]:
        """Spell the values of a new column, of which an empty one or None takes nothing."""
        texts = texts if all(texts) else [text or "" for text in texts]
        joined = "\0" + "\0".join(texts)
        has_marks = any(map(joined.__contains__, _MARKS + self.separator))
        if self._is_plain and not self.quote_all and not has_marks and not _LEADING_SPACE.search(joined):
            return texts
        return [text and self.field(text, column) for text in texts]

    def leaves_marks(self, line: str) -> bool:
        """True if the unquoted fields hold another separator that seems to be no part of a value."""
        loose = "\n".join(
            field for field in self.fields(line.rstrip("\r\n")) if not field.lstrip().startswith('"')
        )
        return not set(_SEPARATORS).isdisjoint(_INNER_COMMAS.sub("", loose))

    def first_misfit(self, batches: Batches) -> int | None:
        r"""The index of the first line with an open quote, or with \" in quotes that do not pair up."""
        line, escaped = 0, None
        try:
            for record in texts_of(self.split(batches)):
                if '\\"' in record or (escaped is not None and '"' in record):
                    fields = [field.lstrip(self.padding) for field in self.fields(record.rstrip("\r\n"))]
                    if any(field.startswith('"') and '\\"' in field for field in fields):
                        escaped = line
                    loose = (
                        _BACKSLASH.sub("", field) for field in fields if not self._quoted.fullmatch(field)
                    )
                    if escaped is not None and any(field.strip('"') != field for field in loose):
                        return escaped
                    # Its value may go on in the next lines.
                    escaped = escaped if fields[-1].endswith('\\"') else None
                line += len(lines_of(record)) if '"' in record else 1
        except UnclosedQuote:
            return line
        return None

    def _whole_records(self, lines: list[str]) -> tuple[list[str], list[list[str]], int]:
        """Those before any unclosed quote, with their values and their number of lines."""
        with suppress(_csv.Error):
            # Most batches have a record on each line, and then need no step in Python.
            if len(rows := list(self._reader(lines))) == len(lines):
                return lines, rows, len(lines)
        pairs: list[tuple[str, list[str]]] = []
        used = len(lines)
        try:
            pairs.extend(self.records(lines))
        except UnclosedQuote as error:
            used = error.args[0]
        return [record for record, _ in pairs], [values for _, values in pairs], used

    def _reader(self, lines: Iterable[str]) -> Any:
        return _csv.reader(
            map(_escape_lone_backslashes, lines) if self.backslashes else lines,
            delimiter=self.separator,
            skipinitialspace=bool(self.padding),
            escapechar="\\" if self.backslashes else None,
            strict=True,
        )

    @property
    def _is_plain(self) -> bool:
        return not (self.backslashes or self.padding)

    @cached_property
    def _quoted(self) -> re.Pattern[str]:
        return re.compile(r'"(?:\\[\\"]|[^"]|"")*+" *' if self.backslashes else r'"(?:[^"]|"")*+" *')

    @cached_property
    def _field(self) -> re.Pattern[str]:
        separator, padding = re.escape(self.separator), " *" if self.padding else ""
        return re.compile(f"({padding}{self._quoted.pattern}|[^{separator}]*){separator}")

    def _value(self, field: str) -> str:
        field = field.lstrip(self.padding)
        if self._quoted.fullmatch(field):
            return next(self.records([field.rstrip(" ")]))[1][0]
        return _BACKSLASH.sub(lambda found: found[0][-1], field) if self.backslashes else field


def _escape_lone_backslashes(line: str) -> str:
    r"""Otherwise the reader would drop the one in C:\temp."""
    return _BACKSLASH.sub(lambda found: found[0].ljust(2, "\\"), line)


def top_rows(rows: Iterable[list[str]]) -> Top:
    filled = ((number, row) for number, row in enumerate(rows, 1) if "".join(row).strip())
    return dict(islice(filled, TOP_ROWS))


def detect(
    read: Callable[[], Batches], has_escapes: bool, separator: str | None, usual: str, wanted: Sequence[str]
) -> Dialect:
    """The dialect that shows the wanted headers and the most regular table. `usual` settles a tie."""
    lines = list(islice(chain.from_iterable(read()), _SAMPLED_LINES))
    escapes = (False, True) if has_escapes else (False,)
    dialects = (Dialect(mark, backslashes=each) for mark in separator or _SEPARATORS for each in escapes)
    candidates = [_refine(dialect, lines, wanted) for dialect in dialects]

    def fit(candidate: tuple[Dialect, list[str], list[list[str]]]) -> tuple[float, ...]:
        dialect, header, rows = candidate
        regular = sum(len(row) == len(header) for row in rows) / max(len(rows), 1)
        # A single column needs a separator for its flags. Semicolons go with decimal commas.
        spare = 0 if len(header) > 1 else 2 * (dialect.separator == usual) + (dialect.separator == ";")
        # The wrong mark can give even rows too, but it leaves the right one in most of them.
        is_clean = len(header) > 1 and sum(map(dialect.leaves_marks, lines[:TOP_ROWS])) <= len(rows) / 2
        return names_found(header, wanted), len(header) > 1, is_clean, regular, len(header), spare

    best = max(candidates, key=fit)[0]
    return _settle_backslashes(best, read) if has_escapes else best


def _settle_backslashes(dialect: Dialect, read: Callable[[], Batches]) -> Dialect:
    r"""The whole file decides, since \" may also be the end of a value, as in "C:\temp\"."""
    misfits = []
    for backslashes in (False, True):
        candidate = replace(dialect, backslashes=backslashes)
        if (misfit := candidate.first_misfit(read())) is None:
            return candidate
        misfits.append(misfit)
    line = max(misfits)
    text = next(islice(chain.from_iterable(read()), line, None))
    raise MixedQuotes(line) if '\\"' in text else UnclosedQuote(line)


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
