"""Sentences, tables and figures for any analysis whose table holds a model's coefficients.

Such a table has a row for each measure and term, with the columns of `Fit.coefficients`, and with
`formula`, `converged` and `calibrated`. Beside a fit that is not calibrated, the same columns of a
calibrated one may stand, under names that start with `calibrated_`.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from readlab.report import drawing
from readlab.report.blocks import Figure, Table
from readlab.report.study import Analysed
from readlab.report.wording import (
    ALPHA,
    CLEAR_T,
    at_widths,
    listed,
    opened,
    span,
    statistic_name,
    with_models,
)

BESIDE = "calibrated_"
_VERDICTS = {
    "positive": "a positive effect on",
    "negative": "a negative effect on",
    "unclear": "no clear effect on",
    "untested": "no usable test for",
}


def trusted(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a calibrated model's figures in the place of each uncalibrated one's, whose
    statistic becomes `as_written`. Where there are none, the row stays not `calibrated`."""
    if f"{BESIDE}statistic" not in table:
        return table.assign(as_written=np.nan)
    replaced = table[f"{BESIDE}statistic"].notna()
    columns = {
        name: table[name].mask(replaced, table[BESIDE + name]).astype(table[name].dtype)
        for name in table.columns
        if BESIDE + name in table
    }
    as_written = table["statistic"].where(replaced)
    return table.assign(**columns, calibrated=table["calibrated"] | replaced, as_written=as_written)


def effect_sentences(analysed: Analysed, term: str) -> list[str]:
    """A sentence for each group of models that agree about the term. Only a fit that is
    calibrated and has converged supports a claim."""
    rows = trusted(analysed.table[analysed.table["term"] == term])
    usable = rows["converged"] & rows["calibrated"] & rows["p"].notna()
    verdict = np.select(
        [~usable, rows["p"] >= ALPHA, rows["estimate"] > 0],
        ["untested", "unclear", "positive"],
        "negative",
    )
    # The left side, since an effect on 1/time has the opposite sign of one on the time.
    response = rows["formula"].str.partition("~")[0].str.strip()
    rows = rows.assign(verdict=verdict, response=response)
    alike: dict[tuple, dict[str, pd.DataFrame]] = defaultdict(dict)
    for variant, own in analysed.by_variant(rows).items():
        if len(own):
            outcomes = own.filter(["k", "response", "verdict"]).itertuples(index=False)
            alike[tuple(outcomes)][variant] = own
    return [
        opened(
            with_models(group),
            f"{term} has {'; '.join(_clauses(analysed, pd.concat(group.values())))}.",
        )
        for group in alike.values()
    ]


def _clauses(analysed: Analysed, rows: pd.DataFrame) -> Iterator[str]:
    # Where a response has an effect at some k, "only" says that it has none at the others.
    clear = rows["verdict"].isin(["positive", "negative"]).groupby(rows["response"])
    rows = rows[(rows["verdict"] != "unclear") | ~clear.transform("any")]
    for verdict, phrase in _VERDICTS.items():
        alike = defaultdict(list)
        for _, own in rows[rows["verdict"] == verdict].groupby("response", sort=False):
            alike[at_widths(set(own.get("k", [])), analysed.widths)].append(own)
        denied = phrase.startswith("no ")
        for where, tables in alike.items():
            own = pd.concat(tables)
            responses = listed(own["response"].unique(), "or" if denied else "and")
            if denied:
                where = where.replace("at all", "at any of the").replace("only ", "")
            yield f"{phrase} {responses}{where}{_figures(own) * (verdict != 'untested')}"


def _figures(rows: pd.DataFrame) -> str:
    figures = f"{statistic_name(rows)} = {span(rows['statistic'])}"
    if rows["as_written"].isna().all():
        return f" ({figures})"
    return f" (calibrated {figures}; with the formula as written, {span(rows['as_written'])})"


def coefficient_figure(analysed: Analysed, slopes: pd.DataFrame) -> Figure:
    rows = trusted(analysed.main_rows(slopes)).set_index("term")
    height = 0.5 + rows.index.nunique() * (0.14 + 0.06 * len(analysed.variants))
    figure = drawing.intervals_by_measure(analysed, rows, "estimate", "estimate", height)
    caption = f"Estimates with 95% intervals{analysed.at_main_width}."
    if rows["as_written"].notna().any():
        caption += " They are the calibrated model's."
    if not rows["calibrated"].all():
        caption += " The model is not calibrated, so the intervals are too narrow."
    return Figure("coefficients", caption, figure)


def width_figure(analysed: Analysed, terms: list[str]) -> Figure:
    table, measures = analysed.table, analysed.table["measure"].unique()
    t = statistic_name(table)
    height = 1.9 if len(terms) == 1 else 1.2
    figure, grid = drawing.panels(len(terms), len(measures), height, sharex=True, sharey="row")
    for (row, column), axes in np.ndenumerate(grid):
        rows = table[(table["term"] == terms[row]) & (table["measure"] == measures[column])]
        drawing.along_widths(axes, analysed.widths, analysed.by_variant(rows), "statistic")
        axes.set(title=f"{terms[row]} on {measures[column]}", ylabel=t)
        axes.label_outer()
    drawing.legend(figure)
    band = f"In the grey band, |{t}| < {CLEAR_T}."
    if f"{BESIDE}statistic" in table:
        band += " A solid line is the formula as written, and a dashed one the calibrated model."
    return Figure("against-k", f"Each effect against the beam width k. {band}", figure)


def residual_figure(analysed: Analysed) -> Figure:
    rows = analysed.main_rows(analysed.details["residuals"]).drop(columns="k", errors="ignore")
    figure, ((quantiles, means, spreads),) = drawing.panels(1, 3, 1.9)
    for place, (names, own) in enumerate(
        rows.groupby(analysed.labels(rows, "measure"), sort=False)
    ):
        look = drawing.series(place) | {"markersize": 2, "linestyle": ""}
        label = ", ".join(map(str, names))
        quantiles.plot(own["normal_quantile"], own["residual_quantile"], label=label, **look)
        means.plot(own["fitted"], own["residual_mean"], **look)
        spreads.plot(own["fitted"], own["residual_sd"], **look)
    ideal = {"color": drawing.GREY, "linewidth": 0.8, "linestyle": "--"}
    quantiles.axline((0, 0), slope=1, **ideal)
    quantiles.set(xlabel="normal quantile", ylabel="residual quantile")
    for axes, level, label in [(means, 0, "mean residual"), (spreads, 1, "SD of residuals")]:
        axes.axhline(level, **ideal)
        # Without a least range, noise would fill the panel.
        low, high = axes.get_ylim()
        limits = (min(low, level - 0.5), max(high, level + 0.5))
        axes.set(xlabel="fitted value", ylabel=label, ylim=limits)
    drawing.legend(figure)
    caption = (
        f"Standardized residuals{analysed.at_main_width}: against the normal distribution, and in "
        "equal groups by fitted value. A model that fits follows the dashed lines, though random "
        "effects for small groups tilt the middle panel."
    )
    ending = " A binomial model need follow only that one." * (
        "z" in statistic_name(analysed.table)
    )
    return Figure("residuals", caption + ending, figure)


def coefficient_tables(analysed: Analysed) -> Iterator[Table]:
    """The coefficients at the main beam width and, folded, at every one."""
    table, t = analysed.table, statistic_name(analysed.table)
    beside = {f"{BESIDE}statistic": f"calibrated {t}", f"{BESIDE}p": "calibrated p"}
    # The tests come before the intervals, so that a narrow page still shows both.
    columns = [*analysed.labels(table, "measure"), "term", "estimate", "se", "statistic", "p"]
    columns += [*beside, "lower", "upper", "df", "converged"]
    columns += ["calibrated"] * (not table["calibrated"].all())
    every = table.filter(columns).rename(columns={"statistic": t} | beside)
    caption = f"Coefficients{analysed.at_main_width}, with 95% intervals and uncorrected p."
    yield Table("coefficients", caption, analysed.main_rows(every))
    if len(analysed.widths) > 1:
        yield Table("every-k", "Coefficients at every k.", every, folded=True)
