"""How an output comes from its input."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from wrangler.lms.evidence.imitation import TOKEN
from wrangler.lms.model import Prompt
from wrangler.routes.likeness import COMPARED
from wrangler.routes.method import Numbers, numbers
from wrangler.shapes import shape


class Derivation(NamedTuple):
    """How an output comes from its input."""

    length: float
    digits: float
    words: float
    growth: float
    is_whole: float
    is_part: float
    copied: float
    in_order: float
    new_digits: float
    new_letters: float
    recased: float
    cut: float
    padded: float
    dropped: float


@lru_cache(maxsize=4096)
def derivation(source: str, output: str, fixed: frozenset[str] = frozenset()) -> Derivation:
    """`fixed` are the words that every example's output has, which take no effort."""
    folded = source.casefold()
    spelled = TOKEN.findall(folded)
    known = {token.lstrip("0") for token in spelled}
    tokens = [token for token in TOKEN.findall(output) if token not in fixed]
    digits = new_digits = new_letters = copied = recased = cut = padded = 0
    for token in tokens:
        plain = token.casefold().lstrip("0")
        numeric = token.isdigit()
        digits += numeric * len(token)
        if plain in known:
            copied += 1
            recased += not numeric and token not in source
            padded += numeric and token not in spelled
        elif plain in folded:
            cut += 1
        elif numeric:
            new_digits += len(token)
        else:
            new_letters += len(token)
    return Derivation(
        length=len(output),
        digits=digits,
        words=len(tokens),
        growth=len(output) / max(1, len(source)),
        is_whole=output == source,
        is_part=output in source,
        copied=copied / max(1, len(tokens)),
        in_order=LCSseq.similarity(folded, output.casefold()) / max(1, len(output)),
        new_digits=new_digits,
        new_letters=new_letters,
        recased=recased,
        cut=cut,
        padded=padded,
        dropped=len(spelled) - copied,
    )


def derivations(sources: Sequence[str], outputs: Sequence[str | None], prompt: Prompt) -> Numbers:
    """A row of `Derivation` for each pair; NaN where there is no output."""
    words = [set(TOKEN.findall(example.output)) for example in prompt.examples if example.output]
    fixed = frozenset(set.intersection(*words) if len(words) > 1 else ())
    found = np.full((len(sources), len(Derivation._fields)), np.nan, np.float32)
    if present := [n for n, output in enumerate(outputs) if output is not None]:
        found[present] = [derivation(sources[n], outputs[n], fixed) for n in present]
    return found


def shapes(strings: Sequence[str]) -> list[str]:
    return [shape((text[:COMPARED],)) for text in strings]


MANNER = [
    Derivation._fields.index(name)
    for name in ("is_whole", "is_part", "new_digits", "new_letters", "recased", "cut")
]


def manner_is_new(derived: Numbers, shown: Numbers) -> Numbers:
    """In how many ways each derivation differs from the example that is most like it."""
    own, others = derived[:, None, MANNER] > 0, shown[None, :, MANNER] > 0
    return numbers((own != others).sum(axis=2).min(axis=1))
