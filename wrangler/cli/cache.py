"""`wrangle cache`"""

from typing import Annotated

import typer

from wrangler.cli.options import Json


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete every stored answer.")] = False,
    json: Json = False,
) -> None:
    """Show or clear the journal of answers already paid for."""
    from wrangler import display
    from wrangler.cli.terminal import print_json, results, table, tell
    from wrangler.storage import journal

    if clear:
        journal.clear()
        tell("The journal is cleared.")
    models = journal.contents()
    if json:
        listed = [dict(zip(("model", "answers", "tokens", "dollars"), row, strict=True)) for row in models]
        print_json({"path": str(journal.path()), "answers": sum(row[1] for row in models), "models": listed})
        return
    tell(f"{journal.path()} holds {display.plural(sum(row[1] for row in models), 'answer')}.", to=results)
    if models:
        rows = [
            (name, f"{answers:,}", f"{tokens:,}", display.dollars(paid))
            for name, answers, tokens, paid in models
        ]
        results.print(table("", ["Model", ">Answers", ">Tokens", ">Paid"], rows))
