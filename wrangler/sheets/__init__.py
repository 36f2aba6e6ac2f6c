"""Files in and out: `open_table` → `Table.column` → `destination` → `write`."""

from wrangler.sheets.cells import MAX_CELL_LENGTH, cell_text, composed, typed_answer
from wrangler.sheets.column import Column
from wrangler.sheets.examples import read_examples, write_examples
from wrangler.sheets.headers import find_column, unknown_column
from wrangler.sheets.output import Destination, destination, write
from wrangler.sheets.table import Table, open_table, sheet_names

__all__ = [
    "MAX_CELL_LENGTH",
    "Column",
    "Destination",
    "Table",
    "cell_text",
    "composed",
    "destination",
    "find_column",
    "open_table",
    "read_examples",
    "sheet_names",
    "typed_answer",
    "unknown_column",
    "write",
    "write_examples",
]
