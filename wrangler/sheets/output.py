"""Writing a job's outcomes, without ever replacing work that a user did."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets import replacing
from wrangler.sheets.cells import MAX_CELL_LENGTH
from wrangler.sheets.column import Column
from wrangler.sheets.grid import Entry, Value
from wrangler.sheets.notes import write_note
from wrangler.sheets.origin import STREAM, Origin
from wrangler.sheets.table import Table
from wrangler.sheets.workbook.book import WORKBOOK_SUFFIXES
from wrangler.task import BLANK, Outcome


@dataclass
class Destination:
    path: Path
    origin: Origin
    in_place: bool = False
    expected: str | None = None
    """The digest of the file that may be replaced, if there is one."""
    refused: dict[int, str] = field(default_factory=dict)
    """By position, why the last write could not put an answer in its cell."""


def destination(table: Table, output: Path | None, *, in_place: bool, force: bool) -> Destination:
    """Choose the output, and check that it may and can be written."""
    origin = table.origin
    if in_place:
        _check_in_place(origin, output)
        replacing.check_writable(origin.path)
        return Destination(origin.path, origin, in_place=True, expected=origin.digest)
    path = output or _beside(origin)
    if path == STREAM:
        if origin.workbook_suffix and sys.stdout.isatty():
            raise UsageError("A workbook cannot be shown in a terminal.", "Give -o a file name.")
        return Destination(path, origin)
    replacing.check_writable(path)
    if origin.path != STREAM and path.exists() and origin.path.exists() and path.samefile(origin.path):
        raise UsageError(f"{path} is the input.", "Use --in-place to change it, or give -o another name.")
    _check_suffix(path, origin)
    return Destination(path, origin, expected=replacing.check_replaceable(path, force))


def write(column: Column, outcomes: Sequence[Outcome], destination: Destination) -> list[str]:
    """Write the input as it was read, plus one outcome for each row. Returns messages for the user."""
    refused = destination.refused = {}
    entries = _entries(column, outcomes, refused)
    path, origin = destination.path, destination.origin
    if path == STREAM:
        messages = _write_stream(column, entries)
    else:
        with replacing.replace(path, destination.expected, like=origin.path) as file:
            messages = column.grid.save(column.layout, entries, file)
        destination.expected = replacing.digest_of(path)
        # A file that holds the only copy of the user's work is not Wrangler's to replace later.
        if destination.in_place or _has_new_examples(column, outcomes):
            replacing.forget(path)
        else:
            replacing.remember(path, destination.expected)
        if replacing.is_open_elsewhere(path):
            messages.append(f"{path.name} seems to be open in a spreadsheet. Reopen it without saving.")
    if not destination.in_place and replacing.digest_of(origin.path) not in (None, origin.digest):
        messages.append(f"{origin.path.name} was saved during the run. Run again to take in its changes.")
    if refused:
        rows = ", ".join(str(column.row_numbers[at]) for at in list(refused)[:5]) + (
            " and more" if len(refused) > 5 else ""
        )
        messages.append(
            f"{len(refused):,} of the answers cannot be written and are marked in the notes (row {rows})."
        )
    return messages


def _check_in_place(origin: Origin, output: Path | None) -> None:
    if output is not None:
        raise UsageError("-o and --in-place exclude each other.", "Use one of them.")
    if origin.path == STREAM:
        raise UsageError("Standard input cannot be changed in place.", "Use -o.")
    if origin.converted:
        raise UsageError(
            f"{origin.path.name} can be read but not changed in place.",
            "Leave out --in-place to get an .xlsx copy.",
        )


def _beside(origin: Origin) -> Path:
    """NAME.wrangled.EXT, and for later rounds NAME.wrangled-2.EXT and so on."""
    path = origin.path
    if path == STREAM:
        return STREAM
    name, _, last = path.stem.rpartition(".")
    word, _, number = last.partition("-")
    if name and word == "wrangled" and (number or "1").isdecimal():
        stem = f"{name}.wrangled-{int(number or 1) + 1}"
    else:
        stem = f"{path.stem}.wrangled"
    return path.with_name(stem + (origin.workbook_suffix or path.suffix))


def _check_suffix(path: Path, origin: Origin) -> None:
    suffix, needed = path.suffix.lower(), origin.workbook_suffix
    if suffix != needed.lower() if needed else suffix in WORKBOOK_SUFFIXES:
        raise UsageError(
            f"The output keeps the input's format, which {path.name} does not fit.",
            f"Give -o a name that ends in {needed or origin.path.suffix or '.csv'}.",
        )


def _write_stream(column: Column, entries: Iterator[Entry]) -> list[str]:
    """A reader of the pipe gets the whole checked file or nothing."""
    try:
        with tempfile.TemporaryFile() as file:
            messages = column.grid.save(column.layout, entries, file)
            file.seek(0)
            shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except OSError as error:
        cause = f"Standard output cannot be written: {error.strerror}."
        raise WranglerError(cause, "Give -o a file name.") from None
    return messages


def _has_new_examples(column: Column, outcomes: Sequence[Outcome]) -> bool:
    return any(
        _is_new_example(column, at, each) for at, each in enumerate(outcomes) if each.status == "example"
    )


def _is_new_example(column: Column, at: int, outcome: Outcome) -> bool:
    return outcome.status == "example" and outcome.value not in (None, column.typed.get(at))


def _entries(column: Column, outcomes: Sequence[Outcome], refused: dict[int, str]) -> Iterator[Entry]:
    """Adds to `refused` the rows whose answer the file cannot take."""
    for at, (row, outcome) in enumerate(zip(column.row_numbers, outcomes, strict=True)):
        status, reason = outcome.status, outcome.note
        # Rounded down, so that a rejected row never seems to have reached the threshold.
        confidence = outcome.confidence and int(outcome.confidence * 100 + 1e-4) / 100
        is_new_example = status == "example" and _is_new_example(column, at, outcome)
        stays = at in column.fixed or at in column.typed
        stored: Value | None = None if stays else ""
        answer = ""
        if is_new_example or (outcome.value and status in ("ok", "unsure") and at not in column.typed):
            text = outcome.value or BLANK
            fits = at not in column.fixed and len(text) <= MAX_CELL_LENGTH
            if fits and (spelled := column.spell(text)) is not None:
                stored, answer = spelled, "" if is_new_example else text
            else:
                refused[at] = _obstacle(column, at, text)
                status = "example" if at in column.typed else "rejected"
                reason, confidence = f"{refused[at]}; not written: {text}", None
        yield Entry(
            row, stored, status, confidence, write_note(reason, answer, stored, column.remarks.get(at, ""))
        )


def _obstacle(column: Column, at: int, text: str) -> str:
    if at in column.fixed:
        return "this cell may not be changed"
    if len(text) > MAX_CELL_LENGTH:
        return f"the answer is over {MAX_CELL_LENGTH:,} characters"
    return "the file's encoding cannot hold the answer (save the file as UTF-8 and run again)"
