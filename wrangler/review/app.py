"""The review screen. All slow work runs in threads, so keys are always heard."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widgets import Footer, Static

from wrangler import consent, display, sheets
from wrangler.errors import WranglerError
from wrangler.estimates import Leg
from wrangler.fill import Progress
from wrangler.review import panels
from wrangler.review.dialogs import Choice, Question, SpotChecking, plain
from wrangler.review.grid import Grid
from wrangler.review.keys import KEYS
from wrangler.sitting import STATES, Sitting, Survey
from wrangler.task import Outcome


@dataclass
class Files:
    column: sheets.Column
    destination: sheets.Destination


class ReviewApp(App[None]):
    CSS_PATH = "review.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = list(KEYS)

    def __init__(self, sitting: Sitting, files: Files, yes: bool = False) -> None:
        super().__init__()
        self.sitting, self._files, self._yes = sitting, files, yes
        self.survey: Survey | None = None
        self._glanced: dict[int, Outcome] = {}
        self._view: tuple[str | None, str, bool] = (None, "", False)
        self._turn = self._shown_turn = self._suggested = 0
        self._one_survey, self._one_save = threading.Lock(), threading.Lock()
        self._running_models = self._cancelled = False
        self.grid = Grid(sitting.lesson.job, self._outcome)
        self._heading, self.message = Static(id="heading"), Static(id="message")
        self.row_panel, self.column_panel = Static(), Static()

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Container(self.grid, Container(self.row_panel, self.column_panel, id="panels"), id="body")
        yield self.message
        yield Footer()

    def on_mount(self) -> None:
        self.grid.show(list(self.sitting.lesson.job.copies.values()))
        restored = display.plural(len(self.sitting.restored), "unsaved answer")
        self._say(
            f"Restored {restored}; u takes them back."
            if self.sitting.restored
            else "Press n for the row most worth typing."
        )
        self._update()

    def on_unmount(self) -> None:
        self._cancelled = True

    def on_grid_moved(self) -> None:
        if self.survey:
            self.row_panel.update(panels.about_row(self.survey, self.grid.rows))

    # Teaching

    def action_type(self) -> None:
        if self.grid.rows:
            self._ask_answer(self.grid.rows[0])

    def action_accept(self) -> None:
        if survey := self._current():
            self._teach({row: guess for row in self.grid.rows if (guess := survey.guess(row)) is not None})

    def action_rival(self, number: int) -> None:
        if (survey := self._current()) and self.grid.rows:
            rivals = survey.rivals(self.grid.rows[0])
            self._teach({self.grid.rows[0]: rivals[number]} if number < len(rivals) else {})

    def action_blank(self) -> None:
        self._teach(dict.fromkeys(self.grid.rows, ""))

    def action_undo(self) -> None:
        with self._reported():
            self._update("Undone.") if self.sitting.undo() else self._say("There is nothing to undo.")

    def action_gates(self, success: float, confidence: float) -> None:
        self.sitting.move_gates(success, confidence)
        self._update("Threshold moved.")

    def _ask_answer(self, row: int, then: Callable[[str], None] = lambda _: None) -> None:
        def take(text: str | None) -> None:
            if text and text.strip():
                self._teach({row: sheets.typed_answer(text)})
                then(sheets.typed_answer(text))

        guess, source = (
            self.survey and self.survey.guess(row),
            " | ".join(self.sitting.lesson.job.inputs[row]),
        )
        self.push_screen(Question("The answer, or (blank), for:", source, value=guess or ""), take)

    def _teach(self, by_row: dict[int, str]) -> None:
        answers = {self.sitting.lesson.job.inputs[row]: answer for row, answer in by_row.items()}

        def teach(key: str | None = "y") -> None:
            if key:
                with self._reported():
                    self.sitting.teach(answers)
                    self._update(f"Learned {display.plural(len(answers), 'example')}.")

        if len(answers) > 1:
            self.push_screen(
                Choice(
                    f"This answers {len(answers):,} different inputs as if you had typed each.", y="do it"
                ),
                teach,
            )
        elif answers:
            teach()
        else:
            self._say("There is no such answer to take.")

    # Looking around

    def action_next(self) -> None:
        if not (survey := self._current()):
            return
        if not survey.suggestions:
            self._say("No row is in doubt. Press c for a spot check, or s to save.")
            return
        row = survey.suggestions[self._suggested % len(survey.suggestions)]
        self._suggested += 1
        if not any(row in rows for rows in self.grid.lines):
            self._view = (None, "", self._view[2])
            self._list(survey.lines(*self._view))
        self.grid.show(self.grid.lines, at=row)

    def action_filter(self) -> None:
        choices = [
            None,
            *(name for name in STATES if name == self._view[0] or (self.survey and self.survey.counts[name])),
        ]
        self._look(choices[(choices.index(self._view[0]) + 1) % len(choices)], *self._view[1:])

    def action_search(self) -> None:
        question = Question("Show rows that contain (nothing shows all):", value=self._view[1])
        self.push_screen(
            question, lambda text: None if text is None else self._look(self._view[0], text, self._view[2])
        )

    def action_group(self) -> None:
        self._look(*self._view[:2], not self._view[2])

    def action_help(self) -> None:
        self.push_screen(Choice(*(f"{self.get_key_display(key):>4}  {key.tooltip}" for key in KEYS)))

    def action_spot_check(self) -> None:
        if survey := self._current():
            self.push_screen(SpotChecking(survey, self._ask_answer)) if survey.counts["ok"] else self._say(
                "No row is ok yet."
            )

    def _look(self, only: str | None, search: str, grouped: bool) -> None:
        self._view = (only, search, grouped)
        if self.survey:
            self._list(self.survey.lines(*self._view))

    def _list(self, lines: Sequence[Sequence[int]]) -> None:
        column, (only, search, grouped) = self._files.column, self._view
        marks = [
            f"{', '.join(column.source_names)} → {column.target_name}",
            only,
            search and f'"{search}"',
            grouped and "by shape",
        ]
        self._heading.update(
            plain(" · ".join(mark for mark in [*marks, display.plural(len(lines), "line")] if mark))
        )
        self.grid.show(lines)

    # Keeping up

    def _outcome(self, row: int) -> Outcome | None:
        return self._glanced.get(row) or (self.survey.rows[row] if self.survey else None)

    def _current(self) -> Survey | None:
        """Acting on a stale survey could teach an answer that is no longer on the screen."""
        if self._shown_turn != self._turn:
            self._say("Still working through the column; try again in a moment.")
            return None
        return self.survey

    def _update(self, news: str = "") -> None:
        self._turn += 1
        self._work_out(self._turn, self.grid.rows_in_view, news)

    @work(thread=True)
    def _work_out(self, turn: int, rows_in_view: list[int], news: str) -> None:
        with self._reported():
            self.call_later(self._show_glance, turn, self.sitting.glance(rows_in_view))
            with self._one_survey:
                if turn == self._turn:
                    survey, view = self.sitting.survey(), self._view
                    column, _ = panels.about_column(survey, self.sitting), survey.suggestions
                    self.call_later(
                        self._show_survey, turn, survey, column, {view: survey.lines(*view)}, news
                    )

    def _show_glance(self, turn: int, outcomes: dict[int, Outcome]) -> None:
        if turn == self._turn:
            self._glanced = outcomes
            self.grid.refresh()

    def _show_survey(
        self, turn: int, survey: Survey, column: Text, lines: dict[object, list[Sequence[int]]], news: str
    ) -> None:
        if turn != self._turn:
            return
        before, self.survey, self._glanced, self._shown_turn, self._suggested = (
            self.survey,
            survey,
            {},
            turn,
            0,
        )
        self.column_panel.update(column)
        self._list(lines[self._view] if self._view in lines else survey.lines(*self._view))
        if before:
            gain = survey.covered - before.covered
            change = f"{abs(gain):,} {'more' if gain >= 0 else 'fewer'} "
            change += f"{'row is' if abs(gain) == 1 else 'rows are'} now covered."
            self._say(" ".join([news, change, *survey.assessment.warnings()]))
        elif not survey.job.is_taught:
            self.action_next()
            self._say("Press Enter and type this row's answer, then n for the next one worth typing.")

    # Running, saving and leaving

    def action_run_models(self) -> None:
        if self._running_models or not (survey := self._current()):
            return
        if not survey.plan.first.calls:
            self._say("No row is waiting for a model.")
            return
        self._running_models, self._cancelled = True, False
        self._run_models(survey)

    def action_cancel(self) -> None:
        self._cancelled = True

    @work(thread=True)
    def _run_models(self, survey: Survey) -> None:
        quote = survey.to_come.quote
        opening = [
            f"{display.plural(len(survey.plan.first.calls), 'input')} go to models: "
            f"about {display.dollars(quote.dollars)} and {display.duration(quote.seconds)}."
        ]

        def agree(legs: Sequence[Leg]) -> list[str]:
            # The estimate is always shown; after it, only a second try that needs consent asks again.
            facts = [
                *opening,
                *(request.facts for request in consent.requests(legs) if opening or not self._yes),
            ]
            opening.clear()
            if facts and not self.call_from_thread(self.push_screen_wait, Choice(*facts, y="go ahead")):
                raise WranglerError("Not run.", "Press r to see the estimate again.")
            return []

        def watch(progress: Progress) -> None:
            if self._cancelled:
                raise WranglerError("Cancelled.", "The answers so far are kept.")
            name = display.short_name(progress.model)
            done = f"{display.bar(progress.done / progress.rows, 12)} {progress.done:,}/{progress.rows:,}"
            self.call_later(
                self._say,
                f"{done} {display.dollars(progress.dollars)} {name} (Esc cancels)",
            )

        try:
            with self._reported():
                stopped = self.sitting.run(agree, watch).stopped
                self.call_later(self._update, str(stopped or "The models are done."))
        finally:
            self._running_models = False

    @work(thread=True)
    def action_save(self, then_quit: bool = False) -> None:
        with self._one_save, self._reported():
            self.call_later(self._say, "Saving…")
            work_so_far = self.sitting.work
            notes = sheets.write(
                self._files.column, self.sitting.survey().final_rows(), self._files.destination
            )
            self.sitting.saved(work_so_far)
            self.call_later(self._say, " ".join([f"Saved {self._files.destination.path}.", *notes]))
            if then_quit:
                self.call_later(self.exit)

    def action_export(self) -> None:
        column, examples = self._files.column, self.sitting.lesson.job.task.examples

        def export(name: str | None) -> None:
            if name:
                with self._reported():
                    sheets.write_examples(
                        Path(name).expanduser(), [*column.source_names, column.target_name], examples
                    )
                    self._say(f"Wrote {display.plural(len(examples), 'example')} to {name}, for --examples.")

        self.push_screen(
            Question(
                "Export the examples to:", value=str(self._files.destination.path.with_name("examples.csv"))
            ),
            export,
        )

    async def action_quit(self) -> None:
        def leave(key: str | None) -> None:
            if key == "s":
                self.action_save(then_quit=True)
            elif key == "d":
                self.sitting.discard()
                self.exit()

        if self.sitting.unsaved:
            self.push_screen(
                Choice("There is unsaved work.", s="save and quit", d="discard it and quit"), leave
            )
        else:
            self.exit()

    def _say(self, text: str) -> None:
        self.message.update(plain(text))

    @contextmanager
    def _reported(self) -> Iterator[None]:
        """An error is shown whole, and ends no sitting."""
        try:
            yield
        except (WranglerError, OSError) as error:
            self.call_later(self._say, str(error))
            self.call_later(
                self.notify, display.printable(str(error)), severity="error", timeout=10, markup=False
            )
