"""The rival programs that fit some examples, voting on each row."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from wrangler.rules.search import Program
from wrangler.rules.terms import latest, literal_bits
from wrangler.shapes import group_by_shape, shape, skeleton, text_shape
from wrangler.task import Example, Input

SEATS = 8
LEAST_WEIGHT = 0.008
FAILURE_BITS = 6.0
ODDNESS_BITS = 4.0
BLOC_ROWS = 5


class Seat(NamedTuple):
    number: int
    program: Program
    weight: float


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
        self.programs = [program for _, program in scored[: len(weights)]]
        self._seats = [Seat(n, self.programs[n], weight / sum(weights)) for n, weight in enumerate(weights)]
        self.best = self.programs[0]
        self.kind = latest(term.kind for term in self.best.terms)
        self.gain = gain(self.best, examples)
        self._blocs = self._find_blocs(sample)

    def _misgiving(self, answers: Sequence[str | None]) -> float:
        bits = sum(FAILURE_BITS if a is None else ODDNESS_BITS * self.likeness.oddness(a) for a in answers)
        return bits / (len(answers) + 1)

    def _find_blocs(self, sample: Sequence[Input]) -> dict[str, list[Seat]]:
        """On a shape that the sample shows often, programs that never differ vote as one, to save time."""
        found = {}
        for positions in group_by_shape(sample):
            if len(positions) < BLOC_ROWS:
                continue
            blocs: dict[tuple[str | None, ...], Seat] = {}
            for seat in self._seats:
                answers = tuple(seat.program.answers[position] for position in positions)
                leader = blocs.get(answers, seat._replace(weight=0))
                blocs[answers] = leader._replace(weight=leader.weight + seat.weight)
            found[shape(sample[positions[0]])] = list(blocs.values())
        return found

    def vote(self, row: Input, key: str) -> Vote:
        """Choose the answer for a row whose shape is `key`."""
        seats = self._blocs.get(key, self._seats)
        answers = [seat.program.run(row) for seat in seats]
        if answers[0] is None and seats is not self._seats:
            seats, answers = self._seats, [program.run(row) for program in self.programs]
        if answers[0] is not None and answers.count(answers[0]) == len(answers):
            return Vote(answers[0], 1.0, 0.0, 0)
        tally = self._tally(answers, seats)
        if not tally:
            return UNANSWERED
        answer = max(tally, key=tally.__getitem__)
        silent = sum(seat.weight for seat, given in zip(seats, answers, strict=True) if given is None)
        share = tally[answer] / sum(tally.values())
        return Vote(answer, round(share * 50) / 50, round(silent, 1), seats[answers.index(answer)].number)

    def answers(self, row: Input) -> list[str]:
        """Return every answer that a program gives, likeliest first."""
        tally = self._tally([program.run(row) for program in self.programs], self._seats)
        return sorted(tally, key=lambda answer: -tally[answer])

    def _tally(self, answers: Sequence[str | None], seats: Sequence[Seat]) -> dict[str, float]:
        tally: dict[str, float] = {}
        for answer, seat in zip(answers, seats, strict=True):
            if answer is not None:
                tally[answer] = tally.get(answer, 0.0) + seat.weight
        if len(tally) > 1:
            for answer in tally:
                tally[answer] *= 2 ** (-2 * self.likeness.oddness(answer))
        return tally

    @property
    def words(self) -> str:
        return ", then ".join(term.words for term in self.best.terms)
