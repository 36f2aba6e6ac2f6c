import pytest
from commands.user import known
from hosted.scripted_server import ScriptedServer

from wrangler.cli import terminal
from wrangler.lms.hosted import throttle


@pytest.fixture
def server(monkeypatch):
    """Every way to a hosted model leads to this server."""
    monkeypatch.setattr(throttle, "FIRST_PAUSE", 0.0002)
    monkeypatch.setattr(throttle, "LONGEST_PAUSE", 0.002)
    with ScriptedServer(known) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdef")
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.server_port}")
        yield server


@pytest.fixture
def ran(wrangle):
    """Run a command that must succeed."""

    def run(*arguments):
        result = wrangle(*arguments)
        assert result.code == 0, result.err
        return result

    return run


@pytest.fixture
def reply(monkeypatch):
    """Sit at a terminal, and give every question this reply. Returns the questions."""

    def sit(text):
        questions = []
        monkeypatch.setattr("sys.stdin.isatty", lambda: True)
        monkeypatch.setattr(terminal.messages, "input", lambda asked: questions.append(str(asked)) or text)
        return questions

    return sit
