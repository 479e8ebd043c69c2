"""A mixed model: its effects, how they change with k, and whether it fits."""

from collections import defaultdict

import numpy as np
import pandas as pd

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import (
    ALPHA,
    at_widths,
    counted,
    listed,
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
    section = Section.of(analysed, "mixed model")
    binomial = analysed.settings.get("family") == "binomial"
    statistic = "z" if binomial else "t"
    table = analysed.table.rename(columns={"statistic": statistic})
    labels = analysed.labels(table, "measure")
    fits = table.drop_duplicates(labels)
    slopes = table[table["term"] != _INTERCEPT]
    terms = analysed.settings.get("report") or list(slopes["term"].unique())

    section.findings = [line for term in terms for line in _effects(analysed, term, statistic)]
    if terms:
        tests = counted(table["term"].isin(terms).sum(), "test")
        section.findings.append(f"Clear means p < {ALPHA}, uncorrected ({tests} here).")
    section.warnings = unconverged(fits)
    if warned := fits.loc[fits["converged"] & ~fits["singular"], "warnings"].count():
        section.warnings.append(f"With other warnings: {counted(warned, 'fit')}. See the fits.")

    section.blocks.append(f"Formula: {analysed.settings['formula']}")
    if scaled := analysed.settings.get("standardize"):
        section.blocks.append(f"In standard deviations: {listed(scaled)}.")
    if len(slopes):
        section.blocks.append(_coefficients(analysed, slopes))
    if terms and len(analysed.widths) > 1:
        section.blocks.append(_against_width(analysed, terms, statistic))
    columns = [*labels, "term", "estimate", "se", "lower", "upper", "df", statistic, "p"]
    coefficients = table[[*columns, "converged"]]
    facts = ["n", "converged", "singular", "criterion", "dropped", "warnings"]
    caption = f"Coefficients{analysed.at_main_width}, with 95% intervals and uncorrected p."
    main = analysed.main_rows(coefficients)
    section.blocks.append(Table("coefficients", caption, main, folded=len(main) > 24))
    if len(analysed.widths) > 1:
        section.blocks.append(Table("every-k", "Coefficients at every k.", coefficients, True))
    variances = analysed.details["variances"].drop(columns="corpus")
    troubled = bool(section.warnings)
    section.blocks += [
        Table("fits", "The fits, and the rows they dropped.", fits[labels + facts], not troubled),
        Table("variances", "Random effects.", variances, folded=True),
        _residuals(analysed, binomial),
    ]
    return section


def _effects(analysed: Analysed, term: str, statistic: str) -> list[str]:
    """A sentence for each group of models that agree about the term."""
    rows = analysed.table[analysed.table["term"] == term]
    verdict = np.select(
        [~rows["converged"] | rows["p"].isna(), rows["p"] >= ALPHA, rows["estimate"] > 0],
        ["untested", "unclear", "positive"],
        "negative",
    )
    # The left side, since an effect on 1/time has the opposite sign of one on the time.
    response = rows["formula"].str.partition("~")[0].str.strip()
    rows = rows.assign(verdict=verdict, response=response).sort_values(
        "k" if analysed.widths else "term", kind="stable"
    )
    alike = defaultdict(dict)
    for variant, own in analysed.by_variant(rows):
        if len(own):
            alike[tuple(own["response"] + own["verdict"])][variant] = own
    return [
        f"{term}{with_models(analysed.family, group)} has "
        f"{'; '.join(_clauses(pd.concat(group.values()), analysed.widths, statistic))}."
        for group in alike.values()
    ]


def _clauses(rows: pd.DataFrame, widths: list[int], statistic: str) -> list[str]:
    # Where a response has an effect at some k, "only" says that it has none at the others.
    clear = rows["verdict"].isin(["positive", "negative"]).groupby(rows["response"])
    rows = rows[(rows["verdict"] != "unclear") | ~clear.transform("any")]
    clauses = []
    for verdict, phrase in _VERDICTS.items():
        alike = defaultdict(list)
        for _, own in rows[rows["verdict"] == verdict].groupby("response", sort=False):
            alike[at_widths(set(own["k"]) if widths else [], widths)].append(own)
        for where, tables in alike.items():
            own = pd.concat(tables)
            responses = listed(own["response"].unique(), "or" if "no " in phrase else "and")
            figures = f" ({statistic} = {span(own['statistic'])})" * (verdict != "untested")
            where = where.replace("at all", "at any of the") if "no " in phrase else where
            clauses.append(f"{phrase} {responses}{where}{figures}")
    return clauses


def _coefficients(analysed: Analysed, slopes: pd.DataFrame) -> Figure:
    rows = analysed.main_rows(slopes).set_index("term")
    terms, measures = list(rows.index.unique()), rows["measure"].unique()
    height = 0.5 + len(terms) * (0.14 + 0.06 * len(analysed.variants))
    figure, grid = drawing.panels(1, len(measures), height, sharey=True)
    for axes, measure in zip(grid[0], measures, strict=True):
        groups = dict(analysed.by_variant(rows[rows["measure"] == measure]))
        drawing.intervals(axes, groups, terms, "estimate")
        axes.set(title=measure, xlabel="estimate")
    drawing.legend(figure)
    return Figure("coefficients", f"Estimates with 95% intervals{analysed.at_main_width}.", figure)


def _against_width(analysed: Analysed, terms: list[str], statistic: str) -> Figure:
    table = analysed.table.sort_values("k", kind="stable")
    measures = analysed.table["measure"].unique()
    height = 1.9 if len(terms) == 1 else 1.2
    figure, grid = drawing.panels(len(terms), len(measures), height, sharex=True, sharey="row")
    for (row, column), axes in np.ndenumerate(grid):
        rows = table[(table["term"] == terms[row]) & (table["measure"] == measures[column])]
        drawing.significance_band(axes)
        for place, (variant, own) in enumerate(analysed.by_variant(rows)):
            drawing.points(axes, own["k"], own["statistic"], own, place, label=variant)
        drawing.width_axis(axes, analysed.widths)
        axes.set(title=f"{terms[row]} on {measures[column]}", xlabel="k", ylabel=statistic)
        axes.label_outer()
    drawing.legend(figure)
    caption = f"Each effect against the beam width k. In the grey band, |{statistic}| < 1.96."
    return Figure("against-k", caption, figure)


def _residuals(analysed: Analysed, binomial: bool) -> Figure:
    rows = analysed.main_rows(analysed.details["residuals"])
    figure, ((quantiles, means, spreads),) = drawing.panels(1, 3, 1.9)
    fits = rows.groupby(
        analysed.labels(rows.drop(columns="k", errors="ignore"), "measure"), sort=False
    )
    for place, (names, own) in enumerate(fits):
        look = drawing.series(place) | {"markersize": 2, "linewidth": 0.6}
        label = ", ".join(map(str, names))
        quantiles.plot(own["normal_quantile"], own["residual_quantile"], label=label, **look)
        means.plot(own["fitted"], own["residual_mean"], **look)
        spreads.plot(own["fitted"], own["residual_sd"], **look)
    ideal = {"color": drawing.GREY, "linewidth": 0.8, "linestyle": "--"}
    quantiles.axline((0, 0), slope=1, **ideal)
    means.axhline(0, **ideal)
    spreads.axhline(1, **ideal)
    quantiles.set(xlabel="normal quantile", ylabel="residual quantile")
    means.set(xlabel="fitted value", ylabel="mean residual")
    spreads.set(xlabel="fitted value", ylabel="SD of residuals")
    drawing.legend(figure)
    caption = (
        f"Standardized residuals{analysed.at_main_width}: against the normal distribution, and in "
        "equal groups by fitted value. A model that fits follows the dashed lines"
    )
    ending = "; for a binomial model, only the middle panel's." if binomial else "."
    return Figure("residuals", caption + ending, figure)
