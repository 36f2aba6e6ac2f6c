"""One budget and one rate limit for a whole run, however many workers it has."""

import os
import secrets
import sys
import threading
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any

from wrangler.costs import Budget
from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Answer, LanguageModel, Question


class SharedModel:
    """A model as a worker sees it: on its own disk, or with its part of the rate limits."""

    def __init__(self, model: LanguageModel, may_download: bool) -> None:
        # A copy, since where the weights lie and when a request may next go are facts of one machine.
        model = LocalModel(model.name) if isinstance(model, LocalModel) else model
        self._whole = model.shared(1) if isinstance(model, HostedModel) else model
        self._part, self._workers, self._may_download = self._whole, 1, may_download

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._part, name)

    def ask(self, questions: Sequence[Question], budget: Budget) -> Generator[tuple[int, Answer]]:
        if self._part.download_bytes != 0 and not self._may_download:
            raise WranglerError(f"A worker lacks {self.name}.", "Name it in `models` to let it download.")
        if isinstance(self._whole, HostedModel):
            if not (client := _worker_client()):
                raise _unshared()
            # Workers come and go.
            if (workers := max(1, len(client.nthreads()))) != self._workers:
                self._part, self._workers = self._whole.shared(workers), workers
        return self._part.ask(questions, budget)


class SharedBudget(Budget):
    """Every hold goes into one ledger on Dask's scheduler, so a task that runs twice pays twice from it.

    `spent` is the ledger's sum when this copy last looked, and what it has spent itself since.
    """

    def __init__(self, cap: float | None) -> None:
        super().__init__(cap)
        self.name, self._process = secrets.token_hex(8), os.getpid()

    def for_task(self) -> SharedBudget:
        copy = SharedBudget(self.cap)
        copy.name, copy._process = self.name, self._process
        copy.spent = self._enter("total")
        return copy

    def total(self, client: Any) -> float:
        """With all that lost workers had sent for."""
        return float(client.run_on_scheduler(_enter, self.name, self.cap, None, "total", ()))

    @property
    def is_held(self) -> bool:
        return bool(self._enter("is_held"))

    def covers(self, most: float) -> bool:
        return bool(self._enter("covers", most))

    def hold(self, most: float) -> bool:
        return bool(self._enter("hold", most))

    def settle(self, most: float, dollars: float, *, confirmed: bool = True) -> None:
        self._enter("settle", most, dollars, confirmed)
        self.spent += dollars

    def _enter(self, action: str, *arguments: object) -> Any:
        if client := _worker_client():
            worker = sys.modules["distributed"].get_worker().address
            return client.run_on_scheduler(_enter, self.name, self.cap, worker, action, arguments)
        if os.getpid() != self._process:
            raise _unshared()
        return _enter(self.name, self.cap, None, action, arguments)


class _Ledger:
    def __init__(self, cap: float) -> None:
        self.budget = Budget(cap)
        self.holds: defaultdict[str | None, list[float]] = defaultdict(list)

    def total(self, _: str | None) -> float:
        return self.budget.spent

    def is_held(self, _: str | None) -> bool:
        return self.budget.is_held

    def covers(self, _: str | None, most: float) -> bool:
        return self.budget.covers(most)

    def hold(self, worker: str | None, most: float) -> bool:
        if is_covered := self.budget.hold(most):
            self.holds[worker].append(most)
        return is_covered

    def settle(self, worker: str | None, most: float, dollars: float, confirmed: bool) -> None:
        if most in self.holds[worker]:
            self.holds[worker].remove(most)
            self.budget.settle(most, dollars, confirmed=confirmed)

    def write_off(self, worker: str | None) -> None:
        """Nobody will learn what a lost worker's requests cost, so each counts at its most."""
        for most in self.holds.pop(worker):
            self.budget.settle(most, most)


_ledgers: dict[str, _Ledger] = {}
_LOCK = threading.Lock()


def _enter(
    run: str,
    cap: float,
    worker: str | None,
    action: str,
    arguments: Sequence[object],
    dask_scheduler: Any = None,
) -> Any:
    """Runs on the scheduler, or in the one process that has all the tasks."""
    with _LOCK:
        ledger = _ledgers.setdefault(run, _Ledger(cap))
        for lost in ledger.holds.keys() - dask_scheduler.workers.keys() if dask_scheduler else ():
            ledger.write_off(lost)
        return getattr(ledger, action)(worker, *arguments)


def _worker_client() -> Any:
    """None outside a cluster's task."""
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            distributed.get_worker()
            return distributed.get_client()
    return None


def _unshared() -> WranglerError:
    return WranglerError(
        "Dask's pool of processes cannot share a budget or a hosted model's rate limits.",
        "Use its threads, or start a dask.distributed.Client.",
    )
