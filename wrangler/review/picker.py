"""Choosing a sheet and columns that the command line did not name."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Footer, OptionList, Static

from wrangler import display
from wrangler.errors import UsageError
from wrangler.review.dialogs import Question
from wrangler.sheets import Table
from wrangler.targets import guessed

_SAMPLES = 3


class Picker(App[list[str]]):
    """Returns the names chosen, among which may be new ones that were typed."""

    CSS_PATH = "review.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Mark several"),
        Binding("escape,q", "quit", "Quit"),
    ]

    def __init__(
        self,
        question: str,
        items: Sequence[tuple[str, Sequence[str]]],
        several: bool = False,
        new: str = "",
        likely: Sequence[str] = (),
    ) -> None:
        """Enter alone takes the `likely` ones."""
        super().__init__()
        self._question, self._items, self._several, self._new = question, list(items), several, new
        self._marked = list(likely) if len(likely) > 1 else []
        self._is_suggestion = True
        self._first = next((at for at, (name, _) in enumerate(items) if name in likely), 0)

    def compose(self) -> ComposeResult:
        yield Static(Text(f"{self._question} Choose with the arrows and Enter.", "bold"))
        yield OptionList(*self._labels())
        yield Footer()

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._first

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "mark" or self._several

    def action_mark(self) -> None:
        if (at := self.query_one(OptionList).highlighted) is None:
            return
        if at < len(self._items):
            self._mark(self._items[at][0])
        else:
            self._ask_name(self._mark)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        names = [name for name, _ in self._items[event.option_index :][:1]]
        # Marks that the user did not make give way to the line that they chose.
        if self._is_suggestion and set(names).isdisjoint(self._marked):
            self._marked = []
        if names:
            self.exit(self._marked or names)
        else:
            self._ask_name(lambda name: self.exit(list(dict.fromkeys([*self._marked, name]))))

    def _ask_name(self, then: Callable[[str], None]) -> None:
        self.push_screen(
            Question("Its name:"), lambda name: then(name.strip()) if name and name.strip() else None
        )

    def _mark(self, name: str) -> None:
        self._is_suggestion = False
        if name not in dict(self._items):
            self._items.append((name, ()))
        others = [each for each in self._marked if each != name]
        self._marked = others if name in self._marked else [*others, name]
        options = self.query_one(OptionList).set_options(self._labels())
        options.highlighted = list(dict(self._items)).index(name)

    def _labels(self) -> list[Text]:
        labels = [
            Text.assemble(
                "+ " if name in self._marked else "  ",
                (display.printable(name, 40), "bold"),
                "  ",
                (" · ".join(display.printable(sample, 30) for sample in samples), "dim"),
            )
            for name, samples in self._items
        ]
        return labels + [Text(f"  {self._new}…")] * bool(self._new)


def pick_sheet(headers: dict[str, Sequence[str]]) -> str | None:
    chosen = Picker("Which sheet?", list(headers.items())).run()
    return chosen[0] if chosen else None


def pick_columns(
    table: Table, sources: list[str] | None, targets: list[str] | None
) -> tuple[list[str], list[str]] | None:
    """None if the user quits."""
    folded = [header.strip().casefold() for header in table.headers]
    names = [
        header if key and folded.count(key) == 1 else letter
        for header, key, letter in zip(table.headers, folded, table.letters, strict=True)
    ]
    items = [(name, table.samples(position, _SAMPLES)) for position, name in enumerate(names)]
    try:
        to_read, to_fill = (
            (sources, targets) if sources and targets else guessed(table, sources or [], targets or [])
        )
    except UsageError:
        to_read = to_fill = []
    if not sources:
        unfilled = [item for item in items if item[0] not in (targets or ())]
        sources = Picker("Which column holds the input?", unfilled, several=True, likely=to_read).run()
    if sources and not targets:
        unread = [item for item in items if item[0] not in sources]
        targets = Picker(
            "Which column is to be filled?", unread, several=True, new="A new column", likely=to_fill
        ).run()
    return (sources, targets) if sources and targets else None
