"""Commands that fit and compare models, and correlate columns."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import readlab
from readlab.cli.options import AsJson, reads_table
from readlab.cli.outputs import check_table_output
from readlab.errors import ReadlabError

if TYPE_CHECKING:
    import pandas as pd

    from readlab.stats.fitting import Fit

app = typer.Typer()

Table = Annotated[Path, typer.Argument(help="CSV, Excel, R data or Parquet: a row a reading.")]
Baseline = Annotated[str, typer.Argument(help="The formula with the controls alone.")]
Models = Annotated[list[str], typer.Argument(help="Terms to add to BASELINE, or whole formulas.")]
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
    rows, contrasts = _read(table, contrast, file_keys)
    held = {name: values.split(",") for name, values in _pairs(at, "--at length=3,9")}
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
    rows, contrasts = _read(table, contrast, file_keys, output)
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
    rows, contrasts = _read(table, contrast, file_keys, output)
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
    for group, counts in _pairs(size, "--size reader=40"):
        if not all(count.strip().isdecimal() for count in counts.split(",")):
            raise ReadlabError(f"The sizes of {group} must be whole numbers, unlike {counts!r}.")
        sizes.setdefault(group, []).extend(map(int, counts.split(",")))
    if plot:
        check_plot(plot)
    rows, contrasts = _read(table, contrast, file_keys, output)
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


def _pairs(settings: list[str] | None, example: str) -> list[tuple[str, str]]:
    """Each NAME=VALUE of a repeated option."""
    pairs = [setting.rpartition("=")[::2] for setting in settings or []]
    for name, value in pairs:
        if not name:
            raise ReadlabError(f"Write a name, = and a value, as in {example}, not {value!r}.")
    return pairs


def _comparisons(result: "Fit", asked: list[str], at: dict[str, list[str]]) -> "pd.DataFrame":
    """One table for all, with the factors after any bar first. Each is corrected on its own."""
    import pandas as pd

    tables = [result.compare(what, at=at).assign(comparison=what) for what in asked]
    first = ["comparison", *(name for t in tables for name in t.loc[:, :"contrast"].columns[:-1])]  # type: ignore[misc]
    table = pd.concat(tables, ignore_index=True)
    return table[list(dict.fromkeys([*first, *table]))]


def _read(
    table: Path,
    contrast: list[str] | None,
    file_keys: dict[str, Any],
    output: Path | None = None,
) -> tuple["pd.DataFrame", dict[str, Any]]:
    """The table and each factor's contrasts, if `output` would replace none of their files."""
    contrasts: dict[str, Any] = {}
    files = [table]
    for factor, coding in _pairs(contrast, "--contrast cond=sum"):
        contrasts[factor] = coding
        if Path(coding).suffix and not coding.startswith("contr."):
            files.append(Path(coding))
            weights = readlab.read_table(coding, encoding=file_keys.get("encoding"))
            contrasts[factor] = weights.set_index(weights.columns[0])
    if output:
        check_table_output(output, *files)
    return readlab.read_table(table, **file_keys), contrasts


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
