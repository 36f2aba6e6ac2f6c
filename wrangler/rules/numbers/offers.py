"""Offers of numbers: something read from the row, perhaps calculated on, and written in a style."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice

from wrangler.rules.numbers.arithmetic import Numbers, calculations
from wrangler.rules.numbers.checksums import check_digits
from wrangler.rules.numbers.choices import choices
from wrangler.rules.numbers.durations import written_durations
from wrangler.rules.numbers.forms import other_forms
from wrangler.rules.numbers.formulas import (
    bracketed,
    formulas,
    in_floating_point,
    reread,
    summaries,
    weighted_sums,
)
from wrangler.rules.numbers.writing import ALL, Style, Written, significant_digits, written
from wrangler.rules.terms import Offer, Offsets, Term, by_values, cells, values
from wrangler.rules.text.patterns import NUMBER
from wrangler.task import Input

READINGS = 32
PLAIN_READINGS = 6
OPERANDS = 8
FORMS = 4
ALTERNATIVES = 4
CALCULATIONS = 10
CALCULATED_GOALS = 10
"""After this many different numbers in the outputs, further ones are only copied."""
WRITING_BITS = 2.0


class NumberOffers:
    def __init__(
        self, rows: Sequence[Input], outputs: Sequence[str], numbers: Iterable[Term[Decimal]]
    ) -> None:
        self.rows, self.outputs = rows, outputs
        self.readings = dict(list(by_values(numbers, rows).items())[:READINGS])
        self._offered: dict[tuple[tuple[str, ...], Numbers], list[Offer]] = {}

    @cached_property
    def operands(self) -> dict[Numbers, Term[Decimal]]:
        """The numbers as they stand in the row."""
        plain = {xs: terms[0] for xs, terms in self.readings.items() if terms[0].anchors == {NUMBER}}
        return dict(list(plain.items())[:OPERANDS])

    @cached_property
    def combined(self) -> dict[Numbers, list[Term[Decimal]]]:
        operands, width = list(self.operands.values()), len(self.rows[0])
        if len(self.rows) == 1:  # some formula of many numbers would fit by chance
            operands = operands[:3]
        if width == 1:
            return by_values(formulas(operands[:4], width), self.rows)
        found = [*formulas(operands, width), *summaries(operands, width)]
        if any(re.search(r"[^\W\d]", cell) for cell in self.rows[0]):
            found += reread([self.readings[xs][:ALTERNATIVES] for xs in list(self.operands)[:2]])
        return by_values(found, self.rows)

    def forms(self, wide: bool) -> Iterator[Term[str]]:
        """Yield the numbers as words, numerals, labels and the like, which are then offered as text."""
        for terms in list(self.readings.values())[:FORMS]:
            yield from other_forms(terms[0], self.outputs, wide)
        for index, cell in enumerate(cells(len(self.rows[0]))):
            yield from check_digits(cell, [row[index] for row in self.rows], self.outputs)
        operands, width = list(self.operands.values()), len(self.rows[0])
        spans = [
            term
            for terms in self.readings.values()
            for term in terms[:1]
            if term.kind == "calendar arithmetic"
        ]
        for number in operands[:1]:
            yield from written_durations(number, self.outputs, ["second", "minute", "hour"])
        for number in spans[:2]:  # the likeliest spans are the days one way and the other
            words = number.words.replace("the days from", "the time from")
            yield from written_durations(replace(number, words=words), self.outputs, ["day"])
        if wide:
            # One number a cell, or the two of a score: among more, some pair would fit by chance.
            compared = operands[: min(width, 5)] if width > 1 else operands[: 2 if len(operands) == 2 else 1]
            yield from choices(compared, spans[:1], self.rows, self.outputs)

    def __call__(self, offsets: Offsets) -> Iterator[Offer]:
        pairs = list(zip(self.outputs, offsets, strict=True))
        if any(output[max(at - 1, 0) : at].isdigit() for output, at in pairs):
            return
        for goal in written(
            [output[at : at + 80] for output, at in pairs], self.outputs[0][: offsets[0]].endswith(":")
        ):
            key = (goal.texts, goal.values)
            if key not in self._offered:
                self._offered[key] = list(self._offers(goal))
            yield from self._offered[key]

    def _numbers(self, goal: Written) -> Iterator[Term[Decimal]]:
        """Yield the terms that come near the goal. A number that is in the row needs no calculation."""
        copies = self.readings.get(goal.values, [])
        yield from copies[:ALTERNATIVES]
        repeated = len(goal.values) > 1 and len(set(goal.values)) == 1
        if (copies and copies[0].kind == "number") or repeated or len(self._offered) >= CALCULATED_GOALS:
            # Even so, 12 may be 12.31 rounded, and not the digits before its point.
            for xs, term in self.operands.items():
                if xs != goal.values and goal.near(xs):
                    yield term
            return
        # One example is a step away from any number, so only the likeliest readings are worth trying.
        lone = len(self.rows) == 1
        for rank, (xs, terms) in enumerate(islice(self.readings.items(), PLAIN_READINGS if lone else None)):
            if xs != goal.values:
                yield from calculations(terms[:ALTERNATIVES], xs, goal, rank < PLAIN_READINGS // (1 + lone))
        for xs, terms in [*self.combined.items(), *self._fitted(goal).items()]:
            if _reachable(xs, goal):
                inner = {bracketed(term): term for term in terms[: 2 * ALTERNATIVES]}
                yield from (
                    inner.get(found, found) for found in calculations(list(inner), xs, goal, plain=False)
                )

    def _fitted(self, goal: Written) -> dict[Numbers, list[Term[Decimal]]]:
        """Return the formulas that only this goal calls for."""
        operands = list(self.operands.values())
        if len(operands) < 2:
            return {}
        found = list(weighted_sums(operands, list(self.operands), goal.values))
        if significant_digits(goal.values) > 15:
            found += in_floating_point(operands)
        return by_values(found, self.rows)

    def _offers(self, goal: Written) -> Iterator[Offer]:
        lengths = tuple(map(len, goal.texts))
        fitting: dict[str, list[tuple[Style, float]]] = {}
        kept = 0
        for number in sorted(self._numbers(goal), key=lambda term: term.price)[: 6 * CALCULATIONS]:
            results = values(number, self.rows)
            if results is None:
                continue
            # Keyed by text, since 2.0 equals 2.00 but is not always written alike.
            if (key := str(results)) not in fitting:
                styles = [pair for pair in goal.styles if _writes(pair[0], results, goal.texts)]
                if _writes(Style(), results, goal.texts):
                    # No example shows any rounding, so a style that rounds is only a guess.
                    styles = [
                        (style, bits + 2.5 * (style.most is not None and style.most < ALL))
                        for style, bits in styles
                    ]
                fitting[key] = sorted(styles, key=lambda pair: pair[1])[:8]
            for style, bits in fitting[key]:
                yield Offer(
                    lengths, number.price + WRITING_BITS + bits, partial(_styled, number, style, bits)
                )
            kept += bool(fitting[key])
            if kept > 2 * CALCULATIONS:
                return


def _reachable(xs: Numbers, goal: Written) -> bool:
    """Tell quickly whether one factor or one offset could take the first and last numbers to the goal.

    Some offset always does for one example, which therefore gets only the number and its percentage.
    """
    (x, to_x), (y, to_y), slack = (xs[0], xs[-1]), (goal.values[0], goal.values[-1]), 2 * max(goal.slack)
    if len(xs) == 1:
        return any(abs(x * factor - y) < slack for factor in (1, 100))
    return abs(y - x - to_y + to_x) <= slack or abs(y * to_x - x * to_y) <= slack * (abs(x) + abs(to_x))


def _writes(style: Style, numbers: Numbers, texts: Sequence[str]) -> bool:
    return all(style.write(number) == text for number, text in zip(numbers, texts, strict=True))


def _styled(number: Term[Decimal], style: Style, bits: float) -> list[Term[str]]:
    written_out = number.then(style.write, style.words(), 0.5, "number")
    return [written_out.sharing(str(style), bits + WRITING_BITS - 0.5)]
