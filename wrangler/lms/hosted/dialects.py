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
    context: int = 32_000
    concurrency: int = 32
    lists_models: bool = False
    """Whether a name that is missing from the server's list is sure to fail."""
    tokens_per_second: float = 80.0

    def fields(self, answer_tokens: int) -> dict[str, Any]:
        """The request's fields, apart from the model and messages."""
        optional = {
            "temperature": 0 if self.temperature else None,
            "logprobs": self.logprobs or None,
            "reasoning_effort": self.reasoning_effort,
        }
        sent = {name: value for name, value in optional.items() if value is not None}
        return {self.token_cap: answer_tokens + self.reasoning_tokens, **sent}


_THINKS = {"temperature": False, "logprobs": False, "reasoning_tokens": ROOM_TO_REASON}

# Patterns over "provider hostname model". Every line that matches applies, later over earlier.
_QUIRKS: list[tuple[str, dict[str, Any]]] = [
    (r" api\.openai\.com ", {"token_cap": "max_completion_tokens", "lists_models": True}),
    (r"\.azure\.com ", {"token_cap": "max_completion_tokens"}),
    (r" (gpt-([5-9]|\d\d)|o\d)\S*$", {"token_cap": "max_completion_tokens"}),
    (r"[ /](gpt-([5-9]|\d\d)|o\d)\S*$", {**_THINKS, "reasoning_effort": "low"}),
    (
        r"[ /](gpt-6-(luna|sol)|gpt-5\.[1-6](?!\S*(pro|codex|chat)))\S*$",
        {"temperature": True, "logprobs": True, "reasoning_tokens": 0, "reasoning_effort": "none"},
    ),
    (r" api\.anthropic\.com ", {"logprobs": False}),
    (r" generativelanguage\.googleapis\.com ", {"logprobs": False}),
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

# What to change when a server refuses a field that we sent. The token cap is renamed, never dropped.
_CONCESSIONS: dict[str, dict[str, Any]] = {
    "logprobs": {"logprobs": False},
    "temperature": {"temperature": False},
    "reasoning_effort": {"reasoning_effort": None, "reasoning_tokens": ROOM_TO_REASON},
    "max_tokens": {"token_cap": "max_completion_tokens"},
    "max_completion_tokens": {"token_cap": "max_tokens"},
}
_REFUSAL = re.compile(
    r"support|unknown|unrecogni[sz]ed|unexpected|not (allowed|permitted|enabled)|invalid.{0,20}(value|think)"
)
_OTHER_NAMES = {"reasoning_effort": r"reasoning.effort|think", "logprobs": r"log.?prob"}


def dialect_of(endpoint: Endpoint) -> Dialect:
    subject = f"{endpoint.provider} {endpoint.hostname} {endpoint.model}".lower()
    dialect = Dialect()
    for pattern, quirks in _QUIRKS:
        if re.search(pattern, subject):
            dialect = replace(dialect, **quirks)
    return replace(dialect, **endpoint.quirks)


def concede(dialect: Dialect, complaint: str) -> Dialect | None:
    """The dialect without the field that a server's complaint refuses, if it refuses one."""
    complaint = complaint.lower()
    if _REFUSAL.search(complaint):
        sent = dialect.fields(1)
        for name, changes in _CONCESSIONS.items():
            if name in sent and re.search(_OTHER_NAMES.get(name, name), complaint):
                return replace(dialect, **changes)
    return None
