"""Every family of terms, brought together to fit a handful of examples."""

import re
from collections.abc import Sequence
from decimal import Decimal

from wrangler.rules.column import Column
from wrangler.rules.committee import gain
from wrangler.rules.dates.offers import DateOffers
from wrangler.rules.dates.reading import moments_in
from wrangler.rules.numbers.offers import NumberOffers
from wrangler.rules.numbers.reading import amount, numbers_in
from wrangler.rules.numbers.units import measures
from wrangler.rules.search import Program, search
from wrangler.rules.tables.lookups import looked_up
from wrangler.rules.tables.parsers import parsed_parts
from wrangler.rules.terms import Term, cells
from wrangler.rules.text.offers import TextOffers
from wrangler.rules.text.patterns import WORDS
from wrangler.task import Example, Input

PLAIN_BITS = 8.5
"""A program this cheap needs no rivals from the wide search."""


def programs_for(examples: Sequence[Example], column: Column, rows: Sequence[Input]) -> list[Program]:
    """Return programs that fit all the examples, with their answers on `rows`.

    The wide search loads libraries and tries far more, so it runs only if the quick one leaves doubt.
    """
    inputs, outputs = [example.input for example in examples], [example.output for example in examples]
    text = TextOffers(inputs, outputs)
    found = _search(text, column, rows, wide=False)
    if found and (found[0].bits < PLAIN_BITS or _clear(found[0], examples)):
        return found
    return _search(text, column, rows, wide=True) or found


def _clear(program: Program, examples: Sequence[Example]) -> bool:
    return (
        gain(program, examples) > 2 * program.bits
        and program.bits < 12 * len(program.terms)
        and None not in program.answers
    )


def _search(text: TextOffers, column: Column, rows: Sequence[Input], wide: bool) -> list[Program]:
    inputs, outputs = text.rows, text.outputs
    sources = cells(column.width)
    counts: list[Term[Decimal]] = [
        cell.then(amount, "{}", 0)
        for index, cell in enumerate(sources)
        if all(re.fullmatch(r"\s*[-+]?\d{1,5}(?:\.\d+)?\s*[a-z]*", row[index]) for row in inputs)
    ]
    moments = moments_in(column, inputs, text.parts(r".*\d\D+\d.*", 6))
    dates = DateOffers(inputs, outputs, moments, counts, wide)
    readings = [
        *numbers_in(column, inputs, text.parts(r"\D{0,3}\d[\d.,]*\D{0,3}", 10)),
        *measures(inputs, outputs),
    ]
    numbers = NumberOffers(inputs, outputs, [*readings, *dates.numbers()] if wide else readings)
    known = [*numbers.forms(wide), *parsed_parts(sources, inputs, outputs, wide)]
    if _says_more(inputs, outputs):
        known += looked_up([*sources, *text.parts(r"\D{2,60}|\d{5}", 8)], inputs, outputs, wide)
    text.learn_of(known)
    return search([text, dates, numbers], outputs, rows)


def _says_more(inputs: Sequence[Input], outputs: Sequence[str]) -> bool:
    """Tell whether an output has a word or symbol that is not simply one of its input's."""
    for row, output in zip(inputs, outputs, strict=True):
        given = " ".join(row).lower()
        if not set(WORDS.findall(given)).issuperset(WORDS.findall(output.lower()) or [output]):
            return True
    return False
