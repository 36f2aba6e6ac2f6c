"""Routes' answers as judged by gates that never saw their group, and how far track records carry."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from wrangler.assessor.agreement import Opinion
from wrangler.assessor.assessor import opinion
from wrangler.assessor.track import Track, Variation, untested
from wrangler.lms import evidence
from wrangler.routes.method import Guesses, Numbers, numbers
from wrangler.training.observing import Case, Heard, is_right
from wrangler.training.tables import is_drill

_DEVIATIONS = (0.5, 1.0, 1.5, 2.0, 3.0)


class Judged(NamedTuple):
    """One route's answers in one case, with log-odds from a gate that never saw the case's group."""

    case: int
    heard: Heard
    is_blind: bool
    """As if from a server that gives no log-probabilities."""
    odds: Numbers
    trial_odds: Numbers

    def track(self, variation: Variation) -> Track:
        guesses, truths = self.heard.trial
        given = answered(guesses) > 0
        right = numbers(is_right(guesses.answers, truths))
        return untested(variation).tested(self.trial_odds[given], right[given])

    def opinion(self, variation: Variation) -> Opinion:
        found = opinion(self.heard.kind, self.heard.guesses, self.track(variation), self.odds)
        return found._replace(bought=self.heard.kind == evidence.KIND)


def answered(guesses: Guesses) -> Numbers:
    return numbers([answer is not None for answer in guesses.answers])


def fit_variation(judged: Sequence[Judged], cases: Sequence[Case], weights: Sequence[float]) -> Variation:
    """The one under which the track records best predict the other rows."""
    real = [each for each in judged if not is_drill(cases[each.case].group)] or judged
    signs = [
        (
            2 * numbers(is_right(each.heard.guesses.answers, cases[each.case].truths)) - 1,
            answered(each.heard.guesses),
        )
        for each in real
    ]

    def loss(variation: Variation) -> float:
        return sum(
            weights[each.case]
            * float(np.mean(given * np.logaddexp(0, -sign * each.track(variation).adjust(each.odds))))
            for each, (sign, given) in zip(real, signs, strict=True)
        )

    return min(map(Variation._make, product(_DEVIATIONS, repeat=2)), key=loss)
