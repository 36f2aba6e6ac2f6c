"""Small windows over the grid."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from wrangler import display


def plain(*lines: str) -> Text:
    return Text("\n".join(display.printable(line, 400) for line in lines))


def editable(text: str) -> str:
    """An input box cannot show control characters, and must not swap them for others unnoticed."""
    return text if display.printable(text) == text else ""


class Choice(ModalScreen[str]):
    """Returns the key that was pressed, of those offered; Escape gives ""."""

    def __init__(self, *lines: str, **keys: str) -> None:
        super().__init__()
        self._lines, self._keys = lines, keys

    def compose(self) -> ComposeResult:
        offers = [f"{key}: {meaning}" for key, meaning in self._keys.items()]
        yield VerticalScroll(Static(plain(*self._lines, "", *offers, "Esc: back")), classes="dialog")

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
        yield VerticalScroll(Static(plain(*self._lines)), Input(editable(self._value)), classes="dialog")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
