"""Aligning sentences at their critical region, and a measure's value in each trial's regions.

The columns that are added here have a space in their names, so that they clash with no user's.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.conditions import meets
from readlab.corpus.excluded_words import excluded_mark
from readlab.corpus.levels import identifying_columns
from readlab.corpus.settings import EYE_TIMES
from readlab.errors import ReadlabError, unknown
from readlab.experiment.settings import DesignSettings
from readlab.expressions.factors import level_name
from readlab.io.columns import column_named, plain

SENTENCE = "sentence code"  # A number for each version of each item.
TRIAL = "trial code"
POSITION = "word place"
OFFSET = "region offset"  # 0 in the critical region, 1 in the next, and so on.
SIZE = "region size"  # The number of rows that a whole reading of the region has.
LABEL = "region label"  # The name that the user gave it, unless that is a number.

_TOTAL_TIMES = {"tft", "trt"}
_NO_SUMS = {plain(name) for name in EYE_TIMES} - _TOTAL_TIMES


def region_name(offset: float) -> str:
    return "trial" if pd.isna(offset) else f"critical{int(offset):+d}".removesuffix("+0")


def aligned(table: pd.DataFrame, settings: DesignSettings) -> pd.DataFrame:
    """The table with the columns above. A sentence with no critical region has no offsets."""
    named = identifying_columns(table.columns)
    # A passage is shown as a whole, so its regions run on from one sentence to the next.
    is_passage = "text_position" in table
    shown = ("experiment", "condition", "text" if is_passage else "sentence")
    version = ["item", *settings.factors, *(named[role] for role in shown if role in named)]
    table = table.assign(**{SENTENCE: _codes(table, version)})
    position = "text_position" if is_passage else named.get("position")
    reading = [SENTENCE, *["reader"] * ("reader" in table)]
    # Some programs call each word a trial, so that column serves only to tell rereadings apart.
    if "trial" in named and table.duplicated([*reading, *filter(None, [position])]).any():
        reading.append(named["trial"])
    table[TRIAL] = _codes(table, reading)
    if position and is_numeric_dtype(table[position]):
        table[POSITION] = table[position].astype(float)
    elif position:
        table[POSITION] = _order_in_the_file(table, position)
    else:
        table[POSITION] = 1.0
    if settings.critical is None and _counts_from_critical(table):
        settings = settings.model_copy(update={"critical": "region == 0"})
    if settings.critical is None:
        table[OFFSET], table[SIZE], table[LABEL] = np.nan, 1, ""
        return table
    words = table.drop_duplicates([SENTENCE, POSITION]).dropna(subset=POSITION)
    layout = _layout(words.sort_values([SENTENCE, POSITION]), settings)
    return table.merge(layout, how="left", on=[SENTENCE, POSITION])


def _counts_from_critical(table: pd.DataFrame) -> bool:
    """Whether `region` runs from below 0, as it does when a loader was told the critical word."""
    return (
        "region" in table
        and is_numeric_dtype(table["region"])
        and table["region"].dropna().min() < 0
    )


def _codes(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    return table.groupby(list(dict.fromkeys(columns)), dropna=False, observed=True).ngroup()


def _order_in_the_file(table: pd.DataFrame, column: str) -> pd.Series:
    """Positions for regions that have only names: the order in which their rows mostly stand."""
    usual = table.groupby(TRIAL).cumcount().groupby([table[SENTENCE], table[column]])
    return usual.transform("mean").groupby(table[SENTENCE]).rank(method="dense")


def _layout(words: pd.DataFrame, settings: DesignSettings) -> pd.DataFrame:
    """The offset, size and label of each word's region.

    If the critical region is chosen by the column `region`, neighbours of one name are a region.
    Otherwise each word outside it is one.
    """
    names: pd.Series = pd.Series(np.nan, words.index, dtype="str")
    wanted, has_names = str(settings.critical), "region" in map(plain, words.columns)
    by_region = "region" in map(plain, settings.critical_columns() or ["region"])
    if has_names and by_region:
        names = words[column_named(words.columns, "region")].astype(object)
        names = names.map(level_name, na_action="ignore").astype("str")
    if settings.critical_condition:
        is_critical = meets(words, wanted)
    elif (names == wanted).any():
        is_critical = names == wanted
        at_position = words[POSITION].map(level_name) == wanted
        if at_position.any() and (at_position != is_critical).any():
            raise ReadlabError(
                f"{wanted} is both a region and a word's position. Write the critical region as "
                f"'region == {wanted}' or as 'word_index == {wanted}'."
            )
    elif wanted.isdecimal():
        is_critical, names = words[POSITION] == int(wanted), names.where(names == wanted)
    elif has_names:
        raise unknown("region", wanted, names.dropna().unique())
    else:
        holding = [name for name in words.columns if words[name].astype(object).eq(wanted).any()]
        raise ReadlabError(
            "There is no column `region`. Give the critical word's position, or a condition such "
            f"as '{(holding or ['YOUR_COLUMN'])[0]} == {wanted}'."
        )
    if not is_critical.any():
        raise ReadlabError(f"No word is in the critical region, {wanted}.")
    sentences = words[SENTENCE]
    region = names.astype("str").mask(is_critical, wanted)
    goes_on = region.eq(region.groupby(sentences).shift()).fillna(False)
    # A word that has no row, perhaps because it was excluded, still takes its place.
    steps = words[POSITION].groupby(sentences).diff().fillna(0).mask(goes_on, 0)
    place = steps.groupby(sentences).cumsum()
    critical = place.where(is_critical).groupby(sentences)
    if len(apart := words.loc[critical.transform("nunique") > 1, "item"]):
        raise ReadlabError(
            f"In item {level_name(apart.iloc[0])}, the words of the critical region, {wanted}, are "
            "not next to each other. Give a condition that only one stretch of words meets."
        )
    offset = place - critical.transform("min")
    size = place.groupby([sentences, place]).transform("size")
    label = names.where(names.str.contains(r"[^\W\d]", na=False), "")
    return words[[SENTENCE, POSITION]].assign(**{OFFSET: offset, SIZE: size, LABEL: label})


def without_critical(table: pd.DataFrame) -> list[str]:
    """A warning, if only some sentences have the critical region."""
    lacking = table[table[OFFSET].isna()]
    items = list(map(level_name, lacking["item"].unique()))
    warning = (
        f"No critical region was found in {lacking[SENTENCE].nunique():,} versions of these "
        f"items, so no region of theirs is analysed: {', '.join(items[:10])}"
    )
    return [warning + (" and more." if items[10:] else ".")] * (0 < len(lacking) < len(table))


def refuse_repeats(table: pd.DataFrame) -> None:
    if len(twice := table[table.duplicated([TRIAL, POSITION])]):
        first = twice.iloc[0]
        rows = table[(table[TRIAL] == first[TRIAL]) & (table[POSITION] == first[POSITION])]
        differing = [str(name) for name in rows if rows[name].nunique() > 1]
        raise ReadlabError(
            f"One reading of item {level_name(first['item'])} has {len(rows)} rows for the same "
            f"place, which differ in {', '.join(differing) or 'nothing'}. Choose among them, as in "
            "`rows: COLUMN == VALUE`, or name the column that is the `word_index` or the `trial`."
        )


def label_of(rows: pd.DataFrame) -> str:
    """The name of the region that the rows are of, if it has the same one in all sentences."""
    names = rows[LABEL].unique()
    return str(names[0]) if len(names) == 1 and rows[OFFSET].notna().all() else ""


def is_of_trials(table: pd.DataFrame, measure: str) -> bool:
    """Whether the measure has one value for a whole trial, as the answer to a question has."""
    trials = table.dropna(subset=measure).groupby(TRIAL)[measure]
    is_no_region = trials.size().max() > 1 or table[OFFSET].isna().all()
    return bool(trials.nunique().max() == 1 and is_no_region)


def can_be_summed(table: pd.DataFrame, measure: str) -> bool:
    """A region's first pass is not the sum of its words' first passes, nor is a skip a sum."""
    return plain(measure) not in _NO_SUMS and not table[measure].dropna().isin([0, 1]).all()


def by_region(table: pd.DataFrame, measure: str, columns: Iterable[str]) -> pd.DataFrame:
    """A row for each trial and region, with the sum of its words' values of the measure.

    The sum is missing if a word's value is, unless that word was merely never fixated. Those of
    `columns` that are numbers and vary within a trial are summed too.
    """
    table = table[table[OFFSET].notna()]
    values = table[measure].astype(float)
    is_total = plain(measure) in _TOTAL_TIMES
    if is_total:
        excluded = table.get(excluded_mark(measure), pd.Series(False, table.index)).eq(True)
        values = values.fillna(0).mask(excluded)
    keys = [table[TRIAL], table[OFFSET]]
    sums, counts = (values.groupby(keys).transform(how) for how in ("sum", "count"))
    is_whole = counts == table[SIZE]
    if is_total:
        is_whole &= sums != 0
    if not can_be_summed(table, measure):
        is_whole &= table[SIZE] == 1
    summed = {
        name: table[name].groupby(keys).transform("sum", skipna=False)
        for name in _graded_in_trials(table, columns)
    }
    table = table.assign(**summed, **{measure: sums.where(is_whole)})
    return table.drop_duplicates([TRIAL, OFFSET])


def by_trial(table: pd.DataFrame, measure: str, columns: Iterable[str]) -> pd.DataFrame:
    """A row for each trial. Those of `columns` that vary within it are averaged."""
    trials = table.groupby(TRIAL)
    means = {name: trials[name].transform("mean") for name in _graded_in_trials(table, columns)}
    values = trials[measure].transform("first").astype(float)
    return table.assign(**means, **{measure: values, OFFSET: values * np.nan}).drop_duplicates(
        TRIAL
    )


def _graded_in_trials(table: pd.DataFrame, columns: Iterable[str]) -> list[str]:
    numbers = [name for name in columns if is_numeric_dtype(table[name])]
    return [name for name in numbers if table.groupby(TRIAL)[name].nunique().max() > 1]
