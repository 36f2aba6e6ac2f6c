"""A LanguageModel behind an OpenAI-compatible endpoint."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from wrangler.costs import Budget, Quote
from wrangler.errors import UsageError, WranglerError
from wrangler.lms.hosted.dialects import dialect_of
from wrangler.lms.hosted.dispatch import Batch, Dispatch, Row
from wrangler.lms.hosted.endpoint import Endpoint, Price
from wrangler.lms.hosted.neighbours import must_go_alone
from wrangler.lms.hosted.packs import TEMPLATE_VERSION
from wrangler.lms.hosted.prices import FREE, Tariff, Usage, tariff_of
from wrangler.lms.hosted.relay import remote_host_of
from wrangler.lms.hosted.remedies import explain
from wrangler.lms.hosted.replies import Fault, Kind
from wrangler.lms.hosted.sizing import Sizer
from wrangler.lms.hosted.throttle import Throttle
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.lms.tokens import vocabulary_of
from wrangler.storage.paths import config_folder
from wrangler.task import Input

_SECONDS_PER_REQUEST = 0.5
_SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([mb])(?![a-z\d])")


class HostedModel:
    """What it learns of its server, such as the pack size that works, lasts as long as this object."""

    download_bytes = 0
    template = TEMPLATE_VERSION

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.name = endpoint.name
        self.pack = endpoint.pack
        self._dialect = dialect_of(endpoint)
        self._throttle = Throttle(endpoint, self._dialect)

    @property
    def host(self) -> str:
        return self._shown.host

    @property
    def identity(self) -> str:
        effort = f" effort={self._dialect.reasoning_effort}" if self._dialect.reasoning_effort else ""
        where = f"{self.endpoint.base_url} {self.endpoint.model}"
        return f"{where} template={TEMPLATE_VERSION} pack={self.pack}{effort}"

    @property
    def parameters(self) -> float | None:
        size = _SIZE_IN_NAME.search(self.endpoint.model.lower())
        named = float(size[1]) * {"m": 1e6, "b": 1e9}[size[2]] if size else None
        return self.endpoint.parameters or named

    @property
    def price(self) -> Price | None:
        return None if self._tariff is None else Price(self._tariff.input, self._tariff.output)

    def packed(self, rows: int) -> HostedModel:
        """A copy that sends at most so many rows in a request."""
        if rows < 1:
            raise UsageError(f"A pack cannot hold {rows} rows.", "Give 1 or more.")
        return self._copy(pack=rows)

    def shared(self, workers: int) -> HostedModel:
        """A copy for each of so many processes, with its share of the limits and at least one request."""
        if workers < 1:
            raise UsageError(f"A model cannot be shared by {workers} workers.", "Give 1 or more.")
        requests, tokens = self.endpoint.requests_per_minute, self.endpoint.tokens_per_minute
        return self._copy(
            requests_per_minute=requests and requests / workers,
            tokens_per_minute=tokens and tokens / workers,
            quirks={**self.endpoint.quirks, "concurrency": max(1, self._dialect.concurrency // workers)},
        )

    def size_on_hub(self) -> int:
        return 0

    def check(self) -> None:
        """Raise WranglerError unless the server answers and takes the key. Sends no cell, and is free."""
        from wrangler.lms.hosted.connection import connect

        with connect(self.endpoint) as connection:
            listed = connection.list_models(self._dialect.list_key_headers)
        if isinstance(listed, Fault):
            raise explain(listed, self.endpoint)
        wanted = self.endpoint.model.lower()
        if self._dialect.lists_models and not {wanted, f"{wanted}:latest"} & {
            name.lower() for name in listed
        }:
            raise explain(Fault(Kind.NOT_FOUND, "it is not in the server's list"), self.endpoint)

    def quote(self, prompt: Prompt, inputs: Sequence[Input]) -> Quote:
        """The estimate supposes that no pack fails. The bound covers retries, and `ask` keeps to it."""
        batches = self._batches([Question(prompt, row) for row in inputs])
        usages = [usage for batch in batches for usage in self._expected(batch)]
        total = Usage(sum(usage.input for usage in usages), sum(usage.output for usage in usages))
        seconds = self._seconds(len(usages), total)
        if self._tariff is None:
            return Quote(total.input, total.output, seconds, None, None)
        return Quote(
            total.input, total.output, seconds, self._tariff.dollars(total), self._allowance(batches)
        )

    def ask(self, questions: Sequence[Question], budget: Budget) -> Generator[tuple[int, Answer]]:
        if not questions:
            return
        if self._tariff is None and math.isfinite(budget.cap):
            raise WranglerError(
                f"The price of {self.name} is unknown, so a budget cannot be kept.",
                "Give it in dollars per million tokens, as price = { input = 0.5, output = 2 } under "
                f'[models."{self.name}"] in {config_folder() / "wrangler.toml"}, or run without a budget.',
            )
        if not self._shown.relay and (remote := remote_host_of(self.endpoint)):
            raise WranglerError(
                f"{self.name} was taken to run on this machine, but Ollama passes it on to {remote}.",
                "Nothing was sent there. Run again to use it as a cloud model, or choose another.",
            )
        from wrangler.lms.hosted.connection import connect

        batches = self._batches(questions)
        allowance = Budget(self._allowance(batches))
        dispatch = Dispatch(self.endpoint, self._throttle, self._tariff or FREE, budget, allowance)
        with connect(self.endpoint) as connection:
            yield from dispatch.run(batches, connection)

    @cached_property
    def _tariff(self) -> Tariff | None:
        return tariff_of(self._shown)

    @cached_property
    def _shown(self) -> Endpoint:
        """The endpoint as the user is told of it. `ask` looks again, so the server need not be up yet."""
        with suppress(WranglerError):
            return replace(self.endpoint, remote_host=remote_host_of(self.endpoint))
        return self.endpoint

    def _copy(self, **settings: Any) -> HostedModel:
        copy = HostedModel(replace(self.endpoint, **settings))
        # On another machine the same name may be a cloud model, to which the user has not agreed.
        copy._shown = replace(self._shown, **settings)
        return copy

    def _batches(self, questions: Sequence[Question]) -> list[Batch]:
        by_prompt: defaultdict[Prompt, list[Row]] = defaultdict(list)
        for position, question in enumerate(questions):
            by_prompt[question.prompt].append(Row(position, question.input))
        batches = []
        for prompt, rows in by_prompt.items():
            sizer = Sizer(prompt, vocabulary_of(self.endpoint.model))
            together, apart = Batch(sizer, deque(), self.pack), Batch(sizer, deque(), 1)
            for row, alone in zip(rows, must_go_alone(prompt, [row.input for row in rows]), strict=True):
                (apart if alone else together).rows.append(row)
            batches += [together, apart]
        return batches

    def _expected(self, batch: Batch) -> Iterator[Usage]:
        inputs, start, pack = batch.inputs, 0, min(batch.pack, self._throttle.pack)
        while start < len(inputs):
            count = batch.sizer.fit(inputs[start : start + pack], self._dialect)
            yield batch.sizer.expected(inputs[start : start + count], self._dialect)
            start += count

    def _allowance(self, batches: Sequence[Batch]) -> float:
        tariff = self._tariff or FREE
        return sum(batch.sizer.allowance(batch.inputs, self._dialect, tariff) for batch in batches)

    def _seconds(self, requests: int, usage: Usage) -> float:
        endpoint = self.endpoint
        # A server on this machine shares one processor between its requests.
        lanes = 1 if endpoint.on_loopback else min(self._dialect.concurrency, max(1, requests))
        working = (requests * _SECONDS_PER_REQUEST + usage.output / self._dialect.tokens_per_second) / lanes
        return max(working, endpoint.seconds_to_send(requests, usage.input + usage.output))
