"""Guessing a job's columns, for a command that names none."""

from collections.abc import Callable, Sequence
from itertools import pairwise, permutations
from statistics import fmean
from typing import NamedTuple

from wrangler.errors import UsageError
from wrangler.sheets.cells import composed, letter_of, typed_answer
from wrangler.sheets.headers import choices, name_key
from wrangler.sheets.layout import find_flags, find_source
from wrangler.sheets.notes import check_input, read_note
from wrangler.sheets.table import Table
from wrangler.task import Example

_SAMPLED_ROWS = 2_000
_COMPARED_ROWS = 30
_COMPARED_LENGTH = 300
_MOST_FILLED = 2 / 3
_MOST_COMBINED = 20
_TRIED_ROWS, _TRIED_COLUMNS = 8, 6
_ALL_HELD = 0.95

Explains = Callable[[Sequence[Example]], bool]
"""Whether the answers follow from the inputs."""


class Guess(NamedTuple):
    """Each name is one that `Table.columns` takes."""

    source: list[str]
    target: str


def guess_columns(
    table: Table, source: Sequence[str] = (), target: str | None = None, explains: Explains = lambda _: True
) -> Guess:
    """Guess whichever of `source` and `target` is not given. Raises UsageError if it is not plain."""
    columns = _sampled(table)
    flags = {at: places for at in range(len(columns)) if _are_used(places := find_flags(table, at), columns)}
    taken = {place for places in flags.values() for place in places}
    given = [find_source(table, name) for name in source]
    data = [at for at in range(len(columns)) if at not in taken and at not in given]
    if target is None:
        goal = _target(table, columns, [at for at in data if at in flags], data)
    else:
        goal = find_source(table, target)
    rows = [row for row, text in enumerate(columns[goal]) if text.strip()][:_COMPARED_ROWS]
    ranked = [at for at in data if at != goal and any(map(str.strip, columns[at]))]
    ranked.sort(key=lambda at: (-_promise(columns[at], columns[goal], rows), at > goal, abs(at - goal)))
    note = flags[goal][-1] if goal in flags else None
    read = given or (note is not None and _marked_sources(columns, columns[note], ranked))
    if not (read := read or _needed(columns, columns[goal], rows[:_TRIED_ROWS], ranked, explains)):
        raise UsageError(f'There is no column to fill "{_name(table, goal)}" from.', "Check the file.")
    return Guess([_name(table, at) for at in read], _name(table, goal))


def filled_together(table: Table, source: Sequence[str] = ()) -> list[str]:
    """The targets of an earlier output, if they were all filled from the same columns."""
    columns = _sampled(table)
    names = [_name(table, at) for at in range(len(columns)) if _are_used(find_flags(table, at), columns)]
    sources = {tuple(guess_columns(table, source, name).source) for name in names}
    return names if len(sources) == 1 else []


def _sampled(table: Table) -> list[list[str]]:
    return [cells.texts for cells in table.grid.read(range(len(table.headers)), table.rows[:_SAMPLED_ROWS])]


def _are_used(flags: Sequence[int | None], columns: Sequence[Sequence[str]]) -> bool:
    return any(any(columns[place]) for place in flags if place is not None and place < len(columns))


def _target(table: Table, columns: Sequence[Sequence[str]], flagged: list[int], data: list[int]) -> int:
    counts = [sum(map(bool, map(str.strip, texts))) for texts in columns]
    found = flagged or [at for at in data if 0 < counts[at] <= max(counts) * _MOST_FILLED]
    if len(found) > 1 and not flagged:
        # People type their examples at the top, where a column of remarks has gaps.
        from_top = [at for at in found if counts[at] > 1 and all(map(str.strip, columns[at][: counts[at]]))]
        found = from_top if len(from_top) == 1 else found
    if len(found) == 1:
        return found[0]
    if not found:
        raise UsageError(
            "No column is plainly half filled.",
            "Type a few answers into a new column, or name the columns with --from and --to. "
            + choices("", table.headers, "columns"),
        )
    raise UsageError(
        f"{len(found)} columns could be the one to fill.",
        "Name one with --to. " + choices("", [_name(table, at) for at in found], "likely ones"),
    )


def _promise(texts: Sequence[str], answers: Sequence[str], rows: Sequence[int]) -> float:
    """A source is filled, holds the answers' letters, and never has two answers for one value."""
    filled = [text for text in texts if text.strip()]
    score = len(filled) / len(texts) - 2 * _counts_rows(filled[:_COMPARED_ROWS])
    if rows:
        answer_of = {texts[row]: answers[row] for row in rows}
        score += 2 * fmean(bool(texts[row].strip()) and answer_of[texts[row]] == answers[row] for row in rows)
        # Squared, since a little overlap comes by chance.
        score += 3 * _held(texts, answers, rows) ** 2
    # An answer that is not in the row is likelier to come from words than from an id or a date.
    letters = fmean(min(sum(map(str.isalpha, text[:_COMPARED_LENGTH])), 30) for text in filled[:200]) / 30
    return round(score + letters / 2 + len(set(filled)) / len(filled) / 4, 1)


def _counts_rows(texts: Sequence[str]) -> bool:
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 16]
    return len(numbers) == len(texts) > 2 and all(b == a + 1 for a, b in pairwise(numbers))


def _needed(
    columns: Sequence[Sequence[str]],
    answers: Sequence[str],
    rows: Sequence[int],
    ranked: list[int],
    explains: Explains,
) -> list[int]:
    """The likeliest column, unless the answers follow only from others, as a total does from two."""

    def suffice(chosen: Sequence[int]) -> bool:
        inputs = [tuple(composed(columns[at][row]) for at in sorted(chosen)) for row in rows]
        return explains(list(map(Example, inputs, (typed_answer(answers[row]) for row in rows), strict=True)))

    needed = ranked[:_TRIED_COLUMNS]
    is_open = len(needed) > 1 and len({answers[row] for row in rows}) > 2
    if not is_open or _held(columns[needed[0]], answers, rows) > _ALL_HELD:
        return needed[:1]
    if suffice(needed[:1]) or not suffice(needed):
        return needed[:1]
    for spare in needed[::-1]:
        if (fewer := [at for at in needed if at != spare]) and suffice(fewer):
            needed = fewer
    return sorted(needed)


def _held(texts: Sequence[str], answers: Sequence[str], rows: Sequence[int]) -> float:
    return fmean(_overlap(answers[row], texts[row]) for row in rows)


def _overlap(answer: str, text: str) -> float:
    """The share of the answer's runs of three letters or digits that the text has too."""
    answer, text = (
        "".join(filter(str.isalnum, name_key(each[:_COMPARED_LENGTH]))) for each in (answer, text)
    )
    runs = [answer[start : start + 3] for start in range(max(len(answer) - 2, 1))]
    return fmean(run in text for run in runs) * min(len(answer), 3) / 3


def _marked_sources(columns: Sequence[Sequence[str]], notes: Sequence[str], ranked: list[int]) -> list[int]:
    """The columns that the last run read, which its marks show."""
    marks = [(row, note.input) for row, note in enumerate(map(read_note, notes[:200])) if note.input][:5]
    for count in (1, 2, 3) if marks else ():
        for chosen in permutations(ranked if count == 1 else ranked[:_MOST_COMBINED], count):
            found = (check_input(tuple(composed(columns[at][row]) for at in chosen)) for row, _ in marks)
            if sum(each == mark for each, (_, mark) in zip(found, marks, strict=True)) > len(marks) / 2:
                return list(chosen)
    return []


def _name(table: Table, at: int) -> str:
    header = table.headers[at]
    return header if header and table.headers.count(header) == 1 else letter_of(at)
