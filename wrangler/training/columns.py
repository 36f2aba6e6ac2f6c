"""Cases from solved columns: a simulated user types some rows, and real routes answer the others."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from wrangler.assessor.assessor import Assessor
from wrangler.engine import ask
from wrangler.engine.assess import Assessment
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import fit_job
from wrangler.engine.sampling import sample
from wrangler.engine.settings import Settings
from wrangler.lms import shots
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Answer
from wrangler.routes.protocol import Rung
from wrangler.shapes import spread
from wrangler.task import Example, Input, scatter
from wrangler.training import answers
from wrangler.training.observing import Case, Heard, model_heard
from wrangler.training.sittings import SHORT, Sitting, recorded_sittings

_ROWS = 48
_SEEN_ROWS = 400
_ASKED = 15
_LONG = 60


def sittings_of(paths: Sequence[Path]) -> list[Sitting]:
    return [sitting for path in paths for sitting in recorded_sittings(path)]


def recorded_case(sitting: Sitting, recorded: Mapping[str, Answer], models: Sequence[str]) -> Case:
    """With the answers of each model that was recorded on this sitting."""
    case = _case(sitting, sitting.name, sitting.task.examples, sitting.rows)
    return case._replace(models=[heard for name in models if (heard := _heard(sitting, name, recorded))])


def further_cases(sitting: Sitting, rungs: Sequence[Rung], assessor: Assessor) -> Iterator[Case]:
    """For the free routes alone, which cost no model time: as asked, from other ends, and one more way."""
    name, how = sitting.name.split("#")
    if sitting.kind == SHORT or how != "own":
        return
    column, task, way = sitting.column, sitting.task, (scatter((name, "way")) >> 32) % 4
    shuffled = sorted(column, key=lambda row: scatter(row.input))
    yield _case(sitting, f"{name}#asked", [*task.examples, *_asked(sitting, rungs, assessor)])
    # Rows that stand together in a real file hide other cases than its top does.
    if len(column) >= _LONG:
        start = len(column) // 4 + (scatter((name, "block")) >> 32) % (len(column) // 2)
        yield _case(sitting, f"{name}#block", column[start : start + len(task.examples)])
        if not task.choices:
            yield _case(sitting, f"{name}#end", column[-(10, 20)[way % 2] :])
    if not task.choices:
        count = (3, 10, 40, 100)[way]
        yield _case(
            sitting, f"{name}#{count}", shuffled[: min(count, len(column) // 2)] if way else column[:count]
        )
        return
    yield _case(sitting, f"{name}#few", shuffled[: (0, 5, 5, 10)[way]])
    if way < 2:
        yield _case(sitting, f"{name}#many", shuffled[: min(100, len(column) // 2)])
    else:
        yield _case(sitting._replace(task=task._replace(choices=())), f"{name}#unlisted", shuffled[:30])
    # Real lists lack entries, and the right outcome for those rows is no answer.
    used = {example.output for example in task.examples}
    kept = tuple(entry for entry in task.choices if entry in used or (scatter((entry,)) >> 32) % 4)
    if len(kept) < len(task.choices):
        yield _case(sitting._replace(task=task._replace(choices=kept)), f"{name}#removed", task.examples)


def _case(sitting: Sitting, name: str, typed: Sequence[Example], first: Sequence[Example] = ()) -> Case:
    examples = tuple(sorted(typed, key=lambda example: scatter(example.input)))
    rest = _others(sitting, examples)
    more = [row for row in rest if row not in first]
    rows = [*first, *(more[n] for n in spread(range(len(more)), _ROWS - len(first)))]
    task = sitting.task._replace(examples=examples, sample=sample([row.input for row in [*first, *more]], ()))
    return Case(name, sitting.group, task, [row.input for row in rows], [row.output for row in rows])


def _others(sitting: Sitting, typed: Sequence[Example]) -> list[Example]:
    known = set(typed)
    rest = [row for row in sitting.column if row not in known]
    return [rest[n] for n in spread(range(len(rest)), _SEEN_ROWS)]


def _asked(sitting: Sitting, rungs: Sequence[Rung], assessor: Assessor) -> list[Example]:
    task = sitting.task
    rows = _others(sitting, task.examples)[::2]
    inputs: list[Input] = [row.input for row in rows]
    job = Job(inputs, range(len(rows)), {}, given=task.examples, choices=task.choices)
    assessment = Assessment(*fit_job(job, rungs, assessor))
    return [
        rows[question.row]
        for question in ask.questions(assessment, Plan(assessment, Settings()).preview(), _ASKED)
    ]


def _heard(sitting: Sitting, name: str, recorded: Mapping[str, Answer]) -> Heard | None:
    asked = shots.questions(sitting.task, [row.input for row in sitting.rows], sitting.shots)
    trial = shots.trial(sitting.task)
    try:
        return model_heard(
            name,
            LocalModel(name).parameters,
            [(question, recorded[answers.key(name, question)]) for question in asked],
            [(question, recorded[answers.key(name, question)], right) for question, right in trial],
        )
    except KeyError:
        return None
