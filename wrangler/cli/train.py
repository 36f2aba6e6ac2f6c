"""`wrangle train`"""

from pathlib import Path
from typing import Annotated

import typer

from wrangler.cli.collect import Tasks

Records = Annotated[
    list[Path] | None, typer.Argument(metavar="[RECORDS]...", help="Files of evaluation records.")
]


def train(
    files: Records = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop the records that you added before.")] = False,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Build an assessor from these records and tasks alone, as for models/."
        ),
    ] = None,
    tasks: Tasks = None,
) -> None:
    """Refit the assessor, adding your records to the shipped ones.

    Example: wrangle train records.jsonl.gz
    """
    from wrangler import display
    from wrangler.assessor import store
    from wrangler.cli.terminal import messages, results, table, tell
    from wrangler.errors import UsageError
    from wrangler.training import own, rebuild
    from wrangler.training.records import current, read_records

    records = current([record for path in files or [] for record in read_records(path)])
    if (files or export) and not records:
        raise UsageError("There are no records to learn from.", "Make some with `wrangle collect`.")
    if tasks and not export:
        raise UsageError("--tasks is for rebuilding a whole assessor.", "Add --export DIR.")
    with messages.status("Fitting"):
        if export:
            systems = rebuild.export(rebuild.observe(records, tasks or [], rebuild.ANSWERS), export).systems
        else:
            if forget:
                tell(f"Dropped {display.plural(own.forget_records(), 'file')} of your records.")
            if records:
                own.keep_records(records)
            systems = store.load_assessor().systems
    tell(
        f"Wrote the features and the assessor to {export}."
        if export
        else f"The assessor is fitted, with {display.plural(len(records), 'new record')}.",
        to=results,
    )
    results.print(
        table("", ["Model", ">Ability"], [(system.name, f"{system.ability:+.2f}") for system in systems])
    )
