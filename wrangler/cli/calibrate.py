"""`wrangle calibrate`"""

from typing import Annotated

import typer

from wrangler.cli.options import Cap, Yes


def calibrate(
    name: Annotated[str, typer.Argument(metavar="MODEL")], budget: Cap = None, yes: Yes = False
) -> None:
    """Measure a model on 150 generated rows, and place it on the ladder.

    Example: wrangle calibrate ollama:llama3.2
    """
    from wrangler import display
    from wrangler.assessor.store import load_assessor
    from wrangler.cli.models import one_model
    from wrangler.cli.supervision import Supervisor
    from wrangler.cli.terminal import messages, results, tell
    from wrangler.costs import Budget
    from wrangler.routes.protocol import Leg
    from wrangler.training import probe

    model, spending, assessor = one_model(name), Budget(budget), load_assessor()
    quote, rows = probe.probe_quote(model), sum(len(task.rows) for task in probe.probe_set())
    tell(
        f"The probe has {rows} generated rows and none of your data. "
        f"It costs about {display.dollars(quote.dollars)} and takes about {display.duration(quote.seconds)}."
    )
    Supervisor(yes, budget).require([Leg(model, rows, quote)])
    with messages.status("Running the probe"):
        found = probe.calibrate(model, assessor, spending, tell)
    tell(
        f"{model.name} has ability {found.ability:+.1f}"
        + (f" in packs of {found.pack}." if found.pack else "."),
        to=results,
    )
    nearest = min(assessor.systems, key=lambda system: abs(system.ability - found.ability))
    tell(f"The nearest known model is {nearest.name}, at {nearest.ability:+.1f}.", to=results)
