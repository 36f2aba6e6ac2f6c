"""Run a real model on solved tasks, and record what it answers."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from wrangler.costs import Budget, Quote
from wrangler.lms import shots
from wrangler.lms.model import LanguageModel, Prompt, Question, quote_all
from wrangler.storage import journal
from wrangler.task import SolvedTask, Task
from wrangler.training import answers as store
from wrangler.training.records import Record, append_records, read_records
from wrangler.training.sittings import Sitting

_TASKS_PER_STEP = 16


def _questions(task: SolvedTask, trial: bool) -> list[tuple[Question, str]]:
    """What a job would ask: the trial on the examples, then the rows. Each comes with its right answer."""
    prompt = Prompt(task.examples, task.instruction, chat=not task.examples)
    return shots.trial(Task(task.examples, instruction=task.instruction)) * trial + [
        (Question(prompt, row.input), row.output) for row in task.rows
    ]


def run(
    model: LanguageModel, tasks: Sequence[SolvedTask], budget: Budget, *, trial: bool = True
) -> list[Record]:
    asked = [(task, question, target) for task in tasks for question, target in _questions(task, trial)]
    answers = dict(journal.ask(model, [question for _, question, _ in asked], budget))
    return [
        Record(
            task.name,
            task.group,
            model.name,
            question.prompt.examples,
            question.input,
            answers[n].text,
            answers[n].text == target,
            target,
            task.instruction,
            model.parameters,
            _probability(answers[n].logprob),
            _probability(answers[n].weakest),
            model.template,
        )
        for n, (task, question, target) in enumerate(asked)
    ]


def quote(model: LanguageModel, tasks: Sequence[SolvedTask], *, trial: bool = True) -> Quote:
    return quote_all(model, [question for task in tasks for question, _ in _questions(task, trial)])


def remaining(model: LanguageModel, tasks: Sequence[SolvedTask], path: Path) -> list[SolvedTask]:
    """The tasks that the file lacks for this model and its template."""
    records = read_records(path) if path.exists() else []
    done = {
        record.task for record in records if (record.system, record.template) == (model.name, model.template)
    }
    return [task for task in tasks if task.name not in done]


def collect(model: LanguageModel, tasks: Sequence[SolvedTask], path: Path, budget: Budget) -> Iterator[int]:
    """Append records to `path` a few tasks at a time, and yield how many tasks are done."""
    for start in range(0, len(tasks), _TASKS_PER_STEP):
        yield start
        append_records(path, run(model, tasks[start : start + _TASKS_PER_STEP], budget))


def unrecorded(model: LanguageModel, sittings: Sequence[Sitting], path: Path) -> list[list[Question]]:
    """For each sitting, the questions whose hashes the file lacks."""
    known = store.read(path) if path.exists() else {}
    asked = (
        [q for q, _ in each.questions() if store.key(model.name, q, model.template) not in known]
        for each in sittings
    )
    return [questions for questions in asked if questions]


def record(
    model: LanguageModel, sittings: Sequence[Sequence[Question]], path: Path, budget: Budget
) -> Iterator[int]:
    """Append answers under their questions' hashes, a sitting at a time, and yield how many are done."""
    for done, questions in enumerate(sittings):
        yield done
        answered = [(questions[n], answer) for n, answer in model.ask(questions, budget)]
        store.append(path, model.name, answered, model.template)


def _probability(logprob: float | None) -> float | None:
    return None if logprob is None else float(f"{math.exp(logprob):.5g}")
