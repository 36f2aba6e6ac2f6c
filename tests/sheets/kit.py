"""Small real files, and a stand-in for the flow that fills them."""

import csv
import zipfile

import openpyxl

from wrangler import sheets, words
from wrangler.task import Outcome, Reason

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def column_of(path, source="Raw", target="Clean", **options):
    return sheets.open_table(path, wanted=[source, target], **options).columns([source], [target])[0]


def inputs_of(path, source="Raw", target="Clean", **options):
    return [text for (text,) in column_of(path, source, target, **options).inputs]


def because(text):
    return Reason("problem", (text,))


def filled(column, outcomes, terms="", kept=()):
    return sheets.Filled(column, list(outcomes), words.note, terms, kept)


def write(column, outcomes, destination, **options):
    return sheets.write([filled(column, outcomes, **options)], destination)


def outcomes_for(column, answer=str.upper):
    """`answer` maps an input to its value, or to None to reject it."""
    for at, (text,) in enumerate(column.inputs):
        if at in column.typed:
            yield Outcome("example", column.typed[at])
        elif at in column.problems:
            yield Outcome("rejected", reason=because(column.problems[at]))
        elif not text.strip():
            yield Outcome("empty")
        elif (value := answer(text)) is None:
            yield Outcome("rejected", reason=because("too hard"))
        else:
            yield Outcome("ok", value, confidence=0.9)


def fill(path, answer=str.upper, source="Raw", target="Clean", *, in_place=False, force=False, **options):
    table = sheets.open_table(path, wanted=[source, target], **options)
    [column] = table.columns([source], [target])
    destination = sheets.destination(table, None, in_place=in_place, force=force)
    write(column, outcomes_for(column, answer), destination)
    return destination.path


def text_file(folder, text, encoding="utf-8", name="data.csv"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def csv_rows(path, encoding="utf-8-sig", **dialect):
    with path.open(newline="", encoding=encoding) as file:
        return list(csv.reader(file, **dialect))


def workbook(folder, rows, change=lambda sheet: None, name="data.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(folder / name)
    return folder / name


def sheet_of(path):
    return openpyxl.load_workbook(path).active


def values(path, column):
    return [cell.value for cell in sheet_of(path)[column]]


def parts(path):
    with zipfile.ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist()}


def rewrite(path, change):
    """Pass each part of a workbook through `change`."""
    content = parts(path)
    with zipfile.ZipFile(path, "w") as book:
        for name, data in content.items():
            book.writestr(name, change(data))
    return path


def bare_workbook(folder, sheet, strings=None, main=MAIN, links=LINKS, extra=()):
    """The least that makes a workbook, around a sheet's XML as an exporter might write it."""

    def relationships(**targets):
        items = "".join(
            f'<Relationship Id="{kind}" Type="{links}/{kind}" Target="{to}"/>' for kind, to in targets.items()
        )
        return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{items}</Relationships>'

    kinds = {"workbook": "sheet.main", "data": "worksheet"} | (
        {"sharedStrings": "sharedStrings"} if strings else {}
    )
    types = "".join(
        f'<Override PartName="/xl/{name}.xml"'
        f' ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for name, kind in kinds.items()
    )
    shared = {"sharedStrings": "sharedStrings.xml"} if strings else {}
    content = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{types}</Types>",
        "_rels/.rels": relationships(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{links}">'
        '<sheets><sheet name="Data" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relationships(worksheet="/xl/data.xml", **shared),
        "xl/data.xml": sheet,
        **({"xl/sharedStrings.xml": f'<sst xmlns="{main}">{strings}</sst>'} if strings else {}),
        **dict(extra),
    }
    with zipfile.ZipFile(folder / "bare.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for name, data in content.items():
            book.writestr(name, data)
    return folder / "bare.xlsx"


def sheet_xml(rows, before="", after="", main=MAIN):
    return f'<worksheet xmlns="{main}">{before}<sheetData>{rows}</sheetData>{after}</worksheet>'


def inline(text, attributes=""):
    return f'<c {attributes} t="inlineStr"><is><t>{text}</t></is></c>'
