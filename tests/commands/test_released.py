"""State and outputs as the first release wrote them, which `released/` holds. Never write them anew."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from commands.user import BY_RULES, JOB, KINDS, answers, column, editing, known, surnames, table

from wrangler.assessor.store import own_records
from wrangler.review.state.drafts import Drafts
from wrangler.training import own
from wrangler.training.records import read_records

RELEASED = Path(__file__).parent / "released"
# With no --yes, a run that had to send a cell would stop with an error.
AS_THEN = [*JOB, "--min-confidence", "0.6", "--in-place"]


@pytest.fixture(autouse=True)
def released(home, tmp_path):
    shutil.copytree(RELEASED / "home", home, dirs_exist_ok=True)
    for path in [*RELEASED.glob("*.csv"), *RELEASED.glob("*.xlsx")]:
        shutil.copy(path, tmp_path)


def test_the_configuration_and_the_calibration_place_the_model(ran):
    lab = next(each for each in json.loads(ran("models", "--json").out)["models"] if each["name"] == "lab")
    assert (lab["price"], lab["calibration"], lab["ability"]) == ([0.2, 0.6], "calibrated", 5.45)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"version": 1, "ab',
        b"[]",
        b"\xff\xfe\0",
        b'{"version": 1, "ability": "high", "right": 1, "rows": 1, "pack": 1}',
    ],
)
def test_a_damaged_calibration_is_one_clear_message(wrangle, home, content):
    (path := next(home.glob("calibration-*"))).write_bytes(content)
    result = wrangle("transform", "few.csv", *JOB)
    assert result.code == 1 and result.err.splitlines() == [
        f"Error: {path} is damaged.",
        "Delete it, or run `wrangle calibrate lab` again.",
    ]


def test_the_journal_opens_whole(ran):
    assert json.loads(ran("cache", "--json").out)["answers"] == 496


def test_records_open_whole(home):
    shutil.copy(next(RELEASED.glob("records-*")), home)
    [records] = map(read_records, own_records())
    assert len(records) == 14
    assert all(each.correct and each.output == known(*each.input) for each in records)
    [case] = own.observed(records)
    assert [heard.name for heard in case.models] == ["lab"]
    assert "lab" in [system.name for system in own.current()[0].systems]


def test_an_output_on_record_is_replaced_without_force(wrangle, home):
    command = ["transform", "surnames.csv", *BY_RULES, "-o", "few.csv"]
    assert "--force" in wrangle(*command).err
    # A record is named after its output's path, which differs from one machine to the next.
    written = hashlib.sha256(Path("few.csv").read_bytes()).hexdigest()
    [record] = [path for path in (home / "written-v1").iterdir() if path.read_text() == written]
    record.rename(record.with_name(hashlib.sha256(bytes(Path("few.csv").resolve())).hexdigest()))
    assert wrangle(*command).code == 0


@KINDS
def test_a_sorted_and_corrected_output_keeps_its_answers_and_examples(ran, kind):
    expected = dict(surnames(20, typed=20)[1:])
    with editing(path := f"surnames.{kind}") as rows:
        expected[rows[12][0]] = rows[12][1] = "Smith-Jones"
        rows[13][4] += " checked"
        rows.reverse()
    ran("transform", path, *BY_RULES, "--in-place")
    assert answers(path) == expected | {"???": ""}
    statuses = ["example"] * 8 + ["ok"] * 4 + ["example"] + ["ok"] * 7 + ["rejected"]
    assert column(path, "Clean status")[::-1] == statuses
    notes = column(path, "Clean note")
    assert notes[7].endswith("] checked") and not any(
        "[w1:" in note or note.count("by rule") > 1 for note in notes
    )


@pytest.mark.parametrize(("name", "order"), [("few.csv", list.sort), ("few.csv", len), ("many.csv", len)])
def test_the_journal_vouches_for_a_models_answers(ran, name, order):
    with editing(name) as rows:
        order(rows)
        next(row for row in rows if row[2] == "ok")[1] = "Mine"
    ran("transform", name, *AS_THEN)
    assert [row[:2] for row in table(name)[1:]] == [row[:2] for row in rows]
    assert column(name, "Clean status").count("ok") == 11
    ran("cache", "--clear")
    ran("transform", name, *AS_THEN)
    assert [row[:2] for row in table(name)[1:]] == [row[:2] for row in rows], "the new marks need no journal"


@pytest.mark.parametrize(("options", "unproven"), [((), 1), (("--instruction", "Name it."), 12)])
def test_an_answer_for_another_input_or_instruction_is_asked_for_again(ran, options, unproven):
    with editing("few.csv") as rows:
        rows[-1][0] = "another"
    result = ran("transform", "few.csv", *AS_THEN, *options, "--min-success", "0", "--dry-run", "--json")
    assert "worked out again" in result.err
    assert (
        sum(line["rows"] for line in json.loads(result.out)["routes"] if line["route"] == "lab") == unproven
    )


def test_unproven_answers_stay_while_no_run_reaches_them(wrangle, ran):
    ran("cache", "--clear")
    before = table("many.csv")
    assert wrangle("transform", "many.csv", *AS_THEN, "--min-success", "0", "--budget", "0").code == 1
    assert [row[:4] for row in table("many.csv")] == [row[:4] for row in before]


def test_drafts_come_back():
    assert Drafts("names.csv", "Raw", "Clean").read() == {("Łukasz Żak",): "Żak", ("n/a",): ""}
