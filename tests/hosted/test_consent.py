"""The whole command with a hosted model: what is sent, when, and what is kept when it stops."""

import json

import pytest
from columns import read_csv, write_csv
from hosted.scripted_server import error
from hosted.shouting import PROMPT, shouted, things

COMMAND = [
    "transform",
    "in.csv",
    "--from",
    "Raw",
    "--to",
    "Clean",
    "--models",
    "openai:gpt-6-luna",
    "--no-reject",
]
KEY = "sk-test-0123456789abcdef"


@pytest.fixture(autouse=True)
def sheet(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    write_csv(
        "in.csv",
        [(*cells, output) for cells, output in PROMPT.examples] + [(text, "") for text in things(200)],
    )


def written():
    return [row["Clean"] for row in read_csv("in.wrangled.csv")[3:]]


def test_a_key_is_not_consent(wrangle, server):
    ran = wrangle(*COMMAND)
    assert ran.code == 1 and "200 rows" in ran.err and "127.0.0.1" in ran.err and "--yes" in ran.err
    assert wrangle(*COMMAND, "--dry-run").code == 0
    assert not server.calls


def test_the_cost_is_the_bill_and_a_second_run_is_free(wrangle, server, home):
    expected = json.loads(wrangle(*COMMAND, "--dry-run", "--json").out)["total"]
    paid = json.loads(wrangle(*COMMAND, "--yes", "--json").out)["dollars"]
    assert written() == shouted(200)
    assert paid == pytest.approx(server.billed(0.1, 0.5)) and paid < expected["most_dollars"]
    sent = len(server.calls)
    assert wrangle(*COMMAND).code == 0 and len(server.calls) == sent
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_at_the_budget_the_rest_is_flagged_and_the_next_run_goes_on(wrangle, server):
    ran = wrangle(*COMMAND, "--budget", "0.0005")
    done = sum(map(bool, written()))
    assert ran.code == 1 and 0 < done < 200 and server.billed(0.1, 0.5) <= 0.0005
    assert all("budget" in row["Clean note"] for row in read_csv("in.wrangled.csv") if not row["Clean"])
    wrangle(*COMMAND, "--budget", "0.0005")
    assert sum(map(bool, written())) > done


def test_a_refused_key_keeps_the_work_done(wrangle, server):
    server.script = lambda call: error(401, f"Bad key {KEY}") if call.number > 4 else None
    ran = wrangle(*COMMAND, "--yes")
    assert ran.code == 1 and "OPENAI_API_KEY" in ran.err and KEY not in ran.err + ran.out
    assert 16 <= sum(map(bool, written())) < 200


def test_calibrate_finds_the_pack_that_does_no_harm(wrangle, server):
    from wrangler.training.probe import probe_set

    truth = {" ".join(cells): output for task in probe_set() for cells, output in task.examples + task.rows}
    server.solve = truth.get
    # Large packs come back well formed, but wrong.
    server.script = lambda call: (
        call.reply(call.lines(["?"] * len(call.rows) + [truth[call.inputs[-1]]]))
        if len(call.rows) > 5
        else None
    )
    assert wrangle("calibrate", "openai:gpt-6-luna").code == 1 and not server.calls
    assert "in packs of 5" in wrangle("calibrate", "openai:gpt-6-luna", "--yes").out
