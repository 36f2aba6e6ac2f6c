"""The gate: the one place where a confidence and the thresholds become a status."""

from collections.abc import Sequence
from itertools import repeat
from typing import cast

import numpy as np
from numpy.typing import NDArray

from wrangler.engine.check import Verdicts
from wrangler.engine.settings import Settings
from wrangler.task import Answered, Input, Outcome, Reason, Status

REPEATED = "repeated"


def passed(verdicts: Verdicts, inputs: Sequence[Input], settings: Settings) -> list[Outcome | None]:
    """An outcome for each row whose free answer is ok, and None for the others."""
    outcomes = np.full(len(inputs), None, object)
    is_ok = verdicts.confidence >= settings.free_gate
    for n, (route, *_) in enumerate(verdicts.replies):
        if not len(rows := np.flatnonzero(is_ok & (verdicts.by == n))):
            continue
        own = inputs if len(rows) == len(inputs) else [inputs[row] for row in rows.tolist()]
        answers, chances = verdicts.answers[rows].tolist(), verdicts.confidence[rows].tolist()
        like = Outcome("ok", route=route.name, shots=route.shots)
        reasons = route.explain(own, answers)
        outcomes[rows] = _many(like, value=answers, reason=reasons, confidence=chances, predicted=chances)
    return cast(list[Outcome | None], outcomes.tolist())


def _many(like: Outcome, **columns: Sequence[object]) -> NDArray[np.object_]:
    """Outcomes that differ in some fields. Calling the class for each would take three times as long."""
    fields = (columns.get(name) or repeat(value) for name, value in like._asdict().items())
    return np.fromiter(map(tuple.__new__, repeat(Outcome), zip(*fields, strict=False)), object)


def candidate(verdicts: Verdicts, row: int) -> Outcome:
    """A row's best answer, before the gate."""
    if not (route := verdicts.route(row)):
        return Outcome("rejected")
    chance = float(verdicts.confidence[row])
    return Outcome("unsure", verdicts.answers[row], None, chance, chance, route.name, route.shots)


def judged(verdicts: Verdicts, row: int, cells: Input, predicted: float, settings: Settings) -> Outcome:
    """What becomes of a row that a model was asked about."""
    best = candidate(verdicts, row)._replace(predicted=predicted)
    route = verdicts.route(row)
    if not route or best.value is None or (best.confidence or 0) < settings.min_confidence:
        return doubted(best, verdicts.doubt(row) or Reason("no method"), settings)
    if not settings.reject and predicted < settings.min_success:
        return doubted(best, Reason("unlikely"), settings)
    return best._replace(status="ok", reason=route.explain([cells], [best.value])[0])


def repeated(known: Answered, now: Outcome | None) -> Outcome:
    """An answer from the past. Where a free route gives it again, that route's account of it is kept."""
    if now and now.status == "ok" and now.value == known.value:
        return now
    reason = Reason(REPEATED, (known.route,))
    return Outcome("ok", known.value, reason, known.confidence, known.confidence, known.route, 0)


def doubted(outcome: Outcome, reason: Reason, settings: Settings) -> Outcome:
    """What becomes of an answer that is under a threshold, or of a row that has none."""
    if outcome.value is not None and not settings.reject:
        return outcome._replace(status="unsure", reason=reason)
    return outcome._replace(status="rejected", value=None, reason=reason, guess=outcome.value)


def foreseen_status(outcome: Outcome, settings: Settings) -> Status:
    """For a preview's data, in which a row that waits for a model has the status of its first gate."""
    if outcome.status != "waiting":
        return outcome.status
    return "ok" if (outcome.predicted or 0) >= settings.min_success or settings.reject else "unsure"
