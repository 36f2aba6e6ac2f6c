"""What is known of a model's answer before the call, as numbers that mean the same on any column.

No feature names a kind of content, such as "is a date": those recognise the training tasks and say little
about a new one. Each relates the row, the examples' inputs, their outputs and the best free answer.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from wrangler.lms.evidence.derivation import MANNER, Derivation, derivations, manner_is_new, shapes
from wrangler.lms.evidence.imitation import pattern, support
from wrangler.lms.model import Prompt
from wrangler.routes.likeness import likeness, texts
from wrangler.routes.method import Numbers, numbers
from wrangler.routes.protocol import Lead
from wrangler.task import Input

Features = dict[str, Numbers | float]

_NOT_DIGITS = re.compile(r"\D+")
_PIECE = re.compile(r"[^\W\d_]+|[^\w\s]")
_OF_NEAREST = ("is_part", "copied", "in_order", "new_digits", "new_letters")


def before_call(prompt: Prompt, inputs: Sequence[Input]) -> Features:
    rows = texts(inputs)
    lengths = numbers([len(row) for row in rows])
    features: Features = {
        "shots": len(prompt.examples),
        "instructed": bool(prompt.instruction),
        "choices": math.log2(1 + len(prompt.choices)),
        "columns": len(inputs[0]),
        "row length": lengths,
        "row digits": numbers([len(_NOT_DIGITS.sub("", row)) for row in rows]),
        "row is ascii": numbers([row.isascii() for row in rows]),
    }
    if not prompt.examples:
        return features
    sources = texts([example.input for example in prompt.examples])
    outputs = [example.output for example in prompt.examples]
    shown = derivations(sources, outputs, prompt)
    by_shape, by_text = likeness(shapes(rows), shapes(sources)), likeness(rows, sources)
    nearest = (by_shape + by_text).argmax(axis=1)
    patterns = list(map(pattern, sources, outputs, strict=True))
    always = set.intersection(*(set(_PIECE.findall(source)) for source in sources))
    marks = {piece for source in sources for piece in _PIECE.findall(source) if not piece.isalpha()}
    pieces = [set(_PIECE.findall(row)) for row in rows]
    return features | {
        **{
            f"mean {name}": float(mean)
            for name, mean in zip(Derivation._fields, shown.mean(axis=0), strict=True)
        },
        **{f"nearest {name}": shown[nearest, Derivation._fields.index(name)] for name in _OF_NEAREST},
        "derivations vary": float(np.ptp(np.sign(shown[:, MANNER]), axis=0).sum()),
        "inputs alike": _alike(shapes(sources)),
        "outputs alike": _alike(shapes(outputs)),
        "outputs overlap": _alike(outputs),
        "outputs distinct": len(set(outputs)) / len(outputs),
        "output lengths vary": float(np.ptp(shown[:, 0]) / np.maximum(1, shown[:, 0].max())),
        "blank outputs": outputs.count("") / len(outputs),
        "shape likeness": by_shape.max(axis=1),
        "mean shape likeness": by_shape.mean(axis=1),
        "same shape": numbers((by_shape == 1).mean(axis=1)),
        "text likeness": by_text.max(axis=1),
        "lacks what all have": numbers([len(always - own) for own in pieces]),
        "new marks": numbers([sum(not piece.isalpha() for piece in own - marks) for own in pieces]),
        "length against nearest": lengths / numbers([max(1, len(source)) for source in sources])[nearest],
        "examples imitate": (np.mean(support(patterns, sources, outputs)) - 1) / max(1, len(patterns) - 1),
    }


def beside_lead(prompt: Prompt, inputs: Sequence[Input], lead: Lead) -> Features:
    """What the best free answer says of how hard a row is for a model."""
    rows, kinds = texts(inputs), np.array(lead.kinds)
    expected = derivations(rows, lead.answers, prompt)
    features: Features = {
        "lead chance": lead.chances,
        **{f"first's {name}": values for name, values in lead.evidence.items()},
        **{f"lead is {kind}": numbers(np.where(kinds == kind, 1, np.nan)) for kind in set(lead.kinds) - {""}},
        **{f"lead's {name}": values for name, values in zip(Derivation._fields, expected.T, strict=True)},
    }
    if not prompt.examples:
        return features
    sources = texts([example.input for example in prompt.examples])
    outputs = [example.output for example in prompt.examples]
    patterns, answers = (
        list(map(pattern, sources, outputs, strict=True)),
        [answer or "" for answer in lead.answers],
    )
    about_answers = {
        "lead imitates": numbers(support(patterns, rows, lead.answers)) / len(patterns),
        "lead imitates last": numbers(support(patterns[-1:], rows, lead.answers)),
        "lead repeats an output": numbers([outputs.count(answer) for answer in answers]) / len(outputs),
        "lead's shape likeness": likeness(shapes(answers), shapes(outputs)).mean(axis=1),
        "lead's manner is new": manner_is_new(expected, derivations(sources, outputs, prompt)),
        "lead's likeness": likeness(answers, outputs).max(axis=1),
    }
    unanswered = np.where(np.isnan(expected[:, 0]), np.float32("nan"), np.float32(0))
    return features | {name: values + unanswered for name, values in about_answers.items()}


def _alike(strings: list[str]) -> float:
    """The mean likeness of two different ones."""
    count = len(strings)
    return float((likeness(strings, strings).sum() - count) / (count * (count - 1))) if count > 1 else np.nan
