"""Learning a rule from examples, and applying it with evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from wrangler.rules.column import Column
from wrangler.rules.committee import UNANSWERED, Committee, Vote
from wrangler.rules.cover import Cover
from wrangler.rules.evidence import EVIDENCE, NO_ANSWER, Case, Witness
from wrangler.rules.guards import Chooser
from wrangler.shapes import shape
from wrangler.task import Example, Input


class Guesses(NamedTuple):
    answers: list[str | None]
    evidence: NDArray[np.float32]
    """A row for each input and a column for each name in `EVIDENCE`; zeros where there is no answer."""
    doubts: list[str]
    kind: str
    """What the rule is made of: one of `KINDS`."""


class Rule:
    """Rival programs in one or more branches. Its result on a row never depends on the other rows given."""

    def __init__(
        self,
        committees: Sequence[Committee],
        examples: Sequence[Example],
        column: Column,
        suspect: Example | None,
    ) -> None:
        self.suspect = suspect
        """The one example that an otherwise convincing rule does not fit."""
        self._committees = committees
        self._chooser = Chooser(committees, examples) if len(committees) > 1 else None
        owners = [self._choose(row, shape(row))[0] for row in column.sample]
        self._witnesses = [
            Witness(
                committee,
                examples,
                [row for row, n in zip(column.sample, owners, strict=True) if n == branch],
            )
            for branch, committee in enumerate(committees)
        ]
        self.kind = "branches" if self._chooser else committees[0].kind
        self.words = committees[0].words
        if self._chooser:
            cases = [f"{self._chooser.words(n)}: {committee.words}" for n, committee in enumerate(committees)]
            self.words = "; ".join(sorted(cases, key=lambda case: case.startswith("otherwise")))

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        answers: list[str | None] = []
        verdicts = [([0.0] * len(EVIDENCE), NO_ANSWER)]
        known: dict[tuple[object, ...], int] = {}
        positions = []
        for row in inputs:
            key = shape(row)
            branch, choice, (answer, share, silent, program) = self._choose(row, key)
            answers.append(answer)
            if answer is None:
                positions.append(0)
                continue
            witness = self._witnesses[branch]
            risk, reason = 0, ""
            for why, level_of in witness.risks[program]:
                if (level := level_of(row)) > risk:
                    risk, reason = level, why
            length = sum(map(len, row)) if witness.counts_characters[program] else 0
            oddness = witness.committee.likeness.oddness(answer)
            case = (program, key, length, oddness, share, silent, choice, risk, reason, answer in row)
            position = known.get((branch, case))
            if position is None:
                position = known[branch, case] = len(verdicts)
                verdicts.append(witness.testify(Case(*case)))
            positions.append(position)
        evidence = np.array([numbers for numbers, _ in verdicts], dtype=np.float32)
        doubts = [verdicts[position][1] for position in positions]
        return Guesses(answers, evidence[positions], doubts, self.kind)

    def rivals(self, input: Input) -> list[str]:
        """Return the other answers that fitting programs give, likeliest first."""
        chosen, _, vote = self._choose(input, shape(input))
        found = [
            a for committee in [self._committees[chosen], *self._committees] for a in committee.answers(input)
        ]
        return [answer for answer in dict.fromkeys(found) if answer != vote.answer]

    def _choose(self, row: Input, key: str) -> tuple[int, float, Vote]:
        """Return the row's branch, how clear that choice is, and the branch's vote."""
        if self._chooser is None:
            return 0, 1.0, self._committees[0].vote(row, key)
        scores = self._chooser.scores(row)
        order = sorted(range(len(scores)), key=lambda branch: -scores[branch])
        for branch in order:
            vote = self._committees[branch].vote(row, key)
            if vote.answer is not None:
                against = next(
                    (
                        scores[n]
                        for n in order
                        if n != branch and self._committees[n].best.run(row) != vote.answer
                    ),
                    0,
                )
                return branch, round(max(scores[branch] - against, 0), 1), vote
        return 0, 0.0, UNANSWERED


def learn(examples: Sequence[Example], column: Sequence[Input]) -> Rule | None:
    """Find the rule behind the examples, given all the inputs that it will fill; None if there is none."""
    examples = list(dict.fromkeys(examples))
    if not examples:
        return None
    facts = Column(column, [example.input for example in examples])
    committees = Cover(examples, facts).committees()
    if not committees:
        return None
    suspect = _suspect(committees[0], examples)
    if suspect:
        return Rule(committees[:1], examples, facts, suspect)
    # A branch that only repeats its one example is an exception, not a case.
    real = [c for c in committees if len(c.examples) > 1 or c.gain > 0 or not c.examples[0].output]
    if not real and len(examples) > 1:
        return None
    return Rule(real or committees, examples, facts, None)


def _suspect(main: Committee, examples: Sequence[Example]) -> Example | None:
    """Return the lone misfit, if it is a slip away from the rule's answer or looks like rows that fit."""
    if len(main.examples) != len(examples) - 1 or len(examples) < 3 or main.gain < 10:
        return None
    (misfit,) = set(examples) - set(main.examples)
    answer = main.best.run(misfit.input)
    if answer is None or not misfit.output:
        return None
    alike = sum(shape(example.input) == shape(misfit.input) for example in main.examples)
    slip = OSA.distance(answer, misfit.output) <= 1 + len(answer) // 12 < len(answer) - 1
    return misfit if alike + 2 * slip >= 3 or (slip and len(examples) > 4) else None
