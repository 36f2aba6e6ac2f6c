"""Evaluation records: what a real model answered to a row whose answer is known. One JSON object a line."""

import gzip
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from wrangler.errors import WranglerError
from wrangler.lms.local import template
from wrangler.task import Example, Input, SolvedTask

VERSION = 1
_LONG_COLUMN = 200


class Record(NamedTuple):
    task: str
    group: str
    system: str
    examples: tuple[Example, ...]
    """The shots: the examples that the model was shown."""
    input: Input
    output: str | None
    correct: bool
    target: str | None = None
    instruction: str | None = None
    parameters: float | None = None
    confidence: float | None = None
    """The probability that the model gave its own answer."""
    weakest: float | None = None
    """The probability of the answer's least likely token."""
    template: str | None = None


def read_records(path: Path) -> list[Record]:
    return _read_lines(path, "record", _record)


def append_records(path: Path, records: Iterable[Record]) -> None:
    lines = [
        {
            "version": VERSION,
            **record._asdict(),
            "examples": [example._asdict() for example in record.examples],
        }
        for record in records
    ]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
    with path.open("ab") as file:
        file.write(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def read_tasks(path: Path, rows: int) -> list[SolvedTask]:
    """Each task's first distinct rows as its examples, and a fixed sample of the others.

    The sample has `rows` rows, or three times as many from a long column.
    """

    def task(line: dict[str, Any]) -> SolvedTask:
        distinct: dict[Input, Example] = {}
        for pair in map(_example, line["rows"]):
            if "".join(pair.input).strip():
                distinct.setdefault(pair.input, pair)
        pairs = tuple(distinct.values())
        examples, rest = pairs[: line["examples"]], pairs[line["examples"] :]
        wanted = rows * (3 if len(line["rows"]) >= _LONG_COLUMN else 1)
        sample = Random(line["id"]).sample(rest, min(wanted, len(rest)))
        return SolvedTask(line["id"], line["group"], examples, tuple(sample), line.get("instruction"))

    return [task for task in _read_lines(path, "task", task) if task.rows]


def read_columns(path: Path) -> dict[str, list[Example]]:
    """Every row of each task, by its name."""
    return dict(_read_lines(path, "task", lambda line: (line["id"], list(map(_example, line["rows"])))))


def current(records: Iterable[Record]) -> list[Record]:
    """Leave out what a local model answered to an older wording of the prompt."""
    return [r for r in records if not r.system.startswith("hf:") or r.template in (None, template.VERSION)]


def _record(line: dict[str, Any]) -> Record:
    if line.get("version", VERSION) > VERSION:
        raise ValueError("a newer Wrangler wrote it")
    if not isinstance(line["correct"], bool):
        raise ValueError("`correct` is neither true nor false")
    fields = {name: line[name] for name in Record._fields if name in line}
    return Record(**fields)._replace(
        examples=tuple(map(_example, line["examples"])), input=_cells(line["input"])
    )


def _example(pair: dict[str, Any]) -> Example:
    return Example(_cells(pair["input"]), _cells([pair["output"]])[0])


def _cells(cells: object) -> Input:
    if not isinstance(cells, list) or not all(isinstance(cell, str) for cell in cells):
        raise ValueError("an input is a list of strings, and an output is a string")
    return tuple(cells)


def _read_lines[T](path: Path, kind: str, parse: Callable[[dict[str, Any]], T]) -> list[T]:
    parsed: list[T] = []
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for line in filter(str.strip, file):
                parsed.append(parse(json.loads(line)))
    except (OSError, EOFError) as error:
        raise WranglerError(f"Cannot read {path}: {error}.", f"Give a JSON Lines file of {kind}s.") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise WranglerError(
            f"Cannot read {kind} {len(parsed) + 1} of {path}: {reason}.",
            "See docs/training.md for the format.",
        ) from error
    return parsed
