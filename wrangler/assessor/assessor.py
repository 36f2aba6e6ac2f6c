"""The fitted assessor: a gate for each kind of route, the forecast, and the check."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.agreement import Opinion, backings
from wrangler.assessor.classifier import Classifier
from wrangler.assessor.track import Track, Variation, untested
from wrangler.routes.method import Evidence, Guesses, Numbers, numbers, sigmoid
from wrangler.routes.protocol import HELD, HIDDEN, Skill, Trial

# A model that was never measured may be far weaker or far stronger than any that was. Its size says a
# little, as far as it is within the sizes that were measured.
_DOUBT_OF_UNKNOWN = 4.0
_DOUBT_OF_SIZED = 1.5


class System(NamedTuple):
    name: str
    ability: float
    """Log-odds of a right answer, against the same rows' with the reference model."""
    parameters: float | None


class Gate(NamedTuple):
    """Judges one kind of route by its own evidence."""

    classifier: Classifier
    variation: Variation


@dataclass(frozen=True)
class Assessor:
    systems: list[System]
    gates: Mapping[str, Gate]
    forecaster: Classifier
    weights: Mapping[str, float]
    """The check: what each piece of `agreement`'s evidence adds to an answer's log-odds."""
    seen: Numbers
    """For rows of unseen groups that went to a model: the forecast, the best free chance, the confidence."""

    def odds(self, kind: str, skill: Skill, evidence: Evidence, rows: int) -> Numbers:
        """The log-odds that each answer is right, on a column of which nothing else is known."""
        return self._predict(self.gates[kind].classifier, skill, evidence, rows)

    def forecast(self, skill: Skill, foreseen: Evidence, rows: int) -> Numbers:
        """The same, before the answers are bought."""
        return self._predict(self.forecaster, skill, foreseen, rows)

    def track(self, kind: str, skill: Skill, trial: Trial | None = None) -> Track:
        track = untested(self.gates[kind].variation, skill.doubt)
        if trial is None or not trial.truths:
            return track
        answers = np.array(trial.guesses.answers, object)
        odds = self.odds(kind, skill, trial.guesses.evidence, len(answers))
        given = np.array([answer is not None for answer in trial.guesses.answers])
        return track.tested(odds[given], numbers(answers == np.array(trial.truths, object))[given])

    def opinion(self, kind: str, skill: Skill, track: Track, guesses: Guesses) -> Opinion:
        rows = len(guesses.answers)
        return opinion(kind, guesses, track, self.odds(kind, skill, guesses.evidence, rows))

    def check(self, opinions: Sequence[Opinion], commonness: Mapping[str, float]) -> Numbers:
        """Opinions by rows: the probability that the answer is right. NaN where a surer one gives it too."""
        return check(self.weights, opinions, commonness)

    def passing(self, forecasts: Numbers, leads: Numbers, min_confidence: float) -> tuple[Numbers, Numbers]:
        """For rows so forecast, the chance of an ok answer, and of an ok answer that is right."""
        seen, confidences = _cells(self.seen[0], self.seen[1]), self.seen[2]
        passed, size = confidences >= min_confidence, int(_cells(numbers([1]), numbers([1]))[0]) + 1
        rows = np.bincount(seen, minlength=size) + 1
        ok, right = (
            numbers(np.bincount(seen, share, size) / rows)[_cells(forecasts, leads)]
            for share in (passed, passed * confidences)
        )
        return ok, right

    def prior(self, parameters: float | None) -> Skill:
        """For a model that was never measured."""
        sized = [(math.log(size), ability) for _, ability, size in self.systems if size]
        best = max(system.ability for system in self.systems)
        if not parameters or len(dict(sized)) < 2 or math.log(parameters) > max(sized)[0] + 1:
            return Skill(best, _DOUBT_OF_UNKNOWN, "not calibrated")
        line = np.polyfit([size for size, _ in sized], [ability for _, ability in sized], deg=1)
        return Skill(
            min(float(np.polyval(line, math.log(parameters))), best), _DOUBT_OF_SIZED, "not calibrated"
        )

    def _predict(self, classifier: Classifier, skill: Skill, evidence: Evidence, rows: int) -> Numbers:
        """Trees cannot extrapolate, so ability past the range that they saw is added to the log-odds."""
        known = [0.0, *(system.ability for system in self.systems)]
        within = min(max(skill.ability, min(known)), max(known))
        return classifier.log_odds({**evidence, "ability": within}, rows) + np.float32(skill.ability - within)


def opinion(kind: str, guesses: Guesses, track: Track, odds: Numbers) -> Opinion:
    rows = len(guesses.answers)
    given = np.fromiter((answer is not None for answer in guesses.answers), bool, rows)
    hidden, held = (numbers(given * np.nan_to_num(guesses.evidence.get(name, 0))) for name in (HIDDEN, HELD))
    adjusted = np.where(given, track.adjust(odds), np.float32("nan"))
    return Opinion(
        kind, np.array(guesses.answers, object), adjusted, adjusted - odds, hidden, held > 0, track.rate
    )


def check(
    weights: Mapping[str, float], opinions: Sequence[Opinion], commonness: Mapping[str, float]
) -> Numbers:
    confidences = []
    for leads, evidence, ceiling in backings(opinions, commonness):
        odds = sum(weights.get(name, 0.0) * values for name, values in evidence.items())
        confidences.append(np.where(leads, sigmoid(np.minimum(odds, ceiling)), np.float32("nan")))
    return numbers(confidences)


def _cells(forecasts: Numbers, leads: Numbers) -> NDArray[np.int64]:
    return np.asarray(np.minimum(forecasts * 10, 9).astype(int) * 3 + np.digitize(leads, [0.35, 0.7]))
