"""Values and number formats from another kind of workbook, as a new .xlsx."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from wrangler.sheets.grid import Number
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.package import TooLarge

MAX_CELLS = 5_000_000
"""The most filled cells that are converted."""

_LONGEST_TEXT = 32_767


class Error(NamedTuple):
    text: str


Content = str | bool | Number | Error


class Page(NamedTuple):
    name: str
    is_visible: bool
    cells: Iterator[tuple[int, int, Content]]
    merged: list[Area]
    """Complete once `cells` is used up."""


def to_xlsx(pages: Iterable[Page], is_1904: bool = False) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = None
    if is_1904:
        book.epoch = CALENDAR_MAC_1904
    count = 0
    for page in pages:
        sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]]", "_", page.name)[:31])
        sheet.sheet_state = "visible" if page.is_visible else "hidden"
        for row, column, content in page.cells:
            if (count := count + 1) > MAX_CELLS:
                raise TooLarge(f"{MAX_CELLS:,} cells to convert")
            cell = sheet.cell(row, column + 1)
            if isinstance(content, Number):
                cell.value, cell.number_format = content
            elif isinstance(content, Error):
                cell.value, cell.data_type = content.text, "e"
            elif isinstance(content, bool):
                cell.value = content
            elif len(content) > _LONGEST_TEXT:
                raise TooLarge(f"{_LONGEST_TEXT:,} characters in cell {cell.coordinate}")
            else:
                # Left to guess, openpyxl takes the text =1+1 for a formula.
                cell.value = ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", content)
                cell.data_type = "s"
        for area in page.merged:
            # Unlike merge_cells, this keeps what the covered cells hold.
            sheet.merged_cells.add(str(area))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
