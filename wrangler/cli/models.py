"""`wrangle models`"""

from typing import TYPE_CHECKING, Annotated

import typer

from wrangler.cli.options import Json
from wrangler.errors import UsageError, WranglerError

if TYPE_CHECKING:
    from wrangler.lms.model import LanguageModel


def models(
    names: Annotated[
        str | None, typer.Option("--models", metavar="A,B", help="These, in place of the known ones.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="See that each is reachable. Free; sends no cell.")
    ] = False,
    trust: Annotated[
        bool, typer.Option("--trust", help="Show this folder's wrangler.toml, and ask to trust it.")
    ] = False,
    json: Json = False,
) -> None:
    """List the language models, with each one's price and ability."""
    from wrangler import display
    from wrangler.assessor.calibration import placed
    from wrangler.assessor.store import load_assessor
    from wrangler.cli.terminal import print_json, results, table, tell
    from wrangler.routes.ladder import build_ladder, known_models

    if trust:
        _trust()
    ladder = build_ladder(names.split(",") if names else None)
    tell(*ladder.messages)
    rungs = sorted(
        (placed(model, load_assessor()) for model in (ladder.models if names else known_models())),
        key=lambda place: place[1].ability,
    )
    faults = {model.name: _fault(model) for model, _ in rungs if check}
    listed = [
        {
            "name": model.name,
            "host": model.host,
            "price": _price(model),
            "ability": ability,
            "calibration": basis,
            "download_bytes": model.download_bytes,
        }
        | ({"fault": faults[model.name]} if check else {})
        for model, (ability, _, basis) in rungs
    ]
    if json:
        print_json({"rules": bool(ladder.free), "free": ladder.free, "models": listed})
    else:
        rows = [[ladder.free, "here", "free", "", ""]] if ladder.free else []
        for model, (ability, _, basis) in rungs:
            where = model.host or (
                "here" if model.download_bytes == 0 else f"to download: {display.size(model.download_bytes)}"
            )
            price = (
                "unknown"
                if (known := _price(model)) is None
                else "${:g} / ${:g}".format(*known)
                if any(known)
                else "free"
            )
            rows.append([model.name, where, price, f"{ability:+.1f}", basis])
        results.print(
            table("", ["Model", "Runs", "Per million tokens in / out", ">Ability", "Calibration"], rows)
        )
        tell(*(f"{name}: {fault or 'reachable'}" for name, fault in faults.items()), to=results)
    if any(faults.values()):
        raise typer.Exit(1)


def one_model(name: str) -> LanguageModel:
    from wrangler.routes.ladder import build_ladder

    if not (found := build_ladder([name]).models):
        raise UsageError(f"{name} is not a language model.", "Name one, such as ollama:MODEL.")
    return found[0]


def _price(model: LanguageModel) -> tuple[float, float] | None:
    from wrangler.lms.hosted import HostedModel

    return model.price if isinstance(model, HostedModel) else (0.0, 0.0)


def _fault(model: LanguageModel) -> str | None:
    try:
        model.check()
    except WranglerError as error:
        return str(error)
    return None


def _trust() -> None:
    from wrangler.cli.terminal import ask, tell
    from wrangler.lms.config import project_file, trust_project_file

    if file := project_file():
        tell(f"{file.path} says:", *file.describe())
        if not ask("Trust it?", "Run this in a terminal, or copy its models into your own wrangler.toml."):
            return
    trust_project_file(file)
