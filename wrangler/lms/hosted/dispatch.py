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

from wrangler.errors import WranglerError
from wrangler.lms.budget import Budget, BudgetSpent
from wrangler.lms.hosted import packs
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.endpoint import Endpoint
from wrangler.lms.hosted.habits import Habits, smaller
from wrangler.lms.hosted.neighbours import is_borrowed
from wrangler.lms.hosted.prices import Tariff, Usage
from wrangler.lms.hosted.remedies import explain
from wrangler.lms.hosted.replies import Fault, Kind, Reply
from wrangler.lms.hosted.sizing import Request, Sizer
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
        self, endpoint: Endpoint, habits: Habits, tariff: Tariff, budget: Budget, allowance: Budget
    ) -> None:
        self._endpoint = endpoint
        self._habits = habits
        self._tariff = tariff
        self._budget = budget
        self._allowance = allowance
        self._waiting: deque[Batch] = deque()
        self._flights: dict[Future[Reply | Fault], Flight] = {}
        self._stop: WranglerError | None = None
        self._streak = 0
        self._last_fault_at = 0.0

    def run(
        self, batches: Sequence[Batch], connection: "Connection"
    ) -> Generator[tuple[int, Answer], None, None]:
        self._waiting.extend(batch for batch in batches if batch.rows)
        try:
            while self._flights or (self._waiting and not self._stop):
                if landed := next((future for future in self._flights if future.done()), None):
                    yield from self._land(self._flights.pop(landed), landed.result())
                elif self._stop or not self._waiting or len(self._flights) >= self._habits.window:
                    self._wait(None)
                elif (delay := self._habits.next_send - time.monotonic()) > 0:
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

    def _launch(self, connection: "Connection") -> Answers:
        """Send the next pack, if there is money for its worst case."""
        source, dialect = self._waiting[0], self._habits.dialect
        ahead = [row.input for row in islice(source.rows, min(source.pack, self._habits.pack))]
        count = source.sizer.fit(ahead, dialect)
        while True:
            request = source.sizer.request(ahead[:count], dialect)
            most = max(self._tariff.most_dollars(request.most), self._habits.least_hold)
            affordable = self._budget.covers(most) and self._allowance.covers(most)
            if affordable or self._flights or count == 1:
                break
            count //= 2
        if request.expected.input + request.expected.output > dialect.context:
            # Some servers would drop the examples to make room, and answer all the same.
            yield from self._fail(
                self._take(count), "the row and examples are too long for the model's context"
            )
        elif affordable:
            self._budget.hold(most)
            self._allowance.hold(most)
            self._habits.note_sent(request.expected.input + request.most.output)
            flight = Flight(self._take(count), request, most, dialect, self._habits.pack, time.monotonic())
            fields = {"messages": request.messages, **dialect.fields(request.answer_cap)}
            self._flights[connection.send(fields)] = flight
        elif self._flights:
            self._wait(None)  # They will cost less than they hold.
        elif self._budget.covers(most):
            yield from self._fail(self._take(count), "another try could cost more than the estimate's bound")
        else:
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
        usage = flight.request.expected if reported is None else reported
        dollars = self._tariff.dollars(usage)
        self._budget.settle(flight.held, dollars, confirmed=reported is not None)
        self._allowance.settle(flight.held, dollars)
        if dollars > flight.held:
            self._habits.least_hold = max(self._habits.least_hold, 1.25 * dollars)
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
        elif result.kind in (Kind.REFUSED, Kind.THOUGHT) and self._adapt(flight, result):
            self._waiting.appendleft(flight.batch)
        elif result.kind in (Kind.UNUSABLE, Kind.THOUGHT) or (
            result.kind is Kind.REFUSED and self._habits.has_replied
        ):
            self._note_reply(flight, failed=True)
            yield from self._ask_again(flight.batch, result.detail)
        else:
            self._stop = self._stop or explain(result, self._endpoint)

    def _read(self, flight: Flight, reply: Reply) -> Answers:
        batch = flight.batch
        prompt, inputs = batch.sizer.prompt, batch.inputs
        try:
            answers = packs.read(prompt, inputs, reply.text)
        except packs.Unreadable as reason:
            self._note_reply(flight, failed=True)
            yield from self._ask_again(batch, str(reason))
            return
        self._note_reply(flight, failed=2 * answers.count(None) > len(answers))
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
            self._habits.note_reply(time.monotonic() - flight.sent_at)
        if len(batch.rows) > 1 and not batch.is_retry and flight.pack_limit == self._habits.pack:
            self._habits.note_pack(failed=failed)

    def _adapt(self, flight: Flight, fault: Fault) -> bool:
        """Whether the same rows are worth sending again, with other fields."""
        if flight.dialect != self._habits.dialect:
            return True
        if fault.kind is Kind.THOUGHT:
            return self._habits.make_room_to_reason()
        return self._habits.drop_field(fault.detail)

    def _try_later(self, flight: Flight, fault: Fault) -> Answers:
        # Requests that were out together and fail together are one event.
        if flight.sent_at >= self._last_fault_at:
            self._last_fault_at = time.monotonic()
            self._streak += 1
            self._habits.narrow()
            if fault.retry_after is None:
                self._habits.back_off(self._streak)
        asked = fault.retry_after or 0.0
        if asked > _LONGEST_RETRY_AFTER:
            fault = fault._replace(detail=f"it asks for a wait of {asked / 60:.0f} minutes")
        else:
            self._habits.pause(asked)
        batch = flight.batch
        batch.errors += fault.kind in (Kind.BROKEN, Kind.SLOW)
        if asked > _LONGEST_RETRY_AFTER or self._streak >= _PATIENCE[fault.kind]:
            self._stop = self._stop or explain(fault, self._endpoint)
        elif batch.errors >= (_LONE_TRIES if len(batch.rows) == 1 else _PACK_TRIES):
            yield from self._divide(batch, f"the server kept failing ({fault.detail})")
        else:
            self._waiting.append(batch)

    def _ask_again(self, batch: Batch, reason: str) -> Answers:
        batch.spoiled += 1
        if len(batch.rows) == 1 and batch.spoiled < _LONE_REPLIES:
            self._waiting.append(batch)
        else:
            yield from self._divide(batch, reason)

    def _divide(self, batch: Batch, reason: str) -> Answers:
        if len(batch.rows) == 1:
            yield from self._fail(batch, reason)
        else:
            self._waiting.append(Batch(batch.sizer, batch.rows, smaller(len(batch.rows)), is_retry=True))

    def _fail(self, batch: Batch, reason: str) -> Answers:
        return (row.close(Answer(None, failure=reason)) for row in batch.rows)
