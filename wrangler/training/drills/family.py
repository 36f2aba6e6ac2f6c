"""What a family of drills is."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

Pair = tuple[str | tuple[str, ...], str]


class Pattern(NamedTuple):
    instruction: str
    row: Callable[[], Pair]
    """Makes one input, of one cell or several, and its answer."""


Family = Callable[[Random], Pattern]
"""Settles a task's formats at random. A family is one group: its drills fall on one side of a split."""


def mix[T](rng: Random, options: Sequence[T]) -> Callable[[], T]:
    """A column's habits: often one of `options` throughout, otherwise one common and some rare ones."""
    used = rng.sample(options, min(len(options), rng.choice([1, 1, 2, 3, 4])))
    return lambda: rng.choices(used, [3, 2, 1, 1][: len(used)])[0]


def one_of[T](
    rng: Random, source: Callable[[], T], show: Callable[[T], str], **asks: Callable[[T], object]
) -> Pattern:
    """A pattern that shows a thing and asks for one of several facts about it, named by keyword."""
    name, answer = rng.choice(list(asks.items()))

    def row() -> Pair:
        thing = source()
        return show(thing), str(answer(thing))

    return Pattern(f"Give the {name.replace('_', ' ')}.", row)


def digits(rng: Random, count: int) -> str:
    return "".join(rng.choices("0123456789", k=count))


def capitals(rng: Random, count: int) -> str:
    return "".join(rng.choices("ABCDEFGHJKLMNPRSTUVWXYZ", k=count))
