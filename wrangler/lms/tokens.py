"""Count tokens without the server's tokenizer: a close estimate, and a bound."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

Message = dict[str, str]

# A chat template's own words, such as today's date or a default persona.
_MOST_PER_REQUEST = 128
_MOST_PER_MESSAGE = 8

_PIECE = re.compile(r" ?[A-Z]?[a-z]+| ?[A-Z]+|[0-9]+| ?[!-/:-@\[-`{-~]+|\s+|.", re.DOTALL)


@dataclass(frozen=True)
class Vocabulary:
    """How finely a family of tokenizers cuts text."""

    digits_per_token: int
    letters_per_token: float
    per_message: int
    per_newline: int

    def count(self, text: str) -> float:
        return sum(_piece_tokens(piece, self) for piece in _PIECE.findall(text))

    def count_messages(self, messages: Sequence[Message]) -> float:
        return sum(self.count(message["content"]) + self.per_message for message in messages) + 4


_FINE = Vocabulary(digits_per_token=1, letters_per_token=5, per_message=5, per_newline=1)
_COARSE = Vocabulary(digits_per_token=3, letters_per_token=7, per_message=4, per_newline=0)
_FAMILIES = [
    (r"smollm2|granite-?3|mistral|mixtral|llama-?2|phi-?3", _FINE),
    (r"qwen|gemma|gemini", replace(_COARSE, digits_per_token=1, per_message=5)),
    # Its template opens each of the model's turns with an empty thought.
    (r"smollm3", replace(_COARSE, per_message=7)),
    (r"llama", replace(_COARSE, per_message=5)),
]


def vocabulary_of(model: str) -> Vocabulary:
    return next((found for pattern, found in _FAMILIES if re.search(pattern, model.lower())), _COARSE)


def most_tokens(messages: Sequence[Message]) -> int:
    """No token is shorter than a byte."""
    sizes = (len(message["content"].encode()) + _MOST_PER_MESSAGE for message in messages)
    return sum(sizes) + _MOST_PER_REQUEST


@lru_cache(maxsize=65_536)
def _piece_tokens(piece: str, vocabulary: Vocabulary) -> float:
    core = piece.strip()
    if not core:
        return vocabulary.per_newline if piece == "\n" else 1
    if not core.isascii():
        return len(core.encode(errors="replace")) * 2.5 / vocabulary.letters_per_token
    if core.isdigit():
        return math.ceil(len(core) / vocabulary.digits_per_token)
    if not core.isalpha():
        return max(1, len(core) / 2.5)
    # Common words are one token; names, capitals and parts of codes are cut finer.
    fineness = 2.5 if core.isupper() else 0.7 if piece[0] == " " and core.islower() else 1.4
    return max(1, len(core) * fineness / vocabulary.letters_per_token)
