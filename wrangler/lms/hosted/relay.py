"""Ask an Ollama on this machine whether a model really runs here. A cloud model may have any name."""

import re
from urllib.parse import urlsplit

from wrangler.lms.hosted.endpoint import OLLAMA_PORT, Endpoint
from wrangler.lms.hosted.remedies import explain
from wrangler.lms.hosted.replies import Fault, Kind, parse_json, read_error, scrub

_SECONDS = 10.0
# What a server that is not Ollama, and so has no cloud models, says to a path that it does not know.
_NOT_OLLAMA = (404, 405, 501)


def remote_host_of(endpoint: Endpoint) -> str | None:
    """Where the model's requests are passed on to, if anywhere. Sends no cell. Raises if it cannot tell."""
    is_ollama = endpoint.provider == "ollama" or urlsplit(endpoint.base_url).port == OLLAMA_PORT
    if not is_ollama or not endpoint.on_loopback or endpoint.relay:
        return None
    import httpx2

    key = endpoint.read_key()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    url = f"{endpoint.base_url.removesuffix('/v1')}/api/tags"
    try:
        response = httpx2.get(url, headers=headers, timeout=_SECONDS, trust_env=False)
    except httpx2.HTTPError as error:
        raise explain(Fault(Kind.UNREACHABLE, scrub(str(error), key)), endpoint) from None
    if response.status_code not in (200, *_NOT_OLLAMA):
        raise explain(read_error(response.status_code, response.headers, response.text, key), endpoint)
    match parse_json(response.text):
        case {"models": list(models)}:
            for model in models:
                match model:
                    case {"name": str(name), "remote_host": str(remote)} if remote:
                        if _short(name) == _short(endpoint.model):
                            return re.sub(r"^\w+://|(:443)?/*$", "", scrub(remote, key))
    return None


def _short(name: str) -> str:
    """Ollama reads a name in any case, and with or without its default parts."""
    return re.sub(r"^(\w+://)?(registry\.ollama\.ai/)?(library/)?|:latest$", "", name.lower())
