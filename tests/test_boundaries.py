import ast
import subprocess
import sys

import pytest
from columns import ROOT

SOURCES = {
    path.relative_to(ROOT / "wrangler").as_posix(): ast.parse(path.read_text("utf-8"))
    for path in (ROOT / "wrangler").rglob("*.py")
}
FRONT_ENDS = ("cli/", "review/", "__main__.py")
HOMES = {
    "torch": "lms/local/",
    "transformers": "lms/local/",
    "openai": "lms/hosted/",
    "genai_prices": "lms/hosted/",
    "sklearn": ("training/", "learners/"),
    "onnxruntime": "learners/lists/",
    "matplotlib": "training/",
    "openpyxl": "sheets/",
    "pandas": ("api/", "big/frames.py", "sheets/series.py", "sheets/parquet/"),
    "pyarrow": "sheets/parquet/",
    "distributed": "big/",
    "typer": "cli/",
    "textual": "review/",
    "rich": FRONT_ENDS,
    "wrangler.cli": ("cli/", "__main__.py"),
    "wrangler.review": FRONT_ENDS,
}


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (f"{alias.name}." for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}." for alias in node.names)


@pytest.mark.parametrize("module", HOMES)
def test_each_library_stays_in_its_package(module):
    users = [
        name
        for name, tree in SOURCES.items()
        if any(found.startswith(f"{module}.") for found in imports(tree))
    ]
    assert users and all(name.startswith(HOMES[module]) for name in users), users


def known_to(package):
    trees = [tree for name, tree in SOURCES.items() if name.startswith(f"{package}/")]
    return {found for tree in trees for found in imports(tree) if found.startswith("wrangler.")}


@pytest.mark.parametrize(
    ("package", "also"), [("sheets", []), ("rules", []), ("lms", []), ("learners", ["rules"])]
)
def test_the_lower_packages_know_only_the_shared_basics(package, also):
    basics = {"task", "errors", "storage", "shapes", "routes", "choices", "costs", "network"}
    assert {found.split(".")[1] for found in known_to(package)} <= {package, *also, *basics}


def test_the_engine_names_no_method():
    known = {found.split(".")[1] for found in known_to("engine")}
    assert known.isdisjoint({"rules", "learners", "lms", "sheets", "words", "training"})
    assert not any(
        found.startswith(("wrangler.routes.free", "wrangler.routes.ladder")) for found in known_to("engine")
    )


def test_only_the_front_ends_print_prompt_or_exit():
    for name, tree in SOURCES.items():
        called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert name.startswith(FRONT_ENDS) or not called & {"print", "input", "sys.exit", "exit"}, name


def test_help_loads_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "wrangler", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "transform" in ran.stdout and imported & {"numpy", *HOMES} == {"typer", "wrangler.cli"}
