"""A user's work on a table's targets: teaching, running and saving."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from wrangler import sheets
from wrangler.assessor.store import load_assessor
from wrangler.costs import Budget
from wrangler.engine import flow
from wrangler.engine.consent import Consent
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import Recipe
from wrangler.engine.run import Result, Watcher, fill
from wrangler.engine.settings import Settings
from wrangler.review.state.drafts import Drafts
from wrangler.review.state.target import TargetState
from wrangler.routes.ladder import Ladder
from wrangler.targets import Target
from wrangler.task import Input


class _Step(NamedTuple):
    """What an undo goes back to."""

    target: int
    typed: Mapping[Input, str]


class Review:
    """The targets share the thresholds, one budget for all their runs, and one file."""

    def __init__(
        self, targets: Sequence[Target], ladder: Ladder, settings: Settings, destination: sheets.Destination
    ) -> None:
        self.settings, self.destination, self.budget = settings, destination, Budget(settings.budget)
        self._ladder, self._changing = ladder, threading.RLock()
        assessor, file = load_assessor(), str(destination.origin.path.resolve())
        rungs = ladder.rungs(assessor)
        self.states = [TargetState.opened(each.proven(ladder.models), rungs, assessor) for each in targets]
        self.current = 0
        self._drafts = [Drafts(file, *each.column.source_names, each.column.target_name) for each in targets]
        self._saved = self._work
        self._history: list[_Step] = []
        for n, (target, drafts) in enumerate(zip(targets, self._drafts, strict=True)):
            if typed := {cells: text for cells, text in drafts.read().items() if cells in target.job.copies}:
                self._history.append(_Step(n, {}))
                self.states[n] = replace(self.states[n], typed=typed)
        self.restored = sum(len(state.typed) for state in self.states)
        """The number of answers that were typed before, and never saved."""

    @property
    def state(self) -> TargetState:
        return self.states[self.current]

    @property
    def settings_left(self) -> Settings:
        """With what remains of the budget."""
        cap = self.settings.budget
        return replace(self.settings, budget=cap and max(0.0, cap - self.budget.spent))

    @property
    def unsaved(self) -> bool:
        return self._work != self._saved

    def teach(self, answers: Mapping[Input, str]) -> None:
        before = self.state.typed
        if (typed := {**before, **answers}) != before:
            self._retype(self.current, typed)
            self._history.append(_Step(self.current, before))

    def undo(self) -> bool:
        """Also goes to the target of the answer that it takes back."""
        if not self._history:
            return False
        self._retype(*self._history[-1])
        self.current = self._history.pop().target
        return True

    def move_thresholds(self, success: float, confidence: float) -> None:
        def moved(threshold: float, step: float) -> float:
            return round(min(max(threshold + step, 0), 1), 4)

        now = self.settings
        self.settings = replace(
            now,
            min_success=moved(now.min_success, success),
            min_confidence=moved(now.min_confidence, confidence),
        )

    def equip(self, consent: Consent, warn: Callable[[str], None]) -> bool:
        """Offer the downloads that would help a free route. True if one was made."""
        rounds = count()

        def make() -> list[Plan]:
            if next(rounds):
                with self._changing:
                    self.states = [replace(state) for state in self.states]
            return [state.snapshot(self.settings_left).plan for state in self.states]

        flow.equipped(make, consent, warn)
        return next(rounds) > 1

    def run(self, consent_to: Callable[[Sequence[Plan]], Consent], watch: Watcher) -> list[Result]:
        """Run the models for every target. There are no results if no row needs one."""
        states = list(self.states)
        plans = [state.snapshot(self.settings_left).plan for state in states]
        if not any(plan.first.calls for plan in plans):
            return []
        results = fill(plans, consent_to(plans), watch, self.budget)
        for n, (state, plan, result) in enumerate(zip(states, plans, results, strict=True)):
            if plan.first.calls:
                # The user may have typed meanwhile.
                with self._changing:
                    self.states[n] = replace(self.states[n], runs=state.after(plan, result))
        return results

    def save(self, allow: Callable[[Sequence[sheets.Filled]], None]) -> list[str]:
        """`allow` is shown what will be written, and may raise. Returns what the user should know."""
        with self._changing:
            states, settings, work = list(self.states), self.settings_left, self._work
        filled = [state.target.filled(state.snapshot(settings).final())[0] for state in states]
        allow(filled)
        messages = sheets.write(filled, self.destination).messages
        with self._changing:
            self._saved = work
            if not self.unsaved:
                self.discard()
        return messages

    def save_recipe(self, path: Path) -> str:
        """Returns what the user should know."""
        from wrangler.storage.recipes import HOLDS_CELLS, write_recipe

        columns, settings = [], self.settings_left
        for state in list(self.states):
            state.job.require_teaching()
            snapshot = state.snapshot(settings)
            columns.append(flow.recipe_of(snapshot.plan, snapshot.distinct))
        write_recipe(Recipe(tuple(columns), tuple(self._ladder.names), replace(settings, budget=None)), path)
        return f"Saved the recipe {path}. {HOLDS_CELLS}"

    def discard(self) -> None:
        for drafts in self._drafts:
            drafts.write({})

    @property
    def _work(self) -> object:
        """Equal for as long as a save would write the same."""
        return [(each.typed, each.runs and each.runs.answered) for each in self.states], self.settings

    def _retype(self, target: int, typed: Mapping[Input, str]) -> None:
        with self._changing:
            self._drafts[target].write(typed)
            self.states[target] = replace(self.states[target], typed=typed)
