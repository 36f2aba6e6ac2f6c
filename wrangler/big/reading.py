"""A block's targets, as they would be had the whole table been read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from wrangler import sheets
from wrangler.sheets.blocks import Block
from wrangler.sheets.column import _column
from wrangler.sheets.grid import Cells, Grid, Layout
from wrangler.sheets.layout import find_source
from wrangler.sheets.origin import Origin
from wrangler.targets import _VETOED, Target, target_of
from wrangler.task import Input


class Place(NamedTuple):
    """What the whole table says of one target."""

    name: str
    layout: Layout
    terms: str
    vetoed: Collection[Input] = ()
    """The inputs that the user rejected in some row."""
    signed: Sequence[str] = ()
    """A typed cell like +1 555, if there is one: answers like it are then written without an apostrophe."""


@dataclass(frozen=True)
class Reading:
    origin: Origin
    sources: list[int]
    source_names: list[str]
    places: list[Place]

    @staticmethod
    def of(head: sheets.Table, source: Sequence[str], targets: Sequence[Target]) -> "Reading":
        places = [Place(each.column.target_name, each.column.layout, each.terms) for each in targets]
        sources = [find_source(head, name) for name in source]
        return Reading(head.origin, sources, targets[0].column.source_names, places)

    @property
    def columns(self) -> list[int]:
        """Those that are read and are in the file."""
        layouts = [place.layout for place in self.places]
        own = [at for each in layouts for at in (each.target, *each.flags) if at not in each.new]
        return [*self.sources, *own]

    def targets(self, block: Block) -> list[Target]:
        rows, columns = block.rows, self.columns
        table = sheets.Table(self.origin, cast(Grid, block), None, 0, [], rows, [])
        cells: dict[int | None, Cells] = dict(zip(columns, block.read(columns, rows), strict=True))
        read, nothing = [cells[at] for at in self.sources], Cells([""] * len(rows))
        inputs = list(zip(*(map(sheets.composed, each.texts) for each in read), strict=True))
        found = []
        for name, layout, terms, vetoed, signed in self.places:
            own = [
                cells.get(at, nothing)
                for at in (layout.target, layout.status, layout.confidence, layout.note)
            ]
            column = _column(table, layout, self.source_names, name, inputs, {}, read, own)
            column.spell = block.speller(Cells(list(signed)), range(len(signed)))
            job = target_of(column).job
            if vetoed:
                copies = [at for at, each in enumerate(inputs) if each in vetoed and at not in job.typed]
                job = replace(job, problems={**job.problems, **dict.fromkeys(copies, _VETOED)})
            found.append(Target(column, job, terms))
        return found
