"""The passes over a file that is too large to hold. Each takes the blocks in order, a few at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import IO, Any, cast

from wrangler import sheets
from wrangler.big import steps
from wrangler.big.asking import Asked
from wrangler.big.kit import Kit
from wrangler.big.reading import Place, Reading, Terms
from wrangler.big.sample import Sample, sample_block
from wrangler.big.tally import Tally
from wrangler.big.workers import Cluster, Cores
from wrangler.engine.run import Progress, Watcher
from wrangler.sheets.blocks import Block, Divisible
from wrangler.sheets.cells import MAX_ROWS
from wrangler.sheets.output import save
from wrangler.targets import Target
from wrangler.task import Input

QUICKER_ROWS = 50_000
"""Past so many, starting other processes pays."""
HELD_ROWS, HELD_BYTES = MAX_ROWS, 256 << 20
"""The most that is held where all the rows at once would be of use."""
_SHOWN = 4_000


def open_head(path: Path, rows: int, **options: Any) -> sheets.Table | None:
    """The head of a file that is to be streamed, for having more `rows` or too many bytes."""
    if not sheets.table.is_divisible(path):
        return None
    head = sheets.open_table(path, head_only=True, **options)
    return head if is_over(head, rows) else None


def is_long(path: Path) -> bool:
    """True for a file that is sure to be streamed, and takes a while to open."""
    return sheets.table.is_divisible(path) and path.stat().st_size > HELD_BYTES


def is_over(head: sheets.Table, rows: int) -> bool:
    grid = cast(Divisible, head.grid)
    return grid.length > rows or grid.size > HELD_BYTES


class Stream:
    def __init__(
        self,
        head: sheets.Table,
        source: Sequence[str],
        targets: Sequence[Target],
        terms: Sequence[Terms],
        watch: Watcher,
    ) -> None:
        """`targets` are those of the head."""
        self.head, self.targets, self._watch = head, list(targets), watch
        self._grid = cast(Divisible, head.grid)
        self._reading = Reading.of(head, source, targets, terms)
        self._open: list[list[list[Input]]] = []
        """For each block and target, the inputs that go to the models."""
        self._is_scanned = self._reading.columns == self._reading.sources

    @property
    def rows(self) -> int:
        return self._grid.length - self.head.header_row

    def sample(self, workers: Cores | Cluster) -> list[Sample]:
        return self._scan(workers, [Sample() for _ in self.targets])

    def forget_earlier(self, samples: Sequence[Sample]) -> None:
        """Work out again the earlier answers of each target that has new examples."""
        pairs = zip(self._reading.places, samples, strict=True)
        places = [place._replace(is_retaught=place.is_retaught or bool(each.fresh)) for place, each in pairs]
        self._reading = replace(self._reading, places=places)

    def weigh(self, kit: Kit, workers: Cores | Cluster) -> list[Counter[Input]]:
        """For each target, the inputs that no free route settles."""
        self._prepare(workers)
        shared, counts = workers.share(kit), [Counter[Input]() for _ in self.targets]
        known: dict[Input, Input] = {}
        for found in self._pass(
            "weighing", workers, steps.weigh_block, lambda block: (shared, self._reading, block)
        ):
            # One copy of each input serves all the blocks that have it.
            self._open.append([[known.setdefault(cells, cells) for cells in own] for own in found])
            for whole, own in zip(counts, found, strict=True):
                whole.update(own)
        return counts

    def write(
        self,
        kit: Kit,
        workers: Cores | Cluster,
        asked: Sequence[Asked],
        destination: sheets.Destination,
        confirm: Callable[[list[Tally]], None],
    ) -> tuple[list[Tally], list[str]]:
        """`confirm` may raise when all is known and nothing is yet replaced. Also returns messages."""
        self._prepare(workers)
        shared, tallies = workers.share(kit), [Tally() for _ in self.targets]
        opened: Iterator[list[list[Input]]] = iter(self._open) if self._open else repeat([[]] * len(asked))

        def task(block: Block) -> tuple[Any, ...]:
            own = [
                {cells: each.outcomes[cells] for cells in inputs}
                for each, inputs in zip(asked, next(opened), strict=True)
            ]
            return shared, self._reading, block, own, self.rows // _SHOWN | 1

        def parts() -> Iterator[Any]:
            for part, counted in self._pass("filling", workers, steps.fill_block, task):
                for whole, own in zip(tallies, counted, strict=True):
                    whole.add(own)
                yield part

        def writer(file: IO[bytes]) -> list[str]:
            messages = self._grid.join([place.layout for place in self._reading.places], parts(), file)
            confirm(tallies)
            return messages

        return tallies, save(writer, destination)

    def _prepare(self, workers: Cores | Cluster) -> None:
        if not self._is_scanned:
            self._scan(workers, [Sample(limit=0) for _ in self.targets])

    def _scan(self, workers: Cores | Cluster, samples: list[Sample]) -> list[Sample]:
        def task(block: Block) -> tuple[Any, ...]:
            return self._reading, block, [each.limit for each in samples]

        for found in self._pass("reading", workers, sample_block, task):
            for whole, own in zip(samples, found, strict=True):
                whole.add(own)
        for each in samples:
            each.trim()
        places = list(map(_settled, self._reading.places, samples, strict=True))
        self._reading, self._is_scanned = replace(self._reading, places=places), True
        return samples

    def _pass[T](
        self,
        name: str,
        workers: Cores | Cluster,
        step: Callable[..., T],
        task: Callable[[Block], Sequence[Any]],
    ) -> Iterable[T]:
        ends: list[int] = []

        def tasks() -> Iterator[Sequence[Any]]:
            for block in self._grid.blocks(self.head.header_row, self._reading.columns):
                ends.append(block.end)
                yield task(block)

        name = f"{name} {self.head.origin.path.name}"
        self._watch(Progress(name, 0, self.rows, 0.0))
        for n, result in enumerate(workers.map(step, tasks())):
            self._watch(Progress(name, ends[n] - self.head.header_row, self.rows, 0.0))
            yield result


def _settled(place: Place, sample: Sample) -> Place:
    known = place.terms.known._replace(vetoed=place.terms.known.vetoed | sample.vetoed)
    return place._replace(
        terms=place.terms._replace(known=known), is_retaught=sample.is_retaught, signed=sample.signed
    )
