"""Fitting a rule to a task, and applying it with evidence."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from rapidfuzz.distance import OSA

from wrangler.method import Guesses
from wrangler.rules.column import Column
from wrangler.rules.committee import Committee
from wrangler.rules.cover import Cover
from wrangler.rules.evidence import Branch, Findings, distinct
from wrangler.rules.guards import Chooser
from wrangler.shapes import shape, skeleton, varied
from wrangler.task import Example, Input, Reason, Task

TAUGHT = 60
"""The most taught rows that a rule is fitted on. The others test it."""
TAUGHT_WEIGHT = 0.34
FOLDS = 8


class Branches:
    """Committees, and the choice between them."""

    def __init__(
        self, committees: Sequence[Committee], examples: Mapping[Example, float], sample: Sequence[Input]
    ) -> None:
        self.committees = committees
        self.chooser = Chooser(committees, list(examples)) if len(committees) > 1 else None
        owners = [self.choose(row)[0] for row in sample]
        self.branches = [
            Branch(committee, examples, [row for row, n in zip(sample, owners, strict=True) if n == number])
            for number, committee in enumerate(committees)
        ]

    def choose(self, row: Input) -> tuple[int, float]:
        """Return the row's branch, and how clear that choice is."""
        if self.chooser is None:
            return 0, 1.0
        scores = self.chooser.scores(row)
        order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        for number in order:
            if (answer := self.committees[number].answer(row)) is not None:
                others = (n for n in order if n != number and self.committees[n].best.run(row) != answer)
                return number, max(scores[number] - next((scores[n] for n in others), 0), 0)
        return 0, 0.0

    def fill(self, found: Findings, rows: Sequence[Input], positions: Sequence[int]) -> None:
        at = np.array(positions, dtype=np.int_)
        if self.chooser is None:
            found.evidence["choice"][at] = 1
            self.branches[0].fill(found, rows, at)
            return
        found.branches[at], found.evidence["choice"][at] = np.reshape([*map(self.choose, rows)], (-1, 2)).T
        for number, branch in enumerate(self.branches):
            if len(own := np.flatnonzero(found.branches[at] == number)):
                branch.fill(found, [rows[n] for n in own.tolist()], at[own])


class Rule:
    """Rival programs in one or more branches. Its result on a row never depends on the other rows given."""

    def __init__(self, task: Task, cover: Cover, committees: Sequence[Committee]) -> None:
        self._task, self._cover = task, cover
        self._whole = Branches(committees, cover.weights, cover.column.sample)
        answers = self.apply([example.input for example in task.examples]).answers
        self.exceptions = tuple(
            e for e, answer in zip(task.examples, answers, strict=True) if answer != e.output
        )
        """The user's examples that it does not fit."""
        self.suspect = self._suspect()
        """The one exception, if it is likely a typing slip."""

    @property
    def words(self) -> str:
        chooser = self._whole.chooser
        texts = [", then ".join(term.words for term in c.best.terms) for c in self._whole.committees]
        if chooser is None:
            return texts[0]
        cases = [f"{chooser.words(number)}: {text}" for number, text in enumerate(texts)]
        return "; ".join(sorted(cases, key=lambda case: case.startswith("otherwise")))

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        return Guesses(*self._findings(inputs)[:3])

    def trial(self) -> Guesses:
        """Guess each fitted example with only those of the programs found that the other examples choose."""
        examples = [*self._task.examples, *self._task.taught]
        found = Findings.empty(len(examples))
        folds: dict[int | None, list[int]] = {}
        numbers = {example: number % FOLDS for number, example in enumerate(self._cover.weights)}
        for position, example in enumerate(examples):
            folds.setdefault(numbers.get(example), []).append(position)
        for fold, positions in folds.items():
            branches = self._whole
            if fold is not None:
                kept = {e: weight for e, weight in self._cover.weights.items() if numbers[e] != fold}
                if not (committees := self._cover.narrowed(self._whole.committees, kept)):
                    continue
                branches = Branches(committees, kept, self._cover.column.sample)
            branches.fill(found, [examples[position].input for position in positions], positions)
        return Guesses(*found[:3])

    def rivals(self, input: Input) -> list[str]:
        committees = self._whole.committees
        chosen = committees[self._whole.choose(input)[0]]
        return list(
            dict.fromkeys(a for committee in [chosen, *committees] for a in committee.answers(input))
        )[1:]

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        found = self._findings(inputs)
        pairs, index = distinct(list(zip(found.branches.tolist(), found.programs.tolist(), strict=True)))
        programs = [self._whole.committees[branch].programs[number] for branch, number in pairs]
        reasons = [Reason("rule", (", then ".join(term.words for term in p.terms),)) for p in programs]
        return [reasons[number] for number in index.tolist()]

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """Return a key for each row, which rows share if typing one would likely settle the others."""
        found = self._findings(inputs)
        keys: list[Hashable] = []
        for row, doubt, branch, split in zip(inputs, found.doubts, found.branches, found.splits, strict=True):
            if doubt and doubt.code in ("rule_rivals", "rule_day_or_month"):
                keys.append((int(branch), int(split)))
            elif doubt and doubt.facts:
                keys.append(doubt)
            else:
                keys.append((int(branch), doubt, skeleton(shape(row))))
        return keys

    def _findings(self, inputs: Sequence[Input]) -> Findings:
        found = Findings.empty(len(inputs))
        self._whole.fill(found, inputs, range(len(inputs)))
        return found

    def _suspect(self) -> Example | None:
        if len(self.exceptions) != 1 or len(self._task.examples) < 4:
            return None
        (misfit,) = self.exceptions
        (answer,), _, (doubt,) = self.apply([misfit.input])
        if answer is None or doubt or answer.lower() == misfit.output.lower():
            return None
        return (
            misfit if OSA.distance(answer, misfit.output) <= 1 + len(answer) // 12 < len(answer) - 1 else None
        )


def fit(task: Task) -> Rule | None:
    """Find the rule behind a task's examples; None if there is none."""
    typed = {example.input for example in task.examples}
    taught = [example for example in task.taught if example.input not in typed]
    chosen = [taught[position] for position in varied([example.input for example in taught], TAUGHT)]
    weights = dict.fromkeys(task.examples, 1.0) | dict.fromkeys(chosen, TAUGHT_WEIGHT)
    if not weights:
        return None
    cover = Cover(weights, Column(task.sample, [example.input for example in weights]))
    committees = cover.committees()
    return Rule(task, cover, committees) if committees else None


def learn(examples: Sequence[Example], column: Sequence[Input]) -> Rule | None:
    """Find the rule behind the examples, given the inputs that it will fill; None if there is none."""
    return fit(Task(tuple(dict.fromkeys(examples)), tuple(column)))
