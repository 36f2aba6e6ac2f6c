"""Correcting an output and running on it: nothing typed is lost, and nothing is paid for twice."""

import os
from pathlib import Path

import openpyxl
import pytest
from commands.user import (
    ASKING,
    BY_MODEL,
    BY_RULES,
    JOB,
    KINDS,
    answers,
    asked,
    column,
    editing,
    invoices,
    known,
    made_up,
    riddles,
    save,
    surnames,
    table,
)
from hosted.scripted_server import error

RIGHT = {raw: known(raw) for raw, _ in riddles()[1:]}
TYPED = set(list(RIGHT)[:20])
AGAIN = ["transform", "out.csv", *BY_MODEL, "--in-place"]


@pytest.fixture(scope="module")
def outputs():
    return {}


@pytest.fixture
def bought(ran, server, outputs):
    """An output whose 12 answers a model gave. The journal is gone, as on another machine."""
    if not outputs:
        ran("transform", save("in.csv", riddles()), *BY_MODEL, "--yes", "-o", "out.csv")
        assert answers("out.csv") == RIGHT
        ran("cache", "--clear")
        server.calls.clear()
        outputs["bought"] = table("out.csv")
    save("out.csv", outputs["bought"])


@pytest.fixture
def filled(ran):
    def fill(rows, kind="csv", change=lambda sheet: None):
        ran("transform", save(f"in.{kind}", rows, change), *BY_RULES, "-o", f"out.{kind}")
        return Path(f"out.{kind}")

    return fill


@KINDS
def test_dropping_one_cells_zeros_is_a_correction(ran, filled, kind):
    output = filled([*invoices(60), ["INV-0042", ""]], kind)
    with editing(output) as rows:
        rows[-1][1] = "42" if kind == "csv" else 42
    ran("transform", output, *BY_RULES, "--in-place")
    assert [str(cell) for cell in table(output)[-1][:3]] == ["INV-0042", "42", "example"]


def test_a_digit_that_the_format_hides_is_a_correction(ran, filled):
    def two_places(sheet):
        for cell in sheet["B"]:
            cell.number_format = "0.00"

    amounts = [round(100.11 + 31.974 * n, 2) for n in range(16)]
    rows = [[f"due {each:.2f} net", each if n < 8 else ""] for n, each in enumerate(amounts)]
    book = openpyxl.load_workbook(output := filled([["Raw", "Clean"], *rows], "xlsx", two_places))
    assert book.active["B17"].value == 579.72
    book.active["B17"] = 579.724
    book.save(output)
    ran("transform", output, *BY_RULES, "--in-place")
    assert table(output)[-1][1:3] == [579.724, "example"]


@pytest.mark.parametrize("change", [lambda _: "Smith-Jones", lambda text: f"{text} "])
def test_one_exception_leaves_the_others_ok(ran, filled, change):
    expected = column(output := filled(surnames(200, typed=6)))
    with editing(output) as rows:
        expected[50] = rows[50][1] = change(rows[50][1])
    for _ in range(2):
        ran("transform", output, *BY_RULES, "--in-place")
        assert column(output) == expected
        assert column(output, "Clean status").count("ok") == 193


@KINDS
def test_a_rejection_and_a_remark_are_kept(ran, filled, kind):
    with editing(output := filled(surnames(), kind)) as rows:
        rows[20][2] = "rejected"
        rows[21][4] = f"ask sales: {rows[21][4]}"
    ran("transform", output, *BY_RULES, "--in-place")
    assert table(output)[21] == rows[20]
    assert column(output, "Clean note")[21].endswith("] ask sales:")


def test_a_clean_copy_has_the_corrections_and_the_rejections(ran, filled):
    with editing(output := filled(surnames())) as rows:
        rows[20][1], rows[21][2] = "Smith-Jones", "rejected"
    ran("transform", "in.csv", *BY_RULES, "--examples", output, "--flags", "none", "-o", "clean.csv")
    rows[21][1] = ""
    assert table("clean.csv")[1:] == [row[:2] for row in rows]


def test_sorting_without_the_flags_is_refused(wrangle, filled):
    with editing(output := filled(surnames())) as rows:
        for row, pair in zip(rows, sorted(row[:2] for row in rows), strict=True):
            row[:2] = pair
    before, result = output.read_bytes(), wrangle("transform", output, *BY_RULES, "--in-place")
    assert result.code == 1 and "no longer match" in result.err and output.read_bytes() == before


def test_a_hard_link_is_refused_with_the_reason(wrangle):
    os.link(save("in.csv", surnames()), "other.csv")
    result = wrangle("transform", "in.csv", *BY_RULES, "--in-place")
    assert result.code == 2 and "hard link" in result.err and table("other.csv") == surnames()


def test_sorting_pays_nothing_and_changes_nothing(ran, bought, server):
    with editing("out.csv") as rows:
        rows.sort()
    ran(*AGAIN)
    assert table("out.csv")[1:] == rows and not server.calls


def test_sorting_pays_nothing_for_rows_that_were_rejected_either(ran, server):
    strict = [*BY_MODEL, "--min-confidence", "1", "--yes"]
    ran("transform", save("in.csv", riddles()), *strict, "-o", "out.csv")
    assert asked(server)
    with editing("out.csv") as rows:
        rows.sort()
    ran("transform", "out.csv", *strict, "--in-place")
    assert not server.calls


def test_a_correction_pays_only_for_the_rows_that_it_bears_on(ran, server):
    alike = [["zuzuzuzuzuka", ""], ["zuzuzuzuzuki", ""]]
    ran("transform", save("in.csv", riddles() + alike), *BY_MODEL, "--yes", "-o", "out.csv")
    server.calls.clear()
    with editing("out.csv") as rows:
        rows[-1][1] = "Mine"
    ran(*AGAIN, "--yes")
    assert asked(server) - TYPED - {"zuzuzuzuzuki"} == {"zuzuzuzuzuka"}
    assert answers("out.csv") == RIGHT | {"zuzuzuzuzuka": known("zuzuzuzuzuka"), "zuzuzuzuzuki": "Mine"}


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_new_spelling_bears_on_the_old_one_unless_an_example_has_it(ran, server, is_typed):
    twins = ["quill 7", "OX-BOW"]
    shared = known(made_up(0)) if is_typed else "Twin"
    server.solve = lambda text: shared if text in twins else known(text)
    rows = riddles(20) + [[text, ""] for text in twins]
    ran("transform", save("out.csv", rows), *BY_MODEL, "--in-place", "--yes", "--min-confidence", "0.2")
    assert column("out.csv")[-2:] == [shared] * 2
    server.calls.clear()
    with editing("out.csv") as rows:
        rows[-1][1] = "Mine"
    ran(*AGAIN, "--yes", "--min-confidence", "0.2")
    assert (twins[0] in asked(server)) != is_typed


@pytest.mark.parametrize("stop", ["budget", "outage"])
def test_a_run_that_stops_early_keeps_the_finished_cells(wrangle, bought, server, stop):
    with editing("out.csv") as rows:
        rows[30][1] = "Mine"
    if stop == "outage":
        server.script = lambda _: error(503)
    options = ["--budget", "0.000001"] if stop == "budget" else ["--yes"]
    result = wrangle(*AGAIN, "--instruction", "Name it.", *options)
    assert result.code == 1 and "Traceback" not in result.err
    assert table("out.csv")[1:] == rows

    server.script, server.solve = lambda _: None, lambda text: "Mine" if text == rows[30][0] else known(text)
    server.calls.clear()
    assert wrangle(*AGAIN, "--instruction", "Name it.", "--yes").code == 0
    assert asked(server) >= RIGHT.keys() - TYPED - {rows[30][0]}, "the kept answers were for other terms"
    assert table("out.csv")[31][1:3] == ["Mine", "example"]


def test_a_changed_input_loses_its_answer_even_if_the_run_stops(wrangle, ran, bought, server):
    with editing("out.csv") as rows:
        rows[30][0] = "another"
    assert wrangle(*AGAIN, "--budget", "0").code == 1
    assert table("out.csv")[31][1:3] == ["", "rejected"]
    ran(*AGAIN, "--yes")
    assert asked(server) - TYPED == {"another"} and answers("out.csv")["another"] == known("another")


def test_changed_examples_leave_no_answer_standing(ran, bought, server):
    with editing("out.csv") as rows:
        for row in rows[:20]:
            row[1] = row[1].upper()
    server.solve = lambda text: known(text).upper()
    ran(*AGAIN, "--yes")
    assert answers("out.csv") == {raw: answer.upper() for raw, answer in RIGHT.items()}


def test_answers_fall_with_the_examples_that_taught_them(ran, filled):
    with editing(output := filled(surnames())) as rows:
        del rows[:8]
        for row in rows[:8]:
            row[1] = row[0].split()[0]
    ran("transform", output, *BY_RULES, "--in-place", "--yes")
    assert column(output) == [raw.split()[0] for raw in column(output, "Raw")]


def test_losing_many_cells_in_place_is_asked_about(wrangle, bought, reply):
    before = Path("out.csv").read_bytes()
    command = ["transform", "out.csv", *BY_RULES, "--instruction", "Name it."]
    copy = wrangle(*command)
    assert copy.code == 0 and 'Of 12 ok cells in "Clean", this run empties 12' in copy.err
    assert wrangle(*command, "--in-place").code == 1
    questions = reply("n")
    assert wrangle(*command, "--in-place").code == 1 and "lose 12 answers" in questions[0]
    assert Path("out.csv").read_bytes() == before
    reply("y")
    assert wrangle(*command, "--in-place").code == 0 and column("out.csv")[20:] == [""] * 12


def test_a_models_answers_stand_without_the_model(ran, bought):
    ran("transform", "out.csv", *BY_RULES, "--min-confidence", "0.5", "--in-place")
    assert answers("out.csv") == RIGHT


def test_last_months_answers_are_not_bought_again(ran, bought, server):
    save("next.csv", [["Raw"], *([raw] for raw in [*RIGHT, "another"])])
    ran("transform", "next.csv", *JOB, *ASKING, "--examples", "out.csv", "--yes")
    assert answers("next.wrangled.csv") == RIGHT | {"another": known("another")}
    assert asked(server) - TYPED == {"another"}
