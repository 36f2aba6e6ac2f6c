"""Rows cut into words, numbers and marks, laid end to end in arrays."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from struct import Struct
from typing import NamedTuple

import numpy as np

from wrangler.learners.spans import lexicon
from wrangler.learners.spans.keys import Flags, Keys, Places, join, key
from wrangler.task import Input

EDGE, MARK, DIGITS, LOWER, TITLE, UPPER, CASELESS = range(1, 8)
"""The forms of a token. An edge is the empty token that stands before and after each cell."""

# Thai, Lao, Burmese, Khmer, hiragana and Han have no spaces, and Korean joins particles to its words.
_SINGLE = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u309f\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
_FRACTIONS = "¼-¾⅐-⅞"


@cache
def _pattern() -> re.Pattern[str]:
    accents = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M")
    letter = rf"[^\W\d_{_SINGLE}{_KATAKANA}{_FRACTIONS}]"
    word = rf"{letter}+(?:[{accents}]+{letter}*)*"
    return re.compile(rf"\s*(?:{word}|[\d{_FRACTIONS}]+|[{_KATAKANA}]+|\S[{accents}]*)")


def cut(cell: str) -> list[str]:
    """Return the cell's tokens, each with the space before it."""
    return _pattern().findall(cell.strip())


class Token(NamedTuple):
    word: int
    form: int
    look: int
    """The form, with a mark or a script told apart from others."""
    shape: int
    """The look, with the length of a number or a short word."""
    kind: int
    prefix: int
    suffix: int
    gap: int
    size: int
    nesting: int


def _token(piece: str) -> Token:
    text = piece.lstrip()
    word = text.casefold()
    category = unicodedata.category(text[0]) if text else ""
    kind, detail = lexicon.kinds().get(word, ""), ""
    if not text:
        form, look, word = EDGE, " ", " "
    elif category[0] == "N":
        form, look, detail = DIGITS, "9", str(min(len(text), 12))
        kind = "year" if len(text) == 4 and "1500" <= text < "2100" else ""
    elif category[0] != "L":
        form, look, kind = MARK, text, "currency" if category == "Sc" else ""
    elif category in ("Lo", "Lm"):
        form, look = CASELESS, unicodedata.name(text[0], "?").split()[0]
    else:
        form = LOWER if category == "Ll" else UPPER if text.isupper() else TITLE
        look, detail = f"a{form}", str(min(len(text), 4 if form == UPPER else 3))
    long = len(word) > 3
    return Token(
        word=key(word),
        form=form,
        look=_label(look),
        shape=_label(f"{look} {detail}"),
        kind=_label(kind),
        prefix=key(word[:1] if form == DIGITS else word[:3] if long else ""),
        suffix=key(word[-3:] if long and form != DIGITS else ""),
        gap=min(len(piece) - len(text), 2),
        size=len(piece),
        nesting=(category == "Ps") - (category == "Pe"),
    )


@lru_cache(maxsize=1 << 16)
def _describe(piece: str) -> bytes:
    return _PACKED.pack(*_token(piece))


_PACKED = Struct(f"{len(Token._fields)}q")
_COMMON = [key(kind) for kind in lexicon.COMMON]
_label = lru_cache(maxsize=1 << 10)(key)


class Tokens:
    """The tokens of some rows. Every array has a value for each token."""

    word: Keys
    form: Keys
    look: Keys
    shape: Keys
    kind: Keys
    prefix: Keys
    suffix: Keys
    gap: Keys
    size: Keys
    nesting: Keys

    def __init__(self, inputs: Sequence[Input]) -> None:
        self.pieces = [""]
        firsts = []
        for row in inputs:
            firsts.append(len(self.pieces) - 1)
            for cell in row or ("",):
                self.pieces += cut(cell)
                self.pieces.append("")
        table = np.frombuffer(b"".join(map(_describe, self.pieces)), np.int64).reshape(len(self.pieces), -1)
        vars(self).update(zip(Token._fields, table.T.copy(), strict=True))
        self.firsts: Places = np.array(firsts, np.int64)
        """For each row, the edge that opens it."""
        self.places: Places = np.arange(len(self.pieces))
        self.real: Flags = self.form != EDGE
        self.opening, self.closing = self.nearest(~self.real, -1), self.nearest(~self.real, 1)
        self.row: Places = np.searchsorted(self.firsts, self.places, "right") - 1
        # The capital of `Blue mug` only opens a sentence.
        opens = np.flatnonzero(~self.real[:-1]) + 1
        opens = opens[(self.form[opens] == TITLE) & np.isin(self.kind[opens], _COMMON)]
        opens = opens[self.form[opens + 1] == LOWER]
        for field in ("form", "look", "shape"):
            getattr(self, field)[opens] = [getattr(_token(self.pieces[n].lower()), field) for n in opens]
        self._pairs = np.cumsum(join(np.roll(self.word, 1), self.word))

    def nearest(self, wanted: Flags, side: int) -> Places:
        """Return the nearest wanted token or edge on one side of each token, or the token itself."""
        stops = wanted | ~self.real
        if side < 0:
            return np.maximum.accumulate(np.where(stops, self.places, 0))
        return np.minimum.accumulate(np.where(stops, self.places, len(stops))[::-1])[::-1]

    def beside(self, offset: int) -> Places:
        """Return the token this far from each token, or the edge of its cell."""
        if offset < 0:
            return np.maximum(self.places + offset, self.opening)
        return np.minimum(self.places + offset, self.closing)

    def phrase(self, starts: Places, ends: Places) -> Keys:
        """Return a key for the words of each span, whatever their case and spacing."""
        return self.word[starts] + self._pairs[ends] - self._pairs[starts]

    def text(self, start: int, end: int) -> str:
        return "".join(self.pieces[start : end + 1]).lstrip()


def batches(inputs: Sequence[Input], characters: int) -> Iterator[Sequence[Input]]:
    """Part the rows into runs of about this size, each of at least one row."""
    first = size = 0
    for last, row in enumerate(inputs, 1):
        size += sum(map(len, row)) + 4
        if size >= characters or last == len(inputs):
            yield inputs[first:last]
            first, size = last, 0
