"""What greedy decoding takes and gives, and the plain way to do it, which suits any causal model."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import batched
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

_BATCH = 16

Logprobs = NDArray[np.float32]
type Trie = dict[int, Trie | str]
"""The tokens that may come next. Each path ends at the answer that it spells."""


@dataclass(eq=False)
class Row:
    position: int
    prompt: list[int]
    cap: int
    draft: list[int]
    allowed: Trie | str | None = None
    """What is left of a closed list after the tokens written; None if any answer will do."""
    written: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    tokens_read: int = 0
    """Prompt tokens that were computed for this row, and not shared from another."""
    ended: bool = False

    @property
    def done(self) -> bool:
        return self.ended or len(self.written) >= self.cap

    def write(self, logprobs: Logprobs, ends: Callable[[int], bool]) -> int:
        """Take the likeliest token allowed. It keeps its own probability, so a forced answer looks unsure."""
        if isinstance(self.allowed, dict):
            tokens = list(self.allowed)
            token = tokens[logprobs[tokens].argmax()]
            self.allowed = self.allowed[token]
            self.ended = isinstance(self.allowed, str)
        else:
            token = int(logprobs.argmax())
            self.ended = ends(token)
        self.written.append(token)
        self.logprobs.append(float(logprobs[token]))
        return token


def trie(paths: Iterable[tuple[list[int], str]]) -> Trie:
    """No path may be the start of another. Of equal paths, the first counts."""
    root: Trie = {}
    for tokens, answer in paths:
        node: Any = root
        for token in tokens[:-1]:
            node = node.setdefault(token, {})
        node.setdefault(tokens[-1], answer)
    return root


def log_softmax(logits: torch.Tensor) -> Iterator[Logprobs]:
    return iter(logits.float().log_softmax(-1).cpu().numpy())


def decode_padded(network: Any, rows: Iterator[Row], ends: Callable[[int], bool]) -> Iterator[Row]:
    for batch in batched(rows, _BATCH, strict=False):
        _generate(network, list(batch), ends)
        yield from batch


def _generate(network: Any, batch: list[Row], ends: Callable[[int], bool]) -> None:
    from transformers import GenerationConfig

    def take(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        taken = torch.full_like(logits, -torch.inf)
        for n, (row, logprobs) in enumerate(zip(batch, log_softmax(logits), strict=True)):
            taken[n, 0 if row.done else row.write(logprobs, ends)] = 0
        return taken

    def done(tokens: torch.Tensor, _: object) -> torch.Tensor:
        return torch.tensor([row.done for row in batch], device=tokens.device)

    width = max(len(row.prompt) for row in batch)
    tokens = torch.tensor(
        [[-1] * (width - len(row.prompt)) + row.prompt for row in batch], device=network.device
    )
    # A checkpoint's own settings, such as a repetition penalty, would change the answers.
    network.generation_config = GenerationConfig(do_sample=False, pad_token_id=0)
    network.generate(
        tokens.clamp(min=0),
        attention_mask=(tokens >= 0).long(),
        max_new_tokens=max(row.cap for row in batch),
        logits_processor=[take],
        stopping_criteria=[done],
    )
    for row in batch:
        row.tokens_read = len(row.prompt)
