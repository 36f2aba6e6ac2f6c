"""Greedy decoding in which rows share the work of reading what they have in common.

All rows in flight form one sequence, with a mask that shows each token only its own row. A token that
follows the same tokens in several rows is computed once, no padding is computed, and a row that ends
makes room for the next at once.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from transformers import AttentionInterface

from wrangler.lms.local.decoding import Logprobs, Row, log_softmax

_ARCHITECTURES = {"granite", "llama", "mistral", "qwen2", "qwen3", "smollm3"}
_ATTENTION = "wrangler_shared"
# Every token attends over all slots, so on a processor more rows cost more than they gain.
_ROWS = {"cpu": 24}
_ROWS_ON_ACCELERATOR = 128
_SLOTS_PER_ROW = 48
# A pass this small spends its time fetching weights, so guessed tokens ride along almost free.
_SMALL_PASS = 24


def can_share(config: Any) -> bool:
    """Whether the architecture mixes tokens by full attention alone."""
    return config.model_type in _ARCHITECTURES and not getattr(config, "sliding_window", None)


class Memory:
    """The keys and values of the tokens in flight, one slot each."""

    def __init__(self) -> None:
        self.size = 0
        self._free: list[int] = []
        self._users: Counter[int] = Counter()
        self._slot_after: dict[tuple[int, int], int] = {}
        self._place_of: dict[int, tuple[int, int]] = {}
        self._layers: dict[int, torch.Tensor] = {}

    @property
    def used(self) -> int:
        return self.size - len(self._free)

    def share(self, tokens: list[int]) -> list[int]:
        """The slots that already hold the start of `tokens`."""
        slots = [-1]
        for token in tokens:
            if (slot := self._slot_after.get((slots[-1], token))) is None:
                break
            slots.append(slot)
        self._users.update(slots[1:])
        return slots[1:]

    def extend(self, slots: list[int], tokens: list[int]) -> None:
        for token in tokens:
            slot = heapq.heappop(self._free) if self._free else self.size
            self.size = max(self.size, slot + 1)
            self._users[slot] = 1
            place = (slots[-1] if slots else -1, token)
            if self._slot_after.setdefault(place, slot) == slot:
                self._place_of[slot] = place
            slots.append(slot)

    def release(self, slots: list[int]) -> None:
        for slot in slots:
            self._users[slot] -= 1
            if not self._users[slot]:
                heapq.heappush(self._free, slot)
                if slot in self._place_of:
                    del self._slot_after[self._place_of.pop(slot)]

    def store(self, layer: int, slots: torch.Tensor, states: torch.Tensor) -> torch.Tensor:
        """Put a layer's new keys and values in their slots, and return all that it holds."""
        held = self._layers.get(layer, states[:, :, :0])
        if held.shape[2] < self.size:
            held = self._layers[layer] = torch.nn.functional.pad(
                held, (0, 0, 0, self.size + 128 - held.shape[2])
            )
        return held.index_copy_(2, slots, states)


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: torch.Tensor,
    *,
    scaling: float,
    memory: Memory,
    slots: torch.Tensor,
    **_: object,
) -> tuple[torch.Tensor, None]:
    held = memory.store(module.layer_idx, slots, torch.cat([key, value]))[:, :, : mask.shape[-1]]
    mixed = torch.nn.functional.scaled_dot_product_attention(
        query, held[:1], held[1:], attn_mask=mask, scale=scaling, enable_gqa=True
    )
    return mixed.transpose(1, 2), None


AttentionInterface.register(_ATTENTION, _attend)


# What each network last read, so that a job's trial and waves read the examples once between them.
_left: WeakKeyDictionary[Any, tuple[Memory, list[list[int]]]] = WeakKeyDictionary()


def decode_shared(network: Any, rows: Iterator[Row], ends: Callable[[int], bool]) -> Iterator[Row]:
    network.set_attn_implementation(_ATTENTION)
    most_rows = _ROWS.get(network.device.type, _ROWS_ON_ACCELERATOR)
    # It is taken out while in use, so a run that is cut short leaves nothing half written.
    memory, finished = _left.pop(network, (Memory(), []))
    slots: dict[Row, list[int]] = {}
    while True:
        fresh = {row: row.written[-1:] for row in slots}
        for row, tokens in fresh.items():
            memory.extend(slots[row], tokens)
        room = most_rows * _SLOTS_PER_ROW + max(map(len, slots.values()), default=0) + sum(map(len, finished))
        while len(slots) < most_rows and (not slots or memory.used < room) and (new := next(rows, None)):
            # The last token is always computed, since its logits are not kept.
            slots[new] = memory.share(new.prompt[:-1])
            fresh[new] = new.prompt[len(slots[new]) :]
            new.tokens_read = len(fresh[new])
            memory.extend(slots[new], fresh[new])
        if not slots:
            _left[network] = memory, finished
            return
        # Only now, so that the rows just taken in could share what the finished ones had read.
        while finished:
            memory.release(finished.pop())

        spare = max(0, _SMALL_PASS - sum(map(len, fresh.values()))) // len(slots)
        guesses = {row: _guess(row)[:spare] for row in slots}
        for row, guess in guesses.items():
            memory.extend(slots[row], guess)
            fresh[row] += guess
        predictions = _predict(network, memory, slots, fresh, guesses)
        for row, guess in guesses.items():
            for guessed, logprobs in zip(
                [*guess, None], list(islice(predictions, len(guess) + 1)), strict=True
            ):
                if row.write(logprobs, ends) != guessed or row.done:
                    break
            sound = len(row.prompt) + len(row.written) - 1
            memory.release(slots[row][sound:])
            del slots[row][sound:]
            if row.done:
                finished.append(slots.pop(row))
                yield row


def _guess(row: Row) -> list[int]:
    """What may come next: the rest of the draft, or else what followed the last token in the prompt."""
    if row.draft[: len(row.written)] == row.written:
        return row.draft[len(row.written) :]
    if row.written[-1] not in row.prompt:
        return []
    start = len(row.prompt) - row.prompt[::-1].index(row.written[-1])
    return row.prompt[start : start + 4]


@torch.inference_mode()
def _predict(
    network: Any,
    memory: Memory,
    slots: dict[Row, list[int]],
    fresh: dict[Row, list[int]],
    guesses: dict[Row, list[int]],
) -> Iterator[Logprobs]:
    """One pass over the fresh tokens; predicts the token after each row's last and after each guess."""
    width = max(map(max, slots.values())) + 1
    masks, tokens, positions, new_slots = [], [], [], []
    wanted: list[int] = []
    for row, own in slots.items():
        position_in_row = np.full(width, len(own))
        position_in_row[own] = np.arange(len(own))
        span = np.arange(len(own) - len(fresh[row]), len(own))
        masks.append(position_in_row <= span[:, None])
        tokens += fresh[row]
        positions += span.tolist()
        new_slots += own[-len(span) :]
        wanted += range(len(tokens) - len(guesses[row]) - 1, len(tokens))
    with torch.device(network.device):
        mask = torch.where(torch.tensor(np.concatenate(masks)), 0.0, -torch.inf).to(network.dtype)
        arguments = {
            "input_ids": torch.tensor([tokens]),
            "position_ids": torch.tensor([positions]),
            "logits_to_keep": torch.tensor(wanted),
            "slots": torch.tensor(new_slots),
        }
    return log_softmax(
        network(**arguments, attention_mask=mask[None, None], memory=memory, use_cache=False).logits[0]
    )
