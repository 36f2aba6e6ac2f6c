"""What a model is asked. It depends on the task's examples, words and list, and on no other row."""

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from wrangler.choices import Choices
from wrangler.lms.model import Prompt, Question
from wrangler.task import Example, Input, Task

_COUNTS = (20, 10, 5, 3, 2, 1)
_FEW = 10
"""So many examples are shown however long they are, and are tried one by one."""
_SHORT_ROW = 120
"""In bytes, which bound the tokens in any script."""
_MOST_TRIED = 40
_LONGEST_HEADER = 80
_MEANINGLESS = re.compile(
    r"[\W_]*(?:input|output|in|out|source|target|result|column|col|field|unnamed|[a-z]?)[\W\d_]*",
    re.IGNORECASE,
)


def counts(task: Task) -> list[int]:
    """The shot counts worth weighing, the most first; none if a model would have nothing to go by."""
    sizes = [len("".join([*cells, output]).encode(errors="replace")) for cells, output in task.examples]
    most = min(len(sizes), _COUNTS[0] if sizes and fmean(sizes) <= _SHORT_ROW else _FEW)
    fewer = [count for count in _COUNTS if count < most]
    return [most] * bool(most) + fewer + [0] * bool(task.instruction or task.choices)


def questions(task: Task, inputs: Sequence[Input], shots: int) -> list[Question]:
    """A question for each input. They share one prompt, so that it is read or sent as seldom as can be."""
    prompt = _prompt(task, _shown(task, shots))
    return [Question(prompt, cells) for cells in inputs]


def trial(task: Task) -> list[tuple[Question, str]]:
    """Typed rows, in the task's order, each under a prompt that does not hold it and with its answer.

    A few are each asked from those before, so a local model reads them only once. More are asked in two
    halves, each under the prompt that the task would have without it, which a hosted model takes in packs.
    A blank is no fair test under a prompt that shows none.
    """
    examples = task.examples
    if len(examples) <= _FEW:
        first = 0 if len(examples) == 1 and 0 in counts(task) else 1
        asked = [(_prompt(task, examples[:n]), examples[n]) for n in range(first, len(examples))]
    else:
        asked, end, shots = [], min(len(examples), _MOST_TRIED), counts(task)[0]
        for start, stop in ((0, end // 2), (end // 2, end)):
            rest = task._replace(examples=examples[:start] + examples[stop:])
            prompt = _prompt(task, _shown(rest, shots))
            asked += [(prompt, example) for example in examples[start:stop]]
    return [
        (Question(prompt, cells, output), output)
        for prompt, (cells, output) in asked
        if output or prompt.shows_blank
    ]


def _prompt(task: Task, examples: tuple[Example, ...]) -> Prompt:
    headers = tuple(header.strip()[:_LONGEST_HEADER] for header in (*task.sources, task.target))
    telling = task.sources and not all(map(_MEANINGLESS.fullmatch, headers))
    return Prompt(examples, task.instruction, headers if telling else (), _choices(task), chat=not examples)


def _shown(task: Task, shots: int) -> tuple[Example, ...]:
    """The first examples, which are a fair sample. One of each label would hide how common each is."""
    shown = task.examples[:shots]
    if task.choices and shots > 1 and all(output for _, output in shown):
        # Only a prompt that shows a blank lets a local model answer with one.
        blank = [example for example in task.examples if not example.output][:1]
        return (*blank, *shown)[:shots]
    return shown


class _Same:
    """A cache key that is not read: hashing a long list for each answer would take longer than the rest."""

    def __init__(self, entries: tuple[str, ...]) -> None:
        self.entries = entries

    def __hash__(self) -> int:
        return id(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.entries is self.entries


@lru_cache(maxsize=8)
def _indexed(key: _Same) -> Choices:
    return Choices(key.entries)


def _choices(task: Task) -> Choices:
    return _indexed(_Same(task.choices))
