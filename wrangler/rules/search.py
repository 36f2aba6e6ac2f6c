"""Finding the programs that write every given example: paths of terms through the outputs.

A state is how much of each output is written. Proposers offer terms that continue all the outputs at once.
Every limit is a count, so the result is the same on any machine.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import inf, log2
from operator import add
from typing import NamedTuple

from wrangler.rules.terms import Batch, Offer, Offsets, Proposer, Term, common_start, constant, offer, price
from wrangler.task import Input

EXPANSIONS = 70
EXPANSIONS_FOR_RIVALS = 25
MARGIN = 9.0
"""Programs this many bits dearer than the best are too unlikely to matter."""
BEAM = 16
TERMS_PER_STEP = 28
STEP_BITS = 1.0
SPLIT_BITS = 2.0

Answers = tuple[str | None, ...]
Lattice = dict[Offsets, dict[Offsets, list[list[Offer]]]]
"""From each state to each next one, every proposer's offers, cheapest first."""


class Program(NamedTuple):
    """Terms whose texts are joined. It stands for every program found that answers the same way."""

    terms: tuple[Term[str], ...]
    bits: float
    """The price of these terms."""
    weight: float
    """The summed prior of all the programs that it stands for."""
    answers: Answers

    def run(self, row: Input) -> str | None:
        answer = ""
        for term in self.terms:
            text = term.run(row)
            if text is None:
                return None
            answer += text
        return answer

    def pieces(self, batch: Batch) -> dict[Term[str], list[str | None]]:
        """Return what each term writes on the rows."""
        return {term: batch.values(term) for term in self.terms}

    def run_on(self, batch: Batch) -> list[str | None]:
        pieces = [batch.values(term) for term in self.terms]
        if len(pieces) == 1:
            return pieces[0]
        try:
            return list(map("".join, zip(*pieces, strict=True)))
        except TypeError:
            return [None if None in texts else "".join(texts) for texts in zip(*pieces, strict=True)]


def search(proposers: Sequence[Proposer], outputs: Sequence[str], rows: Sequence[Input]) -> list[Program]:
    """Return programs that write the outputs and differ on `rows`, likeliest first."""
    goal = tuple(map(len, outputs))
    if not any(goal):
        return [Program((constant(""),), 2.0, 0.25, ("",) * len(rows))]
    lattice, reached = _explore(proposers, outputs)
    return _programs(lattice, reached, outputs, rows) if goal in reached else []


def _explore(proposers: Sequence[Proposer], outputs: Sequence[str]) -> tuple[Lattice, dict[Offsets, float]]:
    start, goal = (0,) * len(outputs), tuple(map(len, outputs))
    proposers = [*proposers, partial(_constants, outputs)]
    lattice: Lattice = {}
    reached = {start: 0.0}
    queue = [(0.0, start)]
    # Until one program is known, progress counts as well as price; after that, only price.
    progress_bits, budget = 2.0 / len(outputs), EXPANSIONS
    while queue and len(lattice) < budget:
        _, state = heapq.heappop(queue)
        if state in lattice or state == goal or reached[state] > reached.get(goal, inf) + MARGIN - 3:
            continue
        steps = lattice[state] = {}
        for proposer in proposers:
            own: dict[Offsets, list[Offer]] = {}
            for offered in sorted(proposer(state), key=lambda offered: offered.bits):
                own.setdefault(offered.lengths, []).append(offered)
            for lengths, offers in own.items():
                steps.setdefault(tuple(map(add, state, lengths, strict=True)), []).append(offers)
        for following, families in steps.items():
            bits = reached[state] + _cheapest(families) + _toll(outputs, following)
            if bits < reached.get(following, inf):
                reached[following] = bits
                heapq.heappush(queue, (bits - progress_bits * sum(following), following))
        if progress_bits and goal in reached:
            progress_bits, budget = 0.0, len(lattice) + EXPANSIONS_FOR_RIVALS
            queue = sorted((reached[waiting], waiting) for _, waiting in queue)
    return lattice, reached


def _toll(outputs: Sequence[str], state: Offsets) -> float:
    """Return the price of ending a term here, which is higher in the middle of a word or number."""
    pairs = [
        output[at - 1 : at + 1] for output, at in zip(outputs, state, strict=True) if 0 < at < len(output)
    ]
    return STEP_BITS + SPLIT_BITS * any(
        pair.isdigit() or (pair.isalpha() and pair[1].islower()) for pair in pairs
    )


def _constants(outputs: Sequence[str], offsets: Offsets) -> Iterator[Offer]:
    common = common_start([output[at:] for output, at in zip(outputs, offsets, strict=True)])
    sizes = [size for size in range(1, len(common)) if size < 4 or not common[size - 1 : size + 1].isalpha()]
    for size in [*sizes[:20], *sizes[20:][-4:], len(common)] if common else ():
        yield offer([common[:size]] * len(outputs), constant(common[:size]))


def _programs(
    lattice: Lattice, reached: dict[Offsets, float], outputs: Sequence[str], rows: Sequence[Input]
) -> list[Program]:
    """Walk the paths that are near the best, merging programs that answer `rows` alike."""
    goal = tuple(map(len, outputs))
    order = sorted(lattice, key=sum)
    remaining = {goal: 0.0}
    for state in reversed(order):
        ahead = [
            _cheapest(families) + _toll(outputs, following) + remaining[following]
            for following, families in lattice[state].items()
            if following in remaining
        ]
        if ahead:
            remaining[state] = min(ahead)
    limit = remaining[order[0]] + MARGIN
    beams: dict[Offsets, dict[Answers, Program]] = {order[0]: {(): Program((), 0.0, 1.0, ("",) * len(rows))}}
    for state in order:
        beam = _likeliest(beams.pop(state, {}).values(), BEAM)
        for following, families in lattice[state].items() if beam else ():
            toll = _toll(outputs, following)
            spare = limit - min(reached[state], beam[0].bits) - toll - remaining.get(following, inf)
            for step in _steps(families, spare, rows):
                for program in beam:
                    if step.bits - log2(program.weight / beam[0].weight) <= spare + 2:
                        _merge(beams.setdefault(following, {}), _extended(program, step, toll))
    return _likeliest(beams.get(goal, {}).values(), 3 * BEAM)


def _cheapest(families: list[list[Offer]]) -> float:
    return min(offers[0].bits for offers in families)


def _steps(families: list[list[Offer]], spare: float, rows: Sequence[Input]) -> list[Program]:
    """Return the affordable terms as one-term programs, merged where they answer alike.

    Each family has its own allowance, or the many ways to cut a text would crowd out the one way to round it.
    """
    steps: dict[Answers, Program] = {}
    for offers in families:
        affordable = [offered for offered in offers[:TERMS_PER_STEP] if offered.bits <= spare]
        priced = [(term.price, term) for offered in affordable for term in offered.terms()]
        for bits, term in sorted(priced, key=lambda pair: pair[0])[:TERMS_PER_STEP]:
            if bits <= spare:
                _merge(steps, Program((term,), bits, 2**-bits, tuple(map(term.run, rows))))
    return list(steps.values())


def _extended(program: Program, step: Program, toll: float) -> Program:
    terms = program.terms + step.terms
    added = price(terms) - price(program.terms) + toll
    if program.terms and program.terms[-1].kind == step.terms[0].kind == "constant":
        added += MARGIN
    pairs = zip(program.answers, step.answers, strict=True)
    answers = tuple([None if head is None or tail is None else head + tail for head, tail in pairs])
    weight = program.weight * step.weight * 2 ** (step.bits - added)
    return Program(terms, program.bits + added, max(weight, 1e-300), answers)


def _merge(programs: dict[Answers, Program], new: Program) -> None:
    old = programs.get(new.answers)
    if old is None:
        programs[new.answers] = new
    else:
        programs[new.answers] = (new if new.bits < old.bits else old)._replace(weight=old.weight + new.weight)


def _likeliest(programs: Iterable[Program], limit: int) -> list[Program]:
    return sorted(programs, key=lambda program: -program.weight)[:limit]
