"""Listings, means, correlations over words, and paired tests."""

import textwrap

import numpy as np

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, at_widths, opened, span, with_models

_MOST_LEVELS = 30


def listing(analysed: Analysed, study: Study) -> Section:
    """Also serves any kind of analysis that has no section of its own."""
    section = Section.of(analysed, analysed.settings["kind"].replace("_", " "))
    section.blocks += _tables(analysed, "The chosen rows")
    return section


def word_correlations(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "correlations over words")
    section.blocks += _tables(analysed, "Pearson's r over n words")
    return section


def paired_test(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "paired tests")
    factor, (first, second) = analysed.settings["factor"], analysed.settings["levels"]
    for variant, own in analysed.by_variant(analysed.table).items():
        for value, rows in own.groupby("value", sort=False):
            clear = rows[rows["p"] < ALPHA]
            sides = {"higher": clear[clear["t"] > 0], "lower": clear[clear["t"] < 0]}
            clauses = [
                f"{side}{at_widths(list(tests.get('k', [])), analysed.widths)} "
                f"(t = {span(tests['t'])})"
                for side, tests in sides.items()
                if len(tests)
            ]
            verdict = " and ".join(clauses) or "not clearly different"
            sentence = f"{value}, where {factor} is {first} rather than {second}, is {verdict}."
            section.findings.append(opened(with_models(analysed.family, [variant]), sentence))
    by = analysed.settings["by"]
    section.proviso = f"These are t tests, paired by {by}, at an uncorrected p < {ALPHA}."
    section.blocks += _tables(analysed, "Differences with 95% intervals and uncorrected p")
    return section


def log_means(analysed: Analysed, study: Study) -> Section:
    measure, by = analysed.settings["measure"], analysed.settings["by"]
    section = Section.of(analysed, f"log {measure} by {by}")
    rows = analysed.main_rows(analysed.table)
    levels = list(rows[by].unique())
    if 0 < len(levels) <= _MOST_LEVELS:
        figure, ((axes,),) = drawing.panels(1, 1, 2.2)
        for place, (variant, own) in enumerate(analysed.by_variant(rows).items()):
            x = own[by].map(levels.index) + 0.08 * place
            margin = 1.96 * own["sd"] / np.sqrt(own["n"])
            axes.vlines(
                x, own["mean"] - margin, own["mean"] + margin, drawing.series(place)["color"]
            )
            drawing.points(axes, x, own["mean"], own, place, label=variant, linestyle="")
        labels = [textwrap.fill(str(level), 18, break_long_words=False) for level in levels]
        axes.set_xticks(range(len(levels)), labels, rotation=90 * (len(levels) > 5))
        axes.set(xlim=(-0.5, len(levels) - 0.5), xlabel=by, ylabel=f"mean log {measure}")
        drawing.legend(figure)
        caption = (
            f"Mean log {measure}{analysed.at_main_width}, with 1.96 standard errors. These take "
            "the readings as independent, so they are no test."
        )
        section.blocks.append(Figure("means", caption, figure))
    section.blocks += _tables(analysed, f"The mean and SD of log {measure} over n readings")
    return section


def _tables(analysed: Analysed, caption: str) -> list[Table]:
    table = analysed.table.drop(columns="corpus")
    main = analysed.main_rows(table)
    tables = [Table("table", f"{caption}{analysed.at_main_width}.", main)]
    if len(analysed.widths) > 1:
        tables.append(Table("every-k", f"{caption}, at every k.", table, folded=True))
    return tables
