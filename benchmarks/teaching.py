"""Long columns with real local models: teaching the free routes, beside sending every row and a cascade.

python benchmarks/teaching.py TASKS.jsonl ID… [--small MODEL --large MODEL]

The first 20 distinct rows of each named task are typed. Every way answers every other row, so Wrangler runs
with `reject=False`. Each has an empty journal, and the models are loaded beforehand.
"""

import argparse
import math
import os
import tempfile
import time
from pathlib import Path

import pandas as pd
from columns import SMALL

import wrangler
from wrangler.costs import Budget
from wrangler.lms import shots
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.task import BLANK, Example
from wrangler.training.sittings import Sitting, recorded_sittings

_TYPED = 20
_CASCADE_CONFIDENCE = 0.7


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--small", default="hf:HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--large", default=SMALL)
    options = parser.parse_args()
    models = LocalModel(options.small), LocalModel(options.large)
    for model in models:
        list(model.ask([Question(Prompt((Example(("a",), "A"),)), ("b",))], Budget()))
    print("| Column | Rows | Way | Seconds | Right | Answered by the larger model |")
    for sitting in recorded_sittings(options.tasks):
        for way in (every_row, cascade, taught) if sitting.name.removesuffix("#own") in options.names else ():
            with tempfile.TemporaryDirectory() as home:
                os.environ["WRANGLER_HOME"], start = home, time.perf_counter()
                answers, share = way(sitting, *models)
            seconds, rows = time.perf_counter() - start, sitting.column[_TYPED:]
            right = sum(answer == row.output for answer, row in zip(answers, rows, strict=True)) / len(rows)
            line = f"{len(rows)} | {way.__name__} | {seconds:.1f} | {right:.1%} | {share:.0%}"
            print(f"| {sitting.name} | {line} |", flush=True)
