"""A job's view of a table: inputs, the user's examples, and the rows that cannot be done."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wrangler.errors import UsageError
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed, letter_of, typed_answer
from wrangler.sheets.grid import Cells, Grid, Layout, Speller
from wrangler.sheets.headers import find_column, nearest
from wrangler.sheets.layout import column_name, find_source, lay_out
from wrangler.sheets.notes import Note, read_note
from wrangler.sheets.respelling import respelled
from wrangler.task import Input

if TYPE_CHECKING:
    from wrangler.sheets.table import Table


@dataclass(repr=False)
class Column:
    """`inputs` and `row_numbers` have one item for each data row. The rest is keyed by that position."""

    source_names: list[str]
    target_name: str
    inputs: list[Input]
    row_numbers: Sequence[int]
    grid: Grid
    layout: Layout
    spell: Speller
    typed: dict[int, str]
    """The user's own examples, never what Wrangler filled."""
    problems: dict[int, str]
    """Rows that must be rejected, and why."""
    fixed: set[int]
    """Target cells that stay as they are, whatever the outcome."""
    remarks: dict[int, str]
    """What the user wrote in the note column."""
    messages: list[str] = field(default_factory=list)


def read_column(table: "Table", source: Sequence[str], target: str) -> Column:
    if not source:
        raise UsageError("No column was named to read.", "Give --from a header or a column letter.")
    grid, sources = table.grid, [find_source(table, name) for name in source]
    layout, target_name = lay_out(table, sources, target)
    source_names = [column_name(table, column) for column in sources]
    messages = table.messages + _doubts(table, layout, source[0], target)

    wanted = [*sources, layout.target, *layout.flags]
    *read, answers, statuses, confidences, note_cells = grid.read(wanted, table.rows)
    notes = {at: read_note(grid.unescape(text)) for at, text in enumerate(note_cells.texts) if text}
    texts = {at: grid.unescape(text) for at, text in enumerate(answers.texts) if text.strip()}
    filled = _filled_earlier(texts, answers, statuses, confidences, notes)
    own = {at: text for at, text in texts.items() if at not in filled}
    if unchecked := sum(statuses.texts[at] == "ok" and at not in notes for at in own):
        messages.append(
            f"{unchecked:,} rows marked ok have lost their notes, so they count as your examples."
        )

    problems = {at: f"the {target_name} cell {why}" for at, why in answers.locked.items() if at not in own}
    faults = _faults(answers, target_name)
    faults = {at: fault for at, fault in faults.items() if at not in filled}
    for cells, name in zip(read, source_names, strict=True):
        faults |= _faults(cells, name)
    problems |= faults
    typed = {at: typed_answer(text) for at, text in own.items() if at not in problems}
    fixed = {*answers.locked, *answers.unreadable, *(own.keys() - typed.keys())}

    spell = grid.speller(answers, [at for at, text in typed.items() if text])
    if any(spell(header) is None for header in layout.new.values()):
        raise UsageError(
            f'The name "{target_name}" cannot be written in this file\'s encoding.',
            "Choose another name, or save the file as UTF-8.",
        )
    inputs = list(zip(*(map(composed, cells.texts) for cells in read), strict=True))
    remarks = {at: note.remark for at, note in notes.items() if note.remark}
    return Column(
        source_names, target_name, inputs, table.rows, grid, layout, spell, typed, problems, fixed, remarks,
        messages,
    )  # fmt: skip


def _filled_earlier(
    texts: dict[int, str], answers: Cells, statuses: Cells, confidences: Cells, notes: dict[int, Note]
) -> set[int]:
    """The target cells that still hold Wrangler's answer. Typing the status `example` adopts one."""
    noted = {
        at: (text, notes[at])
        for at, text in texts.items()
        if at in notes and at not in answers.locked and statuses.texts[at].strip().lower() != "example"
    }
    intact = {at for at, (text, note) in noted.items() if note.vouches_for(text, answers.numbers.get(at))}
    return intact | respelled(noted, intact, confidences.texts)


def _faults(cells: Cells, name: str) -> dict[int, str]:
    faults = {at: f"the {name} cell holds {what}" for at, what in cells.unreadable.items()}
    for at, text in enumerate(cells.texts):
        if len(text) > MAX_CELL_LENGTH:
            faults[at] = f"the {name} cell is over {MAX_CELL_LENGTH:,} characters"
    return faults


def _doubts(table: "Table", layout: Layout, source: str, target: str) -> list[str]:
    """Say how a name was understood, where it could have been meant otherwise."""
    doubts = []
    by_letter = find_column(table.headers, source) is None
    if by_letter and table.header_row == min(table.grid.top):
        doubts.append(f"Row {table.header_row} is read as the header. If it is data, use --header-row 0.")
    if layout.new and not table.header_row:
        answers, flags = letter_of(layout.target), ", ".join(map(letter_of, layout.flags))
        doubts.append(f"Answers go in column {answers} and flags in {flags}. Next time use --to {answers}.")
    elif layout.target in layout.new:
        others = [header for at, header in enumerate(table.headers) if at != layout.source]
        if near := nearest(target, others, cutoff=0.75):
            doubts.append(f'"{target}" is a new column. Did you mean "{near}"?')
    elif len(target) > 1 and find_column(table.headers, target) is None:
        header = column_name(table, layout.target)
        doubts.append(f'{letter_of(layout.target)} is read as a column letter: "{header}" is filled.')
    return doubts
