"""The answer that plain imitation of an example gives.

Small models mostly imitate: they copy the words that stand where an example's copied words stood, and repeat
the rest. Where that gives the rule's answer they tend to be right, and where it does not, wrong.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

TOKEN = re.compile(r"\d+|[^\W\d_]+")
_PIECE = re.compile(rf"{TOKEN.pattern}|[\W_]+")


def _initial(word: str) -> str:
    return word[0].upper()


def _unpadded(word: str) -> str:
    return word.lstrip("0")


_CHANGES: list[Callable[[str], str]] = [str, str.lower, str.upper, str.title, _unpadded, _initial]


class Copy(NamedTuple):
    position: int
    change: Callable[[str], str]


Pattern = tuple[str | Copy, ...]


def pattern(source: str, output: str) -> Pattern:
    copies: dict[str, Copy] = {}
    for change in _CHANGES:
        for position, word in enumerate(TOKEN.findall(source)):
            copies.setdefault(change(word), Copy(position, change))
    return tuple(copies.get(piece, piece) for piece in _PIECE.findall(output))


def imitate(model: Pattern, words: Sequence[str]) -> str | None:
    try:
        return "".join(
            [part if isinstance(part, str) else part.change(words[part.position]) for part in model]
        )
    except IndexError:
        return None


def support(patterns: Sequence[Pattern], rows: Sequence[str], answers: Sequence[str | None]) -> list[int]:
    """For each row, how many of the patterns give its answer."""
    counts = Counter(patterns).items()
    return [
        sum([count for model, count in counts if imitate(model, words) == answer])
        if answer is not None
        else 0
        for words, answer in zip(map(TOKEN.findall, rows), answers, strict=True)
    ]
