"""A Parquet file as a grid: its names are row 1, and its values start in row 2."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from wrangler.errors import WranglerError
from wrangler.sheets import blocks
from wrangler.sheets.blocks import Changes
from wrangler.sheets.grid import TOP_ROWS, Cells, Filling, Grid, Layout
from wrangler.sheets.parquet import values
from wrangler.sheets.parquet.block import ParquetBlock
from wrangler.sheets.parquet.writing import Writer
from wrangler.sheets.text.encoding import Opener

_FIRST = 2
_BLOCK_BYTES = 8 << 20


class ParquetTable(Grid):
    unescape = staticmethod(ParquetBlock.unescape)
    speller = staticmethod(ParquetBlock.speller)

    def __init__(self, opener: Opener, name: str, head: int | None = None) -> None:
        """With `head`, the grid has only so many rows, and the others come in blocks."""
        self._opener, self._name = opener, name
        if head:
            # Arrow's own allocator keeps about 70 MB that it has finished with.
            pa.set_memory_pool(pa.system_memory_pool())
        with self._open() as file:
            self._schema, self._metadata = file.schema_arrow, file.metadata
        self._groups = [self._metadata.row_group(n) for n in range(self._metadata.num_row_groups)]
        self.length: int = 1 + self._metadata.num_rows
        self.size: int = sum(group.total_byte_size for group in self._groups)
        self._end = 1 + min(self.length, head or self.length)
        self._dates = self._find_dates()
        self.messages = []
        names = self._schema.names
        self.declared_headers = {1: set(range(len(names)))}
        rows = range(1, min(self._end, TOP_ROWS + 1))
        columns = [cells.texts for cells in self.read(range(len(names)), rows)]
        self.top = {row: list(texts) for row, *texts in zip(rows, *columns, strict=True) if any(texts)}

    def rows_below(self, header_row: int) -> Sequence[int]:
        return range(header_row + 1, self._end)

    def width(self, header_row: int) -> int:
        return len(self._schema)

    def room(self, header_row: int, start: int, count: int) -> int:
        return max(start, len(self._schema))

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        names, done = self._schema.names, bisect_right(rows, 1)
        found = {
            column: Cells(names[column : column + 1] * done) for column in columns if column < len(names)
        }
        for start, batch in self._batches(list(found)) if found and done < len(rows) else ():
            own = rows[done : bisect_right(rows, start + batch.num_rows - 1)]
            for (column, cells), array in zip(found.items(), batch.columns, strict=True) if own else ():
                span = self._cells(column, array[own[0] - start : own[-1] - start + 1])
                places = {row - own[0]: at for at, row in enumerate(own, done)}
                cells.texts += map(span.texts.__getitem__, places)
                for whole, part in ((cells.unreadable, span.unreadable), (cells.locked, span.locked)):
                    whole.update((places[at], why) for at, why in part.items() if at in places)
            if (done := done + len(own)) == len(rows):
                break
        return [found.get(column) or Cells([""] * len(rows)) for column in columns]

    def choices(self, column: int, rows: Sequence[int]) -> None:
        return None

    def save_all(self, fillings: Sequence[Filling], file: IO[bytes]) -> list[str]:
        fillings = [(layout, blocks.Entries.of(entries)) for layout, entries in fillings]
        parts = (block.changed(fillings) for block in self.blocks(1, []))
        return self.join([layout for layout, _ in fillings], parts, file)

    def blocks(self, header_row: int, columns: Sequence[int]) -> Iterator[ParquetBlock]:
        own = [column for column in dict.fromkeys(columns) if column < len(self._schema)]
        for start, batch in self._batches(own):
            cells = {
                column: self._cells(column, array) for column, array in zip(own, batch.columns, strict=True)
            }
            yield ParquetBlock(range(start, start + batch.num_rows), cells)

    def join(self, layouts: Sequence[Layout], parts: Iterable[Changes], file: IO[bytes]) -> list[str]:
        writer = Writer(self._schema, self._metadata, self._dates, layouts)
        return writer.write(lambda: (batch for _, batch in self._batches(None)), parts, file)

    def _cells(self, column: int, array: values.Array) -> Cells:
        return values.cells_of(array, column in self._dates)

    def _find_dates(self) -> set[int]:
        """The columns of moments that are all at midnight, which is how pandas stores dates."""
        kinds = enumerate(self._schema.types)
        columns = [column for column, kind in kinds if pa.types.is_timestamp(kind) and not kind.tz]
        return {column for column in columns if self._is_dates(column)}

    def _is_dates(self, column: int) -> bool:
        has_values = False
        for _, batch in self._batches([column]):
            if values.has_times(moments := batch.column(0)):
                return False
            has_values |= moments.null_count < len(moments)
        return has_values

    def _batches(self, columns: list[int] | None) -> Iterator[tuple[int, Any]]:
        """Each with its first row. They are cut in the same places whatever the columns."""
        start, names = _FIRST, self._schema.names
        # A name that is doubled, or has a dot, may stand for more than its own column.
        is_plain = len(set(names)) == len(names) and "." not in "".join(names)
        wanted = [names[column] for column in columns] if columns is not None and is_plain else None
        with self._open() as file:
            for n, group in enumerate(self._groups):
                rows = _BLOCK_BYTES * group.num_rows // max(1, group.total_byte_size)
                rows = max(1, min(rows, blocks.BLOCK_ROWS))
                for batch in file.iter_batches(rows, [n], wanted, use_threads=False):
                    yield (
                        start,
                        batch if columns is None else batch.select(columns if wanted is None else wanted),
                    )
                    start += batch.num_rows

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._opener() as file:
            try:
                # Spark's moments may lie outside the years that nanoseconds reach.
                yield pq.ParquetFile(
                    file, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit="us"
                )
            except (pa.ArrowException, OSError) as error:
                reason = str(error).partition("\n")[0].rstrip(".")
                raise WranglerError(
                    f"{self._name} cannot be read as Parquet: {reason}.", "Check that it was saved in full."
                ) from None
