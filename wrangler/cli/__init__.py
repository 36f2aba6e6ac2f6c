"""The `wrangle` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import sys
from typing import Annotated

import typer

from wrangler.cli import apply, cache, calibrate, collect, evaluate, models, preview, review, train, transform
from wrangler.errors import UsageError, WranglerError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in (
    *(transform.transform, apply.apply, preview.preview, review.review, models.models, calibrate.calibrate),
    *(collect.collect, train.train, evaluate.evaluate, cache.cache),
):
    # Left to itself, the list of commands cuts a summary off at the end of the line.
    app.command(short_help=(_command.__doc__ or "").partition("\n")[0])(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"wrangle {version('sheet-wrangler')}")
        raise typer.Exit


@app.callback()
def _wrangle(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Fill a spreadsheet column from a few examples, and know which cells to trust."""


def collect_seldom() -> None:
    """A table is millions of small objects with no cycles, which the collector would walk again and again."""
    gc.set_threshold(200_000)


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        # Windows writes pipes in its code page, which lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="wrangle")
    except (WranglerError, OSError) as error:
        from wrangler.cli.terminal import complain

        complain(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except SystemExit as leaving:
        # Typer turns Ctrl-C into 130; for us it is one more way of stopping early.
        if leaving.code != 130:
            raise
        print("Stopped. The answers so far are in the journal: run again to go on.", file=sys.stderr)
        sys.exit(1)
