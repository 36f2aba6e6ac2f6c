"""What is known before a call, as numbers that mean the same on any column.

No feature names a kind of content, such as "is a date": those recognise the training tasks and say little
about a new one. Each relates the row, the examples' inputs, their outputs and the rule's answer.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from wrangler.assessor.analogy import TOKEN, pattern, support
from wrangler.lms.model import Prompt
from wrangler.rules import EVIDENCE, KINDS, shape
from wrangler.task import Input

Numbers = NDArray[np.float32]
Features = dict[str, Numbers | float]
"""By name, a value for each row or one for all. NaN stands for "not known"."""

_NOT_DIGITS = re.compile(r"\D+")


class RuleView(NamedTuple):
    """What the rules make of some rows."""

    answers: Sequence[str | None]
    chances: Numbers
    evidence: Numbers
    kind: str | None

    def select(self, rows: Sequence[int]) -> "RuleView":
        answers = [self.answers[row] for row in rows]
        return RuleView(answers, self.chances[list(rows)], self.evidence[list(rows)], self.kind)


def no_rule(rows: int) -> RuleView:
    return RuleView(
        [None] * rows, np.zeros(rows, np.float32), np.zeros((rows, len(EVIDENCE)), np.float32), None
    )


class Derivation(NamedTuple):
    """How an output comes from its input."""

    length: float
    digits: float
    words: float
    growth: float
    is_whole: float
    is_part: float
    copied: float
    in_order: float
    new_digits: float
    new_letters: float
    recased: float
    cut: float
    padded: float
    dropped: float


@lru_cache(maxsize=4096)
def derivation(source: str, output: str, fixed: frozenset[str] = frozenset()) -> Derivation:
    """`fixed` are the words that every example's output has, which take no effort."""
    folded = source.casefold()
    spelled = TOKEN.findall(folded)
    known = {token.lstrip("0") for token in spelled}
    tokens = [token for token in TOKEN.findall(output) if token not in fixed]
    digits = new_digits = new_letters = copied = recased = cut = padded = 0
    for token in tokens:
        plain = token.casefold().lstrip("0")
        numeric = token.isdigit()
        digits += numeric * len(token)
        if plain in known:
            copied += 1
            recased += not numeric and token not in source
            padded += numeric and token not in spelled
        elif plain in folded:
            cut += 1
        elif numeric:
            new_digits += len(token)
        else:
            new_letters += len(token)
    return Derivation(
        length=len(output),
        digits=digits,
        words=len(tokens),
        growth=len(output) / max(1, len(source)),
        is_whole=output == source,
        is_part=output in source,
        copied=copied / max(1, len(tokens)),
        in_order=LCSseq.similarity(folded, output.casefold()) / max(1, len(output)),
        new_digits=new_digits,
        new_letters=new_letters,
        recased=recased,
        cut=cut,
        padded=padded,
        dropped=len(spelled) - copied,
    )


def derivations(sources: Sequence[str], outputs: Sequence[str | None], prompt: Prompt) -> Numbers:
    """A row of `Derivation` for each pair; NaN where there is no output."""
    words = [set(TOKEN.findall(example.output)) for example in prompt.examples if example.output]
    fixed = frozenset(set.intersection(*words) if len(words) > 1 else ())
    found = np.full((len(sources), len(Derivation._fields)), np.nan, np.float32)
    if present := [n for n, output in enumerate(outputs) if output is not None]:
        found[present] = [derivation(sources[n], outputs[n], fixed) for n in present]
    return found


def texts(inputs: Sequence[Input]) -> list[str]:
    return [" | ".join(cells) for cells in inputs]


def shapes(strings: Sequence[str]) -> list[str]:
    return [shape((text,)) for text in strings]


def likeness(strings: Sequence[str], others: Sequence[str]) -> Numbers:
    """From 0 to 1, for each of `strings` against each of `others`."""
    return np.asarray(process.cdist(strings, others, scorer=Indel.normalized_similarity), np.float32)


def numbers(values: object) -> Numbers:
    return np.asarray(values, np.float32)


def rule_features(evidence: Numbers, kind: str | None) -> Features:
    return dict(zip(EVIDENCE, evidence.T, strict=True)) | {f"rule is {each}": kind == each for each in KINDS}


def before_call(prompt: Prompt, inputs: Sequence[Input], rule: RuleView) -> Features:
    rows = texts(inputs)
    expected = derivations(rows, rule.answers, prompt)
    features: Features = {
        "shots": len(prompt.examples),
        "instructed": bool(prompt.instruction),
        "columns": len(inputs[0]),
        "row length": numbers([len(row) for row in rows]),
        "row digits": numbers([len(_NOT_DIGITS.sub("", row)) for row in rows]),
        "row is ascii": numbers([row.isascii() for row in rows]),
        "rule chance": rule.chances,
        **rule_features(rule.evidence, rule.kind),
        **{f"rule's {name}": values for name, values in zip(Derivation._fields, expected.T, strict=True)},
    }
    return features | _beside_examples(prompt, rows, rule, expected) if prompt.examples else features


def _beside_examples(prompt: Prompt, rows: list[str], rule: RuleView, expected: Numbers) -> Features:
    sources = texts([example.input for example in prompt.examples])
    outputs = [example.output for example in prompt.examples]
    shown = derivations(sources, outputs, prompt)
    by_shape, by_text = likeness(shapes(rows), shapes(sources)), likeness(rows, sources)
    nearest = (by_shape + by_text).argmax(axis=1)
    lengths = numbers([len(row) for row in rows])
    patterns = list(map(pattern, sources, outputs))
    answers = [answer or "" for answer in rule.answers]
    unanswered = np.where(np.isnan(expected[:, 0]), np.float32("nan"), np.float32(0))
    return {
        **{
            f"mean {name}": float(mean)
            for name, mean in zip(Derivation._fields, shown.mean(axis=0), strict=True)
        },
        **{f"nearest {name}": shown[nearest, Derivation._fields.index(name)] for name in _OF_NEAREST},
        "derivations vary": float(np.ptp(np.sign(shown[:, _MANNER]), axis=0).sum()),
        "inputs alike": _alike(shapes(sources)),
        "outputs alike": _alike(shapes(outputs)),
        "outputs overlap": _alike(outputs),
        "outputs distinct": len(set(outputs)) / len(outputs),
        "output lengths vary": float(np.ptp(shown[:, 0]) / max(1, shown[:, 0].max())),
        "blank outputs": outputs.count("") / len(outputs),
        "shape likeness": by_shape.max(axis=1),
        "mean shape likeness": by_shape.mean(axis=1),
        "same shape": numbers((by_shape == 1).sum(axis=1)),
        "text likeness": by_text.max(axis=1),
        "length against nearest": lengths / numbers([max(1, len(source)) for source in sources])[nearest],
        "examples imitate": (np.mean(support(patterns, sources, outputs)) - 1) / max(1, len(patterns) - 1),
        "rule imitates": numbers(support(patterns, rows, rule.answers)) / len(patterns) + unanswered,
        "rule imitates last": numbers(support(patterns[-1:], rows, rule.answers)) + unanswered,
        "rule repeats an output": numbers([outputs.count(answer) for answer in answers]) / len(outputs)
        + unanswered,
        "rule's answer shape likeness": likeness(shapes(answers), shapes(outputs)).mean(axis=1) + unanswered,
        "rule's manner is new": manner_is_new(expected, shown) + unanswered,
        "rule's answer likeness": likeness(answers, outputs).max(axis=1) + unanswered,
    }


_OF_NEAREST = ("is_part", "copied", "in_order", "new_digits", "new_letters")
_MANNER = [
    Derivation._fields.index(name)
    for name in ("is_whole", "is_part", "new_digits", "new_letters", "recased", "cut")
]


def manner_is_new(derived: Numbers, shown: Numbers) -> Numbers:
    """In how many ways each derivation differs from the example that is most like it."""
    own, others = derived[:, None, _MANNER] > 0, shown[None, :, _MANNER] > 0
    return numbers((own != others).sum(axis=2).min(axis=1))


def _alike(strings: list[str]) -> float:
    """The mean likeness of two different ones."""
    count = len(strings)
    return float((likeness(strings, strings).sum() - count) / (count * (count - 1))) if count > 1 else np.nan


def matrix(features: Features, names: Sequence[str], rows: int) -> Numbers:
    table = np.empty((rows, len(names)), np.float32)
    for column, name in enumerate(names):
        table[:, column] = features.get(name, np.nan)
    return table
