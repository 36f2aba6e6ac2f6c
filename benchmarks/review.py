"""How soon the review screen answers on long columns, in seconds of processor time."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import pandas as pd
from columns import column

from wrangler import sheets
from wrangler.assessor.store import load_assessor
from wrangler.cli import collect_seldom, opening
from wrangler.cli.options import JobOptions
from wrangler.review.app import ReviewApp
from wrangler.review.state.review import Review

_ROWS = 100_000
_TYPED = [5, 6]
_LISTED_ROWS, _CHOICES = 5000, 500


def measure() -> list[tuple[str, str, str]]:
    load_assessor()
    collect_seldom()
    families = ("text/listing", "addresses/address_part", "dates/date_in_text")
    found = [_time(family, column(family, _ROWS, examples=7)) for family in families]
    return [*found, _time(f"misspelled names from a list of {_CHOICES}", *_misspelled())]


def _misspelled() -> tuple[pd.DataFrame, list[str]]:
    random = Random(0)

    def word() -> str:
        return "".join(random.choice("bdfgklmnprstv") + random.choice("aeiou") for _ in range(3)).title()

    names = [f"{word()} {word()}" for _ in range(_CHOICES)]
    rows = []
    for n, name in enumerate(random.choices(names, k=_LISTED_ROWS)):
        at = random.randrange(len(name))
        raw = f"{name[:at]}{name[at + 1 :]} {random.choice(['Ltd', 'Inc.', '& Co'])}".upper()
        rows.append((raw, name if n < 20 else None))
    return pd.DataFrame(rows, columns=["Raw", "Clean"]), names


def _time(name: str, frame: pd.DataFrame, choices: list[str] | None = None) -> tuple[str, str, str]:
    answers = frame["Clean"][_TYPED].tolist()
    frame.loc[_TYPED, "Clean"] = None
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "long.csv"), index=False)
        options = JobOptions(path, ["Raw"], ["Clean"], choices=choices and [",".join(choices)], models="free")
        first, idle, busy, sample, whole = asyncio.run(_answer(options, answers))
    after = (
        f"rows in view {idle:.2f} s, or {busy:.2f} s while the last is still being worked through; "
        f"the next question {sample:.1f} s and all rows {whole:.1f} s"
    )
    work = f"`review`, {len(frame):,} rows of {name}"
    return work, f"first screen {first:.1f} s; after an example, {after}", "3 s; 0.5 s"


async def _answer(options: JobOptions, answers: list[str]) -> tuple[float, ...]:
    table = opening.open_table(options)
    targets, start = opening.open_targets(options, table), time.process_time()

    async def until(ready: Callable[[], object]) -> float:
        while not ready():
            await asyncio.sleep(0.02)
        return time.process_time() - start

    destination = sheets.destination(table, None, in_place=False, force=False)
    app = ReviewApp(Review(targets, opening.open_ladder(options), options.settings, destination))
    async with app.run_test(size=(80, 24)):
        first = await until(lambda: "example" in app.grid.render_line(1).text)
        await until(lambda: app.snapshot)
        visible = []
        for row, answer in zip(_TYPED, answers, strict=True):
            app.grid.action_move(row - app.grid.cursor)
            app.action_type()
            await until(lambda: app.screen.query("Input") and app.screen.is_mounted)
            field = app.screen.query_one("Input")
            field.value, start = answer, time.process_time()
            await field.action_submit()
            visible.append(await until(lambda row=row: "example" in app.grid.render_line(row + 1).text))
            sample = await until(lambda: app.latest)
        whole = await until(lambda: app.latest is app.snapshot)
        app.review.discard()
        return first, *visible, sample, whole
