"""A real spreadsheet program opens what Wrangler wrote, and Wrangler reads what it saves."""

import shutil
import subprocess
from datetime import datetime

import openpyxl
import pytest
from sheets.kit import column_of, csv_rows, fill, inputs_of, text_file, values, workbook

from wrangler import sheets
from wrangler.errors import UsageError

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")

SHOWN = [
    (501, "00000", "00501"),
    (0.256, "0.0%", "25.6%"),
    (-1234.5, '"$"#,##0.00;("$"#,##0.00)', "($1,234.50)"),
    (5550100, "000-0000", "555-0100"),
    (datetime(2024, 3, 5, 14, 30), "d mmm yyyy hh:mm", "5 Mar 2024 14:30"),
    (1.5, "[h]:mm", "36:00"),
    (12.5, "General", "12.5"),
    ("two  words", "General", "two  words"),
    ("#N/A", "General", "#N/A"),
]


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")

    def run(kind, *paths):
        folder = tmp_path_factory.mktemp("saved")
        command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", kind]
        subprocess.run([*command, "--outdir", folder, *paths], check=True, capture_output=True, timeout=120)
        return [folder / f"{path.stem}.{kind.partition(':')[0]}" for path in paths]

    return run


def test_corrections_are_told_from_answers_after_a_sort_and_a_save(tmp_path, convert):
    def change(sheet):
        sheet["B2"].number_format = "mm-dd-yy"

    answers = {"b": "2024-02-06", "c": "2024-03-07", "d": " =1+1\nsecond line"}
    rows = [["Raw", "Clean"], ["a", datetime(2024, 1, 5)], *([raw] for raw in "bcde")]
    output = fill(workbook(tmp_path, rows, change), answers.get)
    book = openpyxl.load_workbook(output)
    book.active["B4"], book.active["B6"] = "corrected", "fixed"
    book.active.move_range("A2:E3", rows=5)
    book.save(output)
    zips = fill(text_file(tmp_path, "Raw\na\nb\n", name="zips.csv"), {"a": "00501", "b": "02134"}.get)

    saved, saved_zips = convert("xlsx", output, zips)
    column = column_of(saved)
    assert [column.inputs[at][0] for at in column.typed] == ["c", "e", "a"]
    assert values(saved, "B")[-1] == datetime(2024, 2, 6)
    assert values(saved_zips, "B")[1:] == [501, 2134]
    assert column_of(saved_zips).typed == {0: "501", 1: "2134"}, "a workbook respells nothing"
    [saved_as_text] = convert("csv", saved_zips)
    assert [row[1] for row in csv_rows(saved_as_text)[1:]] == ["501", "2134"]
    assert column_of(saved_as_text).typed == {}


def test_outputs_open_with_their_values_and_run_no_formula(tmp_path, convert):
    answers = {"a": "=1+1", "b": "<b> & c"}.get
    book = fill(workbook(tmp_path, [["Raw"], ["a"], ["b"]], name="book.xlsx"), answers)
    text = fill(text_file(tmp_path, "Raw\na\nb\n"), answers)
    shown = [[row[1:3] for row in csv_rows(path)[1:]] for path in convert("csv", book, text)]
    assert shown == [[["=1+1", "ok"], ["<b> & c", "ok"]], [["'=1+1", "ok"], ["<b> & c", "ok"]]]


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_older_formats_come_out_as_xlsx(tmp_path, convert, kind):
    def change(sheet):
        for row, (_, code, _) in enumerate(SHOWN, 2):
            sheet.cell(row, 1).number_format = code
        other = sheet.parent.create_sheet("Other")
        other["A1"] = "=kept"
        other["A1"].data_type = "s"

    [path] = convert(kind, workbook(tmp_path, [["Raw"], *([value] for value, _, _ in SHOWN)], change))
    column = column_of(path)
    assert ".xlsx" in column.messages[0]
    assert list(column.problems) == [len(SHOWN) - 1]
    output = fill(path)
    assert output.name == "data.wrangled.xlsx"
    assert inputs_of(path) == inputs_of(output) == [text for _, _, text in SHOWN]
    assert values(output, "A")[1:3] == [501, 0.256]
    kept = openpyxl.load_workbook(output)["Other"]["A1"]
    assert (kept.value, kept.data_type) == ("=kept", "s")
    with pytest.raises(UsageError, match="in place"):
        sheets.destination(sheets.open_table(path), None, in_place=True, force=False)
