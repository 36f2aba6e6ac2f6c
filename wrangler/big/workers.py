"""Where tasks run: in this process, on this machine's cores, or on a Dask cluster."""

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from importlib.metadata import version
from itertools import starmap
from typing import Any

from wrangler.big.kit import Kit
from wrangler.errors import WranglerError

_CONNECTING_SECONDS = 10
_WAITING_SECONDS = 60


class Cores:
    """Its processes start at the first task, and serve until it is closed."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count
        self._pool: ProcessPoolExecutor | None = None

    @cached_property
    def count(self) -> int:
        from joblib import cpu_count

        return self._count or int(cpu_count())

    def share(self, kit: Kit) -> Kit:
        return kit

    def warm(self, kit: Kit) -> None:
        """Have the processes start and fit the recipe now, while this one is busy with something else."""
        for _ in range(self.count if self.count > 1 else 0):
            self._started().submit(_fit, kit)

    def map[T](self, function: Callable[..., T], tasks: Iterable[Sequence[Any]]) -> Iterator[T]:
        """The tasks have the same first argument, which is large: it goes until each process has had it."""
        if self.count == 1:
            yield from starmap(function, tasks)
            return
        holders: set[int] = set()

        def submit(function: Callable[..., T], first: Any, *others: Any) -> Any:
            return self._started().submit(_run, function, [first] * (len(holders) < self.count), others)

        try:
            for process, result in _in_order(submit, function, tasks, 3 * self.count):
                holders.add(process)
                yield result
        except BrokenExecutor:
            self.close()
            raise WranglerError(
                "A worker process was ended, perhaps for want of memory.", "Run again with fewer --workers."
            ) from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _started(self) -> ProcessPoolExecutor:
        # Not fork, which is unsafe once a library has started threads.
        self._pool = self._pool or ProcessPoolExecutor(
            self.count, multiprocessing.get_context("spawn"), _settle_in
        )
        return self._pool


class Cluster:
    """Dask places the tasks, and runs again those of a worker that is lost."""

    def __init__(self, address: str) -> None:
        try:
            distributed = import_module("distributed")
        except ImportError:
            raise WranglerError(
                "--scheduler needs the extra big.", "Run pip install 'sheet-wrangler[big]'."
            ) from None
        self.address = address
        try:
            asyncio.run(asyncio.wait_for(_greet(distributed, address), _CONNECTING_SECONDS))
            self.client: Any = distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise WranglerError(
                f"No Dask scheduler answers at {address}.",
                "Start one with `dask scheduler`, and give the address that it prints.",
            ) from None
        try:
            self._check()
        except BaseException:
            self.close()
            raise

    @property
    def count(self) -> int:
        return max(1, len(self.client.nthreads()))

    def share(self, kit: Kit) -> Any:
        """The result of a task, since scattered data would be lost with its workers."""
        return self.client.submit(_same, kit, pure=False)

    def map[T](self, function: Callable[..., T], tasks: Iterable[Sequence[Any]]) -> Iterator[T]:
        def submit(*call: Any) -> Any:
            # Dask would search a tuple or a list for tasks, cell by cell.
            wrapped = (each if hasattr(each, "client") else _Parcel(each) for each in call)
            return self.client.submit(_call, *wrapped, pure=False)

        with self._explained():
            yield from _in_order(submit, function, tasks, 3 * self.count)

    def close(self) -> None:
        self.client.close()

    def _check(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=_WAITING_SECONDS)
        except TimeoutError:
            raise WranglerError(
                f"The cluster at {self.address} has no workers.",
                f"Start some with `dask worker {self.address}`.",
            ) from None
        own = version("sheet-wrangler")
        if {*self.client.run(version, "sheet-wrangler", on_error="return").values()} != {own}:
            raise WranglerError(
                f"Not every worker has Wrangler {own}.",
                "Install the same version on the scheduler and the workers.",
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except KilledWorker:
            raise WranglerError(
                "One task ended several workers in a row.", "See their logs, and give each more memory."
            ) from None
        except CancelledError:
            raise WranglerError(
                f"The scheduler at {self.address} was lost.", "Run again once it is back."
            ) from None


async def _greet(distributed: Any, address: str) -> None:
    """A client would wait for ever on a port that is open and is no scheduler's, such as the dashboard's."""
    security = distributed.Security().get_connection_args("client")
    async with distributed.rpc(address, connection_args=security) as scheduler:
        await scheduler.identity()


class _Parcel:
    def __init__(self, content: Any) -> None:
        self.content = content


def _call(*call: Any) -> Any:
    function, *arguments = (each.content if isinstance(each, _Parcel) else each for each in call)
    return function(*arguments)


def _same[T](value: T) -> T:
    return value


def _in_order(
    submit: Callable[..., Any], function: Callable[..., Any], tasks: Iterable[Sequence[Any]], ahead: int
) -> Iterator[Any]:
    """Only so many tasks are out at once, which bounds the memory on every side."""
    waiting: deque[Any] = deque()
    try:
        for arguments in tasks:
            waiting.append(submit(function, *arguments))
            if len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


_held: list[Any] = []


def _run[T](function: Callable[..., T], first: list[Any], others: Sequence[Any]) -> tuple[int, T]:
    _held[:] = first or _held
    return os.getpid(), function(*_held, *others)


def _fit(kit: Kit) -> None:
    for each in kit.fitted:
        each.fit.verdicts(each.recipe.task.sample[:1])


def _settle_in() -> None:
    """A worker takes one core, leaves Ctrl-C to its parent, and does not outlive it."""
    from threadpoolctl import threadpool_limits

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    # A block makes many small objects and few cycles.
    gc.set_threshold(200_000)
