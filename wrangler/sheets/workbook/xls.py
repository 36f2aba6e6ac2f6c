"""Reading Excel 97-2003 workbooks."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd  # type: ignore[import-untyped]
from openpyxl.styles.numbers import BUILTIN_FORMATS

from wrangler.sheets.formats import BUILT_IN
from wrangler.sheets.grid import Number
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.conversion import Content, Error, Page, to_xlsx
from wrangler.sheets.workbook.package import damaged, encrypted


def convert_xls(data: bytes, name: str) -> bytes:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd raises all kinds on a broken file.
        raise (encrypted(name) if "encrypted" in str(error) else damaged(name, str(error))) from error
    pages = (
        Page(
            sheet.name,
            not sheet.visibility,
            _cells(book, sheet),
            [Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells],
        )
        for sheet in book.sheets()
    )
    return to_xlsx(pages, is_1904=bool(book.datemode))


def _cells(book: Any, sheet: Any) -> Iterator[tuple[int, int, Content]]:
    for row, cells in enumerate(sheet.get_rows(), 1):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_TEXT:
                yield row, column, cell.value
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                yield row, column, bool(cell.value)
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                yield row, column, Error(xlrd.error_text_from_code[cell.value])
            elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                yield row, column, Number(cell.value, _code(book, book.xf_list[cell.xf_index].format_key))


def _code(book: Any, number: int) -> str:
    """openpyxl knows a built-in format by its own spelling of it."""
    if number in (14, 22):
        return BUILTIN_FORMATS[number]
    declared = book.format_map[number].format_str if number in book.format_map else None
    return declared or BUILT_IN.get(number, "General").partition("[#")[0]
