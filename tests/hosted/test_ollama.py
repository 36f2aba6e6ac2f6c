import pytest
from hosted.scripted_server import Raw, error
from hosted.shouting import PROMPT, texts

from wrangler.costs import Budget
from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.endpoint import shorthand
from wrangler.lms.hosted.prices import FREE, tariff_of

TAGS = Raw(
    200,
    {"models": [{"name": "tiny:latest"}, {"name": "alias:latest", "remote_host": "https://ollama.com:443"}]},
)


def ollama(name):
    return HostedModel(shorthand(f"ollama:{name}"))


@pytest.mark.parametrize(
    ("variable", "address", "free"),
    [
        ("", "http://127.0.0.1:11434", True),
        ("0.0.0.0", "http://127.0.0.1:11434", True),
        (":9000", "http://127.0.0.1:9000", True),
        ("localhost", "http://localhost:11434", True),
        ("localhost:", "http://localhost:11434", True),
        ("::", "http://[::1]:11434", True),
        ("::1", "http://[::1]:11434", True),
        ("[::1]", "http://[::1]:11434", True),
        ("[::]:9000", "http://[::1]:9000", True),
        ("http://[::]:9000/", "http://[::1]:9000", True),
        (' "0.0.0.0:9000" ', "http://127.0.0.1:9000", True),
        ("' http://localhost:9000/v1 '", "http://localhost:9000", True),
        ("2001:db8::1", "http://[2001:db8::1]:11434", False),
        ("gpu.example/llm", "http://gpu.example:11434/llm", False),
        ("https://gpu.example/", "https://gpu.example", False),
        ("ollama.com", "https://ollama.com", False),
    ],
)
def test_each_spelling_of_the_host(monkeypatch, variable, address, free):
    monkeypatch.setenv("OLLAMA_HOST", variable)
    endpoint = shorthand("ollama:tiny")
    assert (endpoint.base_url, tariff_of(endpoint)) == (f"{address}/v1", FREE if free else None)


@pytest.mark.parametrize("name", ["alias", "Alias:latest", "library/alias", "big:120b-cloud"])
def test_a_cloud_model_is_shown_as_one_before_any_cell_is_sent(server, name):
    server.tags = TAGS
    model = ollama(name)
    assert model.host == f"ollama.com (through 127.0.0.1:{server.server_port})"
    assert (model.price, model.quote(PROMPT, [("hat",)]).dollars) == (None, None)
    with pytest.raises(WranglerError, match="unknown"):
        texts(model, ["hat"], Budget(0))
    assert server.calls == []
    assert texts(model, ["hat"]) == ["HAT"]


@pytest.mark.parametrize("tags", [TAGS, error(404), Raw(200, {"models": None})])
def test_a_model_that_runs_here_is_free(server, tags):
    server.tags = tags
    model = ollama("tiny")
    assert (model.host, model.price) == (f"127.0.0.1:{server.server_port}", (0, 0))
    assert texts(model, ["hat"], Budget(0)) == ["HAT"]


def test_no_cell_leaves_for_a_model_that_was_shown_as_local(server):
    server.tags = error(503)
    model = ollama("alias")
    assert model.price == (0, 0)
    with pytest.raises(WranglerError, match="503"):
        texts(model, ["hat"])
    server.tags = TAGS
    for copy in (model, model.shared(2), model.packed(1)):
        with pytest.raises(WranglerError, match=r"passes it on to ollama\.com"):
            texts(copy, ["hat"])
    assert server.calls == []
