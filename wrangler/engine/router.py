"""Probabilities and costs in, a route for each row out. Pure functions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Numbers

Choices = NDArray[np.int64]
"""For each row, a route's position or one of these."""
NO_CALL = -1
OVER_BUDGET = -2

# More likely than not is enough to try the cheap route first, because a doubtful answer gets a second try.
LIKELY = 0.5
# A difference this small is under what the assessor can tell, and not worth paying for.
_SLACK = 0.02
_HALVINGS = 50


class Offers(NamedTuple):
    chances: Numbers
    """Rows by routes. NaN where the route is not open to the row."""
    costs: Numbers
    models: NDArray[np.int64]
    """For each route, which model it calls."""


def choose(offers: Offers, floor: Numbers, likely: float | NDArray[np.float64] = LIKELY) -> Choices:
    """The cheapest likely route, or else the most promising; no call where none reaches the row's `floor`."""
    chances = np.where(offers.chances >= floor[:, None], offers.chances, -np.inf)
    if not chances.size:
        return np.full(len(floor), NO_CALL)
    for model in np.unique(offers.models):
        own = chances[:, offers.models == model]
        chances[:, offers.models == model] = np.where(
            own >= own.max(axis=1, keepdims=True) - _SLACK, own, -np.inf
        )
    best = chances.max(axis=1)
    good_enough = chances >= np.minimum(likely, best - _SLACK)[:, None]
    cheapest = np.where(good_enough, offers.costs, np.inf).argmin(axis=1)
    return np.where(np.isfinite(best), cheapest, NO_CALL)


def fit_budget(choices: Choices, gains: Numbers, dollars: Numbers, cap: float) -> Choices:
    """Step rows down to cheaper routes, or to none, keeping the calls that gain the most for a dollar.

    `gains` are expected right cells, NaN where a route is closed; both it and `dollars` are rows by routes.
    """
    rows = np.arange(len(choices))
    # The last column stands for no call, so that a choice of -1 indexes it.
    prices = np.pad(dollars.astype(float), ((0, 0), (0, 1)))
    wanted = prices[rows, choices]
    if wanted.sum() <= cap:
        return choices
    worth = np.pad(np.nan_to_num(gains.astype(float), nan=-np.inf), ((0, 0), (0, 1)))
    worth[prices > wanted[:, None]] = -np.inf

    def buy(cells_per_dollar: float) -> Choices:
        return np.where(wanted > 0, (worth - cells_per_dollar * prices).argmax(axis=1), choices)

    low, high = 1e-6, 1e15
    for _ in range(_HALVINGS):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if prices[rows, buy(middle)].sum() <= cap else (middle, high)
    # Rows that are alike all step down at the same rate, so those of them that still fit step back up.
    fewer, more = buy(high), buy(low)
    left = cap - prices[rows, fewer].sum()
    bought = np.where(np.cumsum(prices[rows, more] - prices[rows, fewer]) <= left, more, fewer)
    return np.where(bought == dollars.shape[1], OVER_BUDGET, bought)
