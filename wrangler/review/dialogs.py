"""Small windows over the grid."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from wrangler import display
from wrangler.sitting import SpotCheck, Survey
from wrangler.task import BLANK


def plain(*lines: str) -> Text:
    return Text("\n".join(display.printable(line, 400) for line in lines))


class Choice(ModalScreen[str]):
    """Returns the key that was pressed, of those offered; Escape gives ""."""

    def __init__(self, *lines: str, **keys: str) -> None:
        super().__init__()
        self._lines, self._keys = lines, keys

    def compose(self) -> ComposeResult:
        offers = [f"{key}: {meaning}" for key, meaning in self._keys.items()]
        yield VerticalScroll(
            Static(plain(*self._lines, "", "   ".join([*offers, "Esc: back"]))), classes="dialog"
        )

    def on_key(self, event: events.Key) -> None:
        if event.key in self._keys or event.key == "escape":
            event.stop()
            self.dismiss(event.key if event.key in self._keys else "")


class Question(ModalScreen[str | None]):
    """Returns a line of text; Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss")]
    AUTO_FOCUS = "Input"

    def __init__(self, *lines: str, value: str = "") -> None:
        super().__init__()
        self._lines, self._value = lines, value

    def compose(self) -> ComposeResult:
        # An input box cannot show control characters, and must not swap them for others unnoticed.
        start = self._value if display.printable(self._value) == self._value else ""
        yield VerticalScroll(Static(plain(*self._lines)), Input(start), classes="dialog")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class SpotChecking(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss"), ("y", "confirm"), ("n", "correct")]

    def __init__(self, survey: Survey, ask_answer: Callable[[int, Callable[[str], None]], None]) -> None:
        super().__init__()
        self._survey, self._ask_answer = survey, ask_answer
        self.check = SpotCheck(survey.ok_rows())

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text()), classes="dialog")

    def action_confirm(self) -> None:
        if self.check.row is not None:
            self._judge(True)

    def action_correct(self) -> None:
        if (row := self.check.row) is not None:
            self._ask_answer(row, lambda answer: self._judge(answer == self._survey.rows[row].value))

    def _judge(self, right: bool) -> None:
        self.check.judge(right)
        self.query_one(Static).update(self._text())

    def _text(self) -> Text:
        check, lines = self.check, ["Spot check of rows marked ok", ""]
        if (row := check.row) is not None:
            source, answer = " | ".join(self._survey.job.inputs[row]), self._survey.rows[row].value or BLANK
            lines += [f"Input:  {source}", f"Answer: {answer}", ""]
        if check.judged:
            low, high = check.interval
            lines += [
                f"{check.right} of {check.judged} right: precision {low:.0%} to {high:.0%} (95% interval)",
                "",
            ]
        return plain(*lines, "Esc: done" if row is None else "y: right   n: correct it   Esc: done")
