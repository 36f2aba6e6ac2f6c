"""Long columns, on which a model teaches the free routes.

python benchmarks/teaching.py [--rows 100000]

Generated columns with an instruction and a few confirmed rows. The model is a scripted server on this
machine, and what is measured is the share of rows that it is sent.

python benchmarks/teaching.py TASKS.jsonl ID… [--small MODEL --large MODEL]

Real local models, beside sending every row and a cascade. The first 20 distinct rows of each named task are
typed. Every way answers every other row, so Wrangler runs with `reject=False`. Each has an empty journal, and
the models are loaded beforehand.
"""

import argparse
import math
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from columns import SMALL

import wrangler
from wrangler.costs import Budget
from wrangler.lms import shots
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.task import BLANK, Example, scatter
from wrangler.training.sittings import Sitting, recorded_sittings

sys.path.append(str(Path(__file__).parents[1] / "tests" / "hosted"))
from scripted_server import ScriptedServer

_FORMATS = {
    "{year}/{number}/{depot}": 50,
    "{depot}-{year}-{number}": 25,
    "Order {number} of {year}, depot {depot}": 15,
    "depot={depot};batch={batch};year={year};no={number}": 8,
    "{number} ({depot} {year}) #{batch}": 2,
}
"""Each with its share of the rows, in percent."""
_DEPOTS = ["LDS", "BRS", "YRK", "HUL", "DVR", "ABZ", "CWL"]
_TYPED = 20
_CASCADE_CONFIDENCE = 0.7


def references(rows: int, formats: int, confirmed: int, shown: int) -> dict[str, str]:
    """Distinct inputs with their answers. The confirmed rows come first, in the `shown` formats."""
    draw, forms, found = random.Random(0), [*_FORMATS][:formats], {}
    for n, number in enumerate(draw.sample(range(10_000, 9_999_999), rows)):
        [form] = draw.choices(forms, [*_FORMATS.values()][:formats])
        form = forms[n % shown] if n < confirmed else form
        year, depot, batch = draw.randint(2009, 2026), draw.choice(_DEPOTS), draw.randint(1, 999)
        found[form.format(number=number, year=year, depot=depot, batch=batch)] = f"{depot}-{number}"
    return found


def measure(rows: int = 100_000) -> Iterator[tuple[str, str, str]]:
    for work, formats, confirmed, shown, slips in (
        ("one format, 5 confirmed", 1, 5, 1, 0),
        ("five formats, 5 confirmed in two", 5, 5, 2, 0),
        ("five formats, 20 confirmed in two", 5, 20, 2, 0),
        ("five formats, 20 confirmed in three", 5, 20, 3, 0),
        ("the same, with a model that is wrong on 3% of the others", 5, 20, 3, 3),
    ):
        truth = references(rows, formats, confirmed, shown)
        frame = pd.DataFrame(
            {"Reference": pd.Series([*truth]), "Key": pd.Series([*truth.values()][:confirmed])}
        )
        known = set(frame["Reference"][:confirmed])
        said = {
            text: key[:-1] if scatter((text,)) % 100 < slips and text not in known else key
            for text, key in truth.items()
        }
        with ScriptedServer(said.get) as server, tempfile.TemporaryDirectory() as home:
            os.environ["WRANGLER_HOME"], start = home, time.process_time()
            Path(home, "wrangler.toml").write_text(
                f'[models.tutor]\nmodel = "tiny"\nbase_url = "{server.url}"\n'
            )
            instruction = "The depot's code, a dash, and the order's number."
            result = wrangler.transform(
                frame, "Reference", "Key", instruction=instruction, models="free,tutor"
            )
        sent = len({row for call in server.calls for row in call.rows} - known)
        is_ok = result["status"] == "ok"
        right = (is_ok & (result["value"] == [*truth.values()])).sum()
        yield (
            f"{rows:,} references, {work}",
            f"{sent:,} rows sent ({sent / rows:.2%}); {is_ok.sum():,} ok, of which {is_ok.sum() - right:,} "
            f"wrong; {time.process_time() - start:.0f} s of processor time",
            "at most 1% sent",
        )


def ask(model: LocalModel, sitting: Sitting, rows: list[Example]) -> list[Answer]:
    task = sitting.task._replace(examples=sitting.column[:_TYPED])
    questions = shots.questions(task, [row.input for row in rows], shots.counts(task)[0])
    return [answer for _, answer in sorted(model.ask(questions, Budget()), key=lambda pair: pair[0])]


def every_row(sitting: Sitting, small: LocalModel, large: LocalModel) -> tuple[list, float]:
    return [answer.text for answer in ask(large, sitting, list(sitting.column[_TYPED:]))], 1.0


def cascade(sitting: Sitting, small: LocalModel, large: LocalModel) -> tuple[list, float]:
    rows = list(sitting.column[_TYPED:])
    answers = ask(small, sitting, rows)
    doubtful = [
        n for n, answer in enumerate(answers) if math.exp(answer.logprob or -99) < _CASCADE_CONFIDENCE
    ]
    for n, answer in zip(doubtful, ask(large, sitting, [rows[n] for n in doubtful]), strict=True):
        answers[n] = answer
    return [answer.text for answer in answers], len(doubtful) / len(rows)


def taught(sitting: Sitting, small: LocalModel, large: LocalModel) -> tuple[list, float]:
    task = sitting.task
    frame = pd.DataFrame([row.input for row in sitting.column], columns=list(task.sources))
    frame[task.target] = pd.Series([row.output or BLANK for row in sitting.column[:_TYPED]])
    options = {"choices": task.choices or None, "models": ["free", large.name], "reject": False}
    result = wrangler.transform(frame, list(task.sources), task.target, **options)[_TYPED:]
    return result["value"].tolist(), (result["route"] == large.name).mean()


def compare(tasks: Path, names: list[str], models: list[LocalModel]) -> None:
    for model in models:
        list(model.ask([Question(Prompt((Example(("a",), "A"),)), ("b",))], Budget()))
    print("| Column | Rows | Way | Seconds | Right | Answered by the larger model |")
    for sitting in recorded_sittings(tasks):
        for way in (every_row, cascade, taught) if sitting.name.removesuffix("#own") in names else ():
            with tempfile.TemporaryDirectory() as home:
                os.environ["WRANGLER_HOME"], start = home, time.perf_counter()
                answers, share = way(sitting, *models)
            seconds, rows = time.perf_counter() - start, sitting.column[_TYPED:]
            right = sum(answer == row.output for answer, row in zip(answers, rows, strict=True)) / len(rows)
            line = f"{len(rows)} | {way.__name__} | {seconds:.1f} | {right:.1%} | {share:.0%}"
            print(f"| {sitting.name} | {line} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", type=Path, nargs="?")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--small", default="hf:HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--large", default=SMALL)
    options = parser.parse_args()
    if options.tasks:
        compare(options.tasks, options.names, [LocalModel(options.small), LocalModel(options.large)])
    else:
        for line in measure(options.rows):
            print(f"| {' | '.join(line)} |", flush=True)
