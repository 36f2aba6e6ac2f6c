"""Finding each answer in its row, and how a span is rewritten to give it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, islice
from typing import NamedTuple

from wrangler.learners.spans.model import NOTHING, Span
from wrangler.learners.spans.tokens import cut
from wrangler.task import Example, Input

_PLACES = 4
_PROBES = 40
_RULE_EXAMPLES = 8
_ENOUGH = 0.5
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

_CASES: dict[str, Callable[[str], str]] = {
    "": str,
    "in lower case": str.lower,
    "in capitals": str.upper,
    "in title case": lambda text: re.sub(r"\w[\w'’]*", lambda word: word[0].capitalize(), text),
    "with a capital": str.capitalize,
}
_SEPARATORS: dict[str, Callable[[str], str]] = {
    "": str,
    "with single spaces": lambda text: " ".join(text.split()),
    "with spaces between its words": lambda text: re.sub(r"[-_+\s]+", " ", text),
    "without separators": lambda text: re.sub(r"[,'’\s]", "", text),
    "with a decimal point": lambda text: re.sub(r"[.'’\s]", "", text).replace(",", "."),
    "without marks or spaces": lambda text: _NOT_ALPHANUMERIC.sub("", text),
    "with hyphens between its words": lambda text: "-".join(text.split()),
}


class Layout(NamedTuple):
    words: str
    write: Callable[[Sequence[str]], list[str | None]]
    pairs: tuple[Example, ...] = ()
    """The spans and answers that a rule was learned from; empty for a plain change."""


def _plain(separators: str, case: str) -> Layout:
    first, second = _SEPARATORS[separators], _CASES[case]
    words = " and ".join(filter(None, (separators, case)))
    return Layout(words, lambda texts: [second(first(text)) for text in texts])


_PLAIN = [_plain(separators, case) for separators in _SEPARATORS for case in _CASES]


def by_rule(pairs: Sequence[Example], column: Sequence[str]) -> Layout | None:
    from wrangler import rules

    rule = rules.learn(pairs, [(text,) for text in column])
    if rule is None:
        return None
    return Layout("laid out by a rule", lambda texts: rule.apply([(t,) for t in texts]).answers, tuple(pairs))


def _pieces(row: Input) -> list[str]:
    return [piece for cell in row for piece in ("", *cut(cell))]


def _bare(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.casefold())


def _same_letters(example: Example) -> dict[Span, str]:
    """Return the spans that differ from the answer only in case, marks and spaces, with their texts."""
    wanted = _bare(example.output)
    if wanted not in _bare("".join(example.input)):
        return {}
    pieces = _pieces(example.input)
    if not wanted:
        return {(n, n): piece.strip() for n, piece in enumerate(pieces) if piece.strip() == example.output}
    letters = [_bare(piece) if piece else "\n" for piece in pieces]
    offsets = list(accumulate(map(len, letters), initial=0))
    starts = {offsets[n]: n for n, part in enumerate(letters) if part}
    ends = {offsets[n + 1]: n for n, part in enumerate(letters) if part}
    marks = cut(example.output)
    lead, trail = (next(n for n, mark in enumerate(run) if _bare(mark)) for run in (marks, marks[::-1]))
    found = {}
    for start, end in islice(_occurrences("".join(letters), wanted, starts, ends), 50):
        for first, last in {
            (start, end),
            (start - lead, end + trail),
            (start - lead, end),
            (start, end + trail),
        }:
            if first > 0 and last < len(pieces) and all(pieces[first : last + 1]):
                found[first, last] = "".join(pieces[first : last + 1]).lstrip()
    return found


def _occurrences(text: str, wanted: str, starts: dict[int, int], ends: dict[int, int]) -> Iterator[Span]:
    at = -1
    while (at := text.find(wanted, at + 1)) >= 0:
        if at in starts and at + len(wanted) in ends:
            yield starts[at], ends[at + len(wanted)]


@cache
def _months() -> dict[str, str]:
    from babel import Locale

    from wrangler.learners.spans.lexicon import LANGUAGES

    tables = [Locale(code).months["format"][width] for code in LANGUAGES for width in ("abbreviated", "wide")]
    return {_bare(name): str(number) for table in tables[::-1] for number, name in table.items()}


def _atom(piece: str) -> str:
    """What is left of a token under most layouts: `Feb`, `February` and `02` are one."""
    bare = _bare(piece)
    return _months().get(bare, bare.lstrip("0"))


def _same_parts(example: Example) -> dict[Span, str]:
    """Return the shortest span that holds most of the answer's words and numbers, in any order."""
    pieces = _pieces(example.input)
    wanted = set(map(_atom, cut(example.output))) - {""}
    atoms = list(map(_atom, pieces))
    reach = 2 * len(cut(example.output)) + 3
    best: tuple[float, Span] = (0, NOTHING)
    for start in islice((n for n, atom in enumerate(atoms) if atom), 3000):
        seen: set[str] = set()
        digits = ""
        for end in range(start, min(start + reach, len(pieces))):
            digits += _bare(pieces[end]) if pieces[end].strip().isdigit() else ""
            if not pieces[end] or not (atoms[start] in wanted or digits):
                break
            if atoms[end] in wanted and atoms[start] in wanted:
                seen.add(atoms[end])
            elif digits.lstrip("0") in wanted and pieces[end].strip().isdigit():
                seen.add(digits.lstrip("0"))
            size = sum(map(len, seen))
            if size >= 0.6 * sum(map(len, wanted)) and (merit := size - (end - start) / 100) > best[0]:
                best = merit, (start, end)
    start, end = best[1]
    # Zeros are no atoms, but the `.00` or `:00` of a number belongs to it.
    while end and re.fullmatch(r"[.,:]0+", "".join(pieces[end + 1 : end + 3])):
        end += 2
    return {(start, end): "".join(pieces[start : end + 1]).lstrip()} if end else {}


def _explained(layout: Layout, example: Example, found: dict[Span, str]) -> list[Span]:
    written = layout.write(list(found.values()))
    return sorted(span for span, text in zip(found, written, strict=True) if text == example.output)


def locate(examples: Sequence[Example]) -> tuple[Layout, list[list[Span]]] | None:
    """Return the layout, and the places of each example's answer. None if most answers are not spans."""
    probes = [example for example in examples if example.output][:_PROBES]
    found = [_same_letters(example) for example in probes]

    def fits(layout: Layout) -> int:
        return sum(bool(_explained(layout, *pair)) for pair in zip(probes, found, strict=True) if pair[1])

    layout = _PLAIN[0] if fits(_PLAIN[0]) == len(probes) else max(_PLAIN, key=fits)
    search, fitted = _same_letters, fits(layout)
    if fitted <= _ENOUGH * len(probes):
        search = _same_parts
        found = [search(example) for example in probes]
        pairs = [
            Example((t,), e.output) for e, spans in zip(probes, found, strict=True) for t in spans.values()
        ]
        if len(pairs) < max(2, 0.7 * len(probes)):
            return None
        ruled = by_rule(pairs[:_RULE_EXAMPLES], [pair.input[0] for pair in pairs])
        if ruled is None or fits(ruled) <= _ENOUGH * len(probes):
            return None
        layout = ruled

    def places(example: Example) -> list[Span]:
        if not example.output:
            return [NOTHING]
        spans = search(example)
        return (_explained(layout, example, spans) or sorted(spans)[:1])[:_PLACES]

    return layout, [places(example) for example in examples]
