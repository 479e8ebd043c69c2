"""One claim under every choice of predictor, beam width, measure and model."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, counted, listed, unconverged, with_models


def robustness(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "robustness")
    settings, support = analysed.settings, analysed.details["support"].drop(columns="corpus")
    alpha = settings.get("alpha", ALPHA)
    claim = f"{settings['term']} has a {settings.get('expected', 'positive')} effect"
    for variant, rows in analysed.by_variant(support).items():
        total = rows.iloc[0]
        section.findings.append(
            f"That {claim}{with_models(analysed.family, [variant])} is supported by "
            f"{total['supporting_uncorrected']} of {counted(total['fits'], 'fit')} at an "
            f"uncorrected p < {alpha}, by {total['supporting_fdr']} with the false discovery rate "
            f"controlled, and by {total['supporting_holm']} after Holm's correction. The opposite "
            f"is supported by {total['opposing_uncorrected']}, {total['opposing_fdr']} and "
            f"{total['opposing_holm']}."
        )
        never = rows[rows["supporting_uncorrected"] == 0].groupby("factor", sort=False)["level"]
        if total["supporting_uncorrected"] and len(never):
            places = ", nor where ".join(
                f"{factor} is {listed(levels, 'or')}" for factor, levels in never
            )
            section.findings.append(f"No fit supports it where {places}.")
    section.proviso = "The fits share their data, so they do not replicate each other."
    section.warnings = unconverged(analysed.table)
    section.blocks = [
        *(f"{name}: {formula}" for name, formula in settings["formulas"].items()),
        _grid(analysed, alpha),
        Table("support", "The number of fits for and against, by each choice.", support),
        Table("fits", "Every fit.", analysed.table.drop(columns="corpus"), folded=True),
    ]
    return section


def _grid(analysed: Analysed, alpha: float) -> Figure:
    table = analysed.table
    names = (
        table[analysed.family] + ": " + table["variant"] if analysed.variants else table["variant"]
    )
    marks = np.select(
        [~table["converged"], table["p_holm"] < alpha, table["p"] < alpha], ["x", "o", "."], ""
    )
    usable = table["statistic"].where(table["converged"])
    # A variant that does not depend on k is fitted once, and has a column of its own.
    widths = table["k"].fillna(0) if analysed.widths else 0
    table = table.assign(name=names, mark=marks, usable=usable, k=widths)
    models, measures = table["model"].unique(), table["measure"].unique()
    height = 0.4 + 0.17 * names.nunique()
    figure, grid = drawing.panels(len(models), len(measures), height, sharex=True, sharey=True)
    reach = np.nanmax([3, usable.abs().max()])
    for (row, column), axes in np.ndenumerate(grid):
        cells = table[(table["model"] == models[row]) & (table["measure"] == measures[column])]
        mesh = _cells(axes, cells, reach)
        axes.set(title=f"{measures[column]}, {models[row]}", xlabel="k")
        axes.label_outer()
    statistic = analysed.statistic
    figure.colorbar(mesh, ax=grid, label=statistic, aspect=8 * height * len(models))
    caption = (
        f"The {statistic} of {analysed.settings['term']} in every fit: red is positive, and blue "
        f"negative. A small dot marks an uncorrected p < {alpha}, a large one that p after Holm's "
        "correction, and a cross a fit that did not converge. Grey has no value."
    )
    return Figure("grid", caption, figure)


def _cells(axes: Axes, cells: pd.DataFrame, reach: float) -> QuadMesh:
    (y, names), (x, widths) = pd.factorize(cells["name"]), pd.factorize(cells["k"], sort=True)
    values = np.full((len(names), len(widths)), np.nan)
    values[y, x] = cells["usable"]
    mesh = axes.pcolormesh(
        values, cmap="RdBu_r", vmin=-reach, vmax=reach, edgecolor="white", lw=0.3
    )
    for mark, size in {"x": 4, "o": 5, ".": 4.5}.items():
        at = (cells["mark"] == mark).to_numpy()
        edge = "black" if mark == "x" else "white"
        axes.plot(x[at] + 0.5, y[at] + 0.5, mark, color="black", ms=size, mec=edge, mew=0.5)
    axes.set_xticks(np.arange(len(widths)) + 0.5, [str(k or "any") for k in widths], fontsize=7)
    axes.set_yticks(np.arange(len(names)) + 0.5, list(names), fontsize=7)
    axes.set(ylim=(len(names), 0), facecolor="#CCCCCC")
    return mesh
