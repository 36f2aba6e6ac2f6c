"""The methods that call no language model. To add one, list it here and rebuild the assessor."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wrangler import rules
from wrangler.learners import lists, spans
from wrangler.learners.lists.phrases import PHRASES as LIST_PHRASES
from wrangler.learners.spans.phrases import PHRASES as SPAN_PHRASES
from wrangler.routes.likeness import bunching
from wrangler.routes.method import Method
from wrangler.routes.protocol import FreeRoute, Wish
from wrangler.task import RULES, Input, Task

PHRASES = {**rules.PHRASES, **LIST_PHRASES, **SPAN_PHRASES}


@dataclass(frozen=True)
class FreeRung:
    name: str
    fit_method: Callable[[Task], Method | None]
    directions: Mapping[str, int]
    """Whether more of each piece of its evidence can only help (1) or only hurt (-1)."""
    vetoes: Sequence[str] = ()
    telling: Callable[[Sequence[Input]], Sequence[int]] = field(default=lambda _: ())
    wish: Callable[[Task], Wish | None] = field(default=lambda _: None)
    advises: bool = False
    is_free = True

    def fit(self, task: Task) -> list[FreeRoute]:
        method = self.fit_method(task)
        return [] if method is None else [FreeRoute(self.name, method, task, self.vetoes, bunching(task))]


class _Download(NamedTuple):
    name: str
    download_bytes: int
    host: None = None

    def size_on_hub(self) -> int:
        return self.download_bytes


def free_rungs(encoder: lists.Encoder | None) -> list[FreeRung]:
    """In the order in which they are consulted: the quickest first."""

    def has_list(task: Task) -> bool:
        return bool(task.choices or lists.suggested(task))

    def fit_lists(task: Task) -> Method | None:
        return (
            lists.fit(task, encoder if encoder and not encoder.download_bytes else None)
            if has_list(task)
            else None
        )

    def wish_encoder(task: Task) -> Wish | None:
        if not encoder or not has_list(task) or not (size := encoder.download_bytes):
            return None
        matcher = lists.fit(task, None)
        return (
            Wish(_Download(encoder.name, size), encoder.download)
            if matcher and matcher.wants_encoder
            else None
        )

    return [
        FreeRung(RULES, rules.fit, rules.DIRECTIONS, rules.VETOES, rules.telling),
        FreeRung("lists", fit_lists, lists.DIRECTIONS, wish=wish_encoder),
        FreeRung("spans", spans.fit, spans.DIRECTIONS),
    ]
