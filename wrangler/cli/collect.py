"""`wrangle collect`"""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from wrangler.cli.options import Cap, Yes

Tasks = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A file of solved tasks. May be repeated.")
]
Drills = Annotated[int, typer.Option(metavar="N", min=0, help="How many generated drills to take.")]
Rows = Annotated[int, typer.Option(metavar="N", min=1, help="Rows to take from each task in a file.")]


def collect(
    name: Annotated[str, typer.Argument(metavar="MODEL")],
    records: Annotated[
        Path, typer.Argument(metavar="RECORDS", help="The .jsonl or .jsonl.gz file to add to.")
    ],
    drills: Drills = 0,
    tasks: Tasks = None,
    rows: Rows = 10,
    budget: Cap = None,
    yes: Yes = False,
) -> None:
    """Run a model on tasks with known answers, and record what it says. Run it again to resume.

    Example: wrangle collect ollama:llama3.2 records.jsonl.gz --drills 200
    """
    from wrangler import display
    from wrangler.assessor import collect as collecting
    from wrangler.assessor.records import read_tasks
    from wrangler.cli.models import one_model
    from wrangler.cli.supervision import Supervisor
    from wrangler.cli.terminal import results, tell
    from wrangler.drills import drills as generated
    from wrangler.errors import UsageError
    from wrangler.estimates import Leg
    from wrangler.fill import Progress
    from wrangler.lms.budget import Budget

    if not drills and not tasks:
        raise UsageError("There are no tasks to run.", "Give --drills or --tasks.")
    model, spending = one_model(name), Budget(budget)
    solved = [
        *islice(generated(), drills),
        *(task for path in tasks or [] for task in read_tasks(path, rows)),
    ]
    left = collecting.remaining(model, solved, records)
    with Supervisor(yes, budget) as supervisor:
        supervisor.require(
            [Leg(model, sum(len(task.rows) for task in left), collecting.quote(model, left))] if left else []
        )
        for done in collecting.collect(model, left, records, spending):
            supervisor.watch(Progress(model.name, done, len(left), spending.spent))
    tell(f"Added the records of {display.plural(len(left), 'task')} to {records}.", to=results)
