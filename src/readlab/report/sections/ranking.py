"""Predictors ranked by what each adds to the controls."""

from collections import defaultdict

import pandas as pd

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import (
    ALPHA,
    at_widths,
    counted,
    listed,
    number,
    unconverged,
    with_models,
)

_COLUMNS = ["rank", "predictor", "looks_ahead", "gain", "lower", "upper", "p", "p_holm", "p_fdr"]


def ranking(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "ranking of predictors")
    table = analysed.table
    marked = table.assign(
        name=table["predictor"] + table["looks_ahead"].map({True: "†", False: ""})
    )
    for variant, own in analysed.by_variant(marked).items():
        for measure, rows in own.groupby("measure", sort=False):
            subject = f"held-out {measure}{with_models(analysed.family, [variant])}"
            section.findings.append(_gains(analysed, rows, subject))
    ahead = " † sees later words, which a reader has not reached." * bool(
        table["looks_ahead"].any()
    )
    section.proviso = (
        f"Gains are in nats per reading. Clear means a one-sided p < {ALPHA}, Holm-corrected over "
        f"the predictors of one ranking. The gains are not tested against each other.{ahead}"
    )
    section.warnings = unconverged(table, "comparison")
    columns = [*analysed.labels(table, "measure"), *_COLUMNS, "n", "converged", "singular"]
    dropped = table[[*analysed.labels(table, "measure"), "n", "dropped"]].drop_duplicates()
    lags = analysed.settings.get("spillover")
    spillover = f", with its values on the previous {counted(lags, 'word')}," if lags else ""
    section.blocks = [
        f"Each predictor{spillover} is added in turn to: {analysed.settings['formula']}",
        _figure(analysed, analysed.main_rows(marked), ahead),
        Table("gains", "Gains in held-out log-likelihood.", table[columns]),
        Table("rows", "The rows that were fitted and dropped.", dropped, folded=True),
    ]
    return section


def _gains(analysed: Analysed, rows: pd.DataFrame, subject: str) -> str:
    helps = rows["converged"] & (rows["p_holm"] < ALPHA) & (rows["gain"] > 0)
    clear, unclear = [], defaultdict(list)
    for best in analysed.main_rows(rows).to_dict("records"):
        own = rows["name"] == best["name"]
        if (own & helps).any():
            widths = rows.loc[own & helps, "k"].tolist() if analysed.widths else []
            gains = rows.loc[own & helps, "gain"].agg(["min", "max"]).map(number).unique()
            where = at_widths(widths, analysed.widths) * (len(analysed.widths) > 1)
            clear.append(f"{best['name']} (gain {' to '.join(gains)}){where}")
        else:
            tested = rows.loc[own, "converged"].any()
            unclear["No clear gain" if tested else "No usable test"].append(best["name"])
    opening = f"Beyond the controls, {subject} is predicted clearly better with"
    sentences = [f"{opening} {listed(clear) if clear else 'none of the predictors'}."]
    return " ".join(sentences + [f"{why}: {listed(names)}." for why, names in unclear.items()])


def _figure(analysed: Analysed, rows: pd.DataFrame, ahead: str) -> Figure:
    rows = rows.set_index("name")
    height = 0.4 + 0.24 * rows.index.nunique()
    figure = drawing.intervals_by_measure(analysed, rows, "gain", "gain, nats per reading", height)
    caption = f"Gains over the controls, with uncorrected 95% intervals{analysed.at_main_width}."
    return Figure("gains", caption + ahead, figure)
