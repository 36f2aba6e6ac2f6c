"""What a job learns about a server: how hard to press it, how much to pack, and which fields it takes."""

import random
import time
from dataclasses import replace

from wrangler.lms.hosted.dialects import ROOM_TO_REASON, Dialect, concede
from wrangler.lms.hosted.endpoint import Endpoint

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 8.0


def smaller(pack: int) -> int:
    return max(1, pack // 4)


class Habits:
    def __init__(self, endpoint: Endpoint, dialect: Dialect) -> None:
        self._endpoint = endpoint
        self.dialect = dialect
        self._refused: list[Dialect] = []
        self.pack = endpoint.pack
        self._packs_tried = self._packs_failed = 0
        # One request goes first, so that a wrong key, name or field costs one request.
        self.window = 1
        self.next_send = 0.0
        self.has_replied = False
        self.least_hold = 0.0
        """Rises when a bill exceeds our worst case, as on a server that ignores the token cap."""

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

    def drop_field(self, complaint: str) -> bool:
        """Stop sending the field that a complaint refuses. False if there is nothing new to try."""
        dialect = concede(self.dialect, complaint)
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
