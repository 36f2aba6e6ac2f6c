import csv

import openpyxl
import pytest
from sheets.kit import (
    because,
    column_of,
    csv_rows,
    fill,
    filled,
    outcomes_for,
    sheet_of,
    text_file,
    values,
    workbook,
    write,
)

from wrangler import sheets
from wrangler.errors import WranglerError
from wrangler.task import Example, Outcome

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
    assert notes[1].endswith("] checked by Ann")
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


def digits(text):
    return text.removeprefix("INV-")


def run(path, decide=outcomes_for, terms="", kept=()):
    table = sheets.open_table(path)
    [column] = table.columns(["Raw"], ["Clean"])
    destination = sheets.destination(table, None, in_place=False, force=False)
    write(column, decide(column), destination, terms=terms, kept=kept)
    return destination.path


def edit_workbook(path, **cells):
    book = openpyxl.load_workbook(path)
    for place, value in cells.items():
        book.active[place] = value
    book.save(path)


@pytest.mark.parametrize("confidence", ["0.99", "0.9"])
def test_one_cell_is_never_a_respelling(tmp_path, confidence):
    output = fill(text_file(tmp_path, "Raw\nINV-0042\nINV-1234\nINV-5678\n"), digits)
    set_cells(output, B2="42", D2=confidence, D3=confidence, D4=confidence)
    assert examples(output) == {"INV-0042": "42"}


def test_a_zero_that_survived_shows_that_the_user_dropped_the_others(tmp_path):
    output = fill(text_file(tmp_path, "Raw\nINV-0042\nINV-0043\nINV-0044\n"), digits)
    set_cells(output, B2="42", B3="43", D2="0.9", D3="0.9", D4="0.9")
    assert examples(output) == {"INV-0042": "42", "INV-0043": "43"}


def test_a_kept_row_gets_its_spelling_back(tmp_path):
    output = fill(text_file(tmp_path, "Raw\nINV-0042\nINV-0043\n"), digits)
    before = output.read_bytes()
    set_cells(output, B2="42", B3="43", D2="0.9", D3="0.9")
    assert column_of(output).earlier[0].value == "0042"
    assert csv_rows(run(output, kept={0, 1})) == list(csv.reader(before.decode().splitlines()))


def test_a_workbook_respells_nothing(tmp_path):
    output = fill(workbook(tmp_path, [["Raw"], *([f"INV-00{n}"] for n in range(10, 20))]), digits)
    edit_workbook(output, **{f"B{n - 8}": n for n in range(10, 20)})
    assert values(fill(output, digits), "B")[1:] == list(range(10, 20))


@pytest.mark.parametrize("example", [1.5, "1.50"])
def test_a_digit_that_the_format_hides_is_an_edit(tmp_path, example):
    def two_places(sheet):
        sheet["B2"].number_format = sheet["B3"].number_format = "0.00"

    output = fill(
        workbook(tmp_path, [["Raw", "Clean"], ["a", example], ["b"]], two_places), lambda _: "579.72"
    )
    edit_workbook(output, B3=579.724)
    assert values(fill(output, lambda _: "579.72"), "B")[2] == 579.724


@pytest.mark.parametrize(
    "cells",
    [
        {"C3": "Rejected"},
        {"C3": "rejected", "B3": ""},
        {"C3": "rejected", "E3": "wrong"},
        {"C2": "rejected"},
        {"C6": "rejected"},
    ],
)
def test_a_row_that_the_user_rejected_stays_as_they_left_it(output, cells):
    set_cells(output, **cells)
    row = int(next(iter(cells))[1]) - 1
    again = fill(fill(output, ANSWERS), ANSWERS)
    column = column_of(again)
    assert csv_rows(again)[row] == csv_rows(output)[row]
    assert column.vetoed == {row - 1}
    assert row - 1 not in {*column.typed, *column.earlier}
    set_cells(again, **{f"B{row + 1}": "right", f"D{row + 1}": ""})
    assert column_of(again).typed[row - 1] == "right"


@pytest.mark.parametrize(
    ("change", "remark"),
    [
        (lambda note: f"ask Bo: {note}", "ask Bo:"),
        (lambda note: f"ask {note} Bo", "ask Bo"),
        (lambda note: note.replace("[", "ask Bo ["), "ask Bo"),
        (lambda note: note.replace("hard", "hard for Bo, or too easy").replace("too", "not", 1), None),
        (lambda note: "ask Bo", "ask Bo"),
    ],
)
def test_words_anywhere_in_a_note_are_kept_once(output, change, remark):
    note = csv_rows(output)[4][4]
    set_cells(output, E5=change(note))
    expected = remark or change(note).partition(" [")[0]
    assert csv_rows(fill(fill(output, ANSWERS), ANSWERS))[4][4] == f"{note} {expected}"


def test_words_in_the_other_flags_move_to_the_note(output):
    set_cells(output, C3="check this", D4="high")
    rows = csv_rows(fill(output, ANSWERS))
    assert rows[2][4].endswith("] check this")
    assert rows[3][4].endswith("] high")


def test_words_that_the_encoding_lacks_are_still_wranglers(tmp_path):
    path = text_file(tmp_path, "Raw\né\n", "cp1252")
    column = column_of(run(path, lambda _: [Outcome("rejected", reason=because("=best guess: Łódź\nor é "))]))
    assert column.remarks == {}


@pytest.mark.parametrize("columns", [(0, 1), (0,), (1,)])
def test_sorting_only_some_columns_stops_the_job(tmp_path, columns):
    output = fill(text_file(tmp_path, "Raw,Clean\na,A\nb,B\nc,\nd,\ne,\nf,\ng,\nh,\n"))

    def turn(rows):
        for column in columns:
            for row, text in zip(rows[1:], [row[column] for row in rows[:0:-1]], strict=True):
                row[column] = text

    edit(output, turn)
    with pytest.raises(WranglerError, match=r"no longer match.*sort whole rows"):
        column_of(output)


@pytest.mark.parametrize("other", [1, 3, 4])
def test_two_rows_that_changed_places_without_their_flags_stop_the_job(output, other):
    def swap(rows):
        rows[2][:2], rows[other][:2] = rows[other][:2], rows[2][:2]

    edit(output, swap)
    with pytest.raises(WranglerError, match="no longer match"):
        column_of(output)


def test_traded_labels_and_copied_rows_are_no_sort(tmp_path):
    output = fill(text_file(tmp_path, "Raw\n" + "\n".join("abcdefgh")), lambda text: "xy"[text < "e"])
    set_cells(output, B2="x", B3="x", B4="x", B7="y", B8="y", B9="y")
    edit(output, lambda rows: rows.append(rows[4][:2]))
    assert len(column_of(output).typed) == 7


def test_an_answer_is_current_while_its_input_and_terms_stand(tmp_path):
    outcomes = [
        Outcome("ok", "A", because("by rule"), 0.97),
        Outcome("unsure", "B", because("odd"), 0.5),
        Outcome("ok", ""),
    ]
    output = run(text_file(tmp_path, "Raw\na\nb\nc\n"), lambda _: outcomes, "capitals")
    set_cells(output, A3="other")
    earlier = column_of(output).earlier
    assert {
        at: (*each[:4], each.same_input, each.is_current("capitals")) for at, each in earlier.items()
    } == {
        0: ("A", "ok", 0.97, "by rule", True, True),
        1: ("B", "unsure", 0.5, "odd", False, False),
        2: ("", "ok", None, "", True, True),
    }
    assert not any(each.is_current("small") for each in earlier.values())


def test_a_correction_is_fresh_for_one_run_and_overrules_its_like(tmp_path):
    answer = {"b": "x", "c": "x", "d": "y", "e": "z"}.get
    output = fill(text_file(tmp_path, "Raw,Clean\na,y\nb,\nc,\nd,\ne,\nf,\n"), answer)
    assert (column_of(output).fresh, column_of(output).overruled) == (set(), set())
    set_cells(output, B3="w", C6="example", B7="typed")
    assert (column_of(output).fresh, column_of(output).overruled) == ({1, 4, 5}, {2})
    again = fill(output, answer)
    set_cells(again, B2="changed")
    assert (column_of(again).fresh, column_of(again).overruled) == ({0}, {3})


@pytest.mark.parametrize("is_workbook", [False, True])
def test_a_kept_row_stays_and_the_losses_are_counted(tmp_path, is_workbook):
    rows = ["Raw", *"abcd"]
    path = (
        workbook(tmp_path, [[row] for row in rows]) if is_workbook else text_file(tmp_path, "\n".join(rows))
    )
    before = column_of(output := fill(path))
    outcomes = [Outcome("rejected"), Outcome("rejected"), Outcome("ok", "new"), Outcome("ok", "D")]
    assert sheets.losses(filled(before, outcomes)) == (2, 1)
    assert sheets.losses(filled(before, outcomes, kept={0})) == (1, 1)
    after = column_of(run(output, lambda _: outcomes, kept={0})).earlier
    assert after[0] == before.earlier[0]
    assert {at: each.value for at, each in after.items()} == {0: "A", 2: "new", 3: "D"}


def test_a_version_1_sheet_opens_whole(tmp_path):
    column = column_of(
        text_file(
            tmp_path,
            "Raw,Clean,Clean status,Clean confidence,Clean note\n"
            "a,A,example,,mine\n"
            "b,B,ok,0.97,seen: by rule [w1:4ad0cf31] fine\n"
            "c,,rejected,0.40,the examples allow two answers; best guess: C [w1:00000000]\n"
            "d,fixed,ok,0.97,by hf:org/model [w1:4ad0cf31]\n"
            "e,E,rejected,,needs arithmetic [w1:00000000]\n",
        )
    )
    assert column.typed == {0: "A", 3: "fixed", 4: "E"}
    assert column.earlier == {1: sheets.Earlier("B", "ok", 0.97, "by rule", "")}
    assert not column.earlier[1].is_current("")
    assert column.remarks == {0: "mine", 1: "seen: fine"}
    assert (column.fresh, column.overruled, column.vetoed) == ({3, 4}, {1}, set())


@pytest.mark.parametrize("has_notes", [True, False])
def test_an_output_gives_examples_apart_from_wranglers_answers(tmp_path, has_notes):
    outcomes = [
        Outcome("example", "A"),
        Outcome("ok", "B"),
        Outcome("unsure", "C"),
        Outcome("rejected", reason=because("?")),
    ]
    path = text_file(tmp_path, "Id,Clean,Raw\n1,A,a\n2,,b\n3,,c\n4,,d\n5,,e\n")
    output = run(path, lambda _: [*outcomes, Outcome("ok", "E")])
    if has_notes:
        set_cells(output, D6="rejected")
    else:
        edit(output, lambda rows: [row.pop() for row in rows] and rows.pop())
    known = sheets.read_known(output, 1, names=["Raw", "Clean"])
    assert known == ([Example(("a",), "A")], [Example(("b",), "B")], {("e",)} if has_notes else set())
