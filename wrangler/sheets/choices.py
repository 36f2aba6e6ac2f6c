"""A list of choices, from the way that a user names it."""

import csv
from collections.abc import Collection, Iterable
from pathlib import Path

from wrangler.errors import UsageError
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed
from wrangler.sheets.examples import is_header_word
from wrangler.sheets.headers import find_column, name_key
from wrangler.sheets.table import open_table, sheet_names

MOST_CHOICES = 100_000
_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
_REMEDY = "Give --choices A,B,C, a file, FILE!COLUMN, or SHEET!COLUMN of the same workbook."


def cleaned_choices(entries: Iterable[str]) -> tuple[str, ...]:
    """Each entry once, in an order that does not depend on the list's own."""
    found = sorted({composed(entry.strip()) for entry in entries} - {""})
    if not found:
        raise UsageError("The list of choices is empty.", _REMEDY)
    if len(found) > MOST_CHOICES or max(map(len, found)) > MAX_CELL_LENGTH:
        raise UsageError(
            f"A list may have {MOST_CHOICES:,} choices of {MAX_CELL_LENGTH:,} characters; this one is larger.",
            "Split the rows and the list, such as by country, and fill each part.",
        )
    return tuple(found)


def read_choices(
    named: str, target: str, typed: Collection[str] = (), workbook: Path | None = None
) -> tuple[str, ...]:
    """`target` and the `typed` answers tell which column of a wide table is meant."""
    place, *inner = [named] if _is_file(named) else named.split("!")
    if _is_file(place) and len(inner) <= 2:
        sheet = inner.pop(0) if len(inner) == 2 or (inner and inner[0] in sheet_names(Path(place))) else None
        return cleaned_choices(_entries(Path(place), sheet, next(iter(inner), None), target, typed))
    sheets = {name_key(name): name for name in sheet_names(workbook)} if workbook else {}
    if workbook and len(inner) <= 1 and (sheet := sheets.get(name_key(place.strip("'")))):
        return cleaned_choices(_entries(workbook, sheet, next(iter(inner), None), target, typed))
    entries = next(csv.reader([" ".join(named.splitlines())], skipinitialspace=True), [])
    if len(entries) < 2 or place.lower().endswith(_FILE_SUFFIXES):
        raise UsageError(f'"{named}" is no file, no sheet, and no list of two or more choices.', _REMEDY)
    return cleaned_choices(entries)


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:  # A long list is too long for a file's name.
        return False


def _entries(
    path: Path, sheet: str | None, column: str | None, target: str, typed: Collection[str]
) -> list[str]:
    # A line of a plain list is one entry, commas and all.
    separator = "tab" if path.suffix.lower() == ".txt" and not column else None
    table = open_table(path, sheet=sheet, header_row=0, separator=separator)
    read = table.grid.read(range(len(table.headers)), table.rows)
    columns = {
        letter: texts
        for letter, cells in zip(table.letters, read, strict=True)
        if (texts := [table.grid.unescape(text) for text in cells.texts if text.strip()])
    }
    if not columns:
        return []
    lists, headers = list(columns.values()), [texts[0] for texts in columns.values()]
    if (position := find_column(headers, column or target)) is not None:
        return lists[position][1:]
    wanted = set(map(name_key, typed))
    shared = [len(wanted.intersection(map(name_key, texts))) for texts in lists]
    if column and column.upper() in columns:
        entries = columns[column.upper()]
    elif not column and (len(lists) == 1 or shared.count(max(shared)) == 1):
        entries = lists[shared.index(max(shared))]
    else:
        raise UsageError(
            f"Cannot tell which column of {sheet or path.name} holds the choices.",
            f"Add !COLUMN to its name. There are: {', '.join(headers)}.",
        )
    is_header = name_key(entries[0]) not in wanted and (
        len(lists) > 1 or is_header_word(entries[0], target, path.stem)
    )
    return entries[is_header:]
