"""Decide what to send next, and what each reply means for its rows.

All of it runs in the consumer's thread, between answers. Nothing is sent while the consumer is away.
"""

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from wrangler.costs import Budget, BudgetSpent
from wrangler.errors import WranglerError
from wrangler.lms.hosted import packs
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.endpoint import Endpoint
from wrangler.lms.hosted.neighbours import is_borrowed
from wrangler.lms.hosted.prices import Tariff, Usage
from wrangler.lms.hosted.remedies import explain
from wrangler.lms.hosted.replies import Fault, Kind, Reply
from wrangler.lms.hosted.sizing import Request, Sizer
from wrangler.lms.hosted.throttle import Throttle, smaller
from wrangler.lms.model import Answer
from wrangler.task import Input

if TYPE_CHECKING:
    from wrangler.lms.hosted.connection import Connection

# How many faults of a passing kind, with no reply between them, end the job.
_PATIENCE = {Kind.BUSY: 14, Kind.BROKEN: 8, Kind.UNREACHABLE: 5, Kind.SLOW: 3}
_LONGEST_RETRY_AFTER = 120.0
# A server error may be the rows' doing. After so many, a pack is divided, and a lone row given up.
_PACK_TRIES = 3
_LONE_TRIES = 7
# Even at temperature 0, a reply that was spoiled once may come whole the next time.
_LONE_REPLIES = 3
# A gateway may add a prompt of its own, and a server may ignore the token cap, but by no more than this.
_MOST_EXCESS = Usage(input=32_000, output=200_000)

Answers = Iterator[tuple[int, Answer]]


@dataclass
class Row:
    """A question, and its share of every request that it has been in."""

    position: int
    input: Input
    tokens: int = 0
    dollars: float = 0.0

    def close(self, answer: Answer) -> tuple[int, Answer]:
        return self.position, answer._replace(tokens=self.tokens, dollars=self.dollars)


@dataclass
class Batch:
    """Rows under one prompt, to be sent at most `pack` at a time."""

    sizer: Sizer
    rows: deque[Row]
    pack: int
    is_retry: bool = False
    errors: int = 0
    spoiled: int = 0

    @property
    def inputs(self) -> list[Input]:
        return [row.input for row in self.rows]


class Flight(NamedTuple):
    batch: Batch
    request: Request
    held: float
    dialect: Dialect
    pack_limit: int
    sent_at: float


class Dispatch:
    """One call of `ask`. `budget` is the user's cap, and `allowance` the bound that the quote promised."""

    def __init__(
        self, endpoint: Endpoint, throttle: Throttle, tariff: Tariff, budget: Budget, allowance: Budget
    ) -> None:
        self._endpoint = endpoint
        self._throttle = throttle
        self._tariff = tariff
        self._budget = budget
        self._allowance = allowance
        self._waiting: deque[Batch] = deque()
        self._flights: dict[Future[Reply | Fault], Flight] = {}
        self._stop: WranglerError | None = None
        self._streak = 0
        self._last_fault_at = 0.0
        self._last_sent_at = time.monotonic()

    def run(self, batches: Sequence[Batch], connection: Connection) -> Generator[tuple[int, Answer]]:
        self._waiting.extend(batch for batch in batches if batch.rows)
        try:
            while self._flights or (self._waiting and not self._stop):
                if landed := next((future for future in self._flights if future.done()), None):
                    yield from self._land(self._flights.pop(landed), landed.result())
                elif self._stop or not self._waiting or len(self._flights) >= self._throttle.window:
                    self._wait(None)
                elif (delay := self._throttle.next_send - time.monotonic()) > 0:
                    self._wait(delay)
                else:
                    yield from self._launch(connection)
        finally:
            for future, flight in self._flights.items():
                self._charge(flight, None if future.cancel() or future.exception() else future.result().usage)
        if self._stop:
            raise self._stop

    def _wait(self, seconds: float | None) -> None:
        # Short waits, since on Windows a long one is deaf to Ctrl-C.
        seconds = min(seconds or 0.5, 0.5)
        if self._flights:
            wait(self._flights, seconds, FIRST_COMPLETED)
        else:
            time.sleep(seconds)

    def _launch(self, connection: Connection) -> Answers:
        """Send the next pack, if there is money for its worst case."""
        source, dialect = self._waiting[0], self._throttle.dialect
        ahead = [row.input for row in islice(source.rows, min(source.pack, self._throttle.most_rows))]
        # Requests that are out, this call's or another thread's, will cost less than they hold.
        may_wait = bool(self._flights) or (
            self._budget.is_held and time.monotonic() - self._last_sent_at < self._endpoint.timeout
        )
        count = source.sizer.fit(ahead, dialect)
        while True:
            request = source.sizer.request(ahead[:count], dialect)
            most = max(self._tariff.most_dollars(request.most), self._throttle.least_hold)
            affordable = self._budget.covers(most) and self._allowance.covers(most)
            if affordable or may_wait or count == 1:
                break
            count //= 2
        if request.expected.input + request.expected.output > dialect.context:
            # Some servers would drop the examples to make room, and answer all the same.
            yield from self._fail(
                self._take(count), "the row and examples are too long for the model's context"
            )
        elif affordable:
            if not self._budget.hold(most):
                return  # Another thread was first.
            self._allowance.hold(most)
            self._last_sent_at = time.monotonic()
            self._throttle.note_sent(request.expected.input + request.most.output)
            flight = Flight(
                self._take(count), request, most, dialect, self._throttle.pack, self._last_sent_at
            )
            fields = {"messages": request.messages, **dialect.fields(request.answer_cap)}
            self._flights[connection.send(fields)] = flight
        elif may_wait:
            self._wait(None)
        elif not self._allowance.covers(most) and self._budget.covers(most):
            yield from self._fail(self._take(count), "another try could cost more than the estimate's bound")
        elif not self._budget.covers(most):
            self._stop = BudgetSpent(
                f"The next request to {self._endpoint.name} could pass the budget of ${self._budget.cap:g}.",
                "Run again with a new budget to go on; answers so far are kept.",
            )

    def _take(self, count: int) -> Batch:
        source = self._waiting[0]
        taken = replace(source, rows=deque(source.rows.popleft() for _ in range(count)))
        if not source.rows:
            self._waiting.popleft()
        return taken

    def _charge(self, flight: Flight, reported: Usage | None) -> None:
        most = flight.request.most
        if reported and (
            reported.input > most.input + _MOST_EXCESS.input
            or reported.output > most.output + _MOST_EXCESS.output
        ):
            reported = None
        usage = flight.request.expected if reported is None else reported
        dollars = self._tariff.dollars(usage)
        self._budget.settle(flight.held, dollars, confirmed=reported is not None)
        self._allowance.settle(flight.held, dollars)
        if dollars > flight.held:
            self._throttle.least_hold = max(self._throttle.least_hold, 1.25 * dollars)
        rows = flight.batch.rows
        share, extra = divmod(usage.input + usage.output, len(rows))
        for index, row in enumerate(rows):
            row.tokens += share + (index < extra)
            row.dollars += dollars / len(rows)

    def _land(self, flight: Flight, result: Reply | Fault) -> Answers:
        self._charge(flight, result.usage)
        if isinstance(result, Reply):
            yield from self._read(flight, result)
        elif result.kind in _PATIENCE:
            yield from self._try_later(flight, result)
        elif self._adapt(flight, result):
            self._waiting.appendleft(flight.batch)
        elif result.kind in (Kind.UNUSABLE, Kind.THOUGHT, Kind.PROSE) or (
            result.kind is Kind.REFUSED and self._throttle.has_replied
        ):
            yield from self._miss(flight, result)
        else:
            self._stop = self._stop or explain(result, self._endpoint)

    def _read(self, flight: Flight, reply: Reply) -> Answers:
        batch = flight.batch
        prompt, inputs = batch.sizer.prompt, batch.inputs
        try:
            answers = packs.read(prompt, inputs, reply.text)
        except packs.Unreadable as reason:
            yield from self._miss(flight, Fault(Kind.UNUSABLE, str(reason)))
            return
        self._note_reply(flight, failed=2 * answers.count(None) > len(answers))
        if any(answers):
            self._throttle.note_answer()
        else:
            self._throttle.note_miss(alone=len(answers) == 1, again=False)
        doubtful: deque[Row] = deque()
        for row, found in zip(batch.rows, answers, strict=True):
            if found is None or is_borrowed(found.text, row.input, inputs, prompt):
                doubtful.append(row)
            elif logprobs := reply.logprobs(found.start, found.end):
                yield row.close(Answer(found.text, logprob=sum(logprobs), weakest=min(logprobs)))
            else:
                yield row.close(Answer(found.text))
        if doubtful:
            self._waiting.append(Batch(batch.sizer, doubtful, 1, is_retry=True))

    def _note_reply(self, flight: Flight, *, failed: bool) -> None:
        self._streak = 0
        batch = flight.batch
        if len(batch.rows) == 1 or not failed:
            self._throttle.note_reply(time.monotonic() - flight.sent_at)
        if len(batch.rows) > 1 and not batch.is_retry and flight.pack_limit == self._throttle.pack:
            self._throttle.note_pack(failed=failed)

    def _adapt(self, flight: Flight, fault: Fault) -> bool:
        """Whether the same rows are worth sending again, with other fields."""
        throttle = self._throttle
        is_outdated = flight.dialect != throttle.dialect
        only_talks = fault.kind is Kind.PROSE and throttle.is_in_doubt and not throttle.has_answered
        if fault.kind is Kind.THOUGHT or only_talks:
            return is_outdated or throttle.make_room_to_reason()
        return fault.kind in (Kind.REFUSED, Kind.FORBIDDEN) and (
            is_outdated or throttle.drop_field(fault.fields)
        )

    def _try_later(self, flight: Flight, fault: Fault) -> Answers:
        # Requests that were out together and fail together are one event.
        if flight.sent_at >= self._last_fault_at:
            self._last_fault_at = time.monotonic()
            self._streak += 1
            self._throttle.narrow()
            if fault.retry_after is None:
                self._throttle.back_off(self._streak)
        asked = fault.retry_after or 0.0
        if asked > _LONGEST_RETRY_AFTER:
            fault = fault._replace(detail=f"it asks for a wait of {asked / 60:.0f} minutes")
        else:
            self._throttle.pause(asked)
        batch = flight.batch
        batch.errors += fault.kind in (Kind.BROKEN, Kind.SLOW)
        if asked > _LONGEST_RETRY_AFTER or self._streak >= _PATIENCE[fault.kind]:
            self._stop = self._stop or explain(fault, self._endpoint)
        elif batch.errors >= (_LONE_TRIES if len(batch.rows) == 1 else _PACK_TRIES):
            yield from self._divide(batch, f"the server kept failing ({fault.detail})")
        else:
            self._waiting.append(batch)

    def _miss(self, flight: Flight, fault: Fault) -> Answers:
        """The server replied, and no row got an answer."""
        batch, alone, refused = flight.batch, len(flight.batch.rows) == 1, fault.kind is Kind.REFUSED
        self._note_reply(flight, failed=True)
        self._throttle.note_miss(alone=alone, again=batch.spoiled > 0)
        batch.spoiled += 1
        if self._throttle.is_hopeless(refused=refused):
            lasting = fault if refused else fault._replace(kind=Kind.UNUSABLE)
            self._stop = self._stop or explain(lasting, self._endpoint)
        elif alone and batch.spoiled < _LONE_REPLIES:
            self._waiting.append(batch)
        else:
            yield from self._divide(batch, fault.detail)

    def _divide(self, batch: Batch, reason: str) -> Answers:
        if len(batch.rows) == 1:
            yield from self._fail(batch, reason)
        else:
            self._waiting.append(Batch(batch.sizer, batch.rows, smaller(len(batch.rows)), is_retry=True))

    def _fail(self, batch: Batch, reason: str) -> Answers:
        return (row.close(Answer(None, failure=reason)) for row in batch.rows)
