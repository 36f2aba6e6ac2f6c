"""Start-up, and assessing and routing long or awkward columns with no model call."""

import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from columns import LARGE, SMALL, column, seconds

import wrangler
from wrangler.costs import Budget
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Prompt, Question
from wrangler.storage import journal

_JOB = {"source": "Raw", "target": "Clean", "models": ["free", SMALL, LARGE]}
_ROWS = 100_000


def measure() -> list[tuple[str, str, str]]:
    return [*_start_up(), *_previews(), _warm_journal()]


def _start_up() -> list[tuple[str, str, str]]:
    def command(*arguments: object, runs: int = 5) -> float:
        line = [sys.executable, *map(str, arguments)]
        return min(
            seconds(lambda: subprocess.run(line, check=True, capture_output=True)) for _ in range(runs)
        )

    with tempfile.TemporaryDirectory() as folder:
        column("names/name_format", 95).to_excel(path := Path(folder, "names.xlsx"), index=False)
        preview = "-m", "wrangler", "preview", path, "--from", "Raw", "--to", "Clean"
        first, empty = command(*preview, runs=1), f"empty Python {command('-c', 'pass'):.2f} s"
        return [
            ("`wrangle --help`", f"{command('-m', 'wrangler', '--help'):.2f} s", f"{empty}; within 0.3 s"),
            (
                "`wrangle preview`, 100 rows",
                f"{command(*preview):.2f} s; the first time {first:.1f} s",
                f"{empty}; within 2 s",
            ),
        ]


def _previews() -> list[tuple[str, str, str]]:
    found = []
    for family in ("addresses/address_part", "times/time_zone", "text/listing"):
        frame, by_model = column(family, _ROWS), {**_JOB, "models": [SMALL], "reject": False}
        wrangler.transform(frame[:8], **by_model)
        model = seconds(wrangler.transform, frame.drop(range(5, 8))[:69], **by_model) * _ROWS / 64
        for gate in (MIN_CONFIDENCE, 1):
            taken = seconds(wrangler.preview, frame, min_confidence=gate, **_JOB)
            work = f"`preview`, {len(frame) - 5:,} rows of {family}" + (
                ", every row assessed for every model" * (gate == 1)
            )
            found.append(
                (
                    work,
                    f"{taken:.1f} s: 1/{model / taken:,.0f}",
                    f"360M model {model:,.0f} s (from 64 rows); target 1/1,000",
                )
            )
    many = column("names/name_format", 10_000, examples=500)
    long = column("addresses/address_part", 2000)
    long["Raw"] = "Please deliver to the address at the end of this note. " * 40 + long["Raw"]
    for work, frame in (("10,000 rows and 500 examples", many), ("2,000 cells of 2,200 characters", long)):
        found.append((f"`preview`, {work}", f"{seconds(wrangler.preview, frame, **_JOB):.1f} s", ""))
    return found


def _warm_journal() -> tuple[str, str, str]:
    """The filler rows only give the index its size; no answer is read from them."""
    model = LocalModel(SMALL)
    list(journal.ask(model, [Question(Prompt((), "Repeat."), ("a",))], Budget()))
    with closing(sqlite3.connect(journal.path())) as database, database:
        database.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) "
            "INSERT INTO answers SELECT randomblob(16), 'filler', 'answer ' || i, -1, -1, 9, 0 FROM n"
        )
    questions = [Question(Prompt((), "Repeat."), (f"row {n}",)) for n in range(_ROWS)]
    return (
        f"{_ROWS:,} look-ups in a journal of a million answers",
        f"{seconds(lambda: journal.recall(model, questions)):.1f} s",
        "",
    )
