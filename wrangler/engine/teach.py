"""Teach: the free routes are fitted again on a model's answers, and take over the rows that they earn."""

from collections.abc import Sequence

import numpy as np

from wrangler.engine.check import Reply, Verdicts
from wrangler.engine.fit import Fit
from wrangler.engine.job import EARLIER
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.routes.method import numbers
from wrangler.task import Answered, Example, Input, scatter

FEWEST_TO_TEACH = 8
MOST_TO_TEACH = 3000
# The pupil's answers are tested in these bands of its own confidence.
_BANDS = (0.0, 0.8, 0.9, 0.95, 0.98)


class Pupil:
    """Its answers are never weighed with its teacher's, since agreeing with that proves nothing."""

    def __init__(self, base: Fit, answered: Sequence[Answered]) -> None:
        """`answered` has the teacher's doubtful answers too: they teach nothing, and test the pupil."""
        ordered = sorted(answered, key=lambda each: (scatter(each.input), each))[:MOST_TO_TEACH]
        passed = [each for each in ordered if each.confidence >= MIN_CONFIDENCE]
        doubtful = [each for each in ordered if each.confidence < MIN_CONFIDENCE]
        taught = tuple(Example(each.input, each.value) for each in passed)
        rungs = [rung for rung in base.rungs if rung.is_free and not rung.advises]
        self.fit = Fit(base.task._replace(taught=taught), rungs, base.assessor)
        self.teachers = sorted({each.route for each in passed})
        tests = [self._left_out(len(passed)), self.fit.verdicts([each.input for each in doubtful])]
        own = np.concatenate([test.confidence for test in tests])
        answers = np.concatenate([test.answers for test in tests])
        agreed = answers == np.array([each.value for each in passed + doubtful], object)
        teacher = numbers([each.confidence for each in passed + doubtful])
        self._ceilings = numbers(
            [
                min((agreed[band].sum() + 0.5) / (band.sum() + 1), teacher[band].mean()) if band.any() else 0
                for band in (own >= low for low in _BANDS)
            ]
        )
        # A surer answer is never worse than a less sure one.
        self._ceilings = np.maximum.accumulate(self._ceilings)

    def verdicts(self, inputs: Sequence[Input]) -> Verdicts:
        """No surer than it agreed with its teacher, nor than the teacher was, on rows like these."""
        found = self.fit.verdicts(inputs)
        ceilings = self._ceilings[np.digitize(found.confidence, _BANDS) - 1]
        return found._replace(confidence=np.minimum(found.confidence, ceilings))

    def _left_out(self, taught: int) -> Verdicts:
        """Its verdicts on the taught rows, each made without that row."""
        rows = np.arange(taught) + len(self.fit.task.examples)
        replies: list[Reply] = [
            self.fit.reply(each.route, each.track, each.trial.guesses).select(rows)
            for each in self.fit.free()
        ]
        return self.fit.weigh(replies, taught)


def pupil_of(base: Fit, answered: Sequence[Answered]) -> Pupil | None:
    """None where there is too little to learn from, or no free route to learn it."""
    free = {rung.name for rung in base.rungs if rung.is_free and not rung.advises}
    typed = {example.input for example in base.task.examples}
    # A cell of an earlier output may be a free route's own answer, which would only flatter it.
    lessons = [each for each in answered if each.route not in {*free, EARLIER} and each.input not in typed]
    passed = sum(each.confidence >= MIN_CONFIDENCE for each in lessons)
    return Pupil(base, lessons) if free and passed >= FEWEST_TO_TEACH else None
