"""The command that finds the power of a planned experiment."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import readlab
from readlab.cli.model_options import (
    Contrast,
    Family,
    Saved,
    Seed,
    Weights,
    Where,
    named_values,
    read_inputs,
)
from readlab.cli.options import AsJson, reads_table
from readlab.errors import ReadlabError

app = typer.Typer()


@app.command()
@reads_table
def power(
    table: Annotated[Path, typer.Argument(help="A pilot's readings, or an earlier study's.")],
    formula: Annotated[str, typer.Argument(help="The model that you plan to fit.")],
    term: Annotated[str, typer.Argument(help="The coefficient to test.")],
    effect: Annotated[
        str | None,
        typer.Option(
            metavar="X",
            help="The true coefficient, such as 0.05, or the true difference, such as 30ms. By "
            "default, the pilot's estimate.",
        ),
    ] = None,
    size: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GROUP=N",
            help="Another number of readers or items, or several for a curve: reader=40,80. May "
            "be repeated.",
        ),
    ] = None,
    draws: Annotated[int, typer.Option(min=1, help="Simulated experiments for each size.")] = 1000,
    alpha: Annotated[float, typer.Option(help="The level of the two-sided test.")] = 0.05,
    family: Family = "gaussian",
    where: Where = None,
    weights: Weights = None,
    contrast: Contrast = None,
    seed: Seed = 0,
    jobs: Annotated[int, typer.Option(help="The most cores to use, or -1 for all.")] = -1,
    output: Saved = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the curve: .png, .pdf or .svg.")
    ] = None,
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Find the power of a planned experiment, by simulating from a pilot's fit.

    \b
    Example:
      readlab power pilot.csv 'log(rt) ~ cond + (cond | reader) + (cond | item)' cond \\
        --effect 30ms --size reader=40,80,120
    """
    from readlab.stats.power import power as simulated_power
    from readlab.stats.power.plot import check_plot

    sizes: dict[str, list[int]] = {}
    for group, counts in named_values(size, "--size reader=40"):
        if not all(count.strip().isdecimal() for count in counts.split(",")):
            raise ReadlabError(f"The sizes of {group} must be whole numbers, unlike {counts!r}.")
        sizes.setdefault(group, []).extend(map(int, counts.split(",")))
    if plot:
        check_plot(plot)
    rows, contrasts = read_inputs(table, contrast, file_keys, output)
    result = simulated_power(
        rows,
        formula,
        term,
        effect=effect,
        sizes=sizes,
        draws=draws,
        alpha=alpha,
        seed=seed,
        jobs=jobs,
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
    )
    typer.echo(json.dumps(result.to_dict(), allow_nan=False) if as_json else str(result))
    if output:
        readlab.write_table(result.curve, output)
    if plot:
        result.plot(plot)
