"""Which rows are listed, and on which lines."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from wrangler.engine.job import Job
from wrangler.review.state.snapshot import Snapshot
from wrangler.shapes import shape
from wrangler.task import Status

Lines = Sequence[Sequence[int]]
"""The rows behind each line: the copies of an input or, grouped, all of a shape."""


class Listing(NamedTuple):
    only: Status | None = None
    search: str = ""
    grouped: bool = False

    def lines(self, job: Job, snapshot: Snapshot) -> Lines:
        """`snapshot` covers the whole of `job`."""
        wanted, outcomes = self.search.casefold(), snapshot.outcomes
        lines = [
            rows
            for cells, rows in job.copies.items()
            if self.only in (None, outcomes[rows[0]].status)
            and (not wanted or wanted in "\n".join([*cells, outcomes[rows[0]].answer or ""]).casefold())
        ]
        if not self.grouped:
            return lines
        groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for rows in lines:
            groups[outcomes[rows[0]].status, shape(job.inputs[rows[0]])] += rows
        return sorted(
            groups.values(), key=lambda rows: (outcomes[rows[0]].status in ("ok", "example"), -len(rows))
        )
