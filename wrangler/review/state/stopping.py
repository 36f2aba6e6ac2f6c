"""Stopping a pass over the column once a newer answer has made it useless."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, cast

import numpy as np

from wrangler.routes.free import FreeRung
from wrangler.routes.method import Guesses, Method, matrix
from wrangler.routes.protocol import Rung
from wrangler.task import Input, Reason, Task

_FIRST_BLOCK = 128
_QUICK_SECONDS = 0.03
# Each thread has its own, since a save may share a fit with a pass that is stopped.
_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


class _Unwanted(Exception):
    pass


@contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """The body ends at the first checkpoint at which it is no longer wanted."""
    token = _is_wanted.set(is_wanted)
    with suppress(_Unwanted):
        try:
            yield
        finally:
            _is_wanted.reset(token)


def checkpoint() -> None:
    if not _is_wanted.get()():
        raise _Unwanted


def stoppable(rung: Rung) -> Rung:
    """The same rung, with a checkpoint before its fit and between blocks of rows."""
    if not isinstance(rung, FreeRung):
        return rung

    def fit(task: Task) -> Method | None:
        checkpoint()
        method = rung.fit_method(task)
        return None if method is None else cast(Method, _InBlocks(method))

    return replace(rung, fit_method=fit)


class _InBlocks:
    """What a method says of a row does not depend on the others, so it says the same in blocks."""

    def __init__(self, method: Method) -> None:
        self._method = method

    def __getattr__(self, name: str) -> Any:
        return getattr(self._method, name)

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        parts = [self._method.apply(inputs[block]) for block in _blocks(len(inputs))]
        names = list(dict.fromkeys(name for part in parts for name in part.evidence))
        evidence = np.concatenate([matrix(part.evidence, names, len(part.answers)) for part in parts])
        return Guesses(
            [answer for part in parts for answer in part.answers],
            dict(zip(names, evidence.T, strict=True)),
            [doubt for part in parts for doubt in part.doubts],
        )

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        blocks = _blocks(len(inputs))
        return [each for block in blocks for each in self._method.explain(inputs[block], answers[block])]


def _blocks(rows: int) -> Iterator[slice]:
    """They grow while they are quick, since some methods are a thousand times faster than others."""
    start, size = 0, _FIRST_BLOCK
    while start < max(rows, 1):
        checkpoint()
        began = time.perf_counter()
        yield slice(start, start := start + size)
        size *= 2 if time.perf_counter() - began < _QUICK_SECONDS else 1
