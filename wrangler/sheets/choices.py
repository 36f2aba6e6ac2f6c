"""A list of choices, from the way that a user names it."""

import csv
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from wrangler.errors import UsageError
from wrangler.sheets.cells import MAX_CELL_LENGTH, MAX_ROWS, column_of, composed, letter_of
from wrangler.sheets.headers import choices, find_column, name_key
from wrangler.sheets.origin import MAX_BYTES, too_large
from wrangler.sheets.table import open_table, sheet_names
from wrangler.sheets.text.encoding import decode

MOST_CHOICES = 100_000
_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
_REMEDY = "Give --choices A,B,C, a file, FILE!COLUMN, or SHEET!COLUMN of the same workbook."
_RANGE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})?:\$?\1\$?(\d{1,7})?")


def cleaned_choices(entries: Iterable[str]) -> tuple[str, ...]:
    """Each entry once, in an order that does not depend on the list's own."""
    found = sorted({composed(entry.strip()) for entry in entries} - {""})
    if not found:
        raise UsageError("The list of choices is empty.", _REMEDY)
    if len(found) > MOST_CHOICES or max(map(len, found)) > MAX_CELL_LENGTH:
        raise UsageError(
            f"A list may have {MOST_CHOICES:,} choices of {MAX_CELL_LENGTH:,} characters at most.",
            "Split the rows and the list, such as by country, and fill each part.",
        )
    return tuple(found)


def read_choices(
    named: str,
    target: str,
    typed: Collection[str] = (),
    workbook: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> tuple[str, ...]:
    """`target` and the `typed` answers show which column of a table is meant. `tell` hears the reading."""
    place, *inner = [named] if _is_file(named) else named.split("!")
    if _is_file(place) and len(inner) <= 2:
        path, sheet = Path(place), None
        if not inner and path.suffix.lower() == ".txt":
            return cleaned_choices(_lines(path))
        if len(inner) == 2 or (inner and inner[0].strip("'") in sheet_names(path)):
            sheet = inner.pop(0).strip("'")
        return _from_table(path, sheet, next(iter(inner), None), target, typed, tell)
    sheets = {name_key(name): name for name in sheet_names(workbook)} if workbook else {}
    if workbook and len(inner) <= 1 and (sheet := sheets.get(name_key(place.strip("'")))):
        return _from_table(workbook, sheet, next(iter(inner), None), target, typed, tell)
    entries = next(csv.reader([",".join(named.splitlines())], skipinitialspace=True), [])
    if len(entries) < 2 or place.lower().endswith(_FILE_SUFFIXES):
        raise UsageError(f'"{named}" is no file, no sheet, and no list of two or more choices.', _REMEDY)
    return cleaned_choices(entries)


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:  # A long list is too long for a file's name.
        return False


def _lines(path: Path) -> list[str]:
    """Each line of a .txt file is an entry, commas, quotes and all."""
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path.name)
    return decode(path.read_bytes(), path.name, None).text.splitlines()


def _from_table(
    path: Path,
    sheet: str | None,
    name: str | None,
    target: str,
    typed: Collection[str],
    tell: Callable[[str], None],
) -> tuple[str, ...]:
    """A first cell is an entry unless it is shown to be a header: a lost entry makes wrong cells."""
    table, where = open_table(path, sheet=sheet, header_row=0), sheet or path.name
    widths = [len(row) for row in table.grid.top.values()]
    if not name and path.suffix.lower() == ".csv" and min(widths) == 1 < max(widths):
        # One column, in which some entries have a comma and no quotes.
        table = open_table(path, header_row=0, separator="tab")
    read = table.grid.read(range(len(table.headers)), table.rows)
    columns = {
        position: cells
        for position, each in enumerate(read)
        if (cells := {row: text for row, text in zip(table.rows, each.texts, strict=True) if text.strip()})
    }
    firsts = {position: next(iter(cells.values())) for position, cells in columns.items()}
    wanted = set(map(name_key, typed))

    def listed(position: int, first: int = 0, last: int = MAX_ROWS, *, doubt: str = "") -> tuple[str, ...]:
        texts = [text for row, text in columns.get(position, {}).items() if first <= row <= last]
        entries = cleaned_choices(map(table.grid.unescape, texts))
        tell(f'{where} gives {len(entries):,} choices for "{target}". {doubt}'.strip())
        return entries

    if area := _RANGE.fullmatch(name or ""):
        return listed(column_of(area[1]) or 0, int(area[2] or 0), int(area[3] or MAX_ROWS))
    letter = column_of(name) if name and (name.isupper() or len(name) == 1) else None
    # Grades start with A, which is no header of column A.
    if name and not (letter in firsts and name_key(firsts[letter]) == name_key(name)):
        for row, texts in table.grid.top.items():
            if (found := find_column(texts, name)) is not None:
                return listed(found, row + 1)
            if letter in columns:
                break
    position = letter if name else _likeliest(columns, target, wanted)
    if position not in columns:
        raise UsageError(
            f"Cannot tell which column of {where} holds the choices.",
            f"Add !COLUMN to its name. {choices(name or '', list(firsts.values()), 'columns')}",
        )
    top, first = next(iter(columns[position].items()))
    if name_key(first) in wanted:
        return listed(position)
    others = [cells for other, cells in columns.items() if other != position]
    if (
        name_key(first) == name_key(target)
        or position in table.grid.declared_headers.get(top, ())
        or any(_heads_numbers(cells, top) for cells in others)
    ):
        whole = ":".join([letter_of(position)] * 2)
        return listed(
            position, top + 1, doubt=f'"{first}" is their header; if not, add !{whole} to the name.'
        )
    return listed(
        position, doubt=f'"{first}" is one of them; if it is their header, add !{first} to the name.'
    )


def _likeliest(columns: dict[int, dict[int, str]], target: str, typed: set[str]) -> int | None:
    """The column under the target's header, or else the one with the most typed answers."""
    scores = {
        position: (keys[0] == name_key(target), len(typed.intersection(keys)))
        for position, cells in columns.items()
        if (keys := list(map(name_key, cells.values())))
    }
    best = [position for position, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _heads_numbers(cells: dict[int, str], row: int) -> bool:
    """True for a word such as Id over a column in which every other cell has a digit."""
    plain = [number for number, text in cells.items() if not any(map(str.isdigit, text))]
    return plain == [row] and len(cells) > 2
