"""What wrangler.toml may say. Each field's description is what an error asks for."""

import difflib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from wrangler.errors import WranglerError

FORMAT_VERSION = 1


def _printable(text: str) -> str:
    if not text.isprintable() or not text.strip():
        raise ValueError("not printable text")
    return text


Printable = Annotated[str, AfterValidator(_printable)]
Amount = Annotated[float, Field(ge=0)]
Text = Annotated[Printable | None, Field(description="text in quotes")]
Switch = Annotated[bool | None, Field(description="true or false")]
Count = Annotated[int | None, Field(gt=0, description="a whole number above zero")]
Positive = Annotated[float | None, Field(gt=0, description="a number above zero")]


class Section(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class FileSection(Section):
    version: int = Field(
        FORMAT_VERSION,
        ge=FORMAT_VERSION,
        le=FORMAT_VERSION,
        strict=False,
        description=f"{FORMAT_VERSION}, or upgrade Wrangler",
    )
    ladder: list[Printable] | None = Field(
        None, min_length=1, description='a list of names, such as ["rules", "openai:gpt-6-luna"]'
    )
    encoder: Printable | None = Field(None, description="a model's name or folder, in quotes")
    models: dict[str, dict[str, Any]] = Field({}, description="tables, each headed [models.NAME]")


class PriceSection(Section):
    input: Amount
    output: Amount


class ModelSection(Section):
    model: Text = None
    base_url: Text = None
    api_key_env: str | None = Field(
        None,
        pattern=r"^[A-Z_][A-Z0-9_]*$",
        description="the name of an environment variable in capitals, never the key itself",
    )
    price: PriceSection | None = Field(
        None, description="dollars per million tokens, such as { input = 0.5, output = 2 }"
    )
    pack: Count = None
    concurrency: Count = None
    requests_per_minute: Positive = None
    tokens_per_minute: Positive = None
    timeout: Positive = None
    parameters: Positive = None
    context: Count = None
    token_cap: Literal["max_tokens", "max_completion_tokens"] | None = Field(
        None, description='"max_tokens" or "max_completion_tokens"'
    )
    temperature: Switch = None
    logprobs: Switch = None
    reasoning_effort: Text = None
    reasoning_tokens: int | None = Field(None, ge=0, description="a whole number")


def checked[S: Section](section: type[S], table: dict[str, Any], place: str) -> S:
    """Errors never quote a value, which may be a key in the wrong place. Nor is pydantic's error chained."""
    try:
        return section.model_validate(table)
    except ValidationError as error:
        faulty = {fault["loc"][0] for fault in error.errors()}
    name, settings = next(name for name in table if name in faulty), section.model_fields
    if name in settings:
        raise WranglerError(f"{name} in {place} is not valid.", f"Give {settings[name].description}.")
    close = difflib.get_close_matches(name, settings, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(settings)}."
    raise WranglerError(f"{place} has an unknown setting, {name!r}.", remedy)
