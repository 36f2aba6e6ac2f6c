"""The language of rules: typed terms that compose, each priced in bits.

A term's price is how surprising it would be as a user's intent, so two to the minus price is its prior.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import log2
from os.path import commonprefix
from typing import Any, NamedTuple

from wrangler.shapes import Positions
from wrangler.task import Input

KINDS = ("constant", "text", "date", "number", "table", "calendar arithmetic", "arithmetic", "branches")
"""What a rule is made of. A rule that mixes kinds takes the latest in this list."""

LENGTH = "length"
"""The anchor of a term that counts characters."""

EITHER_ORDER = "day and month could be either way round; type a row like this one"
DAY_MONTH_ORDER = "order "
"""How the shared choice of an order of day and month starts."""


class Risk(NamedTuple):
    """A way that reading a row can go wrong, with its level on a row: 0 none, 1 some, 2 high."""

    reason: str
    level: Callable[[Any], int]
    of: Term[Any] | None
    """The term whose value the level is judged by, if not by the whole row."""


@dataclass(frozen=True, eq=False)
class Term[T]:
    """A value computed from a row, or None where the term does not apply."""

    run: Callable[[Input], T | None]
    words: str
    bits: float
    kind: str = "text"
    shared: frozenset[tuple[str, float]] = frozenset()
    """Named choices, which a program pays for once however many of its terms make them."""
    anchors: frozenset[str] = frozenset()
    """Patterns that the term counts, so that a row with more or fewer of them may mislead it."""
    risks: tuple[Risk, ...] = ()
    link: tuple[Term[Any], Callable[[Any], T | None]] | None = None
    """The term and the step of which `then` made it, so that a batch can run each step on all its rows."""

    @property
    def price(self) -> float:
        return price([self]) if self.shared else self.bits

    def then[U](
        self,
        step: Callable[[T], U | None],
        words: str,
        bits: float,
        kind: str = "text",
        anchors: Iterable[str] = (),
    ) -> Term[U]:
        """Feed this term to `step`. In `words`, `{}` stands for this term."""
        first = self.run

        def run(row: Input) -> U | None:
            value = first(row)
            try:
                return None if value is None else step(value)
            except ArithmeticError, ValueError:  # a number or date too large to compute with
                return None

        return Term(
            run,
            self.words.join(words.rsplit("{}", 1)),
            self.bits + bits,
            latest([self.kind, kind]),
            self.shared,
            self.anchors.union(anchors),
            self.risks,
            (self, step),
        )

    def combine[U, V](
        self, other: Term[U], step: Callable[[T, U], V | None], words: str, bits: float, kind: str
    ) -> Term[V]:
        """Feed two terms to `step`. In `words`, `{0}` and `{1}` stand for them."""

        def run(row: Input) -> V | None:
            left, right = self.run(row), other.run(row)
            try:
                return None if left is None or right is None else step(left, right)
            except ArithmeticError, ValueError:
                return None

        return Term(
            run,
            words.format(self.words, other.words),
            self.bits + other.bits + bits,
            latest([self.kind, other.kind, kind]),
            self.shared | other.shared,
            self.anchors | other.anchors,
            self.risks + other.risks,
        )

    def sharing(self, choice: str, bits: float) -> Term[T]:
        return replace(self, shared=self.shared | {(choice, bits)})

    def risking(self, reason: str, level: Callable[[Any], int], of: Term[Any] | None = None) -> Term[T]:
        return replace(self, risks=(*self.risks, Risk(reason, level, of)))


def picked[T](values: Sequence[T], positions: Positions) -> list[T]:
    return list(map(values.__getitem__, positions.tolist()))


class Batch:
    """Some rows, on which a term runs once however many programs have it."""

    def __init__(self, rows: Sequence[Input]) -> None:
        self.rows = rows
        self._values: dict[object, list[Any]] = {}

    def part(self, positions: Positions) -> Batch:
        """Return some of the rows, with what is known of them."""
        if len(positions) == len(self.rows):
            return self
        part = Batch(picked(self.rows, positions))
        part._values = {run: picked(values, positions) for run, values in self._values.items()}
        return part

    def values[T](self, term: Term[T]) -> list[T | None]:
        if term.run not in self._values:
            self._values[term.run] = self._run(term)
        return self._values[term.run]

    def _run[T](self, term: Term[T]) -> list[T | None]:
        if term.link:
            source, step = term.link
            # What the step makes of a value too large to compute with is settled row by row.
            with suppress(ArithmeticError, ValueError):
                return [None if value is None else step(value) for value in self.values(source)]
        run = term.run
        return [run(row) for row in self.rows]


Offsets = tuple[int, ...]
"""How much of each example's output is explained so far."""


class Offer(NamedTuple):
    """Terms that all write the same next stretch of the outputs. Few offers win, so terms are built late."""

    lengths: tuple[int, ...]
    bits: float
    terms: Callable[[], Iterable[Term[str]]]


Proposer = Callable[[Offsets], Iterable[Offer]]


def offer(texts: Iterable[str], term: Term[str]) -> Offer:
    return Offer(tuple(map(len, texts)), term.price, lambda: [term])


def price(terms: Sequence[Term[Any]]) -> float:
    shared = {choice for term in terms for choice in term.shared}
    return sum(term.bits for term in terms) + sum(sorted(bits for _, bits in shared))


def latest(kinds: Iterable[str]) -> str:
    return max(kinds, key=KINDS.index)


def cells(width: int) -> list[Term[str]]:
    """Return a term for each input column, trimmed."""

    def cell(index: int) -> Term[str]:
        words = "the input" if width == 1 else f"input {index + 1}"
        return Term(lambda row: row[index].strip(), words, log2(width) / 2)

    return [cell(index) for index in range(width)]


def constant(text: str) -> Term[str]:
    return Term(lambda row: text, quoted(text) if text else "nothing", 1 + literal_bits(text), "constant")


def literal_bits(text: str) -> float:
    """Return the price of spelling out a text."""
    return sum(3.0 if character.isalnum() else 1.0 for character in text)


def values[T](term: Term[T], rows: Sequence[Input]) -> tuple[T, ...] | None:
    """Return the term's value on every row, or None if it fails on any."""
    found = []
    for row in rows:
        value = term.run(row)
        if value is None:
            return None
        found.append(value)
    return tuple(found)


def by_values[T](terms: Iterable[Term[T]], rows: Sequence[Input]) -> dict[tuple[T, ...], list[Term[T]]]:
    """Group the terms that apply to every row by what they give, cheapest first."""
    groups: dict[tuple[T, ...], list[Term[T]]] = {}
    for term in sorted(terms, key=lambda term: term.price):
        if (found := values(term, rows)) is not None:
            groups.setdefault(found, []).append(term)
    return groups


def common_start(texts: Sequence[str]) -> str:
    return commonprefix(list(texts))  # noqa: RUF071


def quoted(text: str) -> str:
    return "“" + text.replace("\n", "\\n").replace("\t", "\\t") + "”"


def nth(index: int) -> str:
    """Name a position that counts from 0, or from the end if negative."""
    if index < 0:
        return "last" if index == -1 else f"{nth(-index - 1)} last"
    return "first" if index == 0 else ordinal(index + 1)


def nth_bits(index: int) -> float:
    return 1.2 * log2(index + 1) if index >= 0 else 0.2 + 1.5 * log2(-index)


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if number % 100 in (11, 12, 13) else ending}"
