"""Which examples a model is shown."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import Indel

from wrangler.lms.model import Prompt, Question
from wrangler.shapes import shape
from wrangler.task import Example, Input

_COUNTS = (0, 1, 2, 3, 5, 10)
_TRIAL_EXAMPLES = 4


def counts(examples: int, instructed: bool) -> list[int]:
    """The shot counts worth weighing, the most first."""
    most = min(examples, max(_COUNTS))
    return [most] + [count for count in reversed(_COUNTS) if count < most and (count or instructed)]


def choose(
    examples: Sequence[Example], inputs: Sequence[Input], shots: int
) -> dict[tuple[Example, ...], list[int]]:
    """Map each choice of examples to the positions of the inputs that it is shown to.

    An input takes the examples shaped most like its nearest example, not like itself, so that a column
    needs few prompts and many rows share each.
    """
    if shots == 0 or shots >= len(examples):
        return {tuple(examples[:shots]): list(range(len(inputs)))}
    shapes = [shape(example.input) for example in examples]
    distinct = list(dict.fromkeys(shapes))

    @cache
    def around(anchor: str) -> tuple[Example, ...]:
        # Of equals, the later: a correction says more than the first examples did.
        order = sorted(range(len(shapes)), key=lambda n: (Indel.normalized_distance(anchor, shapes[n]), -n))
        return tuple(examples[n] for n in sorted(order[:shots]))

    nearest = cache(
        lambda own: process.extract(own, distinct, scorer=Indel.normalized_similarity, limit=1)[0][0]
    )
    by_anchor = defaultdict(list)
    for position, cells in enumerate(inputs):
        by_anchor[nearest(shape(cells))].append(position)
    chosen: defaultdict[tuple[Example, ...], list[int]] = defaultdict(list)
    for anchor, positions in by_anchor.items():
        chosen[around(anchor)] += positions
    return dict(chosen)


def trial(examples: Sequence[Example], instruction: str | None) -> list[tuple[Question, str]]:
    """Ask for the user's last examples, each from those before it, with the answers that are right.

    Each prompt is the start of the next, so a local model reads the examples only once.
    """
    shown = tuple(examples[: max(_COUNTS)])
    return [
        (Question(Prompt(shown[:n], instruction), shown[n].input, shown[n].output), shown[n].output)
        for n in range(max(1, len(shown) - _TRIAL_EXAMPLES), len(shown))
    ]
