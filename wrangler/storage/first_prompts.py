"""The journal as proof of which input an answer was for, where a mark of version 1 does not show it.

The Wrangler that wrote such marks chose its shots as here, so this is a stored format and must not change.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, permutations

from rapidfuzz import process
from rapidfuzz.distance import Indel

from wrangler.lms.model import LanguageModel, Prompt, Question
from wrangler.shapes import shape
from wrangler.storage import journal
from wrangler.task import Example, Input

_COUNTS = (0, 1, 2, 3, 5, 10)
# Sorting a sheet loses the examples' order. For so few, every order can be tried on a few rows.
_MOST_REORDERED, _PROBED = 6, 3


def proven(
    model: LanguageModel, answers: Mapping[Input, str], examples: Sequence[Example], instruction: str | None
) -> set[Input]:
    """The inputs that this model gave these very answers, under these examples and this instruction."""

    def matching(
        orders: Iterable[Sequence[Example]], inputs: Sequence[Input]
    ) -> dict[Input, Sequence[Example]]:
        asked = [
            (order, Question(Prompt(shown, instruction), cells))
            for order in orders
            for cells, shown in _shots(order, inputs)
        ]
        found = journal.recall(model, [question for _, question in asked])
        pairs = ((asked[n][1].input, asked[n][0], answer.text) for n, answer in found.items())
        return {cells: order for cells, order, text in pairs if text == answers[cells]}

    found = matching([examples], list(answers))
    if len(found) < len(answers) / 2 and len(examples) <= _MOST_REORDERED:
        orders = matching(permutations(examples), list(islice(answers, _PROBED))).values()
        found |= matching(set(orders), list(answers))
    return set(found)


def _shots(
    examples: Sequence[Example], inputs: Sequence[Input]
) -> Iterator[tuple[Input, tuple[Example, ...]]]:
    """Each input with the examples that it was shown, at every number of shots."""
    shapes = [shape(example.input) for example in examples]
    distinct = list(dict.fromkeys(shapes))

    @cache
    def choices(own: str) -> set[tuple[Example, ...]]:
        if not examples:
            return {()}
        anchor = process.extract(own, distinct, scorer=Indel.normalized_similarity, limit=1)[0][0]
        order = sorted(range(len(shapes)), key=lambda n: (Indel.normalized_distance(anchor, shapes[n]), -n))
        return {tuple(examples[n] for n in sorted(order[:count])) for count in _COUNTS}

    return ((cells, shown) for cells in inputs for shown in choices(shape(cells)))
