"""A loaded model: questions in, answers out."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import transformers

from wrangler.lms.local import template
from wrangler.lms.local.decoding import Row, decode_padded
from wrangler.lms.local.shared import can_share, decode_shared
from wrangler.lms.local.weights import load_network
from wrangler.lms.model import Answer, Question

MAX_TOKENS = 4096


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


class Runner:
    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        self.decode = decode_shared if can_share(config) else decode_padded
        self.network = load_network(folder, pack=can_share(config))
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._context = min(MAX_TOKENS, getattr(config, "max_position_embeddings", None) or MAX_TOKENS)
        self._special = set(self.tokenizer.all_special_ids)
        self._ends = cache(lambda token: token in self._special or "\n" in self._text([token]))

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
            question = questions[position]
            prompt = self._tokens(opening(question.prompt) + template.row(question.input), whole=True)
            cap = min(token_cap(question), self._context - len(prompt))
            draft = (
                [] if question.draft is None else self._tokens(template.answer(question.draft), whole=False)
            )
            if cap > 0:
                yield Row(position, prompt, cap, draft[:-1])
            else:
                too_long.append(position)

    def _answer(self, row: Row) -> Answer:
        tokens = row.tokens_read + len(row.written)
        if not row.ended:
            return Answer(None, "the model's answer did not end", tokens=tokens)
        if (text := template.read_answer(self._text(row.written))) is None:
            return Answer(None, "the model gave no answer", tokens=tokens)
        return Answer(text, logprob=sum(row.logprobs), weakest=min(row.logprobs), tokens=tokens)

    def _tokens(self, text: str, *, whole: bool) -> list[int]:
        """A cell that spells out a control token is still text."""
        return list(self.tokenizer.encode(text, add_special_tokens=whole, split_special_tokens=True))

    def _text(self, tokens: list[int]) -> str:
        return str(
            self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )
