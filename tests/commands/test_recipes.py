"""Saving a job and applying it to later files, and recipes from strangers."""

import json
import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from commands.user import (
    BY_MODEL,
    BY_RULES,
    FILES,
    MODEL,
    answers,
    asked,
    column,
    editing,
    invoices,
    known,
    riddles,
    save,
    table,
)

import wrangler
from wrangler.errors import WranglerError
from wrangler.storage.recipes import MOST_BYTES

FIRST = FILES / "recipe-1.json"
"""As version 1 of the format was first written. Never write it anew."""


def month(start, count=20):
    return [["Raw"], *(row[:1] for row in invoices(count, start=start)[1:])]


def is_filled(path):
    return column(path) == [raw.removeprefix("INV-") for raw in column(path, "Raw")]


@pytest.fixture
def recipe(ran):
    result = ran("transform", save("january.csv", invoices()), *BY_RULES, "--save-recipe", "job.json")
    assert "holds your examples" in result.err
    return Path("job.json")


def changed(path, change):
    document = json.loads(path.read_text("utf-8"))
    change(document)
    Path("changed.json").write_text(json.dumps(document, sort_keys=True))
    return Path("changed.json")


def test_files_of_any_kind_and_order_are_filled_into_a_folder(ran, recipe):
    save("march.csv", month(100))
    save(
        "april.xlsx",
        [["April"], *([n or "Id", "x", raw.replace("Raw", "RAW ")] for n, (raw,) in enumerate(month(200)))],
    )
    ran("apply", recipe, "march.csv", "april.xlsx", "-o", "cleaned")
    march, april = (next(Path("cleaned").glob(f"{name}.*")) for name in ("march", "april"))
    assert is_filled(march)
    assert [row[3] for row in table(april)[1:]] == ["Clean", *(raw[4:] for (raw,) in month(200)[1:])]


def test_a_file_without_the_header_stops_no_other(wrangle, recipe):
    save("wrong.csv", [["Ref"], ["INV-1234"]])
    result = wrangle("apply", recipe, "wrong.csv", "missing.csv", save("march.csv", month(100)), "--in-place")
    assert result.code == 1 and 'wrong.csv: There is no column "Raw"' in result.err
    assert "2 files of 3" in result.err
    assert table("wrong.csv") == [["Ref"], ["INV-1234"]] and is_filled("march.csv")


def test_a_new_kind_of_row_is_rejected_until_its_answers_are_folded_in(ran, recipe):
    credits = [[f"credit {1200 + 71 * n} (EU)"] for n in range(9)]
    ran("apply", recipe, save("march.csv", month(100) + credits), "--in-place")
    assert column("march.csv", "Clean status") == ["ok"] * 20 + ["rejected"] * 9
    assert "never saw" in column("march.csv", "Clean note")[-1]
    with editing("march.csv") as rows:
        for row in rows[20:26]:
            row[1] = row[0].split()[1]

    before = recipe.read_bytes()
    assert "6 typed cells kept" in ran("apply", recipe, "march.csv").err and recipe.read_bytes() == before
    assert "6 new examples" in ran("apply", recipe, "march.csv", "--in-place", "--save-recipe", recipe).err
    assert column("march.csv")[-3:] == ["1626", "1697", "1768"]
    ran("apply", recipe, save("april.csv", [*month(200), ["credit 4711 (EU)"]]), "--in-place")
    assert column("april.csv") == [raw[4:] for (raw,) in month(200)[1:]] + ["4711"]


def test_a_correction_replaces_the_recipes_own_example(ran, recipe):
    save("march.csv", [["Raw", "Clean"], ["INV-1000", "void"]])
    ran("apply", recipe, "march.csv", "--save-recipe", "second.json")
    ran("apply", "second.json", save("april.csv", month(0)), "--in-place")
    assert column("april.csv")[:2] == ["void", "1137"]


def test_a_much_different_file_is_pointed_out(ran, recipe):
    assert "differs much" not in ran("apply", recipe, save("march.csv", month(100))).out
    assert "differs much" in ran("apply", recipe, save("other.csv", [row[:1] for row in riddles()])).out
    assert set(column("other.wrangled.csv", "Clean status")) == {"rejected"}


@pytest.mark.parametrize("content", ["Raw\n", 'notes on the "wrangler recipe"', '{"format": "other"}'])
def test_a_recipe_replaces_no_other_file(wrangle, content):
    Path("mine.json").write_text(content)
    result = wrangle("transform", save("in.csv", invoices()), *BY_RULES, "--save-recipe", "mine.json")
    assert result.code == 2 and Path("mine.json").read_text() == content


def test_a_recipe_holds_no_budget_and_repeats_a_models_answers_for_nothing(wrangle, ran, server):
    ran("transform", save("in.csv", riddles(30)), *BY_MODEL, "--budget", "5", "--save-recipe", "job.json")
    ran("cache", "--clear")
    server.calls.clear()
    ran("apply", "job.json", save("same.csv", [row[:1] for row in riddles(30)]), "--in-place")
    assert answers("same.csv") == answers("in.wrangled.csv")
    result = wrangle("apply", "job.json", save("new.csv", [["Raw"], ["another"]]), "--in-place")
    assert result.code == 1 and "--yes" in result.err and not server.calls
    ran("apply", "job.json", "new.csv", "--in-place", "--yes")
    assert column("new.csv") == [known("another")] and "another" in asked(server)


def test_the_first_format_gives_its_stored_rows_their_answers(ran):
    columns = json.loads(FIRST.read_text("utf-8"))["columns"]
    expected = {
        each["target"]: {raw: answer for (raw,), answer, *_ in each["examples"] + each["answers"]}
        for each in columns
    }
    assert [len(rows) for rows in expected.values()] == [30, 30, 30]
    rows = sorted(expected["Last"])
    ran("apply", FIRST, save("in.csv", [["Raw"], *([raw] for raw in rows)]), "--in-place", "--models", "free")
    result = wrangler.load(FIRST).apply(pd.DataFrame({"Raw": rows}), models="free")
    for target, stored in expected.items():
        assert answers("in.csv", target) == dict(zip(rows, result[target]["value"], strict=True)) == stored


def naming(model):
    """A recipe that would give every new row to this model."""
    column = {
        "sources": ["Raw"],
        "target": "Code",
        "instruction": "Name it.",
        "examples": [],
        "sample": [["Ann"]],
    }
    return changed(
        FIRST, lambda recipe: recipe.update(models=["rules", model], min_success=0, columns=[column])
    )


@pytest.mark.parametrize("model", [MODEL, "ollama:tiny"])
def test_a_strangers_hosted_model_is_sent_nothing_unasked(wrangle, server, model):
    path = naming(model)
    result = wrangle("apply", path, save("in.csv", [["Raw"], ["Secret Name"]]))
    assert result.code == 1 and "127.0.0.1" in result.err and "--yes" in result.err
    with pytest.warns(UserWarning, match="only when named"):
        wrangler.load(path).apply(pd.DataFrame({"Raw": ["Secret Name"]}), budget=5)
    assert not server.calls


def test_a_strangers_model_is_not_downloaded_unasked(wrangle, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    path = naming("hf:HuggingFaceTB/SmolLM3-3B")
    result = wrangle("apply", path, save("in.csv", [["Raw"], ["Secret Name"]]), "--budget", "5")
    assert result.code == 1 and "Download it?" in result.err
    with pytest.warns(UserWarning, match="only when named"):
        wrangler.load(path).apply(pd.DataFrame({"Raw": ["Secret Name"]}))
    assert not list(tmp_path.glob("hub/**/*.safetensors"))


def test_a_model_that_means_nothing_here_is_left_out(ran, recipe):
    path = changed(recipe, lambda recipe: recipe.update(models=["rules", "their-lab", "hf:", "openai:"]))
    assert "their-lab is left out" in ran("apply", path, save("in.csv", month(100)), "--in-place").err
    assert is_filled("in.csv")


def test_the_manuals_code_and_its_recipe_work(ran):
    page = (Path(__file__).parents[2] / "docs/recipes.md").read_text("utf-8")
    code, stored = re.findall(r"```(?:python|json)\n(.*?)```", page, re.DOTALL)
    exec(code, names := {})
    assert list(names["result"]["value"]) == ["7781", "8002"]
    assert names["recipe"].apply(pd.DataFrame({"Raw": ["INV-7781"]}))["value"][0] == "void"
    Path("shown.json").write_text(stored)
    ran("apply", "shown.json", save("in.csv", [["Raw"], ["INV-2096"]]), "--in-place")
    assert column("in.csv", "Number") == ["2096"]


def in_column(n=0, **fields):
    return lambda recipe: recipe["columns"][n].update(fields)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda recipe: recipe.update(version=2, columns=None), "newer Wrangler"),
        (lambda recipe: recipe.update(version=0), "damaged at version"),
        (lambda recipe: recipe.pop("version"), "damaged at version"),
        (lambda recipe: recipe.update(format="other"), "not a recipe"),
        (lambda recipe: recipe.update(budget=100), "damaged at budget"),
        (lambda recipe: recipe.update(min_confidence=float("nan")), "damaged at min_confidence"),
        (lambda recipe: recipe.update(columns=[]), "damaged at columns"),
        (in_column(examples=[[["a"], "A"], [["a"], "B"]]), "'a' is answered twice"),
        (in_column(examples=[[["a", "b"], "A"]]), "one cell for each source"),
        (in_column(examples=[[["a" * 10_001], "A"]]), "at most 10000"),
        (in_column(examples=[]), "no examples"),
        (in_column(sample=[["a"]] * 20_001), "at most 20000"),
        (in_column(choices=["only"]), "not among the choices"),
        (in_column(target="Raw"), "target of its own"),
        (in_column(1, sources=["Other"]), "same sources"),
    ],
)
def test_a_faulty_recipe_is_one_clear_error(wrangle, change, message):
    result = wrangle("apply", path := changed(FIRST, change), save("in.csv", month(0)))
    assert result.code in (1, 2) and message in result.err and len(result.err.splitlines()) == 2
    with pytest.raises(WranglerError, match=message):
        wrangler.load(path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(path.read_bytes()[:900]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"Raw", b"\xff")),
        lambda path: path.write_text('{"format": "wrangler recipe", "models": ' + "[" * 100_000),
        lambda path: os.truncate(path, MOST_BYTES + 1),
        lambda path: path.unlink(),
    ],
    ids=["cut off", "not UTF-8", "deep", "huge", "missing"],
)
def test_a_file_that_is_no_recipe_is_one_clear_error(wrangle, spoil):
    spoil(path := Path(shutil.copy(FIRST, "job.json")))
    result = wrangle("apply", path, save("in.csv", month(0)))
    assert result.code in (1, 2) and "job.json" in result.err and len(result.err.splitlines()) == 2
