"""Offers of numbers: something read from the row, perhaps calculated on, and written in a style."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from wrangler.rules.numbers.arithmetic import Numbers, calculations, combinations
from wrangler.rules.numbers.writing import Style, Written, other_forms, written
from wrangler.rules.terms import Offer, Offsets, Term, by_values, values
from wrangler.task import Input

READINGS = 24
PLAIN_READINGS = 8
OPERANDS = 4
ALTERNATIVES = 4
WRITING_BITS = 2.0


class NumberOffers:
    def __init__(
        self, rows: Sequence[Input], outputs: Sequence[str], numbers: Iterable[Term[Decimal]]
    ) -> None:
        self.rows, self.outputs = rows, outputs
        self.readings = list(by_values(numbers, rows).items())[:READINGS]
        operands = [terms[0] for _, terms in self.readings if terms[0].kind == "number"][:OPERANDS]
        self.combined = list(by_values(combinations(operands), rows).items())

    def forms(self, wide: bool) -> Iterator[Term[str]]:
        """Yield the numbers as words, numerals and the like, which are then offered as text."""
        for _, terms in self.readings[:OPERANDS]:
            yield from other_forms(terms[0], self.outputs, wide)

    def __call__(self, offsets: Offsets) -> Iterator[Offer]:
        pairs = list(zip(self.outputs, offsets, strict=True))
        if any(output[max(at - 1, 0) : at].isdigit() for output, at in pairs):
            return
        for goal in written([output[at : at + 80] for output, at in pairs]):
            for rank, (xs, terms) in enumerate(self.readings):
                yield from self._offers(xs, terms[:ALTERNATIVES], goal, rank < PLAIN_READINGS)
            for xs, terms in self.combined:
                yield from self._offers(xs, terms[:1], goal, plain=False)

    def _offers(self, xs: Numbers, terms: list[Term[Decimal]], goal: Written, plain: bool) -> Iterator[Offer]:
        for term in terms:
            found = list(calculations(term, xs, goal, plain))
            if not found:
                return
            for number in found:
                results = values(number, self.rows) or ()
                styles = [
                    (style, bits)
                    for style, bits in goal.styles
                    if all(
                        style.write(result) == text for result, text in zip(results, goal.texts, strict=True)
                    )
                ]
                for style, bits in sorted(styles, key=lambda pair: pair[1])[:8]:
                    lengths = tuple(map(len, goal.texts))
                    yield Offer(
                        lengths, number.price + WRITING_BITS + bits, partial(_styled, number, style, bits)
                    )


def _styled(number: Term[Decimal], style: Style, bits: float) -> list[Term[str]]:
    return [
        number.then(style.write, style.words(), 0.5, "number").sharing(str(style), bits + WRITING_BITS - 0.5)
    ]
