"""Commands for a project's runs: comparing, reproducing, sweeping, applying and upgrading."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from readlab.pipeline.usable import require_usable_project

app = typer.Typer()


@app.command()
def compare(
    runs: Annotated[
        list[str] | None,
        Argument(help="Ids or names, in which * matches any text. By default, the project's runs."),
    ] = None,
    k: Annotated[
        list[int] | None, Option("-k", help="A beam width. By default the nearest to 10.")
    ] = None,
    metric: Annotated[
        list[str] | None, Option(help="Figures to show instead of the headlines, as in '*/p'.")
    ] = None,
    experiment: Annotated[str | None, Option(help="Another experiment than the project's.")] = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV, with a row per run and k.")] = False,
) -> None:
    """Show runs from MLflow side by side, with the settings in which they differ.

    \b
    Example:
      readlab compare 'parser paper*' 'parser simple' -k 3 -k 10
    """
    from readlab.io.tables import csv_text
    from readlab.pipeline.tracking import comparison

    columns = comparison.read_columns(runs or [], experiment, k or [], metric or [], every_k=csv)
    if csv:
        print(csv_text(comparison.as_table(columns)), end="")
    else:
        print(comparison.as_text(columns, everything=bool(runs)))
    if warning := comparison.data_warning(columns):
        typer.echo(warning if csv else f"\n{warning}", err=csv)


@app.command()
def reproduce(
    run: Annotated[str, Argument(help="Its name, or the first 8 characters of its id.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder to work in.")],
    trust_code: Annotated[
        bool, Option("--trust-code", help="Run the code that comes with the run, if it has any.")
    ] = False,
) -> None:
    """Compute an MLflow run again from its settings and data, and check that it is the same.

    \b
    Example:
      readlab reproduce 3f2a9c1e ../again
    """
    from readlab.pipeline.sweep.reproduction import reproduce

    print(reproduce(run, folder, trust_code))


@app.command()
def sweep(
    overrides: Annotated[
        list[str], Argument(help="Hydra's overrides. Commas part the values to sweep over.")
    ],
    jobs: Annotated[
        int, Option("--jobs", "-j", min=1, help="How many run at once on this machine.")
    ] = 1,
) -> None:
    """Run and log every combination of settings: on this machine, on Slurm or on Ray.

    \b
    Example:
      readlab sweep beam.unit=bits,nats 'beam.k=[3],[10]' --jobs 2
    """
    from readlab.pipeline.sweep.grid import sweep

    require_usable_project()
    sweep(overrides, jobs)


@app.command()
def apply(
    experiment: Annotated[str, Argument(help="Its name or id, as `dvc exp show` gives them.")],
) -> None:
    """Take up the settings and results of a DVC experiment. Your data and files stay as they are.

    \b
    Example:
      readlab apply nats
    """
    from readlab.pipeline.experiments import apply_experiment

    require_usable_project()
    for text in apply_experiment(experiment):
        print(text)


@app.command()
def upgrade() -> None:
    """Bring a project's own files up to the installed release, and keep your edits.

    \b
    Example:
      readlab upgrade && readlab run
    """
    from readlab.pipeline.upgrade.steps import upgrade

    for line in upgrade():
        print(line)
