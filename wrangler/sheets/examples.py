"""A file of examples: the input columns and then the output, or any table with the job's headers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from wrangler.errors import UsageError
from wrangler.sheets import replacing
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed, letter_of, typed_answer
from wrangler.sheets.headers import find_header, looks_like_data, name_key
from wrangler.sheets.origin import label
from wrangler.sheets.table import Table, open_table
from wrangler.sheets.text.formulas import escape
from wrangler.sheets.workbook.book import WORKBOOK_SUFFIXES
from wrangler.task import BLANK, Example, Input

_HEADER_WORDS = re.compile(
    r"(in|out)put:.*|((in|out)put|source|target|from|to|before|after|raw|clean|answer|result|original"
    r"|full|first|last|name|date|text|value|code|[ _\d])*"
)


class Known(NamedTuple):
    examples: list[Example]
    """What a user typed."""
    taught: list[Example]
    """Wrangler's own ok answers to other inputs. A few are wrong."""
    vetoed: frozenset[Input] = frozenset()
    """The inputs whose answer the user marked rejected."""


def read_known(
    path: Path, width: int, encoding: str | None = None, *, names: Sequence[str] = (), by_name: bool = False
) -> Known:
    """`width` is the number of input columns. `names` are the job's headers: sources, then the target.

    With several targets, a table's last column may be any of them, so only `by_name` will do.
    """
    table = open_table(path, header_row=0, encoding=encoding, wanted=names)
    columns = table.grid.read(range(len(table.headers)), table.rows)
    used = [cells.texts for cells in columns if any(map(str.strip, cells.texts))]
    header_row = find_header(table.grid.top, names, {})
    headers = [text.strip() for text in table.grid.top.get(header_row, [])]
    keys, wanted = [name_key(header) for header in headers if header], list(map(name_key, names))
    is_by_position = len(used) == width + 1 and keys == wanted and header_row == min(table.grid.top)
    if names and set(wanted) <= set(keys) and (by_name or not is_by_position):
        rows = table.grid.rows_below(header_row)
        return _by_header(replace(table, header_row=header_row, headers=headers, rows=rows), names)
    if by_name:
        raise UsageError(
            f"{label(path)} lacks one of the headers {', '.join(names)}.", "Give it those of the job."
        )
    if len(used) != width + 1:
        quoted = ", ".join(f'"{name}"' for name in names)
        raise UsageError(
            f"{label(path)} has {len(used)} columns, and the examples need {width + 1}.",
            "Give it one column for each --from, in the same order, and then the answer."
            + (f" A wider table needs the headers {quoted}." if names else ""),
        )
    for position, cells in enumerate(columns):
        overlong = {at: "too much text" for at, text in enumerate(cells.texts) if len(text) > MAX_CELL_LENGTH}
        for at, what in (cells.unreadable | overlong).items():
            place = f"{letter_of(position)}{table.rows[at]}"
            raise UsageError(f"Cell {place} of {label(path)} holds {what}.", "Correct it or delete its row.")
    pairs = [list(map(table.grid.unescape, row)) for row in zip(*used, strict=True) if row[-1].strip()]
    if _is_header(pairs[0], pairs[1:], names):
        del pairs[0]
    return Known([Example(tuple(map(composed, row[:-1])), typed_answer(row[-1])) for row in pairs], [])


def _by_header(table: Table, names: Sequence[str]) -> Known:
    (column,) = table.columns(names[:-1], names[-1:])
    inputs = column.inputs
    examples = [Example(inputs[at], text) for at, text in column.typed.items() if at not in column.unproven]
    ours = {at: column.typed[at] for at, status in column.unproven.items() if status == "ok"}
    ours |= {
        at: each.value
        for at, each in column.earlier.items()
        if each.status == "ok" and each.same_input and at not in column.overruled
    }
    typed = {example.input for example in examples}
    vetoed = frozenset(inputs[at] for at in column.vetoed) - typed
    settled = typed | vetoed
    taught = {inputs[at]: text for at, text in sorted(ours.items()) if inputs[at] not in settled}
    return Known(examples, [Example(*each) for each in taught.items()], vetoed)


def _is_header_word(text: str, *names: str) -> bool:
    """Whether a cell is one of these names, or made of the words that headers are."""
    key = name_key(text)
    return key in map(name_key, names) or bool(key[:1].isalpha() and _HEADER_WORDS.fullmatch(key))


def _is_header(first: list[str], rest: list[list[str]], names: Sequence[str]) -> bool:
    """The first row is a header unless it is plainly an example: a header among them would mislead."""
    keys = list(map(name_key, first))
    is_named = [_is_header_word(text, *names) for text in first]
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
