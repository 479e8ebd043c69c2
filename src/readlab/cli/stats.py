"""Commands that fit and compare models, and correlate columns."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import readlab
from readlab.cli import power
from readlab.cli.model_options import (
    Contrast,
    Family,
    Offset,
    Saved,
    Seed,
    Weights,
    Where,
    named_values,
    read_inputs,
)
from readlab.cli.options import AsJson, reads_table
from readlab.errors import ReadlabError

if TYPE_CHECKING:
    import pandas as pd

    from readlab.stats.fitting import Fit

app = typer.Typer()
app.add_typer(power.app)

Table = Annotated[Path, typer.Argument(help="CSV, Excel, R data or Parquet: a row a reading.")]
Baseline = Annotated[str, typer.Argument(help="The formula with the controls alone.")]
Models = Annotated[list[str], typer.Argument(help="Terms to add to BASELINE, or whole formulas.")]


@app.command()
@reads_table
def fit(
    table: Table,
    formula: Annotated[str, typer.Argument(help="As in lme4.")],
    ml: Annotated[bool, typer.Option("--ml", help="Maximum likelihood instead of REML.")] = False,
    family: Family = "gaussian",
    where: Where = None,
    weights: Weights = None,
    offset: Offset = None,
    contrast: Contrast = None,
    anova: Annotated[
        bool, typer.Option("--anova", help="Add a type III test of each whole term.")
    ] = False,
    means: Annotated[
        str | None, typer.Option(metavar="A:B", help="Add the marginal means of these factors.")
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'A | B'",
            help="Add the differences between A's levels, or A's slope, at each level of any B. "
            "May be repeated.",
        ),
    ] = None,
    effects: Annotated[
        bool, typer.Option("--effects", help="Add each term's effect in the measure's own unit.")
    ] = False,
    at: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=X,Y",
            help="Hold a predictor at these values for --means and --compare. May be repeated.",
        ),
    ] = None,
    bootstrap: Annotated[
        int, typer.Option(min=0, metavar="DRAWS", help="Add parametric bootstrap intervals.")
    ] = 0,
    seed: Seed = 0,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Save the coefficients, variances, correlations, random effects and fitted "
            "values as CSV files in this new or empty folder.",
        ),
    ] = None,
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Fit a mixed model, as lmerTest's lmer or lme4's glmer would.

    \b
    Example:
      readlab fit times.csv --where 'rt > 0' \\
        'log(rt) ~ length + (length | reader) + (1 | sentence_id/word_index)'
    """
    from readlab.io.files import atomic
    from readlab.stats.mixed.result import records

    if save and save.exists() and any(save.iterdir()):
        raise ReadlabError(f"The folder {save} is not empty. Choose a new one, or empty it.")
    rows, contrasts = read_inputs(table, contrast, file_keys)
    held = {name: values.split(",") for name, values in named_values(at, "--at length=3,9")}
    if held and not (means or compare):
        raise ReadlabError("--at is for --means and --compare. Add one of them.")
    result = readlab.fit(
        rows,
        formula,
        ml=ml,
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
        offset=offset,
    )
    report, text = result.to_dict(), result.summary()
    tables = result.tables() if save else {}
    added = {}
    if anova:
        method = "F, with Satterthwaite's df" if family == "gaussian" else "Wald's chi-square"
        added["anova"] = f"Type III tests ({method})", result.anova()
    if means:
        added["means"] = "Marginal means", result.means(means, at=held)
    if compare:
        added["comparisons"] = "Comparisons", _comparisons(result, compare, held)
    if effects:
        added["effects"] = "Effects", result.effects()
    for name, (title, found) in added.items():
        tables[name], report[name] = found, records(found)
        text += f"\n\n{title}:\n{_as_text(found)}"
    if anova:
        report["anova"] = {row.pop("term"): row for row in report["anova"]}
    if bootstrap:
        drawn = readlab.parametric_bootstrap(result, draws=bootstrap, seed=seed)
        tables["bootstrap"] = drawn.intervals
        report["bootstrap"] = {"intervals": records(drawn.intervals), "failed": drawn.failed}
        text += f"\n\nParametric bootstrap, 95% intervals from {len(drawn.draws)} draws:\n"
        text += _as_text(drawn.intervals)
    if save:
        with atomic(save.resolve()) as folder:
            for name, saved in tables.items():
                readlab.write_table(saved, folder / f"{name}.csv")
    typer.echo(json.dumps(report, allow_nan=False) if as_json else text)


@app.command()
@reads_table
def lrt(
    table: Table,
    baseline: Baseline,
    models: Models,
    family: Family = "gaussian",
    where: Where = None,
    weights: Weights = None,
    contrast: Contrast = None,
    bootstrap: Annotated[
        int, typer.Option(min=0, metavar="DRAWS", help="Take p from a parametric bootstrap.")
    ] = 0,
    seed: Seed = 0,
    output: Saved = None,
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Test predictors by likelihood ratio, with every model fitted by ML to the same rows.

    \b
    Example:
      readlab lrt times.csv 'log(rt) ~ length + (1 | reader) + (1 | sentence_id/word_index)' \\
        'surprisal + (0 + surprisal | reader)'
    """
    rows, contrasts = read_inputs(table, contrast, file_keys, output)
    result = readlab.likelihood_ratio_test(
        rows,
        baseline,
        models,
        draws=bootstrap,
        seed=seed,
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
    )
    _report(result, output, as_json)


@app.command()
@reads_table
def gain(
    table: Table,
    baseline: Baseline,
    models: Models,
    by: Annotated[
        str | None,
        typer.Option(
            help="The column whose levels are held out. By default sentences, or the items, texts "
            "or readers that share a predictor."
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="The number of folds. By default 10.")
    ] = None,
    family: Family = "gaussian",
    where: Where = None,
    weights: Weights = None,
    contrast: Contrast = None,
    seed: Seed = 0,
    output: Saved = None,
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Rank predictors by the log-likelihood that they gain on held-out rows, in nats per row.

    \b
    Example:
      readlab gain times.csv 'log(rt) ~ length + (1 | reader) + (1 | sentence_id/word_index)' \\
        surprisal saliency
    """
    rows, contrasts = read_inputs(table, contrast, file_keys, output)
    result = readlab.held_out_gain(
        rows,
        baseline,
        models,
        by=by,
        folds=folds,
        seed=seed,
        family=family,
        contrasts=contrasts,
        where=where,
        weights=weights,
    )
    _report(result.sort_values("gain", ascending=False, kind="stable"), output, as_json)


@app.command()
@reads_table
def correlate(
    table: Annotated[Path, typer.Argument(help="A table with sentence_id, and a row per word.")],
    x: Annotated[str, typer.Argument(help="A column of numbers.")],
    y: Annotated[str, typer.Argument(help="Another.")],
    control: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Partial this out. May be repeated.")
    ] = None,
    method: Annotated[str, typer.Option(help="spearman, kendall or kl.")] = "spearman",
    as_json: AsJson = False,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Correlate two columns within each sentence, and average.

    \b
    Example:
      readlab correlate scores.csv saliency attention
    """
    rows = readlab.read_table(table, **file_keys)
    result = readlab.correlate(rows, x, y, controls=control or [], method=method)
    if as_json:
        typer.echo(json.dumps(result.to_dict()))
    else:
        typer.echo(
            f"{method}: mean {result.mean:.3f}, 95% interval {result.lower:.3f} to "
            f"{result.upper:.3f}, SD {result.sd:.3f}; shuffled {result.permutation:.3f}\n"
            f"{result.n} sentences; undefined in {result.undefined} more"
        )


def _comparisons(result: "Fit", asked: list[str], at: dict[str, list[str]]) -> "pd.DataFrame":
    """One table for all, with the factors after any bar first. Each is corrected on its own."""
    import pandas as pd

    tables = [result.compare(what, at=at).assign(comparison=what) for what in asked]
    first = ["comparison", *(name for t in tables for name in t.loc[:, :"contrast"].columns[:-1])]
    table = pd.concat(tables, ignore_index=True)
    return table[list(dict.fromkeys([*first, *table]))]


def _report(result: "pd.DataFrame", output: Path | None, as_json: bool) -> None:
    from readlab.stats.mixed.result import records

    if output:
        readlab.write_table(result, output)
    models = [
        row | {"missing_terms": [*filter(None, row["missing_terms"].split(" + "))]}
        for row in records(result)
    ]
    notes = list(dict.fromkeys(filter(None, result["warning"])))
    report = {"models": models, "dropped": result.attrs["dropped"], "notes": notes}
    text = "\n\n".join([_as_text(result.drop(columns=["missing_terms", "warning"])), *notes])
    typer.echo(json.dumps(report, allow_nan=False) if as_json else text)


def _as_text(table: "pd.DataFrame") -> str:
    return table.to_string(index=False, float_format="{:.4g}".format, na_rep="")
