"""A language model's evidence: what the assessor judges its answers by, before and after the call."""

from collections.abc import Callable, Sequence

import numpy as np

from wrangler.lms.evidence.after import LOGPROBS, after_call
from wrangler.lms.evidence.before import Features, before_call, beside_lead
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.routes.method import Guesses, Numbers
from wrangler.routes.protocol import Lead
from wrangler.task import Input, Reason

__all__ = ["DIRECTIONS", "KIND", "LOGPROBS", "foreseen", "guesses"]

KIND = "model"
DIRECTIONS = {
    **dict.fromkeys(["examples imitate", "lead imitates", "lead imitates last", "lead repeats an output"], 1),
    **dict.fromkeys(["ability", "shots", "instructed", "lead chance", "inputs alike", "outputs alike"], 1),
    **dict.fromkeys(["shape likeness", "mean shape likeness", "same shape", "text likeness"], 1),
    **dict.fromkeys([*LOGPROBS, "answer imitates", "answer's shape likeness", "answer's layout likeness"], 1),
    **dict.fromkeys(["derivations vary", "lead's manner is new", "answer's manner is new"], -1),
    **dict.fromkeys(["mean new_digits", "lead's new_digits", "lacks what all have", "new marks"], -1),
}
"""Whether more of a feature can only help (1) or only hurt (-1), which few groups would teach badly."""


def foreseen(questions: Sequence[Question], lead: Lead) -> dict[str, Numbers]:
    def describe(prompt: Prompt, inputs: list[Input], rows: list[int]) -> Features:
        return before_call(prompt, inputs) | beside_lead(prompt, inputs, lead.select(rows))

    return _by_prompt(questions, describe)


def guesses(questions: Sequence[Question], answers: Sequence[Answer]) -> Guesses:
    evidence = _by_prompt(
        questions, lambda prompt, inputs, rows: after_call(prompt, inputs, [answers[row] for row in rows])
    )
    doubts = [Reason("problem", (answer.failure,)) if answer.text is None else None for answer in answers]
    return Guesses([answer.text for answer in answers], evidence, doubts)


def _by_prompt(
    questions: Sequence[Question], describe: Callable[[Prompt, list[Input], list[int]], Features]
) -> dict[str, Numbers]:
    groups: dict[Prompt, list[int]] = {}
    for row, question in enumerate(questions):
        groups.setdefault(question.prompt, []).append(row)
    found: dict[str, Numbers] = {}
    for prompt, rows in groups.items():
        at = np.array(rows)
        for name, values in describe(prompt, [questions[row].input for row in rows], rows).items():
            if name not in found:
                found[name] = np.full(len(questions), np.nan, np.float32)
            found[name][at] = values
    return found
