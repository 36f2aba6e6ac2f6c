import pytest
from big import mail

from wrangler.big import stream
from wrangler.sheets import blocks


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WRANGLER_HOME", str(folder))
        mail.fitted().save(folder / "host.json")
    return folder / "host.json"


@pytest.fixture
def shrink(monkeypatch):
    """From the call on, every file counts as too large to hold, and has many blocks."""

    def shrink(rows=40):
        monkeypatch.setattr(stream, "HELD_BYTES", 0)
        monkeypatch.setattr(blocks, "BLOCK_ROWS", rows)
        monkeypatch.setattr(blocks, "HEAD_ROWS", 70)

    return shrink
