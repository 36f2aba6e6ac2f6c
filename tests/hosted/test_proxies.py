"""A model on another machine: its name exists only for the proxy here, which is the scripted server."""

import os

import pytest
from hosted.scripted_server import Handler
from hosted.shouting import model_at, texts

from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.endpoint import Endpoint


class SocksHandler(Handler):
    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        self.server.destination = read(read(5)[4])
        read(2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


@pytest.fixture
def distant(server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{server.server_port}")
    return HostedModel(Endpoint("mine", "tiny", "http://models.invalid/v1"))


def test_a_socks_proxy_carries_the_request(server, distant, monkeypatch):
    server.RequestHandlerClass = SocksHandler
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.server_port}")
    assert texts(distant, ["hat"]) == ["HAT"]
    assert server.destination == b"models.invalid"


@pytest.mark.parametrize("proxy", ["socks4://me:secret@127.0.0.1:{}", "http://me:secret@127.0.0.1:{}x"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(server, distant, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy.format(server.server_port))
    with pytest.raises(WranglerError, match="ALL_PROXY") as caught:
        distant.check()
    assert "secret" not in str(caught.value)
    assert texts(model_at(server), ["hat"]) == ["HAT"]


@pytest.mark.parametrize(
    ("name", "reason"), [("absent.pem", "No such file"), ("notes.txt", "no certificate")]
)
def test_a_bad_file_of_certificates_is_named(server, distant, monkeypatch, tmp_path, name, reason):
    (tmp_path / "notes.txt").write_text("notes")
    monkeypatch.setenv("SSL_CERT_FILE", name)
    with pytest.raises(WranglerError, match=f"SSL_CERT_FILE names {name}.*{reason}"):
        texts(distant, ["hat"])
    assert texts(model_at(server), ["hat"]) == ["HAT"]
