"""Treating a text, or a row, as a list: each part is treated alike, and the parts are joined."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from wrangler.rules.terms import Term, quoted
from wrangler.rules.text.cases import MINOR_WORDS
from wrangler.rules.text.patterns import ALNUM, LETTER, LOWER, NUMBER, UPPER, compiled, signs
from wrangler.rules.text.rewrites import Rewrite
from wrangler.task import Input

_Each = Callable[[list[str]], list[str]]
_SPLITS = (
    (r"\S+", "words", 0.0),
    (f"{ALNUM}+", "runs of letters and digits", 0.5),
    (f"{LETTER}+", "runs of letters", 1.5),
    (r"\d+", "runs of digits", 1.0),
    (NUMBER, "numbers", 1.5),
    (rf"{UPPER}+(?!{LOWER})|{UPPER}?{LOWER}+|\d+", "words, split at capitals too,", 1.5),
    (rf"\b{UPPER}\w*", "capitalised words", 2.5),
    (rf"\b{UPPER}{{2,}}\b", "words in capitals", 3.0),
    (r"(?<=['\"])[^'\",\s][^'\"]*(?=['\"](?:[,\]})]|$))", "quoted texts", 1.0),
    (r"[#@]\w+", "tags", 3.0),
    (r"(?<=\()[^()]*(?=\))", "texts in brackets", 3.0),
    (r"\S", "characters", 2.5),
    (r"\w\w?", "pairs of characters", 3.5),
    (r"\w{1,4}", "fours of characters", 4.5),
)
_EACH: tuple[tuple[_Each, str, float], ...] = (
    (list, "the {}", 0),
    (lambda words: [word[0] for word in words], "the initials of the {}", 0.5),
    (lambda words: [w[0] for w in words if w.lower() not in MINOR_WORDS], "the initials of the main {}", 3),
    (lambda words: [word.capitalize() for word in words], "the capitalised {}", 2),
    (
        lambda words: [w.capitalize() if n else w.lower() for n, w in enumerate(words)],
        "the camel-cased {}",
        2,
    ),
    (lambda words: [word[0] for word in words[:-1]], "the initials of all but the last of the {}", 4),
    (lambda words: words[::-1], "the reversed {}", 3),
    (sorted, "the sorted {}", 4),
    (lambda words: sorted(words, key=lambda word: (len(word), word)), "the size-ordered {}", 5),
    (lambda words: list(dict.fromkeys(words)), "the distinct {}", 4),
    (lambda words: [max(words, key=len)], "the longest of the {}", 5),
)


def word_by_word(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield rules that split a text, treat each part alike, and join the parts."""
    between = [run for output in outputs for run in re.findall(r"(?<=\w)[\W_]{1,4}(?=\w)|(?<=\S), ", output)]
    joins = list(dict.fromkeys(["", *between]))[:4]
    splits = list(_SPLITS)
    for sign in signs(texts)[:6]:
        escaped = re.escape(sign)
        splits.append(
            (rf"[^{escaped}\s](?:[^{escaped}]*[^{escaped}\s])?", f"{quoted(sign)}-separated parts", 1)
        )
        splits.append((f"{escaped}+", f"runs of {quoted(sign)}", 4))
    goals = [output.lower() for output in outputs]
    for regex, parts, split_bits in splits:
        found = [compiled(regex).findall(text) for text in texts]
        most = max(range(len(texts)), key=lambda position: len(found[position]))
        if len(found[most]) < 2:
            continue
        for each, words, bits in _EACH:
            treated = each(found[most])
            for join in joins:
                if join.join(treated).lower() in goals[most]:
                    step = partial(_each_part, compiled(regex), each, join)
                    how = f"{words.format(parts)} of {{}}" + (f", joined by {quoted(join)}" if join else "")
                    yield Rewrite(step, how, 5.5 + split_bits + bits + len(join) / 2)


def _each_part(regex: re.Pattern[str], each: _Each, join: str, text: str) -> str | None:
    parts = regex.findall(text)
    return join.join(each(parts)) if parts else None


def across_cells(rows: Sequence[Input], outputs: Sequence[str]) -> Iterator[Term[str]]:
    """Yield the joins of the cells that are filled, and the first and last of them."""
    if len(rows[0]) < 2:
        return
    # Until an example has an empty cell, skipping one is only a rival to joining them all.
    unshown = 0 if any(not cell.strip() for row in rows for cell in row) else 3 + len(rows[0])
    for index, which in ((0, "first"), (-1, "last")):
        yield Term(partial(_one_filled, index), f"the {which} input that is filled", 2.5 + unshown)
    fullest, output = max(zip(rows, outputs, strict=True), key=lambda pair: len(_filled(pair[0])))
    for arrange, how, bits in ((list, "", unshown), (sorted, ", sorted", 4)):
        first, second, *_ = [*(re.escape(cell[:200]) for cell in arrange(_filled(fullest))), "$", "$"]
        if between := re.search(f"(?is){first}(.{{0,5}}?){second}", output):
            join = between[1]
            words = f"the inputs that are filled{how}" + f", joined by {quoted(join)}" * bool(join)
            yield Term(partial(_all_filled, arrange, join), words, 3 + len(join) + bits)


def _all_filled(arrange: _Each, join: str, row: Input) -> str:
    return join.join(arrange(_filled(row)))


def _filled(row: Input) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def _one_filled(index: int, row: Input) -> str:
    return (_filled(row) or [""])[index]
