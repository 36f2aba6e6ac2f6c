"""Dividing the examples among as few committees as explain them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from wrangler.rules.column import Column
from wrangler.rules.committee import Committee, gain
from wrangler.rules.hidden import Norms
from wrangler.rules.language import programs_for
from wrangler.rules.search import Program
from wrangler.rules.terms import price
from wrangler.shapes import group_by_shape, shape, varied
from wrangler.task import Example

SEEDS = 5
"""A search fits this many examples at first; the others check what it finds."""
SEARCHES = 28
SEARCHED_CHARACTERS = 60_000
CORRECTIONS = 4
BRANCHES = 12
BRANCH_BITS = 8.0
CONTORTED_BITS = 28.0


class _Fit:
    """Programs that fit the same examples."""

    def __init__(self, seeds: list[Example], programs: list[Program], fitted: list[Example]) -> None:
        self.seeds, self.programs, self.fitted = seeds, programs, fitted
        cheapest = min(programs, key=lambda program: program.bits)
        self.gain = gain(cheapest, fitted)
        self.bits = price([term for term in cheapest.terms if term.kind != "constant"])


class Cover:
    def __init__(self, weights: Mapping[Example, float], column: Column) -> None:
        self.weights, self.column = weights, column
        examples = list(weights)
        checked = [examples[position].input for position in varied([e.input for e in examples], 24)]
        self.rows = [*column.sample, *column.probes, *checked]
        self.searched: dict[frozenset[Example], list[Program]] = {}
        self.characters = 0

    def committees(self) -> list[Committee]:
        """Return a committee for each branch, widest first. Examples that none fits are exceptions."""
        fits: list[_Fit] = []
        left = list(self.weights)
        while left and len(fits) < BRANCHES and (fit := self._widest(left)):
            fits.append(fit)
            fitted = set(fit.fitted)
            left = [example for example in left if example not in fitted]
        found = [Committee(fit.programs, fit.fitted, len(self.column.sample)) for fit in fits]
        return [committee for committee in found if self._real(committee, found[0])]

    def narrowed(self, committees: Sequence[Committee], kept: Mapping[Example, float]) -> list[Committee]:
        """Return the committees that some of the examples would have chosen, of the programs found."""
        found = []
        for committee in committees:
            if fitted := [example for example in committee.examples if example in kept]:
                programs = [
                    program
                    for programs in self.searched.values()
                    for program in programs
                    if all(program.run(example.input) == example.output for example in fitted)
                ]
                found.append(Committee(programs, fitted, len(self.column.sample)))
        return [committee for committee in found if self._real(committee, found[0])]

    def _real(self, committee: Committee, main: Committee) -> bool:
        """A branch that only repeats its one example is an exception, not a case."""
        weight = sum(self.weights[example] for example in committee.examples)
        if weight != 1 or len(self.weights) == 1:
            return weight >= 1
        (example,) = committee.examples
        if committee is not main and not _stands_out(example, main):
            return False
        return committee.gain > 0 or not example.output

    def _widest(self, pool: list[Example]) -> _Fit | None:
        best: _Fit | None = None
        for depth, tier in enumerate(self._seedings(pool)):
            for seeds in tier:
                fit = self._fit(seeds, pool)
                if fit and (best is None or _worth(fit) > _worth(best)):
                    best = fit
                if best and len(best.fitted) >= max(len(pool) - 1, len(seeds)) and _plain(best):
                    break
            if best and (_convincing(best) if depth else _plain(best)):
                break
        return best and self._corrected(best, pool)

    def _seedings(self, pool: list[Example]) -> Iterator[list[list[Example]]]:
        """Yield tiers of example sets to search on: all, all but one, those that look alike, single ones."""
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
            if wider and _worth(wider) > _worth(fit):
                fit = wider
        return fit

    def _fit(self, seeds: list[Example], pool: list[Example]) -> _Fit | None:
        key = frozenset(seeds)
        if key not in self.searched:
            if len(self.searched) >= SEARCHES or self.characters > SEARCHED_CHARACTERS:
                return None
            self.characters += sum(len(text) for seed in seeds for text in (*seed.input, seed.output))
            self.searched[key] = programs_for(seeds, self.column, self.rows)
        by_fitted: dict[tuple[Example, ...], list[Program]] = {}
        for program in self.searched[key][: 48 if len(pool) < 100 else 12]:
            fitted = tuple(example for example in pool if program.run(example.input) == example.output)
            if fitted:
                by_fitted.setdefault(fitted, []).append(program)
        fits = [_Fit(seeds, programs, list(fitted)) for fitted, programs in by_fitted.items()]
        return max(fits, key=_worth, default=None)


def _stands_out(example: Example, main: Committee) -> bool:
    """Tell whether something in a row could be why it is treated unlike the committee's examples."""
    return (
        main.best.run(example.input) is None
        or shape(example.input) not in {shape(other.input) for other in main.examples}
        or bool(Norms(main.best, main.examples).differences(example.input))
    )


def _worth(fit: _Fit) -> float:
    """Each example left over needs a branch of its own, so fitting it is worth more than its bits."""
    return fit.gain + BRANCH_BITS * len(fit.fitted)


def _convincing(fit: _Fit) -> bool:
    """A long program must save more, since it has more ways to fit by accident."""
    return fit.gain > max(-3, fit.bits / 2 - 12)


def _plain(fit: _Fit) -> bool:
    """Tell whether a fit convinces and is too short to be bent around a typo."""
    return _convincing(fit) and (fit.bits < CONTORTED_BITS or len(fit.fitted) < 4)
