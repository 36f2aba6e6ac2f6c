"""Offers of dates: a moment read from the row, perhaps moved, and written in a layout."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from operator import sub

from wrangler.rules.dates.codes import from_epochs
from wrangler.rules.dates.moves import clock_moves, fixed_moves, shifts
from wrangler.rules.dates.parsing import Moment
from wrangler.rules.dates.spans import measurements
from wrangler.rules.dates.writing import Layout, Rendered, fields_for, layouts, render
from wrangler.rules.terms import Offer, Offsets, Term, by_values, latest, quoted
from wrangler.task import Input

READINGS = 10
MOVED_READINGS = 4
ALTERNATIVES = 8

Moments = tuple[Moment, ...]


class DateOffers:
    def __init__(
        self,
        rows: Sequence[Input],
        outputs: Sequence[str],
        moments: Iterable[Term[Moment]],
        counts: Sequence[Term[Decimal]],
        wide: bool,
    ) -> None:
        """`counts` are numbers in the rows that could be added to a moment."""
        self.rows, self.outputs, self.wide = rows, outputs, wide
        self.readings = list(by_values(moments, rows).items())[:READINGS]
        self.readings += self._grouped(from_epochs(rows, outputs) if wide else ())[:MOVED_READINGS]
        self.fields = fields_for(outputs, wide) if self.readings else []
        # A moved date is written as a date, or as an hour: never as an amount.
        self.amounts = all(re.fullmatch(r"-\d+|\d{5}|-?\d+\.(?:\d|\d{3,})", output) for output in outputs)
        self.moved = self._grouped(
            move
            for found, term in self._movable()
            for move in (fixed_moves(term, found, counts, len(rows[0])) if wide and not self.amounts else ())
        )
        self._rendered: dict[Moments, Rendered] = {}

    def _movable(self) -> list[tuple[Moments, Term[Moment]]]:
        return [(found, term) for found, terms in self.readings[:MOVED_READINGS] for term in terms[:2]]

    def _grouped(self, terms: Iterable[Term[Moment]]) -> list[tuple[Moments, list[Term[Moment]]]]:
        return list(by_values(terms, self.rows).items())

    def numbers(self) -> Iterator[Term[Decimal]]:
        return measurements(
            [terms[:2] for _, terms in self.readings[:MOVED_READINGS]], self.rows, self.outputs
        )

    def __call__(self, offsets: Offsets) -> Iterator[Offer]:
        pairs = list(zip(self.outputs, offsets, strict=True))
        rests = [output[at : at + 40] for output, at in pairs]
        if not self.readings or not all(rest[:1].isalnum() for rest in rests):
            return
        groups = list(self.readings)
        if not self.amounts and not any(output[max(at - 1, 0) : at].isdigit() for output, at in pairs):
            groups += self.moved + self._grouped(
                move
                for found, term in self._movable()
                for move in (*shifts(term, found, rests), *clock_moves(term, found, rests))
            )
        for moments, terms in groups:
            if moments not in self._rendered:
                self._rendered[moments] = render(self.fields, moments, self.outputs)
            for end, layout in layouts(self._rendered[moments], self.outputs, offsets):
                lengths = tuple(map(sub, end, offsets, strict=True))
                yield Offer(lengths, terms[0].price + layout.bits, partial(_laid_out, terms, layout))


def _laid_out(terms: list[Term[Moment]], layout: Layout) -> list[Term[str]]:
    write, words = layout.writer(), f"{{}} as {quoted(layout.words())}"
    return [term.then(write, words, layout.bits, latest(layout.kinds())) for term in terms[:ALTERNATIVES]]
