"""Choosing a sheet and columns that the command line did not name."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, OptionList, Static

from wrangler import display
from wrangler.review.dialogs import Question
from wrangler.sheets import Table

_SAMPLES = 3


class Picker(App[list[int] | str]):
    """Returns the positions chosen, or the name typed for a new item."""

    CSS_PATH = "review.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Mark several"),
        Binding("escape,q", "quit", "Quit"),
    ]

    def __init__(
        self, question: str, items: Sequence[tuple[str, Sequence[str]]], several: bool = False, new: str = ""
    ) -> None:
        super().__init__()
        self._question, self._items, self._several, self._new = question, items, several, new
        self._marked: list[int] = []

    def compose(self) -> ComposeResult:
        yield Static(Text(f"{self._question} Choose with the arrows and Enter.", "bold"))
        yield OptionList(
            *map(self._label, range(len(self._items))), *([Text(f"  {self._new}…")] if self._new else [])
        )
        yield Footer()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "mark" or self._several

    def action_mark(self) -> None:
        options = self.query_one(OptionList)
        if (at := options.highlighted) is not None:
            self._marked = [n for n in self._marked if n != at] if at in self._marked else [*self._marked, at]
            options.replace_option_prompt_at_index(at, self._label(at))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self._items):
            self.exit(self._marked or [event.option_index])
        else:
            self.push_screen(
                Question("Its name:"), lambda name: self.exit(name) if name and name.strip() else None
            )

    def _label(self, at: int) -> Text:
        name, samples = self._items[at]
        shown = ", ".join(display.printable(sample, 24) for sample in samples)
        return Text.assemble(
            "+ " if at in self._marked else "  ", (display.printable(name, 40), "bold"), "  ", (shown, "dim")
        )


def pick_sheet(headers: dict[str, Sequence[str]]) -> str | None:
    chosen = Picker("Which sheet?", list(headers.items())).run()
    return list(headers)[chosen[0]] if isinstance(chosen, list) else None


def pick_columns(table: Table, source: list[str] | None, target: str | None) -> tuple[list[str], str] | None:
    """None if the user quits."""
    folded = [header.strip().casefold() for header in table.headers]
    names = [
        header if key and folded.count(key) == 1 else letter
        for header, key, letter in zip(table.headers, folded, table.letters, strict=True)
    ]
    items = [(name, table.samples(position, _SAMPLES)) for position, name in enumerate(names)]
    if not source:
        if not isinstance(read := Picker("Which column holds the input?", items, several=True).run(), list):
            return None
        source = [names[position] for position in read]
    if not target:
        others = [item for item in items if item[0] not in source]
        if (filled := Picker("Which column is to be filled?", others, new="A new column").run()) is None:
            return None
        target = filled if isinstance(filled, str) else others[filled[0]][0]
    return source, target
