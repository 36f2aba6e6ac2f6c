"""The rival programs that fit some examples, voting on each row."""

from collections import Counter
from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from wrangler.rules.search import Program
from wrangler.rules.shapes import shape, skeleton, text_shape
from wrangler.rules.terms import latest, literal_bits
from wrangler.task import Example, Input

SEATS = 8
LEAST_WEIGHT = 0.008
FAILURE_BITS = 6.0
ODDNESS_BITS = 4.0
SETTLED_ROWS = 5


class Vote(NamedTuple):
    answer: str | None
    share: float
    """The answer's share of the weight of the programs that answered."""
    silent: float
    """The weight of the programs that gave no answer."""
    program: int
    """The likeliest program that gave the answer."""


UNANSWERED = Vote(None, 0.0, 1.0, 0)


class Likeness:
    """Judges how unlike the examples' outputs an answer is, from 0 to 1."""

    def __init__(self, outputs: Sequence[str]) -> None:
        self.shapes = {text_shape(output) for output in outputs}
        self.skeletons = set(map(skeleton, self.shapes))
        self.written = " ".join(sorted(self.shapes))
        self.characters = set("".join(self.shapes))
        lengths = set(map(len, outputs))
        self.length = lengths.pop() if len(lengths) == 1 and len(outputs) > 1 else None

    def oddness(self, answer: str) -> float:
        return self.shape_oddness(text_shape(answer)) + 0.25 * (self.length not in (None, len(answer)))

    def shape_oddness(self, key: str) -> float:
        if key in self.shapes:
            return 0.0
        if not key:
            return 0.75
        return (
            0.15 + 0.25 * (skeleton(key) not in self.skeletons) + 0.35 * (not self.characters.issuperset(key))
        )


def gain(program: Program, examples: Sequence[Example]) -> float:
    """Return the bits saved by stating the program instead of the outputs. A repeated output says little."""
    outputs = {example.output for example in examples}
    spelled = sum(min(literal_bits(output), 60) + 2 for output in outputs) + len(examples) - len(outputs)
    return spelled - program.bits


class Committee:
    def __init__(
        self, programs: Sequence[Program], examples: Sequence[Example], sample: Sequence[Input]
    ) -> None:
        """The programs all fit `examples`, and their answers start with those on `sample`."""
        self.examples = examples
        self.likeness = Likeness([example.output for example in examples])
        # The rest of the column is evidence too: the intended program answers it, and in the usual form.
        scored = [(log2(p.weight) - self._misgiving(p.answers[: len(sample)]), p) for p in programs]
        scored.sort(key=lambda pair: -pair[0])
        weights = [2 ** (score - scored[0][0]) for score, _ in scored[:SEATS]]
        weights = [weight for weight in weights if weight >= LEAST_WEIGHT]
        self.weights = [weight / sum(weights) for weight in weights]
        self.programs = [program for _, program in scored[: len(weights)]]
        self.best = self.programs[0]
        self.kind = latest(term.kind for term in self.best.terms)
        self.gain = gain(self.best, examples)
        self.settled = self._settled(sample)

    def _misgiving(self, answers: Sequence[str | None]) -> float:
        bits = sum(FAILURE_BITS if a is None else ODDNESS_BITS * self.likeness.oddness(a) for a in answers)
        return bits / (len(answers) + 1)

    def _settled(self, sample: Sequence[Input]) -> set[str]:
        """Return the shapes on which the sample shows no dissent, where asking the best program is enough."""
        answers = zip(*(program.answers for program in self.programs), strict=True)
        seen = Counter(
            (shape(row), len(set(given)) == 1) for row, given in zip(sample, answers, strict=False)
        )
        return {key for (key, _), rows in seen.items() if rows >= SETTLED_ROWS and (key, False) not in seen}

    def vote(self, row: Input, key: str) -> Vote:
        """Choose the answer for a row whose shape is `key`."""
        if len(self.programs) == 1 or key in self.settled:
            answer = self.best.run(row)
            if answer is not None:
                return Vote(answer, 1.0, 0.0, 0)
        answers = [program.run(row) for program in self.programs]
        tally = self.tally(answers)
        if not tally:
            return UNANSWERED
        answer = max(tally, key=tally.__getitem__)
        silent = sum(weight for weight, given in zip(self.weights, answers, strict=True) if given is None)
        share = tally[answer] / sum(tally.values())
        return Vote(answer, round(share * 50) / 50, round(silent, 1), answers.index(answer))

    def tally(self, answers: Sequence[str | None]) -> dict[str, float]:
        tally: dict[str, float] = {}
        for answer, weight in zip(answers, self.weights, strict=True):
            if answer is not None:
                tally[answer] = tally.get(answer, 0.0) + weight
        if len(tally) > 1:
            for answer in tally:
                tally[answer] *= 2 ** (-2 * self.likeness.oddness(answer))
        return tally

    @property
    def words(self) -> str:
        return ", then ".join(term.words for term in self.best.terms)
