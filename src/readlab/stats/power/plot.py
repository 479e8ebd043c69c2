"""The curve of power against the sample size, as an image."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from readlab.errors import ReadlabError
from readlab.io.files import atomic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = (".png", ".pdf", ".svg")


def check_plot(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS or not path.resolve().parent.is_dir():
        raise ReadlabError(f"{path} must end in {' or '.join(_FORMATS)}, in a folder that exists.")


def save_plot(curve: pd.DataFrame, groups: list[str], title: str, path: Path) -> None:
    check_plot(path)
    with atomic(path) as temporary:
        power_figure(curve, groups, title).savefig(
            temporary, format=path.suffix[1:].lower(), dpi=200
        )


def power_figure(curve: pd.DataFrame, groups: list[str], title: str) -> "Figure":
    """The group with the most sizes is on the axis, and any other with several has a line each."""
    from matplotlib.figure import Figure

    along, *others = sorted(groups, key=lambda group: -curve[group].nunique())
    figure = Figure(figsize=(5.5, 3.6), layout="constrained")
    axes = figure.subplots()
    labels = [
        ", ".join(f"{name}: {row[name]}" for name in others) for row in curve.to_dict("records")
    ]
    for label, rows in curve.groupby(pd.Series(labels, curve.index), sort=False):
        margins = [rows["power"] - rows["lower"], rows["upper"] - rows["power"]]
        axes.errorbar(rows[along], rows["power"], margins, marker="o", capsize=3, label=label)
    axes.axhline(0.8, color="grey", linestyle=":")
    axes.set(ylim=(0, 1.02), xticks=curve[along].unique(), ylabel="Power, with its 95% interval")
    axes.set_xlabel(f"Number of levels of {along}", parse_math=False)
    axes.set_title(title, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    if others:
        axes.legend(frameon=False)
    return figure
