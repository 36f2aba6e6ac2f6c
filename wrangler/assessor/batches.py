"""Regroup records into what a job would have seen: a prompt, its rows, the rule's answers and the trial."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from joblib import Parallel, delayed

from wrangler import rules
from wrangler.assessor.features import Numbers, RuleView, no_rule
from wrangler.assessor.records import Record
from wrangler.assessor.signs import Replies
from wrangler.lms import shots
from wrangler.lms.model import Answer, Prompt
from wrangler.rules import Guesses
from wrangler.task import Example, Input

# Fewer searches than this are over before other processes would have started.
_WORTH_PROCESSES = 400


@dataclass(frozen=True, eq=False)
class Ruling:
    """A rule's answers to all of a task's rows that are not among the examples."""

    targets: dict[Input, str | None]
    guesses: Guesses


class Batch(NamedTuple):
    """Records of one system under one prompt."""

    records: list[Record]
    ruling: Ruling | None
    trial: list[tuple[Answer, str]]
    others: list[list[Record]]
    """For each record, the other systems' records of the same question."""

    @property
    def first(self) -> Record:
        return self.records[0]

    @property
    def prompt(self) -> Prompt:
        return Prompt(self.first.examples, self.first.instruction)

    @property
    def inputs(self) -> list[Input]:
        return [record.input for record in self.records]

    def rule(self, chances: Callable[[Guesses], Numbers]) -> RuleView:
        if self.ruling is None:
            return no_rule(len(self.records))
        guesses, positions = self.ruling.guesses, {cells: n for n, cells in enumerate(self.ruling.targets)}
        column = RuleView(guesses.answers, chances(guesses), guesses.evidence, guesses.kind)
        return column.select([positions[cells] for cells in self.inputs])

    def replies(self, earlier: Sequence[Record | None] | None = None) -> Replies:
        before = [record and _answer(record) for record in earlier or [None] * len(self.records)]
        return Replies([_answer(record) for record in self.records], before, self.trial)


def batches(records: Sequence[Record]) -> list[Batch]:
    answered: defaultdict[tuple[str, Prompt, Input], dict[str, Record]] = defaultdict(dict)
    grouped: defaultdict[tuple[str, Prompt, str], dict[Input, Record]] = defaultdict(dict)
    for record in records:
        prompt = Prompt(record.examples, record.instruction)
        answered[record.task, prompt, record.input][record.system] = record
        grouped[record.task, prompt, record.system][record.input] = record
    rulings, found = _rulings(records), []
    for (task, prompt, system), by_input in grouped.items():
        tried = [
            (answered[task, asked.prompt, asked.input].get(system), right)
            for asked, right in shots.trial(*prompt)
        ]
        others = [
            [other for name, other in answered[task, prompt, cells].items() if name != system]
            for cells in by_input
        ]
        trial = [(_answer(record), right) for record, right in tried if record]
        found.append(Batch(list(by_input.values()), rulings[task, prompt.examples], trial, others))
    return found


def _rulings(records: Sequence[Record]) -> dict[tuple[str, tuple[Example, ...]], Ruling | None]:
    columns: defaultdict[str, dict[Input, str | None]] = defaultdict(dict)
    asked: defaultdict[tuple[str, tuple[Example, ...]], set[Input]] = defaultdict(set)
    for record in records:
        if columns[record.task].get(record.input) is None:
            columns[record.task][record.input] = record.target
        asked[record.task, record.examples].add(record.input)
    searches = []
    for (task, examples), inputs in asked.items():
        shown = {example.input for example in examples} - inputs
        searches.append(
            delayed(_rule)(
                examples, {cells: target for cells, target in columns[task].items() if cells not in shown}
            )
        )
    return dict(zip(asked, Parallel(-1 if len(searches) > _WORTH_PROCESSES else 1)(searches), strict=True))


def _rule(examples: tuple[Example, ...], targets: dict[Input, str | None]) -> Ruling | None:
    rule = rules.learn(examples, list(targets))
    return Ruling(targets, rule.apply(list(targets))) if rule else None


def _answer(record: Record) -> Answer:
    logprob, weakest = (
        None if p is None else math.log(max(p, 1e-30)) for p in (record.confidence, record.weakest)
    )
    return Answer(record.output, logprob=logprob, weakest=weakest)
