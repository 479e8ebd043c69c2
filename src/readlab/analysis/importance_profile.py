"""Mean importance by word class, length, frequency or word."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import Field

from readlab.analysis.base import Metric, PredictedCorpus, Result
from readlab.analysis.importance import HUMAN, ImportanceAnalysis
from readlab.corpus.conditions import condition_columns, select
from readlab.corpus.corpus import Corpus, trial_columns
from readlab.corpus.words import KEY
from readlab.io.columns import column_named, with_columns
from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import listed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_GROUPS = 60
_READERS = 2


class ImportanceProfile(ImportanceAnalysis):
    """The paper's figures: the mean of each importance, where 1 is the sentence's average, for
    each value of the columns in `by`. Frequencies are rounded to whole Zipf values."""

    kind: Literal["importance_profile"] = "importance_profile"
    by: list[str] = Field(min_length=1)

    def reads(self) -> list[str]:
        return [*super().reads(), *self.by]

    def run(self, corpus: PredictedCorpus) -> Result:
        words, normalised = self._normalised(corpus)
        words = with_columns(words.round({"word_frequency": 0}), self.by)
        groups = normalised.groupby([words[name] for name in self.by], dropna=False)
        return Result(groups.mean().assign(n=groups.size()).reset_index())

    def metrics(self, result: Result) -> Iterable[Metric]:
        return []

    def readings_used(self, corpus: PredictedCorpus) -> pd.DataFrame:
        words = self._words(corpus).round({"word_frequency": 0})
        groups = with_columns(words, self.by)[list(dict.fromkeys([*KEY, *self.by]))]
        return corpus.fixation_shares(self.measure)[["reader", *KEY]].merge(groups, on=KEY)

    def section(self, analysed: Analysed, study: Study) -> Section:
        by = self.by
        section = Section.of(analysed, f"importance by {listed(by)}")
        caption = f"Mean importance by {listed(by)}, where 1 is the sentence's average"
        rows = analysed.main_rows(analysed.table)
        groups = rows.drop_duplicates(by)
        if 0 < len(groups) <= _MOST_GROUPS:
            times = _readers_times(self, study.texts[analysed.corpus].corpus, groups)
            section.blocks.append(_figure(self, analysed, rows, groups, times, caption))
        table = analysed.table.drop(columns="corpus")
        section.blocks.append(Table("means", f"{caption}.", table, folded=bool(section.blocks)))
        return section


def _figure(
    profile: ImportanceProfile,
    analysed: Analysed,
    rows: pd.DataFrame,
    groups: pd.DataFrame,
    times: pd.DataFrame,
    caption: str,
) -> Figure:
    by, predictors = profile.by, profile.predictors
    ordered = is_numeric_dtype(groups[by[0]])
    if not ordered:
        groups = groups.sort_values(HUMAN, ascending=False, kind="stable")
        groups = groups.sort_values(by[0], key=pd.isna, kind="stable")
    figure, grid = drawing.panels(len(predictors) + bool(len(times)), 1, 1.6, sharex=True)
    figure.set_figwidth(drawing.WIDTH)
    top, bottom = grid[0, 0], grid[-1, 0]
    # One column of numbers keeps its gaps.
    x = groups[by[0]] if ordered and len(by) == 1 else pd.Series(range(len(groups)))
    line = {"linestyle": "-" if ordered else ""}
    # Points that no line joins stand side by side.
    shifts = np.linspace(-0.25, 0.25, 1 + len(analysed.by_variant(rows))) * (not ordered)
    for axes, predictor in zip(grid[-len(predictors) :, 0], predictors, strict=True):
        axes.axhline(1, color=drawing.GREY, linewidth=0.6)
        axes.plot(
            x + shifts[0],
            groups[HUMAN],
            color="black",
            marker="o",
            mfc="white",
            label="readers",
            **line,
        )
        for place, (variant, own) in enumerate(analysed.by_variant(rows).items()):
            values = groups[by].merge(own, how="left")[predictor]
            look = drawing.series(place) | line
            axes.plot(x + shifts[place + 1], values, label=variant or "predictor", **look)
        axes.set_ylabel(predictor)
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.grid(axis="x", color="#EEEEEE")
    shown = [name for name in by if name != "word_index" or "word" not in by]
    labels = [" ".join(map(_label, row)) for row in groups[shown].to_numpy(object)]
    slanted = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    crowded = len(labels) * max(map(len, labels)) > 90
    figure.set_figheight(figure.get_figheight() + crowded * 0.04 * max(map(len, labels)))
    bottom.set_xticks(x.fillna(x.min() - 1), labels, **(slanted if crowded else {}))
    bottom.set_xlabel(listed(shown))
    caption += f"{analysed.at_main_width}."
    if len(times):
        _draw_times(top, times)
        caption += f" Above: the {profile.measure} of single readers on each word."
    elif groups["n"].max() > 1:
        counts = top.secondary_xaxis("top")
        counts.set_xticks(bottom.get_xticks(), groups["n"].map("{:,}".format), fontsize=6)
        counts.tick_params(length=0, labelcolor=drawing.GREY, labelrotation=90 * (len(x) > 14))
        counts.spines["top"].set_visible(False)
        caption += " Above: the number of words behind each mean."
    drawing.legend(figure)
    return Figure("means", caption, figure)


def _label(value: object) -> str:
    if isinstance(value, float):
        return "no value" if np.isnan(value) else f"{value:g}"
    return str(value)


def _readers_times(
    profile: ImportanceProfile, corpus: Corpus, groups: pd.DataFrame
) -> pd.DataFrame:
    """If the groups are the words of one sentence, a row of times for each of its first readers.
    Empty unless the user has asked for `single_readers`."""
    if not profile.single_readers or "reader" not in corpus.readings:
        return pd.DataFrame()
    conditions = profile.rows
    by_word = profile.by == ["word_index", "word"]
    if not by_word or not set(condition_columns(conditions)) <= set(corpus.words):
        return pd.DataFrame()
    words = select(corpus.words, conditions)[0]
    if words["sentence_id"].nunique() != 1:
        return pd.DataFrame()
    readings = corpus.readings.merge(words[KEY])
    measure = column_named(readings.columns, profile.measure)
    times = readings[readings[measure] > 0].pivot(
        index=trial_columns(readings), columns="word_index", values=measure
    )
    return times.groupby("reader").head(1).head(_READERS).reindex(columns=groups["word_index"])


def _draw_times(axes: "Axes", times: pd.DataFrame) -> None:
    for (y, x), time in np.ndenumerate(times.to_numpy(float)):
        if time > 0:
            axes.scatter(x, y, 500 * time / times.max(axis=None), "#56B4E9", alpha=0.6, lw=0)
            axes.text(x, y, f"{time:.0f}", ha="center", va="center", fontsize=6)
    axes.set_yticks(range(len(times)), [f"reader {n + 1}" for n in range(len(times))])
    axes.set_ylim(len(times) - 0.4, -0.6)
