"""Files that are easily misread, through the whole command."""

import os
import subprocess
import sys
from datetime import time
from pathlib import Path

import openpyxl
import pytest
from commands.user import BY_MODEL, BY_RULES, KINDS, column, copied, invoices, known, save, surnames, table
from sheets.kit import parts

GRAMS = [1250, 400, 3100, 2375, 125, 5500, 4, 7062, 1999, 12300, 750, 4448]


@pytest.fixture
def fill(ran):
    def run(name, source, target, *options):
        path = Path(name) if Path(name).exists() else copied(name)
        result = ran("transform", path, "--from", source, "--to", target, "--models", "rules", *options)
        return path.with_stem(f"{path.stem}.wrangled"), result

    return run


def test_hidden_digits_are_in_doubt_while_the_examples_allow_both_readings(fill):
    output, _ = fill("hidden-decimals.xlsx", "kg", "g", "--min-confidence", "0.7")
    assert column(output, "g") == [grams if grams % 10 == 0 else "" for grams in GRAMS]
    assert "shows 2.38 and holds 2.375" in column(output, "g note")[3]
    assert "best guess: 2375" in column(output, "g note")[3]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ((2375, 7062), GRAMS),
        ((2380, 7060), [1250, 400, 3100, 2380, 130, 5500, 0, 7060, 2000, 12300, 750, 4450]),
    ],
)
def test_an_example_with_hidden_digits_settles_the_reading(fill, ran, typed, expected):
    book = openpyxl.load_workbook(path := copied("hidden-decimals.xlsx"))
    book.active["B5"], book.active["B9"] = typed
    book.save(path)
    output, _ = fill(path, "kg", "g", "--no-reject", "--save-recipe", "grams.json")
    assert column(output, "g") == expected
    ran("apply", "grams.json", copied("hidden-decimals.xlsx"), "-o", "applied.xlsx")
    assert column("applied.xlsx", "g") == expected


def test_a_models_answer_to_the_shown_number_is_in_doubt_too(ran, server):
    def two_places(sheet):
        for cell in sheet["A"]:
            cell.number_format = "0.00"

    server.solve = lambda text: f"{known(text)} {len(text)}"
    rows = [[n * 1.25, server.solve(f"{n * 1.25:.2f}")] for n in range(1, 21)]
    ran(
        "transform",
        save("in.xlsx", [["Raw", "Clean"], *rows, [2.38], [7.062]], two_places),
        *BY_MODEL,
        "--yes",
    )
    assert column("in.wrangled.xlsx")[-2:] == [server.solve("2.38"), ""]
    assert "holds 7.062" in column("in.wrangled.xlsx", "Clean note")[-1]


def test_a_date_in_an_era_is_the_stored_date(fill):
    output, _ = fill("era-dates.xlsx", "When", "ISO")
    assert column(output, "ISO")[5:] == ["2019-06-21", "2021-12-18", "2015-02-25"]


def test_times_get_the_examples_own_format(fill):
    output, _ = fill("times.xlsx", "Raw", "Time", "--no-reject")
    cells = openpyxl.load_workbook(output).active["B"][1:]
    assert [cell.value for cell in cells[4:]] == [time(14, 20, 55), time(18, 40, 16)]
    assert {cell.number_format for cell in cells} == {"h:mm:ss"}


def test_a_formula_that_the_last_run_made_stale_is_no_input(fill):
    output, _ = fill("stale-formula.xlsx", "Name", "Last", "--no-reject")
    fill(output, "Tag", "Upper", "--in-place")
    assert column(output, "Upper")[4:] == [""] * 4
    assert all("open and save" in note for note in column(output, "Upper note")[4:])


def test_a_formula_on_another_sheet_is_recalculated_on_opening(fill):
    output, _ = fill("formula-on-another-sheet.xlsx", "Name", "Last")
    assert b'fullCalcOnLoad="1"' in parts(output)["xl/workbook.xml"]


def test_a_copy_of_a_signed_and_protected_workbook_says_so(fill):
    output, result = fill("protected-and-signed.xlsx", "Name", "Last", "--no-reject")
    assert "signature will not hold" in result.err and "stays protected" in result.err
    assert column(output, "Last")[4:] == ["Curie", "Bohr", "Meitner", "Planck"]


def test_a_signature_is_broken_in_place_only_after_asking(wrangle, reply):
    before = (path := copied("protected-and-signed.xlsx")).read_bytes()
    command = ["transform", path, "--from", "Name", "--to", "Last", "--models", "rules", "--in-place"]
    unattended = wrangle(*command)
    assert unattended.code == 1 and "--yes" in unattended.err
    questions = reply("n")
    assert wrangle(*command).code == 1 and "signature" in questions[0]
    assert path.read_bytes() == before
    reply("y")
    assert wrangle(*command).code == 0 and "Last status" in table(path)[0]


@pytest.mark.parametrize("name", ["backslash-quotes-silent.csv", "backslash-quotes.csv"])
def test_quotes_escaped_with_a_backslash_shift_nothing(fill, name):
    output, _ = fill(name, "sku", "number", "--no-reject")
    pairs = list(zip(*(Path(each).read_text().splitlines()[4:] for each in (name, output)), strict=True))
    assert len(pairs) == 9
    for before, after in pairs:
        assert after.startswith((f"{before}{before[-6:-2]},ok,", f"{before}{before[-6:-2]},unsure,"))


@pytest.mark.parametrize("options", [(), ("--separator", ";")])
def test_a_ragged_file_is_split_at_the_semicolon(fill, options):
    output, _ = fill("ragged-semicolon.csv", "A", "E", "--no-reject", *options)
    rows = [line.split(";") for line in output.read_text().splitlines()]
    assert rows[3][:5] == ["June 7, 2023", "702839", "Owen", "open", "2023-06-07"]
    assert rows[-1][:5] == ["June 17, 2024", "710143", "Yusuf", "", "2024-06-17"]


def test_notes_leave_a_plain_ascii_file_plain(ran):
    ran("transform", save("in.csv", invoices()), *BY_RULES)
    assert Path("in.wrangled.csv").read_bytes().isascii()


@KINDS
def test_the_file_alone_is_enough_and_so_is_its_output(ran, home, kind):
    (home / "wrangler.toml").write_text('ladder = ["rules"]')
    save(f"in.{kind}", [[n or "Id", *row] for n, row in enumerate(surnames())])
    assert 'Filling "Clean" from "Raw"' in ran("transform", f"in.{kind}").err
    ran("transform", f"in.wrangled.{kind}")
    assert column(f"in.wrangled-2.{kind}") == [last for _, last in surnames(typed=40)[1:]]


def test_a_console_that_lacks_a_letter_loses_none_from_the_file(tmp_path):
    rows = [[f"Ł{raw}", f"Ł{raw.split()[0]}" * bool(last)] for raw, last in surnames()[1:]]
    path = save(tmp_path / "Łódź.csv", [["Raw", "Imię Ł"], *rows])
    command = [sys.executable, "-m", "wrangler", "transform", path, "--models", "rules", "-o", "-"]
    result = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert result.returncode == 0 and b"Traceback" not in result.stderr
    assert f"{rows[-1][0]},{rows[-1][0].split()[0]},ok" in result.stdout.decode()
