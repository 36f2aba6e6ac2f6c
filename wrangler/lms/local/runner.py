"""A loaded model: questions in, answers out."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import transformers

from wrangler.choices import Choices
from wrangler.lms.local import template
from wrangler.lms.local.decoding import Row, Trie, decode_padded, trie
from wrangler.lms.local.shared import can_share, decode_shared
from wrangler.lms.local.weights import load_network
from wrangler.lms.model import Answer, Question

MAX_TOKENS = 4096
# Some chat templates state today's date, which would make an answer depend on the day.
_FIXED_DAY = "{% macro strftime_now(_) %}1 January 2026{% endmacro %}"


def token_cap(question: Question) -> int:
    """More tokens than a sound answer needs; a token is at least a byte.

    Where the examples keep little of their input, a model that runs on about a long cell is stopped early.
    """
    sizes = [(_size(pair.input), _size([pair.output])) for pair in question.prompt.examples]
    kept = max((written / max(1, read) for read, written in sizes), default=1)
    longest = max((written for _, written in sizes), default=24)
    return 12 + longest + round(min(1, 3 * kept) * _size(question.input))


def _size(cells: Sequence[str]) -> int:
    return len("".join(cells).encode())


@contextmanager
def _quietly() -> Iterator[None]:
    """These settings are the whole program's, so they are put back."""
    logging: Any = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


class Runner:
    @_quietly()
    def __init__(self, folder: Path) -> None:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self.decode = decode_shared if can_share(config) else decode_padded
        self.network = load_network(folder, pack=can_share(config))
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._context = min(MAX_TOKENS, getattr(config, "max_position_embeddings", None) or MAX_TOKENS)
        self._special = set(self.tokenizer.all_special_ids)
        self._ends = cache(lambda token: token in self._special or "\n" in self._text([token]))
        self._colon = len(self._tokens(":"))
        self._trie = lru_cache(maxsize=4)(self._spell)

    def ask(self, questions: Sequence[Question]) -> Iterator[tuple[int, Answer]]:
        too_long: deque[int] = deque()
        for row in self.decode(self.network, self._rows(questions, too_long), self._ends):
            yield row.position, self._answer(row)
        for position in too_long:
            yield position, Answer(None, "the row and its examples are too long for the model")

    def _rows(self, questions: Sequence[Question], too_long: deque[int]) -> Iterator[Row]:
        opening = cache(template.opening)
        # In the order of their text, neighbours have the most in common.
        for position in sorted(
            range(len(questions)), key=lambda n: (opening(questions[n].prompt), questions[n].input)
        ):
            prompt, cells, draft = question = questions[position]
            chat = prompt.chat and bool(self.tokenizer.chat_template)
            if chat:
                tokens = self._chat(*template.request(prompt, cells))
            elif prompt.chat:
                tokens = self._tokens("\n".join(template.request(prompt, cells)), whole=True)
            else:
                text = opening(prompt) + template.hints(prompt, cells) + template.row(cells)
                tokens = self._tokens(text, whole=True)
            room = self._context - len(tokens)
            if room <= 0:
                too_long.append(position)
                continue
            guess = [] if draft is None else self._written(draft, chat)[:-1]
            if prompt.choices:
                yield Row(position, tokens, room, guess, self._trie(prompt.choices, prompt.shows_blank, chat))
            else:
                yield Row(position, tokens, min(token_cap(question), room), guess)

    def _chat(self, request: str, start: str) -> list[int]:
        before, after = self._around_request
        return before + self._tokens(request) + after + self._tokens(start)

    @cached_property
    def _around_request(self) -> list[list[int]]:
        """The chat template's own tokens. No cell goes through it, so none can become a control token."""
        text = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": "\0"}],
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
            chat_template=_FIXED_DAY + self.tokenizer.get_chat_template(),
        )
        return [self.tokenizer.encode(part, add_special_tokens=False) for part in text.split("\0")]

    def _spell(self, choices: Choices, blank: bool, chat: bool) -> Trie:
        return trie((self._written(text, chat), text) for text in [*choices, *[""] * blank])

    def _written(self, text: str, chat: bool) -> list[int]:
        """An answer's tokens, up to the end of the line or turn. Some tokenizers add a space at the start."""
        line = template.answer(text)
        tokens = self._tokens(":" + (line[:-1] if chat else line))[self._colon :]
        return [*tokens, self.tokenizer.eos_token_id] if chat else tokens

    def _answer(self, row: Row) -> Answer:
        tokens = row.tokens_read + len(row.written)
        if not row.ended:
            return Answer(None, "the model's answer did not end", tokens=tokens)
        text = row.allowed if isinstance(row.allowed, str) else template.read_answer(self._text(row.written))
        if text is None:
            return Answer(None, "the model gave no answer", tokens=tokens)
        return Answer(text, logprob=sum(row.logprobs), weakest=min(row.logprobs), tokens=tokens)

    def _tokens(self, text: str, *, whole: bool = False) -> list[int]:
        """A cell that spells out a control token is still text."""
        return list(
            self.tokenizer.encode(text, add_special_tokens=whole, split_special_tokens=True, verbose=False)
        )

    def _text(self, tokens: list[int]) -> str:
        return str(
            self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )
