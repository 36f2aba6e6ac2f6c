"""A block's targets, as they would be had the whole table been read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from wrangler import sheets
from wrangler.sheets.blocks import Block
from wrangler.sheets.column import column_from, inputs_of
from wrangler.sheets.grid import Cells, Grid, Layout
from wrangler.sheets.layout import find_source
from wrangler.sheets.origin import Origin
from wrangler.targets import Target, target_of


class Terms(NamedTuple):
    """What `target_of` takes beside a column."""

    instruction: str | None
    choices: tuple[str, ...]
    known: sheets.Known
    salt: object = None


class Place(NamedTuple):
    """What the whole table says of one target."""

    name: str
    layout: Layout
    terms: Terms
    """Its vetoes are those of all the rows."""
    is_retaught: bool = False
    """Whether earlier answers are to be worked out again."""
    signed: Sequence[str] = ()
    """A typed cell like +1 555, if there is one: answers like it are then written without an apostrophe."""


@dataclass(frozen=True)
class Reading:
    origin: Origin
    sources: list[int]
    source_names: list[str]
    places: list[Place]

    @staticmethod
    def of(
        head: sheets.Table, source: Sequence[str], targets: Sequence[Target], terms: Sequence[Terms]
    ) -> Reading:
        places = [
            Place(each.column.target_name, each.column.layout, own)
            for each, own in zip(targets, terms, strict=True)
        ]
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
        inputs = inputs_of(read)
        found = []
        for name, layout, terms, is_retaught, signed in self.places:
            own = [
                cells.get(at, nothing)
                for at in (layout.target, layout.status, layout.confidence, layout.note)
            ]
            column = column_from(table, layout, self.source_names, name, inputs, {}, read, own)
            column.spell = block.speller(Cells(list(signed)), range(len(signed)))
            column.is_retaught |= is_retaught
            found.append(target_of(column, *terms))
        return found
