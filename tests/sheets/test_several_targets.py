import pytest
from openpyxl.worksheet.table import Table
from sheets.kit import csv_rows, sheet_of, text_file, workbook

from wrangler import sheets
from wrangler.sheets.grid import Entry, Layout

ROWS = [["Name", "First"], ["Ada King", "Ada"], ["Bo"], ["Cy Lee"]]


def saved(path, *fillings):
    output = path.with_stem("output")
    with output.open("wb") as file:
        sheets.open_table(path).grid.save_all(fillings, file)
    return output


def entry(row, value):
    return Entry(row, value, "ok" if value else "rejected", 0.5, "why")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_each_target_has_its_own_rows_and_flags(tmp_path, kind):
    if kind == "csv":
        path = text_file(tmp_path, "".join(",".join(row) + "\n" for row in ROWS))
    else:
        path = workbook(tmp_path, ROWS, lambda sheet: sheet.add_table(Table(displayName="T", ref="A1:B4")))
    output = saved(
        path,
        (Layout(1, 0, 1, 2, None, None, {2: "First status"}), [entry(3, "Bo"), entry(4, "")]),
        (Layout(1, 0, 7, None, None, None, {7: "Short"}), [entry(2, "AK"), entry(4, "")]),
        (Layout(1, 0, 3, 4, 5, 6, {3: "Last", 4: "s", 5: "c", 6: "n"}), iter([entry(2, "King")])),
    )
    if kind == "csv":
        rows = csv_rows(output)
    else:
        sheet = sheet_of(output)
        rows = [[f"{cell:.2f}" if cell == 0.5 else cell or "" for cell in row] for row in sheet.values]
        assert sheet.tables["T"].column_names == rows[0]
        assert [sheet[place].fill.fill_type for place in ("B4", "H4")] == ["solid", None]
    assert rows == [
        ["Name", "First", "First status", "Last", "s", "c", "n", "Short"],
        ["Ada King", "Ada", "", "King", "ok", "0.50", "why", "AK"],
        ["Bo", "Bo", "ok", "", "", "", "", ""],
        ["Cy Lee", "", "rejected", "", "", "", "", ""],
    ]


def test_without_flags_only_the_answers_change(tmp_path):
    path = text_file(tmp_path, "Name,First\nAda King,Ada\nBo,\nCy Lee\n")
    output = saved(path, (Layout(1, 0, 1, None, None, None, {}), [entry(3, "Bo"), entry(4, None)]))
    assert output.read_text() == "Name,First\nAda King,Ada\nBo,Bo\nCy Lee\n"
