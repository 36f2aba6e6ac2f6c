"""Turn whatever a server sends back into a Reply, or a Fault of a known kind."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from wrangler.lms.hosted.dialects import named_fields
from wrangler.lms.hosted.prices import Usage


class Kind(Enum):
    KEY = auto()
    FORBIDDEN = auto()
    QUOTA = auto()
    NOT_FOUND = auto()
    MOVED = auto()
    BUSY = auto()
    BROKEN = auto()
    SLOW = auto()
    UNREACHABLE = auto()
    REFUSED = auto()
    """The server objects to the request itself."""
    UNUSABLE = auto()
    """These rows got no answer, and others may."""
    THOUGHT = auto()
    """Reasoning used up the token cap."""
    PROSE = auto()
    """Words that are no answer used up the token cap. They may be reasoning with no opening tag."""


class Fault(NamedTuple):
    kind: Kind
    detail: str
    usage: Usage | None = Usage()
    """None where the request may have been billed and the server did not say."""
    retry_after: float | None = None
    fields: frozenset[str] = frozenset()
    """The request's fields that the server names."""


class Token(NamedTuple):
    text: bytes
    logprob: float


class Reply(NamedTuple):
    text: str
    """What follows the model's reasoning. `tokens` may spell the reasoning too."""
    tokens: list[Token]
    usage: Usage | None

    def logprobs(self, start: int, end: int) -> list[float]:
        """Of the tokens that spell text[start:end]; empty unless the tokens spell the whole text."""
        position = b"".join(token.text for token in self.tokens).rfind(_bytes(self.text))
        if position < 0:
            return []
        first, last = (position + len(_bytes(self.text[:index])) for index in (start, end))
        found, offset = [], 0
        for token in self.tokens:
            if offset < last and offset + len(token.text) > first:
                found.append(token.logprob)
            offset += len(token.text)
        return found


# Patterns over "status type code message". The first that matches decides.
_KINDS = [
    (r"^402|insufficient.(quota|balance|credit|funds)|credit.balance|billing_hard_limit", Kind.QUOTA),
    (r"usage_limit_exceeded|api usage limits|spend(ing)?.(limit|cap)", Kind.QUOTA),
    (r"^40[03].*(usage limit|key limit exceeded|budget (has been )?exceeded)", Kind.QUOTA),
    (r"^401|invalid_api_key|^400.*api.key (is )?(not valid|invalid|expired)", Kind.KEY),
    (r"^(413|40[03].*(content_filter|moderation|flagged|context.(length|size|window)))", Kind.UNUSABLE),
    (r"^403", Kind.FORBIDDEN),
    (r"^40[45]|model_not_found|^400.*(not a valid model|invalid model|pinned to)", Kind.NOT_FOUND),
    (r"^3", Kind.MOVED),
    (r"^429|^529|^200.*rate.limit", Kind.BUSY),
    (r"^(5|2|408|409)", Kind.BROKEN),
]
_STOPS = {
    "length": "the model's answer was cut off",
    "content_filter": "the provider's content filter withheld the answer",
    "tool_calls": "the model called a tool in place of answering",
    "function_call": "the model called a tool in place of answering",
}
_ENDINGS = (None, "", "stop", "eos", "eos_token", "end_turn", "stop_sequence")
# Some chat templates open the thought themselves. A tag inside a quoted string is an answer's own text.
_THOUGHT = re.compile(
    r'\A\s*<think>(?s:.*?)</think>|^(?:[^"\n]|"(?:[^"\\\n]|\\.)*+")*?</think>|</think>[ \t\r]*$', re.MULTILINE
)
_ANSWER_OPENING = re.compile(r'\s*["`\d]')


def read_response(status: int, headers: Mapping[str, str], text: str, key: str | None) -> Reply | Fault:
    body = parse_json(text)
    choice = _dig(body, "choices", 0)
    error = _dig(body, "error") or _dig(choice, "error")
    if status != 200 or error:
        return read_error(status, headers, error or _dig(body, 0, "error") or body or text, key)._replace(
            usage=_usage(body) or (None if status in (200, 504) else Usage())
        )
    if not isinstance(_dig(choice, "message"), dict):
        return Fault(Kind.BROKEN, "the reply was not a chat completion", _usage(body))
    thought, said = _split_content(choice["message"].get("content"))
    if objection := _objection(body, thought, said, key):
        return Fault(*objection, _usage(body))
    return Reply(said, _tokens(choice), _usage(body))


def read_error(status: int, headers: Mapping[str, str], error: object, key: str | None) -> Fault:
    code = _dig(error, "code")
    if status == 200 and re.fullmatch(r"[45]\d\d", str(code)):
        status = int(code)
    message = str(_dig(error, "message") or _dig(error, "detail") or error)
    subject = f"{status} {_dig(error, 'type')} {code} {' '.join(message.split())}".lower()
    kind = next((kind for pattern, kind in _KINDS if re.search(pattern, subject)), Kind.REFUSED)
    fields = named_fields(f"{_dig(error, 'param')} {message}")
    return Fault(kind, f"HTTP {status}: {scrub(message, key)}", Usage(), _retry_after(headers), fields)


def scrub(text: str, key: str | None) -> str:
    """Make a server's words safe to show: short, printable, and with no part of the key."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text[:2000]).split())
    if key:
        size = min(len(key), 8)
        parts = {key[start : start + size] for start in range(len(key) - size + 1)}
        text = text.replace(key, "[key]") if size == 8 else re.sub(rf"\b{re.escape(key)}\b", "[key]", text)
        if size == 8:
            text = " ".join("[key]" if any(part in word for part in parts) else word for word in text.split())
    return re.sub(r"\bsk-\S+|\S+\*{3}\S+", "[key]", text)[:300]


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


def _split_content(content: object) -> tuple[bool, str]:
    """Whether a message holds reasoning, and its text after that. Content is text, or a list of parts."""
    parts = content if isinstance(content, list) else [content]
    texts = [_dig(part, "text") if _dig(part, "type") in ("text", "output_text") else part for part in parts]
    text = "".join(text for text in texts if isinstance(text, str))
    start = max((thought.end() for thought in _THOUGHT.finditer(text)), default=0)
    if not start and text.lstrip().startswith("<think>"):
        return True, ""
    return start > 0 or any(_dig(part, "type") == "thinking" for part in parts), text[start:]


def _objection(body: Any, thought: bool, content: str, key: str | None) -> tuple[Kind, str] | None:
    """Why a well-formed completion is still no answer."""
    choice = body["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    reasoned = (
        thought
        or _dig(body, "usage", "completion_tokens_details", "reasoning_tokens")
        or message.get("reasoning")
        or message.get("reasoning_content")
        or not content.strip()
    )
    if message.get("refusal"):
        return Kind.UNUSABLE, "the model refused to answer"
    if ending == "length" and reasoned:
        return (
            Kind.THOUGHT,
            "the model used up its tokens on reasoning; raise reasoning_tokens in wrangler.toml",
        )
    if ending == "length" and not _ANSWER_OPENING.match(content):
        return Kind.PROSE, _STOPS[ending]
    if ending not in _ENDINGS:
        return Kind.UNUSABLE, _STOPS.get(str(ending), "the model stopped before it had finished")
    if not content.strip():
        return Kind.UNUSABLE, "the model's reply was empty"
    # Short keys are stand-ins, such as "ollama", and may be honest answers.
    if key and len(key) >= 8 and key in content:
        return Kind.UNUSABLE, "the reply held the key"
    return None


def _usage(body: object) -> Usage | None:
    def count(*path: str) -> int:
        value = _dig(body, "usage", *path)
        return value if type(value) is int and value > 0 else 0

    read = count("prompt_tokens")
    # Some providers leave reasoning out of the completion's count, though they bill it.
    written = max(count("completion_tokens"), count("total_tokens") - read)
    if not read or (not written and _dig(body, "usage", "completion_tokens") != 0):
        return None
    cache = [count("prompt_tokens_details", kind) for kind in ("cached_tokens", "cache_write_tokens")]
    # Cached tokens are some of the prompt's, so a larger figure means nothing.
    return Usage(read, written, *cache) if sum(cache) <= read else Usage(read, written)


def _tokens(choice: object) -> list[Token]:
    try:
        tokens = [
            Token(bytes(list(entry.get("bytes") or _bytes(entry["token"]))), float(entry["logprob"]))
            for entry in _dig(choice, "logprobs", "content")
        ]
    except AttributeError, KeyError, OverflowError, TypeError, ValueError:
        return []
    return tokens if all(math.isfinite(token.logprob) for token in tokens) else []


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None


def _dig(value: Any, *path: str | int) -> Any:
    for step in path:
        if not isinstance(value, dict | list):
            return None
        try:
            value = value[step]  # type: ignore[index]
        except LookupError, TypeError:
            return None
    return value


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
