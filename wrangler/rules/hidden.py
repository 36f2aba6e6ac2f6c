"""Hidden cases: what the examples never vary and a row does, outside what the program simply copies.

A cell is reduced to an outline, which keeps only what could differ from the examples, so that the many rows
of one outline are judged once.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from wrangler.rules.search import Program
from wrangler.rules.terms import Batch, Term, quoted
from wrangler.rules.text.patterns import CURRENCY, LETTER
from wrangler.shapes import Positions, distinct, each_of, skeleton, text_shape, text_shapes, translated
from wrangler.task import Input, Reason

PLAIN = 1.0
"""A difference that may well change the answer: another unit, sign or code."""
CLEAR = 0.75
"""Another word or mark, or more or fewer where the examples all have as many."""
SLIGHT = 0.5
"""More or fewer words or marks, where the examples already vary in that."""
FAINT = 0.25
"""Another year, a zero or a longer number, which real columns seldom treat differently."""

COPY = "\x00"
"""Stands where the program copied words out of the cell. A copied number leaves one digit."""
FIXED = 24
"""The most tokens of a cell that are held to be fixed."""
WORDED_FORMS = 40
"""A sample with more forms than this has free text, however alike the examples are."""

_TOKENS = re.compile(rf"\d+|{LETTER}+|\S")
_WORD = re.compile(f"{LETTER}+")
_UNIT = re.compile(f"{LETTER}+|{CURRENCY}|[%‰°]")
_NINES = dict.fromkeys(range(ord("0"), ord("9")), "9")
_MINUS = re.compile(rf"(?<![\w)\x00])[-−](?={CURRENCY}?9)|(?<=9)-$|^\((?={CURRENCY}?9[9.,]*\)$)")
_ZERO = r"0(?<![\d.,:/-]0)(?:\.0+)?(?![.,:/-]?\d)"

Pieces = Mapping[Term[str], Sequence[str | None]]
"""What each term wrote on some rows."""
Outline = tuple[str, tuple[str, ...]]
"""A cell's form, without its copied parts or its digits' values, and the fixed tokens that this hides."""


class Difference(NamedTuple):
    """One way in which a row is unlike every example."""

    level: float
    reason: Reason
    token: str = ""
    """What is new, if the program might take it into account. Then it is no hidden case."""


class Norm:
    """What holds for one cell of every example that a program fits."""

    def __init__(self, program: Program, index: int, rows: Sequence[Input], sample: Sequence[Input]) -> None:
        self.program, self.index, self._example = program, index, rows[0]
        pieces = program.pieces(Batch(rows))
        texts = [row[index] for row in rows]
        exact, folded = _copied(pieces, texts, False), _copied(pieces, texts, True)
        self._folds = len(folded) > len(exact)
        self.copied = folded if self._folds else exact
        self._computes = any(term.kind not in ("text", "constant") for term in program.terms)
        self.unused = not any(self._changes(row, "") for row in rows[:4] if row[index].strip())
        # The user chose this column as an input, and no example shows what it is for.
        self._idle = self.unused and any(term.kind != "constant" for term in program.terms)

        rests = self._rests(rows, pieces)
        counts = Counter(token for rest in rests for token in dict.fromkeys(_TOKENS.findall(rest)))
        self._known = {_spelling(token) for token in counts} | {COPY}
        # Words that recur in the examples are a vocabulary, such as units. Words that do not are free text.
        uses = [n for token, n in counts.items() if _WORD.match(token)]
        self._worded = uses.count(1) <= (len(rows) > 2) + min(len(rows) // 12, 2)
        if self._worded and len(sample) > WORDED_FORMS:
            forms = translated(self._rests(sample, program.pieces(Batch(sample))), _NINES)
            self._worded = len({re.sub("9+", "9", form) for form in forms}) <= WORDED_FORMS

        common = [token for token, n in counts.items() if n == len(rows) and token != COPY][:FIXED]
        common = [t for t in common if not t.isdigit() or all(re.search(_whole(t), text) for text in texts)]
        beside = {token: regex for token in common if (regex := _beside_copy(token, rests))}
        self._fixed = {
            token: PLAIN if token in beside else self._level(token)
            for token in common
            if token in beside or self.ignores(rows[0], token)
        }
        hidden = [t for t in self._fixed if t.isdigit() or (_WORD.match(t) and not self._worded)]
        self._watched = {token: _whole(token) for token in hidden} | beside
        regex = "|".join([*self._watched.values(), *[_ZERO] * self._computes])
        self._find = re.compile(regex).findall if regex else None

        outlines = each_of(*self.outlines(rows, pieces))
        forms = [form for form, _ in outlines]
        self._layouts = Counter(map(text_shape, forms))
        self._has_zero = any(map(self._zero, outlines))
        self._has_minus = any(map(_MINUS.search, forms))
        self._counts = [_counts(form) for form in dict.fromkeys(forms)]
        self._sizes = {_sizes(form) for form in forms}
        self._edges = {edge for form in forms for edge in _edges(form)}
        self.judged = lru_cache(maxsize=1 << 14)(self._judged)

    def outlines(self, rows: Sequence[Input], pieces: Pieces) -> tuple[list[Outline], Positions]:
        """Return the different outlines, and where each row's stands among them."""
        rests = self._rests(rows, pieces)
        forms, index = distinct(translated(rests, _NINES)) if self._worded else text_shapes(rests)
        if not self._find:
            return [(form, ()) for form in forms], index
        return distinct(list(zip(each_of(forms, index), map(tuple, map(self._find, rests)), strict=True)))

    def _judged(self, outline: Outline) -> tuple[list[Difference], int]:
        """Return how a cell is unlike the examples', the plainest first, and how many share its layout."""
        found = list(self._tokens(outline))
        if not self.unused:
            found += self._structure(outline)
        return sorted(found, key=lambda difference: -difference.level), self._layouts[text_shape(outline[0])]

    def standing(self, row: Input, differences: Iterable[Difference]) -> Difference | None:
        """Return the first of a row's differences that the program does not take into account."""
        return next((d for d in differences if not d.token or self.ignores(row, d.token)), None)

    def difference(self, row: Input) -> Difference | None:
        (outline,), _ = self.outlines([row], self.program.pieces(Batch([row])))
        return self.standing(row, self.judged(outline)[0])

    def ignores(self, row: Input, token: str) -> bool:
        """Tell whether the row gets the same answer with something else in place of the token."""
        other = _other_number(token) if token.isdigit() else "Q" * len(token) * bool(_WORD.match(token))
        return not self._changes(row, re.sub(_whole(token), other, row[self.index], flags=re.IGNORECASE))

    def _changes(self, row: Input, text: str) -> bool:
        return self.program.run((*row[: self.index], text, *row[self.index + 1 :])) != self.program.run(row)

    def _rests(self, rows: Sequence[Input], pieces: Pieces) -> list[str]:
        rests: Iterable[str] = [row[self.index].strip() for row in rows]
        rests = map(str.lower, rests) if self._folds else rests
        for term, stand_in in self.copied.items():
            parts: Iterable[str] = [piece or COPY for piece in pieces[term]]
            parts = map(str.lower, parts) if self._folds else parts
            rests = map(str.replace, rests, parts, repeat(stand_in), repeat(1))
        return list(rests)

    def _level(self, token: str) -> float:
        """How much it means that a row lacks a token which every example has and the program ignores."""
        row = self._example
        written = " ".join(term.run(row) or "" for term in self.program.terms if term.kind == "constant")
        if token.isalnum() and (self._idle or re.search(_whole(token), written, re.IGNORECASE)):
            return PLAIN
        if _UNIT.fullmatch(token):
            text, unit = row[self.index], _whole(token)
            for match in re.finditer(rf"(\d+)[\d.,]*\W?{unit}|{unit}\W?(\d+)", text, re.IGNORECASE):
                start, end = match.span(match.lastindex or 0)
                if self._changes(row, text[:start] + _other_number(text[start:end]) + text[end:]):
                    return PLAIN
        return FAINT if token.isdigit() else CLEAR

    def _tokens(self, outline: Outline) -> Iterator[Difference]:
        form, found = outline
        tokens = [token for token in dict.fromkeys(_TOKENS.findall(form)) if not token.isdigit()]
        tokens = tokens if self._worded else [token for token in tokens if not _WORD.match(token)]
        spellings = set(map(_spelling, tokens))
        new = [token for token in tokens if _spelling(token) not in self._known]
        for token, level in self._fixed.items():
            if token not in found if token in self._watched else _spelling(token) not in spellings:
                others = [other for other in new if not token.isdigit() and _UNIT.fullmatch(other)][:1]
                code = "rule_swapped" if others else "rule_lost"
                code = "rule_apart" if _spelling(token) in spellings else code
                yield Difference(level, Reason(code, tuple(map(quoted, [token, *others]))))
        for token in new:
            if _WORD.match(token) or not self.unused:
                yield self._new(PLAIN if self._idle else CLEAR, token, quoted(token))

    def _structure(self, outline: Outline) -> Iterator[Difference]:
        form = outline[0]
        if not self._has_minus and (minus := _MINUS.search(form)):
            yield self._new(PLAIN, minus[0], f"{quoted(minus[0])} by its number")
        counts = _counts(form)
        for noun in dict.fromkeys([*self._counts[0], *counts]):
            low, high = (end(each[noun] for each in self._counts) for end in (min, max))
            if (high or noun == "numbers") and not low <= counts[noun] <= high:
                reason = Reason("rule_count", ("more" if counts[noun] > high else "fewer", noun))
                yield Difference(CLEAR if low == high else SLIGHT, reason)
        if not self._edges.issuperset(_edges(form)):
            yield Difference(CLEAR, Reason("rule_edge"))
        if self._zero(outline) and not self._has_zero:
            yield Difference(FAINT, Reason("rule_new", ("a zero",)))
        sizes = _sizes(form)
        alike = [each for each in self._sizes if len(each) == len(sizes)]
        for size, *seen in zip(sizes, *alike, strict=True) if alike else ():
            if not min(seen) <= size <= max(seen):
                yield Difference(FAINT, Reason("rule_size", ("longer" if size > max(seen) else "shorter",)))

    def _new(self, level: float, token: str, words: str) -> Difference:
        return Difference(level, Reason("rule_new", (words,)), token if self._computes else "")

    def _zero(self, outline: Outline) -> bool:
        return any(token[0] == "0" and token not in self._watched for token in outline[1])


def norms(program: Program, rows: Sequence[Input], sample: Sequence[Input] = ()) -> list[Norm]:
    """Return a norm for each cell of the rows that a program fits. `sample` has other rows of the column."""
    return [Norm(program, index, rows, sample) for index in range(len(rows[0]))]


def plainest(cells: Sequence[Norm], row: Input) -> Difference | None:
    found = [difference for norm in cells if (difference := norm.difference(row))]
    return max(found, key=lambda difference: difference.level, default=None)


def _copied(pieces: Pieces, texts: Sequence[str], any_case: bool) -> dict[Term[str], str]:
    """Return the terms that copy more than an initial from the texts, longest first, with their stand-ins."""
    texts = [text.lower() for text in texts] if any_case else texts
    found = []
    for term, written in pieces.items():
        parts = [(piece or "").lower() if any_case else piece or "" for piece in written]
        if (
            term.kind == "text"
            and max(map(len, parts)) > 1
            and all(map(str.__contains__, texts, parts, strict=True))
        ):
            found.append((sum(map(len, parts)), term, COPY if any(map(_WORD.search, parts)) else "9"))
    return {term: stand_in for _, term, stand_in in sorted(found, key=lambda each: -each[0])}


def _beside_copy(token: str, rests: Sequence[str]) -> str | None:
    """Return a pattern for a word that stands next to the copied part in every example, if it does."""
    word = _whole(token)
    for regex in (f"{word}(?= ?{COPY})", f"{word}(?<={COPY} .{{{len(token)}}})"):
        if len(rests) > 1 and _WORD.match(token) and all(re.search(regex, rest) for rest in rests):
            return regex
    return None


def _whole(token: str) -> str:
    """Return a pattern for a token on its own. It starts with the token, which a scan skips to quickly."""
    if not token.isdigit() and not _WORD.match(token):
        return re.escape(token)
    alike = r"\d" if token.isdigit() else r"[^\W\d_]"
    return f"{re.escape(token)}(?<!{alike}.{{{len(token)}}})(?!{alike})"


def _spelling(token: str) -> str:
    return token.lower().removesuffix("s") if len(token) > 3 else token.lower()


def _other_number(digits: str) -> str:
    return ("2" if digits[0] == "1" else "1") + digits[1:]


def _counts(form: str) -> Counter[str]:
    tokens = _TOKENS.findall(form.replace(COPY, " "))
    return Counter("numbers" if t.isdigit() else "words" if _WORD.match(t) else quoted(t) for t in tokens)


def _sizes(form: str) -> tuple[int, ...]:
    return tuple(map(len, re.findall("9+", form)))


def _edges(form: str) -> Iterator[tuple[str, str]]:
    """Yield the kind of character before and after each copied part."""
    parts = skeleton(text_shape(form)).split(COPY)
    yield from (("before", part.rstrip()[-1:]) for part in parts[:-1])
    yield from (("after", part.lstrip()[:1]) for part in parts[1:])
