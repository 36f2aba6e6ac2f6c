"""How "OpenAI-compatible" servers differ, as data."""

import re
from dataclasses import dataclass, replace
from typing import Any

from wrangler.lms.hosted.endpoint import Endpoint

ROOM_TO_REASON = 2048


@dataclass(frozen=True)
class Dialect:
    token_cap: str = "max_tokens"
    temperature: bool = True
    logprobs: bool = True
    reasoning_effort: str | None = None
    reasoning_tokens: int = 0
    """Added to each request's token cap, for a model that thinks before it answers."""
    declines_storage: bool = False
    """Whether to send `store: false`, without which OpenAI may keep the request."""
    context: int = 32_000
    concurrency: int = 32
    lists_models: bool = False
    """Whether a name that is missing from the server's list is sure to fail."""
    list_key_headers: tuple[str, ...] = ("Authorization",)
    """Where the request for that list carries the key."""
    tokens_per_second: float = 80.0

    def fields(self, answer_tokens: int) -> dict[str, Any]:
        """The request's fields, apart from the model and messages."""
        optional = {
            "temperature": 0 if self.temperature else None,
            "logprobs": self.logprobs or None,
            "reasoning_effort": self.reasoning_effort,
            "store": False if self.declines_storage else None,
        }
        sent = {name: value for name, value in optional.items() if value is not None}
        return {self.token_cap: answer_tokens + self.reasoning_tokens, **sent}


_THINKS = {"temperature": False, "logprobs": False, "reasoning_tokens": ROOM_TO_REASON}

# Patterns over "provider hostname model". Every line that matches applies, later over earlier.
_QUIRKS: list[tuple[str, dict[str, Any]]] = [
    (r" api\.openai\.com ", {"token_cap": "max_completion_tokens", "lists_models": True}),
    (r"[ .]api\.openai\.com |^openai \S+ (gpt-(?!oss)|chatgpt|o\d|ft:)", {"declines_storage": True}),
    (r"\.azure\.com ", {"token_cap": "max_completion_tokens"}),
    (r" (gpt-([5-9]|\d\d)|o\d)\S*$", {"token_cap": "max_completion_tokens"}),
    (r"[ /](gpt-([5-9]|\d\d)|o\d)\S*$", {**_THINKS, "reasoning_effort": "low"}),
    (
        r"[ /](gpt-6-(luna|sol)|gpt-5\.[1-6](?!\S*(pro|codex|chat)))\S*$",
        {"temperature": True, "logprobs": True, "reasoning_tokens": 0, "reasoning_effort": "none"},
    ),
    (r"[ /.]claude-", {"logprobs": False, "list_key_headers": ("Authorization", "x-api-key")}),
    (r"[ /.]claude-[a-z]+-4[.-][7-9](?!\d)", {"temperature": False}),
    (r"[ /.]claude-(mythos|[a-z]+-[5-9])", _THINKS),
    (r" api\.anthropic\.com ", {"logprobs": False, "list_key_headers": ("x-api-key",)}),
    (
        r" (generativelanguage\.googleapis\.com|api\.groq\.com|api\.mistral\.ai) |[ /]gemini-",
        {"logprobs": False},
    ),
    (r"(-thinking|deepseek-r1|deepseek-reasoner|qwq|magistral)\S*$", {"reasoning_tokens": ROOM_TO_REASON}),
    (r"[ /]gemini-(2\.5|[3-9])\S*$", {"reasoning_effort": "low", "reasoning_tokens": ROOM_TO_REASON}),
    (r" (localhost|127\.[\d.]+|::1) ", {"tokens_per_second": 30.0}),
    (
        r"^ollama ",
        {
            "token_cap": "max_tokens",
            "reasoning_effort": "none",
            "context": 4096,
            "concurrency": 2,
            "lists_models": True,
        },
    ),
    (r"[ /]gpt-oss\S*$", {"reasoning_effort": "low", "reasoning_tokens": ROOM_TO_REASON}),
]

# How a complaint names each field, and what to change then. The token cap is renamed, never dropped.
_CONCESSIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "logprobs": (r"log.?prob", {"logprobs": False}),
    "temperature": (r"temperature", {"temperature": False}),
    "reasoning_effort": (
        r"reasoning.?effort|think",
        {"reasoning_effort": None, "reasoning_tokens": ROOM_TO_REASON},
    ),
    "max_tokens": (r"max_tokens", {"token_cap": "max_completion_tokens"}),
    "max_completion_tokens": (r"max_completion_tokens", {"token_cap": "max_tokens"}),
    "store": (r"\bstore\b", {"declines_storage": False}),
}
_TOO_LARGE = re.compile(r"too (large|big|high)|exceed|at most|(less|greater) than|maximum|range")


def dialect_of(endpoint: Endpoint) -> Dialect:
    subject = f"{endpoint.provider} {endpoint.hostname} {endpoint.model}".lower()
    dialect = Dialect()
    for pattern, quirks in _QUIRKS:
        if re.search(pattern, subject):
            dialect = replace(dialect, **quirks)
    return replace(dialect, **endpoint.quirks)


def named_fields(complaint: str) -> frozenset[str]:
    """Those of our fields that a server's complaint is about."""
    complaint = complaint.lower()
    named = frozenset(name for name, (words, _) in _CONCESSIONS.items() if re.search(words, complaint))
    # Another name would not make the cap smaller, and a server may ignore that name.
    return named - {"max_tokens", "max_completion_tokens"} if _TOO_LARGE.search(complaint) else named


def concede(dialect: Dialect, named: frozenset[str]) -> Dialect | None:
    """The dialect without the first of these fields that it sends, if it sends any."""
    refused = named & dialect.fields(1).keys()
    changes = (changes for name, (_, changes) in _CONCESSIONS.items() if name in refused)
    return next((replace(dialect, **change) for change in changes), None)
