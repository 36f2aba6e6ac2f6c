"""The text that a local model continues."""

from wrangler.choices import spelling_helps
from wrangler.lms.model import Prompt
from wrangler.task import BLANK, Input

VERSION = "arrows-1"
"""Stands in every record and journal key: it must change with the text of any prompt."""

_HINTS = 3
# From a list no longer than this, the nearest entries say little.
_FEW_CHOICES = 20
# In a chat, a list of more characters gives way to a shortlist.
_WHOLE_LIST = 2500


def opening(prompt: Prompt) -> str:
    """The part that all rows under one prompt share. Listing the choices here makes a small model worse."""
    heading = f"{_one_line(prompt.instruction)}\n" if prompt.instruction else ""
    if prompt.headers:
        heading += _one_line(f"{' | '.join(prompt.headers[:-1])} -> {prompt.headers[-1]}") + "\n"
    return heading + "".join(row(example.input) + answer(example.output) for example in prompt.examples)


def hints(prompt: Prompt, cells: Input) -> str:
    """What stands between the opening and the row: its nearest choices, as examples of themselves."""
    if len(prompt.choices) <= _FEW_CHOICES or not spelling_helps(prompt.choices, prompt.examples):
        return ""
    return "".join(row((entry,)) + answer(entry) for entry in reversed(prompt.choices.nearest(cells, _HINTS)))


def row(cells: Input) -> str:
    return f"- {' | '.join(map(_one_line, cells))} ->"


def request(prompt: Prompt, cells: Input) -> tuple[str, str]:
    """For a chat: the user's turn, and the start of the model's, which leaves no room for a preamble."""
    *sources, target = prompt.headers or [*["Input"] * len(cells), "Output"]
    listed = prompt.choices if prompt.choices.characters <= _WHOLE_LIST else prompt.choices.nearest(cells)
    lines = [prompt.instruction] if prompt.instruction else []
    if listed:
        lines.append(f"Possible answers: {'; '.join(listed)}")
    lines += ["Reply with only the answer.", ""]
    lines += (f"{name}: {cell}" for name, cell in zip(sources, cells, strict=True))
    return "\n".join(map(_one_line, lines)), f"{_one_line(target)}:"


def answer(text: str) -> str:
    return f" {_one_line(text) or BLANK}\n"


def read_answer(continuation: str) -> str | None:
    """The answer in what a model wrote, or None if its line is empty: a blank has to be said."""
    line = continuation.partition("\n")[0].removeprefix(" ")
    if not line.strip():
        return None
    return "" if line == BLANK else line.replace("↵", "\n")


def _one_line(text: str) -> str:
    """Keep a cell from starting a line, where it could pose as an example."""
    return text.replace("\r\n", "↵").replace("\r", "↵").replace("\n", "↵")
