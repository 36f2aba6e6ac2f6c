"""The manual's own commands run, and it covers what exists."""

import re
import shlex
import shutil
from importlib.metadata import version

import pytest
import typer
from columns import ROOT, read_csv

from wrangler.cli import app

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]
COUNTRIES = dict(
    pair.split(" ", 1)
    for pair in re.split(
        r",\s+",
        """Hamburg Germany, Milan Italy, Toronto Canada, Seville Spain, Rotterdam Netherlands, Mumbai India,
        Gothenburg Sweden, Melbourne Australia, Shanghai China, Istanbul Turkey, Antwerp Belgium,
        Bergen Norway, Cairo Egypt, Geneva Switzerland, Thessaloniki Greece, Salzburg Austria,
        Auckland New Zealand, Marrakesh Morocco, Guadalajara Mexico""",
    )
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    steps = [step for block in blocks(page, "sh") for step in re.split(r"&&|\n", block.replace("\\\n", ""))]
    return [
        shlex.split(step)[1:]
        for step in steps
        if re.match(r"\s*(\.venv/bin/)?wrangle (transform|preview|apply)", step)
    ]


@pytest.fixture
def samples(tmp_path):
    return shutil.copytree(
        ROOT / "samples", tmp_path / "samples", ignore=shutil.ignore_patterns("*.wrangled.*")
    )


def test_the_readme_fills_rows_with_a_model_and_rejects_others(wrangle, samples):
    assert {wrangle(*command).code for command in commands("README.md")} == {0}
    rows = read_csv(samples / "shipments.wrangled.csv")
    filled = {row["Ship to"]: row["Country"] for row in rows if "by hf:" in row["Country note"]}
    assert filled.items() >= {"Hamburg": "Germany", "Milan": "Italy", "Antwerp": "Belgium"}.items()
    assert filled.items() <= COUNTRIES.items()
    rejected = {row["Ship to"] for row in rows if row["Country status"] == "rejected"}
    assert rejected >= {"will collect", "same as order 1044", "???"}


def test_the_tutorial_runs(wrangle, samples):
    assert {wrangle(*command).code for command in commands("docs/tutorial.md")} == {0}
    vendors = {row["Payee"]: row["Vendor"] for row in read_csv(samples / "payments-next.wrangled.csv")}
    assert vendors["KESTRELON SOFTWARE"] == "Kestrelon Software Inc" and vendors["Wrenhollow Couriers"] == ""


def test_the_api_example_runs():
    (code,) = blocks("docs/api.md", "python")
    exec(code, names := {})
    assert names["result"]["status"].iloc[-1] == "ok"


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs/commands.md").read_text("utf-8")
    shared = manual.partition("\n## wrangle ")[0]
    for name, command in typer.main.get_command(app).commands.items():
        section = manual.split(f"\n## wrangle {name}\n")[1].partition("\n## ")[0]
        options = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
        assert [flag for flag in options if flag not in shared + section] == [], name


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_version(wrangle):
    assert wrangle("--version").out.split() == ["wrangle", version("sheet-wrangler")]
