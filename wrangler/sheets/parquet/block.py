"""Some rows of a Parquet file's columns, as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from wrangler.sheets.blocks import Changes, changes_in
from wrangler.sheets.grid import Cells, Filling, Speller


@dataclass
class ParquetBlock:
    rows: range
    columns: dict[int, Cells]

    @property
    def end(self) -> int:
        return self.rows.stop - 1

    def read(self, columns: Sequence[int], rows: Sequence[int]) -> list[Cells]:
        return [self.columns.get(column) or Cells([""] * len(rows)) for column in columns]

    @staticmethod
    def unescape(text: str) -> str:
        return text

    @staticmethod
    def speller(cells: Cells, examples: Sequence[int]) -> Speller:
        """No cell runs as a formula. Whether the answers fit a type is seen when all are in."""
        return lambda text: text if text.isascii() or text.encode(errors="replace").decode() == text else None

    def changed(self, fillings: Sequence[Filling]) -> Changes:
        return changes_in(self.rows, fillings)
