"""What is known about how far an answer can be trusted, as numbers that mean the same on every task."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from math import log2
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from wrangler.method import Numbers
from wrangler.rules.committee import Committee, Texts, Votes
from wrangler.rules.hidden import Norms
from wrangler.rules.terms import DAY_MONTH_ORDER, KINDS, LENGTH, latest, quoted
from wrangler.rules.text.patterns import compiled
from wrangler.shapes import BETWEEN_CELLS, shape, skeleton, text_shapes
from wrangler.task import Example, Input, Reason

DIRECTIONS = {
    "share": +1,  # of the rival programs' weight, behind this answer
    "silent": -1,  # weight of the rivals that give this row no answer
    "gain": +1,  # bits that the branch saves over listing its examples, on a log scale
    "price": -1,  # of the program that gave the answer, in bits
    "support": +1,  # examples that the branch fits, on a log scale
    "unexplained": -1,  # share of the examples that the branch does not fit
    "choice": +1,  # how clearly the row belongs to this branch
    "alike": +1,  # how closely a fitted example matches the row's shape
    "contradicted": -1,  # share of the examples of this shape that the branch does not fit
    "miscounted": -1,  # things that the program counts, of which no example has as many
    "hidden": -1,  # how plainly the row varies something that no example varies
    "odd_answer": -1,  # how unlike the examples' outputs the answer is
    "usual": +1,  # share of the column that gets an answer of the usual form
    "agreement": +1,  # mean `share` over the column
    "risk": -1,  # a loose reading of a date or number, or a loose match in a table
    "kind": 0,  # what the program is made of, as a position in `KINDS`
    "unchanged": -1,  # whether the answer is just the input
    "prose": -1,  # how much of the examples is prose, where rules fit by accident
}
"""Each piece of evidence, and whether more of it makes an answer likelier right (+1) or wrong (-1)."""

VETOES: tuple[str, ...] = ()
"""Evidence that holds a row under the threshold wherever it is positive."""

_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?![^\s,.;:!?])")

K = TypeVar("K", bound=Hashable)
Positions = NDArray[np.int_]


class Findings(NamedTuple):
    """A rule's results on some rows, filled in branch by branch."""

    answers: Texts
    evidence: dict[str, Numbers]
    doubts: list[Reason | None]
    branches: Positions
    programs: Positions
    splits: Positions

    @classmethod
    def empty(cls, size: int) -> "Findings":
        evidence = {name: np.full(size, np.nan, dtype=np.float32) for name in DIRECTIONS}
        numbers = (np.zeros(size, dtype=np.int_) for _ in range(3))
        return cls([None] * size, evidence, [Reason("rule_silent")] * size, *numbers)


class Branch:
    """A committee, and what the examples say of its answers."""

    def __init__(
        self, committee: Committee, examples: Mapping[Example, float], sample: Sequence[Input]
    ) -> None:
        """`examples` are those of every branch, with their weights. `sample` has rows that come this way."""
        self.committee, self.sample = committee, sample
        self.fitted = [example for example in examples if committee.best.run(example.input) == example.output]
        self.support = sum(examples[example] for example in self.fitted)
        self.total = sum(examples.values())
        self.shapes: Counter[str] = Counter()
        self.all_shapes: Counter[str] = Counter()
        self.shapes.update(shape(example.input) for example in self.fitted)
        self.all_shapes.update(shape(example.input) for example in examples)
        self.skeletons = set(map(skeleton, self.shapes))
        self._norms: dict[int, Norms] = {}

    @cached_property
    def _general(self) -> dict[str, float]:
        votes = self.committee.vote(self.sample)
        given = [(a, share) for a, share in zip(votes.answers, votes.share, strict=True) if a is not None]
        usual = sum(1 - self.committee.likeness.oddness(answer) for answer, _ in given)
        words = fmean(len(_PLAIN_WORD.findall(" ".join(example.input))) for example in self.fitted)
        return {
            "gain": log2(1 + max(self.committee.gain + 16, 0) / 8),
            "support": log2(self.support),
            "unexplained": 1 - self.support / self.total,
            "usual": (usual + 1) / (len(self.sample) + 1),
            "agreement": (sum(share for _, share in given) + 1) / (len(self.sample) + 1),
            "prose": log2(1 + words),
        }

    def fill(self, found: Findings, rows: Sequence[Input], positions: Positions) -> None:
        """Answer the rows, which stand at `positions` of the findings."""
        votes = self.committee.vote(rows)
        answered = np.array([answer is not None for answer in votes.answers], dtype=np.bool_)
        for number in np.unique(votes.programs[answered]).tolist():
            own = np.flatnonzero(answered & (votes.programs == number))
            self._fill(found, number, rows, votes, own, positions[own])

    def _fill(
        self, found: Findings, number: int, rows: Sequence[Input], votes: Votes, own: Positions, at: Positions
    ) -> None:
        program, listed = self.committee.programs[number], own.tolist()
        rows = [rows[n] for n in listed]
        answers = [votes.answers[n] or "" for n in listed]
        pieces = {term: [votes.pieces[term][n] for n in listed] for term in program.terms}
        if number not in self._norms:
            self._norms[number] = Norms(program, self.fitted)
        hidden = np.zeros(len(rows))
        doubts: list[Reason | None] = [None] * len(rows)
        for cell in self._norms[number].cells:
            outlines, index = distinct(cell.outlines(rows, pieces))
            worst = [
                max(cell.differences(outline), key=lambda d: d.level, default=None) for outline in outlines
            ]
            levels = np.array([difference.level if difference else 0 for difference in worst])[index]
            for n in np.flatnonzero(levels > hidden).tolist():
                doubts[n] = worst[index[n]].reason
            hidden = np.maximum(hidden, levels)
        anchors = sorted({anchor for term in program.terms for anchor in term.anchors} - {LENGTH})
        keys, index = distinct(text_shapes(list(map(BETWEEN_CELLS.join, rows))))
        alike, contradicted, miscounted = np.array([self._layout(key, anchors) for key in keys])[index].T
        risk = np.zeros(len(rows))
        for reason, level_of in dict.fromkeys(risk for term in program.terms for risk in term.risks):
            levels = np.array(list(map(level_of, rows)))
            for n in np.flatnonzero(levels > risk).tolist():
                doubts[n] = Reason("rule_risk", (reason,))
            risk = np.maximum(risk, levels)
        orders = {
            c
            for p in self.committee.programs
            for t in p.terms
            for c, _ in t.shared
            if c.startswith(DAY_MONTH_ORDER)
        }
        for n in np.flatnonzero(votes.share[own] < 0.9).tolist():
            facts = (quoted(answers[n]), quoted(votes.seconds[listed[n]]))
            doubts[n] = Reason("rule_day_or_month") if len(orders) > 1 else Reason("rule_rivals", facts)
        evidence = self._general | {
            "share": votes.share[own],
            "silent": votes.silent[own],
            "price": program.bits,
            "alike": alike,
            "contradicted": contradicted,
            "miscounted": miscounted,
            "hidden": hidden,
            "odd_answer": list(map(self.committee.likeness.oddness, answers)),
            "risk": risk,
            "kind": KINDS.index(latest(term.kind for term in program.terms)),
            "unchanged": list(map(tuple.__contains__, rows, answers)),
        }
        for name, values in evidence.items():
            found.evidence[name][at] = values
        found.programs[at], found.splits[at] = number, votes.splits[own]
        weak = Reason("rule_weak") if self.support < 2 or self.committee.gain < 3 else None
        for position, answer, doubt in zip(at.tolist(), answers, doubts, strict=True):
            found.answers[position], found.doubts[position] = answer, weak or doubt

    def _layout(self, key: str, anchors: Sequence[str]) -> tuple[float, float, float]:
        seen = self.all_shapes[key]
        alike = 2 + (self.shapes[key] > 1) if key in self.shapes else int(skeleton(key) in self.skeletons)
        miscounted = 0.0
        for anchor in anchors if key not in self.shapes else ():
            find = compiled(anchor).findall
            counts = {len(find(known)) for known in self.shapes}
            miscounted += (len(find(key)) not in counts) * (1 if len(counts) == 1 else 0.5)
        return alike, 1 - self.shapes[key] / seen if seen else 0, min(miscounted, 2)


def distinct(keys: Sequence[K]) -> tuple[list[K], Positions]:
    """Return the different keys, and where each key stands among them."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, keys), np.int_, len(keys))
