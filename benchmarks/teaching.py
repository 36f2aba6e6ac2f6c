"""Examples needed to get a long column 95% right by rules: typing the suggested rows, or top to bottom.

python benchmarks/teaching.py COLUMNS.jsonl
"""

import sys
from pathlib import Path
from statistics import median

from wrangler.assessor.records import read_columns
from wrangler.job import Job
from wrangler.lms.ladder import Ladder
from wrangler.settings import Settings

from wrangler import rules
from wrangler.sitting.sitting import Lesson
from wrangler.sitting.survey import Survey
from wrangler.task import Example

_PATIENCE = 30
_GOAL = 0.95


def examples_needed(rows: list[Example], suggested: bool) -> int | None:
    """A row counts once it is typed, or is marked ok and right."""
    job = Job([row.input for row in rows], range(len(rows)), {})
    truth, taught = dict(reversed(rows)), {}
    filled = [row for copies in job.copies.values() for row in copies]
    for typed in range(_PATIENCE + 1):
        lesson = Lesson(job.taught(taught), Ladder(True, []))
        survey = Survey(lesson.job, lesson.assessment, Settings(), {})
        if sum(survey.rows[row].value == rows[row].output for row in filled) >= _GOAL * len(filled):
            return typed
        untyped = [cells for cells in job.copies if cells not in taught]
        if not untyped:
            break
        cells = job.inputs[survey.suggestions[0]] if suggested and survey.suggestions else untyped[0]
        taught[cells] = truth[cells]
    return None


def within_reach(rows: list[Example]) -> bool:
    """Whether a rule from examples spread down the column gets it right, so that teaching it can end."""
    inputs = [row.input for row in rows]
    examples = [Example(*pair) for pair in dict(rows[:: len(rows) // _PATIENCE + 1]).items()]
    rule = rules.learn(examples, inputs)
    answers = rule.apply(inputs).answers if rule else []
    return sum(answer == row.output for answer, row in zip(answers, rows, strict=False)) >= _GOAL * len(rows)


if __name__ == "__main__":
    counts = []
    for name, rows in read_columns(Path(sys.argv[1])).items():
        if not within_reach(rows):
            continue
        counts.append([examples_needed(rows, suggested) for suggested in (True, False)])
        print(name, *counts[-1], flush=True)
    # Giving up counts as one more example, which flatters the side that gave up.
    reached = [[count or _PATIENCE + 1 for count in pair] for pair in counts if any(pair)]
    for side, label in enumerate(("suggested rows", "top to bottom")):
        done = sum(pair[side] is not None for pair in counts)
        typed = sum(pair[side] for pair in reached)
        print(f"{label}: {done} of {len(counts)} columns done within {_PATIENCE}; {typed} examples")
    print(
        f"median ratio over the {len(reached)} that either finished: {median(a / b for a, b in reached):.2f}"
    )
