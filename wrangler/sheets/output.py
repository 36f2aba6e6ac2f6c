"""Writing a job's outcomes, without ever replacing work that a user did."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets import replacing
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed
from wrangler.sheets.column import Column, list_rows
from wrangler.sheets.grid import Entry, Filling, Grid, Value
from wrangler.sheets.notes import answer_checks, example_checks, write_note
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


class Filled(NamedTuple):
    """What to write in one target."""

    column: Column
    outcomes: Sequence[Outcome]
    """One for each row."""
    note: Callable[[Outcome], str]
    terms: str = ""
    """What answers depend on besides the input and the examples, such as the instruction."""
    kept: Collection[int] = ()
    """Rows that keep their answer and flags, as the vetoed ones do."""


class Written(NamedTuple):
    messages: list[str]
    refused: list[dict[int, str]]
    """For each target, by position, why an answer could not be put in its cell."""


class Losses(NamedTuple):
    """How many cells that were ok a write would empty, and how many it would give another answer."""

    emptied: int
    changed: int


def destination(table: Table, output: Path | None, *, in_place: bool, force: bool) -> Destination:
    """Choose the output, and check that it may and can be written."""
    origin = table.origin
    if in_place:
        _check_in_place(origin, output)
        replacing.check_writable(origin.path)
        replacing.check_stays_itself(origin.path)
        return Destination(origin.path, origin, in_place=True, expected=origin.digest)
    path = output or beside(origin)
    if path == STREAM:
        if origin.workbook_suffix and sys.stdout.isatty():
            raise UsageError("A workbook cannot be shown in a terminal.", "Give -o a file name.")
        return Destination(path, origin)
    replacing.check_writable(path)
    if origin.path != STREAM and path.exists() and origin.path.exists() and path.samefile(origin.path):
        raise UsageError(f"{path} is the input.", "Use --in-place to change it, or give -o another name.")
    _check_suffix(path, origin)
    return Destination(path, origin, expected=replacing.check_replaceable(path, force))


def losses(filled: Filled) -> Losses:
    """What `write` would do to the ok answers of an earlier run. The user's own new answers do not count."""
    column, outcomes = filled.column, filled.outcomes
    staying = {*filled.kept, *column.fixed}
    pairs = [
        (earlier.value, _answer(outcomes[at]))
        for at, earlier in column.earlier.items()
        if earlier.status == "ok" and at not in staying and outcomes[at].status != "example"
    ]
    differing = [composed(new) for old, new in pairs if composed(new) != old]
    return Losses(differing.count(""), len(differing) - differing.count(""))


def write(targets: Sequence[Filled], destination: Destination) -> Written:
    """Write the input as it was read, plus each target's outcomes."""
    grid, refused = targets[0].column.grid, [dict[int, str]() for _ in targets]
    fillings = [
        (each.column.layout, entries_of(each, own)) for each, own in zip(targets, refused, strict=True)
    ]
    path, origin = destination.path, destination.origin
    if path == STREAM:
        messages = _write_stream(grid, fillings)
    else:
        with replacing.replace(path, destination.expected, like=origin.path) as file:
            messages = grid.save_all(fillings, file)
        destination.expected = replacing.digest_of(path)
        # A file that holds the only copy of the user's work is not Wrangler's to replace later.
        if destination.in_place or any(_has_new_examples(each.column, each.outcomes) for each in targets):
            replacing.forget(path)
        else:
            replacing.remember(path, destination.expected)
        if replacing.is_open_elsewhere(path):
            messages.append(f"{path.name} seems to be open in a spreadsheet. Reopen it without saving.")
    if not destination.in_place and replacing.digest_of(origin.path) not in (None, origin.digest):
        messages.append(f"{origin.path.name} was saved during the run. Run again to take in its changes.")
    if unwritten := {at for own in refused for at in own}:
        rows = list_rows(targets[0].column.row_numbers, unwritten)
        count = sum(map(len, refused))
        messages.append(f"{count:,} of the answers cannot be written and are marked in the notes ({rows}).")
    return Written(messages, refused)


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


def beside(origin: Origin) -> Path:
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
    if suffix != needed.lower() if needed else suffix in (*WORKBOOK_SUFFIXES, ".parquet"):
        raise UsageError(
            f"The output keeps the input's format, which {path.name} does not fit.",
            f"Give -o a name that ends in {needed or origin.path.suffix or '.csv'}.",
        )


def _write_stream(grid: Grid, fillings: Sequence[Filling]) -> list[str]:
    """A reader of the pipe gets the whole checked file or nothing."""
    try:
        with tempfile.TemporaryFile() as file:
            messages = grid.save_all(fillings, file)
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


def _answer(outcome: Outcome) -> str:
    return (outcome.value or "") if outcome.status in ("ok", "unsure") else ""


def entries_of(filled: Filled, refused: dict[int, str]) -> Iterator[Entry]:
    """Adds to `refused` the rows whose answer the file cannot take."""
    column, outcomes, note, terms = filled[:4]
    kept = {*filled.kept, *column.vetoed}
    for at, (row, outcome) in enumerate(zip(column.row_numbers, outcomes, strict=True)):
        status, reason = outcome.status, note(outcome)
        is_new_example = status == "example" and _is_new_example(column, at, outcome)
        if at in kept and not is_new_example:
            if at in column.restored:
                yield column.restored[at]
            continue
        # Rounded down, so that a rejected row never seems to have reached the threshold.
        confidence = outcome.confidence and int(outcome.confidence * 100 + 1e-4) / 100
        example = column.typed.get(at)
        stored: Value | None = None if at in column.fixed or example is not None else ""
        checks = ""
        if is_new_example or (example is None and _answer(outcome)):
            text = outcome.value or BLANK
            fits = at not in column.fixed and len(text) <= MAX_CELL_LENGTH
            if not fits or (spelled := column.spell(text)) is None:
                refused[at] = _obstacle(column, at, text)
                status = "rejected" if example is None else "example"
                reason, confidence = f"{refused[at]}; not written: {text}", None
            elif is_new_example:
                stored, example = spelled, outcome.value
            elif column.layout.note is None:
                stored = spelled
            else:
                stored, checks = spelled, answer_checks(text, spelled, column.inputs[at], terms)
        elif example is None and outcome.value == "" and status in ("ok", "unsure"):
            checks = answer_checks("", "", column.inputs[at], terms)
        if example is not None and status == "example":
            checks = example_checks(example, column.inputs[at])
        yield Entry(row, stored, status, confidence, write_note(reason, checks, column.remarks.get(at, "")))


def _obstacle(column: Column, at: int, text: str) -> str:
    if at in column.fixed:
        return "this cell may not be changed"
    if len(text) > MAX_CELL_LENGTH:
        return f"the answer is over {MAX_CELL_LENGTH:,} characters"
    return "the file's encoding cannot hold the answer (save the file as UTF-8 and run again)"
