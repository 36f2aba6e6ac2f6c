"""Where a hosted model lives, and what the user has said about it."""

import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from wrangler.errors import UsageError, WranglerError

OPENAI_URL = "https://api.openai.com/v1"
OLLAMA_PORT = 11434
DEFAULT_PACK = 20

Provider = Literal["openai", "ollama", "other"]


class Price(NamedTuple):
    """Dollars per million tokens."""

    input: float
    output: float


@dataclass(frozen=True)
class Endpoint:
    name: str
    model: str
    base_url: str
    provider: Provider = "other"
    key_variable: str | None = None
    price: Price | None = None
    may_undercut: bool = True
    """Whether `price` stands even where it is under the provider's list price."""
    pack: int = DEFAULT_PACK
    parameters: float | None = None
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    timeout: float = 300.0
    quirks: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the Dialect that the user has set."""
    remote_host: str | None = None
    """Where Ollama says that it passes this model's requests on to."""

    @property
    def hostname(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def host(self) -> str:
        address = urlsplit(self.base_url).netloc
        return f"{self.relay} (through {address})" if self.relay else address

    @property
    def relay(self) -> str | None:
        """Ollama passes its cloud models' requests on to its own service."""
        named = self.provider == "ollama" and re.search(r"[:-]cloud$", self.model, re.IGNORECASE)
        return self.remote_host or ("ollama.com" if named else None)

    @property
    def on_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.hostname).is_loopback
        except ValueError:
            return self.hostname == "localhost"

    def seconds_to_send(self, requests: int, tokens: int) -> float:
        """The least time that the user's rate limits allow for so much."""
        limits = ((requests, self.requests_per_minute), (tokens, self.tokens_per_minute))
        return max(60 * used / limit if limit else 0.0 for used, limit in limits)

    def read_key(self) -> str | None:
        """The key, read only when it is about to be sent, so that no object keeps it."""
        if self.key_variable is None:
            return None
        key = os.environ.get(self.key_variable, "").strip()
        if not key and self.provider == "openai" and self.base_url != OPENAI_URL:
            return None  # OPENAI_BASE_URL often names a server that needs no key.
        if not re.fullmatch(r"[!-~]+", key):
            state = "holds characters that no key has" if key else "is not set"
            raise WranglerError(
                f"{self.name} needs a key, and {self.key_variable} {state}.",
                f"Set {self.key_variable} to your key for {self.host}.",
            )
        return key


def shorthand(name: str) -> Endpoint | None:
    """The endpoint that `openai:MODEL` or `ollama:MODEL` stands for."""
    prefix, colon, model = name.partition(":")
    if not colon or prefix not in ("openai", "ollama"):
        return None
    if not model:
        raise UsageError(f"{name} names no model.", "Write it like openai:gpt-6-luna or ollama:qwen3:4b.")
    if prefix == "openai":
        url = checked_url(os.environ.get("OPENAI_BASE_URL") or OPENAI_URL, "OPENAI_BASE_URL")
        return Endpoint(name, model, url, "openai", "OPENAI_API_KEY")
    return Endpoint(name, model, _ollama_url(), "ollama")


def checked_url(url: str, source: str) -> str:
    """A base URL is shown and stored, so it may have no place for a secret, and errors never quote it."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", url):
        raise WranglerError(f"{source} is not a web address.", "Write it like http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise WranglerError(
            f"{source} holds a user name, password or query.",
            "Give the plain address, and keep the key in an environment variable.",
        )
    return url


def _ollama_url() -> str:
    """Read OLLAMA_HOST as Ollama does: the quotes, scheme, host, port and path are each optional."""
    address = os.environ.get("OLLAMA_HOST", "").strip().strip("\"'").strip()
    scheme, _, address = ("https://ollama.com" if address == "ollama.com" else address).rpartition("://")
    place, slash, path = address.partition("/")
    if place.count(":") > 1 and not place.startswith("["):
        place = f"[{place}]"
    host, port = (found[1], found[2]) if (found := re.fullmatch(r"(.*):(\d*)", place)) else (place, "")
    # The same variable tells the server where to listen, and there these addresses mean everywhere.
    if host in ("", "0.0.0.0"):
        host = "127.0.0.1"
    elif re.fullmatch(r"\[[0:]+\]", host):
        host = "[::1]"
    if port or not scheme:
        host += f":{port or OLLAMA_PORT}"
    return checked_url(f"{scheme or 'http'}://{host}{slash}{path}", "OLLAMA_HOST").removesuffix("/v1") + "/v1"
