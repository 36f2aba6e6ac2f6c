"""The only code that sends cells. It sends what it is given, once.

Requests run on a private event loop in another thread, so they can be cancelled, and the caller may have
a loop of its own.
"""

import os
from collections.abc import Awaitable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import anyio
import httpx2
import openai
from anyio.from_thread import BlockingPortal, start_blocking_portal

from wrangler.errors import WranglerError
from wrangler.lms.hosted.endpoint import Endpoint
from wrangler.lms.hosted.prices import Usage
from wrangler.lms.hosted.replies import Fault, Kind, Reply, parse_json, read_error, read_response, scrub
from wrangler.network import check_certificates

_CONNECT_SECONDS = 10.0
_ANTHROPIC_VERSION = "2023-06-01"
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.UnsupportedProtocol)


class Connection:
    def __init__(self, endpoint: Endpoint, key: str | None, portal: BlockingPortal) -> None:
        self._endpoint = endpoint
        self._key = key
        self._portal = portal
        self.client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=key or "none",
            max_retries=0,  # Each try must pass the budget first.
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            default_headers=_withheld_headers(endpoint, key),
            http_client=_http_client(endpoint),
        )

    def send(self, fields: dict[str, Any]) -> Future[Reply | Fault]:
        return self._portal.start_task_soon(self._complete, {"model": self._endpoint.model, **fields})

    def list_models(self, key_headers: tuple[str, ...]) -> list[str] | Fault:
        headers: dict[str, Any] = {}
        if self._key and "x-api-key" in key_headers:
            headers = {"x-api-key": self._key, "anthropic-version": _ANTHROPIC_VERSION}
        if "Authorization" not in key_headers:
            headers["Authorization"] = openai.omit
        listed: list[str] | Fault = self._portal.call(self._list_models, headers)
        return listed

    async def _complete(self, body: dict[str, Any]) -> Reply | Fault:
        call = self.client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        response = await self._fetch(call, self._endpoint.timeout)
        if isinstance(response, Fault):
            return response
        return read_response(response.status_code, response.headers, response.text, self._key)

    async def _list_models(self, headers: dict[str, Any]) -> list[str] | Fault:
        call = self.client.get("/models", cast_to=httpx2.Response, options={"headers": headers})
        response = await self._fetch(call, min(self._endpoint.timeout, 2 * _CONNECT_SECONDS))
        if isinstance(response, Fault):
            return response
        match response.status_code, parse_json(response.text):
            case (200, {"data": list(models)}) | (200, list(models)):
                return [str(model.get("id")) for model in models if isinstance(model, dict)]
            case 200, {"data": None}:
                return []
            case 200 | 404, _:
                return Fault(Kind.UNREACHABLE, "what answers there has no list of models")
            case status, {"error": error}:
                return read_error(status, response.headers, error, self._key)
        return read_error(response.status_code, response.headers, response.text, self._key)

    async def _fetch(self, call: Awaitable[httpx2.Response], seconds: float) -> httpx2.Response | Fault:
        """Faults are returned, not raised, so that no traceback carries the request and its key."""
        try:
            with anyio.fail_after(seconds):
                return await call
        except openai.APIStatusError as error:
            return error.response
        except TimeoutError:
            return Fault(Kind.SLOW, f"no reply in {seconds:g} seconds", None)
        except (openai.APIError, httpx2.HTTPError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIError) and error.__cause__ else error
            detail = scrub(str(cause) or type(cause).__name__, self._key)
            if isinstance(cause, _NEVER_SENT):
                return Fault(Kind.UNREACHABLE, detail, Usage())
            return Fault(Kind.BROKEN, detail, None)


@contextmanager
def connect(endpoint: Endpoint) -> Iterator[Connection]:
    key = endpoint.read_key()
    with start_blocking_portal() as portal:
        connection = Connection(endpoint, key, portal)
        try:
            yield connection
        finally:
            portal.call(connection.client.close)


def _http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    if not endpoint.on_loopback:
        check_certificates()
    try:
        # A redirect, or a proxy for this machine, would take cells to a host that the user did not name.
        return openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not endpoint.on_loopback)
    except ValueError, httpx2.InvalidURL:
        # The address is not quoted, since it may hold a password.
        raise WranglerError(
            "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY has an address that cannot be used.",
            "Write it like http://HOST:PORT or socks5://HOST:PORT, or unset it.",
        ) from None


def _withheld_headers(endpoint: Endpoint, key: str | None) -> dict[str, Any]:
    """The SDK adds headers from OPENAI_ variables, which are no business of other providers."""
    if endpoint.provider == "openai":
        return {}
    custom = (line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines())
    names = ["OpenAI-Organization", "OpenAI-Project", *custom]
    withheld = {name: openai.omit for name in names if name and name.lower() != "authorization"}
    return {**withheld, "Authorization": f"Bearer {key or 'none'}"}
