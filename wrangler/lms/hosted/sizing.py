"""How many rows go into a request, and how many tokens it is likely and able to use."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from heapq import nlargest
from statistics import fmean
from typing import NamedTuple

from wrangler.choices import SHORTLIST, Choices
from wrangler.lms.hosted import packs
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.prices import Tariff, Usage
from wrangler.lms.model import Prompt
from wrangler.lms.tokens import Message, Vocabulary, most_tokens
from wrangler.shapes import spread
from wrangler.task import Input

# Longer packs save little more, and lose more when they fail.
_PACK_TOKENS = 1500
_SAMPLE = 100
# With no example to go by, an answer may be a sentence.
_UNSEEN_ANSWER = "An answer of about this length."


class Request(NamedTuple):
    messages: list[Message]
    answer_cap: int
    expected: Usage
    most: Usage


class Sizer:
    """Sizes the requests under one prompt."""

    def __init__(self, prompt: Prompt, vocabulary: Vocabulary) -> None:
        self.prompt = prompt
        self._vocabulary = vocabulary
        entries = [prompt.choices[n] for n in spread(range(len(prompt.choices)), _SAMPLE)]
        outputs = [example.output for example in prompt.examples] or entries or [_UNSEEN_ANSWER]
        counts = [vocabulary.count(output) for output in outputs]
        self._usual_answer, self._longest_answer = fmean(counts), max(counts)
        longest = _longest(prompt.choices)
        self._longest_bytes = max(map(_bytes, [*outputs, *longest]))
        self._shortlisted = packs.takes_shortlist(prompt)
        self._usual_shortlist = 0.0
        if self._shortlisted:
            self._usual_shortlist = SHORTLIST * fmean(vocabulary.count(f'"{text}"\n') for text in entries)
        self._opening = vocabulary.count_messages(packs.write(prompt, [()]))
        self._most_opening = most_tokens(packs.write(prompt, [()], longest if self._shortlisted else ()))

    def fit(self, inputs: Iterable[Input], dialect: Dialect) -> int:
        """How many of the first rows one request has room for; at least one."""
        room = min(_PACK_TOKENS, (dialect.context - dialect.reasoning_tokens) / 2 - self._opening)
        count = 0
        for row in inputs:
            room -= (
                2 * self._vocabulary.count(" ".join(row)) + self._usual_answer + self._usual_shortlist + 10
            )
            if room < 0:
                break
            count += 1
        return max(1, count)

    def request(self, inputs: Sequence[Input], dialect: Dialect) -> Request:
        nearest = map(self.prompt.choices.nearest, inputs) if self._shortlisted else ()
        messages = packs.write(self.prompt, inputs, sorted({entry for some in nearest for entry in some}))
        frame = self._frame(inputs)
        if len(inputs) == 1:
            cap = self._lone_cap(inputs[0])
        else:
            cap = round(2 * (frame + self._longest_answer * len(inputs))) + 32
        expected = self._usage(self._vocabulary.count_messages(messages), frame, len(inputs), dialect)
        return Request(messages, cap, expected, Usage(most_tokens(messages), cap + dialect.reasoning_tokens))

    def expected(self, inputs: Sequence[Input], dialect: Dialect) -> Usage:
        """About what `request` expects, without comparing the rows with a long list."""
        read = self._vocabulary.count_messages(packs.write(self.prompt, inputs))
        return self._usage(
            read + self._usual_shortlist * len(inputs), self._frame(inputs), len(inputs), dialect
        )

    def allowance(self, inputs: Iterable[Input], dialect: Dialect, tariff: Tariff) -> float:
        """The most that rows may cost with their retries: the worst case of asking for each alone, twice.

        It is a sum over rows, so it holds however a job divides them between calls.
        """
        worst = (
            Usage(
                self._most_opening + len(packs.cells(row).encode()),
                self._lone_cap(row) + dialect.reasoning_tokens,
            )
            for row in inputs
        )
        return 2 * sum(map(tariff.most_dollars, worst))

    def _frame(self, inputs: Sequence[Input]) -> float:
        return self._vocabulary.count(packs.reply_without_answers(self.prompt, inputs))

    def _usage(self, read: float, frame: float, rows: int, dialect: Dialect) -> Usage:
        thinking = dialect.reasoning_tokens / 8
        return Usage(round(read), round(frame + self._usual_answer * rows + 1 + thinking))

    def _lone_cap(self, row: Input) -> int:
        """A row alone is on its last try, so it has room for an answer as long as itself."""
        return max(2 * self._longest_bytes, len(packs.cells(row).encode())) + 24


def _bytes(text: str) -> int:
    return len(packs.quoted(text).encode())


@lru_cache(maxsize=4)
def _longest(choices: Choices) -> list[str]:
    """The dearest shortlist that a row could have."""
    return nlargest(SHORTLIST, choices, key=_bytes)
