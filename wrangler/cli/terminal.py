"""Printing and asking. Whatever passes through here is shown as text, never as markup or escapes."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from wrangler.display import printable
from wrangler.errors import WranglerError

results = Console(markup=False, highlight=False, emoji=False)
messages = Console(markup=False, highlight=False, emoji=False, stderr=True)


def tell(*lines: str, to: Console = messages, style: str = "") -> None:
    for line in lines:
        to.print(Text(printable(line), style), soft_wrap=True)


def complain(error: WranglerError | OSError) -> None:
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        error = WranglerError(
            f"{error.strerror or error}{place}.", "Check the path, its permissions and the free space."
        )
    tell(f"Error: {error.cause}", style="bold red")
    tell(error.remedy)


def print_json(document: object, to: Console = results) -> None:
    print(json.dumps(_without_nan(document), indent=2), file=to.file)


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A header that starts with > is aligned right."""
    grid = Table(
        title=Text(printable(title), "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for header in headers:
        right = header.startswith(">")
        grid.add_column(
            Text(printable(header.removeprefix(">"))),
            justify="right" if right else "left",
            overflow="fold",
            no_wrap=right,
        )
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else Text(printable(str(cell))) for cell in row))
    return grid


def can_ask() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def ask(question: str, remedy: str) -> bool:
    """Silence is never consent: with no terminal, stop."""
    if not can_ask():
        raise WranglerError(f"There is no terminal on which to ask: {question}", remedy)
    try:
        return messages.input(Text(f"{printable(question)} [y/N] ", "bold")).strip().lower() in ("y", "yes")
    except EOFError:
        return False


def progress_bar() -> Progress:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    return Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal)


def _without_nan(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
