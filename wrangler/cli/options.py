"""The options that describe a job, which `transform`, `preview` and `review` share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from wrangler.engine.settings import MIN_CONFIDENCE, MIN_SUCCESS, Settings

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Agree to downloads, long runs and sending to named hosts.")]
Cap = Annotated[float | None, Option(metavar="USD", help="A hard cap on spending; also consent to send.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="OUT", help="Where to write; - is standard output.")
]
InPlace = Annotated[bool, Option("--in-place", help="Write into FILE itself.")]
Models = Annotated[
    str | None,
    Option(metavar="A,B", help="What may answer: free (no language model), hf:…, openai:…, ollama:…"),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")]
HeaderRow = Annotated[int | None, Option(metavar="N", min=0, help="The header's row; 0 if there is none.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="A text table's encoding, if it is unusual.")]
Separator = Annotated[str | None, Option(metavar="MARK", help="A text table's separator, or tab.")]
Flags = Annotated[
    Literal["all", "status", "none"],
    Option(help="The columns to add for each target: three, its status, or none."),
]
SaveRecipe = Annotated[
    Path | None, Option(metavar="RECIPE", help="Save the job, to repeat it with `wrangle apply`.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show the cost and the alternatives; call and write nothing.")
]
NoReject = Annotated[bool, Option("--no-reject", help="Write doubtful answers too, marked unsure.")]
Force = Annotated[bool, Option("--force", help="Replace an output that may hold your changes.")]


@dataclass
class JobOptions:
    file: Annotated[Path, Argument(metavar="FILE", help="A workbook or text table; - is standard input.")]
    source: Annotated[
        list[str] | None,
        Option("--from", metavar="COL", help="A column to read, by header or letter. May be repeated."),
    ] = None
    target: Annotated[
        list[str] | None,
        Option("--to", metavar="COL", help="A column to fill. It may be new. May be repeated."),
    ] = None
    sheet: Sheet = None
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="A table of examples: input columns, then the output.")
    ] = None
    instruction: Annotated[
        list[str] | None, Option(metavar="[COL=]TEXT", help="Tell models in words what to do.")
    ] = None
    choices: Annotated[
        list[str] | None,
        Option(metavar="[COL=]LIST", help="The only answers allowed: A,B,C, a file, or SHEET!COLUMN."),
    ] = None
    models: Models = None
    min_success: Annotated[
        float, Option(metavar="P", help="Send a row to a model only from this chance up.")
    ] = MIN_SUCCESS
    min_confidence: Annotated[
        float, Option(metavar="P", help="Mark an answer ok only from this confidence up.")
    ] = MIN_CONFIDENCE
    no_reject: NoReject = False
    budget: Cap = None
    header_row: HeaderRow = None
    encoding: Encoding = None
    separator: Separator = None

    @property
    def settings(self) -> Settings:
        return Settings(self.min_success, self.min_confidence, not self.no_reject, self.budget)


def job_command(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of JobOptions in place of the command's first parameter."""
    shared = inspect.signature(JobOptions).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def run(**values: Any) -> None:
        command(JobOptions(**{name: values.pop(name) for name in shared}), **values)

    run.__signature__ = inspect.Signature([*shared.values(), *own])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*shared.values(), *own]}
    return run
