import re

import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from sheets.kit import column_of, fill, parts, rewrite, workbook

BOTH, NEITHER = [0, 1], []


def calculated(folder, *formulas, other="=Sheet!B3"):
    """Row 2 is an example and row 3 is to be filled. Each formula has a saved result."""

    def change(sheet):
        sheet.parent.calculation.fullCalcOnLoad = False
        sheet.parent.create_sheet("Ann's sums").append([other, "=Sheet!A3" if formulas else 1])
        sheet.add_table(Table(displayName="Items", ref="A1:C3"))
        for name, cells in (("Answers", "Sheet!$B$2:$B$3"), ("Inputs", "Sheet!$A:$A")):
            sheet.parent.defined_names[name] = DefinedName(name, attr_text=cells)

    rows = [["Raw", "Clean", "Tag"], ["a", "A", *formulas[:1]], ["b", None, *formulas[-1:]]]
    return rewrite(workbook(folder, rows, change), lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>1</v>", xml))


def stale_rows(path):
    problems = column_of(path, "Tag", "Next").problems
    assert all("open and save" in problem for problem in problems.values())
    return list(problems)


@pytest.mark.parametrize(
    ("formula", "stale"),
    [
        ("=B{0}", [1]),
        ('=UPPER(A{0})&"B3"&LOG10(1E5)', NEITHER),
        ("=COUNTA(B:B)", BOTH),
        ("=SUM($3:$3)", BOTH),
        ("=D{0}", BOTH),
        ("=C3+B{0}", BOTH),
        ("=COUNTA(answers)", BOTH),
        ("=COUNTA(Inputs)", NEITHER),
        ("='Ann''s sums'!A1", BOTH),
        ("='Ann''s sums'!B1", NEITHER),
        ("=Items[[#This Row],[Clean]]", [1]),
        ("=COUNTA(Items[Raw])", NEITHER),
        ("=COUNTA(Items[])", BOTH),
        ('=INDIRECT("B"&3)', BOTH),
        ("=COUNTA(A2:INDEX(A:A,3))", BOTH),
    ],
)
def test_only_formulas_that_may_read_what_was_written_are_stale(tmp_path, formula, stale):
    path = calculated(tmp_path, formula.format(2), formula.format(3))
    assert stale_rows(path) == []
    assert stale_rows(fill(path)) == stale


def test_a_shared_formula_moves_with_its_row(tmp_path):
    def share(xml):
        xml = xml.replace(b"<f>B2</f>", b'<f t="shared" si="0" ref="C2:C3">B2</f>')
        return xml.replace(b"<f>B3</f>", b'<f t="shared" si="0"/>')

    assert stale_rows(fill(rewrite(calculated(tmp_path, "=B2", "=B3"), share))) == [1]


def test_a_formula_stays_stale_until_a_spreadsheet_writes_the_workbook_anew(tmp_path):
    second = fill(fill(calculated(tmp_path, "=B2", "=B3")), target="Other")
    assert stale_rows(second) == [1]
    assert stale_rows(rewrite(second, lambda xml: re.sub(rb"<!--.*?-->", b"", xml))) == []


@pytest.mark.parametrize("target", ["Clean", "New"])
@pytest.mark.parametrize(("other", "asks"), [("=COUNTA(Sheet!B:D)", True), ("text", False)])
def test_a_formula_on_any_sheet_asks_for_recalculation(tmp_path, target, other, asks):
    output = fill(calculated(tmp_path, other=other), target=target)
    assert (b'fullCalcOnLoad="1"' in parts(output)["xl/workbook.xml"]) == asks
