"""What is known about how far one answer can be trusted, as numbers that mean the same on every task."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log2
from statistics import fmean
from typing import NamedTuple

from wrangler.rules.committee import Committee
from wrangler.rules.terms import DAY_MONTH_ORDER, EITHER_ORDER, LENGTH
from wrangler.rules.text.patterns import compiled
from wrangler.shapes import shape, skeleton
from wrangler.task import Example, Input

EVIDENCE = {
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
    "new_signs": -1,  # kinds of character in the row that no example has
    "odd_answer": -1,  # how unlike the examples' outputs the answer is
    "usual": +1,  # share of the column that gets an answer of the usual form
    "agreement": +1,  # mean `share` over the column
    "risk": -1,  # a loose reading of a date or number, or a loose match in a table
    "looked_up": 0,  # share of the program's terms that come from a table
    "spelled": -1,  # whether a table supplies a name, which sources spell differently, rather than a code
    "parsed": 0,  # whether the program reads a date or a number
    "constant": -1,  # whether the answer ignores the row
    "unchanged": -1,  # whether the answer is just the input
    "stray": -1,  # for a row of a new layout, how much of the examples is prose, where rules fit by accident
}
"""Each piece of evidence, and whether more of it makes an answer likelier right (+1) or wrong (-1)."""

NO_ANSWER = "the rule does not apply to this row"
TWO_ANSWERS = "the examples allow two answers"
UNLIKE = "no example looks like this row"
ODD_ANSWER = "the answer does not look like the examples"
WHICH_CASE = "the examples do not show which case this row is"
CONTRADICTED = "the rule does not fit an example like this row"
WEAK = "too few examples support the rule"

_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?![^\s,.;:!?])")
SIMPLE_BITS = 5.5
"""Text terms under this price treat every character alike."""


class Case(NamedTuple):
    """All that a row's evidence depends on, so that rows of one case are judged once."""

    program: int
    shape: str
    lengths: int
    """The row's length, if the program counts characters."""
    oddness: float
    share: float
    silent: float
    choice: float
    risk: int
    reason: str
    unchanged: bool


class Witness:
    """Gives the evidence for one committee's answers."""

    def __init__(self, committee: Committee, examples: Sequence[Example], sample: Sequence[Input]) -> None:
        self.committee = committee
        fitted = [example for example in examples if committee.best.run(example.input) == example.output]
        self.support = len(fitted)
        self.unexplained = 1 - len(fitted) / len(examples)
        words = fmean(len(_PLAIN_WORD.findall(" ".join(example.input))) for example in examples)
        self.prose = round(log2(1 + words), 1)
        self.shapes = Counter(shape(example.input) for example in fitted)
        self.all_shapes = Counter(shape(example.input) for example in examples)
        self.skeletons = set(map(skeleton, self.shapes))
        self.characters = set("".join(self.shapes))
        self.lengths = {sum(map(len, example.input)) for example in fitted}
        self.anchors = [sorted({a for term in p.terms for a in term.anchors}) for p in committee.programs]
        self.risks = [
            list(dict.fromkeys(r for term in p.terms for r in term.risks)) for p in committee.programs
        ]
        self.counts_characters = [LENGTH in anchors and len(self.lengths) < 3 for anchors in self.anchors]
        choices = {choice for p in committee.programs for term in p.terms for choice, _ in term.shared}
        self.orders = sum(choice.startswith(DAY_MONTH_ORDER) for choice in choices)
        self._counts: dict[str, set[int]] = {}
        votes = [committee.vote(row, shape(row)) for row in sample]
        usual = sum(1 - committee.likeness.oddness(vote.answer) for vote in votes if vote.answer is not None)
        self.usual = (usual + 1) / (len(votes) + 1)
        self.agreement = (sum(vote.share for vote in votes) + 1) / (len(votes) + 1)

    def testify(self, case: Case) -> tuple[list[float], str]:
        """Return the evidence, in the order of `EVIDENCE`, and the chief doubt."""
        program = self.committee.programs[case.program]
        kinds = [term.kind for term in program.terms if term.kind != "constant"]
        copies = set(kinds) == {"text"} and not self.anchors[case.program]
        copies &= all(term.bits < SIMPLE_BITS or term.kind == "constant" for term in program.terms)
        # A program that counts nothing, shown on varied rows, has no reason to fail on another shape.
        general = copies and len(self.shapes) > 1 and not case.unchanged
        alike = 3 if general else self._alike(case.shape)
        seen = self.all_shapes[case.shape]
        found = {
            "share": case.share,
            "silent": case.silent,
            "gain": round(log2(1 + max(self.committee.gain + 16, 0) / 8), 1),
            "price": round(program.bits),
            "support": round(log2(self.support), 1),
            "unexplained": self.unexplained,
            "choice": case.choice,
            "alike": alike,
            "contradicted": 1 - self.shapes[case.shape] / seen if seen else 0,
            "miscounted": self._miscounted(case),
            "new_signs": 0 if general else min(len(set(case.shape) - self.characters), 3),
            "odd_answer": 0 if general else case.oddness,
            "usual": 1 if general else round(self.usual, 1),
            "agreement": round(self.agreement, 1),
            "risk": case.risk,
            "looked_up": kinds.count("table") / max(len(kinds), 1),
            "spelled": "table" in kinds and "Aa" in self.committee.likeness.written,
            "parsed": bool(set(kinds) - {"text", "table"}),
            "constant": not kinds,
            "unchanged": case.unchanged,
            "stray": 0 if alike else self.prose,
        }
        doubts = (
            (case.risk > 0, case.reason),
            (case.share < 0.8, EITHER_ORDER if self.orders > 1 else TWO_ANSWERS),
            (found["contradicted"] > 0.2, CONTRADICTED),
            (case.choice < 0.6, WHICH_CASE),
            (
                found["miscounted"] or case.silent > 0.5 or (found["new_signs"] and not found["parsed"]),
                UNLIKE,
            ),
            (found["odd_answer"] > 0.5, ODD_ANSWER),
            (self.support < 2 or self.committee.gain < 3 or not kinds, WEAK),
        )
        return [float(found[name]) for name in EVIDENCE], next((why for holds, why in doubts if holds), "")

    def _alike(self, key: str) -> int:
        if key in self.shapes:
            return 2 + (self.shapes[key] > 1)
        return int(skeleton(key) in self.skeletons)

    def _miscounted(self, case: Case) -> float:
        """Count the anchors that occur a new number of times; half each if the examples vary in that too."""
        total = float(self.counts_characters[case.program] and case.lengths not in self.lengths)
        for anchor in self.anchors[case.program] if case.shape not in self.shapes else ():
            find = compiled(anchor).findall
            if anchor not in self._counts:
                self._counts[anchor] = {len(find(key)) for key in self.shapes}
            if len(find(case.shape)) not in self._counts[anchor]:
                total += 1 if len(self._counts[anchor]) == 1 else 0.5
        return min(total, 2)
