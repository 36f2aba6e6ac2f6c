"""Several targets in one run, and the choice of flags."""

import json

import openpyxl
import pytest
from commands.user import ASKING, KINDS, asked, column, editing, known, people, riddles, save, table
from openpyxl.worksheet.table import Table

NAMES = people(30)
SPLIT = ["--from", "Name", "--to", "First", "--to", "Last", "--models", "rules"]
FLAGS = [f"{name} {flag}" for name in ("First", "Last") for flag in ("status", "confidence", "note")]


def names(typed=8):
    rows = [[" ".join(pair), *(pair if n < typed else ("", ""))] for n, pair in enumerate(NAMES)]
    return [["Name", "First", "Last"], *rows]


def pairs(path):
    return list(zip(column(path, "First"), column(path, "Last"), strict=True))


@KINDS
def test_each_target_is_filled_and_corrected_on_its_own(ran, kind):
    ran("transform", save(f"in.{kind}", names()), *SPLIT, "-o", output := f"out.{kind}")
    assert table(output)[0] == ["Name", "First", "Last", *FLAGS] and pairs(output) == NAMES
    with editing(output) as rows:
        rows[20][2] = "Smith-Jones"
        rows.reverse()
    assert '"First", "Last" from "Name"' in ran("transform", output, "--models", "rules", "--in-place").err
    assert pairs(output)[::-1] == [*NAMES[:20], (NAMES[20][0], "Smith-Jones"), *NAMES[21:]]
    assert (column(output, "First status")[9], column(output, "Last status")[9]) == ("ok", "example")
    assert len(table(output)[0]) == 9


@pytest.mark.parametrize("has_table", [True, False])
def test_new_targets_take_examples_by_header_and_the_table_grows(ran, has_table):
    def change(sheet):
        if has_table:
            sheet.add_table(Table(displayName="People", ref="A1:B31"))
        else:
            sheet.auto_filter.ref = "A1:B31"

    save("known.csv", [row[::-1] for row in names()[:9]])
    save("in.xlsx", [[row[0], n or "Id"] for n, row in enumerate(names())], change)
    ran("transform", "in.xlsx", *SPLIT, "--examples", "known.csv", "-o", "out.xlsx")
    assert table("out.xlsx")[0] == ["Name", "Id", "First", "Last", *FLAGS] and pairs("out.xlsx") == NAMES
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert (sheet.tables["People"] if has_table else sheet.auto_filter).ref == "A1:J31"


def test_two_columns_of_examples_are_read_by_header_in_any_order(ran):
    save("known.csv", [[last, name] for name, _, last in names()[:9]])
    save("in.csv", [row[:1] for row in names()])
    ran(
        "transform",
        "in.csv",
        "--from",
        "Name",
        "--to",
        "Last",
        "--models",
        "rules",
        "--examples",
        "known.csv",
    )
    assert column("in.wrangled.csv", "Last") == [last for _, last in NAMES]


@KINDS
@pytest.mark.parametrize(("flags", "added"), [("status", ["First status", "Last status"]), ("none", [])])
def test_fewer_flags_say_their_cost_and_lose_no_correction(ran, kind, flags, added):
    command = [*SPLIT, "--flags", flags]
    result = ran("transform", save(f"in.{kind}", names()), *command, "-o", output := f"out.{kind}")
    assert result.err.count("takes every answer in it for one of yours") == 1
    assert table(output)[0] == ["Name", "First", "Last", *added] and pairs(output) == NAMES
    with editing(output) as rows:
        rows[20][2], rows[21][1] = "Smith-Jones", ""
    ran("transform", output, *command, "--in-place")
    assert table(output)[0] == ["Name", "First", "Last", *added]
    assert pairs(output) == [*NAMES[:20], (NAMES[20][0], "Smith-Jones"), *NAMES[21:]]


@pytest.mark.parametrize("again", ["first", "Name"])
def test_a_target_is_named_once_and_is_no_source(wrangle, again):
    assert wrangle("transform", save("in.csv", names()), *SPLIT, "--to", again).code == 2


@pytest.fixture
def two_riddles(wrangle):
    save("in.csv", [["Raw", "One", "Two"], *([*row, row[1]] for row in riddles(60, typed=12)[1:])])
    return ["transform", "in.csv", "--from", "Raw", "--to", "One", "--to", "Two", *ASKING]


def test_one_question_covers_every_target(ran, server, reply, two_riddles):
    questions = reply("y")
    assert "96 rows" in ran(*two_riddles).err and len(questions) == 1
    expected = [known(raw) for raw, _ in riddles(60, typed=12)[1:]]
    assert column("in.wrangled.csv", "One") == column("in.wrangled.csv", "Two") == expected


def test_one_budget_covers_every_target(wrangle, ran, server, two_riddles):
    def spent(result):
        return sum(each["dollars"] for each in json.loads(result.out)["targets"])

    whole = spent(ran(*two_riddles, "--yes", "--json"))
    ran("cache", "--clear")
    asked(server)
    result = wrangle(*two_riddles, "--budget", 0.75 * whole, "--json")
    assert result.code == 1 and "budget" in result.err.lower() and spent(result) <= 0.75 * whole
