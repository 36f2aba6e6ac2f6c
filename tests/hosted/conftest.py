import pytest
from hosted.scripted_server import ScriptedServer

from wrangler.lms.hosted import throttle


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Every way to a hosted model leads to this server, and the working folder is empty."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(throttle, "FIRST_PAUSE", 0.0002)
    monkeypatch.setattr(throttle, "LONGEST_PAUSE", 0.002)
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.server_port}")
        yield server
