"""Hidden cases: what the examples never vary and a row does, outside what the program simply copies.

A row is reduced to an outline, which keeps only what could differ from the examples, so that the many rows
of one outline are judged once.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from wrangler.rules.search import Program
from wrangler.rules.terms import Term, quoted
from wrangler.shapes import text_shapes, translated
from wrangler.task import Example, Input, Reason

COPY = "\x00"
"""Stands where the program copied a part of the cell."""
FIXED = 12
"""The most words and numbers to watch in a cell."""

_TOKENS = re.compile(r"\d+|[^\W\d_]+|\S")
_NINES = dict.fromkeys(range(ord("0"), ord("9")), "9")

Outline = tuple[str, tuple[str, ...]]
"""A cell without its copied parts and with its digits hidden, and the watched tokens that it has."""


class Difference(NamedTuple):
    """One way in which a row is unlike every example."""

    level: float
    sign: str
    reason: Reason


class Norms:
    """What holds for every example that a program fits."""

    def __init__(self, program: Program, examples: Sequence[Example]) -> None:
        rows = [example.input for example in examples]
        pieces = {term: list(map(term.run, rows)) for term in program.terms}
        self.cells = [Cell(program, examples, pieces, index) for index in range(len(rows[0]))]
        self.program = program

    def differences(self, row: Input) -> list[Difference]:
        pieces = {term: [term.run(row)] for term in self.program.terms}
        return [found for cell in self.cells for found in cell.differences(*cell.outlines([row], pieces))]


class Cell:
    def __init__(
        self,
        program: Program,
        examples: Sequence[Example],
        pieces: Mapping[Term[str], Sequence[str | None]],
        index: int,
    ) -> None:
        self.index = index
        rows = [example.input for example in examples]
        texts = [row[index] for row in rows]
        self.copied = [term for term in program.terms if term.kind == "text" and _copies(pieces[term], texts)]
        rests = self._rests(rows, pieces)
        tokens = [list(dict.fromkeys(_TOKENS.findall(rest))) for rest in rests]
        counts = Counter(token for each in tokens for token in each)
        words = [token for token in counts if token.isalpha()]
        self.closed = sum(counts[word] == 1 for word in words) * 3 <= len(rows)
        self.known = {token.lower() for token in counts}
        common = [token for token in tokens[0] if counts[token] == len(rows) and token.isalnum()]
        self.fixed = [token for token in common[:FIXED] if _ignores(program, examples[0], index, token)]
        watched = "|".join(map(_whole, self.fixed))
        self._find = re.compile(watched).findall if watched else None

    def _rests(self, rows: Sequence[Input], pieces: Mapping[Term[str], Sequence[str | None]]) -> list[str]:
        rests: Iterable[str] = [row[self.index].strip() for row in rows]
        for term in self.copied:
            rests = map(str.replace, rests, [p or COPY for p in pieces[term]], repeat(COPY), repeat(1))
        return list(rests)

    def outlines(
        self, rows: Sequence[Input], pieces: Mapping[Term[str], Sequence[str | None]]
    ) -> list[Outline]:
        rests = self._rests(rows, pieces)
        forms = translated(rests, _NINES) if self.closed else text_shapes(rests)
        found = map(tuple, map(self._find, rests)) if self._find else repeat(())
        return list(zip(forms, found, strict=False))

    def differences(self, outline: Outline) -> Iterator[Difference]:
        form, found = outline
        tokens = [t for t in _TOKENS.findall(form) if t.lower() not in self.known and not t.isdigit()]
        new = [token for token in tokens if self.closed or not token.isalpha()]
        for token in self.fixed:
            if token not in found:
                facts = (quoted(token), *map(quoted, new[:1]))
                yield Difference(1, "lost", Reason("rule_swapped" if new else "rule_lost", facts))
        for token in new:
            yield Difference(1, "new", Reason("rule_new", (quoted(token),)))


def _copies(pieces: Sequence[str | None], texts: Sequence[str]) -> bool:
    copied = "".join(piece or "" for piece in pieces)
    inside = all(piece is not None and piece in text for piece, text in zip(pieces, texts, strict=True))
    return inside and len(copied) > len(texts) and any(map(str.isalpha, copied))


def _whole(token: str) -> str:
    alike = r"\d" if token.isdigit() else r"[^\W\d_]"
    return f"{re.escape(token)}(?<!{alike}.{{{len(token)}}})(?!{alike})"


def _ignores(program: Program, example: Example, index: int, token: str) -> bool:
    other = token[:-1] + ("2" if token[-1] == "1" else "1") if token.isdigit() else "Q" * len(token)
    row = list(example.input)
    row[index] = re.sub(_whole(token), other, row[index])
    return program.run(tuple(row)) == example.output
