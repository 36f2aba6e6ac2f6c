"""Writing a job's outcomes, without ever replacing work that a user did."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from wrangler.errors import UsageError, WranglerError
from wrangler.shapes import distinct, each_of
from wrangler.sheets import replacing
from wrangler.sheets.blocks import Entries
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed
from wrangler.sheets.column import Column, list_rows
from wrangler.sheets.grid import Value
from wrangler.sheets.notes import answer_checks, example_checks, opening_of, write_notes
from wrangler.sheets.origin import STREAM, Origin
from wrangler.sheets.table import Table
from wrangler.sheets.workbook.book import WORKBOOK_SUFFIXES
from wrangler.task import BLANK, Outcome, Status

Writer = Callable[[IO[bytes]], list[str]]
"""Writes a whole file, and returns messages for the user."""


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
    """It is given an outcome's status, reason, confidence and guess, and nothing else."""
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
    has_new_examples = any(map(_new_examples, targets))
    messages = save(partial(grid.save_all, fillings), destination, is_users=has_new_examples)
    origin = destination.origin
    if not destination.in_place and replacing.digest_of(origin.path) not in (None, origin.digest):
        messages.append(f"{origin.path.name} was saved during the run. Run again to take in its changes.")
    if unwritten := {at for own in refused for at in own}:
        rows = list_rows(targets[0].column.row_numbers, unwritten)
        count = sum(map(len, refused))
        messages.append(f"{count:,} of the answers cannot be written and are marked in the notes ({rows}).")
    return Written(messages, refused)


def save(writer: Writer, destination: Destination, is_users: bool = False) -> list[str]:
    """A file that `is_users` holds the only copy of the user's work, so no later run may replace it."""
    path = destination.path
    if path == STREAM:
        return _write_stream(writer)
    with replacing.replace(path, destination.expected, like=destination.origin.path) as file:
        messages = writer(file)
    destination.expected = replacing.digest_of(path)
    if destination.in_place or is_users:
        replacing.forget(path)
    else:
        replacing.remember(path, destination.expected)
    if replacing.is_open_elsewhere(path):
        messages.append(f"{path.name} seems to be open in a spreadsheet. Reopen it without saving.")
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


def _write_stream(writer: Writer) -> list[str]:
    """A reader of the pipe gets the whole checked file or nothing."""
    try:
        with tempfile.TemporaryFile() as file:
            messages = writer(file)
            file.seek(0)
            shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except OSError as error:
        cause = f"Standard output cannot be written: {error.strerror}."
        raise WranglerError(cause, "Give -o a file name.") from None
    return messages


def _new_examples(filled: Filled) -> dict[int, str]:
    typed = filled.column.typed
    return {
        at: each.value
        for at, each in enumerate(filled.outcomes)
        if each.status == "example" and each.value is not None and each.value != typed.get(at)
    }


def _answer(outcome: Outcome) -> str:
    return (outcome.value or "") if outcome.status in ("ok", "unsure") else ""


def entries_of(filled: Filled, refused: dict[int, str]) -> Entries:
    """Adds to `refused` the rows whose answer the file cannot take."""
    column, outcomes = filled.column, filled.outcomes
    statuses: list[Status | None] = [each.status for each in outcomes]
    new = _new_examples(filled) if "example" in {*statuses} else {}
    kept = {*filled.kept, *column.vetoed} - new.keys()
    answers = [each.value if each.status in ("ok", "unsure") else None for each in outcomes]
    for at in (*column.typed, *kept):
        answers[at] = None
    texts = [answer or "" for answer in answers]
    for at, example in new.items():
        texts[at] = example or BLANK
    values = _stored(column, texts, refused)
    for at in refused:
        statuses[at] = "example" if at in column.typed else "rejected"
    entries = Entries(column.row_numbers, values, statuses, [None] * len(texts), [""] * len(texts))

    if column.layout.confidence is not None or column.layout.note is not None:
        kinds, index = distinct(
            [(each.status, each.reason, each.confidence, each.guess) for each in outcomes]
        )
        alike = [
            Outcome(status, None, reason, chance, guess=guess) for status, reason, chance, guess in kinds
        ]
        # Rounded down, so that a rejected row never seems to have reached the threshold.
        rounded = [each.confidence and int(each.confidence * 100 + 1e-4) / 100 for each in alike]
        entries.confidences = each_of(rounded, index)
        openings = each_of([opening_of(filled.note(each)) for each in alike], index)
        for at, why in refused.items():
            entries.confidences[at], openings[at] = None, opening_of(f"{why}; not written: {texts[at]}")
            answers[at] = None
        checks = answer_checks(texts, values, column.inputs, filled.terms)
        checks = ["" if answer is None else own for answer, own in zip(answers, checks, strict=True)]
        for at, example in (column.typed | {at: new[at] for at in new.keys() - refused}).items():
            if statuses[at] == "example":
                checks[at] = example_checks(example, column.inputs[at])
        entries.notes = write_notes(openings, checks, column.remarks)

    for at in kept:
        statuses[at] = None
        if restored := column.restored.get(at):
            _, values[at], statuses[at], entries.confidences[at], entries.notes[at] = restored
    return entries


def _stored(column: Column, texts: list[str], refused: dict[int, str]) -> list[Value | None]:
    """What each target cell gets. With no text it is cleared, unless it is the user's or may not change."""
    spell = column.spell
    values = [text and (spell(text) if len(text) <= MAX_CELL_LENGTH else None) for text in texts]
    unfit = [] if all(values) else [at for at, value in enumerate(values) if value is None]
    for at in sorted({*unfit, *(at for at in column.fixed if texts[at])}):
        refused[at], values[at] = _obstacle(column, at, texts[at]), ""
    for at in (*column.fixed, *column.typed):
        values[at] = values[at] or None
    return values


def _obstacle(column: Column, at: int, text: str) -> str:
    if at in column.fixed:
        return "this cell may not be changed"
    if len(text) > MAX_CELL_LENGTH:
        return f"the answer is over {MAX_CELL_LENGTH:,} characters"
    return "the file's encoding cannot hold the answer (save the file as UTF-8 and run again)"
