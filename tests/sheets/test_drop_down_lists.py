import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from sheets.kit import bare_workbook, inline, sheet_xml, text_file, workbook

from wrangler import sheets

TEAMS = ["R&D", "Sales, north", "7"]


def choices_of(path):
    table = sheets.open_table(path, wanted=["Raw"])
    return table.grid.choices(1, table.rows)


def with_lists(folder, *lists):
    def change(sheet):
        other = sheet.parent.create_sheet("My lists")
        for row in (["Team", "=A1"], ["R&D"], ["Sales, north"], [None], [7], ["R&D"]):
            other.append(row)
        other.add_table(Table(displayName="Teams", ref="A1:A6"))
        other.sheet_state = "hidden"
        for name, cells in (("Named", "'My lists'!$A$2:$A$9"), ("Column", "Teams[Team]")):
            sheet.parent.defined_names[name] = DefinedName(name, attr_text=cells)
        for formula, cells in lists:
            sheet.add_data_validation(DataValidation("list", formula1=formula, sqref=cells))

    return workbook(folder, [["Raw", "Clean"], ["a"], ["b"], ["c"]], change)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('"Yes, No,R&D,5"" nail"', ["Yes", "No", "R&D", '5" nail']),
        ("$A$2:$A$3", ["a", "b"]),
        ("='My lists'!$A$2:$A$1048576", TEAMS),
        ("named", TEAMS),
        ("Column", TEAMS),
        ('INDIRECT("Teams[Team]")', TEAMS),
        ("INDIRECT(A2)", None),
        ("OFFSET($A$2,0,0,2)", None),
        ("$A2:$D2", None),
        ("'My lists'!$A$1:$B$1", None),
        ("Gone!$A$1:$A$3", None),
        ("#REF!", None),
        ("Missing", None),
    ],
)
def test_a_list_is_read_wherever_its_entries_are(tmp_path, formula, expected):
    assert choices_of(with_lists(tmp_path, (formula, "B2:B100"))) == expected


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ([('"x,y"', "B2 B4"), ('"z"', "A2:A4 B9")], ["x", "y"]),
        ([('"x,y"', "B2")], None),
        ([('"x,y"', "B2:B3"), ('"z"', "B4")], None),
        ([], None),
    ],
)
def test_one_list_must_cover_most_of_the_rows(tmp_path, lists, expected):
    assert choices_of(with_lists(tmp_path, *lists)) == expected


def test_a_list_in_the_extension_of_excel_2010(tmp_path):
    extension = (
        '<extLst><ext xmlns:x14="x14" xmlns:xm="xm"><x14:dataValidations><x14:dataValidation type="list">'
        "<x14:formula1><xm:f>Data!$A$2:$A$3</xm:f></x14:formula1><xm:sqref>B2:B3</xm:sqref>"
        "</x14:dataValidation></x14:dataValidations></ext></extLst>"
    )
    rows = "".join(f"<row>{inline(text)}</row>" for text in ("Raw", "a", "b"))
    assert choices_of(bare_workbook(tmp_path, sheet_xml(rows, after=extension))) == ["a", "b"]


def test_a_text_table_has_no_lists(tmp_path):
    assert choices_of(text_file(tmp_path, "Raw,Clean\na,\n")) is None
