"""The fitted assessor: three learners, and the abilities of the models that it knows."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.features import Features, Numbers, RuleView, before_call, numbers, rule_features
from wrangler.assessor.learner import Learner, Table, fit_learner, sigmoid
from wrangler.assessor.signs import Replies, after_call
from wrangler.lms.model import Prompt
from wrangler.rules import EVIDENCE, Guesses
from wrangler.task import Input

DIRECTIONS = {
    **dict.fromkeys(["examples imitate", "rule imitates", "rule imitates last", "rule repeats an output"], 1),
    **dict.fromkeys(["ability", "shots", "instructed", "rule chance", "inputs alike", "outputs alike"], 1),
    **dict.fromkeys(["shape likeness", "mean shape likeness", "same shape", "text likeness"], 1),
    **dict.fromkeys(["log-probability", "weakest token", "agrees with earlier", "rule for"], 1),
    **dict.fromkeys(["forecast", "answer imitates"], 1),
    **dict.fromkeys(["trial passed", "last trial passed", "trial log-probability"], 1),
    **dict.fromkeys(["answer's shape likeness", "answer's layout likeness"], 1),
    **dict.fromkeys(["derivations vary", "rule's manner is new", "answer's manner is new"], -1),
    **dict.fromkeys(["mean new_digits", "rule's new_digits", "rule against", "trial failed"], -1),
}
"""Whether more of a feature can only help (1) or only hurt (-1), which few groups would teach badly."""

# Trees cannot extrapolate, so ability past the training range is added to the log-odds. The check takes
# half of it: its other features already show much of what a strong model does better.
_BEYOND_IN_CHECK = 0.5
_ABILITIES = [step / 20 for step in range(-120, 121)]
_PRIOR_SPREAD = 2.0
_CAUTION = 0.5


class System(NamedTuple):
    name: str
    ability: float
    """Log-odds of a right answer, against the same rows' with the reference model."""
    parameters: float | None


class Training(NamedTuple):
    rules: Table
    forecasts: Table
    checks: Table
    systems: list[System]


@dataclass(frozen=True)
class Assessor:
    systems: list[System]
    rule_learner: Learner
    forecast_learner: Learner
    check_learner: Learner
    tested: Numbers
    """The forecasts and, beneath them, the confidences of answers that were judged as on a new column."""

    def rule_chances(self, guesses: Guesses) -> Numbers:
        """For each row, the probability that the rule's answer is right."""
        return rule_chances(self.rule_learner, guesses)

    def forecast(self, features: Features, rows: int, ability: float) -> Numbers:
        """From `before_call` features, the probability that a model of this ability will be right."""
        within, beyond = self._split(ability)
        return sigmoid(self.forecast_learner.log_odds(features | {"ability": within}, rows) + beyond)

    def check(
        self, prompt: Prompt, inputs: Sequence[Input], rule: RuleView, replies: Replies, ability: float
    ) -> Numbers:
        """The probability that each answer is right."""
        within, beyond = self._split(ability)
        features = before_call(prompt, inputs, rule)
        features |= {"forecast": self.forecast(features, len(inputs), within), "ability": within}
        odds = self.check_learner.log_odds(features | after_call(prompt, inputs, rule, replies), len(inputs))
        return sigmoid(odds + _BEYOND_IN_CHECK * beyond) * numbers(
            [answer.text is not None for answer in replies.answers]
        )

    def passing(self, forecasts: Numbers, min_confidence: float) -> tuple[Numbers, Numbers]:
        """For rows so forecast, the chance of an ok answer, and of an ok answer that is right."""
        seen, confidences = self.tested
        tenths, passed = np.minimum(seen * 10, 9).astype(int), confidences >= min_confidence
        rows = np.maximum(np.bincount(tenths, minlength=10), 1)
        wanted = np.minimum(forecasts * 10, 9).astype(int)
        ok, right = (
            numbers(np.bincount(tenths, share, 10) / rows)[wanted] for share in (passed, passed * confidences)
        )
        return ok, right

    def prior(self, parameters: float | None) -> float:
        """A cautious ability for a model that was never measured: a little under what its size suggests."""
        sized = [
            (math.log(system.parameters), system.ability) for system in self.systems if system.parameters
        ]
        abilities = [system.ability for system in self.systems]
        if not parameters or len({size for size, _ in sized}) < 2:
            return max(abilities) - 2 * _CAUTION
        line = np.polyfit([size for size, _ in sized], [ability for _, ability in sized], deg=1)
        return min(float(np.polyval(line, math.log(parameters))), max(abilities)) - _CAUTION

    def place(self, features: Features, right: NDArray[np.bool_], parameters: float | None) -> float:
        """The ability under which as many of these rows are expected to be right as were."""
        prior = self.prior(parameters)

        def surplus(ability: float) -> float:
            expected = self.forecast(features, len(right), ability).sum()
            # The prior keeps a clean sweep from meaning an endless ability.
            return float(expected - right.sum() + (ability - prior) / _PRIOR_SPREAD**2)

        return _ABILITIES[bisect_left(_ABILITIES, 0.0, hi=len(_ABILITIES) - 1, key=surplus)]

    def _split(self, ability: float) -> tuple[float, float]:
        known = [system.ability for system in self.systems]
        within = min(max(ability, min(known)), max(known))
        return within, ability - within


def fit_assessor(training: Training) -> Assessor:
    check = fit_learner(training.checks, DIRECTIONS)
    tested = training.checks.select(~np.isnan(training.checks.unseen))
    return Assessor(
        training.systems,
        fit_learner(training.rules, EVIDENCE),
        fit_learner(training.forecasts, DIRECTIONS),
        check,
        np.stack([tested.column("forecast"), sigmoid(check.calibrated(tested.unseen))]),
    )


def rule_chances(learner: Learner, guesses: Guesses) -> Numbers:
    answered = numbers([answer is not None for answer in guesses.answers])
    return answered * sigmoid(learner.log_odds(rule_features(guesses.evidence, guesses.kind), len(answered)))
