"""What is known after a call: the signs that an answer is right."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from wrangler.assessor.analogy import pattern, support
from wrangler.assessor.features import (
    Derivation,
    Features,
    Numbers,
    RuleView,
    derivations,
    likeness,
    manner_is_new,
    numbers,
    shapes,
    texts,
)
from wrangler.lms.model import Answer, Prompt
from wrangler.task import Input

_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]+")


class Replies(NamedTuple):
    """One model's answers to some rows, and all that can be set beside them."""

    answers: Sequence[Answer]
    earlier: Sequence[Answer | None]
    """For each row, what another model answered before."""
    trial: Sequence[tuple[Answer, str]]
    """The model's answers to the user's own examples, each with the right one."""


def after_call(prompt: Prompt, inputs: Sequence[Input], rule: RuleView, replies: Replies) -> Features:
    written = [answer.text or "" for answer in replies.answers]
    derived = derivations(texts(inputs), written, prompt)
    earlier = [answer and answer.text for answer in replies.earlier]
    agrees = _agreement(written, rule.answers)
    passed = [answer.text == right for answer, right in replies.trial]
    sure = [
        answer.logprob
        for answer, right in replies.trial
        if answer.text == right and answer.logprob is not None
    ]
    features: Features = {
        "log-probability": numbers([answer.logprob for answer in replies.answers]),
        "weakest token": numbers([answer.weakest for answer in replies.answers]),
        "earlier log-probability": numbers([answer and answer.logprob for answer in replies.earlier]),
        "agrees with earlier": np.floor(_agreement(written, earlier)),
        "likeness to rule": agrees,
        "rule for": np.where(agrees == 1, rule.chances, np.float32(0)),
        "rule against": np.where(agrees < 1, rule.chances, np.float32(0)),
        "trial passed": sum(passed),
        "trial failed": len(passed) - sum(passed),
        "last trial passed": passed[-1] if passed else np.nan,
        "trial log-probability": max(sure, default=np.nan),
        **{f"answer's {name}": values for name, values in zip(Derivation._fields, derived.T, strict=True)},
    }
    if not prompt.examples:
        return features
    outputs = [example.output for example in prompt.examples]
    sources = texts([example.input for example in prompt.examples])
    shown = derivations(sources, outputs, prompt)
    beyond = np.maximum(derived - shown.max(axis=0), 0) + np.minimum(derived - shown.min(axis=0), 0)
    return features | {
        **{
            f"{name} beyond examples": values
            for name, values in zip(Derivation._fields, beyond.T, strict=True)
        },
        "answer imitates": numbers(support(list(map(pattern, sources, outputs)), texts(inputs), written))
        / len(outputs),
        "answer's manner is new": manner_is_new(derived, shown),
        "answer's shape likeness": likeness(shapes(written), shapes(outputs)).max(axis=1),
        "answer's layout likeness": likeness(_layouts(written), _layouts(outputs)).max(axis=1),
        "answer's likeness": likeness(written, outputs).max(axis=1),
    }


def without_logprobs(replies: Replies) -> Replies:
    """The same replies from a server that gives no log-probabilities."""
    return Replies(
        [Answer(answer.text) for answer in replies.answers],
        [answer and Answer(answer.text) for answer in replies.earlier],
        [(Answer(answer.text), right) for answer, right in replies.trial],
    )


def _agreement(answers: Sequence[str], others: Sequence[str | None]) -> Numbers:
    pairs = zip(answers, others, strict=True)
    return numbers(
        [None if other is None else Indel.normalized_similarity(own, other) for own, other in pairs]
    )


def _layouts(strings: Sequence[str]) -> list[str]:
    """Like a shape, but it counts the digits."""
    return [_DIGIT.sub("9", _LETTERS.sub("a", text)) for text in strings]
