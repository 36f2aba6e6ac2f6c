"""Read wrangler.toml: the user's own, and the working folder's once the user has trusted it.

A folder may have come from anyone, so until then nothing in its file has any effect.
"""

import hashlib
import os
import re
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from wrangler.errors import WranglerError
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.endpoint import Endpoint, Price, checked_url, shorthand
from wrangler.storage.paths import config_folder, data_folder
from wrangler.task import FREE, RULES

FILE_NAME = "wrangler.toml"


@dataclass
class Config:
    ladder: list[str] | None = None
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    untrusted: Path | None = None
    """The working folder's file, if it was left unread."""
    messages: list[str] = field(default_factory=list)
    encoder: str | None = None
    """The sentence encoder to use in place of the default: a repository's name, or a folder."""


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
        if config.encoder:
            lines.append(f"The encoder becomes {config.encoder}.")
        for endpoint in config.endpoints.values():
            key = f"the value of {endpoint.key_variable}" if endpoint.key_variable else "no key"
            line = f"{endpoint.name} sends cells and {key} to {endpoint.base_url}, for {endpoint.model}"
            if price := endpoint.price:
                line += f", said to cost ${price.input:g} in and ${price.output:g} out per million tokens"
            lines.append(f"{line}.")
        return lines + config.messages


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
    return Config(
        project.ladder or config.ladder,
        project.endpoints | config.endpoints,
        messages=[*(config.messages or project.messages), *messages],
        encoder=project.encoder or config.encoder,
    )


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise WranglerError(f"{path} cannot be read ({error.strerror}).", "Check its permissions.") from None


def _parse(path: Path, content: bytes, *, is_users: bool) -> Config:
    from wrangler.lms.schema import FileSection, ModelSection, checked

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise WranglerError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise WranglerError(f"{path} is not valid TOML: {error}.", "Correct that line.") from None
    file = checked(FileSection, table, str(path))
    config = Config(file.ladder, encoder=file.encoder and _beside(path, file.encoder))
    for name, section in file.models.items():
        place = f"[models.{name!r}] of {path}"
        settings = checked(ModelSection, section, place).model_dump(exclude_unset=True)
        config.endpoints[name] = _endpoint(name, settings, place, is_users)
    # Version 1 lets a model have this name, so it cannot be refused as `rules` is.
    if FREE in config.endpoints:
        config.messages.append(
            f"{FREE} names the model in {path}. Rename it, and {FREE} means every route without a model."
        )
    return config


def _beside(path: Path, location: str) -> str:
    """A folder is found from the file that names it, wherever the command is run."""
    folder = path.parent / os.path.expanduser(location)  # noqa: PTH111 (pathlib's raises for an unknown user)
    return str(folder) if folder.is_dir() else location


def _endpoint(name: str, table: dict[str, Any], place: str, is_users: bool) -> Endpoint:
    is_shorthand = is_users and name.isprintable() and shorthand(name) is not None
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
