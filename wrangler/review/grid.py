"""The list of rows. It draws only the lines in view, so a million cost no more than twenty."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from wrangler import display
from wrangler.job import Job
from wrangler.sitting import state
from wrangler.task import BLANK, Outcome

_COLOURS = {"ok": "green", "rejected": "red", "unsure": "yellow", "to run": "cyan"}


def fit(text: str, width: int) -> str:
    """Exactly `width` terminal cells, whatever the script."""
    text = display.printable(text[: 4 * width])
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


class Grid(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-9999999)", show=False),
        Binding("end", "move(9999999)", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(self, job: Job, outcome: Callable[[int], Outcome | None]) -> None:
        super().__init__()
        self._job, self._outcome = job, outcome
        self.lines: Sequence[Sequence[int]] = []
        self.cursor = 0

    @property
    def rows(self) -> Sequence[int]:
        """The rows behind the cursor's line."""
        return self.lines[self.cursor] if self.lines else []

    @property
    def rows_in_view(self) -> list[int]:
        top = self.scroll_offset.y
        return [rows[0] for rows in self.lines[top : top + max(self.size.height, 24)]]

    def show(self, lines: Sequence[Sequence[int]], at: int | None = None) -> None:
        """Keep the cursor on its row, or on `at`, where that is still listed."""
        at = self.rows[0] if at is None and self.lines else at
        self.lines = lines
        self.virtual_size = Size(0, len(lines) + 1)
        self._place(next((n for n, rows in enumerate(lines) if at in rows), self.cursor))

    def action_move(self, step: int) -> None:
        self._place(self.cursor + step)

    def action_page(self, step: int) -> None:
        self._place(self.cursor + step * (self.size.height - 2))

    def on_click(self, event: events.Click) -> None:
        if event.y:
            self._place(self.scroll_offset.y + event.y - 1)

    def render_line(self, y: int) -> Strip:
        line, base = self.scroll_offset.y + y - 1, self.rich_style
        if y == 0:
            header = self._columns(" ", "Row", "Input", "", "Answer", "Success", "Route", "Status")
            return Strip([Segment(header, base + Style(bold=True, underline=True))])
        if line >= len(self.lines):
            return Strip.blank(self.size.width, base)
        rows, current = self.lines[line], line == self.cursor
        outcome = self._outcome(rows[0])
        cells = [">" * current, str(self._job.labels[rows[0]]), " | ".join(self._job.inputs[rows[0]])]
        cells += [
            f"×{len(rows):,}" * (len(rows) > 1),
            *(_describe(outcome) if outcome else ["…", "", "", ""]),
        ]
        colour = _COLOURS.get(cells[-1])
        return Strip([Segment(self._columns(*cells), base + Style(color=colour, reverse=current))])

    def _columns(
        self,
        mark: str,
        label: str,
        source: str,
        copies: str,
        answer: str,
        success: str,
        route: str,
        status: str,
    ) -> str:
        label_width = max(3, len(str(self._job.labels[-1])) if self._job.labels else 0)
        room = max(16, self.scrollable_content_region.width - label_width - 33)
        wide = room * 11 // 20
        source = fit(source, wide - len(copies)) + copies
        cells = [source, fit(answer, room - wide), success.ljust(9), fit(route, 10), status.ljust(8)]
        return " ".join([f"{mark:1}{label:>{label_width}}", *cells])

    def _place(self, line: int) -> None:
        self.cursor = max(0, min(line, len(self.lines) - 1))
        # Two lines high, since the header hides one.
        self.scroll_to_region(Region(0, self.cursor, 1, 2), animate=False, immediate=True)
        self.refresh()
        self.post_message(self.Moved())


def _describe(outcome: Outcome) -> list[str]:
    if outcome.value is not None:
        answer = outcome.value or BLANK
    else:
        answer = "" if outcome.guess is None else f"? {outcome.guess or BLANK}"
    chance = outcome.predicted if outcome.confidence is None else outcome.confidence
    success = "" if chance is None else f"{display.bar(chance, 4)} {display.percent(chance):>4}"
    route = display.short_name(outcome.route or "").removesuffix("-Instruct")
    # The end of a name tells models of one family apart.
    return [answer, success, route if len(route) <= 10 else f"…{route[-9:]}", state(outcome)]
