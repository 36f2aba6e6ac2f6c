"""What a job learns about a server: how hard to press it, how much to pack, and which fields it takes."""

import random
import time
from dataclasses import replace

from wrangler.lms.hosted.dialects import ROOM_TO_REASON, Dialect, concede
from wrangler.lms.hosted.endpoint import Endpoint

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 8.0

# After so many replies in a row with no answer, rows go alone, to tell a bad row from a bad model.
_MISSES_TO_DOUBT = 3
# So many lone rows in a row with no answer end the job. A model that has answered before gets longer.
_LONE_MISSES = 7
_LONE_MISSES_AFTER_ANSWERS = 50


def smaller(pack: int) -> int:
    return max(1, pack // 4)


class Throttle:
    def __init__(self, endpoint: Endpoint, dialect: Dialect) -> None:
        self._endpoint = endpoint
        self.dialect = dialect
        self._refused: list[Dialect] = []
        self.pack = endpoint.pack
        self._packs_tried = self._packs_failed = 0
        # One request goes first, so that a wrong key, name or field costs one request.
        self.window = 1
        self.next_send = 0.0
        self.has_replied = self.has_answered = False
        self._misses = self._lone_misses = 0
        self.least_hold = 0.0
        """Rises when a bill exceeds our worst case, as on a server that ignores the token cap."""

    @property
    def is_in_doubt(self) -> bool:
        return self._misses >= _MISSES_TO_DOUBT

    @property
    def most_rows(self) -> int:
        """For the next request."""
        return 1 if self.is_in_doubt else self.pack

    def note_answer(self) -> None:
        self.has_answered = True
        self._misses = self._lone_misses = 0

    def note_miss(self, *, alone: bool, again: bool) -> None:
        """A reply with no answer in it. A working model's bad rows count once, however often they go."""
        self._misses += 1
        self._lone_misses += alone and not (again and self.has_answered)
        if self.is_in_doubt:
            self.narrow()

    def is_hopeless(self, *, refused: bool) -> bool:
        patient = self.has_answered and not refused
        return self._lone_misses >= (_LONE_MISSES_AFTER_ANSWERS if patient else _LONE_MISSES)

    def note_sent(self, tokens: int) -> None:
        self.pause(self._endpoint.seconds_to_send(1, tokens))

    def note_reply(self, seconds: float) -> None:
        """Widen while replies are quick. Slow ones mean a queue, where more requests would only time out."""
        self.has_replied = True
        step = 1 if seconds < self._endpoint.timeout / 10 else -1
        self.window = min(max(1, self.window + step), self.dialect.concurrency)

    def narrow(self) -> None:
        self.window = max(1, self.window // 2)

    def back_off(self, streak: int) -> None:
        self.pause(min(FIRST_PAUSE * 2 ** (streak - 1), LONGEST_PAUSE) * random.uniform(0.75, 1))

    def pause(self, seconds: float) -> None:
        self.next_send = max(self.next_send, time.monotonic() + seconds)

    def note_pack(self, *, failed: bool) -> None:
        self._packs_tried += 1
        self._packs_failed += failed
        if self._packs_failed >= 3 and 2 * self._packs_failed > self._packs_tried:
            self.pack = smaller(self.pack)
            self._packs_tried = self._packs_failed = 0

    def drop_field(self, named: frozenset[str]) -> bool:
        """Stop sending a field that a complaint names. False if there is nothing new to try."""
        # A server that has taken `store` is quoting a cell, and without the field it may keep them all.
        dialect = concede(self.dialect, named - {"store"} if self.has_replied else named)
        if dialect is None or dialect in self._refused:
            return False
        self._refused.append(self.dialect)
        self.dialect = dialect
        return True

    def make_room_to_reason(self) -> bool:
        """False if the model had room already."""
        if self.dialect.reasoning_tokens or "reasoning_tokens" in self._endpoint.quirks:
            return False
        self.dialect = replace(self.dialect, reasoning_tokens=ROOM_TO_REASON)
        return True
