"""Check: weigh all the answers that a row has, and say why the best of them is still in doubt."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wrangler.assessor.agreement import BY_ROW, Answers, Flags, Opinion
from wrangler.assessor.assessor import Assessor
from wrangler.assessor.track import Track
from wrangler.routes.method import Evidence, Numbers, numbers
from wrangler.routes.protocol import Route
from wrangler.task import Reason

Rows = NDArray[np.int64]

_GOOD_RECORD = 0.85
_ENOUGH_TESTS = 10


class Reply(NamedTuple):
    """One route's part in the check of some rows."""

    route: Route
    track: Track
    opinion: Opinion
    doubts: NDArray[np.object_]
    advises: bool = False
    evidence: Evidence | None = None
    """Kept only where a forecast will read it."""

    @staticmethod
    def silent(like: Reply, rows: int) -> Reply:
        nothing, never = np.full(rows, None, object), np.zeros(rows, bool)
        odds = np.full(rows, np.nan, np.float32)
        opinion = like.opinion._replace(
            answers=nothing, odds=odds, earned=odds.copy(), hidden=np.zeros_like(odds), held=never
        )
        return like._replace(opinion=opinion, doubts=nothing.copy())

    def put(self, rows: Rows, part: Reply) -> Reply:
        for name in BY_ROW:
            getattr(self.opinion, name)[rows] = getattr(part.opinion, name)
        self.doubts[rows] = part.doubts
        return self

    def select(self, rows: Rows | Flags) -> Reply:
        return self._replace(opinion=self.opinion.select(rows), doubts=self.doubts[rows])


class Verdicts(NamedTuple):
    """For each row, its best answer."""

    answers: Answers
    confidence: Numbers
    """0 where there is no answer."""
    by: Rows
    """Which of `replies` gave it; -1 where none did."""
    replies: Sequence[Reply]

    def route(self, row: int) -> Route | None:
        return self.replies[self.by[row]].route if self.by[row] >= 0 else None

    def doubt(self, row: int) -> Reason | None:
        """The first thing to tell the user of a row that is rejected."""
        heard = [reply for reply in self.replies if not reply.advises]
        if self.by[row] < 0:
            return next((reply.doubts[row] for reply in reversed(heard) if reply.doubts[row]), None)
        best, answer = self.replies[self.by[row]], self.answers[row]
        # Another route speaks only if it has done well, sees something new, and has no other answer in mind.
        telling = [
            reply
            for reply in heard
            if reply.opinion.hidden[row] >= 0.5
            and reply.track.rate > 0.7
            and reply.opinion.answers[row] in (answer, None)
        ]
        agreeing = [reply for reply in heard if reply.opinion.answers[row] == answer]
        agreeing.sort(key=lambda reply: (reply is not best or reply.track.rate <= 0.7, -reply.track.rate))
        for reply in sorted(telling, key=lambda reply: -reply.opinion.hidden[row]) + agreeing:
            if doubt := reply.doubts[row]:
                return Reason._make(doubt)
        for reply in self.replies:
            if reply.opinion.odds[row] > -1 and (other := reply.opinion.answers[row]) != answer:
                return Reason("disagreement", (best.route.name, reply.route.name, other))
        return record(best.route.name, best.track)


def record(name: str, track: Track) -> Reason:
    """What a route's tests say against it."""
    tests, hits = round(track.tests), round(track.hits)
    if hits < _GOOD_RECORD * tests:
        return Reason("poor record", (name, str(hits), str(tests)))
    if tests < _ENOUGH_TESTS:
        return Reason("short record" if tests else "no record", (name, str(tests)))
    return Reason("hard row", (name,))


def weigh(
    replies: Sequence[Reply], rows: int, assessor: Assessor, commonness: Mapping[str, float], advisers: bool
) -> Verdicts:
    """An adviser counts for or against the others' answers; its own is taken only if `advisers`."""
    answers, confidence, by = np.full(rows, None, object), np.zeros(rows, np.float32), np.full(rows, -1)
    if not replies or not rows:
        return Verdicts(answers, confidence, by, replies)
    checked = assessor.check([reply.opinion for reply in replies], commonness)
    best = np.full(rows, -1.0)
    for n, reply in enumerate(replies):
        if reply.advises and not advisers:
            continue
        own, leads = checked[n], ~np.isnan(checked[n])
        for m, other in enumerate(replies):
            if m != n and not (leads | np.isnan(reply.opinion.odds)).all():
                own = np.where(
                    np.isnan(own) & (other.opinion.answers == reply.opinion.answers), checked[m], own
                )
        # Of routes that agree, the credit goes to one that was paid for, or else to the surest.
        rank = np.nan_to_num(own.astype(float), nan=-2) + 1e-10 * leads + 1e-9 * reply.opinion.bought
        wins = rank > best
        best[wins], answers[wins], confidence[wins], by[wins] = (
            rank[wins],
            reply.opinion.answers[wins],
            own[wins],
            n,
        )
    return Verdicts(answers, numbers(confidence), by, replies)
