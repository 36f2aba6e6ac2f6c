"""Cutting a text: by token, or between two places."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import log2
from operator import getitem, le, sub
from typing import NamedTuple

from wrangler.rules.terms import LENGTH, Term, nth, nth_bits
from wrangler.rules.text.patterns import Pattern, compiled, spans

START, END = 0, 1
SLICE_BITS = 1.0
OPTIONAL_BITS = 3.0
ALTERNATIVES = 6
DEAREST = 15.0
"""Two places dearer than this together fit only by accident."""


class Cut(NamedTuple):
    """Texts that some terms give on the examples."""

    texts: tuple[str, ...]
    bits: float
    terms: Callable[[], list[Term[str]]]


class Place(NamedTuple):
    """One side of a pattern's nth match, moved by `shift`; with no pattern, a side of the whole text."""

    bits: float
    pattern: Pattern | None
    which: int
    side: int
    shift: int = 0
    otherwise: int | None = None
    """The side of the whole text that stands in where there is no such match."""
    onward: bool = False
    """Whether to count from where the slice starts."""

    def finder(self) -> Callable[[str, int], int | None]:
        _, pattern, index, side, shift, otherwise, onward = self
        if pattern is None:
            if side == END:
                return lambda text, start: max(len(text) + shift, 0)
            return lambda text, start: shift + start * onward
        regex = compiled(pattern.regex)

        def find(text: str, start: int) -> int | None:
            if index == 0:
                match = regex.search(text, start + 1 if onward else 0)
            else:
                matches = list(regex.finditer(text))
                match = matches[index] if -len(matches) <= index < len(matches) else None
            if match:
                return max(match.span()[side] + shift, 0)
            return None if otherwise is None else len(text) * otherwise

        return find

    def words(self) -> str:
        if self.pattern is None:
            if self.onward:
                return f"{_characters(self.shift)} on"
            where = "the end" if self.side == END else "the start"
        else:
            which = "next" if self.onward else nth(self.which)
            where = f"{'after' if self.side == END else 'before'} the {which} {self.pattern.name}"
        if self.shift:
            where = f"{_characters(abs(self.shift))} {'past' if self.shift > 0 else 'short of'} {where}"
        return where + ("" if self.otherwise is None else " (if any)")

    def anchors(self) -> list[str]:
        if self.pattern is None:
            return [LENGTH] if self.shift else []
        return [self.pattern.regex]


def _characters(count: int) -> str:
    return f"{count} character{'s' * (count != 1)}"


def _indices(pattern: Pattern, count: int) -> range:
    reach = min(count, pattern.depth)
    return range(-min(reach, 6), reach)


def tokens(source: Term[str], texts: Sequence[str], patterns: Sequence[Pattern]) -> Iterator[Cut]:
    """Yield each pattern's nth match. A match that some examples lack stands for nothing there."""
    for pattern in patterns:
        if not pattern.token:
            continue
        found = [[text[a:b].strip() for a, b in spans(pattern.regex, text)] for text in texts]
        fewest = min(map(len, found))
        for index in _indices(pattern, max(map(len, found))):
            optional = not -fewest <= index < fewest
            picked = tuple(each[index] if -len(each) <= index < len(each) else "" for each in found)
            bits = pattern.bits + nth_bits(index) + OPTIONAL_BITS * optional
            if any(picked):
                yield Cut(
                    picked, source.price + bits, partial(_token, source, pattern, index, bits, optional)
                )


def _token(source: Term[str], pattern: Pattern, index: int, bits: float, optional: bool) -> list[Term[str]]:
    return [token(source, pattern, index, bits, "" if optional else None)]


def token(
    source: Term[str], pattern: Pattern, index: int, bits: float, missing: str | None = None
) -> Term[str]:
    regex, separator = compiled(pattern.regex), pattern.separator

    def first(text: str) -> str | None:
        match = regex.search(text)
        return match[0].strip() if match else missing

    def pick(text: str) -> str | None:
        found: list[str] = text.split(separator) if separator else regex.findall(text)
        return found[index].strip() if -len(found) <= index < len(found) else missing

    words = f"the {nth(index)} {pattern.name}{'' if missing is None else ' (if any)'} of {{}}"
    return source.then(pick if index or separator else first, words, bits, anchors=[pattern.regex])


class Slicer:
    """Finds the slices of one source that the outputs continue with."""

    def __init__(self, source: Term[str], texts: Sequence[str], patterns: Sequence[Pattern]) -> None:
        self.source, self.texts = source, texts
        self.bits = source.price + SLICE_BITS
        self.folded = [fold(text) for text in texts]
        self.stops = [pattern for pattern in patterns if pattern.bits <= 4]
        self.starts: dict[tuple[int, ...], list[Place]] = {}
        self.ends: dict[tuple[int, ...], list[Place]] = {}
        self._inward = [[_inward(text, side) for text in texts] for side in (START, END)]
        for place, at in sorted(self._places(patterns), key=lambda found: found[0].bits):
            if place.otherwise != END:
                self.starts.setdefault(self._trimmed(at, START), []).append(place)
            if place.otherwise != START:
                self.ends.setdefault(self._trimmed(at, END), []).append(place)
        self.starts_by_first: dict[str, list[tuple[int, ...]]] = {}
        for at in self.starts:
            self.starts_by_first.setdefault(self.folded[0][at[0] : at[0] + 1], []).append(at)
        self.ends_by_first: dict[int, list[tuple[int, ...]]] = {}
        for at in self.ends:
            self.ends_by_first.setdefault(at[0], []).append(at)

    def _places(self, patterns: Sequence[Pattern]) -> Iterator[tuple[Place, Sequence[int]]]:
        sizes = [len(text) for text in self.texts]
        # Counting characters is natural in codes of one length, and a last resort elsewhere.
        counting = 3.0 if len(set(sizes)) == 1 else 4.5
        for shift in range(min(max(sizes), 40)):
            bits = counting + 0.6 * log2(shift) if shift else 0
            yield Place(bits, None, 0, START, shift), [min(shift, size) for size in sizes]
            yield Place(bits * 1.05, None, 0, END, -shift), [max(size - shift, 0) for size in sizes]
        for pattern in patterns:
            found = [spans(pattern.regex, text) for text in self.texts]
            fewest = min(map(len, found))
            for index in _indices(pattern, max(fewest, 1)):
                for side in (START, END):
                    bits = pattern.bits + nth_bits(index) + 0.5 * pattern.token
                    at = [each[index][side] if each else -1 for each in found]
                    if fewest:
                        yield Place(bits, pattern, index, side), at
                    if index not in (0, -1):
                        continue
                    for edge in (START, END):
                        filled = [size * edge if a < 0 else a for a, size in zip(at, sizes, strict=True)]
                        yield Place(bits + OPTIONAL_BITS, pattern, index, side, 0, edge), filled
                    for shift in (-4, -3, -2, -1, 1, 2, 3) if fewest and pattern.bits <= 3 else ():
                        moved = [min(max(a + shift, 0), size) for a, size in zip(at, sizes, strict=True)]
                        yield Place(bits + 5 + abs(shift) / 2, pattern, index, side, shift), moved

    def _trimmed(self, at: Sequence[int], side: int) -> tuple[int, ...]:
        """Move places inward past spaces, since slices are trimmed."""
        return tuple(map(getitem, self._inward[side], at, strict=True))

    def cuts(self, rests: Sequence[str]) -> Iterator[Cut]:
        """Yield the slices that each folded rest of an output starts with."""
        by_first = self.starts_by_first
        for start in (*by_first.get(rests[0][0], ()), *by_first.get("", ())) if rests[0] else self.starts:
            for text, at, rest in zip(self.folded, start, rests, strict=True):
                if rest and at < len(text) and text[at] != rest[0]:
                    break
            else:
                yield from self._cuts_from(start, self.starts[start], rests)

    def _cuts_from(self, start: tuple[int, ...], opening: list[Place], rests: Sequence[str]) -> Iterator[Cut]:
        limits = [
            at + agreement(text[at:], rest) for text, at, rest in zip(self.folded, start, rests, strict=True)
        ]
        spare = (
            min(DEAREST, affordable(max(map(sub, limits, start, strict=True))) - self.bits) - opening[0].bits
        )
        if spare < 0:
            return
        closings: dict[tuple[int, ...], list[Place]] = {}
        for first in range(start[0], limits[0] + 1):
            for end in self.ends_by_first.get(first, ()):
                if all(map(le, end, limits, strict=True)) and all(map(le, start, end, strict=True)):
                    closings[end] = self.ends[end][:ALTERNATIVES]
        for place, end in self._onward(start, limits) if any(start) and spare >= 2 else ():
            closings.setdefault(end, []).append(place)
        for end, closing in closings.items():
            bits = min(place.bits for place in closing)
            if bits <= spare and end != start:
                texts = tuple(text[a:b] for text, a, b in zip(self.texts, start, end, strict=True))
                bits += self.bits + opening[0].bits
                if (longest := max(map(len, texts))) and bits <= affordable(longest):
                    yield Cut(texts, bits, partial(self._terms, opening[:ALTERNATIVES], closing))

    def _onward(self, start: tuple[int, ...], limits: list[int]) -> Iterator[tuple[Place, tuple[int, ...]]]:
        """Yield the ends that are found from the start: so many characters on, or the next of a pattern."""
        reach = min(limit - at for at, limit in zip(start, limits, strict=True))
        for size in range(1, min(reach, 12) + 1):
            end = self._trimmed([at + size for at in start], END)
            yield Place(3.5 + 0.4 * log2(size), None, 0, START, size, onward=True), end
        for pattern in self.stops if reach else ():
            side = END if pattern.token else START
            ends, missing = [], False
            for text, at, limit in zip(self.texts, start, limits, strict=True):
                found = spans(pattern.regex, text)
                index = bisect_left(found, (at + 1 - side, 0))
                missing |= index == len(found)
                ends.append(found[index][side] if index < len(found) else len(text))
                if text[limit : ends[-1]].strip():
                    break
            else:
                bits = pattern.bits - 0.3 + (OPTIONAL_BITS - 1) * missing
                end = self._trimmed(ends, END)
                yield Place(bits, pattern, 0, side, 0, END if missing else None, onward=True), end
                if not missing and side == START:
                    yield Place(bits + 1.5, pattern, 0, side, 0, END, onward=True), end

    def _terms(self, opening: list[Place], closing: list[Place]) -> list[Term[str]]:
        pairs = sorted(
            ((a, b) for a in opening for b in closing), key=lambda pair: pair[0].bits + pair[1].bits
        )
        return [_between(self.source, *pair) for pair in pairs[: 2 * ALTERNATIVES]]


def affordable(length: int) -> float:
    """Return the most that a cut of this length may cost: some dear cut finds a letter or two in any text."""
    return 10.0 + 2.0 * length


def _inward(text: str, side: int) -> list[int]:
    """Return, for each position, where a slice's start or end there lies once spaces are trimmed."""
    moved = list(range(len(text) + 1))
    for start, end in spans(r"\s+", text):
        moved[start + side : end + side] = [start if side == END else end] * (end - start)
    return moved


def _between(source: Term[str], opening: Place, closing: Place) -> Term[str]:
    find_start, find_end = opening.finder(), closing.finder()
    # A token may begin right at the start of the slice; a delimiter there would end it at once.
    back = closing.pattern is not None and closing.side == END

    def cut(text: str) -> str | None:
        start = find_start(text, 0)
        if start is None:
            return None
        while text[start : start + 1].isspace():
            start += 1
        end = find_end(text, start - back)
        return None if end is None or end < start else text[start:end].strip()

    words = f"{{}} from {opening.words()} to {closing.words()}"
    bits = SLICE_BITS + opening.bits + closing.bits
    return source.then(cut, words, bits, anchors=opening.anchors() + closing.anchors())


def fold(text: str) -> str:
    """Lower the case without changing the length."""
    lowered = text.lower() if "İ" not in text else text.replace("İ", "i").lower()
    return lowered.replace("ς", "σ")


def agreement(text: str, other: str) -> int:
    """Return the length of the start that two texts share."""
    for position, (left, right) in enumerate(zip(text, other, strict=False)):
        if left != right:
            return position
    return min(len(text), len(other))
