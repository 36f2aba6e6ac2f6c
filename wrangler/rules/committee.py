"""The rival programs that fit some examples, voting on each row."""

from collections.abc import Sequence
from itertools import repeat
from math import log2
from operator import eq, is_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.rules.evidence import distinct
from wrangler.rules.search import Program
from wrangler.rules.terms import Term, latest, literal_bits
from wrangler.shapes import skeleton, text_shape, text_shapes
from wrangler.task import Example, Input

MEMBERS = 8
MEMBER_BITS = 6.0
"""A program that is less likely than the best by more than this has no vote."""
RIVAL_BITS = 5.5
"""One calculation that is dearer than the best program by no more than this is a plain rival."""
CALCULATION_BITS = 17.0
FAILURE_BITS = 6.0
ODDNESS_BITS = 4.0

Texts = list[str | None]


class Votes(NamedTuple):
    """How a committee voted on each of some rows."""

    answers: Texts
    programs: NDArray[np.int_]
    """The likeliest program that gave the answer."""
    share: NDArray[np.float64]
    """The answer's share of the weight of the programs that answered."""
    silent: NDArray[np.float64]
    """The weight of the programs that gave no answer."""
    rival: NDArray[np.bool_]
    """Whether a plain rival gave another answer, in as usual a form."""
    splits: NDArray[np.int_]
    """A bit for each program that gave another answer."""
    seconds: dict[int, str]
    """The next likeliest answer, by position, where there is one."""
    pieces: dict[Term[str], Texts]
    """What each term wrote."""


class Likeness:
    """Judges how unlike the examples' outputs an answer is, from 0 to 1."""

    def __init__(self, outputs: Sequence[str]) -> None:
        self.shapes = {text_shape(output) for output in outputs}
        self.skeletons = set(map(skeleton, self.shapes))
        self.characters = set("".join(self.shapes))
        lengths = set(map(len, outputs))
        self.length = lengths.pop() if len(lengths) == 1 and len(outputs) > 1 else None

    def oddness(self, answer: str) -> float:
        return self.shape_oddness(text_shape(answer)) + 0.25 * (self.length not in (None, len(answer)))

    def oddnesses(self, answers: Sequence[str]) -> NDArray[np.float64]:
        keys, index = distinct(text_shapes(answers))
        found = np.array([self.shape_oddness(key) for key in keys])[index]
        if self.length is not None:
            found += 0.25 * (np.fromiter(map(len, answers), np.int_) != self.length)
        return found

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
    def __init__(self, programs: Sequence[Program], examples: Sequence[Example], sampled: int) -> None:
        """The programs all fit `examples`, and their first `sampled` answers are for rows of the column."""
        self.examples = examples
        self.likeness = Likeness([example.output for example in examples])
        # The rest of the column is evidence too: the intended program answers it, and in the usual form.
        misgivings = [self._misgiving(program.answers[:sampled]) for program in programs]
        # A weight sums a program's synonyms, which multiply with its terms, so its own price counts as much.
        ranked = sorted(
            (
                ((p.bits - log2(p.weight)) / 2 + more, p.bits + more, p)
                for p, more in zip(programs, misgivings, strict=True)
            ),
            key=lambda entry: entry[0],
        )
        least, price, _ = ranked[0]
        plain = [n for n, (_, bits, p) in enumerate(ranked) if bits <= price + RIVAL_BITS and _calculates(p)][
            :MEMBERS
        ]
        kept = [
            n
            for n, entry in enumerate(ranked)
            if n in plain or (n < MEMBERS and entry[0] <= least + MEMBER_BITS)
        ]
        weights = [2 ** (least - ranked[n][0]) for n in kept]
        self.programs = [ranked[n][2] for n in kept]
        self.weights = [weight / sum(weights) for weight in weights]
        self._plain = [number for number, n in enumerate(kept) if n in plain]
        self.best = self.programs[0]
        self.kind = latest(term.kind for term in self.best.terms)
        self.gain = gain(self.best, examples)

    def _misgiving(self, answers: Sequence[str | None]) -> float:
        bits = sum(FAILURE_BITS if a is None else ODDNESS_BITS * self.likeness.oddness(a) for a in answers)
        return bits / (len(answers) + 1)

    def vote(self, rows: Sequence[Input]) -> Votes:
        """Run every program on every row. A term that programs share runs once."""
        terms = dict.fromkeys(term for program in self.programs for term in program.terms)
        pieces = {term: list(map(term.run, rows)) for term in terms}
        given = [_joined([pieces[term] for term in program.terms]) for program in self.programs]
        size, first = len(rows), given[0]
        programs, splits = np.zeros((2, size), dtype=np.int_)
        disputed, rival = np.zeros((2, size), dtype=np.bool_)
        votes = Votes(first.copy(), programs, np.ones(size), np.zeros(size), rival, splits, {}, pieces)
        unanswered = _missing(first)
        for texts, weight in zip(given, self.weights, strict=True):
            silent = unanswered
            if texts != first:
                silent = _missing(texts)
                disputed |= ~(np.fromiter(map(eq, texts, first), np.bool_, size) | silent)
            votes.silent[silent] += weight
        for position in np.flatnonzero(disputed).tolist():
            answers = [texts[position] for texts in given]
            tally = self._tally(answers)
            answer, *others = sorted(tally, key=tally.__getitem__, reverse=True)
            votes.answers[position], votes.programs[position] = answer, answers.index(answer)
            if others:
                votes.share[position] = tally[answer] / sum(tally.values())
                votes.splits[position] = sum(1 << n for n, a in enumerate(answers) if a not in (None, answer))
                plain = [a for n in self._plain if (a := answers[n]) is not None and a != answer]
                plain = [a for a in plain if self.likeness.oddness(a) <= self.likeness.oddness(answer)]
                votes.rival[position], votes.seconds[position] = bool(plain), (plain or others)[0]
        return votes

    def answer(self, row: Input) -> str | None:
        """Return the answer of the likeliest program that has one."""
        return next((a for program in self.programs if (a := program.run(row)) is not None), None)

    def answers(self, row: Input) -> list[str]:
        """Return every answer that a program gives, likeliest first."""
        tally = self._tally([program.run(row) for program in self.programs])
        return sorted(tally, key=tally.__getitem__, reverse=True)

    def _tally(self, answers: Texts) -> dict[str, float]:
        tally: dict[str, float] = {}
        for answer, weight in zip(answers, self.weights, strict=True):
            if answer is not None:
                tally[answer] = tally.get(answer, 0.0) + weight
        if len(tally) > 1:
            for answer in tally:
                tally[answer] *= 2 ** (-2 * self.likeness.oddness(answer))
        return tally


def _calculates(program: Program) -> bool:
    """Tell whether a program is one short calculation, such as rounding or adding days, and fixed text."""
    terms = [term for term in program.terms if term.kind != "constant"]
    return len(terms) == 1 and terms[0].kind not in ("text", "table") and terms[0].price <= CALCULATION_BITS


def _missing(texts: Texts) -> NDArray[np.bool_]:
    return np.fromiter(map(is_, texts, repeat(None)), np.bool_, len(texts))


def _joined(pieces: list[Texts]) -> Texts:
    if len(pieces) == 1:
        return pieces[0]
    rows = zip(*pieces, strict=True)
    return [None if None in texts else "".join(texts) for texts in rows]  # type: ignore[arg-type]
