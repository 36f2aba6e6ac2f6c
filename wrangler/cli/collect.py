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
    hashed: Annotated[
        bool,
        typer.Option("--hashed", help="Record whole sittings under hashes, as for models/answers.jsonl.gz."),
    ] = False,
    budget: Cap = None,
    yes: Yes = False,
) -> None:
    """Run a model on tasks with known answers, and record what it says. Run it again to resume.

    Example: wrangle collect ollama:llama3.2 records.jsonl.gz --drills 200
    """
    from wrangler import display
    from wrangler.cli.models import one_model
    from wrangler.cli.supervision import Supervisor
    from wrangler.cli.terminal import results, tell
    from wrangler.costs import Budget
    from wrangler.engine.run import Progress
    from wrangler.errors import UsageError
    from wrangler.lms.model import quote_all
    from wrangler.routes.protocol import Leg
    from wrangler.training import collect as collecting
    from wrangler.training.columns import sittings_of
    from wrangler.training.drills import drills as generated
    from wrangler.training.records import read_tasks

    if not drills and not tasks:
        raise UsageError("There are no tasks to run.", "Give --drills or --tasks.")
    model, spending = one_model(name), Budget(budget)
    if hashed:
        asked = collecting.unrecorded(model, sittings_of(tasks or []), records)
        questions = [question for sitting in asked for question in sitting]
        count, leg = len(asked), Leg(model, len(questions), quote_all(model, questions))
        steps = collecting.record(model, asked, records, spending)
    else:
        solved = [
            *islice(generated(), drills),
            *(task for path in tasks or [] for task in read_tasks(path, rows)),
        ]
        left = collecting.remaining(model, solved, records)
        count, leg = (
            len(left),
            Leg(model, sum(len(task.rows) for task in left), collecting.quote(model, left)),
        )
        steps = collecting.collect(model, left, records, spending)
    with Supervisor(yes, budget) as supervisor:
        supervisor.require([leg] if count else [])
        for done in steps:
            supervisor.watch(Progress(model.name, done, count, spending.spent))
    tell(f"Added the records of {display.plural(count, 'task')} to {records}.", to=results)
