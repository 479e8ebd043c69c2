"""Commands for a DVC project: its data, its configuration, its stages and their results."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from readlab.cli.options import Output
from readlab.cli.outputs import check_table_output
from readlab.errors import ReadlabError
from readlab.pipeline.usable import require_usable_path, require_usable_project

app = typer.Typer()

Mirror = Annotated[
    Path | None,
    typer.Option(
        envvar="READLAB_MIRROR",
        metavar="DIR",
        help="A folder with an archive NAME.tar.xz per corpus, used instead of GitHub.",
    ),
]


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

    require_usable_path(folder)
    create_project(folder, sample)
    steps = (
        "type `readlab run`"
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

    require_usable_project()
    print(preflight())


@app.command()
def run(mirror: Mirror = None) -> None:
    """Take the settings from conf/, compute what has changed, and print the results.

    \b
    Example:
      readlab run
    """
    from readlab.pipeline.commands import run_project

    require_usable_project()
    if not run_project(mirror):
        raise ReadlabError("The run has a fault. Its message stands above.")


@app.command()
def export(
    output: Output,
    corpus: Annotated[str | None, typer.Argument(help="Needed if there are several.")] = None,
    k: Annotated[
        int | None, typer.Option("-k", help="A beam width. By default the nearest to 10.")
    ] = None,
    words: Annotated[
        bool, typer.Option("--words", help="A row per word, without readings.")
    ] = False,
) -> None:
    """Write a corpus's readings, joined with their words and every predictor.

    \b
    Example:
      readlab export -o table.csv
    """
    from readlab.io.tables import write_table
    from readlab.pipeline.commands import project_table
    from readlab.pipeline.project import DATA

    require_usable_project()
    if output.resolve().is_relative_to(DATA.resolve()):
        raise ReadlabError(f"{DATA}/ holds the study's input. Choose a place outside it.")
    check_table_output(output)
    write_table(project_table(corpus, k, words), output)


@app.command()
def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="Corpora, or treebanks such as UD_French-Sequoia. By default the two papers'.",
        ),
    ] = None,
    mirror: Mirror = None,
) -> None:
    """Put public corpora or treebanks in data/, each at a fixed version.

    \b
    Example:
      readlab fetch ucl UD_French-Sequoia
    """
    from readlab.corpus.fetching import fetch

    fetch(Path("data"), mirror, names or None)


@app.command()
def configure() -> None:
    """Check conf/, and write params.yaml from it.

    \b
    Example:
      readlab configure && dvc repro
    """
    from readlab.pipeline.config.composition import configure

    require_usable_project()
    configure()


@app.command()
def results() -> None:
    """Print the headline figures of the last run.

    \b
    Example:
      readlab results
    """
    from readlab.pipeline.tracking.summary import summary

    require_usable_project()
    print(summary())


@app.command(hidden=True)
def stage(name: str, arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run one stage of dvc.yaml."""
    require_usable_project()
    import_module(f"readlab.pipeline.stages.{name}").run(*arguments or [])
