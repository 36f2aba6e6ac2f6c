"""Files in and out: `open_table` → `Table.columns` → `destination` → `write`."""

from wrangler.sheets.cells import MAX_CELL_LENGTH, cell_text, composed, typed_answer
from wrangler.sheets.choices import cleaned_choices, read_choices
from wrangler.sheets.column import Column
from wrangler.sheets.earlier import Earlier
from wrangler.sheets.examples import Known, read_known, write_examples
from wrangler.sheets.guess import Guess, filled_together, guess_columns
from wrangler.sheets.headers import find_column, nearest, unknown_column
from wrangler.sheets.layout import FlagChoice
from wrangler.sheets.output import Destination, Filled, Losses, Written, beside, destination, losses, write
from wrangler.sheets.table import Table, open_table, sheet_names

__all__ = [
    "MAX_CELL_LENGTH",
    "Column",
    "Destination",
    "Earlier",
    "Filled",
    "FlagChoice",
    "Guess",
    "Known",
    "Losses",
    "Table",
    "Written",
    "beside",
    "cell_text",
    "cleaned_choices",
    "composed",
    "destination",
    "filled_together",
    "find_column",
    "guess_columns",
    "losses",
    "nearest",
    "open_table",
    "read_choices",
    "read_known",
    "sheet_names",
    "typed_answer",
    "unknown_column",
    "write",
    "write_examples",
]
