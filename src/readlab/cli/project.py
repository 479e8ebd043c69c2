"""Commands for a DVC project: its data, its configuration, its stages and their results."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It may exist, and hold data/.")],
    sample: Annotated[bool, typer.Option("--sample", help="Fill it with simulated data.")] = False,
) -> None:
    """Make a DVC project for a study of your own. Nothing is overwritten.

    \b
    Example:
      readlab init my-study
    """
    from readlab.pipeline.config.new_project import create_project

    create_project(folder, sample)
    steps = (
        "run `dvc repro`"
        if sample
        else "put your files in data/, name them in conf/config.yaml, and run `readlab check`"
    )
    typer.echo(f"Made {folder}. In that folder, {steps}.", err=True)


@app.command()
def check() -> None:
    """Check a study's configuration and files, and show what is read and excluded.

    \b
    Example:
      readlab check
    """
    from readlab.pipeline.config.preflight import preflight

    print(preflight())


@app.command()
def fetch(
    mirror: Annotated[
        Path | None,
        typer.Option(
            envvar="READLAB_MIRROR",
            metavar="DIR",
            help="A folder with an archive NAME.tar.xz per corpus, used instead of GitHub.",
        ),
    ] = None,
) -> None:
    """Fill data/ with the pinned public corpora.

    \b
    Example:
      readlab fetch --mirror corpora
    """
    from readlab.corpus.fetching import fetch

    fetch(Path("data"), mirror)


@app.command()
def configure() -> None:
    """Check conf/, and write params.yaml from it.

    \b
    Example:
      readlab configure && dvc repro
    """
    from readlab.pipeline.config.composition import configure

    configure()


@app.command()
def results() -> None:
    """Print the headline figures of the last `dvc repro`.

    \b
    Example:
      readlab results
    """
    from readlab.pipeline.tracking.summary import summary

    print(summary())


@app.command(hidden=True)
def stage(name: str, arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run one stage of dvc.yaml."""
    import_module(f"readlab.pipeline.stages.{name}").run(*arguments or [])
