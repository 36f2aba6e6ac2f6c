"""How soon the review screen answers on a long column."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from columns import column

from wrangler import sheets
from wrangler.assessor.store import load_assessor
from wrangler.cli import opening
from wrangler.cli.options import JobOptions
from wrangler.review import Files, ReviewApp
from wrangler.sitting import Drafts, Sitting

_ROWS = 100_000


def measure() -> list[tuple[str, str, str]]:
    load_assessor()
    found = []
    for family in ("text/listing", "addresses/address_part", "dates/date_in_text"):
        frame = column(family, _ROWS, examples=6)
        answer, frame.loc[5, "Clean"] = frame["Clean"][5], None
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder, "long.csv"), index=False)
            first, visible, whole = asyncio.run(_sit(JobOptions(path, ["Raw"], "Clean"), answer))
        work = f"`review`, {len(frame):,} rows of {family}"
        after = f"after an example, rows in view {visible:.2f} s and all {whole:.1f} s"
        found.append((work, f"first screen {first:.1f} s; {after}", "3 s; 0.5 s"))
    return found


async def _sit(options: JobOptions, answer: str) -> tuple[float, float, float]:
    table = opening.open_table(options)
    read, job = opening.open_job(options, table)
    start = time.perf_counter()

    async def until(ready: Callable[[], object]) -> float:
        while not ready():
            await asyncio.sleep(0.01)
        return time.perf_counter() - start

    sitting = Sitting(job, opening.open_ladder(options), options.settings, Drafts(str(options.file)))
    app = ReviewApp(sitting, Files(read, sheets.destination(table, None, in_place=False, force=False)))
    async with app.run_test(size=(80, 24)) as pilot:
        first = await until(lambda: "example" in app.grid.render_line(1).text)
        await until(lambda: app.survey)
        await pilot.press(*["down"] * 5, "enter")
        field, before = app.screen.query_one("Input"), app.survey
        field.value, start = answer, time.perf_counter()
        await field.action_submit()
        visible = await until(lambda: "example" in app.grid.render_line(6).text)
        return first, visible, await until(lambda: app.survey is not before)
