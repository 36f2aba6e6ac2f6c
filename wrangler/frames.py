"""pandas frames in and out."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wrangler import sheets
from wrangler.errors import UsageError
from wrangler.job import Job
from wrangler.task import Example, Outcome

Examples = pd.DataFrame | Mapping[Any, Any] | Iterable[Sequence[Any]] | str | os.PathLike[str]
"""A table or its path (input columns, then the output), pairs of input and output, or a mapping."""

_TYPES: dict[str, Any] = {
    "value": object,
    "status": object,
    "predicted": float,
    "confidence": float,
    "route": object,
    "shots": "Int64",
    "cost": float,
    "note": object,
}


def read_frame(
    frame: pd.DataFrame,
    source: Hashable | Sequence[Hashable],
    target: Hashable,
    examples: Examples | None,
    instruction: str | None,
) -> Job:
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"Expected a pandas DataFrame, not {type(frame).__name__}.", "Pass a DataFrame.")
    names = list(source) if isinstance(source, list | tuple | pd.Index) else [source]
    if not names:
        raise UsageError("No source column is named.", "Name at least one.")
    positions = []
    for name in names:
        if (position := _position(frame, name)) is None:
            raise sheets.unknown_column(str(name), list(map(str, frame.columns)))
        positions.append(position)
    if (filled := _position(frame, target)) in positions:
        raise UsageError(
            f"{target!r} is both a source and the target.", "Name another target, which may be new."
        )
    columns = [_texts(frame.iloc[:, position]) for position in positions]
    cells = [] if filled is None else _texts(frame.iloc[:, filled])
    typed = {row: sheets.typed_answer(text) for row, text in enumerate(cells) if text.strip()}
    problems = {
        row: f"a cell is over {sheets.MAX_CELL_LENGTH:,} characters"
        for column in [*columns, cells]
        for row, text in enumerate(column)
        if len(text) > sheets.MAX_CELL_LENGTH
    }
    given = [] if examples is None else _examples(examples, [*map(str, names), str(target)])
    return Job(list(zip(*columns, strict=True)), frame.index.tolist(), typed, problems, given, instruction)


def outcomes_frame(outcomes: Sequence[Outcome], index: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(outcomes, columns=list(Outcome._fields), dtype=object)
    return table[list(_TYPES)].astype(_TYPES).set_axis(index)


def _position(frame: pd.DataFrame, name: Hashable) -> int | None:
    labels: list[Hashable] = list(frame.columns)
    if labels.count(name) == 1:
        return labels.index(name)
    return sheets.find_column(list(map(str, labels)), str(name))


def _texts(column: "pd.Series[Any]") -> list[str]:
    if column.dtype.kind == "f" and column.dtype.itemsize < 8:  # type: ignore[union-attr]
        # Through text, or a 32-bit 0.1 would widen to 0.10000000149.
        column = pd.to_numeric(column.astype(str), errors="coerce")
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if missing else sheets.composed(sheets.cell_text(cell)) for cell, missing in cells]


def _examples(examples: Examples, names: list[str]) -> list[Example]:
    width = len(names) - 1
    if isinstance(examples, str | os.PathLike):
        return sheets.read_examples(Path(examples), width, names=names)
    if isinstance(examples, pd.DataFrame):
        rows = list(zip(*(_texts(column) for _, column in examples.items()), strict=True))
    else:
        pairs = examples.items() if isinstance(examples, Mapping) else examples
        rows = [tuple(_texts(pd.Series(_flat(pair), dtype=object))) for pair in pairs]
    if any(len(row) != width + 1 for row in rows):
        raise UsageError(
            f"Each example needs {width + 1} cells.", "Give the source cells in order, then the answer."
        )
    return [Example(row[:-1], sheets.typed_answer(row[-1])) for row in rows if row[-1].strip()]


def _flat(pair: object) -> list[object]:
    return [cell for part in pair for cell in _flat(part)] if isinstance(pair, list | tuple) else [pair]
