"""The comparison of an experiment's stimuli, in sentences and as a figure."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from readlab.report import drawing
from readlab.report.experiment.numbers import contrast_name, p_stated
from readlab.report.wording import ALPHA, fixed, listed

_PANELS_ACROSS = 3


def stimuli_sentences(differences: pd.DataFrame, outliers: pd.DataFrame) -> Iterator[str]:
    """For each value, whether the conditions differ, and which items stand out."""
    for value, rows in differences.groupby("value", sort=False):
        clear = [
            f"{contrast_name(row['contrast'])} = {fixed(row['difference'])} "
            + ("(in every item)" if pd.isna(row["t"]) else f"({p_stated(row['p'])})")
            for row in rows[rows["p"] < ALPHA].to_dict("records")
        ]
        if clear:
            yield f"{value} differs between the conditions: {listed(clear)}."
        elif rows["t"].isna().all():
            yield f"{value} is the same in all conditions."
        else:
            yield f"{value} does not clearly differ between the conditions."
        far = [
            f"item {row['item']} ({contrast_name(row['contrast'])} = {fixed(row['amount'])}, "
            f"against a median of {fixed(row['median'])})"
            for row in outliers[outliers["value"] == value].to_dict("records")
        ]
        if far:
            yield f"{value} stands out in {listed(far)}."


def stimuli_figure(items: pd.DataFrame, outliers: pd.DataFrame) -> Any:
    """A panel for each value, with a line through each item's versions, and the means in black."""
    values, conditions = items["value"].unique(), list(items["condition"].drop_duplicates())
    across = min(len(values), _PANELS_ACROSS)
    figure, grid = drawing.panels(-(-len(values) // across), across, 2.3)
    x, colour = np.arange(len(conditions)), drawing.series(1)["color"]
    for axes, value in zip(grid.flat, values, strict=False):
        cells = items[items["value"] == value].pivot_table("amount", "item", "condition")
        cells, far = cells.reindex(columns=conditions), outliers[outliers["value"] == value]
        names: dict[tuple[int, float], list[str]] = {}
        for item, amounts in cells.iterrows():
            stands_out = item in far["item"].to_numpy()
            look = {"color": colour, "zorder": 3} if stands_out else {"color": "#BBBBBB"}
            axes.plot(x, amounts, marker="o", markersize=2, linewidth=0.6, **look)
            if stands_out:
                furthest = int(np.nanargmax((amounts - cells.median()).abs()))
                names.setdefault((furthest, amounts.iloc[furthest]), []).append(str(item))
        for place, own in names.items():
            axes.annotate(", ".join(own), place, (3, 2), textcoords="offset points", color=colour)
        axes.plot(x, cells.mean(), "D", color="black", zorder=4)
        axes.set_xticks(x, conditions, rotation=30, ha="right", rotation_mode="anchor")
        axes.set(title=value, xlim=(-0.4, len(conditions) - 0.6))
    for axes in grid.flat[len(values) :]:
        axes.set_axis_off()
    return figure
