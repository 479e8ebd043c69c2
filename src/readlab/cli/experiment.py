"""Commands for a factorial experiment: its stimuli, and its analysis."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import readlab
from readlab.cli.model_options import Contrast, Saved, read_inputs
from readlab.cli.options import AsJson, file_options, reads_words
from readlab.cli.outputs import check_table_output

app = typer.Typer()

Factor = Annotated[
    list[str],
    Option(
        metavar="NAME[=A,B]",
        help="A factor's column, with any levels to use, the positive one first. To make it "
        "from the conditions, write NAME=A:a+b,B:c+d. May be repeated.",
    ),
]
Critical = Annotated[
    str | None,
    Option(metavar="REGION", help="A region's name, a word's position, or a condition on words."),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="CONDITION", help="Use only the rows where this holds. May be repeated."),
]
Measure = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="By default rt. May be repeated.")
]
Covariate = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Hold this constant. May be repeated.")
]
Value = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="By default length, frequency and surprisal. May be repeated."),
]


@app.command()
@file_options("encoding", "sheet", "delimiter", "decimal", "columns")
def factorial(
    table: Annotated[Path, Argument(help="A row for each reader and word, region or trial.")],
    factor: Factor,
    critical: Critical = None,
    measure: Measure = None,
    spillover: Annotated[int, Option(help="Test this many later regions too.")] = 0,
    before: Annotated[int, Option(help="Test this many earlier regions too.")] = 0,
    where: Where = None,
    scale: Annotated[str | None, Option(help="log, reciprocal or raw.")] = None,
    residual: Annotated[
        bool, Option("--residual", help="Take out each reader's effect of word length.")
    ] = False,
    covariate: Covariate = None,
    formula: Annotated[str | None, Option(help="Your own model, as in lme4.")] = None,
    contrast: Contrast = None,
    counts: Annotated[
        Path | None,
        Option(metavar="FILE", help="The exclusions from `load --counts`, for the methods."),
    ] = None,
    save: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Save the tables, the plots, and the write-up for Word and LaTeX in this new or "
            "empty folder.",
        ),
    ] = None,
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Analyse a factorial experiment, and print its methods and results.

    \b
    Example:
      readlab factorial all.csv --factor clause --factor distance --critical verb \\
        --spillover 1 --save analysis
    """
    from readlab.corpus.conditions import derive
    from readlab.report.experiment.folder import check_folder

    if save:
        check_folder(save)
    columns = file_keys.pop("columns", {})
    rows, contrasts = read_inputs(table, contrast, file_keys)
    for name, theirs in columns.items():
        if theirs is None:
            rows = rows.drop(columns=name, errors="ignore")
        else:
            rows[name] = rows[theirs] if str(theirs) in rows else derive(rows, str(theirs))
    result = readlab.factorial(
        rows,
        exclusions=readlab.read_table(counts) if counts else None,
        factors=_factors(factor),
        critical=critical,
        measures=measure or ["rt"],
        spillover=spillover,
        before=before,
        rows=where or [],
        scale=scale,
        residual=residual,
        covariates=covariate or [],
        formula=formula,
        contrasts={name: c if isinstance(c, str) else c.to_dict() for name, c in contrasts.items()},
    )
    if save:
        result.save(save)
    words = {"methods": result.methods, "results": result.results}
    typer.echo(_as_json(result.by_name(), words) if as_json else str(result))


@app.command()
@reads_words
def stimuli(
    file: Annotated[Path, Argument(help="The stimuli, with columns for the item and the factors.")],
    factor: Factor,
    critical: Critical = None,
    value: Value = None,
    model: Annotated[
        str | None, Option(help="Add this language model's surprisal: a name or a folder.")
    ] = None,
    where: Where = None,
    output: Saved = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw each item: .png, .pdf or .svg.")
    ] = None,
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Compare the conditions' critical words, and name the items that stand out.

    Frequency needs --language, and surprisal --model.

    \b
    Example:
      readlab stimuli items.xlsx --factor condition --critical R4 --language en --model gpt2
    """
    from readlab.stats.power.plot import check_plot

    if output:
        check_table_output(output, file)
    if plot:
        check_plot(plot)
    words = readlab.read_words(file, **file_keys)
    words = readlab.controls(words, language=file_keys.get("language"))
    settings = {"factors": _factors(factor), "critical": critical, "rows": where or []}
    if model:
        # A fault in the design should show before the model is loaded.
        readlab.compare_stimuli(words, **settings)
        words = readlab.surprisal(words, model)
    result = readlab.compare_stimuli(words, values=value or [], **settings)
    typer.echo(_as_json(result.by_name(), {}) if as_json else str(result))
    if output:
        readlab.write_table(result.differences, output)
    if plot:
        result.plot(plot)


def _factors(options: list[str]) -> dict[str, Any]:
    """The key `factors`, from options such as type, type=long,short and type=long:a+b,short:c+d."""
    factors: dict[str, Any] = {}
    for name, _, text in (option.partition("=") for option in options):
        levels = [level.partition(":") for level in text.split(",") if level]
        if levels and all(conditions for _, _, conditions in levels):
            factors[name] = {level: conditions.split("+") for level, _, conditions in levels}
        else:
            factors[name] = ["".join(parts) for parts in levels]
    return factors


def _as_json(tables: dict[str, Any], words: dict[str, str]) -> str:
    from readlab.stats.mixed.result import records

    return json.dumps({name: records(table) for name, table in tables.items()} | words)
