"""An experiment's means by region and condition, and those of whole trials by condition."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from readlab.experiment.tables import Tables
from readlab.report import drawing
from readlab.report.blocks import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DASHES = ["-", "--", ":", "-."]
_PANEL = 2.2  # The height of a measure's panel, in inches.
_LINE = 0.125  # The height of a line of the example, in inches.
_LETTERS = 112  # About as many fit across the example.


def figures(tables: Tables) -> list[Figure]:
    """Draw them within `drawing.style`."""
    observed, looks = tables.observed, _looks(tables)
    intervals = f"{intervals_in_words(tables.design)}."
    found = []
    if len(of_regions := observed[observed["offset"].notna()]):
        caption = f"By region and condition. {intervals} The tested regions are shaded."
        found.append(Figure("regions", caption, _by_region(tables, of_regions, looks)))
    if len(of_trials := observed[observed["offset"].isna()]):
        caption = f"By condition. {intervals}"
        found.append(Figure("conditions", caption, _by_condition(tables, of_trials, looks)))
    return found


def intervals_in_words(design: pd.DataFrame) -> str:
    is_within = (design["readers"] == "within").any()
    kind = "within-reader intervals (Cousineau, 2005; Morey, 2008)" if is_within else "intervals"
    return f"Means of the readers' means, with 95% {kind}"


def _looks(tables: Tables) -> dict[str, dict[str, Any]]:
    """The first factor has the colours, and the others the dashes. Both show in the markers too,
    so that the figure can be printed in grey."""
    conditions = list(tables.cells["condition"])
    inner = len(conditions) // tables.design["count"].iloc[0]
    looks = {}
    for place, condition in enumerate(conditions):
        first, rest = divmod(place, inner)
        look = drawing.series(first) | {"linestyle": _DASHES[rest % len(_DASHES)]}
        fill = {"markerfacecolor": "white"} if rest == 1 else {"fillstyle": "left"}
        looks[condition] = look | (fill if rest else {})
    return looks


def _axis_label(tables: Tables, measure: str) -> str:
    unit = tables.models.loc[tables.models["measure"] == measure, "unit"].iloc[0]
    return f"{measure} ({unit})" if unit else measure


def _by_region(tables: Tables, observed: pd.DataFrame, looks: dict[str, dict[str, Any]]) -> Any:
    from matplotlib.figure import Figure

    measures, offsets = observed["measure"].unique(), np.sort(observed["offset"].unique())
    lines = _example_lines(tables.example, int(np.ptp(offsets)) + 1)
    below = [_LINE * sum(map(_height, lines.values()))] if lines else []
    heights = [_PANEL] * len(measures) + below
    width = drawing.WIDTH if len(offsets) > 3 else 0.7 * drawing.WIDTH
    figure = Figure((width, sum(heights) + 0.9), layout="constrained")
    grid = figure.subplots(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    for axes, measure in zip(grid, measures, strict=False):
        rows = observed[observed["measure"] == measure]
        tested = rows.loc[rows["region"].isin(tables.models["region"]), "offset"]
        axes.axvspan(tested.min() - 0.5, tested.max() + 0.5, color="#F3F3F3", linewidth=0)
        axes.axvspan(-0.5, 0.5, color="#E4E4E4", linewidth=0)
        for place, (condition, look) in enumerate(looks.items()):
            if len(own := rows[rows["condition"] == condition]):
                own = own.set_index("offset").reindex(offsets)
                x = offsets + min(0.08, 0.5 / len(looks)) * (place - (len(looks) - 1) / 2)
                axes.vlines(x, own["lower"], own["upper"], look["color"], linewidth=0.8)
                axes.plot(x, own["mean"], label=condition, **look)
        axes.set_xticks(offsets, [_tick(observed, offset, len(offsets)) for offset in offsets])
        axes.set_ylabel(_axis_label(tables, measure))
    for axes in grid:
        axes.set_xlim(offsets[0] - 0.5, offsets[-1] + 0.5)
    if lines:
        _draw_example(grid[-1], lines, looks)
    else:
        grid[-1].set_xlabel("region")
    drawing.legend(figure)
    return figure


def _tick(observed: pd.DataFrame, offset: float, count: int) -> str:
    label = observed.loc[observed["offset"] == offset, "label"].iloc[0]
    place = f"{offset:+.0f}".replace("-", "−") if offset else "critical"
    is_named = label and label != place
    return f"{place}\n{textwrap.fill(label, _LETTERS * 7 // 8 // count)}" if is_named else place


def _example_lines(example: pd.DataFrame, regions: int) -> dict[str, dict[float, str]]:
    """Each condition's texts by offset, wrapped. If all have the same, it is shown once."""
    width = _LETTERS // max(regions, 5)
    lines: dict[str, dict[float, str]] = {}
    for condition, rows in example.groupby("condition", sort=False, observed=True):
        wrapped = (
            textwrap.fill(text, width, max_lines=4, placeholder="…", break_long_words=False)
            for text in rows["text"]
        )
        lines[str(condition)] = dict(zip(rows["offset"], wrapped, strict=True))
    first = dict(list(lines.items())[:1])
    return first if all(texts in first.values() for texts in lines.values()) else lines


def _height(texts: dict[float, str]) -> float:
    return 1.3 + max(text.count("\n") for text in texts.values())


def _draw_example(
    axes: Axes, lines: dict[str, dict[float, str]], looks: dict[str, dict[str, Any]]
) -> None:
    """A row for each version of the item, after its condition's marker."""
    top = 0.0
    for condition, texts in lines.items():
        middle = top + _height(texts) / 2
        look: dict[str, Any] = looks[condition] | {"linestyle": ""}
        if len(lines) > 1:
            axes.plot(-0.02, middle, transform=axes.get_yaxis_transform(), clip_on=False, **look)
        for offset, text in texts.items():
            axes.text(offset, middle, text, ha="center", va="center", size=7, in_layout=False)
        top += _height(texts)
    axes.set_ylim(top, 0)
    axes.set_axis_off()


def _by_condition(tables: Tables, observed: pd.DataFrame, looks: dict[str, dict[str, Any]]) -> Any:
    measures = observed["measure"].unique()
    figure, grid = drawing.panels(1, len(measures), 0.5 + 0.25 * len(looks), sharey=True)
    for axes, measure in zip(grid[0], measures, strict=True):
        for row in observed[observed["measure"] == measure].to_dict("records"):
            y, look = list(looks).index(row["condition"]), looks[row["condition"]]
            axes.hlines(y, row["lower"], row["upper"], look["color"])
            axes.plot(row["mean"], y, **look)
        axes.set_yticks(range(len(looks)), list(looks))
        axes.set(ylim=(len(looks) - 0.5, -0.5), xlabel=_axis_label(tables, measure))
        axes.locator_params(axis="x", nbins=5)
    return figure
