"""The check's evidence: how the answers that a row has bear each other out.

What an agreement is worth is fitted for each pair of kinds of route, so it counts only as far as those two
fail differently.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.routes.method import Numbers, logit, numbers
from wrangler.task import Task

Answers = NDArray[np.object_]
Flags = NDArray[np.bool_]

# A held answer is no likelier than this on its own route's word.
_HELD = 0.8
_MOST_WEIGHT = 3.0
_GOOD_RECORD, _PLAINLY_HIDDEN = 0.8, 0.75
_SURE_ODDS = 2.2
# Past these log-odds a gate's word may count for more or less than below them.
_HIGH_ODDS = 1.5
EARNED = "odds earned by a bought route"
ASKED = "a bought route was asked"

BY_ROW = ("answers", "odds", "earned", "hidden", "held")
"""The fields of an opinion that have a value for each row."""


class Opinion(NamedTuple):
    """One route's answers to some rows."""

    kind: str
    answers: Answers
    odds: Numbers
    """By its gate and its track record. NaN where it has no answer."""
    earned: Numbers
    """The track record's part of that."""
    hidden: Numbers
    """How plainly it sees a case that no example shows, from 0 to 1."""
    held: Flags
    rate: float
    """Its track record as a plain share."""
    bought: bool = False

    def select(self, rows: NDArray[np.int64] | Flags) -> Opinion:
        return self._replace(**{name: getattr(self, name)[rows] for name in BY_ROW})


class Backing(NamedTuple):
    """For one opinion, on each row."""

    leads: Flags
    """Where no surer opinion gives the same answer."""
    evidence: dict[str, Numbers]
    ceiling: Numbers


def commonness_of(task: Task) -> dict[str, float]:
    """How often a blind guess would hit each answer, which makes agreeing on it cheap."""
    outputs = Counter(pair.output for pair in task.examples + task.taught)
    found = {choice: 1 / len(task.choices) for choice in task.choices}
    return found | {
        text: max(found.get(text, 0), count / (outputs.total() + 1)) for text, count in outputs.items()
    }


def backings(opinions: Sequence[Opinion], commonness: Mapping[str, float]) -> list[Backing]:
    opinions = [_heeding(own, opinions) for own in opinions]
    return [_backing(n, opinions, commonness) for n in range(len(opinions))]


def _heeding(own: Opinion, opinions: Sequence[Opinion]) -> Opinion:
    """A free route may not settle a row that another, with a good record, doubts as unlike the examples."""
    held = own.held
    for other in opinions:
        if other is not own and not own.bought and other.rate >= _GOOD_RECORD:
            is_sure = (other.odds >= _SURE_ODDS) & (other.answers == own.answers)
            held = held | ((other.hidden >= _PLAINLY_HIDDEN) & ~is_sure)
    return own._replace(held=held)


def _backing(n: int, opinions: Sequence[Opinion], commonness: Mapping[str, float]) -> Backing:
    own = opinions[n]
    leads = ~np.isnan(own.odds)
    others = [
        (m, other, ~np.isnan(other.odds) & (other.answers == own.answers))
        for m, other in enumerate(opinions)
        if m != n and not np.isnan(other.odds).all()
    ]
    behind = [(own, leads.copy()), *((other, agrees) for _, other, agrees in others)]
    # That a row is unlike the examples holds for every answer to it, as far as who saw it can be believed.
    hidden = np.max([each.hidden * np.float32(each.rate) for each, _ in behind], axis=0)
    evidence: defaultdict[str, Numbers] = defaultdict(lambda: np.zeros(len(leads), np.float32))
    evidence[own.kind] += 1
    evidence[f"{own.kind} odds"] += (by_gate := np.nan_to_num(own.odds - own.earned))
    evidence[f"{own.kind} is sure"] += np.maximum(by_gate - _HIGH_ODDS, 0)
    if asked := [~np.isnan(each.odds) for each, _ in behind if each.bought]:
        evidence[ASKED] += np.any(asked, axis=0)
    evidence[EARNED if own.bought else "odds earned"] += np.nan_to_num(own.earned)
    evidence[f"{own.kind} on a hidden case"] += hidden
    rare = 1 - numbers([commonness.get(answer, 0) for answer in own.answers.tolist()] if others else 0)
    for m, other, agrees in others:
        leads &= ~(agrees & (other.odds > own.odds if m > n else other.odds >= own.odds))
        odds = np.nan_to_num(other.odds)
        # A held answer does not stand in the way of a model.
        weight = np.logaddexp(0, np.where(other.held & own.bought, np.minimum(odds, 0), odds))
        pair, differs = " and ".join(sorted([own.kind, other.kind])), ~np.isnan(other.odds) & ~agrees
        evidence[f"{pair} agree"] += agrees * rare
        evidence[f"{pair} agree surely"] += agrees * rare * np.minimum(weight, _MOST_WEIGHT)
        evidence["agree on a hidden case"] += agrees * rare * hidden
        evidence[f"{other.kind} differs"] += differs
        evidence[f"{other.kind} differs surely"] += differs * weight
    return Backing(leads, dict(evidence), _ceiling(behind))


def _ceiling(behind: Sequence[tuple[Opinion, Flags]]) -> Numbers:
    """A held answer is as sure as the best record among its backers of the other sort, free or bought."""
    ceiling = np.ones(len(behind[0][1]), np.float32)
    for held, holds in behind:
        if (holds := holds & held.held).any():
            vouched = [
                each.rate * (agrees & ~each.held) for each, agrees in behind if each.bought != held.bought
            ]
            best = np.max([np.full(len(holds), _HELD), *vouched], axis=0)
            ceiling = np.where(holds, np.minimum(ceiling, best), ceiling)
    return logit(ceiling)
