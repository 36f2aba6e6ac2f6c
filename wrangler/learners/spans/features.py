"""What can be said of a span: of its two ends, of each token and joint inside it, and of the whole."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from wrangler.learners.spans import lexicon
from wrangler.learners.spans.keys import STIR, Flags, Index, Keys, Places, join, key, ranks
from wrangler.learners.spans.tokens import CASELESS, DIGITS, LOWER, MARK, TITLE, UPPER, Tokens
from wrangler.learners.spans.usage import FIRM, Usage

Values = dict[str, Keys | Flags]
"""By family, a value for each token or span, or several rows of values. Zero is "none"."""


_MINUS, _POINTS, _HALVES = ([key(mark) for mark in marks] for marks in ("-−–", ".,", "56789"))


class Block(NamedTuple):
    """Features: a column for each token or span, and a row for each entry of `families`."""

    role: str
    families: list[str]
    keys: Keys


@cache
def salt(role: str, family: str) -> int:
    return key(f"{role} {family}") | 1


def _block(role: str, values: Values, wanted: Flags) -> Block:
    rows = [(family, row) for family, value in values.items() for row in np.atleast_2d(value)]
    keys = np.empty((len(rows), len(rows[0][1])), np.int64)
    for out, (family, row) in zip(keys, rows, strict=True):
        np.multiply(row, salt(role, family), out=out)
    keys *= wanted
    return Block(role, [family for family, _ in rows], keys)


@cache
def _phrases() -> tuple[Index, Keys]:
    """The lexicon's texts by `Tokens.phrase`, and the kind of each."""
    known = lexicon.kinds()
    tokens = Tokens([(text,) for text in known])
    starts = tokens.firsts + 1
    phrases = tokens.phrase(starts, tokens.closing[starts] - 1)
    index = Index(phrases)
    kinds = np.zeros(len(index), np.int64)
    kinds[index.find(phrases)] = [salt("kind", kind) for kind in known.values()]
    return index, kinds


def _scale(counts: Keys, steps: float, shift: float = 0) -> Keys:
    """Return a bucket from 1, with this many buckets for each doubling."""
    return (np.log2(counts) * steps + shift + 1).astype(np.int64)


class Features:
    def __init__(self, tokens: Tokens, usage: Usage) -> None:
        self.tokens = t = tokens
        self._previous = t.beside(-1)
        self._frequency = usage.frequency(t.word)
        self._habits = {side: usage.habits(t.word, side) for side in (-1, 1)}
        self._bonds = usage.bonds(np.roll(t.word, 1), t.word)
        self._letters = t.form >= LOWER
        self._rough = np.where(self._letters, LOWER, t.look)
        # Frequent words are the column's scaffolding, and the rest are its contents.
        self.gist: Keys = np.where(self._frequency > 3, t.word, t.look)
        self._chunks = np.cumsum(t.gap > 0)
        self._depth = np.cumsum(t.nesting)
        self._word_ranks = ranks(join(t.opening, t.word))
        self._shape_ranks = ranks(join(t.opening, t.shape))

    @cached_property
    def blocks(self) -> list[Block]:
        """For each token: as a span's start, as its end, inside it, and joined to the token before."""
        roles = {"start": self._end(-1), "end": self._end(1), "in": self._inside(), "joint": self._joint()}
        return [_block(role, values, self.tokens.real) for role, values in roles.items()]

    def _end(self, side: int) -> Values:
        t, frequency, gist, rough = self.tokens, self._frequency, self.gist, self._rough
        out, second, third, fourth = (t.beside(side * n) for n in (1, 2, 3, 4))
        inner = t.beside(-side)
        joint = t.places if side < 0 else out
        gap, bonds = t.gap[joint], self._bonds[:, joint][::side]
        word, look, shape, form = t.word[out], t.look[out], t.shape[out], t.form[out]
        near, far = (t.opening + 1, t.closing - 1) if side < 0 else (t.closing - 1, t.opening + 1)
        outward, inward = (0, 1) if side < 0 else (1, 0)
        cue = t.nearest(self._letters, side)[out]
        cells = np.cumsum(~t.real)
        spaced = t.nearest(t.gap > 0, -1)
        return {
            "next word": word,
            "next two words": join(word, t.word[second]),
            "second word": t.word[second],
            "near words": t.word[np.array([out, second, third, fourth])],
            "cue": t.word[cue],
            "cue and look": join(t.word[cue], t.look),
            "frequent cue": t.word[t.nearest(self._letters & (frequency > 3), side)[out]],
            "nearest mark": t.word[t.nearest(t.form == MARK, side)[out]],
            "next prefix": t.prefix[out],
            "next suffix": t.suffix[out],
            "next shape": join(shape, gap),
            "next two looks": join(look, t.look[second], gap),
            "next three roughs": join(rough[out], rough[second], rough[third]),
            "next two gists": join(gist[out], gist[second]),
            "next kind": t.kind[out],
            "second kind": t.kind[second],
            "next frequency": frequency[out],
            "next habit": self._habits[side][:, out],
            "next habit inward": self._habits[-side][:, out],
            "word": t.word,
            "prefix": t.prefix,
            "suffix": t.suffix,
            "shape": t.shape,
            "look": t.look,
            "rough": rough,
            "kind": t.kind,
            "frequency": frequency,
            "habit": self._habits[side],
            "habit inward": self._habits[-side],
            "two looks": join(t.look, t.look[inner]),
            "looks across": join(look, t.look, gap),
            "gists across": join(gist[out], gist),
            "bond out": bonds[0],
            "bond in": bonds[1],
            "tokens out": abs(near - t.places) + 1,
            "tokens in": abs(far - t.places) + 1,
            "chunks out": abs(self._chunks[near % len(out)] - self._chunks) + 1,
            "chunks in": abs(self._chunks[far % len(out)] - self._chunks) + 1,
            "distance": _scale(abs(near - t.places) + 1, 0.7),
            "quarter": 4 * (t.places - t.opening) // (t.closing - t.opening + 1) + 1,
            "next word's turn out": join(word, self._word_ranks[outward][out] * t.real[out]),
            "next word's turn in": join(word, self._word_ranks[inward][out] * t.real[out]),
            "shape's turn out": join(t.shape, self._shape_ranks[outward]),
            "shape's turn in": join(t.shape, self._shape_ranks[inward]),
            "depth": join(self._depth - self._depth[t.opening], t.real),
            "cell": cells - cells[t.firsts[t.row]] + 1,
            "at edge": ~t.real[out],
            "at space": gap > 0,
            "at mark": form == MARK,
            "is mark": t.form == MARK,
            "is lower": t.form == LOWER,
            "cuts word": (gap == 0) & (form > MARK) & (t.form > MARK) & (t.form != CASELESS),
            "cuts number": self._in_number(joint) & t.real[out],
            "cuts compound": (gap == 0)
            & (form == MARK)
            & (t.form[second] > MARK)
            & (spaced[second] == spaced),
            "at lower": form == LOWER,
            "is stop": (t.form == MARK) & (gap > 0),
            "alters number": self._signed() if side < 0 else self._cut_short(),
            "cuts run": look == t.look,
            "cuts name": np.isin(form, (TITLE, UPPER)) & np.isin(t.form, (TITLE, UPPER)),
            "cuts kind": (t.kind != 0) & (t.kind[out] != 0),
            "cuts phrase": (bonds.min(0) >= FIRM - 1) & self._letters & self._letters[out],
        }

    def _in_number(self, joints: Places) -> Flags:
        """Whether each joint is beside the mark of `1,200` or `3.5`."""
        t = self.tokens
        digits, after = t.form == DIGITS, t.beside(1)
        marks = (t.form == MARK) & digits[self._previous] & digits[after] & (t.gap + t.gap[after] == 0)
        inside: Flags = (marks | marks[self._previous])[joints]
        return inside

    def _signed(self) -> Flags:
        """Whether a minus sign stands before each token, as in `-18` or `-$18`."""
        t, previous = self.tokens, self._previous
        minus = np.isin(t.word, _MINUS) & ((t.gap > 0) | (t.form[previous] <= MARK))
        follows = minus[previous] & (t.gap == 0)
        money = t.kind == key("currency")
        signed: Flags = (follows & money) | ((t.form == DIGITS) & (follows | (follows & money)[previous]))
        return signed

    def _cut_short(self) -> Flags:
        """Whether a minus sign follows each number, or a fraction that would round it up: `18-`, `18.7`."""
        t, after, second = self.tokens, self.tokens.beside(1), self.tokens.beside(2)
        minus = np.isin(t.word[after], _MINUS) & ((t.gap[second] > 0) | ~t.real[second])
        fraction = np.isin(t.word[after], _POINTS) & np.isin(t.prefix[second], _HALVES) & (t.gap[second] == 0)
        short: Flags = (t.form == DIGITS) & (t.gap[after] == 0) & (minus | fraction)
        return short

    def _inside(self) -> Values:
        t = self.tokens
        return {
            "inner word": t.word,
            "inner prefix": t.prefix,
            "inner suffix": t.suffix,
            "inner look": t.look,
            "inner shape": t.shape,
            "inner kind": t.kind,
            "inner frequency": self._frequency * self._letters,
            "inner habit before": self._habits[-1],
            "inner habit after": self._habits[1],
            "inner mark": t.form == MARK,
        }

    def _joint(self) -> Values:
        t, previous = self.tokens, self._previous
        return {
            "joint gists": join(self.gist[previous], self.gist),
            "joint looks": join(t.look[previous], t.look, t.gap),
            "joint roughs": join(self._rough[previous], self._rough, t.gap),
            "joint bond": join(*self._bonds),
        }

    def whole(self, starts: Places, ends: Places) -> Block:
        """A span that starts at an edge stands for the blank answer."""
        t, previous = self.tokens, self._previous
        before, after = previous[starts], t.beside(1)[ends]
        length: Keys = ends - starts + 1

        def total(values: Keys | Flags, skip: int = 0) -> Keys:
            sums: Keys = np.r_[0, np.cumsum(values)]
            return sums[ends + 1] - sums[starts + skip]

        def sequence(values: Keys, runs: bool) -> Keys:
            pairs = join(values[previous], values) * STIR
            return values[starts] + total(pairs * (values != values[previous]) if runs else pairs, 1)

        phrase = t.phrase(starts, ends)
        phrases, kinds = _phrases()
        kind = kinds[phrases.find(phrase)]
        values: Values = {
            "text": phrase,
            "known kind": kind,
            "length": length,
            "rough length": np.array([_scale(length, 0.8), -_scale(length, 0.8, 0.5)]),
            "chunks": total(t.gap > 0, 1) + 1,
            "characters": total(t.size, 1) + t.size[starts] - t.gap[starts],
            "shapes": sequence(t.shape, runs=False),
            "looks": sequence(t.look, runs=True),
            "roughs": sequence(self._rough, runs=True),
            "marks": total(t.word * (t.form == MARK)) + STIR,
            "between": join(self.gist[before], self.gist[after]),
            "has digits": 1 + (total(t.form == DIGITS) > 0),
            "has lower": 1 + (total(t.form == LOWER) > 0),
            "has break": 1 + (total((t.form[previous] == MARK) & (t.gap > 0), 1) > 0),
            "is single": length == 1,
            "is mixed": (total(t.form == DIGITS) > 0) & (total(self._letters) > 0),
            "is known": (kind != 0) & (length > 1),
            "is unbalanced": total(t.nesting) != 0,
            "is span": t.real[starts],
        }
        return _block("whole", values, t.real[starts])
