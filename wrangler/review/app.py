"""What each key of the review screen does."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.binding import BindingType

from wrangler import display, sheets
from wrangler.costs import total
from wrangler.engine import consent, estimates
from wrangler.engine.plan import Plan
from wrangler.engine.run import Progress
from wrangler.errors import WranglerError
from wrangler.review.answering import Asking, SpotChecking, answer_dialog
from wrangler.review.dialogs import Choice, Question, plain
from wrangler.review.keys import KEYS
from wrangler.review.state.review import Review
from wrangler.review.state.snapshot import STATUSES
from wrangler.review.view import ReviewView
from wrangler.routes.protocol import Leg
from wrangler.task import Example


class ReviewApp(ReviewView):
    BINDINGS: ClassVar[list[BindingType]] = list(KEYS)

    def __init__(self, review: Review, recipe: Path | None = None, yes: bool = False) -> None:
        """`recipe` is written with every save."""
        super().__init__(review)
        self._recipe, self._yes = recipe, yes
        self._one_save = threading.Lock()
        self._running_models = self._cancelled = False

    def on_mount(self) -> None:
        if restored := self.review.restored:
            self.say(f"Restored {display.plural(restored, 'unsaved answer')}; u takes them back.")
        else:
            self.say("Press Space to be asked about the rows most worth typing.")

    def on_unmount(self) -> None:
        self._cancelled = True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch" or len(self.review.states) > 1

    # Teaching

    def action_ask(self) -> None:
        def end(_: None) -> None:
            self.asking = None
            if self.latest and self.latest is not self.snapshot:
                self.update()

        self.asking = Asking(self.review.state.target.job, self._teach_row, self.ask_next)
        self.push_screen(self.asking, end)
        self.call_later(self.ask_next)

    def action_type(self) -> None:
        if self.grid.rows:
            outcome = self.outcome(row := self.grid.rows[0])
            guess = outcome.answer if outcome else None
            self.push_screen(answer_dialog(self.review.state.target.job, row, guess, self._teach_row))

    def action_accept(self) -> None:
        if snapshot := self.current(*self.grid.rows):
            self._teach({row: guess for row in self.grid.rows if (guess := snapshot[row].answer) is not None})

    def action_rival(self, number: int) -> None:
        if self.grid.rows and (snapshot := self.current(row := self.grid.rows[0])):
            rivals = snapshot.rivals(row)
            self._teach({row: rivals[number]} if number < len(rivals) else {})

    def action_blank(self) -> None:
        self._teach(dict.fromkeys(self.grid.rows, ""))

    def action_undo(self) -> None:
        with self.reported():
            self.update("Undone.") if self.review.undo() else self.say("There is nothing to undo.")

    def action_thresholds(self, success: float, confidence: float) -> None:
        self.review.move_thresholds(success, confidence)
        now = self.review.settings
        self.update(
            f"A row goes to a model from a {now.min_success:.0%} chance."
            if success
            else f"A cell is ok from {now.min_confidence:.0%} confidence."
        )

    def action_spot_check(self) -> None:
        if (snapshot := self.current()) and snapshot.counts["ok"]:
            self.push_screen(SpotChecking(self.review.state.target.job, snapshot, self._teach_row))
        elif snapshot:
            self.say("No row is ok yet.")

    def _teach_row(self, row: int, answer: str) -> None:
        self._teach({row: answer})

    def _teach(self, by_row: dict[int, str]) -> None:
        answers = {self.review.state.target.job.inputs[row]: answer for row, answer in by_row.items()}

        def teach(key: str | None = "y") -> None:
            if key:
                with self.reported():
                    self.review.teach(answers)
                    self.update(f"Learned {display.plural(len(answers), 'example')}.")

        if len(answers) > 1:
            warning = f"This answers {len(answers):,} different inputs as if you had typed each."
            self.push_screen(Choice(warning, y="do it"), teach)
        elif answers:
            teach()
        else:
            self.say("There is no such answer to take.")

    # Looking around

    def action_switch(self) -> None:
        review = self.review
        review.current = (review.current + 1) % len(review.states)
        self.update(f'Now filling "{review.state.target.job.target}".')

    def action_filter(self) -> None:
        only, snapshot = self.listing.only, self.snapshot
        turns = [None, *(each for each in STATUSES if each == only or (snapshot and snapshot.counts[each]))]
        self.look(self.listing._replace(only=turns[(turns.index(only) + 1) % len(turns)]))

    def action_search(self) -> None:
        self.push_screen(
            Question("Show rows that contain (nothing shows all):", value=self.listing.search),
            lambda text: None if text is None else self.look(self.listing._replace(search=text)),
        )

    def action_group(self) -> None:
        self.look(self.listing._replace(grouped=not self.listing.grouped))

    def action_help(self) -> None:
        lines = [f"{self.get_key_display(key):>5}  {key.tooltip}" for key in KEYS if key.tooltip]
        self.push_screen(Choice(*lines))

    # Running

    def action_run_models(self) -> None:
        if not self._running_models and self.current():
            self._running_models, self._cancelled = True, False
            self._run_models()

    def action_cancel(self) -> None:
        self._cancelled = True

    @work(thread=True)
    def _run_models(self) -> None:
        news: list[str] = []
        try:
            with self.reported():
                if self.review.equip(self._consent_to_download, news.append):
                    self.call_later(self.update, "Downloaded.")
                if ran := self.review.run(self._consent_to_run, self._watch):
                    stops = (str(result.stopped) for result in ran if result.stopped)
                    self.call_later(self.update, " ".join([*news, next(stops, "The models are done.")]))
                else:
                    self.call_later(self.say, *news, "No row is waiting for a model.")
        finally:
            self._running_models = False

    def _consent_to_download(self, legs: Sequence[Leg]) -> list[str]:
        facts = [request.facts for request in consent.requests(legs)]
        if self._yes or self._agrees(*facts, y="download it, so that more rows may be filled"):
            self.call_later(self.say, *facts, "Downloading…")
            return []
        return [leg.supplier.name for leg in legs]

    def _consent_to_run(self, plans: Sequence[Plan]) -> consent.Consent:
        plans = estimates.sharing_budget(plans)
        quote = total(estimates.outlook(plan).quote for plan in plans)
        inputs = display.plural(sum(len(plan.first.calls) for plan in plans), "input")
        names = ", ".join(f'"{plan.assessment.job.target}"' for plan in plans if plan.first.calls)
        price = f"{display.dollars(quote.dollars)} and {display.duration(quote.seconds)}"
        opening = [f"Models are to answer {inputs} for {names}: about {price}."]

        def agree(legs: Sequence[Leg]) -> list[str]:
            # The estimate is always shown; after it, only a second try that needs consent asks again.
            facts = [*opening, *(each.facts for each in consent.requests(legs) if opening or not self._yes)]
            opening.clear()
            if facts and not self._agrees(*facts, y="go ahead"):
                raise WranglerError("Not run.", "Press r to see the estimate again.")
            return []

        return agree

    def _watch(self, progress: Progress) -> None:
        if self._cancelled:
            raise WranglerError("Cancelled.", "The answers so far are kept.")
        done = f"{display.bar(progress.done / progress.rows, 12)} {progress.done:,}/{progress.rows:,}"
        name = display.short_name(progress.model)
        self.call_later(self.say, f"{done} {display.dollars(progress.dollars)} {name} (Esc cancels)")

    def _agrees(self, *facts: str, y: str) -> bool:
        """For a thread, which waits for the answer."""
        return bool(self.call_from_thread(self.push_screen_wait, Choice(*facts, y=y)))

    # Saving and leaving

    @work(thread=True)
    def action_save(self, then_quit: bool = False) -> None:
        losses: list[str] = []

        def allow(targets: Sequence[sheets.Filled]) -> None:
            for filled in targets:
                if any(lost := sheets.losses(filled)):
                    emptied, name = display.plural(lost.emptied, "ok cell"), filled.column.target_name
                    losses.append(f'In "{name}", this empties {emptied} and changes {lost.changed:,}.')
            harms = losses + ["This breaks the workbook's signature."] * targets[0].column.grid.is_signed
            must_ask = harms and self.review.destination.in_place and not self._yes
            if must_ask and not self._agrees(*harms, y="write that into the file"):
                raise WranglerError("The file was left as it is.", "Press s to see the changes again.")

        with self._one_save, self.reported():
            self.call_later(self.say, "Saving…")
            notes = self.review.save(allow)
            news = [f"Saved {self.review.destination.path}.", *notes, *losses]
            self.call_later(self.say, *news)
            if self._recipe:
                news.append(self.review.save_recipe(self._recipe))
                self.call_later(self.say, *news)
            if then_quit:
                self.call_later(self.exit, message=plain(*news))

    def action_save_recipe(self) -> None:
        usual = self.review.destination.path.with_name(
            f"{self.review.destination.origin.path.stem}.recipe.json"
        )
        self._write(
            "Save a recipe, which will hold cells, as:", self._recipe or usual, self.review.save_recipe
        )

    def action_export(self) -> None:
        job = self.review.state.job

        def export(path: Path) -> str:
            examples = [Example(*pair) for pair in job.examples.items()]
            sheets.write_examples(path, [*job.sources, job.target], examples)
            return f"Wrote {display.plural(len(examples), 'example')} to {path}, for --examples."

        name = "examples.csv" if len(self.review.states) == 1 else f"examples-{self.review.current + 1}.csv"
        self._write("Export the examples to:", self.review.destination.path.with_name(name), export)

    def _write(self, question: str, usual: Path, write: Callable[[Path], str]) -> None:
        def start(name: str) -> None:
            with self._one_save, self.reported():
                # Path's own method raises for a name such as ~draft.csv.
                self.call_later(self.say, write(Path(os.path.expanduser(name))))  # noqa: PTH111

        def take(name: str | None) -> None:
            if name:
                self.run_worker(partial(start, name), thread=True)

        self.push_screen(Question(question, value=str(usual)), take)

    async def action_quit(self) -> None:
        def leave(key: str | None) -> None:
            if key == "s":
                self.action_save(then_quit=True)
            elif key == "d":
                self.review.discard()
                self.exit()

        if self.review.unsaved:
            self.push_screen(
                Choice("There is unsaved work.", s="save and quit", d="discard it and quit"), leave
            )
        else:
            self.exit()
