"""An unknown model earns trust on the typed rows, and teaches the free routes."""

import json
import zlib

import pandas as pd
import pytest
from columns import people, write_csv

import wrangler

MODEL = "openai:never-measured"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")


def job(truth, typed):
    return pd.DataFrame(
        {"Raw": list(truth), "Clean": [*list(truth.values())[:typed], *[None] * (len(truth) - typed)]}
    )


def sent(server):
    return {row for call in server.calls for row in call.rows}


# Nothing in a row tells its answer.
SECRETS = dict(zip(people(160)["First"][:80], people(160)["Last"][80:], strict=True))


def test_a_model_that_gets_every_typed_row_right_fills_the_column(server):
    server.solve = SECRETS.get
    result = wrangler.transform(job(SECRETS, 20), "Raw", "Clean", models=["free", MODEL])[20:]
    assert (result["value"] == list(SECRETS.values())[20:]).mean() > 0.9


def test_a_model_that_misses_a_third_of_them_is_not_believed(server):
    wrong = set(list(SECRETS)[::3])
    shown = set(list(SECRETS)[:20])

    def script(call):
        # The known row that ends a pack is copied right, as real models do.
        answers = [SECRETS[row] + "s" * (row in wrong) for row in call.rows]
        return call.reply(call.lines(answers + [SECRETS[row] for row in call.inputs[len(call.rows) :]]))

    server.script = script
    result = wrangler.transform(job(SECRETS, 20), "Raw", "Clean", models=["free", MODEL])[20:]
    assert set(result["status"]) == {"rejected"} and shown <= sent(server)
    assert result["note"].str.contains("got only 13 of 20 typed rows right").any()


DEPOTS = dict(zip(people(60)["First"][:30], people(60)["Last"][30:], strict=True))
REGIONS = {"choices": list(DEPOTS.values())}


def orders(count):
    """Each depot has its region, and the typed rows show only a third of them."""
    depots = list(DEPOTS)
    chosen = [depots[n * 7 % (10 if n < 20 else 30)] for n in range(count)]
    return {f"order {n} from {depot}": DEPOTS[depot] for n, depot in enumerate(chosen)}


def test_the_free_routes_take_over_from_the_model_and_a_recipe_keeps_that(server, tmp_path):
    truth = orders(3000)
    server.solve = truth.get
    frame = job(truth, 20)
    result = wrangler.transform(frame[:1500], "Raw", "Clean", models=["free", MODEL], **REGIONS)
    assert (result["value"] == list(truth.values())[:1500]).mean() > 0.9
    assert len(sent(server)) < 300
    pupil = result[result["note"].str.contains(f"taught by {MODEL}")]
    assert (
        len(pupil) > 700 and pupil["confidence"].max() <= result["confidence"][result["route"] == MODEL].max()
    )

    wrangler.fit(frame[:1500], "Raw", "Clean", models=["free", MODEL], **REGIONS).save(
        tmp_path / "recipe.json"
    )
    server.calls.clear()
    with pytest.warns(UserWarning, match="only when named"):
        later = wrangler.load(tmp_path / "recipe.json").apply(frame[1500:])
    assert (later["value"] == list(truth.values())[1500:]).mean() > 0.9 and not server.calls


def test_a_pupil_that_cannot_learn_the_column_takes_no_row(server):
    truth = {name: f"C{zlib.crc32(name.encode()) % 9973}" for name in people(200)["Name"]}
    server.solve = truth.get
    result = wrangler.transform(job(truth, 20), "Raw", "Clean", models=["free", MODEL])
    assert set(result["route"][result["status"] == "ok"]) == {MODEL} and sent(server) == set(truth)


def test_the_dry_run_shows_both_ends_of_the_range(wrangle, server):
    write_csv("in.csv", job(orders(2000), 20).fillna("").to_numpy().tolist())
    report = json.loads(
        wrangle(
            "transform",
            "in.csv",
            "--choices",
            ",".join(DEPOTS.values()),
            "--models",
            f"free,{MODEL}",
            "--dry-run",
            "--json",
        ).out
    )
    assert 0 < report["if_learned"]["tokens"] < report["total"]["tokens"] / 10 and not server.calls
