"""Dividing the examples among as few committees as explain them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from wrangler.rules.column import Column
from wrangler.rules.committee import Committee, gain
from wrangler.rules.hidden import CLEAR, PLAIN, norms, plainest
from wrangler.rules.language import programs_for
from wrangler.rules.search import Program
from wrangler.rules.terms import Term, price
from wrangler.shapes import group_by_shape, shape, varied
from wrangler.task import Example

SEEDS = 5
"""A search fits this many examples at first; the others check what it finds."""
WORK = 7_000
"""No search starts once this much is done, as `_work` counts it."""
LABEL_WORK = 1_500
"""The same where the answers come from a list, which learners do better."""
CORRECTIONS = 4
BRANCHES = 12
BRANCH_BITS = 8.0
CONTORTED_BITS = 28.0


class _Fit:
    """Programs that fit the same examples."""

    def __init__(
        self, seeds: list[Example], programs: list[Program], fitted: Mapping[Example, float]
    ) -> None:
        self.seeds, self.programs, self.fitted = seeds, programs, list(fitted)
        self.weight = sum(fitted.values())
        cheapest = min(programs, key=lambda program: program.bits)
        self.gain = gain(cheapest, self.fitted)
        self.bits = price([term for term in cheapest.terms if term.kind != "constant"])
        # Each example left over needs a branch of its own, so fitting it is worth more than its bits.
        self.worth = (
            (self.gain + cheapest.bits) * self.weight / len(fitted)
            - cheapest.bits
            + BRANCH_BITS * self.weight
        )


class Cover:
    def __init__(self, weights: Mapping[Example, float], column: Column, work: int) -> None:
        self.weights, self.column, self._work_left = weights, column, work
        inputs = [example.input for example in weights]
        self._rows = [*column.sample, *column.probes, *(inputs[position] for position in varied(inputs, 24))]
        self._searched: dict[frozenset[Example], list[Program]] = {}
        self._fitted: dict[tuple[Term[str], ...], set[Example]] = {}
        self._fits: list[_Fit] = []
        left = list(weights)
        while left and len(self._fits) < BRANCHES and (fit := self._widest(left)):
            self._fits.append(fit)
            fitted = set(fit.fitted)
            left = [example for example in left if example not in fitted]
        if self._fits:
            self._fits[0].programs = self._fits[0].programs + self._alternatives(self._fits[0])
        self.seeds = {seed for fit in self._fits for seed in fit.seeds}
        """The examples that the programs were made to fit."""

    def committees(self) -> list[Committee]:
        """Return a committee for each branch, widest first. Examples that none fits are exceptions."""
        return self._committees(self._fits)

    def without(self, examples: Collection[Example]) -> list[Committee]:
        """Return the committees that the other examples would have chosen, of the programs found."""
        found = {program.answers: program for programs in self._searched.values() for program in programs}
        fits = []
        for fit in self._fits:
            if kept := {example: self.weights[example] for example in fit.fitted if example not in examples}:
                programs = found | {program.answers: program for program in fit.programs}
                fitting = [p for p in programs.values() if self._fits_of(p).issuperset(kept)]
                if _convincing(narrowed := _Fit(fit.seeds, fitting, kept)):
                    fits.append(narrowed)
        return self._committees(fits)

    def _committees(self, fits: Sequence[_Fit]) -> list[Committee]:
        found: list[Committee] = []
        for fit in sorted(fits, key=lambda fit: -fit.weight):
            typed = sum(self.weights[example] == 1 for example in fit.fitted)
            if found and fit.weight >= 1 and (programs := _variants(fit, found[0])):
                found.append(Committee(programs, fit.fitted, self.column.sample, found[0].examples))
            elif typed > 1 or len(self.weights) == 1 or _is_case(fit, found):
                found.append(Committee(fit.programs, fit.fitted, self.column.sample))
        return found

    def _alternatives(self, fit: _Fit) -> list[Program]:
        """Return rival programs that fit the lone misfit in place of one other example."""
        left = self.weights.keys() - fit.fitted
        if len(left) != 1 or len(fit.seeds) < 4:
            return []
        # One of the pairs lacks the example that disagrees with the misfit.
        others = [self._fit([*left, *pair], list(self.weights)) for pair in (fit.seeds[:2], fit.seeds[2:4])]
        return next((other.programs for other in others if other and other.weight >= fit.weight), [])

    def _widest(self, pool: list[Example]) -> _Fit | None:
        best: _Fit | None = None
        for depth, tier in enumerate(self._seedings(pool)):
            for seeds in tier:
                fit = self._fit(seeds, pool)
                if fit and (best is None or fit.worth > best.worth):
                    best = fit
                if best and len(best.fitted) >= max(len(pool) - 1, len(seeds)) and _plain(best):
                    break
            if best and (_convincing(best) if depth else _plain(best)):
                break
        return best and self._corrected(best, pool)

    def _seedings(self, pool: list[Example]) -> Iterator[list[list[Example]]]:
        """Yield tiers of example sets to search on: all, all but one, those that look alike, single ones."""
        pool = [example for example in pool if self.weights[example] == 1] or pool
        inputs = [example.input for example in pool]
        seeds = [pool[position] for position in varied(inputs, SEEDS)]
        yield [seeds]
        if len(seeds) > 2:
            yield [list(subset) for subset in combinations(seeds, len(seeds) - 1)]
        same_output: dict[str, list[Example]] = {}
        for example in pool:
            same_output.setdefault(example.output, []).append(example)
        alike = [[pool[position] for position in group] for group in group_by_shape(inputs)[:3]]
        alike.append(max(same_output.values(), key=len))
        if len(seeds) > 3:
            pairs = [seeds[:2], seeds[2:4], seeds[1:3], seeds[-2:]]
            yield [group[:3] for group in alike if len(group) > 1] + pairs
        yield [[seed] for seed in seeds[:2]]

    def _corrected(self, fit: _Fit, pool: list[Example]) -> _Fit:
        """Search again with examples that the fit gets wrong, and keep what explains more."""
        tried: set[Example] = set()
        for _ in range(CORRECTIONS):
            settled = tried.union(fit.fitted)
            wrong = [example for example in pool if example not in settled]
            if not wrong:
                break
            example = wrong[group_by_shape(example.input for example in wrong)[0][0]]
            tried.add(example)
            wider = self._fit([*fit.seeds, example], pool)
            if wider and wider.worth > fit.worth:
                fit = wider
        return fit

    def _fit(self, seeds: list[Example], pool: list[Example]) -> _Fit | None:
        key = frozenset(seeds)
        if key not in self._searched:
            if self._work_left <= 0:
                return None
            self._work_left -= _work(seeds)
            self._searched[key] = programs_for(seeds, self.column, self._rows)[
                : 48 if len(self.weights) < 100 else 12
            ]
        by_fitted: dict[tuple[Example, ...], list[Program]] = {}
        for program in self._searched[key]:
            if fitted := tuple(filter(self._fits_of(program).__contains__, pool)):
                by_fitted.setdefault(fitted, []).append(program)
        fits = [
            _Fit(seeds, programs, {e: self.weights[e] for e in fitted})
            for fitted, programs in by_fitted.items()
        ]
        return max(fits, key=lambda fit: fit.worth, default=None)

    def _fits_of(self, program: Program) -> set[Example]:
        if program.terms not in self._fitted:
            self._fitted[program.terms] = {e for e in self.weights if program.run(e.input) == e.output}
        return self._fitted[program.terms]


def _variants(fit: _Fit, main: Committee) -> list[Program]:
    """Return the fit's programs that are the main ones with other fixed text, if a unit or sign is why."""

    def varying(program: Program) -> tuple[str, ...]:
        return tuple(term.words for term in program.terms if term.kind != "constant")

    known = set(map(varying, main.programs)) - {()}
    programs = [program for program in fit.programs if varying(program) in known]
    if not programs or len(main.examples) < 3:
        return []
    cells = norms(main.best, [example.input for example in main.examples])
    differences = [plainest(cells, example.input) for example in fit.fitted]
    return programs if all(found and found.level == PLAIN for found in differences) else []


def _is_case(fit: _Fit, wider: Sequence[Committee]) -> bool:
    """Tell a case that one typed example shows, or only taught rows, from an exception.

    Its program must do more than repeat its examples, and a row must show a reason to treat it apart.
    """
    example = fit.fitted[0]
    if fit.weight < 1 or (fit.gain <= 0 and example.output):
        return False
    if not wider or wider[0].best.run(example.input) is None:
        return True
    rows = [other.input for other in wider[0].examples]
    difference = plainest(norms(wider[0].best, rows), example.input)
    return shape(example.input) not in set(map(shape, rows)) or bool(difference and difference.level >= CLEAR)


def _work(seeds: Sequence[Example]) -> int:
    """A search looks through the inputs at each place in the outputs, so an output's length counts most."""
    return 150 + sum(min(sum(map(len, seed.input)), 400) + 6 * min(len(seed.output), 60) for seed in seeds)


def _convincing(fit: _Fit) -> bool:
    """A long program must save more, since it has more ways to fit by accident."""
    return fit.gain > max(-3, fit.bits / 2 - 12)


def _plain(fit: _Fit) -> bool:
    """Tell whether a fit convinces and is too short to be bent around a typo."""
    return _convincing(fit) and (fit.bits < CONTORTED_BITS or len(fit.fitted) < 4)
