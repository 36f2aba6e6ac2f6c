"""pandas frames in and out."""

import os
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wrangler import sheets, words
from wrangler.engine import ask, gate
from wrangler.engine.flow import rows_of
from wrangler.engine.job import Job, from_earlier_output
from wrangler.engine.plan import Plan
from wrangler.errors import UsageError
from wrangler.sheets.series import texts
from wrangler.targets import vetoed
from wrangler.task import Example, Outcome

Names = Hashable | Sequence[Hashable]
Examples = pd.DataFrame | Mapping[Any, Any] | Iterable[Sequence[Any]] | str | os.PathLike[str]
"""A table or its path (input columns, then the output), pairs of input and output, or a mapping."""
OneList = Iterable[Any] | str | os.PathLike[str]
Lists = OneList | Mapping[Any, OneList]
Instructions = str | Mapping[Any, str]

TYPES: dict[str, Any] = {
    "value": object,
    "status": object,
    "predicted": float,
    "confidence": float,
    "route": object,
    "shots": "Int64",
    "cost": float,
    "note": object,
    "guess": object,
    "ask": "Int64",
}


def listed(frame: pd.DataFrame, names: Names) -> list[Hashable]:
    """A tuple is one name if the frame has a column of that name."""
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"Expected a pandas DataFrame, not {type(frame).__name__}.", "Pass a DataFrame.")
    if isinstance(names, tuple) and names in list[Hashable](frame.columns):
        return [names]
    return list(names) if isinstance(names, list | tuple | pd.Index) else [names]


def read_frame(
    frame: pd.DataFrame,
    source: Names,
    targets: Sequence[Hashable],
    examples: Examples | None = None,
    instruction: Instructions | None = None,
    choices: Lists | None = None,
) -> list[Job]:
    """A job for each target. They share their inputs."""
    names = listed(frame, source)
    if not names or not targets or len(set(targets)) < len(targets):
        raise UsageError("A source or a target is missing, or a target is named twice.", "Name each once.")
    positions = []
    for name in names:
        if (position := position_of(frame, name)) is None:
            raise sheets.unknown_column(str(name), list(map(str, frame.columns)))
        positions.append(position)
    columns = [texts(frame.iloc[:, position]) for position in positions]
    inputs, sources, row_names = (
        list(zip(*columns, strict=True)),
        tuple(map(str, names)),
        frame.index.tolist(),
    )
    faults = {row: why for column in columns for row, why in _overlong(column).items()}
    if examples is not None and not isinstance(examples, pd.DataFrame | Mapping | str | os.PathLike):
        examples = list(examples)
    jobs = []
    for n, target in enumerate(targets):
        if (filled := position_of(frame, target)) in positions:
            raise UsageError(
                f"{target!r} is both a source and the target.", "Name another target, which may be new."
            )
        cells = [] if filled is None else texts(frame.iloc[:, filled])
        typed = {row: sheets.typed_answer(text) for row, text in enumerate(cells) if text and text.strip()}
        known = _known(examples, sources, list(map(str, targets)), n)
        entries = _choices(_own(choices, target, targets), str(target), list(typed.values()))
        problems = faults | _overlong(cells) | vetoed(inputs, known.vetoed, typed)
        wording, earlier = _own(instruction, target, targets), from_earlier_output(known.taught)
        jobs.append(
            Job(
                inputs,
                row_names,
                typed,
                problems,
                known.examples,
                wording,
                sources,
                str(target),
                entries,
                earlier,
            )
        )
    return jobs


def outcomes_frame(plan: Plan, outcomes: Sequence[Outcome], index: pd.Index) -> pd.DataFrame:
    """`outcomes` are those of the plan's distinct inputs. Nothing is asked of a recipe's rows."""
    job, rows = plan.assessment.job, rows_of(plan, outcomes)
    columns: dict[str, Any] = dict.fromkeys(Outcome._fields, ())
    columns |= zip(Outcome._fields, zip(*rows, strict=True), strict=False)
    columns["note"] = list(map(words.note, rows))
    columns["status"] = (
        [gate.foreseen_status(row, plan.settings) for row in rows]
        if "waiting" in columns["status"]
        else columns["status"]
    )
    columns["ask"] = ranks = np.full(len(rows), None, object)
    for row, rank in ask.ranks(plan.assessment, outcomes).items() if job.learns else ():
        ranks[row] = rank
    return pd.DataFrame(
        {name: pd.Series(columns[name], dtype=kind) for name, kind in TYPES.items()}
    ).set_axis(index)


def side_by_side(frames: Sequence[pd.DataFrame], targets: Sequence[Hashable] | None) -> pd.DataFrame:
    """With a list of targets, the columns are (target, field)."""
    if targets is None:
        return frames[0]
    joined = pd.concat([frame.reset_index(drop=True) for frame in frames], axis=1, ignore_index=True)
    labels = pd.MultiIndex.from_tuples([(name, field) for name in targets for field in frames[0].columns])
    return joined.set_axis(labels, axis=1).set_axis(frames[0].index)


def position_of(frame: pd.DataFrame, name: Hashable) -> int | None:
    labels: list[Hashable] = list(frame.columns)
    if labels.count(name) == 1:
        return labels.index(name)
    return sheets.find_column(list(map(str, labels)), str(name))


def _overlong(column: Sequence[str]) -> dict[int, str]:
    if max(map(len, column), default=0) <= sheets.MAX_CELL_LENGTH:
        return {}
    why = f"a cell is over {sheets.MAX_CELL_LENGTH:,} characters"
    return {row: why for row, text in enumerate(column) if len(text) > sheets.MAX_CELL_LENGTH}


def _own(option: Any, target: Hashable, targets: Sequence[Hashable]) -> Any:
    """An option is the same for every target, or a mapping from some of them."""
    if not isinstance(option, Mapping):
        return option
    if strays := [name for name in option if name not in targets]:
        raise UsageError(f"{strays[0]!r} is not a target.", "Use the targets' names as the keys.")
    return option.get(target)


def _choices(choices: OneList | None, target: str, typed: Sequence[str]) -> tuple[str, ...]:
    if choices is None:
        return ()
    if isinstance(choices, str | os.PathLike):
        return sheets.read_choices(os.fspath(choices), target, typed, tell=warnings.warn)
    if isinstance(choices, pd.DataFrame):
        raise UsageError("The choices are a whole frame.", "Pass one of its columns.")
    return sheets.cleaned_choices(texts(pd.Series(list(choices), dtype=object)))


def _known(examples: Examples | None, sources: Sequence[str], targets: Sequence[str], n: int) -> sheets.Known:
    width, names = len(sources), [*sources, targets[n]]
    if examples is None:
        return sheets.Known([], [])
    if isinstance(examples, str | os.PathLike):
        return sheets.read_known(Path(examples), width, names=names)
    if isinstance(examples, pd.DataFrame):
        found = [position_of(examples, name) for name in names]
        if None not in found:
            examples, targets, n = examples.iloc[:, np.array(found)], names[-1:], 0
        rows = list(zip(*(texts(column) for _, column in examples.items()), strict=True))
    else:
        pairs = examples.items() if isinstance(examples, Mapping) else examples
        rows = [tuple(texts(pd.Series(_flat(pair), dtype=object))) for pair in pairs]
    if any(len(row) != width + len(targets) for row in rows):
        raise UsageError(
            f"Each example needs {width + len(targets)} cells.",
            "Give the source cells in order and then the answers, or a table with the same headers.",
        )
    answers = [(row[:width], row[width + n]) for row in rows]
    return sheets.Known(
        [Example(cells, sheets.typed_answer(text)) for cells, text in answers if text.strip()], []
    )


def _flat(pair: object) -> list[object]:
    return [cell for part in pair for cell in _flat(part)] if isinstance(pair, list | tuple) else [pair]
