import re
import zipfile
from datetime import datetime, time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from sheets.kit import (
    MAIN,
    bare_workbook,
    column_of,
    fill,
    inline,
    inputs_of,
    parts,
    sheet_of,
    sheet_xml,
    values,
    workbook,
)

from wrangler import sheets
from wrangler.errors import UsageError, WranglerError

HEADER = f"<row>{inline('Raw')}</row>"


def formatted(**codes):
    def change(sheet):
        for place, code in codes.items():
            sheet[place].number_format = code

    return change


def test_only_the_sheet_and_its_styles_change(tmp_path):
    def change(sheet):
        sheet["A2"].comment = Comment("Ask first", "Ann")
        sheet.parent.create_sheet("Other").append(["kept"])

    path = workbook(tmp_path, [["Raw"], ["a"], ["b"]], change)
    with zipfile.ZipFile(path, "a") as book:
        book.writestr("xl/media/logo.bin", bytes(range(256)))
    before, after = parts(path), parts(fill(path))
    assert list(before) == list(after)
    assert {name for name in before if before[name] != after[name]} == {
        "xl/worksheets/sheet1.xml",
        "xl/styles.xml",
    }
    assert values(tmp_path / "data.wrangled.xlsx", "B") == ["Clean", "A", "B"]


def test_new_columns_look_like_the_table(tmp_path):
    def change(sheet):
        sheet["B3"].font = Font(bold=True)
        sheet["H9"].fill = PatternFill("solid", fgColor="EEEEEE")
        sheet.column_dimensions.group("D", "K", hidden=True)
        sheet.row_dimensions[4].hidden = True

    rows = [["Report"], [], [None, "Raw", "Id"], [None, "a", 1], [None, "b", 2]]
    sheet = sheet_of(fill(workbook(tmp_path, rows, change), {"a": "A"}.get))
    assert [cell.value for cell in sheet[3][3:7]] == [
        "Clean",
        "Clean status",
        "Clean confidence",
        "Clean note",
    ]
    assert all(cell.font.bold for cell in sheet[3][3:7])
    assert [cell.value for cell in sheet[4][3:6]] == ["A", "ok", 0.9]
    assert [sheet[place].fill.fill_type for place in ("D4", "D5")] == [None, "solid"]
    assert sheet.row_dimensions[4].hidden
    assert [sheet.column_dimensions[letter].hidden for letter in "DGH"] == [False, False, True]
    assert sheet.column_dimensions["F"].width > len("Clean confidence")


def test_new_columns_avoid_other_cells_and_merges(tmp_path):
    rows = [["Raw"], ["a", None, "aside"], ["b", *[None] * 25, "far away"]]
    path = workbook(tmp_path, rows, lambda sheet: sheet.merge_cells("C2:D2"))
    assert values(fill(path), "E") == ["Clean", "A", "B"]


def test_a_filter_grows(tmp_path):
    path = workbook(tmp_path, [["Raw"], ["a"]], lambda sheet: setattr(sheet.auto_filter, "ref", "A1:A2"))
    output = fill(path)
    assert sheet_of(output).auto_filter.ref == "A1:E2"
    assert b"!$A$1:$E$2<" in parts(output)["xl/workbook.xml"]


def test_a_table_grows_and_its_totals_row_is_no_data(tmp_path):
    def change(sheet):
        sheet.add_table(Table(displayName="Items", ref="A1:B3", totalsRowCount=1))

    output = fill(workbook(tmp_path, [["Raw", "Id"], ["a", 1], ["Total", 1]], change), target="R&D")
    table = sheet_of(output).tables["Items"]
    assert table.ref == "A1:F3"
    assert table.column_names == [cell.value for cell in sheet_of(output)[1]]
    assert values(output, "C") == ["R&D", "A", None]


def test_a_table_never_grows_over_another(tmp_path):
    def change(sheet):
        sheet.add_table(Table(displayName="Left", ref="A1:A2"))
        sheet.add_table(Table(displayName="Right", ref="C1:C2"))

    output = fill(workbook(tmp_path, [["Raw", None, "Other"], ["a", None, 1]], change))
    assert dict(sheet_of(output).tables.items()) == {"Left": "A1:A2", "Right": "C1:C2"}
    assert values(output, "D") == ["Clean", "A"]


@pytest.mark.parametrize("is_1904", [False, True])
def test_cells_are_read_as_they_show(tmp_path, is_1904):
    def change(sheet):
        formatted(A2="00000", A3="0.0%", A5="d mmm yyyy", A6="mm-dd-yy")(sheet)
        if is_1904:
            sheet.parent.epoch = CALENDAR_MAC_1904

    day = datetime(2024, 3, 5)
    rows = [["Raw"], [501], [0.256], [5.0], [day], [day], [time(9, 30)], [True], ["NA"]]
    shown = ["00501", "25.6%", "5", "5 Mar 2024", "2024-03-05", "9:30:00", "TRUE", "NA"]
    assert inputs_of(workbook(tmp_path, rows, change)) == shown


def test_hidden_digits_are_offered_beside_what_shows(tmp_path):
    path = workbook(tmp_path, [["Raw"], [1.25], [2.375], [2.375]], formatted(A2="0.00", A3="0.00"))
    table = sheets.open_table(path)
    [cells] = table.grid.read([0], table.rows)
    assert (cells.texts, cells.stored) == (["1.25", "2.38", "2.375"], {1: "2.375"})


@pytest.mark.parametrize(
    ("number", "answer"), [(20, "9:15"), (21, "9:15:11"), (33, "9:15:11"), (164, "9:15")]
)
def test_answers_get_the_very_format_of_the_examples(tmp_path, number, answer):
    def change(sheet):
        formatted(A1="h:mm", A2="h:mm:ss", A3="custom")(sheet)
        sheet.parent._number_formats = IndexedList(["h:mm"])
        sheet["B2"].number_format = "0"
        sheet["B2"]._style.numFmtId = number

    output = fill(workbook(tmp_path, [["Raw", "Clean"], ["a", 0.5], ["b"]], change), lambda _: answer)
    table = sheets.open_table(output)
    [cells] = table.grid.read([1], table.rows)
    assert cells.texts[1] == answer
    styles = re.findall(rb'<c r="B[23]" s="(\d+)"', parts(output)["xl/worksheets/sheet1.xml"])
    listed = re.findall(rb'<xf numFmtId="(\d+)"', parts(output)["xl/styles.xml"].partition(b"<cellXfs")[2])
    assert [int(listed[int(style)]) for style in styles] == [number, number]


def test_protection_and_signatures_are_named_before_anything_is_written(tmp_path):
    def change(sheet):
        sheet.protection.sheet = sheet.parent.security.lockStructure = True

    assert column_of(workbook(tmp_path, [["Raw"], ["a"]])).messages == []
    book, sheet = column_of(workbook(tmp_path, [["Raw"], ["a"]], change)).messages
    assert "data.xlsx is protected" in book
    assert 'The sheet "Sheet" is protected' in sheet
    links = parts(bare_workbook(tmp_path, sheet_xml(ROWS)))["_rels/.rels"].replace(
        b"</", b'<Relationship Id="s" Type="digital-signature/origin" Target="origin.sigs"/></'
    )
    signed = bare_workbook(tmp_path, sheet_xml(ROWS), extra={"_rels/.rels": links, "origin.sigs": ""})
    assert "signature will not hold" in column_of(signed).messages[0]


@pytest.mark.parametrize(
    ("row", "limit"),
    [('<row r="1048577"/>', "1,048,576 rows"), ('<row><c r="XFE2"/></row>', "16,384 columns")],
)
def test_a_sheet_past_a_limit_is_not_called_damaged(tmp_path, row, limit):
    with pytest.raises(WranglerError, match=f"^bare.xlsx has more than {limit}"):
        inputs_of(bare_workbook(tmp_path, sheet_xml(HEADER + row)))


def test_formulas_give_their_cached_value_or_reject_the_row(tmp_path):
    cells = [
        '<c t="str"><f>B1</f><v>text</v></c>',
        "<c><f>1+1</f><v>2</v></c>",
        '<c t="str"><f>""</f><v></v></c>',
        "<c><f>1+1</f><v/></c>",
        '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>',
        "<c><v>12345678901234567891</v></c>",
    ]
    column = column_of(bare_workbook(tmp_path, sheet_xml(HEADER + "".join(f"<row>{c}</row>" for c in cells))))
    assert [text for (text,) in column.inputs] == ["text", "2", "", "", "#DIV/0!", "12345678901234567891"]
    assert list(column.problems) == [3, 4]
    assert "no cached value" in column.problems[3]
    assert column.problems[4] == "the Raw cell holds the error #DIV/0!"


def test_formulas_and_merges_in_the_target_are_never_overwritten(tmp_path):
    def change(sheet):
        sheet.merge_cells("B3:B4")
        sheet["B5"] = ArrayFormula("B5:B6", "=A5:A6")

    path = workbook(tmp_path, [["Raw", "Clean"], ["a", "=A2"], *([text] for text in "bcdef")], change)
    output = fill(path)
    assert values(output, "C")[1:] == ["rejected", "ok", "rejected", "rejected", "rejected", "ok"]
    assert values(output, "B")[1:3] == ["=A2", "B"]
    assert values(output, "B")[4].ref == "B5:B6"
    assert openpyxl.load_workbook(output).calculation.fullCalcOnLoad


def test_a_merged_cell_shows_in_all_its_rows(tmp_path):
    def change(sheet):
        for area in ("A1:A2", "B1:C1", "A3:A4"):
            sheet.merge_cells(area)

    rows = [["Raw", "Results"], [None, "Id", "Clean"], ["a", 1, "x"], [None, 2], ["b", 3]]
    column = column_of(workbook(tmp_path, rows, change))
    assert (column.inputs, column.typed) == ([("a",), ("a",), ("b",)], {0: "x"})


@pytest.mark.parametrize(
    ("example", "code", "answer", "stored"),
    [
        (5, "General", "12.5", 12.5),
        (5, "General", "007", "007"),
        (5, "General", "1234567890123456", "1234567890123456"),
        (5, "General", "n/a", "n/a"),
        (501, "00000", "02134", 2134),
        (0.5, "0.0%", "25.6%", 0.256),
        (-5, '"$"#,##0.00;("$"#,##0.00)', "($1,234.50)", -1234.5),
        (datetime(2020, 1, 2), "dd/mm/yyyy", "05/03/2024", datetime(2024, 3, 5)),
        (datetime(2020, 1, 2), "dd/mm/yyyy", "31/02/2024", "31/02/2024"),
        (datetime(2020, 1, 2), "mm-dd-yy", "2024-03-05", datetime(2024, 3, 5)),
        (True, "General", "FALSE", False),
        ("5", "General", "12", "12"),
        ("x", "General", "=1+1", "=1+1"),
    ],
)
def test_answers_are_stored_like_the_examples(tmp_path, example, code, answer, stored):
    output = fill(
        workbook(tmp_path, [["Raw", "Clean"], ["a", example], ["b"]], formatted(B2=code)), lambda _: answer
    )
    cell = sheet_of(output)["B3"]
    assert (cell.value, type(cell.value)) == (stored, type(stored))
    assert cell.data_type != "f"
    assert isinstance(stored, str) or cell.number_format == code
    assert list(column_of(output).typed) == [0]


@pytest.mark.parametrize(("other", "stored"), [("unknown", 12), ("00501", "12")])
def test_one_text_among_numbers_counts_only_if_it_has_digits(tmp_path, other, stored):
    path = workbook(tmp_path, [["Raw", "Clean"], ["a", 5], ["b", other], ["c"]])
    assert values(fill(path, lambda _: "12"), "B")[3] == stored


ROWS = HEADER + f"<row>{inline('a')}</row><row/><row>{inline('b')}</row>"
PREFIXED = sheet_xml(ROWS).replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x")
ODD_SHEETS = {
    "no references or styles": sheet_xml(ROWS),
    "prefixes": PREFIXED,
    "wrong dimension": sheet_xml(ROWS, '<dimension ref="A1"/>'),
    "empty row with an end tag": sheet_xml(ROWS.replace("<row/>", "<row></row>")),
    "missing row": sheet_xml(ROWS.replace("<row/><row>", "<row note='a>b r=\"9\"' r = '4'>")),
    "comments and indents": sheet_xml(ROWS.replace("</c>", "</c>\n <!-- </row><c> -->\n")),
    "character data": sheet_xml(ROWS.replace(">a<", "><![CDATA[a]]><")),
    "styled empty cells": sheet_xml(ROWS.replace("</c>", '</c><c r="C1" s="0"/>', 1)),
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + sheet_xml(ROWS)).encode("utf-16"),
}


@pytest.mark.parametrize("kind", ODD_SHEETS)
def test_odd_xml_is_spliced(tmp_path, kind):
    output = fill(bare_workbook(tmp_path, ODD_SHEETS[kind]), {"a": "A"}.get)
    streamed = openpyxl.load_workbook(output, read_only=True)
    assert [row[:3] for row in streamed.active.values] == [
        ("Raw", "Clean", "Clean status"),
        ("a", "A", "ok"),
        (None, None, "empty"),
        ("b", None, "rejected"),
    ]
    streamed.close()
    assert sheet_of(output)["B4"].fill.fill_type == "solid"


def test_strict_workbooks_stay_strict(tmp_path):
    main, links = (
        f"http://purl.oclc.org/ooxml/{end}" for end in ("spreadsheetml/main", "officeDocument/relationships")
    )
    output = fill(bare_workbook(tmp_path, sheet_xml(ROWS, main=main), main=main, links=links))
    assert inputs_of(output, "Clean", "Next") == ["A", "", "B"]
    assert not any(MAIN.encode() in part for part in parts(output).values())


def test_shared_strings_join_runs_and_leave_out_phonetic_guides(tmp_path):
    strings = "<si><r><t>to</t></r>\n<r><t>kyo</t></r><rPh><t>guide</t></rPh></si><si><t>a_x000D_b</t></si>"
    rows = HEADER + "".join(f'<row><c t="s"><v>{number}</v></c></row>' for number in (0, 1))
    assert inputs_of(bare_workbook(tmp_path, sheet_xml(rows), strings)) == ["tokyo", "a\rb"]


def test_excels_last_row_is_filled(tmp_path):
    rows = HEADER + f'<row>{inline("a")}</row><row r="1048576">{inline("z")}</row>'
    output = fill(bare_workbook(tmp_path, sheet_xml(rows)))
    assert sheet_of(output)["B1048576"].value == "Z"
    assert column_of(output).row_numbers == [2, 1_048_576]


def test_a_sheet_larger_than_any_buffer_is_filled_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr("wrangler.sheets.workbook.index._LARGEST_IN_MEMORY", 1 << 20)
    texts = [f"row {number} {'x' * 400}" for number in range(6_000)]
    path = bare_workbook(
        tmp_path, sheet_xml(HEADER + "".join(f"<row>{inline(text)}</row>" for text in texts))
    )
    assert inputs_of(fill(path), "Clean", "Next") == [text.upper() for text in texts]


def test_with_no_column_named_the_sheet_with_a_partly_filled_one_is_read(tmp_path):
    rows = [["Raw", "Clean"], ["a", "A"], ["b", "B"], ["c"], ["d"]]
    path = workbook(tmp_path, rows, lambda sheet: sheet.parent.create_sheet("Cover", 0).append(["Export", 3]))
    assert sheets.open_table(path).sheet == "Sheet"


def test_a_long_sheet_is_chosen_by_its_top(tmp_path):
    rows = [["Raw"], *([f"row {number}", *range(5)] for number in range(3_000))]
    path = workbook(tmp_path, rows, lambda sheet: sheet.parent.create_sheet("Read me", 0).append(["Hello"]))
    assert inputs_of(path)[-1] == "row 2999"


def test_the_sheet_is_found_by_its_columns_or_its_name(tmp_path):
    def change(sheet):
        sheet.parent.create_sheet("Read me", 0).append(["Exported on Monday"])

    path = workbook(tmp_path, [["Raw"], ["a"]], change)
    assert sheets.sheet_names(path) == ["Read me", "Sheet"]
    assert inputs_of(path) == inputs_of(path, sheet="SHEET") == ["a"]
    with pytest.raises(UsageError, match='Did you mean "Sheet"\\? The sheets are "Read me", "Sheet"'):
        inputs_of(path, sheet="Shet")


@pytest.mark.parametrize(
    "xml",
    [
        sheet_xml(ROWS)[:-20],
        sheet_xml(f'<row r="2">{inline("a")}</row><row r="1"/>'),
        sheet_xml('<row><c r="B1"/><c r="A1"/></row>'),
        sheet_xml(inline("in no row")),
        sheet_xml('<row><c t="s"><v>7</v></c></row>'),
        '<!DOCTYPE x [<!ENTITY a "aaaa">]>' + sheet_xml(ROWS),
    ],
)
def test_a_broken_sheet_is_one_clear_error(tmp_path, xml):
    with pytest.raises(WranglerError, match="damaged"):
        inputs_of(bare_workbook(tmp_path, xml))


@given(st.data())
def test_no_damage_to_the_archive_escapes_as_another_exception(tmp_path_factory, data):
    path = bare_workbook(tmp_path_factory.mktemp("book"), sheet_xml(ROWS))
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path.write_bytes(content)
    try:
        assert inputs_of(fill(path)) == ["a", "", "b"]
    except WranglerError as error:
        assert error.remedy


def test_an_encrypted_workbook_says_so(tmp_path):
    (path := tmp_path / "secret.xlsx").write_bytes(
        b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    )
    with pytest.raises(WranglerError, match="encrypted"):
        sheets.open_table(path)


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path):
    path = bare_workbook(tmp_path, sheet_xml(ROWS), extra={"xl/padding.xml": bytes(129 << 20)})
    with pytest.raises(WranglerError, match="limit"):
        sheets.open_table(path)


answers = st.lists(
    st.sampled_from(["_x0041_", "_x000D", "\r", "\n", " ", "&<\"'", "="]) | st.characters(codec="utf-8")
)


@given(st.lists(st.tuples(answers.map("".join), st.none() | st.integers(-9, 9)), min_size=1, max_size=5))
def test_any_answer_round_trips(tmp_path_factory, rows):
    table = [["Raw", "Clean", "Other"], *([str(n), None, other] for n, (_, other) in enumerate(rows))]
    output = fill(workbook(tmp_path_factory.mktemp("book"), table), lambda raw: rows[int(raw)][0])
    opened = sheets.open_table(output)
    assert opened.grid.read([1], opened.rows)[0].texts == [answer for answer, _ in rows]
    assert values(output, "C") == [row[2] for row in table]
    assert column_of(output).typed == {}
