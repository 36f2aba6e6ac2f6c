"""What stands for a column that is too long to hold. It is the same however the rows are sorted or cut."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wrangler.big.reading import Reading
from wrangler.engine.job import Job
from wrangler.routes.free import free_rungs
from wrangler.sheets.blocks import Block
from wrangler.sheets.text.formulas import is_signed_digits
from wrangler.targets import Target
from wrangler.task import Answered, Input, scatter

INPUTS = 20_000
"""As many as a fit looks through."""
MOST_TYPED = 50_000
_ALL = 2**64


@dataclass
class Sample:
    limit: int = _ALL
    """It has every input whose `scatter` is under this."""
    counts: Counter[Input] = field(default_factory=Counter)
    rows: dict[Input, int] = field(default_factory=dict)
    """The first row of each of those inputs, and of those that settle a convention."""
    telling: list[Input] = field(default_factory=list)
    typed: dict[tuple[Input, str], int] = field(default_factory=dict)
    answered: dict[Input, Answered] = field(default_factory=dict)
    fresh: set[Input] = field(default_factory=set)
    overruled: set[Input] = field(default_factory=set)
    vetoed: set[Input] = field(default_factory=set)
    signed: list[str] = field(default_factory=list)
    is_retaught: bool = False

    @property
    def scale(self) -> float:
        """How many of the column's distinct inputs each of its own stands for."""
        return _ALL / self.limit

    def add(self, later: Sample) -> None:
        self.counts.update(later.counts)
        for pair, row in later.typed.items():
            self.typed.setdefault(pair, row)
        for cells, row in later.rows.items():
            self.rows.setdefault(cells, row)
        self.answered |= later.answered
        self.fresh |= later.fresh
        self.overruled |= later.overruled
        self.vetoed |= later.vetoed
        self.is_retaught |= later.is_retaught
        self.signed = self.signed or later.signed
        self.telling = _telling(list(dict.fromkeys(self.telling + later.telling)))
        if len(self.counts) > 2 * INPUTS or len(self.typed) > 2 * MOST_TYPED:
            self.trim()

    def trim(self) -> None:
        keys = {cells: key for cells in self.counts if (key := scatter(cells)) < self.limit}
        if len(keys) > INPUTS:
            self.limit = sorted(keys.values())[INPUTS]
        self.counts = Counter({cells: self.counts[cells] for cells, key in keys.items() if key < self.limit})
        self.rows = {cells: self.rows[cells] for cells in (*self.counts, *self.telling)}
        self.answered = {cells: each for cells, each in self.answered.items() if cells in self.counts}
        self.overruled &= self.counts.keys()
        if len(self.typed) > MOST_TYPED:
            self.typed = dict(
                heapq.nsmallest(MOST_TYPED, self.typed.items(), lambda each: scatter(each[0][0]))
            )
            self.fresh &= {cells for cells, _ in self.typed}

    def job(self, like: Job, for_fitting: bool = False) -> Job:
        """`like` gives all but the rows. For fitting, those are only the ones that a fit takes."""
        job = self._job(like, [cells for cells in self.rows if cells not in self.vetoed])
        return self._job(like, job.task(free_rungs(None)).sample) if for_fitting else job

    def _job(self, like: Job, inputs: Sequence[Input]) -> Job:
        return replace(
            like,
            inputs=[*(cells for cells, _ in self.typed), *inputs],
            row_names=[*self.typed.values(), *(self.rows[cells] for cells in inputs)],
            typed=dict(enumerate(answer for _, answer in self.typed)),
            problems={},
            answered=[]
            if self.is_retaught
            else list(({each.input: each for each in like.answered} | self.answered).values()),
            fresh=self.fresh,
            overruled=self.overruled,
        )


def sample_block(reading: Reading, block: Block, limits: list[int]) -> list[Sample]:
    """A limit of 0 asks only for what changes how other blocks are written."""
    return [
        _sample(target, block, limit) for target, limit in zip(reading.targets(block), limits, strict=True)
    ]


def _sample(target: Target, block: Block, limit: int) -> Sample:
    column, job, _ = target
    rows, inputs = column.row_numbers, column.inputs
    [shown] = block.read([column.layout.target], rows) if column.typed else [None]
    signed = [shown.texts[at] for at in column.typed if shown and is_signed_digits(shown.texts[at])]
    found = Sample(
        limit, vetoed={inputs[at] for at in column.vetoed}, signed=signed[:1], is_retaught=column.is_retaught
    )
    if not limit:
        return found
    counts = replace(job, given=(), learns=False).counts
    found.counts = Counter({cells: count for cells, count in counts.items() if scatter(cells) < limit})
    found.telling = _telling(list(counts))
    firsts = dict(zip(reversed(inputs), reversed(rows), strict=True))
    found.rows = {cells: firsts[cells] for cells in (*found.counts, *found.telling)}
    for at, answer in column.typed.items():
        if at not in job.problems:
            found.typed.setdefault((inputs[at], answer), rows[at])
    found.answered = {each.input: each for each in job.answered if each.input in found.counts}
    found.fresh, found.overruled = set(job.fresh), found.counts.keys() & job.overruled
    return found


def _telling(inputs: list[Input]) -> list[Input]:
    return [inputs[at] for rung in free_rungs(None) for at in rung.telling(inputs)] if inputs else []
