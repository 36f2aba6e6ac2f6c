import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from columns import CODES, OPPOSITES, SMALL_MODEL, read_csv, write_csv

JOB = ["--from", "raw", "--to", "Clean"]
BY_RULES = [*JOB, "--models", "rules"]
NOT_DOWNLOADED = "hf:HuggingFaceTB/SmolLM3-3B"


@pytest.fixture
def empty_hub(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


def test_transform_fills_flags_and_leaves_the_input_alone(wrangle):
    before = write_csv("codes.csv", CODES).read_bytes()
    ran = wrangle("transform", "codes.csv", *BY_RULES)
    rows = read_csv("codes.wrangled.csv")
    assert ran.code == 0
    assert [row["Clean"] for row in rows[4:]] == ["central 318", "north 62", "central 318", "", ""]
    assert [row["Clean status"] for row in rows] == [*["example"] * 4, *["ok"] * 3, "empty", "rejected"]
    assert (
        rows[-1]["Clean note"].startswith("the examples allow both")
        and "best guess: " in rows[-1]["Clean note"]
    )
    assert "3 ok" in ran.out and "Rule: " in ran.out and "row 10: ask accounts" in ran.out
    assert Path("codes.csv").read_bytes() == before


def test_the_summary_says_what_filled_each_cell_and_how_to_go_on(wrangle):
    write_csv("codes.csv", [*CODES, (CODES[0][0], "")])
    out = wrangle("transform", "codes.csv", *BY_RULES).out
    assert "3  Rule: " in out and "1  Same input as one of your examples." in out
    assert "1  Such as row 10: the examples allow both" in out and "wrong among 4 ok cells" in out
    assert "Type their answers into codes.wrangled.csv, and run again on that file." in out
    assert "Most rows are rejected" not in out


def test_an_ok_row_that_is_worth_checking_can_be_confirmed_as_the_summary_says(wrangle):
    rows = [(f"INV-{n * 37}/north", str(n * 37) * (n < 3)) for n in range(1, 60)]
    write_csv("codes.csv", rows)
    out = wrangle("transform", "codes.csv", *BY_RULES, "--min-confidence", "0.5").out
    assert "change its status to example" in out
    asked = re.search(r"row \d+: (\S+) → (\d+)\? \(ok so far", out)
    output = Path("codes.wrangled.csv")
    output.write_text(
        output.read_text().replace(
            "{},{},ok".format(*asked.groups()), "{},{},example".format(*asked.groups())
        )
    )
    assert "3 example" in wrangle("transform", output, *BY_RULES, "--min-confidence", "0.5").out


def test_a_job_that_fills_little_is_told_what_may_help(wrangle):
    write_csv("words.csv", OPPOSITES)
    out = wrangle("transform", "words.csv", *BY_RULES).out
    assert "Most rows are rejected" in out and "--choices" in out and "--models" in out and "Rule:" not in out


def test_preview_marks_any_threshold_on_its_histogram(wrangle):
    write_csv("codes.csv", CODES)
    out = wrangle("preview", "codes.csv", *BY_RULES, "--min-confidence", "0.85").out
    assert re.search(r"85%\+ .* \(ok from 85%\)\n 80%", out)


def test_a_real_model_fills_rows_and_a_second_run_is_free(wrangle):
    write_csv("words.csv", OPPOSITES)
    command = ["transform", "words.csv", *JOB, "--models", SMALL_MODEL, "--no-reject", "--yes", "--json"]
    first, second = (json.loads(wrangle(*command).out) for _ in range(2))
    rows = read_csv("words.wrangled.csv")
    assert [row["Clean"] for row in rows if row["Raw"] in ("good", "happy")] == ["bad", "sad", "bad"]
    assert [(route["asked"], route["tokens"] > 0) for route in first["routes"]] == [(4, True)]
    assert [(route["asked"], route["tokens"]) for route in second["routes"]] == [(4, 0)]

    assert json.loads(wrangle("cache", "--json").out)["answers"] == 8  # four inputs, four trial examples
    assert json.loads(wrangle("cache", "--clear", "--json").out)["answers"] == 0


def test_an_output_that_the_user_edited_is_kept_without_force(wrangle):
    write_csv("codes.csv", CODES)
    wrangle("transform", "codes.csv", *BY_RULES)
    output = Path("codes.wrangled.csv")
    output.write_text(output.read_text() + "mine,\n")
    refused = wrangle("transform", "codes.csv", *BY_RULES)
    assert refused.code == 1 and "--force" in refused.err and "mine" in output.read_text()
    assert wrangle("transform", "codes.csv", *BY_RULES, "--force").code == 0
    assert "mine" not in output.read_text()


def test_with_output_on_stdout_the_summary_goes_to_stderr(wrangle):
    write_csv("codes.csv", CODES)
    ran = wrangle("transform", "codes.csv", *BY_RULES, "-o", "-")
    assert ran.out.startswith("Raw,Clean,Clean status") and "Wrote" not in ran.out and "Wrote" in ran.err


def test_dry_run_prices_the_download_and_writes_nothing(wrangle, empty_hub, tmp_path):
    write_csv("words.csv", OPPOSITES)
    command = ["transform", "words.csv", *JOB, "--models", NOT_DOWNLOADED, "--dry-run"]
    report = json.loads(wrangle(*command, "--json").out)
    totals = [sum(route[key] for route in report["routes"]) for key in ("rows", "dollars", "download_bytes")]
    assert totals == [4, 0, 6_168_000_000]
    assert report["alternatives"][0]["name"] == "every row to SmolLM3-3B"
    assert "6.2 GB" in wrangle(*command).out
    assert [path.name for path in tmp_path.iterdir()] == ["words.csv"]


def test_nothing_is_downloaded_unasked(wrangle, empty_hub, tmp_path):
    write_csv("words.csv", OPPOSITES)
    ran = wrangle("transform", "words.csv", *JOB, "--models", NOT_DOWNLOADED)
    assert ran.code == 1 and "6.2 GB" in ran.err and "--yes" in ran.err
    assert [path.name for path in tmp_path.iterdir()] == ["words.csv"]


def test_a_declined_download_leaves_the_other_routes(wrangle, empty_hub, monkeypatch):
    write_csv("codes.csv", CODES)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda *_: "n")
    ran = wrangle("transform", "codes.csv", *JOB, "--models", f"rules,{NOT_DOWNLOADED}", "--min-success", "0")
    assert ran.code == 0 and "Download it?" in ran.err and "3 ok" in ran.out and "1 rejected" in ran.out


def test_a_model_that_no_row_needs_is_not_asked_about(wrangle, empty_hub):
    write_csv("codes.csv", CODES[:-1])
    ran = wrangle("transform", "codes.csv", *JOB, "--models", f"rules,{NOT_DOWNLOADED}")
    assert ran.code == 0 and "download" not in ran.err


def test_a_long_run_asks_first(wrangle):
    write_csv("long.csv", OPPOSITES[:5] + [(f"{n} " + "word " * 400, "") for n in range(2000)])
    ran = wrangle("transform", "long.csv", *JOB, "--models", SMALL_MODEL, "--no-reject")
    assert ran.code == 1 and "no terminal" in ran.err and "--yes" in ran.err


def test_preview_lists_the_least_likely_first_and_shows_cells_as_text(wrangle):
    write_csv("codes.csv", [*CODES, ("[red]x[/red] \x1b[2J", "")])
    ran = wrangle("preview", "codes.csv", *BY_RULES, "--rows", "3")
    assert "The 3 least likely" in ran.out and "[red]x[/red]" in ran.out and "\x1b" not in ran.out
    assert ran.out.index("ask accounts") < ran.out.index("█")
    rows = json.loads(wrangle("preview", "codes.csv", *BY_RULES, "--json").out)["rows"]
    assert (rows[4]["row"], rows[4]["route"], rows[8]["status"]) == (6, "rules", "rejected")


def test_preview_loads_no_model(tmp_path):
    path = write_csv(tmp_path / "words.csv", OPPOSITES)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "wrangler",
        "preview",
        path,
        *JOB,
        "--models",
        SMALL_MODEL,
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "SmolLM2-135M" in ran.stdout and "numpy" in imported
    assert not imported & {"torch", "transformers", "openai", "sklearn"}


@pytest.mark.parametrize(
    ("rows", "options", "code", "words"),
    [
        (CODES, ["--from", "Rew", "--to", "Clean"], 2, ["Rew", "Raw"]),
        (CODES[4:], ["--from", "Raw"], 2, ["--to is missing", "Clean"]),
        (CODES, [*JOB, "--min-confidence", "95"], 2, ["not a probability"]),
        (CODES, [*JOB, "--models", "gpt"], 2, ["no model named"]),
        (CODES[4:], BY_RULES, 2, ["no examples and no instruction"]),
        ([*CODES, ("ORD-77/west", "77")], BY_RULES, 1, ["contradict", "row 3", "row 11"]),
        (OPPOSITES, [*JOB, "--models", "hf:.", "--no-reject"], 1, ["Cannot load the model"]),
    ],
)
def test_bad_input_gets_one_clear_message(wrangle, rows, options, code, words):
    write_csv("in.csv", rows)
    ran = wrangle("transform", "in.csv", *options)
    assert ran.code == code and ran.err.count("Error:") == 1
    assert all(word in ran.err for word in words)
    assert not Path("in.wrangled.csv").exists()


def test_review_without_a_terminal_points_to_transform(wrangle):
    ran = wrangle("review", write_csv("codes.csv", CODES))
    assert ran.code == 2 and "wrangle transform" in ran.err


def test_models_shows_an_unknown_price_as_unknown(wrangle):
    ran = wrangle("models", "--models", f"rules,{SMALL_MODEL},openai:no-such-model")
    lines = {line.split()[0]: line for line in ran.out.splitlines() if line.strip()}
    assert "free" in lines[SMALL_MODEL] and "trained on" in lines[SMALL_MODEL]
    assert "unknown" in lines["openai:no-such-model"] and "not calibrated" in lines["openai:no-such-model"]
