"""Whether the stimuli are matched at the critical region. This needs no readings."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import stdtr, stdtrit

from readlab.corpus.conditions import select
from readlab.errors import ReadlabError
from readlab.experiment.design import Design, with_levels, with_standard_names
from readlab.experiment.regions import OFFSET, POSITION, SENTENCE, aligned, without_critical
from readlab.experiment.settings import DesignSettings, Names
from readlab.expressions.factors import level_name
from readlab.io.columns import plain, with_numbers
from readlab.report import drawing
from readlab.report.experiment.stimuli import stimuli_figure, stimuli_sentences

USUAL_VALUES = ["word_length", "word_frequency"]
# Iglewicz and Hoaglin's bound for a distance from the median, in robust standard deviations.
_FAR = 3.5
_OUTLIER_COLUMNS = ["value", "item", "contrast", "amount", "median"]


class StimuliSettings(DesignSettings):
    """`values` are by default the length, the frequency and every kind of surprisal."""

    values: Names = Field(default_factory=list)


@dataclass(frozen=True, repr=False)
class Stimuli:
    """Print it for a summary. Each table but the last has rows for each `value`.

    Attributes:
        differences: Each contrast between conditions, with its 95% interval and t test over items.
        means: Each condition's mean, SD and range.
        outliers: The items that stand out, in their mean or in a `contrast`.
        items: The `amount` at the critical region of each item in each condition.
        warnings: What is amiss with the design.
    """

    differences: pd.DataFrame
    means: pd.DataFrame
    outliers: pd.DataFrame
    items: pd.DataFrame
    warnings: pd.DataFrame

    def by_name(self) -> dict[str, pd.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def plot(self, path: Path | str) -> None:
        """Save the plot as a .png, .pdf or .svg file."""
        with drawing.style():
            drawing.save(stimuli_figure(self.items, self.outliers), Path(path))

    def __repr__(self) -> str:
        table = self.means.to_string(index=False, float_format="{:.2f}".format, na_rep="")
        sentences = [*stimuli_sentences(self.differences, self.outliers), *self.warnings["warning"]]
        return "\n".join([table, "", *sentences])


def compare_stimuli(words: pd.DataFrame, **settings: Any) -> Stimuli:
    """Compare the conditions' words at the critical region, and name the items that stand out.

    Args:
        words: A word table with `item` and the factors, after `controls` and any `surprisal`.
        settings: `factors` and `critical` as for `factorial`, and any `values` and `rows`. Over a
            region of several words, a frequency is averaged, and any other value is summed.

    Example:
        compare_stimuli(controls(words, language="en"), factors=["condition"], critical="verb")
    """
    return compare(words, StimuliSettings.checked(settings))


def compare(words: pd.DataFrame, settings: StimuliSettings) -> Stimuli:
    usual = [name for name in words.columns if name in USUAL_VALUES or "surprisal" in plain(name)]
    if not (values := settings.values or usual):
        raise ReadlabError("The words have no length, frequency or surprisal. Name the `values`.")
    table = with_numbers(with_standard_names(words, settings.factors), values)
    table = with_levels(select(aligned(table, settings), settings.rows)[0], settings.factors)[0]
    table = table.drop_duplicates([SENTENCE, POSITION]).drop(columns="reader", errors="ignore")
    critical = table[table[OFFSET] == 0].sort_values(POSITION)
    if critical.empty:
        raise ReadlabError("Say which region is `critical`: its name, or the word's position.")
    sentences = critical.drop_duplicates(SENTENCE).set_index(SENTENCE).sort_index()
    design, regions = Design.of(sentences, settings.factors), critical.groupby(SENTENCE)
    versions = pd.DataFrame({"item": sentences["item"].map(level_name)})
    versions["condition"] = design.condition_of(sentences)
    if "word" in critical:
        versions["text"] = regions["word"].agg(" ".join)
    versions = versions.sort_values("condition", kind="stable")
    parts = []
    differences: list[dict[str, Any]] = []
    outliers: list[tuple[Any, ...]] = []
    for value in values:
        amounts = regions[value].agg("mean" if "freq" in plain(value) else "sum", skipna=False)
        parts.append(versions.assign(value=value, amount=amounts.astype(float)))
        cells = parts[-1].pivot_table("amount", "item", "condition", observed=True, sort=False)
        cells = cells.reindex(columns=design.conditions)
        groups = _groups_of_items(design, cells, value)
        differences += _differences(cells, groups, design, value)
        outliers += _outliers(cells, groups, design, value)
    items = pd.concat(parts, ignore_index=True)[["value", *versions, "amount"]]
    means = items.groupby(["value", "condition"], observed=True)["amount"]
    summary = means.agg(mean="mean", sd="std", least="min", most="max", items="count")
    warnings = [*design.faults(sentences), *without_critical(table)]
    return Stimuli(
        pd.DataFrame(differences),
        summary.loc[values].reset_index(),
        pd.DataFrame(outliers, columns=_OUTLIER_COLUMNS),
        items,
        pd.DataFrame({"warning": pd.Series(warnings, dtype="str")}),
    )


def _groups_of_items(design: Design, cells: pd.DataFrame, value: str) -> pd.Series:
    """For each item that has all of its versions, its group: the first condition that it is in."""
    between = [name for name, share in design.varying["item"].items() if not share]
    versions = prod(len(levels) for name, levels in design.levels.items() if name not in between)
    whole = cells[cells.count(axis="columns") == versions]
    if whole.count().min() < 2:
        raise ReadlabError(
            f"Fewer than two items have a value of {value} in each of their conditions. If fillers "
            "are among the rows, list the levels to compare under `factors`."
        )
    return whole.notna().idxmax(axis="columns")


def _scores(cells: pd.DataFrame, groups: pd.Series, weights: pd.Series) -> pd.Series:
    """Each item's part of a contrast. Rounding makes versions that are alike differ by just 0."""
    return (cells.loc[groups.index].fillna(0) @ weights).round(9)


def _differences(
    cells: pd.DataFrame, groups: pd.Series, design: Design, value: str
) -> Iterator[dict[str, Any]]:
    """A paired t test within items, and Welch's between them."""
    for term in design.terms:
        for contrast, weights in design.contrasts(term).items():
            scores = _scores(cells, groups, weights).groupby(groups)
            difference, variances = scores.mean().sum(), scores.var() / scores.size()
            se = np.sqrt(variances.sum())
            with np.errstate(all="ignore"):  # All items may have the same difference.
                freedom = se**4 / (variances**2 / (scores.size() - 1)).sum()
                t = difference / se
            margin = se * stdtrit(freedom, 0.975) if se else 0.0
            p = 2 * stdtr(freedom, -abs(t)) if se else float(difference == 0)
            yield (
                {"value": value, "term": ":".join(term), "contrast": contrast}
                | {"difference": difference, "lower": difference - margin}
                | {"upper": difference + margin, "t": t if se else np.nan, "df": freedom, "p": p}
            )


def _outliers(
    cells: pd.DataFrame, groups: pd.Series, design: Design, value: str
) -> Iterator[tuple[Any, ...]]:
    scores = {"mean": cells.loc[groups.index].mean(axis="columns")}
    for name in [name for name, share in design.varying["item"].items() if share]:
        for contrast, weights in design.contrasts((name,)).items():
            # The weights also average over the groups of items, which one item's part does not.
            scores[contrast] = _scores(cells, groups, weights) * groups.nunique()
    for contrast, every in scores.items():
        for _, own in every.groupby(groups):
            distances = (own - own.median()).abs()
            # Both estimate the SD. Where half the items are alike, the first is close to 0.
            spread = max(1.4826 * distances.median(), 1.2533 * distances.mean())
            for item, amount in own[distances > _FAR * spread].items():
                yield value, item, contrast, amount, own.median()
