"""The text that a local model continues."""

from wrangler.lms.model import Prompt
from wrangler.task import BLANK

VERSION = "arrows-1"
"""Stands in every record and journal key: any change to this file makes them stale."""


def opening(prompt: Prompt) -> str:
    """The part that all rows under one prompt share."""
    heading = f"{_one_line(prompt.instruction)}\n" if prompt.instruction else ""
    return heading + "".join(row(example.input) + answer(example.output) for example in prompt.examples)


def row(cells: tuple[str, ...]) -> str:
    return f"- {' | '.join(map(_one_line, cells))} ->"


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
