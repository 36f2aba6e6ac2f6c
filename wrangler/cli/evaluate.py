"""`wrangle evaluate`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from wrangler.cli.options import Json
from wrangler.cli.train import Records
from wrangler.errors import WranglerError


def evaluate(
    files: Records = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw the reliability and cost plots here.")
    ] = None,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Only the groups kept from the rules' design.")
    ] = False,
    leave_out: Annotated[
        bool, typer.Option("--leave-out", help="Also treat each model in turn as new. Slow.")
    ] = False,
    json: Json = False,
) -> None:
    """Score the assessor beside the paper's, on task groups that neither was fitted on.

    With no files, it uses the shipped drill records.
    """
    from wrangler import display
    from wrangler.assessor import store
    from wrangler.cli.terminal import messages, print_json, results, table, tell
    from wrangler.training.evaluation import Evaluation
    from wrangler.training.records import read_records
    from wrangler.training.tables import is_held_out

    if plots and not find_spec("matplotlib"):
        raise WranglerError("Plots need matplotlib.", 'In Wrangler\'s folder, run pip install ".[plots]".')
    records = [
        record for path in files or [store.MODELS / "drills.jsonl.gz"] for record in read_records(path)
    ]
    with messages.status("Fitting on four fifths of the groups at a time"):
        evaluation = Evaluation([r for r in records if not held_out or is_held_out(r.group)])
        sections = {
            "scores": list(evaluation.scores()),
            "ablation": list(evaluation.ablation()),
            "rejects": list(evaluation.rejects()),
        }
        if leave_out:
            sections["left_out"] = list(evaluation.left_out())
    if plots:
        from wrangler.training.plots import draw

        tell(*(f"Drew {path}." for path in draw(evaluation, plots)))
    if json:
        print_json(sections)
        return
    for name, rows in sections.items():
        headers = [
            ("" if isinstance(cell, str) else ">") + key.replace("_", " ") for key, cell in rows[0].items()
        ]
        cells = [
            [f"{c:.3f}" if isinstance(c, float) else display.short_name(str(c)) for c in row.values()]
            for row in rows
        ]
        results.print(table(name.replace("_", " ").capitalize(), headers, cells))
