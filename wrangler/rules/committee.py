"""The rival programs that fit some examples, voting on each row."""

import re
from collections.abc import Sequence
from functools import cached_property
from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.rules.evidence import Objects, objects
from wrangler.rules.search import Program
from wrangler.rules.terms import Batch, latest, literal_bits
from wrangler.rules.twins import twinned
from wrangler.shapes import BETWEEN_CELLS, Positions, skeleton, text_shape, text_shapes
from wrangler.task import Example, Input

MEMBERS = 8
FRAME = 12
MEMBER_BITS = 6.0
"""A program that is less likely than the best by more than this has no vote."""
RIVAL_BITS = 5.5
"""One calculation that is dearer than the best program by no more than this is a plain rival."""
CALCULATION_BITS = 17.0
SLIGHT_WEIGHT = 0.05
"""The least likely programs, up to this weight in all, vote only where others disagree."""
CLOSE_VOTE = 2 / 3
FAILURE_BITS = 6.0
ODDNESS_BITS = 4.0
FREE_TRUST = 0.2
"""How far the outputs' form counts where an answer may well have any form."""

Texts = list[str | None]


class Votes(NamedTuple):
    """How a committee voted on each of some rows."""

    answers: Objects
    programs: Positions
    """The likeliest program that gave the answer."""
    share: NDArray[np.float64]
    """The answer's share of the weight of the programs that answered."""
    silent: NDArray[np.float64]
    """The weight of the programs that gave no answer."""
    rival: NDArray[np.bool_]
    """Whether the vote was close, or a plain rival gave another answer in as usual a form."""
    splits: Positions
    """A bit for each program that gave another answer."""
    seconds: dict[int, str]
    """The next likeliest answer, by position, where there is one."""
    batch: Batch
    shapes: list[str]
    shape_numbers: Positions
    """Where each row's shape stands in `shapes`."""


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
        keys, index = text_shapes(answers)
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
    def __init__(
        self,
        programs: Sequence[Program],
        examples: Sequence[Example],
        sample: Sequence[Input],
        kin: Sequence[Example] = (),
    ) -> None:
        """The programs fit `examples`, or all but one, and their first answers are for `sample`.

        `kin` are another branch's examples, whose programs differ from these only in fixed text.
        """
        self.kin, self.trust = kin, FREE_TRUST if _any_form(examples) else 1.0
        self.examples, self._sample = examples, sample
        self.likeness = Likeness([example.output for example in examples])
        # The rest of the column is evidence too: the intended program answers it, and in the usual form.
        misgivings = [self._misgiving(program.answers[: len(sample)]) for program in programs]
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
        self.gain = gain(self.best, [*examples, *kin])

    def _misgiving(self, answers: Sequence[str | None]) -> float:
        bits = sum(
            FAILURE_BITS if a is None else ODDNESS_BITS * self.trust * self.likeness.oddness(a)
            for a in answers
        )
        return bits / (len(answers) + 1)

    def vote(self, rows: Sequence[Input]) -> Votes:
        """Run the best program on every row, and hold a vote wherever a rival does not give its answer."""
        size, batch = len(rows), Batch(rows)
        answers = objects(self.best.run_on(batch))
        keys, index = text_shapes(list(map(BETWEEN_CELLS.join, rows)))
        disputed = np.equal(answers, None)
        for program, twinned_shapes in self._checked:
            at = np.flatnonzero(
                np.array([key not in twinned_shapes for key in keys], np.bool_)[index] & ~disputed
            )
            disputed[at] = objects(program.run_on(batch.part(at))) != answers[at]
        programs, splits = np.zeros((2, size), dtype=np.int_)
        rival = np.zeros(size, dtype=np.bool_)
        votes = Votes(answers, programs, np.ones(size), np.zeros(size), rival, splits, {}, batch, keys, index)
        at = np.flatnonzero(disputed)
        own = batch.part(at)
        given = zip(*(program.run_on(own) for program in self.programs), strict=True)
        for position, each in zip(at.tolist(), given, strict=True):
            self._count(votes, position, list(each))
        return votes

    def _count(self, votes: Votes, position: int, answers: Texts) -> None:
        if not (tally := self._tally(answers)):
            return
        answer, *others = sorted(tally, key=tally.__getitem__, reverse=True)
        votes.answers[position], votes.programs[position] = answer, answers.index(answer)
        votes.silent[position] = sum(
            w for w, given in zip(self.weights, answers, strict=True) if given is None
        )
        if others:
            votes.share[position] = tally[answer] / sum(tally.values())
            votes.splits[position] = sum(1 << n for n, a in enumerate(answers) if a not in (None, answer))
            plain = [a for n in self._plain if (a := answers[n]) is not None and a != answer]
            plain = [a for a in plain if self.likeness.oddness(a) <= self.likeness.oddness(answer)]
            plain += [a for n in self._backed if (a := answers[n]) is not None and a != answer]
            votes.rival[position] = bool(plain) or votes.share[position] < CLOSE_VOTE
            votes.seconds[position] = (plain or others)[0]

    @cached_property
    def _backed(self) -> list[int]:
        """The rivals that fit an example which the best program does not. One example disagrees with them."""
        given = [[program.run(example.input) for example in self.examples] for program in self.programs]
        return [number for number, answers in enumerate(given) if answers != given[0]]

    @cached_property
    def _checked(self) -> list[tuple[Program, set[str]]]:
        """The rivals that can call a vote, each with the shapes on which a twin stands for it."""
        numbers = [
            n
            for n in range(len(self.programs))
            if n in self._plain + self._backed or sum(self.weights[n:]) > SLIGHT_WEIGHT
        ]
        programs = [self.programs[number] for number in numbers]
        return list(zip(programs, twinned(programs, self._sample), strict=True))[1:]

    def answer(self, row: Input) -> str | None:
        """Return the answer of the likeliest program that has one."""
        return next((a for program in self.programs if (a := program.run(row)) is not None), None)

    def answers(self, row: Input) -> list[str]:
        """Return every answer that a program gives, likeliest first."""
        tally = self._tally([program.run(row) for program in self.programs])
        return sorted(tally, key=tally.__getitem__, reverse=True)

    def _tally(self, answers: Texts) -> dict[str, float]:
        tally: dict[str, float] = {}
        for answer, weight, program in zip(answers, self.weights, self.programs, strict=True):
            if answer is not None:
                # A dearer program that only cuts the answer short has learned no more than that form.
                clips = (
                    answer != answers[0]
                    and answer in (answers[0] or "")
                    and program.bits >= self.best.bits + 0.9
                )
                tally[answer] = tally.get(answer, 0.0) + weight * (self.trust**2 if clips else 1)
        if len(tally) > 1:
            for answer in tally:
                tally[answer] *= 2 ** (-2 * self.trust * self.likeness.oddness(answer))
        return tally


def _any_form(examples: Sequence[Example]) -> bool:
    """Tell whether outputs are plain phrases, or all that varies in a long fixed text, such as a URL."""
    frames = {" ".join(example.input).replace(example.output, "", 1) for example in examples}
    framed = len(examples) > 1 and len(frames) == 1 and len(frames.pop()) >= FRAME
    return framed or all(re.fullmatch("[Aa ]* [Aa ]*", text_shape(example.output)) for example in examples)


def _calculates(program: Program) -> bool:
    """Tell whether a program is one short calculation, such as rounding or adding days, and fixed text."""
    terms = [term for term in program.terms if term.kind != "constant"]
    return len(terms) == 1 and terms[0].kind not in ("text", "table") and terms[0].price <= CALCULATION_BITS
