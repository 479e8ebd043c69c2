"""Commands for a project's runs: comparing them, making one again, and making many."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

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
) -> None:
    """Compute an MLflow run again from its settings and data, and check that it is the same.

    \b
    Example:
      readlab reproduce 3f2a9c1e ../again
    """
    from readlab.pipeline.sweep.reproduction import reproduce

    print(reproduce(run, folder))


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

    sweep(overrides, jobs)
