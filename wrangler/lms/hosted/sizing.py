"""How many rows go into a request, and how many tokens it is likely and able to use."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from wrangler.lms.hosted import packs
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.prices import Tariff, Usage
from wrangler.lms.model import Prompt
from wrangler.lms.tokens import Message, Vocabulary, most_tokens
from wrangler.task import Input

# Longer packs save little more, and lose more when they fail.
_PACK_TOKENS = 1500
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
        outputs = [example.output for example in prompt.examples] or [_UNSEEN_ANSWER]
        counts = [vocabulary.count(output) for output in outputs]
        self._usual_answer, self._longest_answer = fmean(counts), max(counts)
        self._longest_bytes = max(len(packs.quoted(output).encode()) for output in outputs)
        opening = packs.write(prompt, [()])
        self._opening, self._most_opening = vocabulary.count_messages(opening), most_tokens(opening)

    def fit(self, inputs: Iterable[Input], dialect: Dialect) -> int:
        """How many of the first rows one request has room for; at least one."""
        room = min(_PACK_TOKENS, (dialect.context - dialect.reasoning_tokens) / 2 - self._opening)
        count = 0
        for row in inputs:
            room -= 2 * self._vocabulary.count(" ".join(row)) + self._usual_answer + 10
            if room < 0:
                break
            count += 1
        return max(1, count)

    def request(self, inputs: Sequence[Input], dialect: Dialect) -> Request:
        messages = packs.write(self.prompt, inputs)
        frame = self._vocabulary.count(packs.reply_without_answers(self.prompt, inputs))
        if len(inputs) == 1:
            cap = self._lone_cap(inputs[0])
        else:
            cap = round(2 * (frame + self._longest_answer * len(inputs))) + 32
        answers = frame + self._usual_answer * len(inputs) + 1
        thinking = dialect.reasoning_tokens / 8
        expected = Usage(round(self._vocabulary.count_messages(messages)), round(answers + thinking))
        return Request(messages, cap, expected, Usage(most_tokens(messages), cap + dialect.reasoning_tokens))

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

    def _lone_cap(self, row: Input) -> int:
        """A row alone is on its last try, so it has room for an answer as long as itself."""
        return max(2 * self._longest_bytes, len(packs.cells(row).encode())) + 24
