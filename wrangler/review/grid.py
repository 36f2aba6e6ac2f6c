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
from wrangler.engine.job import Job
from wrangler.review.panels import route_name, status_name
from wrangler.review.state.listing import Lines
from wrangler.shapes import spread
from wrangler.task import BLANK, Outcome

_COLOURS = {"ok": "green", "rejected": "red", "unsure": "yellow", "waiting": "cyan"}
_HEADERS = ("Input", "Answer", "Route")
_MEASURED_LINES = 200
_LINES_ABOVE = 3
# The cursor's mark, the confidence, the status, and a space after each column.
_FIXED = 1 + 10 + 8 + 6
_NARROW_ROUTE = 8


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
        self.lines: Lines = []
        self.cursor = 0
        self._needs = [len(header) for header in _HEADERS]
        self._label_width = max(3, len(str(job.row_names[-1])) if job.row_names else 0)

    @property
    def rows(self) -> Sequence[int]:
        """The rows behind the cursor's line."""
        return self.lines[self.cursor] if self.lines else []

    @property
    def rows_in_view(self) -> list[int]:
        return [self.lines[line][0] for line in self._lines_in_view]

    @property
    def full_width(self) -> int:
        """What it takes to cut no cell."""
        return self._label_width + sum(self._needs) + _FIXED + self.styles.scrollbar_size_vertical

    def measure(self) -> None:
        """Columns only ever widen, so that they do not jump about."""
        shown = [*spread(range(len(self.lines)), _MEASURED_LINES), *self._lines_in_view]
        cells = zip(*(self._texts(self.lines[line]) for line in shown), strict=True)
        for n, texts in enumerate(cells):
            self._needs[n] = max(self._needs[n], *(cell_len(text[:400]) for text in texts))
        self.refresh()

    def show(self, lines: Lines, at: int | None = None) -> None:
        """Keep the cursor on its row, or on `at`, where that is still listed."""
        is_jump, at = at is not None, self.rows[0] if at is None and self.lines else at
        self.lines = lines
        self.virtual_size = Size(0, len(lines) + 1)
        self._place(next((n for n, rows in enumerate(lines) if at in rows), self.cursor))
        if is_jump:
            # Near the top, where the window for its answer does not hide it.
            self.scroll_to(y=max(0, self.cursor - _LINES_ABOVE), animate=False, immediate=True)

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
            header = self._columns(" ", "Row", _HEADERS, "", "Confidence", "Status")
            return Strip([Segment(header, base + Style(bold=True, underline=True))])
        if line >= len(self.lines):
            return Strip.blank(self.size.width, base)
        rows, current = self.lines[line], line == self.cursor
        outcome, label = self._outcome(rows[0]), str(self._job.row_names[rows[0]])
        judgement = (_chance(outcome), status_name(outcome.status)) if outcome else ("", "")
        text = self._columns(">" * current, label, self._texts(rows), _copies(rows), *judgement)
        colour = _COLOURS.get(outcome.status) if outcome else None
        return Strip([Segment(text, base + Style(color=colour, reverse=current))])

    @property
    def _lines_in_view(self) -> range:
        top = self.scroll_offset.y
        return range(len(self.lines))[top : top + (self.size.height or self.app.size.height)]

    def _texts(self, rows: Sequence[int]) -> tuple[str, str, str]:
        """A line's input, answer and route."""
        source, outcome = " | ".join(self._job.inputs[rows[0]]) + _copies(rows), self._outcome(rows[0])
        if not outcome:
            return source, "…", ""
        answer = "" if outcome.answer is None else "? " * (outcome.value is None) + (outcome.answer or BLANK)
        return source, answer, route_name(outcome.route or "")

    def _columns(
        self, mark: str, label: str, texts: Sequence[str], copies: str, chance: str, status: str
    ) -> str:
        (source, answer, route), (wide, middle, narrow) = texts, self._widths()
        source = fit(source.removesuffix(copies), max(1, wide - len(copies))) + copies
        # The end of a name tells models of one family apart.
        route = (
            route if len(route) <= narrow or route.isalpha() or " " in route else f"…{route[1 - narrow :]}"
        )
        cells = [source, fit(answer, middle), chance.ljust(10), fit(route, narrow), status.ljust(8)]
        return " ".join([f"{mark:1}{label:>{self._label_width}}", *cells, ""])

    def _widths(self) -> tuple[int, int, int]:
        """Where room is short the route gives way first, and then the longer of input and answer."""
        source, answer, route = self._needs
        room = self.scrollable_content_region.width - self._label_width - _FIXED
        route = min(route, max(_NARROW_ROUTE, room - source - answer))
        room = max(4, room - route)
        spare = room - source - answer
        answer = answer + spare // 2 if spare >= 0 else min(answer, max(room - source, room * 9 // 20))
        return room - answer, answer, route

    def _place(self, line: int) -> None:
        self.cursor = max(0, min(line, len(self.lines) - 1))
        # Two lines high, since the header hides one.
        self.scroll_to_region(Region(0, self.cursor, 1, 2), animate=False, immediate=True)
        self.refresh()
        self.post_message(self.Moved())


def _copies(rows: Sequence[int]) -> str:
    return f" ×{len(rows):,}" * (len(rows) > 1)


def _chance(outcome: Outcome) -> str:
    chance = outcome.predicted if outcome.confidence is None else outcome.confidence
    return "" if chance is None else f"{display.bar(chance, 5)} {display.percent(chance):>4}"
