import csv

import openpyxl
import pytest
from sheets.kit import column_of, csv_rows, fill, sheet_of, text_file, values, workbook

ANSWERS = {"b": "B", "c": "C", "e": ""}.get


@pytest.fixture
def output(tmp_path):
    return fill(text_file(tmp_path, "Raw,Clean\na,A\nb,\nc,\nd,\ne,\n"), ANSWERS)


def edit(path, change):
    rows = csv_rows(path)
    change(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def set_cells(path, **cells):
    def change(rows):
        for place, text in cells.items():
            rows[int(place[1:]) - 1][ord(place[0]) - ord("A")] = text

    edit(path, change)


def examples(path, **options):
    column = column_of(path, **options)
    return {column.inputs[at][0]: text for at, text in column.typed.items()}


def test_a_second_round_changes_nothing(output):
    assert examples(output) == {"a": "A"}
    assert fill(output, ANSWERS).read_bytes() == output.read_bytes()


def test_corrections_become_examples_after_a_sort_on_another_machine(output, monkeypatch, tmp_path):
    set_cells(output, B3="C", B5="fixed", B6="not empty")
    edit(output, lambda rows: rows.__setitem__(slice(1, None), rows[:0:-1]))
    monkeypatch.setenv("WRANGLER_HOME", str(tmp_path / "elsewhere"))
    expected = {"a": "A", "b": "C", "d": "fixed", "e": "not empty"}
    assert examples(output) == examples(fill(output, ANSWERS)) == expected


def test_an_answer_is_adopted_by_its_status(output):
    set_cells(output, C3="Example")
    assert examples(output) == {"a": "A", "b": "B"}


def test_an_old_answer_goes_when_its_row_is_now_rejected(output):
    set_cells(output, A3="changed")
    assert csv_rows(fill(output, ANSWERS))[2][:4] == ["changed", "", "rejected", ""]


def test_remarks_in_the_note_column_are_kept(output):
    set_cells(output, E2="checked by Ann", E5=csv_rows(output)[4][4] + " ask Bo")
    notes = [row[4] for row in csv_rows(fill(fill(output, ANSWERS)))]
    assert notes[1] == "checked by Ann"
    assert notes[4].endswith("] ask Bo")


def test_answers_without_their_notes_are_kept_and_pointed_out(output):
    edit(output, lambda rows: [row.pop() for row in rows])
    assert examples(output) == {"a": "A", "b": "B", "c": "C"}
    assert "lost their notes" in column_of(output).messages[0]


def test_a_renamed_column_keeps_its_flags(output):
    set_cells(output, B1="Tidy")
    assert examples(output, target="Tidy") == {"a": "A"}


def test_a_users_own_status_column_is_not_taken_over(tmp_path):
    output = fill(text_file(tmp_path, "Raw,Order,Order status,Order note\na,,shipped,late\n"), target="Order")
    header, row = csv_rows(fill(output, target="Order"))
    assert header[4:] == ["Order status 2", "Order confidence 2", "Order note 2"]
    assert row[:5] == ["a", "A", "shipped", "late", "ok"]


def test_two_columns_of_one_file_have_their_own_flags(output):
    both = fill(output, ANSWERS, target="Other")
    assert examples(both) == {"a": "A"}
    assert examples(both, target="Other") == {}
    assert len(csv_rows(both)[0]) == 9


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        (["00501", "02134", "00007", "90210"], ["501", "2134", "7", "90210"]),
        (["1.50", "2.00", "3.10", "4.25"], ["1.5", "2", "3.1", "4.25"]),
        (["2024-01-05", "2024-02-06", "2024-03-17", "2024-04-08"], ["1/5/24", "2/6/24", "3/17/24", "4/8/24"]),
    ],
)
def test_a_spreadsheets_respelling_is_no_correction(tmp_path, written, saved):
    output = fill(text_file(tmp_path, "Raw\na\nb\nc\nd\n"), dict(zip("abcd", written, strict=True)).get)
    set_cells(output, B2=saved[0])
    assert examples(output) == {"a": saved[0]}, "a text editor changes only what the user does"
    set_cells(output, **{f"B{row}": text for row, text in enumerate(saved, 2)})
    set_cells(output, **{f"D{row}": "0.9" for row in range(2, 6)})
    assert examples(output) == {}
    set_cells(output, B2="5/1/24")
    assert examples(output) == {"a": "5/1/24"}


def test_a_fixed_cell_loses_its_highlight_and_a_new_format_is_no_correction(tmp_path):
    output = fill(workbook(tmp_path, [["Raw", "Clean"], ["a", 1], ["b"], ["c"]]), {"b": "2"}.get)
    book = openpyxl.load_workbook(output)
    book.active["B3"].number_format = "0.00"
    book.active["B4"] = 3
    book.save(output)
    assert examples(output) == {"a": "1", "c": "3"}
    again = fill(output, {"b": "2"}.get)
    assert values(again, "C") == ["Clean status", "example", "ok", "example"]
    assert [cell.fill.fill_type for cell in sheet_of(again)[4]] == [None] * 5
