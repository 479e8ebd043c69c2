"""The look of all figures, the kinds of plot that they share, and their files.

Every analysis imports this, so matplotlib is imported only when something is drawn.
"""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.report.study import Analysed
from readlab.report.wording import CLEAR_T

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DEVANAGARI = Path(__file__).parent / "fonts/NotoSansDevanagari-Regular.ttf"
WIDTH = 7.0  # inches: both columns of a journal's page
GREY = "#777777"
# Okabe and Ito's colours, which colour-blind readers tell apart. Each has a marker of its own too.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "os^DvP"
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    # A fixed place spares matplotlib a search at every drawing.
    "axes.titley": 1.0,
    "axes.ymargin": 0.08,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    # A dollar sign in a word is a dollar sign.
    "text.parse_math": False,
    "pdf.fonttype": 42,
    # Outlines keep the shaping of a script on a machine without its font.
    "svg.fonttype": "path",
    "svg.hashsalt": "readlab",
}


@contextmanager
def style(fonts: Sequence[Path] = ()) -> Iterator[None]:
    """Draw and save within this, whatever the user's own matplotlib settings."""
    import matplotlib.style
    from matplotlib.font_manager import fontManager, get_font

    families = ["DejaVu Sans"]
    for path in [DEVANAGARI, *fonts]:
        try:
            fontManager.addfont(path)
        except (RuntimeError, NotImplementedError) as error:
            raise ReadlabError(f"{path} is no font that can be drawn with: {error}") from error
        families.append(get_font(path).family_name)
    with matplotlib.style.context(["default", _STYLE | {"font.family": families}]):
        yield


def series(place: int) -> dict[str, Any]:
    return {"color": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}


def panels(rows: int, columns: int, height: float, **shared: Any) -> tuple[Figure, np.ndarray]:
    """A figure, and its grid of axes. `height` is that of a row, in inches."""
    from matplotlib.figure import Figure

    width = WIDTH if columns > 1 else 0.7 * WIDTH
    figure = Figure((max(width, 1.7 * columns), 0.5 + rows * height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def legend(figure: Figure) -> None:
    """One legend for all panels."""
    entries = {
        str(line.get_label()): line
        for axes in figure.axes
        for line in axes.lines
        if line.get_label() and not str(line.get_label()).startswith("_child")
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=4)


def intervals(axes: Axes, groups: dict[str, pd.DataFrame], names: list[str], x: str) -> None:
    """A forest plot, with a row for each of `names`. The tables are indexed by those, and have `x`,
    `lower`, `upper` and perhaps `converged`, without which a point is left hollow."""
    axes.axvline(0, color=GREY, linewidth=0.6)
    for place, (label, table) in enumerate(groups.items()):
        y = pd.Index(names).get_indexer(table.index) + 0.7 * ((place + 0.5) / len(groups) - 0.5)
        axes.hlines(y, table["lower"], table["upper"], color=series(place)["color"])
        points(axes, table[x], y, table, place, label=label, linestyle="")
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])


def intervals_by_measure(
    analysed: Analysed, rows: pd.DataFrame, x: str, label: str, height: float
) -> Figure:
    """A forest plot for each measure, with a row for each name in the index of `rows`."""
    names, measures = list(rows.index.unique()), rows["measure"].unique()
    figure, grid = panels(1, len(measures), height, sharey=True)
    for axes, measure in zip(grid[0], measures, strict=True):
        intervals(axes, analysed.by_variant(rows[rows["measure"] == measure]), names, x)
        axes.set(title=measure, xlabel=label)
    legend(figure)
    return figure


def points(axes: Axes, x: Any, y: Any, table: pd.DataFrame, place: int, **line: Any) -> None:
    """A series, hollow where a row of `table` did not converge."""
    x, y = np.asarray(x), np.asarray(y)
    axes.plot(x, y, **series(place), **line)
    if "converged" in table and (failed := ~table["converged"].to_numpy(bool)).any():
        hollow: dict[str, Any] = series(place) | {"linestyle": "", "markerfacecolor": "white"}
        axes.plot(x[failed], y[failed], label="did not converge", **hollow)


def along_widths(
    axes: Axes, widths: list[int], groups: dict[str, pd.DataFrame], y: str, band: bool = True
) -> None:
    """A line for each table, with the beam widths in even steps, and a dashed one for its
    calibrated model if it has one. The `band` is of unclear t."""
    for place, (label, table) in enumerate(groups.items()):
        table = table.sort_values("k")
        points(axes, table["k"].map(widths.index), table[y], table, place, label=label)
        if f"calibrated_{y}" in table and table[f"calibrated_{y}"].notna().any():
            twin = table.assign(converged=table["calibrated_converged"].fillna(True))
            look = {"label": f"{label} calibrated".strip(), "linestyle": "--", "markersize": 2}
            points(axes, table["k"].map(widths.index), twin[f"calibrated_{y}"], twin, place, **look)
    axes.set_xticks(range(len(widths)), list(map(str, widths)))
    axes.set_xlabel("k")
    if band:
        axes.axhspan(-CLEAR_T, CLEAR_T, color="#EEEEEE", linewidth=0, zorder=0)
        axes.axhline(0, color=GREY, linewidth=0.6)


def save(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the path's suffix names."""
    with atomic(path) as partial:
        figure.savefig(partial, format=path.suffix[1:].lower(), dpi=300)


def rendered(figure: Figure) -> tuple[dict[str, bytes], str]:
    """The figure as SVG and PDF, the same on every run, and the characters that no font has."""
    files = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for suffix, date in {"svg": "Date", "pdf": "CreationDate"}.items():
            figure.savefig(buffer := io.BytesIO(), format=suffix, metadata={date: None})
            files[suffix] = buffer.getvalue()
            figure.set_layout_engine(None)
    # Comments repeat each label, with any character that XML forbids.
    files["svg"] = re.sub(rb"<!--.*?-->", b"", files["svg"], flags=re.DOTALL)
    codes = re.findall(r"Glyph (\d+) ", " ".join(str(warning.message) for warning in caught))
    return files, "".join(dict.fromkeys(chr(int(code)) for code in codes))
