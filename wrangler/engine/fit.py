"""Fit: every rung of the ladder on one task, and each free route's track record on the typed rows."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from wrangler.assessor.agreement import commonness_of
from wrangler.assessor.assessor import Assessor
from wrangler.assessor.track import Track
from wrangler.costs import Budget, Quote
from wrangler.engine.allowed import Allowed
from wrangler.engine.check import Reply, Verdicts, weigh
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.routes.method import Guesses
from wrangler.routes.protocol import Meter, Route, Rung, Trial
from wrangler.task import Input, Reason, Task

# Time counts as money at this rate, so that local and hosted routes compare.
DOLLARS_PER_HOUR = 1.0
# For ranking only: a model with no known price is taken to be dear.
_DOLLARS_PER_UNPRICED_TOKEN = 1e-5
# A less thorough setting can only lose accuracy, so it has to cost at most this share of the last.
_WORTHWHILE = 0.8
_PRICED_ROWS = 200
# A row that is this sure is shown to no further free route, which keeps plain columns quick.
SURE = 0.97
_LONG_SAMPLE = 1000
_SHAKEN = 0.8


class Tested(NamedTuple):
    route: Route
    trial: Trial
    track: Track
    advises: bool


class Price(NamedTuple):
    """For one row."""

    quote: Quote
    """Of as many rows as `rows`."""
    rows: int
    cost: float
    """In dollars, with time and a share of the trial counted in."""

    @property
    def dollars(self) -> float | None:
        return self.quote.dollars and self.quote.dollars / self.rows

    def of(self, rows: int) -> Quote:
        return self.quote.times(rows / self.rows)


class Fit:
    """What it says of a row depends on the task alone. A rung is fitted when a row first needs it."""

    def __init__(self, task: Task, rungs: Sequence[Rung], assessor: Assessor) -> None:
        self.task, self.rungs, self.assessor = task, rungs, assessor
        self.allowed = Allowed(task)
        self.commonness = commonness_of(task)
        self._tested = cache(self._test)

    def free(self) -> Iterator[Tested]:
        for position, rung in enumerate(self.rungs):
            yield from self._tested(position) if rung.is_free else ()

    @cached_property
    def prices(self) -> dict[Route, Price]:
        """The routes that cost something."""
        task, found = self.task, {}
        rows = task.sample[:_PRICED_ROWS] or [example.input for example in task.examples]
        for rung in self.rungs:
            last = np.inf
            for route in () if rung.is_free or not rows else rung.fit(task):
                quote = route.quote(rows)
                # The trial is paid for whatever the setting, so on a short column a lighter one saves little.
                cost = _cost(quote) / len(rows) + _cost(route.quote([], trial=True)) / max(
                    1, len(task.sample)
                )
                if cost < _WORTHWHILE * last:
                    found[route], last = Price(quote, len(rows), cost), cost
        return found

    def consult(self, inputs: Sequence[Input]) -> list[Reply]:
        """What the free routes say of some rows."""
        return self._consult(inputs, self._sure)

    @cached_property
    def _sure(self) -> float:
        """On a long column, an ok row gets no second opinion unless one overturns a row of the sample."""
        if len(self.task.sample) < _LONG_SAMPLE:
            return SURE
        rows = self.task.sample[:_PRICED_ROWS]
        quick, full = (self.weigh(self._consult(rows, sure), len(rows)) for sure in (MIN_CONFIDENCE, SURE))
        overturned = (quick.confidence >= MIN_CONFIDENCE) & (quick.answers != full.answers)
        shaken = (quick.confidence >= MIN_CONFIDENCE) & (full.confidence < _SHAKEN)
        return SURE if (overturned | shaken).any() else MIN_CONFIDENCE

    def _consult(self, inputs: Sequence[Input], sure: float) -> list[Reply]:
        replies: list[Reply] = []
        rows, tested = np.arange(len(inputs)), self.free()
        while len(rows) and (each := next(tested, None)):
            asked = inputs if len(rows) == len(inputs) else [inputs[row] for row in rows.tolist()]
            guesses = each.route.answer(asked, Meter(Budget()))
            reply = self.reply(each.route, each.track, guesses, advises=each.advises)
            if not replies and not all(rung.is_free for rung in self.rungs):
                reply = reply._replace(evidence=guesses.evidence)
            replies.append(reply if asked is inputs else Reply.silent(reply, len(inputs)).put(rows, reply))
            rows = rows[self.weigh([reply.select(rows) for reply in replies], len(rows)).confidence < sure]
        return replies

    def reply(
        self, route: Route, track: Track, guesses: Guesses, *, advises: bool = False, bought: bool = False
    ) -> Reply:
        guesses = self.allowed.hold(guesses)
        opinion = self.assessor.opinion(route.kind, route.skill, track, guesses)
        doubts = np.fromiter(guesses.doubts, object, len(guesses.doubts))
        return Reply(route, track, opinion._replace(bought=bought), doubts, advises)

    def weigh(self, replies: Sequence[Reply], rows: int, *, advisers: bool = False) -> Verdicts:
        return weigh(replies, rows, self.assessor, self.commonness, advisers)

    def verdicts(self, inputs: Sequence[Input]) -> Verdicts:
        return self.weigh(self.consult(inputs), len(inputs))

    def track(self, route: Route, trial: Trial) -> Track:
        # An answer that is off the list stays, as a miss; no answer at all is no test.
        answers = [answer and (self.allowed.spelling(answer) or answer) for answer in trial.guesses.answers]
        spelled = Trial(trial.guesses._replace(answers=answers), trial.truths)
        return self.assessor.track(route.kind, route.skill, spelled)

    def forget(self) -> None:
        """Fit each rung again when it is next needed, as after a download."""
        self._tested.cache_clear()
        vars(self).pop("_sure", None)

    def warnings(self) -> list[Reason]:
        first = next(self.free(), None)
        return first.route.warnings() if first else []

    def _test(self, position: int) -> list[Tested]:
        rung = self.rungs[position]
        trials = [(route, route.trial(Meter(Budget()))) for route in rung.fit(self.task)]
        return [Tested(route, trial, self.track(route, trial), rung.advises) for route, trial in trials]


def _cost(quote: Quote) -> float:
    dollars = quote.tokens * _DOLLARS_PER_UNPRICED_TOKEN if quote.dollars is None else quote.dollars
    return dollars + quote.seconds * DOLLARS_PER_HOUR / 3600
