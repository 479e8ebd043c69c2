"""The options that the commands for models share, and reading the files that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import readlab
from readlab.cli.outputs import check_table_output
from readlab.errors import ReadlabError

if TYPE_CHECKING:
    import pandas as pd


Family = Annotated[str, typer.Option(help="gaussian, or binomial for a logistic model.")]
Where = Annotated[str | None, typer.Option(help="Use only the rows where this holds: 'rt > 0'.")]
Contrast = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FACTOR=CODING",
        help="treatment, sum, helmert, sdif, poly, or a table file with the levels in its first "
        "column and a contrast in each other one. May be repeated.",
    ),
]
Weights = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Each row's precision or, if binomial, its trials."),
]
Offset = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="A predictor whose coefficient is fixed at 1.")
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Saved = Annotated[Path | None, typer.Option("-o", "--output", help="Also save the table here.")]


def named_values(settings: list[str] | None, example: str) -> list[tuple[str, str]]:
    """Each NAME=VALUE of a repeated option."""
    pairs = [setting.rpartition("=")[::2] for setting in settings or []]
    for name, value in pairs:
        if not name:
            raise ReadlabError(f"Write a name, = and a value, as in {example}, not {value!r}.")
    return pairs


def read_inputs(
    table: Path,
    contrast: list[str] | None,
    file_keys: dict[str, Any],
    output: Path | None = None,
) -> tuple["pd.DataFrame", dict[str, Any]]:
    """The table and each factor's contrasts, if `output` would replace none of their files."""
    contrasts: dict[str, Any] = {}
    files = [table]
    for factor, coding in named_values(contrast, "--contrast cond=sum"):
        contrasts[factor] = coding
        if Path(coding).suffix and not coding.startswith("contr."):
            files.append(Path(coding))
            weights = readlab.read_table(coding, encoding=file_keys.get("encoding"))
            contrasts[factor] = weights.set_index(weights.columns[0])
    if output:
        check_table_output(output, *files)
    return readlab.read_table(table, **file_keys), contrasts
