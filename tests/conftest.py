import os
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
# Wide enough that no table folds a phrase that a test looks for.
os.environ["COLUMNS"] = "200"
# The tests run in two processes, whose threads would only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Give each test its own state, and no way to the user's accounts."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WRANGLER_HOME", str(folder))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return folder


@pytest.fixture
def wrangle(monkeypatch, capsys, tmp_path):
    """Run the command in an empty folder. Returns its exit code, standard output and standard error."""
    from wrangler.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["wrangle", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return Ran(leaving.value.code, *capsys.readouterr())

    return run
