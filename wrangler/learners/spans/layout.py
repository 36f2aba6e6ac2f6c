"""Finding each answer in its row, and how a span is rewritten to give it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from wrangler import rules
from wrangler.learners.spans.lexicon import months
from wrangler.learners.spans.model import NOTHING, Span
from wrangler.learners.spans.tokens import cut
from wrangler.task import Example, Input

_PLACES = 4
_PROBES = 40
_RULE_EXAMPLES = 8
_RULE_FOLDS = 3
_AROUND = 15
_SEVERAL = 5
_OVERLAP = 0.6
_OCCURRENCES = 50
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_THOUSANDS = re.compile(r"(?<=\d)[,'’\s](?=(?:\d\d,){0,5}\d{3}(?!\d))")
_TITLED = re.compile(r"(?i)mc(?=\w{3})|[od]['’](?=\w{3})|\w[\w'’]*")

_CASES: dict[str, Callable[[str], str]] = {
    "": str,
    "in lower case": str.lower,
    "in capitals": str.upper,
    "in title case": lambda text: _TITLED.sub(lambda word: word[0].capitalize(), text),
    "with a capital": str.capitalize,
}
_SEPARATORS: dict[str, Callable[[str], str]] = {
    "": str,
    "with single spaces": lambda text: " ".join(text.split()),
    "with spaces between its words": lambda text: re.sub(r"[-_+\s]+", " ", text),
    "without thousands separators": lambda text: _THOUSANDS.sub("", text),
    "with a decimal point": lambda text: re.sub(r"[.'’\s](?=\d{3}(?!\d))", "", text).replace(",", "."),
    "without spaces": lambda text: "".join(text.split()),
    "without marks or spaces": lambda text: _NOT_ALPHANUMERIC.sub("", text),
    "with hyphens between its words": lambda text: "-".join(text.split()),
}


class Layout(NamedTuple):
    words: str
    rewrite: Callable[[list[str]], Sequence[str | None]]
    pairs: tuple[Example, ...] = ()
    """The spans and answers that a rule was learned from; empty for a plain change."""

    def write(self, spans: Sequence[str]) -> list[str | None]:
        """Return each span's answer, or None if it cannot be laid out. No span gives a blank."""
        distinct = list(dict.fromkeys(filter(None, spans)))
        written = dict(zip(distinct, self.rewrite(distinct), strict=True)) if distinct else {}
        return [written[span] or None if span else "" for span in spans]

    def write_unseen(self, spans: Sequence[str], outputs: Sequence[str]) -> list[str | None]:
        """The same for known rows, by rules that were learned without each row's own answer."""
        answers = self.write(spans)
        for fold in range(min(len(self.pairs), _RULE_FOLDS)):
            hidden = {pair.output for pair in self.pairs[fold::_RULE_FOLDS]}
            rows = [n for n, output in enumerate(outputs) if output in hidden]
            layout = _by_rule([pair for pair in self.pairs if pair.output not in hidden], spans)
            for n in rows:
                answers[n] = layout.write([spans[n]])[0] if layout else None
        return answers


def _plain(separators: str, case: str) -> Layout:
    first, second = _SEPARATORS[separators], _CASES[case]
    words = " and ".join(filter(None, (separators, case)))
    return Layout(words, lambda texts: [second(first(text)) for text in texts])


_PLAIN = [_plain(separators, case) for separators in _SEPARATORS for case in _CASES]


def _by_rule(pairs: Sequence[Example], spans: Sequence[str]) -> Layout | None:
    rule = rules.learn(pairs, [(span,) for span in spans[:_PROBES] if span])
    if rule is None:
        return None
    return Layout("laid out by a rule", lambda texts: rule.apply([(t,) for t in texts]).answers, tuple(pairs))


def _pieces(row: Input) -> list[str]:
    return [piece for cell in row for piece in ("", *cut(cell))]


def bare(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.casefold())


def _same_letters(example: Example) -> dict[Span, str]:
    """Return the spans that differ from the answer only in case, marks and spaces, with their texts."""
    wanted = bare(example.output)
    if wanted not in bare("".join(example.input)):
        return {}
    pieces = _pieces(example.input)
    if not wanted:
        return {(n, n): piece.strip() for n, piece in enumerate(pieces) if piece.strip() == example.output}
    letters = [bare(piece) if piece else "\n" for piece in pieces]
    offsets = list(accumulate(map(len, letters), initial=0))
    starts = {offsets[n]: n for n, part in enumerate(letters) if part}
    ends = {offsets[n + 1]: n for n, part in enumerate(letters) if part}
    marks = cut(example.output)
    lead, trail = (next(n for n, mark in enumerate(run) if bare(mark)) for run in (marks, marks[::-1]))
    found = {}
    for start, end in islice(_occurrences("".join(letters), wanted, starts, ends), _OCCURRENCES):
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


def _atom(piece: str) -> str:
    """What is left of a token under most layouts: `Feb`, `February` and `02` are one."""
    letters = bare(piece)
    return months().get(letters, letters.lstrip("0"))


def _same_parts(example: Example) -> dict[Span, str]:
    """Return the shortest span that holds most of the answer's words and numbers, in any order."""
    pieces, parts = _pieces(example.input), cut(example.output)
    wanted = Counter(filter(None, map(_atom, parts)))
    atoms = list(map(_atom, pieces))
    # `1,200` gives `1200`: a number may be spread over several tokens.
    leads = [n for n, atom in enumerate(atoms) if atom and any(whole.startswith(atom) for whole in wanted)]
    needed = _OVERLAP * sum(map(len, wanted.elements()))
    merit, best = 0.0, NOTHING
    for start in leads[:_OCCURRENCES]:
        missing, size, digits = wanted.copy(), 0, ""
        for end in range(start, min(start + 2 * min(len(parts), 20) + 3, len(pieces))):
            if not pieces[end]:
                break
            number = pieces[end].strip().isdigit()
            digits += pieces[end].strip() * number
            atom = atoms[end] if missing[atoms[end]] or not number else digits.lstrip("0")
            if missing[atom]:
                missing[atom] -= 1
                size += len(atom)
                if size >= needed and size - (end - start) / 100 > merit:
                    merit, best = size - (end - start) / 100, (start, end)
    start, end = best
    # Zeros are no atoms, but the `.00` or `:00` of a number belongs to it.
    while end and re.fullmatch(r"[.,:]0+", "".join(pieces[end + 1 : end + 3])):
        end += 2
    return {(start, end): "".join(pieces[start : end + 1]).lstrip()} if end else {}


def _explained(layout: Layout, example: Example, found: dict[Span, str]) -> list[Span]:
    written = layout.write(list(found.values()))
    return sorted(span for span, text in zip(found, written, strict=True) if text == example.output)


def _ruled(examples: Sequence[Example], found: Sequence[dict[Span, str]]) -> Layout | None:
    pairs = [
        Example((t,), e.output) for e, spans in zip(examples, found, strict=True) for t in spans.values()
    ]
    spans = [pair.input[0] for pair in pairs]
    inside, whole = sum(map(len, spans)), sum(len(cell) for example in examples for cell in example.input)
    # Where a row is little more than its span, there is nothing to pick out, and the rules need no help.
    if len(pairs) < max(2, 0.7 * len(examples)) or whole - inside < max(inside, _AROUND * len(examples)):
        return None
    return _by_rule(pairs[:_RULE_EXAMPLES], spans)


def locate(examples: Sequence[Example]) -> tuple[Layout, list[list[Span]]] | None:
    """Return the layout, and the places of each example's answer. None if most answers are not spans."""
    probes = [example for example in examples if example.output][:_PROBES]
    # Where every answer is its whole row, there is nothing to pick out.
    if all(bare("".join(example.input)) == bare(example.output) for example in examples):
        return None
    search = _same_letters
    found = list(map(search, probes))

    def fits(layout: Layout) -> int:
        return sum(bool(_explained(layout, *pair)) for pair in zip(probes, found, strict=True) if pair[1])

    layout = _PLAIN[0] if fits(_PLAIN[0]) == len(probes) else max(_PLAIN, key=fits)
    plain = fits(layout)
    if 2 * plain <= len(probes):
        found = list(map(_same_parts, probes))
        ruled = _ruled(probes, found)
        if ruled and 2 * fits(ruled) > len(probes):
            layout, search = ruled, _same_parts
        # The rows that a user is asked about are the odd ones, so several spans among many rows will do.
        elif plain < max(_SEVERAL, len(probes) / 4):
            return None

    places = []
    for example in examples:
        spans = search(example) if example.output else {NOTHING: ""}
        places.append((_explained(layout, example, spans) or sorted(spans)[:1])[:_PLACES])
    return layout, places
