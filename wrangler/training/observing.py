"""What each route said of rows whose answers are known. All that the assessor is fitted on starts here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from wrangler.assessor.agreement import Opinion, commonness_of
from wrangler.assessor.assessor import Assessor, check
from wrangler.costs import Budget
from wrangler.engine.allowed import Allowed
from wrangler.engine.fit import SURE
from wrangler.lms import evidence, shots
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.routes.method import Guesses, logit, numbers
from wrangler.routes.protocol import Lead, Meter, Rung, Skill, Trial
from wrangler.task import Example, Input, Task
from wrangler.training.records import Record

# Fewer fits than this are over before other processes would have started.
_WORTH_PROCESSES = 400


class Heard(NamedTuple):
    """One route's answers to a case's first rows, and its trial."""

    name: str
    kind: str
    guesses: Guesses
    trial: Trial
    questions: Sequence[Question] = ()
    """What a model was asked."""
    parameters: float | None = None


class Case(NamedTuple):
    """A task at one moment of a user's work, with some of its other rows."""

    name: str
    group: str
    task: Task
    inputs: Sequence[Input]
    truths: Sequence[str | None]
    models: Sequence[Heard] = ()
    free: Sequence[Heard] = ()


def hear(case: Case, rung: Rung) -> list[Heard]:
    allowed, meter = Allowed(case.task), Meter(Budget())
    return [
        Heard(
            route.name, route.kind, _bare(allowed.hold(route.answer(case.inputs, meter))), route.trial(meter)
        )
        for route in rung.fit(case.task)
    ]


def with_free_routes(cases: Sequence[Case], rungs: Sequence[Rung]) -> list[Case]:
    workers = Parallel(-1 if len(cases) > _WORTH_PROCESSES else 1)
    found = workers(delayed(_hear_all)(case, rungs) for case in cases)
    return [case._replace(free=free) for case, free in zip(cases, found, strict=True)]


def model_heard(
    name: str,
    parameters: float | None,
    asked: Sequence[tuple[Question, Answer]],
    tried: Sequence[tuple[Question, Answer, str]],
) -> Heard:
    questions = [question for question, _ in asked]
    trial = Trial(
        evidence.guesses([each[0] for each in tried], [each[1] for each in tried]),
        [each[2] for each in tried],
    )
    guesses = evidence.guesses(questions, [answer for _, answer in asked])
    return Heard(name, evidence.KIND, _bare(guesses), trial, questions, parameters)


def from_records(records: Iterable[Record], *, trials_too: bool = False) -> list[Case]:
    """Regroup records into what a job would have seen. A trial's rows are cases of their own if wanted."""
    prompts: defaultdict[tuple[str, Prompt], dict[str, dict[Input, Record]]] = defaultdict(dict)
    columns: defaultdict[str, dict[Input, None]] = defaultdict(dict)
    for record in records:
        prompt = Prompt(record.examples, record.instruction)
        prompts[record.task, prompt].setdefault(record.system, {})[record.input] = record
        columns[record.task][record.input] = None
    tasks = {key: _task(key[1], columns[key[0]]) for key in prompts}
    trials = {key: shots.trial(task) for key, task in tasks.items()}
    tried = {
        (name, _plain(asked.prompt), asked.input) for (name, _), each in trials.items() for asked, _ in each
    }
    cases = []
    for (name, prompt), systems in prompts.items():
        # Systems that answered the same rows share a case, so that the check sees them side by side.
        alike: defaultdict[tuple[Input, ...], list[Heard]] = defaultdict(list)
        for system, by_input in systems.items():
            rows = tuple(cells for cells in by_input if trials_too or (name, prompt, cells) not in tried)
            trial = [
                (asked, _answer(own), right)
                for asked, right in trials[name, prompt]
                if (own := prompts.get((name, _plain(asked.prompt)), {}).get(system, {}).get(asked.input))
            ]
            if rows:
                asked = [(Question(prompt, cells), _answer(by_input[cells])) for cells in rows]
                alike[rows].append(model_heard(system, by_input[rows[0]].parameters, asked, trial))
        for rows, models in alike.items():
            by_row = [[systems[heard.name][cells] for heard in models] for cells in rows]
            truths = list(map(_truth, by_row))
            cases.append(Case(name, by_row[0][0].group, tasks[name, prompt], rows, truths, models))
    return cases


def cascade(opinions: Sequence[Opinion]) -> list[Opinion]:
    """As in a job, a row that one free route is sure of is not shown to the next."""
    shown, is_sure = [], np.array(False)
    for each in opinions:
        shown.append(each._replace(odds=np.where(is_sure, np.float32("nan"), each.odds)))
        is_sure = is_sure | ((each.odds >= logit(numbers(SURE))) & ~each.held)
    return shown


def beside(free: Sequence[Opinion], models: Sequence[Opinion]) -> list[Opinion]:
    """Models answer only a case's first rows."""
    rows = np.arange(min(len(each.odds) for each in models))
    return [each.select(rows) for each in (*free, *models)]


def lead_of(weights: Mapping[str, float], opinions: Sequence[Opinion], case: Case) -> Lead:
    rows = np.arange(len(opinions[0].odds) if opinions else len(case.inputs))
    if not opinions:
        return Lead([None] * len(rows), np.zeros(len(rows), np.float32), [""] * len(rows), {})
    confidences = np.nan_to_num(check(weights, opinions, commonness_of(case.task)))
    best, chances = confidences.argmax(axis=0), confidences.max(axis=0)
    answers = [opinions[n].answers[row] if chances[row] else None for row, n in enumerate(best)]
    kinds = [opinions[n].kind if chances[row] else "" for row, n in enumerate(best)]
    return Lead(answers, chances, kinds, case.free[0].guesses.evidence if case.free else {})


def free_opinions(case: Case, assessor: Assessor) -> list[Opinion]:
    tracks = [assessor.track(heard.kind, Skill(), heard.trial) for heard in case.free]
    pairs = zip(case.free, tracks, strict=True)
    return cascade([assessor.opinion(heard.kind, Skill(), track, heard.guesses) for heard, track in pairs])


def lead_in(case: Case, assessor: Assessor) -> Lead:
    return lead_of(assessor.weights, free_opinions(case, assessor), case)


def blind(heard: Heard) -> Heard:
    """The same answers from a server that gives no log-probabilities."""

    def hide(guesses: Guesses) -> Guesses:
        return guesses._replace(evidence={**guesses.evidence, **dict.fromkeys(evidence.LOGPROBS, np.nan)})

    return heard._replace(
        guesses=hide(heard.guesses), trial=Trial(hide(heard.trial.guesses), heard.trial.truths)
    )


def is_right(answers: Sequence[str | None], truths: Sequence[str | None]) -> list[bool]:
    return [answer is not None and answer == truth for answer, truth in zip(answers, truths, strict=False)]


def _hear_all(case: Case, rungs: Sequence[Rung]) -> list[Heard]:
    return [heard for rung in rungs for heard in hear(case, rung)]


def _bare(guesses: Guesses) -> Guesses:
    return guesses._replace(doubts=[None] * len(guesses.answers))


def _plain(prompt: Prompt) -> Prompt:
    return Prompt(prompt.examples, prompt.instruction)


def _task(prompt: Prompt, column: Mapping[Input, None]) -> Task:
    typed = {example.input for example in prompt.examples}
    examples = tuple(map(Example._make, prompt.examples))
    return Task(examples, tuple(cells for cells in column if cells not in typed), prompt.instruction)


def _truth(records: Sequence[Record]) -> str | None:
    """None where no record says, and every system was wrong."""
    known = [record.output if record.correct else record.target for record in records]
    return next((text for text in known if text is not None), None)


def _answer(record: Record) -> Answer:
    logprob, weakest = (
        None if p is None else log(max(p, 1e-30)) for p in (record.confidence, record.weakest)
    )
    return Answer(record.output, logprob=logprob, weakest=weakest)
