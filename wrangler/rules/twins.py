"""Text programs that cut rows of some shape at the same places, so that only one of them need run there.

Agreeing on the sample is not enough: `12-12-A` hides the difference between its first and second number.
Twins also agree on rows whose words and numbers are scrambled.
"""

import random
import re
import string
from collections.abc import Sequence, Set

from wrangler.rules.search import Program
from wrangler.shapes import group_by_shape, shape
from wrangler.task import Input

SHAPES = 12
SCRAMBLES = 6

_TOKENS = re.compile(r"[0-9]+|[A-Za-z]+")
_RUNS = re.compile(r"[0-9]+|[a-z]+|[A-Z]+")


def twinned(programs: Sequence[Program], sample: Sequence[Input]) -> list[set[str]]:
    """Return for each program the shapes on which an earlier one is its twin.

    The programs' first answers are for `sample`.
    """
    found: list[set[str]] = [set() for _ in programs]
    texts = [n for n, p in enumerate(programs) if all(t.kind in ("text", "constant") for t in p.terms)]
    if len(texts) < 2 or not sample:
        return found
    draw = random.Random(0)
    landmarks = set.intersection(*({*filter(str.isalpha, _TOKENS.findall(" ".join(row)))} for row in sample))
    for positions in group_by_shape(sample)[:SHAPES]:
        row = sample[positions[0]]
        rows = [tuple(_scrambled(cell, landmarks, draw) for cell in row) for _ in range(SCRAMBLES)]
        seen = set()
        for number in texts:
            program = programs[number]
            # A term that has risks knows particular words, such as `van`, which no scramble has.
            risks = frozenset(risk.reason for term in program.terms for risk in term.risks)
            conduct = (risks, *(program.answers[position] for position in positions), *map(program.run, rows))
            if conduct in seen:
                found[number].add(shape(row))
            seen.add(conduct)
    return found


def _scrambled(text: str, landmarks: Set[str], draw: random.Random) -> str:
    """Return a text of the same shape, with other characters and lengths."""

    def run(match: re.Match[str]) -> str:
        size = max(1, len(match[0]) + draw.randint(-3, 3))
        if match[0].isupper():
            return "".join(draw.choices(string.ascii_uppercase, k=max(2, size) if len(match[0]) > 1 else 1))
        return "".join(draw.choices("00123456789" if match[0].isdigit() else string.ascii_lowercase, k=size))

    return _TOKENS.sub(lambda token: token[0] if token[0] in landmarks else _RUNS.sub(run, token[0]), text)
