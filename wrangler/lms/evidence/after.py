"""What a model's answer itself shows. Its record and other routes' answers are the assessor's to weigh."""

import re
from collections.abc import Sequence

import numpy as np

from wrangler.lms.evidence.before import Features, before_call
from wrangler.lms.evidence.derivation import Derivation, derivations, manner_is_new, shapes
from wrangler.lms.evidence.imitation import pattern, support
from wrangler.lms.model import Answer, Prompt
from wrangler.routes.likeness import likeness, texts
from wrangler.routes.method import numbers
from wrangler.task import Input

LOGPROBS = ("log-probability", "weakest token")

_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]+")


def after_call(prompt: Prompt, inputs: Sequence[Input], answers: Sequence[Answer]) -> Features:
    written = [answer.text or "" for answer in answers]
    derived = derivations(texts(inputs), written, prompt)
    features = before_call(prompt, inputs) | {
        "log-probability": numbers([answer.logprob for answer in answers]),
        "weakest token": numbers([answer.weakest for answer in answers]),
        **{f"answer's {name}": values for name, values in zip(Derivation._fields, derived.T, strict=True)},
    }
    if not prompt.examples:
        return features
    outputs = [example.output for example in prompt.examples]
    sources = texts([example.input for example in prompt.examples])
    shown = derivations(sources, outputs, prompt)
    beyond = np.maximum(derived - shown.max(axis=0), 0) + np.minimum(derived - shown.min(axis=0), 0)
    patterns = list(map(pattern, sources, outputs, strict=True))
    return features | {
        **{
            f"{name} beyond examples": values
            for name, values in zip(Derivation._fields, beyond.T, strict=True)
        },
        "answer imitates": numbers(support(patterns, texts(inputs), written)) / len(outputs),
        "answer repeats an output": numbers([outputs.count(text) for text in written]) / len(outputs),
        "answer's manner is new": manner_is_new(derived, shown),
        "answer's shape likeness": likeness(shapes(written), shapes(outputs)).max(axis=1),
        "answer's layout likeness": likeness(_layouts(written), _layouts(outputs)).max(axis=1),
        "answer's likeness": likeness(written, outputs).max(axis=1),
    }


def _layouts(strings: Sequence[str]) -> list[str]:
    """Like a shape, but it counts the digits."""
    return [_DIGIT.sub("9", _LETTERS.sub("a", text)) for text in strings]
