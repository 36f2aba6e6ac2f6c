"""What greedy decoding takes and gives, and the plain way to do it, which suits any causal model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import torch

_BATCH = 16


@dataclass(eq=False)
class Row:
    position: int
    prompt: list[int]
    cap: int
    draft: list[int]
    written: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    tokens_read: int = 0
    """Prompt tokens that were computed for this row, and not shared from another."""
    ended: bool = False

    @property
    def done(self) -> bool:
        return self.ended or len(self.written) >= self.cap

    def write(self, token: int, logprob: float, ends: Callable[[int], bool]) -> None:
        self.written.append(token)
        self.logprobs.append(logprob)
        self.ended = ends(token)


def likeliest(logits: torch.Tensor) -> Iterator[tuple[int, float]]:
    """Each position's likeliest token, with its log-probability."""
    logprobs, tokens = logits.float().log_softmax(-1).max(-1)
    return zip(tokens.tolist(), logprobs.tolist(), strict=True)


def decode_padded(network: Any, rows: Iterator[Row], ends: Callable[[int], bool]) -> Iterator[Row]:
    while batch := list(islice(rows, _BATCH)):
        _generate(network, batch, ends)
        yield from batch


def _generate(network: Any, batch: list[Row], ends: Callable[[int], bool]) -> None:
    from transformers import GenerationConfig

    def take(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        for row, (token, logprob) in zip(batch, likeliest(logits), strict=True):
            if not row.done:
                row.write(token, logprob, ends)
        return logits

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
