"""What the user has typed and paid for so far."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from wrangler import rules
from wrangler.assessment import Assessment
from wrangler.assessor.store import load_assessor
from wrangler.fill import Consent, Result, Watcher, fill
from wrangler.job import Job
from wrangler.lms.ladder import Ladder
from wrangler.settings import Settings
from wrangler.sitting.drafts import Drafts
from wrangler.sitting.survey import Survey
from wrangler.task import Input, Outcome


class Lesson:
    """The job under one set of examples. It never changes, so any thread may work on it."""

    def __init__(self, job: Job, ladder: Ladder) -> None:
        self.job, self._ladder = job, ladder

    @cached_property
    def rule(self) -> rules.Rule | None:
        return rules.learn(self.job.task.examples, self.job.task.inputs)

    @cached_property
    def assessment(self) -> Assessment:
        return self.assess(self.job)

    def assess(self, job: Job) -> Assessment:
        # With nothing taught, a model has nothing to go on.
        ladder = self._ladder if job.is_taught else Ladder(self._ladder.rules, [])
        return Assessment(job.task, ladder, load_assessor(), self.rule)


class Sitting:
    def __init__(self, job: Job, ladder: Ladder, settings: Settings, drafts: Drafts) -> None:
        self.settings = settings
        self.spent = 0.0
        self._job, self._ladder, self._drafts = job, ladder, drafts
        self._earned: dict[Input, Outcome] = {}
        self.restored = {cells: answer for cells, answer in drafts.read().items() if cells in job.copies}
        """Answers that were typed before, and never saved."""
        self._history: list[dict[Input, str]] = [{}, self.restored] if self.restored else [{}]
        self._saved: tuple[object, ...] = ({}, self._earned, settings)
        self.lesson = Lesson(job.taught(self._history[-1]), ladder)

    @property
    def work(self) -> tuple[object, ...]:
        """Equal for as long as a save would write the same."""
        return self._history[-1], self._earned, self.settings

    @property
    def unsaved(self) -> bool:
        return self.work != self._saved

    def teach(self, answers: Mapping[Input, str]) -> None:
        self._history.append({**self._history[-1], **answers})
        self._relearn()

    def undo(self) -> bool:
        if len(self._history) == 1:
            return False
        self._history.pop()
        self._relearn()
        return True

    def move_gates(self, success: float = 0, confidence: float = 0) -> None:
        def moved(gate: float, step: float) -> float:
            return round(min(max(gate + step, 0), 1), 4)

        gates = moved(self.settings.min_success, success), moved(self.settings.min_confidence, confidence)
        self.settings = replace(self.settings, min_success=gates[0], min_confidence=gates[1])

    def glance(self, rows: Sequence[int]) -> dict[int, Outcome]:
        """A few rows at once, while the survey of a long column takes its time."""
        lesson = self.lesson
        part = lesson.job.part(rows)
        return dict(
            zip(rows, Survey(part, lesson.assess(part), self._left(), self._earned).rows, strict=True)
        )

    def survey(self) -> Survey:
        lesson = self.lesson
        return Survey(lesson.job, lesson.assessment, self._left(), self._earned)

    def run(self, consent: Consent, watch: Watcher) -> Result:
        survey = self.survey()
        result = fill(survey.plan, consent, watch)
        self.spent += result.dollars
        inputs = survey.job.task.inputs
        self._earned = self._earned | {inputs[n]: result.outcomes[n] for n in result.tries}
        return result

    def saved(self, work: tuple[object, ...]) -> None:
        """Note that a file now holds `work`."""
        self._saved = work
        if not self.unsaved:
            self.discard()

    def discard(self) -> None:
        self._drafts.write({})

    def _relearn(self) -> None:
        self._drafts.write(self._history[-1])
        self.lesson = Lesson(self._job.taught(self._history[-1]), self._ladder)

    def _left(self) -> Settings:
        """One budget covers all the runs of a sitting."""
        cap = self.settings.budget
        return self.settings if cap is None else replace(self.settings, budget=max(0.0, cap - self.spent))
