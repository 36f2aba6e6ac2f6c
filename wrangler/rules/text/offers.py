"""Offers of text: whole values, tokens and slices of the input, in whichever case fits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from wrangler.rules.terms import Offer, Offsets, Term, cells, values
from wrangler.rules.text.addresses import SHORT_FORMS
from wrangler.rules.text.cases import CASES
from wrangler.rules.text.lists import across_cells, word_by_word
from wrangler.rules.text.names import name_parts
from wrangler.rules.text.patterns import CURRENCY, DATE, NUMBER, WORDS, patterns_for
from wrangler.rules.text.rewrites import OTHER_LETTERS, Rewrite, rewrites_for, without_affixes
from wrangler.rules.text.slices import Cut, Slicer, affordable, agreement, fold, tokens
from wrangler.task import Input

NARROWED = 2
SLICED_REWRITES = 3
ALTERNATIVES = 14
BLANK_BITS = 1.0
RIVAL_BITS = 13.0
"""A dearer cut has no rivals in another case."""
_VALUES = (
    (re.compile(rf"[-+]?(?:{CURRENCY} ?{NUMBER}|\d[\d,]*\.\d+(?:°? ?[NSEW])?|\d{{1,3}}(?:,\d{{3}})+)"), 3.5),
    (re.compile(DATE), 2.0),
)
"""Cutting an amount or a date as text can be done in so many ways that they would outvote reading it."""


class _Whole(NamedTuple):
    texts: tuple[str, ...]
    folded: list[str]
    initials: list[str]
    cuts: list[Cut]


class TextOffers:
    def __init__(self, rows: Sequence[Input], outputs: Sequence[str]) -> None:
        self.rows, self.outputs = rows, outputs
        self.folded = [fold(output) for output in outputs]
        self.wholes: dict[tuple[str, ...], list[Cut]] = {}
        self.slicers: list[Slicer] = []
        self.tokens: list[Cut] = []
        for index, cell in enumerate(cells(len(rows[0]))):
            self._keep(Term(itemgetter(index), f"{cell.words} with its spaces", cell.bits + 2))
            self._explore(cell)
        self.tokens.sort(key=lambda cut: cut.bits)
        for term in (*across_cells(rows, outputs), *self._padded()):
            self._keep(term)
        self._by_start: dict[str, list[_Whole]] = {}
        self._by_end: dict[str, list[_Whole]] = {}
        self._sliced: dict[Offsets, list[Offer]] = {}
        self._known: set[tuple[str, float]] = set()

    def parts(self, form: str, limit: int) -> list[Term[str]]:
        """Return the cheapest distinct tokens of a form, for other families to read."""
        found: dict[tuple[str, ...], Cut] = {}
        whole = [tuple(row[index].strip() for row in self.rows) for index in range(len(self.rows[0]))]
        for cut in self.tokens:
            if cut.texts not in whole and all(
                len(text) < 80 and re.fullmatch(form, text) for text in cut.texts
            ):
                found.setdefault(cut.texts, cut)
        return [cut.terms()[0] for cut in list(found.values())[:limit]]

    def learn_of(self, terms: Iterable[Term[str]]) -> None:
        """Offer further whole values too, such as those found in tables. Call this before each search."""
        fresh = [term for term in terms if (term.words, term.price) not in self._known]
        for term in fresh:
            self._known.add((term.words, term.price))
            self._keep(term)
        self._by_start, self._by_end = {}, {}
        for texts, cuts in self.wholes.items():
            cuts.sort(key=lambda cut: cut.bits)
            folded = list(map(fold, texts))
            whole = _Whole(texts, folded, [text[:1] for text in folded], cuts)
            # Only what every output holds can ever be offered.
            if all(map(str.__contains__, self.folded, whole.initials, strict=True)):
                self._by_start.setdefault(whole.folded[0][:1], []).append(whole)
            for size in range(2, min(5, len(texts[0]))):
                if all(
                    text[-size:] in output for text, output in zip(whole.folded, self.folded, strict=True)
                ):
                    self._by_end.setdefault(whole.folded[0][-size:], []).append(whole)

    def _padded(self) -> Iterator[Term[str]]:
        """Yield the whole numbers with the leading zeros that codes give them, as in 6 and 37 to 06037."""
        numbers = [*cells(len(self.rows[0])), *self.parts(r"\d{1,12}", 6)]
        for number in numbers:
            texts = values(number, self.rows) or ("",)
            if not all(text.isdecimal() for text in texts):
                continue
            for width in range(max(2, *map(len, texts)), 15):
                padded = tuple(text.zfill(width) for text in texts)
                # Padding that no example shows is a rival only among other digits.
                shown = padded != texts
                form = r"{0}" if shown else r"\d{0}|{0}\d"
                if all(
                    re.search(form.format(text), out) for text, out in zip(padded, self.outputs, strict=True)
                ):
                    words = f"{{}} padded to {width} digits"
                    yield number.then(partial(_zero_filled, width), words, 1.5 if shown else 2.5)

    def _keep(self, term: Term[str]) -> tuple[str, ...] | None:
        texts = values(term, self.rows)
        if texts and any(texts):
            self.wholes.setdefault(texts, []).append(Cut(texts, term.price, lambda: [term]))
            return texts
        return None

    def _explore(self, cell: Term[str]) -> None:
        texts = self._keep(cell)
        if texts is None:
            return
        for rewrite in without_affixes(self.outputs):
            self._keep(rewrite.of(cell))
        for form, bits in _VALUES:
            if all(map(form.fullmatch, texts)):
                cell = cell.then(str, "{}", bits)
        sources = [cell]
        if not "".join(texts).isascii():
            respelled = [(self._keep(term := rewrite.of(cell)), term) for rewrite in OTHER_LETTERS]
            sources += [term for changed, term in respelled if self._helps(changed, texts)][:2]
        for source in sources:
            texts = values(source, self.rows) or texts
            for part in name_parts(source, texts):
                self._keep(part)
            parts = self._cut(source, texts)
            self.tokens += parts
            self._rewrite(source, texts, SLICED_REWRITES)
            for part_cut in self._narrowed(parts, texts):
                narrow = part_cut.terms()[0].then(str, "{}", 1)
                self._cut(narrow, part_cut.texts)
                self._rewrite(narrow, part_cut.texts, 0)

    def _cut(self, source: Term[str], texts: tuple[str, ...]) -> list[Cut]:
        patterns = patterns_for(texts, self.outputs)
        self.slicers.append(Slicer(source, texts, patterns))
        found = list(tokens(source, texts, patterns))
        for cut in found:
            self.wholes.setdefault(cut.texts, []).append(cut)
        return found

    def _rewrite(self, source: Term[str], texts: tuple[str, ...], sliced: int) -> None:
        seen = {texts}
        for rewrite in (*rewrites_for(texts, self.outputs), *word_by_word(texts, self.outputs), *SHORT_FORMS):
            term = rewrite.of(source)
            changed = self._keep(term)
            if changed and rewrite.sliceable and len(seen) <= sliced and changed not in seen:  # noqa: SIM102
                if self._helps(changed, texts):
                    seen.add(changed)
                    self._cut(term, changed)

    def _helps(self, changed: tuple[str, ...] | None, texts: tuple[str, ...]) -> bool:
        """Tell whether rewritten texts are digits, or hold more of the outputs than the originals."""
        if changed is None:
            return False
        if "".join(changed).isdigit():
            return all(any(map(str.isdigit, output)) for output in self.outputs)
        for new, old, output in zip(map(fold, changed), map(fold, texts), self.folded, strict=True):
            stretches = (output[at : at + 3] for at in range(min(len(output), 200)))
            if any(stretch in new and stretch not in old for stretch in stretches):
                return True
        return False

    def _narrowed(self, parts: list[Cut], texts: tuple[str, ...]) -> list[Cut]:
        """Return the cheapest parts that hold all that the outputs take from the texts, and more."""
        taken = [
            [word for word in WORDS.findall(output)[:20] if word in text]
            for output, text in zip(self.folded, map(fold, texts), strict=True)
        ]
        chosen: dict[tuple[str, ...], Cut] = {}
        for cut in sorted(parts, key=lambda cut: cut.bits) if all(taken) else ():
            folded = list(map(fold, cut.texts))
            holds = all(word in part for words, part in zip(taken, folded, strict=True) for word in words)
            if (
                holds
                and cut.texts != texts
                and any(a not in b for a, b in zip(folded, self.folded, strict=True))
            ):
                chosen.setdefault(cut.texts, cut)
        return list(chosen.values())[:NARROWED]

    def __call__(self, offsets: Offsets) -> Iterator[Offer]:
        rests = [output[at:] for output, at in zip(self.folded, offsets, strict=True)]
        for cut in self._wholes(rests):
            yield from self._cased(cut, offsets)
        if offsets not in self._sliced:  # the wide search asks again for most of what the quick one did
            cuts = (cut for slicer in self.slicers for cut in slicer.cuts(rests))
            self._sliced[offsets] = [offer for cut in cuts for offer in self._cased(cut, offsets)]
        yield from self._sliced[offsets]

    def _wholes(self, rests: list[str]) -> Iterator[Cut]:
        """Yield the whole values, and their first or last few characters, that the outputs continue with."""
        for initial in dict.fromkeys([rests[0][:1], ""]):
            for texts, folded, initials, cuts in self._by_start.get(initial, ()):
                if all(map(str.startswith, rests, initials, strict=True)):
                    pairs = zip(folded, rests, strict=True)
                    short = [agreement(text, rest) for text, rest in pairs if not rest.startswith(text)]
                    if not short:
                        yield Cut(texts, cuts[0].bits, partial(_terms, cuts))
                    for size in range(1, min([*short, 6, max(map(len, texts)) - 1]) + 1):
                        yield from _end_of(texts, cuts, size)
        for size in range(2, min(4, len(rests[0])) + 1):
            for texts, folded, _, cuts in self._by_end.get(rests[0][:size], ()):
                if all(rest.startswith(text[-size:]) for text, rest in zip(folded, rests, strict=True)):
                    yield from _end_of(texts, cuts, -size)

    def _cased(self, cut: Cut, offsets: Offsets) -> Iterator[Offer]:
        lengths = tuple(map(len, cut.texts))
        wanted = tuple(
            out[at : at + size] for out, at, size in zip(self.outputs, offsets, lengths, strict=True)
        )
        bits = cut.bits + BLANK_BITS * lengths.count(0)
        if cut.texts == wanted:
            yield Offer(lengths, bits, cut.terms)
        if fold(joined := "".join(wanted)) == joined.upper() or (cut.texts == wanted and bits > RIVAL_BITS):
            return
        # A change of case that no example shows is a rival, but an unlikely one.
        unshown = 1.5 if cut.texts == wanted else 0
        for case in CASES[:3] if unshown else CASES:
            if case.step(cut.texts[0]) == wanted[0] and tuple(map(case.step, cut.texts)) == wanted:
                yield Offer(lengths, bits + case.bits + unshown, partial(_recased, cut, case, unshown))


def _zero_filled(width: int, text: str) -> str | None:
    return text.zfill(width) if text.isdecimal() else None


def _recased(cut: Cut, case: Rewrite, extra: float) -> list[Term[str]]:
    return [
        term.then(case.step, case.words, 0.5).sharing(case.words, case.bits + extra - 0.5)
        for term in cut.terms()
    ]


def _terms(cuts: list[Cut]) -> list[Term[str]]:
    return [term for cut in cuts[:ALTERNATIVES] for term in cut.terms()]


def _end_of(texts: tuple[str, ...], cuts: list[Cut], size: int) -> Iterator[Cut]:
    """Yield the first `size` characters of some texts, or the last if `size` is negative."""
    part = slice(size) if size > 0 else slice(size, None)
    bits = 2 if size == 1 else 4.5 if size > 0 else 5
    # The start of several words is more likely meant as the start of the first.
    bits += 2.5 * (size > 0 and " " in texts[0])
    if cuts[0].bits + bits > affordable(min(abs(size), 2)):
        return
    words = "the initial" if size == 1 else f"the {'first' if size > 0 else 'last'} {abs(size)} characters"

    def terms() -> list[Term[str]]:
        return [term.then(itemgetter(part), words + " of {}", bits) for term in _terms(cuts)]

    yield Cut(tuple(text[part] for text in texts), cuts[0].bits + bits, terms)
