"""A recipe as a file: versioned, readable JSON, and never code. docs/recipes.md gives the format."""

import json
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
MOST_BYTES = 200_000_000
HOLDS_CELLS = "It holds your examples and a sample of the column's cells: share it as you would the table."

_Chance = Annotated[float, Field(ge=0, le=1)]
_Cell = Annotated[str, Field(max_length=10_000)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Column(_Part):
    sources: Annotated[list[str], Field(min_length=1)]
    target: str
    instruction: str | None = None
    reading: Reading = "either"
    choices: Annotated[list[_Cell], Field(max_length=100_000)] = []
    examples: list[tuple[list[_Cell], _Cell]]
    sample: Annotated[list[list[_Cell]], Field(max_length=20_000)] = []
    answers: list[tuple[list[_Cell], str, _Chance, str]] = []

    @model_validator(mode="after")
    def _has_even_rows(self) -> "_Column":
        rows = [*self.sample, *(row[0] for row in self.examples), *(row[0] for row in self.answers)]
        if any(len(cells) != len(self.sources) for cells in rows):
            raise ValueError("each row needs one cell for each source")
        return self


class _File(_Part):
    format: Literal["wrangler recipe"]
    version: Literal[1]
    models: list[str]
    min_success: _Chance
    min_confidence: _Chance
    reject: bool
    columns: Annotated[list[_Column], Field(min_length=1, max_length=200)]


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
    with replace_file(path) as draft:
        draft.write_bytes((_laid_out(document) + "\n").encode(errors="replace"))


def check_place(path: Path) -> None:
    """A recipe replaces only another recipe."""
    if not path.resolve().parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}.", "Create it, or save the recipe elsewhere.")
    if path.is_dir() or (path.exists() and path.stat().st_size and FORMAT.encode() not in _start(path)):
        raise UsageError(f"{path} exists and is not a recipe.", "Save the recipe under another name.")


def read_recipe(path: Path) -> Recipe:
    remedy = "Give a file that --save-recipe or Recipe.save wrote."
    try:
        if path.stat().st_size > MOST_BYTES or FORMAT.encode() not in _start(path):
            raise UsageError(f"{path} is not a recipe.", remedy)
        stored = _File.model_validate_json(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise WranglerError(f"Cannot read the recipe {path}: {error}.", remedy) from None
    except ValidationError as error:
        if any(fault["loc"] == ("version",) and isinstance(fault["input"], int) for fault in error.errors()):
            raise WranglerError(f"{path} was written by a newer Wrangler.", "Upgrade Wrangler.") from None
        fault = error.errors()[0]
        place = "".join(f" at {'.'.join(map(str, fault['loc']))}" for _ in fault["loc"][:1])
        raise WranglerError(f"The recipe {path} is damaged{place}: {fault['msg']}.", remedy) from None
    settings = Settings(stored.min_success, stored.min_confidence, stored.reject)
    return Recipe(tuple(map(_column, stored.columns)), tuple(stored.models), settings)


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


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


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
