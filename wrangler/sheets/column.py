"""A job's view of a table: inputs, the user's examples, and the rows that cannot be done."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.cells import MAX_CELL_LENGTH, composed, letter_of, typed_answer
from wrangler.sheets.earlier import Earlier, LastRun
from wrangler.sheets.grid import Cells, Entry, Grid, Layout, Speller
from wrangler.sheets.headers import find_column, nearest
from wrangler.sheets.layout import FlagChoice, column_name, find_source, lay_out
from wrangler.task import Input

if TYPE_CHECKING:
    from wrangler.sheets.table import Table

_MOST_LISTED = 5


@dataclass(repr=False)
class Column:
    """`inputs` and `row_numbers` have one item for each data row. The rest is keyed by that position."""

    source_names: list[str]
    target_name: str
    inputs: list[Input]
    exact: dict[int, Input]
    """Where a number's format hides digits, the input with all of them."""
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
    """What the user wrote among the flags."""
    earlier: dict[int, Earlier]
    """The cells that still hold Wrangler's answer, apart from the vetoed ones."""
    vetoed: set[int]
    """Rows whose status the user set to `rejected`. They are neither examples nor filled."""
    fresh: set[int]
    """The typed rows that are new or changed since the last run."""
    overruled: set[int]
    """The earlier rows whose answer the user has just replaced in another row."""
    is_retaught: bool
    """Whether the user has changed so many examples that no earlier answer stands."""
    unproven: dict[int, str]
    """Typed rows that may be Wrangler's but have lost their marks, each with its status."""
    restored: dict[int, Entry]
    """Earlier rows that a spreadsheet respelled, as they were written."""
    messages: list[str] = field(default_factory=list)

    def drop_down(self) -> list[str] | None:
        """The entries of the list that the workbook offers in the target's cells."""
        return (
            None
            if self.layout.target in self.layout.new
            else self.grid.choices(self.layout.target, self.row_numbers)
        )


def read_columns(
    table: Table, source: Sequence[str], targets: Sequence[str], flags: FlagChoice
) -> list[Column]:
    """The sources are read once for all the targets."""
    if not source:
        raise UsageError("No column was named to read.", "Give --from a header or a column letter.")
    sources = [find_source(table, name) for name in source]
    layouts = lay_out(table, sources, targets, flags)
    wanted = [*sources, *(column for layout, _ in layouts for column in (layout.target, *layout.flags))]
    cells: dict[int | None, Cells] = dict(zip(wanted, table.grid.read(wanted, table.rows), strict=True))
    cells[None] = Cells([""] * len(table.rows))
    read = [cells[column] for column in sources]
    inputs = inputs_of(read)
    exact = {
        at: tuple(composed(each.stored.get(at, each.texts[at])) for each in read)
        for at in {at for each in read for at in each.stored}
    }
    names = [column_name(table, column) for column in sources]
    columns = []
    for (layout, name), target in zip(layouts, targets, strict=True):
        own = [cells[at] for at in (layout.target, layout.status, layout.confidence, layout.note)]
        columns.append(column_from(table, layout, names, name, inputs, exact, read, own))
        columns[-1].messages[:0] = _doubts(table, layout, source[0], target) + _flag_messages(
            layout, name, flags
        )
    return columns


def inputs_of(sources: Sequence[Cells]) -> list[Input]:
    texts = (each.texts if "".join(each.texts).isascii() else map(composed, each.texts) for each in sources)
    return list(zip(*texts, strict=True))


def column_from(
    table: Table,
    layout: Layout,
    source_names: list[str],
    target_name: str,
    inputs: list[Input],
    exact: dict[int, Input],
    read: Sequence[Cells],
    own_cells: Sequence[Cells],
) -> Column:
    grid, messages = table.grid, list(table.messages)
    answers, statuses, confidences, notes = own_cells
    is_text = table.origin.workbook_suffix is None
    last = LastRun(inputs, answers, statuses, confidences, notes, grid.unescape, is_text)
    if moved := last.moved():
        raise WranglerError(
            f'The flags of "{target_name}" no longer match their rows ({list_rows(table.rows, moved)}), as'
            " if only some columns were sorted, so Wrangler's answers cannot be told from yours.",
            "Undo that and sort whole rows, or clear the answers that are not yours and delete the flag"
            " columns. If you typed these answers, set their status to example.",
        )
    own, earlier = last.own, last.earlier()

    problems = {at: f"the {target_name} cell {why}" for at, why in answers.locked.items() if at not in own}
    faults = _faults(answers, target_name)
    faults = {at: fault for at, fault in faults.items() if at not in last.filled}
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
    unproven = {at: last.status(at) for at in typed if last.is_unproven(at)}
    restored = {
        at: Entry(table.rows[at], spell(text), *last.flags(at), grid.unescape(notes.texts[at]))
        for at, text in last.respelled.items()
    }
    for rows, what in (
        (unproven, "have lost their notes, so they count as your examples"),
        (last.vetoed, "that you marked rejected are left as they are"),
        (restored, "were respelled by a spreadsheet, so they do not count as your corrections"),
    ):
        if rows:
            messages.append(f"Answers {what} ({list_rows(table.rows, rows)}).")
    return Column(
        source_names, target_name, inputs, exact, table.rows, grid, layout, spell, typed, problems, fixed,
        last.remarks(), earlier, last.vetoed, set(filter(last.is_fresh, typed)),
        last.overruled(typed, earlier), last.is_retaught(), unproven, restored, messages,
    )  # fmt: skip


def list_rows(row_numbers: Sequence[int], positions: Collection[int]) -> str:
    listed = ", ".join(str(row_numbers[at]) for at in sorted(positions)[:_MOST_LISTED])
    more = f" and {len(positions) - _MOST_LISTED:,} more" if len(positions) > _MOST_LISTED else ""
    return f"row{'s' * (len(positions) > 1)} {listed}{more}"


def _faults(cells: Cells, name: str) -> dict[int, str]:
    faults = {at: f"the {name} cell holds {what}" for at, what in cells.unreadable.items()}
    if max(map(len, cells.texts), default=0) > MAX_CELL_LENGTH:
        long = [at for at, text in enumerate(cells.texts) if len(text) > MAX_CELL_LENGTH]
        faults |= dict.fromkeys(long, f"the {name} cell is over {MAX_CELL_LENGTH:,} characters")
    return faults


def _flag_messages(layout: Layout, name: str, flags: FlagChoice) -> list[str]:
    if len(layout.flags) > {"all": 3, "status": 1, "none": 0}[flags]:
        return [
            f'"{name}" already has flag columns, so they are kept up to date. For a file without them, run '
            "on the original and give this file to --examples."
        ]
    cost = f"With --flags {flags}, a later run on the output takes every answer in it for one of yours."
    return [cost] if layout.note is None else []


def _doubts(table: Table, layout: Layout, source: str, target: str) -> list[str]:
    """Say how a name was understood, where it could have been meant otherwise."""
    doubts = []
    by_letter = find_column(table.headers, source) is None
    if by_letter and table.header_row == min(table.grid.top):
        doubts.append(f"Row {table.header_row} is read as the header. If it is data, use --header-row 0.")
    if layout.new and not table.header_row:
        answers, flags = letter_of(layout.target), ", ".join(map(letter_of, layout.flags))
        places = f"{answers} and flags in {flags}" if flags else answers
        doubts.append(f"Answers go in column {places}. Next time use --to {answers}.")
    elif layout.target in layout.new:
        others = [header for at, header in enumerate(table.headers) if at != layout.source]
        if near := nearest(target, others, cutoff=0.75):
            doubts.append(f'"{target}" is a new column. Did you mean "{near}"?')
    elif len(target) > 1 and find_column(table.headers, target) is None:
        header = column_name(table, layout.target)
        doubts.append(f'{letter_of(layout.target)} is read as a column letter: "{header}" is filled.')
    return doubts
