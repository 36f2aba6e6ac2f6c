"""Which columns a job reads and writes."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING, Literal

from wrangler.errors import UsageError
from wrangler.sheets.cells import column_of, letter_of
from wrangler.sheets.grid import TOP_ROWS, Layout
from wrangler.sheets.headers import find_column, name_key, unknown_column
from wrangler.sheets.notes import FLAGS, STATUSES, has_mark, read_note

if TYPE_CHECKING:
    from wrangler.sheets.table import Table

FlagChoice = Literal["all", "status", "none"]


def find_source(table: Table, name: str) -> int:
    column = _find(table, name, len(table.headers))
    if column is None:
        raise unknown_column(name, table.headers)
    return column


def column_name(table: Table, column: int) -> str:
    return (table.headers[column] if column < len(table.headers) else "") or letter_of(column)


def lay_out(
    table: Table, sources: Sequence[int], targets: Sequence[str], flags: FlagChoice = "all"
) -> list[tuple[Layout, str]]:
    """Reuse the columns that exist and place the rest after the data. Each comes with its target's name.

    Flag columns that exist are kept up to date whatever `flags` says, since stale ones would mislead.
    """
    width = len(table.headers)
    found = [_places(table, sources, name) for name in targets]
    taken = [place for _, _, places in found for place in places if place is not None]
    if len(set(taken)) < len(taken) or len({name_key(name) for name, _, _ in found}) < len(found):
        raise UsageError(
            "Two --to columns are the same, or one is a flag of another.", "Name each column once."
        )
    wanted = {"all": 4, "status": 2, "none": 1}[flags]
    start = max([*(at for at, header in enumerate(table.headers) if header), *sources, *taken]) + 1
    missing = sum(places[:wanted].count(None) for _, _, places in found)
    free = count(table.grid.room(table.header_row, start, missing))
    # New targets stand together, before all the flags.
    new: list[dict[int, str]] = [{width: name} if places[0] == width else {} for name, _, places in found]
    for parts in (range(1), range(1, wanted)):
        for (name, flag_names, places), added in zip(found, new, strict=True):
            for part in [part for part in parts if places[part] is None]:
                place = places[part] = next(free)
                added[place] = [name, *flag_names][part]
    return [
        (Layout(table.header_row, sources[0], target or 0, status, confidence, note, added), name)
        for (name, _, (target, status, confidence, note)), added in zip(found, new, strict=True)
    ]


def _places(
    table: Table, sources: Sequence[int], target_name: str
) -> tuple[str, list[str], list[int | None]]:
    """A target's name, its flags' names, and where it and they are."""
    if not target_name.strip():
        raise UsageError("The column to fill has no name.", "Give --to a header or a column letter.")
    target = _find(table, target_name, len(table.headers) + 1)
    name = target_name.strip() if target is None else column_name(table, target)
    if target in sources:
        raise UsageError(f'"{name}" is both read and filled.', "Give --to another column, or a new name.")
    flag_names, flags = _find_flags(table, name, target)
    if any(flag in sources for flag in flags):
        raise UsageError(f'A --from column is one of the flags of "{name}".', "Give --to a new name.")
    return name, flag_names, [target, *flags]


def find_flags(table: Table, target: int) -> Sequence[int | None]:
    """Where an earlier run put the flags of a column."""
    return _find_flags(table, column_name(table, target), target)[1]


def _find(table: Table, name: str, width: int) -> int | None:
    """A letter counts only within `width`, so that ID or ISO can name a new column."""
    if (column := find_column(table.headers, name)) is not None:
        return column
    name = name.strip()
    column = column_of(name) if name.isupper() or len(name) == 1 else None
    return column if column is not None and column < width else None


def _find_flags(table: Table, name: str, target: int | None) -> tuple[list[str], Sequence[int | None]]:
    """The headers and places of the flag columns. A user's own "Order status" is never taken for one."""
    keys = [name_key(header) for header in table.headers]
    for attempt in count(1):
        names = [f"{name} {flag}" + (f" {attempt}" if attempt > 1 else "") for flag in FLAGS]
        places = [keys.index(key) if key in keys else None for key in map(name_key, names)]
        if places == [None] * len(FLAGS):
            return names, _unnamed_flags(table, target) or places
        if _are_flags(table, places):
            return names, places
    raise AssertionError("count() never ends")


def _are_flags(table: Table, places: Sequence[int | None]) -> bool:
    rows = table.rows[:1000]
    statuses, confidences, notes = (
        [] if place is None else list(filter(None, table.grid.read([place], rows)[0].texts))
        for place in places
    )
    if any(map(has_mark, notes)):
        return True
    if not statuses:
        return not confidences and not notes
    # A user's own column may say ok and rejected, but hardly example.
    is_ours = places.count(None) < 2 or "example" in statuses
    return is_ours and sum(text in STATUSES for text in statuses) > len(statuses) / 2


def _unnamed_flags(table: Table, target: int | None) -> list[int] | None:
    """Know the flags by their contents, in a table with no header or after the target was renamed."""
    if target is None:
        return None
    rows = table.rows[:TOP_ROWS]
    first = next((row for number, row in table.grid.top.items() if number > table.header_row), [])
    for column in (at for at, text in enumerate(first) if text in STATUSES and at > target):
        answers, notes = table.grid.read([target, column + 2], rows)
        marks = [(read_note(note), text) for note, text in zip(notes.texts, answers.texts, strict=True)]
        filled = [(note, text) for note, text in marks if note.answer]
        matching = sum(note.vouches_for(table.grid.unescape(text)) for note, text in filled)
        nothing_filled = not filled and not table.header_row and any(map(has_mark, notes.texts))
        if nothing_filled or (matching > len(filled) / 2 and not _has_owner(table, column)):
            return [column, column + 1, column + 2]
    return None


def _has_owner(table: Table, status: int) -> bool:
    owner = name_key(table.headers[status]).rpartition(" status")[0]
    return bool(owner) and owner in map(name_key, table.headers)
