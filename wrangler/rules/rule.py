"""Fitting a rule to a task, and applying it with evidence."""

import re
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from rapidfuzz.distance import OSA

from wrangler.routes.method import Guesses
from wrangler.rules.branch import Branch
from wrangler.rules.column import Column
from wrangler.rules.committee import Committee
from wrangler.rules.cover import LABEL_WORK, WORK, Cover
from wrangler.rules.evidence import Findings
from wrangler.rules.guards import Chooser
from wrangler.rules.hidden import CLEAR
from wrangler.rules.search import Program
from wrangler.rules.terms import quoted
from wrangler.shapes import Positions, shape, skeleton, varied
from wrangler.task import Example, Input, Reason, Task

TAUGHT = 60
"""The most taught rows that a rule is fitted on. The others test it."""
TAUGHT_WEIGHT = 0.34
FOLDS = 8
BATCH = 4_096
"""Each term passes over this many rows at once, which the readers' caches can hold for the next term."""

_DIFFERENCES = ("rule_swapped", "rule_lost", "rule_apart", "rule_new", "rule_count", "rule_size", "rule_risk")


class Branches:
    """Committees, and the choice between them."""

    def __init__(
        self, committees: Sequence[Committee], examples: Mapping[Example, float], sample: Sequence[Input]
    ) -> None:
        self.committees = committees
        self.chooser = Chooser(committees) if len(committees) > 1 else None
        owners = [self.choose(row)[0] for row in sample]
        self.branches = []
        for number, committee in enumerate(committees):
            own = [row for row, owner in zip(sample, owners, strict=True) if owner == number]
            apart = self.chooser is not None and self.chooser.is_plain(number)
            self.branches.append(Branch(committee, examples, own, apart))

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

    def fill(self, found: Findings, rows: Sequence[Input], at: Positions) -> None:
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
        main, *others = [self._words(committee.best) for committee in self._whole.committees]
        if (chooser := self._whole.chooser) is None:
            return main
        cases = [f"if {self._headed(chooser.words(n))}: {text}" for n, text in enumerate(others, 1)]
        return "; ".join([*cases, f"otherwise: {main}"])

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        return self._findings(inputs).guesses()

    def trial(self) -> Guesses:
        """Guess each example with the programs that the others choose, of those already found."""
        examples, weights = [*self._task.examples, *self._task.taught], self._cover.weights
        numbers = {example: number % FOLDS for number, example in enumerate(weights)}
        folds: dict[int | None, list[int]] = {}
        for position, example in enumerate(examples):
            folds.setdefault(numbers.get(example), []).append(position)
        found = Findings.empty(len(examples))
        for fold, positions in folds.items():
            branches = self._whole
            if fold is not None:
                kept = {example: weight for example, weight in weights.items() if numbers[example] != fold}
                if committees := self._cover.without(weights.keys() - kept):
                    branches = Branches(committees, kept, self._cover.column.sample)
                # What the rule misses even after seeing it is a miss.
                elif not (positions := [n for n in positions if examples[n] in self.exceptions]):
                    continue
            branches.fill(found, [examples[position].input for position in positions], np.array(positions))
        # The search saw a seed. If no other example is like it, the programs may fit it only for that reason.
        for position, example in enumerate(examples):
            unlike = found.evidence["hidden"][position] >= CLEAR
            if unlike and example in self._cover.seeds and found.answers[position] == example.output:
                found.answers[position] = None
        return found.guesses()

    def rivals(self, input: Input) -> list[str]:
        committees = self._whole.committees
        chosen = committees[self._whole.choose(input)[0]]
        return list(
            dict.fromkeys(a for committee in [chosen, *committees] for a in committee.answers(input))
        )[1:]

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        return [Reason("rule")] * len(inputs)

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """Return a key for each row, which rows share if typing one would likely settle the others."""
        found = self._findings(inputs)
        keys: list[Hashable] = []
        for row, doubt, branch, split in zip(inputs, found.doubts, found.branches, found.splits, strict=True):
            if doubt and doubt.code in ("rule_rivals", "rule_day_or_month"):
                keys.append((int(branch), int(split)))
            elif doubt and doubt.code in _DIFFERENCES:
                keys.append((int(branch), doubt))
            else:
                keys.append((int(branch), doubt, skeleton(shape(row))))
        return keys

    def _words(self, program: Program) -> str:
        return self._headed(", then ".join(term.words for term in program.terms))

    def _headed(self, words: str) -> str:
        """Call each input column by its header, where the task has them."""
        headers = {
            f"input {number}": f"column {quoted(name)}" for number, name in enumerate(self._task.sources, 1)
        }
        return re.sub(r"“[^”]*”|\binput \d+\b", lambda match: headers.get(match[0], match[0]), words)

    def _findings(self, inputs: Sequence[Input]) -> Findings:
        found = Findings.empty(len(inputs))
        for start in range(0, len(inputs), BATCH):
            rows = inputs[start : start + BATCH]
            self._whole.fill(found, rows, np.arange(start, start + len(rows)))
        return found

    def _suspect(self) -> Example | None:
        if len(self.exceptions) != 1 or len(self._task.examples) < 4:
            return None
        (misfit,) = self.exceptions
        found = self._findings([misfit.input])
        answer, explained = found.answers[0], found.splits[0] or found.evidence["hidden"][0] >= CLEAR
        if answer is None or explained or answer.lower() == misfit.output.lower():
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
    cover = Cover(
        weights,
        Column(task.sample, [example.input for example in weights]),
        LABEL_WORK if task.choices else WORK,
    )
    committees = cover.committees()
    return Rule(task, cover, committees) if committees else None


def learn(examples: Sequence[Example], column: Sequence[Input]) -> Rule | None:
    """Find the rule behind the examples, given the inputs that it will fill; None if there is none."""
    return fit(Task(tuple(dict.fromkeys(examples)), tuple(column)))
