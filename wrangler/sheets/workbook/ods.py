"""Reading OpenDocument spreadsheets."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder

from wrangler.sheets.cells import MAX_COLUMNS, MAX_ROWS
from wrangler.sheets.formats import serial_of
from wrangler.sheets.grid import Number
from wrangler.sheets.workbook.area import Area
from wrangler.sheets.workbook.conversion import Content, Error, Page, to_xlsx
from wrangler.sheets.workbook.markup import local, new_parser
from wrangler.sheets.workbook.package import Package, TooLarge, encrypted

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_DATE_PARTS = {
    "year": ("yy", "yyyy"),
    "month": ("m", "mm"),
    "day": ("d", "dd"),
    "day-of-week": ("ddd", "dddd"),
    "hours": ("h", "hh"),
    "minutes": ("m", "mm"),
    "seconds": ("s", "ss"),
    "am-pm": ("AM/PM", "AM/PM"),
}
_PLAIN_CODES = {"date": "yyyy-mm-dd", "time": "hh:mm:ss", "percentage": "0.00%"}


def convert_ods(package: Package) -> bytes:
    manifest = "META-INF/manifest.xml"
    if manifest in package and package.document(manifest).root.find("file-entry", "encryption-data"):
        raise encrypted(package.name)
    content = _parse(package, "content.xml")
    roots = [_parse(package, "styles.xml"), content] if "styles.xml" in package else [content]
    styles = {style.get("name", ""): style for root in roots for style in root.iterfind("*/*[@name]")}
    codes = {name: _cell_code(style, styles) for name, style in styles.items() if style.tag == "style"}
    tables = content.findall("body/spreadsheet/table")
    if not tables:
        raise ValueError("it has no sheet of cells")
    pages = []
    for table in tables:
        style = styles.get(table.get("style-name", ""), Element(""))
        is_visible = style.find("table-properties[@display='false']") is None
        merged: list[Area] = []
        pages.append(Page(table.get("name", "Sheet"), is_visible, _cells(table, codes, merged), merged))
    return to_xlsx(pages)


def _parse(package: Package, part: str) -> Element:
    """A tree without prefixes. LibreOffice's own value-type, the later one, is what marks errors."""
    parser, tree = new_parser(), TreeBuilder()
    parser.StartElementHandler = lambda name, attributes: tree.start(
        local(name), {local(key): value for key, value in attributes.items()}
    )
    parser.EndElementHandler = lambda name: tree.end(local(name))
    parser.CharacterDataHandler = tree.data
    for chunk in package.chunks(part):
        parser.Parse(chunk)
    parser.Parse(b"", True)
    return tree.close()


def _cells(table: Element, codes: dict[str, str], merged: list[Area]) -> Iterator[tuple[int, int, Content]]:
    defaults: list[str] = []
    for each in table.iter("table-column"):
        defaults += [each.get("default-cell-style-name", "")] * min(
            _count(each, "columns-repeated"), MAX_COLUMNS
        )
        del defaults[MAX_COLUMNS:]
    top = 1
    for row in table.iter("table-row"):
        height, left = _count(row, "rows-repeated"), 0
        for cell in row:
            width = _count(cell, "columns-repeated")
            style = (
                cell.get("style-name")
                or row.get("default-cell-style-name")
                or "".join(defaults[left : left + 1])
            )
            content = _content(cell, codes.get(style, ""))
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                merged.append(Area(top, left, top + down - 1, left + across - 1))
            if content != "":
                if top + height - 1 > MAX_ROWS or left + width > MAX_COLUMNS:
                    raise TooLarge(f"{MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
                for number in range(top, top + height):
                    yield from ((number, column, content) for column in range(left, left + width))
            left += width
        top += height


def _count(element: Element, name: str) -> int:
    return int(element.get(f"number-{name}", 1))


def _content(cell: Element, code: str) -> Content:
    kind = cell.get("value-type", "string")
    code = code or _PLAIN_CODES.get(kind, "General")
    if kind == "boolean":
        return cell.get("boolean-value") == "true"
    if kind == "date":
        return Number(serial_of(cell.attrib["date-value"], is_1904=False), code)
    if kind == "time" and (duration := _DURATION.fullmatch(cell.attrib["time-value"])):
        days, hours, minutes, seconds = (float(part or 0) for part in duration.groups()[1:])
        return Number(
            (days + hours / 24 + minutes / 1440 + seconds / 86400) * (-1 if duration[1] else 1), code
        )
    if kind in ("float", "percentage", "currency"):
        return Number(float(cell.attrib["value"]), code)
    text = "\n".join(map(_text, cell.findall("p"))) or cell.get("string-value", "")
    return Error(text if text.startswith("#") else "#VALUE!") if kind == "error" else text


def _text(element: Element) -> str:
    if element.tag == "s":
        return " " * min(int(element.get("c", 1)), 1 << 15)
    own = {"tab": "\t", "line-break": "\n"}.get(element.tag, element.text or "")
    return own + "".join(_text(child) + (child.tail or "") for child in element)


def _cell_code(style: Element | None, styles: dict[str, Element]) -> str:
    """The number format of a cell style, in Excel's notation. Empty if it has none."""
    while style is not None and "data-style-name" not in style.attrib:
        parent = styles.get(style.get("parent-style-name", ""))
        styles = {name: other for name, other in styles.items() if other is not style}
        style = parent
    data = None if style is None else styles.get(style.attrib["data-style-name"])
    if data is None:
        return ""
    sections = []
    for rule in data.findall("map"):
        if (other := styles.get(rule.get("apply-style-name", ""))) is not None:
            sections.append((rule.get("condition", "").removeprefix("value()"), _section(other)))
    is_usual = [condition for condition, _ in sections] in ([">=0"], [">0", "<0"], [">0", "<0", "=0"])
    return ";".join([*(code if is_usual else f"[{test}]{code}" for test, code in sections), _section(data)])


def _section(style: Element) -> str:
    pieces = []
    for part in style:
        is_long, places = part.get("style") == "long", int(part.get("decimal-places", 0))
        decimals = "." + "0" * min(places, 30) if places else ""
        if part.tag == "month" and part.get("textual") == "true":
            pieces.append("mmmm" if is_long else "mmm")
        elif part.tag == "hours" and style.get("truncate-on-overflow") == "false":
            pieces.append("[hh]" if is_long else "[h]")
        elif part.tag in _DATE_PARTS:
            pieces.append(_DATE_PARTS[part.tag][is_long] + decimals)
        elif part.tag == "number":
            pieces.append(_digits(part, decimals))
        elif part.tag == "scientific-number":
            pieces.append(f"0{decimals}E+00")
        elif part.tag == "fraction":
            pieces.append("# ??/" + part.get("denominator-value", "??"))
        elif part.tag == "text-content":
            pieces.append("@")
        elif part.tag in ("text", "currency-symbol") and part.text:
            literal = '"' + part.text.replace('"', '"\\""') + '"'
            pieces.append(literal.replace("%", '"%"') if style.tag == "percentage-style" else literal)
    return "".join(pieces).replace('""', "") or "General"


def _digits(number: Element, decimals: str) -> str:
    least = min(int(number.get("min-integer-digits", 1)), 30)
    if "decimal-places" not in number.attrib and least <= 1:
        return "General"
    required = int(number.get("min-decimal-places", len(decimals)))
    decimals = decimals[: required + 1].ljust(len(decimals), "#")
    whole = list("0" * least or "#")
    if number.get("grouping") == "true":
        whole = ["#"] * (4 - len(whole)) + whole
        whole[-3] = "," + whole[-3]
    for text in number.findall("embedded-text"):
        position = min(int(text.get("position", 0)), 30)
        whole = ["#"] * (position + 1 - len(whole)) + whole
        whole[-position - 1] += f'"{text.text or ""}"'
    return "".join(whole) + decimals
