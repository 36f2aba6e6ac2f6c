"""Read wrangler.toml: the user's own, and the working folder's once the user has trusted it.

A folder may have come from anyone, so until then nothing in its file has any effect.
"""

import difflib
import hashlib
import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from wrangler.errors import WranglerError
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.endpoint import Endpoint, Price, checked_url, shorthand
from wrangler.storage.paths import config_folder, data_folder
from wrangler.task import RULES

FILE_NAME = "wrangler.toml"
FORMAT_VERSION = 1


@dataclass
class Config:
    ladder: list[str] | None = None
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    untrusted: Path | None = None
    """The working folder's file, if it was left unread."""
    messages: list[str] = field(default_factory=list)


class ProjectFile(NamedTuple):
    """The working folder's file, as it was when read."""

    path: Path
    content: bytes

    @property
    def trusted(self) -> bool:
        return self.receipt.exists()

    @property
    def receipt(self) -> Path:
        """Named after both place and content, so that a copy or an edit must be trusted anew."""
        digest = hashlib.sha256(bytes(self.path) + b"\0" + self.content).hexdigest()
        return data_folder() / "trusted" / f"v1-{digest}"

    def describe(self) -> list[str]:
        """All that trusting it would allow, to show before asking."""
        config = _parse(self.path, self.content, is_users=False)
        lines = [f"The default ladder becomes {', '.join(config.ladder)}."] if config.ladder else []
        for endpoint in config.endpoints.values():
            key = f"the value of {endpoint.key_variable}" if endpoint.key_variable else "no key"
            line = f"{endpoint.name} sends cells and {key} to {endpoint.base_url}, for {endpoint.model}"
            if price := endpoint.price:
                line += f", said to cost ${price.input:g} in and ${price.output:g} out per million tokens"
            lines.append(f"{line}.")
        return lines


def project_file() -> ProjectFile | None:
    path = Path.cwd() / FILE_NAME
    if not path.is_file() or path.parent.resolve() == config_folder().resolve():
        return None
    return ProjectFile(path, _read(path))


def trust_project_file(file: ProjectFile | None = None) -> ProjectFile:
    """Let the working folder's file take effect. Pass the one that the user was shown."""
    file = file or project_file()
    if file is None:
        raise WranglerError(f"This folder has no {FILE_NAME} to trust.", "Go to the folder that has it.")
    _parse(file.path, file.content, is_users=False)
    file.receipt.parent.mkdir(exist_ok=True)
    file.receipt.write_bytes(bytes(file.path))
    return file


def load_config() -> Config:
    path = config_folder() / FILE_NAME
    config = _parse(path, _read(path), is_users=True) if path.is_file() else Config()
    file = project_file()
    if file is None:
        return config
    if not file.trusted:
        return replace(config, untrusted=file.path)
    project = _parse(file.path, file.content, is_users=False)
    messages = [
        f"{name} is in both {file.path} and your own {FILE_NAME}; your own is used."
        for name in project.endpoints
        if name in config.endpoints
    ]
    return Config(project.ladder or config.ladder, project.endpoints | config.endpoints, None, messages)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value.isprintable() and bool(value.strip())


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _is_price(value: Any) -> bool:
    return (
        isinstance(value, dict) and set(value) == set(Price._fields) and all(map(_is_amount, value.values()))
    )


Rule = tuple[Callable[[Any], object], str]

_TEXT: Rule = (_is_text, "text in quotes")
_SWITCH: Rule = (lambda value: isinstance(value, bool), "true or false")
_COUNT: Rule = (lambda value: type(value) is int and value > 0, "a whole number above zero")
_POSITIVE: Rule = (lambda value: _is_amount(value) and value > 0, "a number above zero")
_FILE_RULES: dict[str, Rule] = {
    "version": (lambda value: value == FORMAT_VERSION, f"{FORMAT_VERSION}, or upgrade Wrangler"),
    "ladder": (
        lambda value: isinstance(value, list) and value and all(map(_is_text, value)),
        'a list of names, such as ["rules", "openai:gpt-6-luna"]',
    ),
    "models": (
        lambda value: isinstance(value, dict) and all(isinstance(table, dict) for table in value.values()),
        "tables, each headed [models.NAME]",
    ),
}
_MODEL_RULES: dict[str, Rule] = {
    "model": _TEXT,
    "base_url": _TEXT,
    "api_key_env": (
        lambda value: isinstance(value, str) and re.fullmatch(r"[A-Z_][A-Z0-9_]*", value),
        "the name of an environment variable in capitals, never the key itself",
    ),
    "price": (_is_price, "dollars per million tokens, such as { input = 0.5, output = 2 }"),
    "pack": _COUNT,
    "concurrency": _COUNT,
    "requests_per_minute": _POSITIVE,
    "tokens_per_minute": _POSITIVE,
    "timeout": _POSITIVE,
    "parameters": _POSITIVE,
    "context": _COUNT,
    "token_cap": (
        lambda value: value in ("max_tokens", "max_completion_tokens"),
        '"max_tokens" or "max_completion_tokens"',
    ),
    "temperature": _SWITCH,
    "logprobs": _SWITCH,
    "reasoning_effort": _TEXT,
    "reasoning_tokens": (lambda value: type(value) is int and value >= 0, "a whole number"),
}


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise WranglerError(f"{path} cannot be read ({error.strerror}).", "Check its permissions.") from None


def _parse(path: Path, content: bytes, *, is_users: bool) -> Config:
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise WranglerError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise WranglerError(f"{path} is not valid TOML: {error}.", "Correct that line.") from None
    _validate(table, _FILE_RULES, str(path))
    models = table.get("models", {})
    return Config(
        table.get("ladder"), {name: _endpoint(name, models[name], path, is_users) for name in models}
    )


def _validate(table: dict[str, Any], rules: dict[str, Rule], place: str) -> None:
    """Errors never quote a value, which may be a key in the wrong place."""
    for name, value in table.items():
        if name not in rules:
            close = difflib.get_close_matches(name, rules, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(rules)}."
            raise WranglerError(f"{place} has an unknown setting, {name!r}.", remedy)
        accepts, wanted = rules[name]
        if not accepts(value):
            raise WranglerError(f"{name} in {place} is not valid.", f"Give {wanted}.")


def _endpoint(name: str, table: dict[str, Any], path: Path, is_users: bool) -> Endpoint:
    place = f"[models.{name!r}] of {path}"
    _validate(table, _MODEL_RULES, place)
    is_shorthand = is_users and _is_text(name) and shorthand(name) is not None
    if not is_shorthand and (name == RULES or not re.fullmatch(r"[\w.-]+", name, re.ASCII)):
        raise WranglerError(
            f"{place} has a name that is reserved or not allowed.",
            f"Use letters, digits and dashes. Only your own {FILE_NAME} may adjust openai: and ollama:.",
        )
    if is_shorthand and {"model", "base_url"} & set(table):
        raise WranglerError(
            f"{place} changes what its name stands for.", "Give this model a name of its own."
        )
    model = table.get("model", name)
    if "base_url" in table:
        endpoint = Endpoint(name, model, checked_url(table["base_url"], f"base_url in {place}"))
    elif (found := shorthand(model)) is not None:
        endpoint = found
    else:
        raise WranglerError(
            f"{place} does not say where the model is.",
            'Add base_url, or write model = "openai:MODEL" or "ollama:MODEL".',
        )
    plain = ("pack", "parameters", "requests_per_minute", "tokens_per_minute", "timeout")
    return replace(
        endpoint,
        name=name,
        key_variable=table.get("api_key_env", endpoint.key_variable),
        price=Price(**table["price"]) if "price" in table else None,
        may_undercut=is_users,
        quirks={quirk.name: table[quirk.name] for quirk in fields(Dialect) if quirk.name in table},
        **{setting: table[setting] for setting in plain if setting in table},
    )
