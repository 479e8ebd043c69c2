"""A mixed model: its effects, how they change with k, and whether it fits."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import (
    ALPHA,
    CLEAR_T,
    at_widths,
    counted,
    listed,
    opened,
    span,
    unconverged,
    with_models,
)

_INTERCEPT = "(Intercept)"
_VERDICTS = {
    "positive": "a positive effect on",
    "negative": "a negative effect on",
    "unclear": "no clear effect on",
    "untested": "no usable test for",
}


def regression(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "regression")
    table = analysed.table
    slopes = table[table["term"] != _INTERCEPT]
    terms = analysed.settings.get("report") or list(slopes["term"].unique())
    fits = table.drop_duplicates(analysed.labels(table, "measure"))

    section.findings = [line for term in terms for line in _effects(analysed, term)]
    tests = counted(table["term"].isin(terms).sum(), "test")
    section.proviso = f"Clear means p < {ALPHA}, uncorrected for the {tests} here."
    if ahead := study.looking_ahead(analysed, terms):
        section.proviso += f" Computed with words that a reader has not reached: {listed(ahead)}."
    section.warnings = unconverged(fits)
    if warned := fits.loc[fits["converged"] & ~fits["singular"], "warnings"].count():
        section.warnings.append(f"With other warnings: {counted(warned, 'fit')}.")

    if "|" not in analysed.settings["formula"]:
        section.warnings.append(
            "The model has no random effects, so it takes all readings as independent, and its p "
            "values may be too small."
        )

    section.blocks.append(f"Formula: {analysed.settings['formula']}")
    if scaled := analysed.settings.get("standardize"):
        section.blocks.append(f"In standard deviations: {listed(scaled)}.")
    if len(slopes):
        section.blocks.append(_coefficients(analysed, slopes))
    if terms and len(analysed.widths) > 1:
        section.blocks.append(_against_width(analysed, terms))
    section.blocks += [*_tables(analysed, fits), _residuals(analysed)]
    return section


def _tables(analysed: Analysed, fits: pd.DataFrame) -> Iterator[Table]:
    labels = analysed.labels(fits, "measure")
    columns = [*labels, "term", "estimate", "se", "lower", "upper", "df", "statistic", "p"]
    every = analysed.table[[*columns, "converged"]].rename(
        columns={"statistic": analysed.statistic}
    )
    main = analysed.main_rows(every)
    caption = f"Coefficients{analysed.at_main_width}, with 95% intervals and uncorrected p."
    yield Table("coefficients", caption, main)
    if len(analysed.widths) > 1:
        yield Table("every-k", "Coefficients at every k.", every, folded=True)
    if len(warned := fits.dropna(subset="warnings")):
        yield Table("warnings", "The fits with warnings.", warned[[*labels, "warnings"]])
    facts = fits[[*labels, "n", "converged", "singular", "criterion", "dropped"]]
    yield Table("fits", "The fits, and the rows that they dropped.", facts, folded=len(fits) > 6)
    variances = analysed.details["variances"].drop(columns="corpus")
    yield Table("variances", "Variances of the random effects and residuals.", variances, True)


def _effects(analysed: Analysed, term: str) -> list[str]:
    """A sentence for each group of models that agree about the term."""
    rows = analysed.table[analysed.table["term"] == term]
    verdict = np.select(
        [~rows["converged"] | rows["p"].isna(), rows["p"] >= ALPHA, rows["estimate"] > 0],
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
            with_models(analysed.family, group),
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
            figures = f" ({analysed.statistic} = {span(own['statistic'])})"
            yield f"{phrase} {responses}{where}{figures * (verdict != 'untested')}"


def _coefficients(analysed: Analysed, slopes: pd.DataFrame) -> Figure:
    rows = analysed.main_rows(slopes).set_index("term")
    height = 0.5 + rows.index.nunique() * (0.14 + 0.06 * len(analysed.variants))
    figure = drawing.intervals_by_measure(analysed, rows, "estimate", "estimate", height)
    return Figure("coefficients", f"Estimates with 95% intervals{analysed.at_main_width}.", figure)


def _against_width(analysed: Analysed, terms: list[str]) -> Figure:
    table, measures = analysed.table, analysed.table["measure"].unique()
    height = 1.9 if len(terms) == 1 else 1.2
    figure, grid = drawing.panels(len(terms), len(measures), height, sharex=True, sharey="row")
    for (row, column), axes in np.ndenumerate(grid):
        rows = table[(table["term"] == terms[row]) & (table["measure"] == measures[column])]
        drawing.along_widths(axes, analysed.widths, analysed.by_variant(rows), "statistic")
        axes.set(title=f"{terms[row]} on {measures[column]}", ylabel=analysed.statistic)
        axes.label_outer()
    drawing.legend(figure)
    band = f"In the grey band, |{analysed.statistic}| < {CLEAR_T}."
    return Figure("against-k", f"Each effect against the beam width k. {band}", figure)


def _residuals(analysed: Analysed) -> Figure:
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
    ending = " A binomial model need follow only that one." * (analysed.statistic == "z")
    return Figure("residuals", caption + ending, figure)
