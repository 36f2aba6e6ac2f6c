"""Weighs the signs of a row's candidates: as on most columns at first, then as the typed rows show."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.candidates import SIGNS, UNUSED, Candidates
from wrangler.learners.lists.grams import Floats, Indexes

PRIORS = Path(__file__).with_name("priors.jsonl")
_NUMBERS_MUST_AGREE = -6.0


class Belief(NamedTuple):
    """A normal distribution over the weights of `SIGNS`."""

    mean: Floats
    covariance: Floats


class Prior(NamedTuple):
    """How the weights vary between columns."""

    slopes: Floats
    """A column's traits by `SIGNS`."""
    covariance: Floats

    def given(self, traits: Floats) -> Belief:
        mean, clash = traits @ self.slopes, SIGNS.index("numbers_clash")
        # Depot 21 is not Depot 12 until typed rows say so. Too few public columns show this to learn it.
        mean[clash] = min(mean[clash], _NUMBERS_MUST_AGREE)
        return Belief(mean, self.covariance)


@cache
def shipped() -> dict[str, Prior]:
    lines = [json.loads(line) for line in PRIORS.read_bytes().splitlines()]
    stored = {(line["prior"], line["sign"]): line for line in lines}
    return {
        name: Prior(*(np.array([stored[name, sign][part] for sign in SIGNS]).T for part in Prior._fields))
        for name in {name for name, _ in stored}
    }


def chances(candidates: Candidates, weights: Floats) -> Floats:
    scores = np.where(candidates.labels == UNUSED, -np.inf, candidates.signs @ weights)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def adapt(belief: Belief, candidates: Candidates, places: Indexes, counts: Floats) -> Belief:
    """Laplace's approximation, by Newton's method, once each row is known to have the label at its place."""
    precision, rows, signs = np.linalg.inv(belief.covariance), np.arange(len(places)), candidates.signs

    def cost(weights: Floats) -> tuple[float, Floats]:
        shares, gap = chances(candidates, weights), weights - belief.mean
        return float(gap @ precision @ gap / 2 - counts @ np.log(shares[rows, places] + 1e-300)), shares

    weights = belief.mean
    now, shares = cost(weights)
    while True:
        expected = (shares[:, None] @ signs)[:, 0]
        spread = ((signs - expected[:, None]) * np.sqrt(shares * counts[:, None])[..., None]).reshape(
            -1, len(SIGNS)
        )
        curvature = precision + spread.T @ spread
        slope = counts @ (signs[rows, places] - expected) - precision @ (weights - belief.mean)
        step = np.linalg.solve(curvature, slope)
        if not step @ slope > 0.01:
            return Belief(weights, np.linalg.inv(curvature))
        while (trial := cost(weights + step))[0] > now:
            step /= 2
        weights, (now, shares) = weights + step, trial
