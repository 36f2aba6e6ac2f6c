"""Choosing the branch for a row, by the tests that tell each branch's examples from the others."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from math import comb, log2
from typing import NamedTuple

from wrangler.rules.committee import Committee
from wrangler.rules.terms import Term, cells, quoted
from wrangler.rules.text.patterns import WORDS, signs
from wrangler.shapes import digit_shape, shape, skeleton
from wrangler.task import Example, Input

KEPT = 6
PLAIN_BITS = 7.0
CHANCE_BITS = 4.0
"""Added to a test that rests on one example, which has much that sets it apart by chance."""


class Guard(NamedTuple):
    holds: Callable[[Input], bool]
    words: str
    bits: float


class Chooser:
    """Scores each branch on a row, from 0 to 1, by the weighted share of its guards that hold."""

    def __init__(self, committees: Sequence[Committee]) -> None:
        examples = [example for committee in committees for example in committee.examples]
        self.guards = [_guards(committee, examples) for committee in committees]
        self._committees, self._total = committees, len(examples)

    def scores(self, row: Input) -> list[float]:
        return [
            sum(2**-guard.bits for guard in guards if guard.holds(row))
            / sum(2**-guard.bits for guard in guards)
            if guards
            else 0.4
            for guards in self.guards
        ]

    def is_plain(self, branch: int) -> bool:
        """Tell whether a branch has a simple guard, which is unlikely to pick out its examples by chance."""
        chance_bits = log2(comb(self._total, len(self._committees[branch].examples)))
        return any(guard.bits <= min(PLAIN_BITS, chance_bits - 2) for guard in self.guards[branch])

    def words(self, branch: int) -> str:
        return (
            self.guards[branch][0].words
            if self.guards[branch]
            else _like(self._committees[branch].examples[0].input)
        )


def _guards(committee: Committee, examples: Sequence[Example]) -> list[Guard]:
    own = [example.input for example in committee.examples]
    others = [example.input for example in examples if committee.best.run(example.input) != example.output]
    # Among many examples a few are mistyped or exceptional, and must not veto a good test.
    allowed = (len(own) + len(others)) // 15
    found = []
    for guard in _candidates(committee, own, others):
        errors = 0
        for rows, wanted in ((own, True), (others, False)):
            for row in rows:
                errors += guard.holds(row) != wanted
                if errors > allowed:
                    break
        if errors <= min(allowed, len(own) // 3, len(others) // 3):
            found.append(guard._replace(bits=guard.bits + 3 * errors))
    return sorted(found, key=lambda guard: guard.bits)[:KEPT]


def _candidates(committee: Committee, own: list[Input], others: list[Input]) -> Iterator[Guard]:
    if committee.kind != "constant":
        yield Guard(lambda row: bool(committee.best.run(row)), "the next part applies", 3)
    chance = CHANCE_BITS * (min(len(own), len(others)) == 1)
    for key, bits in ((shape, 4.0), (digit_shape, 4.5 + chance), (lambda row: skeleton(shape(row)), 4.0)):
        seen = set(map(key, own))
        yield Guard(partial(_among, key, seen), _like(own[0]), bits + 1.5 * min(len(seen), 4))
    for cell in cells(len(own[0])):
        texts, other_texts = ([cell.run(row) or "" for row in rows] for rows in (own, others))
        for test, yes, no, bits in _tests(texts, other_texts):
            yield Guard(partial(_passes, cell, test, True), f"{cell.words} {yes}", bits)
            yield Guard(partial(_passes, cell, test, False), f"{cell.words} {no}", bits + 0.5)


def _like(row: Input) -> str:
    return f"the row is like {quoted(' | '.join(row))}"


def _among(key: Callable[[Input], Hashable], seen: set[str], row: Input) -> bool:
    return key(row) in seen


def _passes(cell: Term[str], test: Callable[[str], object], wanted: bool, row: Input) -> bool:
    return bool(test(cell.run(row) or "")) == wanted


_Test = tuple[Callable[[str], object], str, str, float]


def _tests(own: list[str], others: list[str]) -> Iterator[_Test]:
    yield bool, "is filled", "is empty", 1
    for regex, what, bits in (
        (r"\d", "a digit", 3),
        (r"[^\W\d]", "a letter", 3),
        (r"\s", "a space", 3.5),
        (r"^\d", "a digit first", 4),
        (r"\d$", "a digit last", 4.5),
        (r"^[A-Z]", "a capital first", 5.5),
        (r"[a-z]", "a small letter", 5.5),
        (r"^-?\d*[02468]$", "an even number", 7),
        (r"^[^@\s]+@[^@\s]+\.\w+$", "the form of an e-mail address", 4),
    ):
        yield re.compile(regex).search, f"has {what}", f"lacks {what}", bits
    for sign in signs(own[:20] + others[:20])[:16]:
        escaped, shown = re.escape(sign), quoted(sign)
        yield re.compile(escaped).search, f"has {shown}", f"lacks {shown}", 3.5
        yield re.compile("^" + escaped).search, f"starts with {shown}", f"does not start with {shown}", 4.5
        yield re.compile(escaped + "$").search, f"ends with {shown}", f"does not end with {shown}", 4.5
    for side in (own, others):
        yield from _word_tests(side)
    yield from _thresholds(own, others)


def _word_tests(texts: list[str]) -> Iterator[_Test]:
    """Yield tests for what the texts have in common. One text has everything in common with itself."""
    chance = CHANCE_BITS * (len(texts) == 1)
    counts = Counter(word for text in texts for word in dict.fromkeys(WORDS.findall(text.lower())))
    for word, _ in counts.most_common(6):
        search = re.compile(rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])").search
        yield search, f"has {quoted(word)}", f"lacks {quoted(word)}", 4.5 + chance + word.isdigit()
    for size in (1, 2, 3) if texts else ():
        start, end = texts[0][:size], texts[0][-size:]
        for regex, where, part in (
            (f"^{re.escape(start)}", "start", start),
            (f"{re.escape(end)}$", "end", end),
        ):
            yes, no = f"{where}s with {quoted(part)}", f"does not {where} with {quoted(part)}"
            yield re.compile(regex).search, yes, no, 7 + chance
    spellings = {_spelling(text) for text in texts}
    if texts:
        listed = " or ".join(map(quoted, list(dict.fromkeys(texts))[:3])) + (
            " etc." if len(spellings) > 3 else ""
        )
        yield (
            (lambda text: _spelling(text) in spellings),
            f"is {listed}",
            f"is not {listed}",
            5 + 3 * min(len(spellings), 3) + chance,
        )


def _spelling(text: str) -> str:
    return "".join(WORDS.findall(text.lower()))


def _amount(text: str) -> float:
    match = re.search(r"-?\d{1,15}(?:\.\d+)?", text.replace(",", ""))
    return float(match[0]) if match else float("nan")


_MEASURES: tuple[tuple[Callable[[str], float], str, float], ...] = (
    (lambda text: len(text.split()), "a word count", 4),
    (lambda text: sum(map(str.isdigit, text)), "a digit count", 4.5),
    (lambda text: text.count(","), "a comma count", 5),
    (len, "a length", 6),
    (_amount, "a value", 5),
)


def _thresholds(own: list[str], others: list[str]) -> Iterator[_Test]:
    """Yield tests that a measure lies in the examples' range: as seen, and widened to the nearest others."""
    chance = CHANCE_BITS * (min(len(own), len(others)) == 1)
    for measure, name, bits in _MEASURES:
        low, high = min(map(measure, own)), max(map(measure, own))
        outside = list(map(measure, others))
        below = max((value for value in outside if value < low), default=float("-inf"))
        above = min((value for value in outside if value > high), default=float("inf"))
        tight = (low if below > float("-inf") else below, high if above < float("inf") else above)
        for start, end in (tight, (below + 1e-6, above - 1e-6)):
            limits = [f"at least {start:g}"] * (start > float("-inf")) + [f"at most {end:g}"] * (
                end < float("inf")
            )
            span = f"{name} of {' and '.join(limits)}"
            yield (
                partial(_within, measure, start, end),
                f"has {span}",
                f"lacks {span}",
                bits + len(limits) + chance,
            )


def _within(measure: Callable[[str], float], low: float, high: float, text: str) -> bool:
    return low <= measure(text) <= high
