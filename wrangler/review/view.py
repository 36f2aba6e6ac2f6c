"""The screen's parts, kept up with the review. All slow work runs in threads, so keys are always heard."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.containers import Container
from textual.widgets import Footer, Static

from wrangler import display
from wrangler.errors import WranglerError
from wrangler.review import panels
from wrangler.review.answering import Asking
from wrangler.review.dialogs import plain
from wrangler.review.grid import Grid
from wrangler.review.state.listing import Lines, Listing
from wrangler.review.state.review import Review
from wrangler.review.state.snapshot import Snapshot
from wrangler.review.state.stopping import checkpoint, only_while
from wrangler.review.state.target import LONG_COLUMN
from wrangler.task import Outcome

_PANELS_WIDTH = 46


class ReviewView(App[None]):
    CSS_PATH = "review.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.review, self.listing = review, Listing()
        self.snapshot: Snapshot | None = None
        """Of the whole column. It may be behind the last key."""
        self.latest: Snapshot | None = None
        """Never behind, but it may cover only a sample."""
        self.asking: Asking | None = None
        self.glanced: dict[int, Outcome] = {}
        """The rows in view, until `latest` has them."""
        self._shown_target, self._visited = review.current, 0
        # Every target has the same inputs.
        self.grid = Grid(review.state.target.job, self.outcome)
        self.heading, self.message = Static(id="heading"), Static(id="message")
        self.row_panel, self.column_panel = Static(), Static()
        self._body = Container(
            self.grid, Container(self.row_panel, self.column_panel, id="panels"), id="body"
        )

    def compose(self) -> ComposeResult:
        yield from (self.heading, self._body, self.message, Footer(compact=True))

    def on_mount(self) -> None:
        self._list(list(self.review.state.target.job.copies.values()))
        self.update()

    def on_resize(self) -> None:
        self.call_later(self._arrange)

    def on_grid_moved(self) -> None:
        rows, known = self.grid.rows, self.latest
        known = known if known and rows and rows[0] in known else self.snapshot
        if not rows:
            self.row_panel.update("No row matches.")
        else:
            self.row_panel.update(panels.about_row(self.review.state, known, rows) if known else "")

    def outcome(self, row: int) -> Outcome | None:
        if self.latest and row in self.latest:
            return self.latest[row]
        return self.glanced.get(row) or (self.snapshot[row] if self.snapshot else None)

    def current(self, *rows: int) -> Snapshot | None:
        """For these rows, or else for all. Acting on a stale one could teach an answer that is not shown."""
        latest = self.latest
        if latest and (latest is self.snapshot or (rows and all(row in latest for row in rows))):
            return latest
        self.say("Still working through the column; try again in a moment.")
        return None

    def look(self, listing: Listing) -> None:
        self.listing = listing
        if self.snapshot:
            self._list(listing.lines(self.review.state.target.job, self.snapshot))

    def go_to(self, row: int) -> None:
        if not any(row in rows for rows in self.grid.lines):
            self.look(Listing(grouped=self.listing.grouped))
        self.grid.show(self.grid.lines, at=row)

    def action_next(self) -> None:
        if not (snapshot := self.latest if self.latest and self.latest.questions else self.current()):
            return
        if snapshot.questions:
            self.go_to(snapshot.questions[self._visited % len(snapshot.questions)])
            self._visited += 1
        else:
            self.say("Nothing is worth asking. Press c for a spot check, or s to save.")

    def ask_next(self) -> None:
        """Give the asking window its next row, if it waits for one and one is known."""
        asking, latest = self.asking, self.latest
        if not asking or not latest or asking.row is not None:
            return
        is_whole = latest is self.snapshot
        if (row := asking.next_row(latest)) is not None:
            standing = [panels.counts(latest), panels.expectation(latest)] * is_whole
            asking.ask(latest, row, "; expect ".join(filter(None, standing)))
            self.go_to(row)
        elif is_whole:
            asking.dismiss()
            skipped = f", apart from {display.plural(asking.skipped, 'skipped row')}" * bool(asking.skipped)
            self.say(f"Nothing more is worth asking{skipped}. Press c for a spot check, or s to save.")
        else:
            self.update()

    def update(self, news: str = "") -> None:
        """Assess the rows again: those in view, then a sample if the column is long, and then all."""
        self._visited, self.latest = 0, None
        if self._shown_target != self.review.current:
            self._shown_target, self.snapshot, self.glanced = self.review.current, None, {}
            self.column_panel.update("")
            self._list(list(self.review.state.target.job.copies.values()))
        self._head()
        self._work_out(news)

    def say(self, *sentences: str) -> None:
        self.message.update(plain(" ".join(filter(None, sentences))))

    @contextmanager
    def reported(self) -> Iterator[None]:
        """An error is shown whole, and the review goes on."""
        try:
            yield
        except (WranglerError, OSError) as error:
            self.call_later(self.say, str(error))
            self.call_later(
                self.notify, display.printable(str(error)), severity="error", timeout=10, markup=False
            )

    @work(exclusive=True, group="assessing")
    async def _work_out(self, news: str) -> None:
        state, settings, listing = self.review.state, self.review.settings_left, self.listing
        job, in_view, before = state.target.job, self.grid.rows_in_view, self.snapshot
        asked = before.questions if before else []

        def sample() -> Snapshot:
            found = state.sample([*in_view, *asked], settings)
            _ = found.questions
            return found

        def whole() -> tuple[Snapshot, Text, Lines, list[str]]:
            found = state.snapshot(settings)
            checkpoint()
            _ = found.questions
            checkpoint()
            about = panels.about_column(self.review, state, found)
            return found, about, listing.lines(job, found), panels.change(before, found)

        with self.reported():
            self.glanced = await _in_thread(lambda: state.glance(in_view, settings))
            self._arrange()
            if len(job.copies) >= LONG_COLUMN:
                self.latest = await _in_thread(sample)
                self.on_grid_moved()
                self._arrange()
                # The whole column would only slow the next answers down, so it waits until they end.
                if self.asking and self.asking.next_row(self.latest) is not None:
                    self.ask_next()
                    return
            self.snapshot, about, lines, changes = await _in_thread(whole)
            self.latest, self.glanced = self.snapshot, {}
            self.column_panel.update(about)
            self._list(lines) if listing == self.listing else self.look(self.listing)
            if news or changes:
                self.say(news, *changes)
            if not before and not state.job.is_taught and not self.asking:
                self.action_next()
                self.say("Press Enter and type this row's answer, or Space to be asked row by row.")
            self.ask_next()

    def _list(self, lines: Lines) -> None:
        self.grid.show(lines)
        self._head()
        self._arrange()

    def _head(self) -> None:
        is_working = not self.latest or self.latest is not self.snapshot
        self.heading.update(panels.heading(self.review, self.listing, len(self.grid.lines), is_working))

    def _arrange(self) -> None:
        """The panels stand beside the grid only where no cell has to be cut for them."""
        self.grid.measure()
        self._body.set_class(self.size.width >= max(120, self.grid.full_width + _PANELS_WIDTH), "-beside")


async def _in_thread[T](compute: Callable[[], T]) -> T:
    """Unlike a worker's thread, this one stops soon after it is cancelled, and does not hold up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            with only_while(lambda: not waiting.cancelled()):
                future.set_result(compute())
        except Exception as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    waiting = asyncio.wrap_future(future)
    threading.Thread(target=run, daemon=True).start()
    return await waiting
