"""Drop-down lists, which a workbook stores as data validations."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.markup import Document, unescape
from wrangler.sheets.workbook.references import Reference, References, Unknown


def list_source(
    book: Book, sheet: str, outline: Document, column: int, rows: Sequence[int]
) -> list[str] | Reference | None:
    """The entries of the one list that is on most of these cells, or the cells that hold its entries."""
    covered: Counter[str] = Counter()
    for formula, area in _lists(outline):
        if column in area.columns:
            covered[formula] += bisect_right(rows, area.bottom) - bisect_left(rows, area.top)
    if len(+covered) != 1 or covered.total() <= len(rows) / 2:
        return None
    references = References(book)
    try:
        formula = references.whole(next(iter(+covered)), sheet)
        if inline := re.fullmatch(r'"((?:[^"]|"")*)"', formula):
            return [entry.strip() for entry in unescape(inline[1]).replace('""', '"').split(",")]
        source = references.only(formula, sheet)
    except Unknown:
        return None
    # Such as $E2:$H2, which gives each row a list of its own.
    moves = source.area.top == source.area.bottom and re.search(r"[A-Za-z]\d+$", formula)
    return None if moves else source


def _lists(outline: Document) -> Iterator[tuple[str, Area]]:
    root = outline.root
    path = ("dataValidations", "dataValidation")
    for node in (*root.all(*path), *root.all("extLst", "ext", *path)):
        formula = node.find("formula1", "f") or node.find("formula1")
        if node.get("type") == "list" and formula:
            places = node.get("sqref") or " ".join(map(outline.words, node.all("sqref")))
            yield from ((outline.words(formula), Area.parse(place)) for place in places.split())
