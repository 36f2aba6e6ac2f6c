"""Every family of terms, brought together to fit a handful of examples."""

from collections.abc import Sequence

from wrangler.rules.column import Column
from wrangler.rules.search import Program, search
from wrangler.rules.text.offers import TextOffers
from wrangler.task import Example, Input


def programs_for(examples: Sequence[Example], column: Column, rows: Sequence[Input]) -> list[Program]:
    """Return programs that fit all the examples, with their answers on `rows`."""
    inputs, outputs = [example.input for example in examples], [example.output for example in examples]
    return search([TextOffers(inputs, outputs)], outputs, rows)
