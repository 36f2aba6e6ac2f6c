"""A file of examples: the input columns, then the output."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from wrangler.errors import UsageError
from wrangler.sheets import replacing
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed, letter_of, typed_answer
from wrangler.sheets.headers import looks_like_data, name_key
from wrangler.sheets.origin import label
from wrangler.sheets.table import open_table
from wrangler.sheets.text.formulas import escape
from wrangler.sheets.workbook.book import WORKBOOK_SUFFIXES
from wrangler.task import BLANK, Example

_HEADER_WORDS = re.compile(
    r"(in|out)put:.*|((in|out)put|source|target|from|to|before|after|raw|clean|answer|result|original"
    r"|full|first|last|name|date|text|value|code|[ _\d])*"
)


def read_examples(
    path: Path, width: int, encoding: str | None = None, *, names: Sequence[str] = ()
) -> list[Example]:
    """`width` is the number of input columns. `names`, the job's headers, help to tell a header row."""
    table = open_table(path, header_row=0, encoding=encoding)
    columns = table.grid.read(range(len(table.headers)), table.rows)
    for position, cells in enumerate(columns):
        overlong = {at: "too much text" for at, text in enumerate(cells.texts) if len(text) > MAX_CELL_LENGTH}
        for at, what in (cells.unreadable | overlong).items():
            place = f"{letter_of(position)}{table.rows[at]}"
            raise UsageError(f"Cell {place} of {label(path)} holds {what}.", "Correct it or delete its row.")
    used = [cells.texts for cells in columns if any(map(str.strip, cells.texts))]
    if len(used) != width + 1:
        raise UsageError(
            f"{label(path)} has {len(used)} columns, and the examples need {width + 1}.",
            "Give it one column for each --from, in the same order, and then the answer.",
        )
    rows = [list(map(table.grid.unescape, row)) for row in zip(*used, strict=True) if row[-1].strip()]
    if _is_header(rows[0], rows[1:], names):
        del rows[0]
    return [Example(tuple(map(composed, row[:-1])), typed_answer(row[-1])) for row in rows]


def _is_header(first: list[str], rest: list[list[str]], names: Sequence[str]) -> bool:
    """The first row is a header unless it is plainly an example: a header among them would mislead."""
    keys = list(map(name_key, first))
    is_named = [
        key in map(name_key, names) or (key[:1].isalpha() and _HEADER_WORDS.fullmatch(key)) for key in keys
    ]
    if all(is_named):
        return True
    if not rest or keys[-1] == BLANK or looks_like_data(first, rest):
        return False
    inputs, words = "".join(filter(str.isalnum, "".join(keys[:-1]))), re.findall(r"\w+", keys[-1])
    is_copied = bool(words) and all(word in inputs for word in words)
    is_code = all(row[-1].isupper() and len(row[-1]) == len(first[-1]) for row in (first, *rest))
    return any(is_named) or not (is_copied or is_code)


def write_examples(
    path: Path, names: Sequence[str], examples: Iterable[Example], force: bool = False
) -> None:
    """Write a CSV file, or TSV by its extension, with `names` as its header."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise UsageError("Examples are saved as a text table.", "Give a name that ends in .csv.")
    replacing.check_writable(path)
    expected = replacing.check_replaceable(path, force)
    text = io.StringIO()
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    writer.writerow([*(f"input: {name}" for name in names[:-1]), f"output: {names[-1]}"])
    writer.writerows(map(escape, (*example.input, example.output or BLANK)) for example in examples)
    with replacing.replace(path, expected) as file:
        file.write(text.getvalue().encode("utf-8-sig", errors="replace"))
    replacing.remember(path, replacing.digest_of(path))
