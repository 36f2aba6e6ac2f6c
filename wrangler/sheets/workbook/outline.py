"""What surrounds a sheet's cells: merges, tables, the filter and column widths."""

from collections.abc import Sequence
from typing import NamedTuple

from wrangler.sheets.cells import letter_of
from wrangler.sheets.grid import Cells, Layout, new_headers
from wrangler.sheets.headers import name_key
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.book import Book
from wrangler.sheets.workbook.markup import Document, Node, escape, local, with_attributes

# The elements that follow calcPr in a workbook, which must keep the schema's order.
_AFTER_CALCULATION = {
    "oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes", "webPublishing",
    "fileRecoveryPr", "webPublishObjects", "extLst",
}  # fmt: skip


class NamedTable(NamedTuple):
    part: str
    root: Node
    area: Area

    @property
    def has_header(self) -> bool:
        return self.root.get("headerRowCount") != "0"


class Outline:
    def __init__(self, book: Book, name: str, xml: bytes) -> None:
        """`xml` is the sheet with its rows cut out."""
        self.book, self.name = book, name
        self.document = Document(xml)
        root = self.document.root
        self.is_protected = any(node.get("sheet") in ("1", "true") for node in root.all("sheetProtection"))
        self.merged = [Area.parse(node.get("ref")) for node in root.all("mergeCells", "mergeCell")]
        self.tables = []
        for part in book.package.linked(book.parts[name], "table"):
            table = book.package.document(part).root
            self.tables.append(NamedTable(part, table, Area.parse(table.get("ref"))))
        filters = [Area.parse(node.get("ref")) for node in root.all("autoFilter") if node.get("ref")]
        self.headed_areas = [table.area for table in self.tables if table.has_header] + filters
        self._column_styles = [(_span(node), int(node.get("style") or 0)) for node in root.all("cols", "col")]

    def column_style(self, column: int) -> int:
        return next((style for span, style in self._column_styles if column in span), 0)

    def rows_without_data(self, header_row: int) -> set[int]:
        """The rest of a header that is merged downwards, and the totals row of its table."""
        merged = (range(area.top, area.bottom + 1) for area in self.merged if area.top == header_row)
        totals = (table.area for table in self.tables if table.root.get("totalsRowCount", "0") != "0")
        return {
            *min(merged, key=len, default=()),
            *(area.bottom for area in totals if area.top == header_row),
        }

    def reserved_columns(self, header_row: int) -> set[int]:
        areas = [*self.merged, *(table.area for table in self.tables)]
        spans = {area.columns for area in areas if area.bottom >= header_row}
        return {column for span in spans for column in span}


class Growth:
    """One save's changes to the outline. `parts` has the other parts that they touch."""

    def __init__(self, outline: Outline, layouts: Sequence[Layout]) -> None:
        self._outline, self._layouts = outline, layouts
        self._new = new_headers(layouts)
        self._book = outline.book
        self.sheet = Document(outline.document.xml)
        self._workbook = self._book.package.document(self._book.part)
        self._documents = {self._book.part: self._workbook}
        self._right = max(layout.last for layout in layouts)
        self.messages: list[str] = []

    @property
    def parts(self) -> dict[str, bytes]:
        return {part: document.edited() for part, document in self._documents.items() if document.edits}

    def extend_dimension(self, used: Area) -> None:
        """Streaming readers trust the dimension, so it is made to cover every cell."""
        for node in self.sheet.root.all("dimension"):
            self.sheet.update(node, {"ref": used._replace(right=max(used.right, self._right))})

    def set_widths(self, widths: dict[int, float]) -> None:
        """Give new columns their own width, splitting any range of columns that covers them."""
        root = self.sheet.root
        data, ranges = next(root.all("sheetData")), list(root.all("cols", "col"))
        left = dict(widths)

        def sized(source: bytes, column: int) -> bytes:
            changes = {"min": column + 1, "max": column + 1, "width": left.pop(column), "customWidth": 1}
            return with_attributes(source, changes | ({"hidden": 0} if b"hidden" in source else {}))

        blank = f"<{data.prefix}col/>".encode()
        for node in ranges:
            span, source = _span(node), self.sheet.source(node)
            pieces = [sized(blank, column) for column in sorted(left) if column < span.start]
            start = span.start
            for column in [*sorted(column for column in left if column in span), span.stop]:
                if start < column:
                    whole = column - start == len(span)
                    pieces.append(
                        source if whole else with_attributes(source, {"min": start + 1, "max": column})
                    )
                if column < span.stop:
                    pieces.append(sized(source, column))
                start = column + 1
            self.sheet.replace(node.start, node.end, b"".join(pieces))
        rest = b"".join(sized(blank, column) for column in sorted(left))
        if groups := list(root.all("cols")):
            self.sheet.update(groups[-1], {}, rest)
        elif rest:
            self.sheet.replace(
                data.start, data.start, f"<{data.prefix}cols>{rest.decode()}</{data.prefix}cols>".encode()
            )

    def extend_filter(self) -> None:
        for node in self.sheet.root.all("autoFilter"):
            area = Area.parse(node.get("ref") or "A1")
            if self._is_ours(area) and self._can_grow(area):
                self._widen(self.sheet, [node, *node.all("sortState"), *self.sheet.root.all("sortState")])
                self._rename_filter_range(area._replace(right=self._right))

    def extend_tables(self, headers: Sequence[Cells]) -> None:
        """`headers` has the header cell of each column that was in use."""
        for table in self._outline.tables:
            if not (table.has_header and self._is_ours(table.area)):
                continue
            columns = range(table.area.right + 1, self._right + 1)
            names = [self._new.get(column) or _plain_text(headers, column) for column in columns]
            listed = list(table.root.all("tableColumns", "tableColumn"))
            keys = [name_key(name) for name in (*names, *(node.get("name") for node in listed))]
            merges = any(area.overlaps(self._added(table.area)) for area in self._outline.merged)
            # A query table's columns are bound to its query, which would drop the new ones.
            is_plain = table.root.get("tableType", "worksheet") == "worksheet"
            if (
                is_plain
                and all(names)
                and len(set(keys)) == len(keys)
                and not merges
                and self._can_grow(table.area)
            ):
                self._extend_table(table.part, names)
            else:
                self.messages.append(
                    f"The table {table.root.get('displayName')} could not take in the new columns."
                    " Select them too when you sort."
                )

    def recalculate_on_load(self, record: bytes) -> None:
        """Formulas hold results from before the cells in `record` were written."""
        root = self._workbook.root
        if node := root.find("calcPr"):
            self._workbook.update(node, {"fullCalcOnLoad": 1})
        else:
            later = (child.start for child in root.children if local(child.name) in _AFTER_CALCULATION)
            place = next(later, root.inner_end)
            self._workbook.replace(place, place, f'<{root.prefix}calcPr fullCalcOnLoad="1"/>'.encode())
        if record not in self._workbook.xml:
            self._workbook.replace(root.inner_end, root.inner_end, record)

    def _is_ours(self, area: Area) -> bool:
        return bool(self._new) and any(
            area.top == layout.header_row and area.left <= layout.source <= area.right < self._right
            for layout in self._layouts
        )

    def _added(self, area: Area) -> Area:
        return area._replace(left=area.right + 1, right=self._right)

    def _can_grow(self, area: Area) -> bool:
        return not any(table.area.overlaps(self._added(area)) for table in self._outline.tables)

    def _widen(self, document: Document, nodes: Sequence[Node]) -> None:
        for node in nodes:
            document.update(node, {"ref": Area.parse(node.get("ref"))._replace(right=self._right)})

    def _extend_table(self, part: str, names: Sequence[str]) -> None:
        document = self._documents[part] = self._book.package.document(part)
        root = document.root
        sorts = [*root.all("sortState"), *root.all("autoFilter", "sortState")]
        self._widen(document, [root, *root.all("autoFilter"), *sorts])
        for group in root.all("tableColumns"):
            first = max((int(node.get("id") or 0) for node in group.children), default=0) + 1
            added = "".join(
                f'<{group.prefix}tableColumn id="{number}" name="{escape(name)}"/>'
                for number, name in enumerate(names, first)
            )
            document.update(group, {"count": len(group.children) + len(names)}, added.encode())

    def _rename_filter_range(self, area: Area) -> None:
        """Excel keeps the filter's range a second time, as a hidden name."""
        position = str(self._book.order.index(self._outline.name))
        cells = f"${letter_of(area.left)}${area.top}:${letter_of(area.right)}${area.bottom}"
        for node in self._workbook.root.all("definedNames", "definedName"):
            sheet, mark, _ = self._workbook.text(node).rpartition(b"!")
            if mark and node.get("name") == "_xlnm._FilterDatabase" and node.get("localSheetId") == position:
                self._workbook.replace(node.inner_start, node.inner_end, sheet + mark + cells.encode())


def _span(node: Node) -> range:
    return range(int(node.get("min") or 1) - 1, int(node.get("max") or node.get("min") or 0))


def _plain_text(headers: Sequence[Cells], column: int) -> str:
    """A table's header must be text, not a number or a formula."""
    if column >= len(headers) or headers[column].numbers or headers[column].locked:
        return ""
    return headers[column].texts[0]
