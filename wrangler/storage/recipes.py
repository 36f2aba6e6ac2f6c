"""A recipe as a file: versioned, readable JSON, and never code. docs/recipes.md gives the format."""

import codecs
import json
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from wrangler.engine.recipe import ColumnRecipe, Reading, Recipe
from wrangler.engine.settings import Settings
from wrangler.errors import UsageError, WranglerError
from wrangler.storage.atomic import replace_file
from wrangler.task import Answered, Example, Task

FORMAT = "wrangler recipe"
VERSION = 1
MOST_BYTES = 50_000_000
HOLDS_CELLS = "It holds your examples and a sample of the column's cells: share it as you would the table."

_CLAIM = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())
_Chance = Annotated[float, Field(ge=0, le=1)]
_Cell = Annotated[str, Field(max_length=10_000)]
# A file of a million faults is refused at the first.
_Cells = Annotated[list[_Cell], Field(min_length=1, fail_fast=True)]
_MANY = Field(max_length=100_000, fail_fast=True)


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Column(_Part):
    sources: _Cells
    target: _Cell
    instruction: str | None = None
    reading: Reading = "either"
    choices: Annotated[list[_Cell], _MANY] = []
    examples: Annotated[list[tuple[_Cells, _Cell]], _MANY]
    sample: Annotated[list[_Cells], Field(max_length=20_000, fail_fast=True)] = []
    answers: Annotated[list[tuple[_Cells, str, _Chance, str]], _MANY] = []

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> _Column:
        known = [row[0] for row in self.examples] + [row[0] for row in self.answers]
        if any(len(cells) != len(self.sources) for cells in (*self.sample, *known)):
            raise ValueError("each row needs one cell for each source")
        for rows in (known[: len(self.examples)], known[len(self.examples) :]):
            for cells, count in Counter(map(tuple, rows)).most_common(1):
                if count > 1:
                    raise ValueError(f"{' | '.join(cells)[:80]!r} is answered twice")
        allowed = {*self.choices, ""}
        if self.choices and not allowed.issuperset(row[1] for row in (*self.examples, *self.answers)):
            raise ValueError("an answer is not among the choices")
        if not (self.examples or self.instruction or self.choices):
            raise ValueError("it has no examples, instruction or choices")
        return self


class _File(_Part):
    format: Literal["wrangler recipe"]
    version: Literal[1]
    models: Annotated[list[_Cell], Field(max_length=50, fail_fast=True)]
    min_success: _Chance
    min_confidence: _Chance
    reject: bool
    columns: Annotated[list[_Column], Field(min_length=1, max_length=200, fail_fast=True)]

    @model_validator(mode="after")
    def _is_one_job(self) -> _File:
        sources, targets = self.columns[0].sources, {column.target for column in self.columns}
        if any(column.sources != sources for column in self.columns):
            raise ValueError("every column needs the same sources")
        if len(targets) < len(self.columns) or not targets.isdisjoint(sources):
            raise ValueError("every column needs a target of its own")
        return self


def write_recipe(recipe: Recipe, path: Path) -> None:
    check_place(path)
    columns = [
        {
            "sources": task.sources,
            "target": task.target,
            "instruction": task.instruction,
            "reading": reading,
            "choices": task.choices,
            "examples": task.examples,
            "sample": task.sample,
            "answers": answered,
        }
        for task, answered, reading in recipe.columns
    ]
    settings = {name: getattr(recipe.settings, name) for name in ("min_success", "min_confidence", "reject")}
    document = {"format": FORMAT, "version": VERSION, "models": recipe.models, **settings, "columns": columns}
    content = (_laid_out(document) + "\n").encode(errors="replace")
    remedy = "Fit on fewer or shorter rows."
    if len(content) > MOST_BYTES:
        raise WranglerError(f"The recipe would be over {MOST_BYTES // 10**6} MB, which is the limit.", remedy)
    try:
        _File.model_validate_json(content)
    except ValidationError as error:
        raise WranglerError(f"The recipe cannot be saved{_fault(error)}.", remedy) from None
    with replace_file(path) as draft:
        draft.write_bytes(content)


def check_place(path: Path) -> None:
    """A recipe replaces only another recipe."""
    if not path.resolve().parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}.", "Create it, or save the recipe elsewhere.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _content(path))):
        raise UsageError(f"{path} exists and is not a recipe.", "Save the recipe under another name.")


def read_recipe(path: Path) -> Recipe:
    remedy = "Give a file that --save-recipe or Recipe.save wrote."
    try:
        if not (content := _content(path)):
            raise UsageError(f"{path} is not a recipe of at most {MOST_BYTES // 10**6} MB.", remedy)
        stored = _File.model_validate_json(content)
    except OSError as error:
        raise WranglerError(f"Cannot read the recipe {path}: {error.strerror}.", remedy) from None
    except ValidationError as error:
        versions = [fault["input"] for fault in error.errors() if fault["loc"] == ("version",)]
        if any(isinstance(version, int) and version > VERSION for version in versions):
            raise WranglerError(f"{path} was written by a newer Wrangler.", "Upgrade Wrangler.") from None
        raise WranglerError(f"The recipe {path} is damaged{_fault(error)}.", remedy) from None
    settings = Settings(stored.min_success, stored.min_confidence, stored.reject)
    return Recipe(tuple(map(_column, stored.columns)), tuple(stored.models), settings)


def _content(path: Path) -> bytes | None:
    """None unless the file claims to be a recipe, in whatever order an editor left its keys."""
    if path.stat().st_size > MOST_BYTES:
        return None
    with path.open("rb") as file:
        content = file.read(MOST_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    return content if content.startswith(b"{") and _CLAIM.search(content) else None


def _fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = f" at {'.'.join(map(str, fault['loc']))[:200]}" if fault["loc"] else ""
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}"


def _column(stored: _Column) -> ColumnRecipe:
    task = Task(
        tuple(Example(tuple(cells), output) for cells, output in stored.examples),
        tuple(map(tuple, stored.sample)),
        stored.instruction,
        tuple(stored.sources),
        stored.target,
        tuple(stored.choices),
    )
    answered = tuple(
        Answered(tuple(cells), value, chance, route) for cells, value, chance, route in stored.answers
    )
    return ColumnRecipe(task, answered, stored.reading)


def _laid_out(value: object, indent: str = "") -> str:
    """JSON with one row to a line."""
    inner = indent + "  "
    if isinstance(value, dict):
        lines, (opening, closing) = (
            [f'"{key}": {_laid_out(item, inner)}' for key, item in value.items()],
            "{}",
        )
    elif isinstance(value, list):
        lines, (opening, closing) = [_laid_out(item, inner) for item in value], "[]"
    elif isinstance(value, tuple) and value:
        lines, (opening, closing) = [json.dumps(item, ensure_ascii=False) for item in value], "[]"
    else:
        return json.dumps(value, ensure_ascii=False)
    return f"{opening}\n" + ",\n".join(inner + line for line in lines) + f"\n{indent}{closing}"
