"""The windows in which rows are answered: one row, the rows most worth asking, and a spot check."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from wrangler import display, sheets, words
from wrangler.choices import Choices
from wrangler.engine.job import Job
from wrangler.review.dialogs import Choice, editable, plain
from wrangler.review.state.snapshot import Snapshot
from wrangler.review.state.spot_check import SpotCheck
from wrangler.task import BLANK

_COMPLETIONS = 4
_NEAREST = 3


class AnswerDialog(ModalScreen[None]):
    """Takes one row's answer. With a closed list it completes from the list, and queries any other answer."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "dismiss"),
        Binding("up", "pick(-1)", priority=True),
        Binding("down", "pick(1)", priority=True),
        Binding("tab", "tab", priority=True),
    ]
    AUTO_FOCUS = "Input"
    _KEYS = "Enter: take it   Esc: back"

    def __init__(self, job: Job, then: Callable[[int, str], None]) -> None:
        super().__init__()
        self._job, self._choices, self._then = job, Choices(job.choices), then
        self.row: int | None = None
        self._guess: str | None = None
        self._lines: tuple[str, ...] = ()
        self._completions: list[str] = []
        self._picked = -1
        self.about, self._box, self._below = Static(), Input(), Static()

    def compose(self) -> ComposeResult:
        yield VerticalScroll(self.about, self._box, self._below, classes="dialog")

    def on_mount(self) -> None:
        self._fill()

    def offer(self, row: int | None, guess: str | None, *lines: str) -> None:
        """With no row, nothing can be typed."""
        self.row, self._guess, self._lines = row, guess, lines
        if self.is_mounted:
            self._fill()

    def on_input_changed(self) -> None:
        text = self._box.value
        typed = "" if text == self._start else text.strip().casefold()
        holding = [entry for entry in self._choices if typed in entry.casefold()] if typed else []
        holding.sort(key=lambda entry: (not entry.casefold().startswith(typed), len(entry), entry != text))
        self._completions = holding[:_COMPLETIONS]
        # Only an entry that starts so is taken without being picked, as in a spreadsheet.
        self._picked = 0 if holding and holding[0].casefold().startswith(typed) else -1
        self._list()

    def action_pick(self, step: int) -> None:
        self._picked = max(-1, min(self._picked + step, len(self._completions) - 1))
        self._list()

    def action_tab(self) -> None:
        if self._completions:
            self._box.value = editable(self._completions[max(0, self._picked)])
            self._box.action_end()

    def on_input_submitted(self) -> None:
        text = self._completions[self._picked] if self._picked >= 0 else self._box.value
        if self.row is None or (not text.strip() and (text != self._start or self._guess is None)):
            return
        answer = self._guess if text == self._start and self._guess is not None else sheets.typed_answer(text)
        listed = self._choices.spelling(answer) if self._choices and answer else answer
        self._query(self.row, answer) if listed is None else self._take(self.row, listed)

    @property
    def _start(self) -> str:
        return "" if self._guess is None else editable(self._guess or BLANK)

    def _fill(self) -> None:
        self.about.update(plain(*self._lines))
        self._box.value, self._box.placeholder = self._start, display.printable(self._guess or "")
        self._box.select_all()
        self.on_input_changed()

    def _list(self) -> None:
        entries = [
            Text(
                f"{'>' if n == self._picked else ' '} {display.printable(entry, 200)}",
                "reverse" * (n == self._picked),
            )
            for n, entry in enumerate(self._completions)
        ]
        keys = "↑ ↓: choose   Enter: take it   Tab: complete" if entries else self._KEYS
        self._below.update(Text("\n").join([*entries, Text(keys, "dim")]))

    def _query(self, row: int, answer: str) -> None:
        offers = {str(n): entry for n, entry in enumerate(self._choices.nearest((answer,), _NEAREST), 1)}
        dialog = Choice(f"'{answer}' is not among the choices.", **offers, y="keep it, in this row only")
        self.app.push_screen(dialog, lambda key: self._take(row, offers.get(key, answer)) if key else None)

    def _take(self, row: int, answer: str) -> None:
        self.dismiss()
        self._then(row, answer)


class Asking(AnswerDialog):
    """Offers the rows most worth typing, one at a time."""

    _KEYS = "Enter: confirm   type to correct, or (blank)   Tab: skip   Esc: stop"

    def __init__(self, job: Job, then: Callable[[int, str], None], move_on: Callable[[], None]) -> None:
        super().__init__(job, then)
        self._move_on = move_on
        self._passed: set[int] = set()
        self.skipped = 0
        self._wait()

    def next_row(self, snapshot: Snapshot) -> int | None:
        return next((row for row in snapshot.questions if row not in self._passed), None)

    def ask(self, snapshot: Snapshot, row: int, standing: str) -> None:
        outcome = snapshot[row]
        why = words.say(outcome.reason) if outcome.reason else ""
        if outcome.status == "ok":
            why = "it is marked ok; confirming it tests the rows like it"
        elif outcome.status == "waiting":
            why = "it would go to a model"
        lines = [f"Row {self._job.row_names[row]}: {' | '.join(self._job.inputs[row])}", f"Why: {why}"]
        self.offer(row, outcome.answer, standing, "", *lines)

    def action_tab(self) -> None:
        if self._completions:
            super().action_tab()
        elif self.row is not None:
            self._passed.add(self.row)
            self.skipped += 1
            self._wait()
            self._move_on()

    def _take(self, row: int, answer: str) -> None:
        self._passed.add(row)
        self._wait()
        self._then(row, answer)

    def _wait(self) -> None:
        self.offer(None, None, "Working out what to ask…")


class SpotChecking(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss"), ("y", "confirm"), ("n", "correct")]

    def __init__(self, job: Job, snapshot: Snapshot, teach: Callable[[int, str], None]) -> None:
        super().__init__()
        self._job, self._snapshot, self._teach = job, snapshot, teach
        self.check = SpotCheck(snapshot.ok_rows())

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text()), classes="dialog")

    def action_confirm(self) -> None:
        if (row := self.check.row) is not None:
            self._judge(row, self._snapshot[row].value or "")

    def action_correct(self) -> None:
        if (row := self.check.row) is not None:
            self.app.push_screen(answer_dialog(self._job, row, self._snapshot[row].value, self._judge))

    def _judge(self, row: int, answer: str) -> None:
        self.check.judge(answer == self._snapshot[row].value)
        self._teach(row, answer)
        self.query_one(Static).update(self._text())

    def _text(self) -> Text:
        check, lines = self.check, ["Spot check of rows marked ok", ""]
        if (row := check.row) is not None:
            source, answer = " | ".join(self._job.inputs[row]), self._snapshot[row].value or BLANK
            lines += [f"Input:  {source}", f"Answer: {answer}", ""]
        if check.judged:
            low, high = check.interval
            lines += [
                f"{check.right} of {check.judged} right: precision {low:.0%} to {high:.0%} (95% interval)",
                "",
            ]
        return plain(*lines, "Esc: done" if row is None else "y: right   n: correct it   Esc: done")


def answer_dialog(job: Job, row: int, guess: str | None, then: Callable[[int, str], None]) -> AnswerDialog:
    dialog = AnswerDialog(job, then)
    dialog.offer(row, guess, "The answer, or (blank), for:", " | ".join(job.inputs[row]))
    return dialog
