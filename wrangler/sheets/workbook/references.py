"""The cells that a formula refers to."""

import re
from functools import cached_property
from typing import NamedTuple

from wrangler.sheets.cells import MAX_COLUMNS, MAX_ROWS, column_of
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.markup import unescape

_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_BRACKETS = r"\[(?:'.|[^][']|\[(?:'.|[^]['])*+\])*+\]"
_TOKEN = re.compile(
    rf"""
    "(?:[^"]|"")*+" | \#[\w/]+[!?]?
    | (?:(?P<sheet>'(?:[^']|'')++'|[\w.]++)!)?
      (?: (?P<cells>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[])
        | (?P<name>(?:[^\W\d]|\\)[\w.\\?]*+)(?:(?P<call>\()|(?P<columns>{_BRACKETS}))? )
    | [\d.]++(?:E[+-]?\d+)? | (?P<other>[:!\[])
    """,
    re.I | re.X,
)
_COMPUTED_REFERENCES = {"indirect", "offset", "getpivotdata", "_xlfn.anchorarray"}
_DEEPEST_NAME = 5


class Unknown(Exception):
    """Only calculating would show what the formula refers to."""


class Reference(NamedTuple):
    sheet: str
    area: Area


class References:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._sheets = {name.casefold(): name for name in book.parts}

    def within(self, formula: str, sheet: str, row: int, shift: tuple[int, int] = (0, 0)) -> list[Reference]:
        """For a formula in `row` of `sheet`, which was copied there by `shift` rows and columns."""
        return self._within(formula, sheet, row, shift, 0)

    def whole(self, formula: str, sheet: str) -> str:
        """What the formula stands for if it is just a defined name, and else the formula."""
        for _ in range(_DEEPEST_NAME):
            formula = formula.strip().removeprefix("=")
            if fixed := re.fullmatch(r'INDIRECT\("([^"]*)"\)', formula, re.I):
                formula = fixed[1]
            if (found := _TOKEN.fullmatch(formula)) and found["name"]:
                formula = self._definition(found["name"], self._sheet(found, sheet)) or formula
        return formula

    def only(self, formula: str, sheet: str) -> Reference:
        """The cells of a formula that is nothing but one reference."""
        found = self.within(formula, sheet, 1) if _TOKEN.fullmatch(formula) else []
        if len(found) != 1:
            raise Unknown
        return found[0]

    def _within(
        self, formula: str, sheet: str, row: int, shift: tuple[int, int], depth: int
    ) -> list[Reference]:
        references = []
        for found in _TOKEN.finditer(formula):
            name, home = (found["name"] or "").casefold(), self._sheet(found, sheet)
            if found["other"] or depth > _DEEPEST_NAME:
                raise Unknown
            if cells := found["cells"]:
                # In a defined name, a place without $ moves with the cell that uses the name.
                if depth and cells.count("$") < len(re.findall(r"[A-Za-z]+|\d+", cells)):
                    raise Unknown
                references.append(Reference(home, _shifted(cells, *shift)))
            elif found["call"] and name in _COMPUTED_REFERENCES:
                raise Unknown
            elif definition := self._definition(name, home):
                references += self._within(definition, home, row, (0, 0), depth + 1)
            elif name and not found["call"] and name in self._tables:
                references.append(self._in_table(name, found["columns"] or "[]", row))
            elif found["columns"]:
                raise Unknown
        return references

    def _sheet(self, found: re.Match[str], own: str) -> str:
        if not found["sheet"]:
            return own
        name = re.sub(r"^'|'$", "", found["sheet"]).replace("''", "'").casefold()
        if name not in self._sheets:
            raise Unknown
        return self._sheets[name]

    def _definition(self, name: str, sheet: str) -> str | None:
        key = name.casefold()
        return self._names.get((key, str(self._book.order.index(sheet)))) or self._names.get((key, ""))

    def _in_table(self, table: str, brackets: str, row: int) -> Reference:
        (sheet, area), body, headers = self._tables[table]
        items = re.findall(r"\[((?:'.|[^]['])+)\]", brackets.casefold())
        names = [re.sub("'(.)", r"\1", item) for item in items if not item.startswith("#")]
        if not set(names) <= set(headers):
            raise Unknown
        if places := [area.left + headers.index(name) for name in names]:
            area = area._replace(left=min(places), right=max(places))
        if "#this row" in items:
            area = area._replace(top=row, bottom=row)
        elif len(names) == len(items):
            area = area._replace(top=body.start, bottom=body.stop - 1)
        return Reference(sheet, area)

    @cached_property
    def _names(self) -> dict[tuple[str, str], str]:
        """By name, and by the position of the sheet that it is local to."""
        workbook = self._book.package.document(self._book.part)
        return {
            (node.get("name").casefold(), node.get("localSheetId")): workbook.words(node)
            for node in workbook.root.all("definedNames", "definedName")
        }

    @cached_property
    def _tables(self) -> dict[str, tuple[Reference, range, list[str]]]:
        """Each named table's cells, data rows and headers."""
        tables, package = {}, self._book.package
        for sheet, part in self._book.parts.items():
            for root in (package.document(each).root for each in package.linked(part, "table")):
                area = Area.parse(root.get("ref"))
                above, below = int(root.get("headerRowCount", "1")), int(root.get("totalsRowCount", "0"))
                headers = [
                    unescape(node.get("name")).casefold() for node in root.all("tableColumns", "tableColumn")
                ]
                body = range(area.top + above, area.bottom + 1 - below)
                tables[root.get("displayName").casefold()] = Reference(sheet, area), body, headers
        return tables


def _shifted(cells: str, down: int, across: int) -> Area:
    rows = [int(digits) + (0 if fixed else down) for fixed, digits in re.findall(r"(\$?)(\d+)", cells)]
    columns = [
        (column_of(letters) or 0) + (0 if fixed else across)
        for fixed, letters in re.findall(r"(\$?)([A-Za-z]+)", cells)
    ]
    rows, columns = rows or [1, MAX_ROWS], columns or [0, MAX_COLUMNS - 1]
    return Area(min(rows), min(columns), max(rows), max(columns))
