"""The command line. The library is imported only when a command runs, so that --help is instant."""

import atexit
import gc
import logging
import sys
from typing import Annotated

import typer

from readlab.cli import corpus, experiment, lm, parser, project, runs, stats
from readlab.errors import ReadlabError

app = typer.Typer(
    help="What makes a word hard to read: predictors, mixed models and reproducible studies.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (project, runs, parser, lm, corpus, stats, experiment):
    app.add_typer(commands.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"readlab {version('readlab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command. Progress goes to standard error, and bad input ends in one plain message."""
    # Importing makes many objects and no garbage, so collecting less often starts faster.
    gc.set_threshold(50_000)
    # Collecting on the way out would take a sixth of a short run.
    atexit.register(gc.freeze)
    log = logging.getLogger("readlab")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app()
    except ReadlabError as error:
        sys.exit(f"readlab: {error}")
    except OSError as error:
        sys.exit(f"readlab: {error.filename}: {error.strerror}." if error.filename else str(error))
