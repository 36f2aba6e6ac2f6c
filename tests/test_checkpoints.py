"""Fetching a model from a hub on loopback."""

import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from wrangler.errors import WranglerError
from wrangler.lms.local import checkpoint

WEIGHTS = save({"weight": np.zeros((3, 5), np.float32)})
FILES = {"config.json": b"{}", "model.safetensors": WEIGHTS, "consolidated.safetensors": WEIGHTS}
COMMIT = "c" * 40


def digest(name):
    return sha1(name.encode()).hexdigest()


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        name, status, headers = Path(self.path).name, 200, {}
        if "/absent" in self.path:
            status, headers, body = 404, {"X-Error-Code": "RepoNotFound"}, b""
        elif "/gated/resolve/" in self.path:
            status, headers, body = 401, {"X-Error-Code": "GatedRepo"}, b""
        elif "/resolve/" in self.path:
            headers, body = {"X-Repo-Commit": COMMIT, "ETag": digest(name)}, FILES[name]
        elif "/tree/" in self.path:
            tree = [
                {"type": "file", "path": path, "size": len(FILES[path]), "oid": digest(path)}
                for path in FILES
            ]
            body = json.dumps(tree).encode()
        else:
            body = json.dumps({"id": "lab/model", "sha": COMMIT}).encode()
        self.send_response(status)
        for header, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(header, str(value))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield
        server.shutdown()


def test_a_second_copy_of_the_weights_is_neither_fetched_nor_counted():
    assert checkpoint.ask_size("lab/model") == len(WEIGHTS) + 2
    folder = checkpoint.download("lab/model")
    assert {path.name for path in folder.iterdir()} == {"config.json", "model.safetensors"}
    (folder / "consolidated.safetensors").write_bytes(WEIGHTS)
    assert checkpoint.count_parameters(folder) == 15


@pytest.mark.parametrize("fetch", [checkpoint.ask_size, checkpoint.download])
@pytest.mark.parametrize(("name", "words"), [("lab/gated", "is gated"), ("lab/absent", "If it is private")])
def test_a_model_behind_a_login_says_how_to_log_in(fetch, name, words):
    with pytest.raises(WranglerError, match=f"{words}.*hf auth login"):
        fetch(name)


def test_a_timeout_of_years_means_no_limit(monkeypatch):
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        monkeypatch.setattr(constants, name, 10**9)
    assert (checkpoint.download("lab/model") / "model.safetensors").read_bytes() == WEIGHTS


def test_a_missing_file_of_certificates_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(WranglerError, match="SSL_CERT_FILE"):
        checkpoint.download("lab/model")
