"""The jobs on solved columns that models' answers are recorded for.

Answers are stored under a hash of the question, so any change to what is typed or asked here loses them.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wrangler.errors import WranglerError
from wrangler.lms import shots
from wrangler.lms.model import Question
from wrangler.shapes import spread
from wrangler.task import Example, Task, scatter

SHORT = "short"
"""The kind of a task that states none."""

_ROWS = 16
_ROWS_OF_SHORT = 8
_TYPED_LATER = 20
_ONE_IN = 8
"""So few columns also have a sitting with fewer shots, and so few one with no examples."""


class Sitting(NamedTuple):
    name: str
    """The column's id, `#` and how it was typed: `own`, `top`, `spread`, `fewer` or `instructed`."""
    group: str
    kind: str
    task: Task
    rows: tuple[Example, ...]
    """The rows to ask, from all over the column. None of them is typed."""
    column: tuple[Example, ...]
    """Every distinct row with its answer, in the file's order."""
    shots: int

    def questions(self) -> list[tuple[Question, str]]:
        """The trial and then the rows, with their right answers."""
        asked = shots.questions(self.task, [row.input for row in self.rows], self.shots)
        return shots.trial(self.task) + [(q, row.output) for q, row in zip(asked, self.rows, strict=True)]


def recorded_sittings(path: Path) -> list[Sitting]:
    """The sittings of a file of tasks, one JSON object to a line. Each depends on its own task alone."""
    try:
        with path.open(encoding="utf-8") as lines:
            return [sitting for line in lines if line.strip() for sitting in _sittings(json.loads(line))]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise WranglerError(
            f"Cannot read the tasks in {path}: {error!r}.",
            "Give a JSON object on each line, with id, group, examples and rows.",
        ) from error


def _sittings(solved: dict[str, Any]) -> Iterator[Sitting]:
    distinct: dict[tuple[str, ...], str] = {}
    for row in solved["rows"]:
        if any(cell.strip() for cell in row["input"]):
            distinct.setdefault(tuple(row["input"]), row["output"])
    column = tuple(map(Example._make, distinct.items()))
    kind, own = solved.get("kind", SHORT), solved["examples"]
    *sources, target = solved.get("headers", [""])
    untyped = Task((), sources=tuple(sources), target=target, choices=tuple(solved.get("choices", ())))

    def sit(
        how: str, typed: Sequence[Example], instruction: str | None = None, most: int = _TYPED_LATER
    ) -> Iterator[Sitting]:
        task = untyped._replace(examples=tuple(_scattered(typed)), instruction=instruction)
        rest = [row for row in column if row not in typed]
        rows = tuple(rest[n] for n in spread(range(len(rest)), _ROWS_OF_SHORT if kind == SHORT else _ROWS))
        if rows and (counts := [count for count in shots.counts(task) if count <= most]):
            yield Sitting(f"{solved['id']}#{how}", solved["group"], kind, task, rows, column, counts[0])

    def draw(purpose: str, outcomes: int) -> int:
        return (scatter((solved["id"], purpose)) >> 32) % outcomes

    yield from sit("own", column[:own])
    if draw("fewer", _ONE_IN) == 0:
        yield from sit("fewer", column[:own], most=1 + draw("shots", max(1, own // 2)))
    if kind != SHORT and own < _TYPED_LATER:
        if draw("later", 2):
            yield from sit("top", column[:_TYPED_LATER])
        else:
            yield from sit("spread", [*column[:own], *_scattered(column[own:])[: _TYPED_LATER - own]])
    if sources and draw("instructed", _ONE_IN) == 0:
        yield from sit("instructed", (), f"Give the {target} for this {' and '.join(sources)}.")


def _scattered(rows: Sequence[Example]) -> list[Example]:
    return sorted(rows, key=lambda row: scatter(row.input))
