"""A factorial design's columns: factors from the condition, and regions from the critical word."""

import logging
import re

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.settings import FileSettings
from readlab.corpus.study import sources
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import column_named, plain, with_numbers
from readlab.io.labels import labels

log = logging.getLogger(__name__)
_SEPARATORS = ("_", "-", ".", " ", "/", ":")
Levels = dict[str, list[str]]


def with_design(corpus: Corpus, *blocks: FileSettings | None) -> Corpus:
    """The corpus with the columns that `factors` and `critical` ask for, in either block."""
    factors = next((block.factors for block in blocks if block and block.factors), [])
    critical = next((block.critical for block in blocks if block and block.critical), None)
    if not (factors or critical):
        return corpus
    existing = [*corpus.words.columns, *corpus.readings.columns]
    for name in [*factors, *["region"] * bool(critical)]:
        if plain(name) in map(plain, existing):
            raise ReadlabError(
                f"there is a column {name} already. Ignore it by `columns: {{{name}: null}}`, or "
                f"do without `{'critical' if name == 'region' else 'factors'}`."
            )
    needed = {plain(critical)} if isinstance(critical, str) else set()
    needed |= {"condition"} if factors or isinstance(critical, dict) else set()
    of_words = corpus.has_words and needed <= set(map(plain, corpus.words.columns))
    table = corpus.words if of_words else corpus.joined()
    if "condition" in needed:
        sources.require(table, "condition", "the conditions' labels")
    added = _factors(labels(table["condition"]), factors) if factors else {}
    if critical:
        added["region"] = _regions(table, critical, added)
    columns = {name: values.array for name, values in added.items()}
    if of_words:
        return Corpus(corpus.words.assign(**columns), corpus.readings)
    return Corpus(corpus.words, corpus.readings.assign(**columns))


def _factors(condition: pd.Series, factors: list[str] | dict[str, Levels]) -> dict[str, pd.Series]:
    known = list(condition.dropna().unique())
    if isinstance(factors, dict):
        level_of = {name: level_of_each(name, levels, known) for name, levels in factors.items()}
    else:
        level_of = _from_parts(factors, known)
    if others := [label for label in known if any(label not in of for of in level_of.values())]:
        log.info("These conditions are outside the factors: %s.", ", ".join(others[:20]))
    return {name: condition.map(levels).astype("str") for name, levels in level_of.items()}


def level_of_each(factor: str, levels: Levels, known: list[str]) -> dict[str, str]:
    """The level of each condition, from the conditions of each level."""
    level_of: dict[str, str] = {}
    for level, conditions in levels.items():
        for label in conditions:
            if label not in known:
                raise unknown("condition", label, known)
            if level_of.setdefault(label, level) != level:
                raise ReadlabError(f"the condition {label} is under two levels of {factor}.")
    return level_of


def _from_parts(factors: list[str], known: list[str]) -> dict[str, dict[str, str]]:
    """Each factor's level in each label that has enough parts. The last takes any that remain."""
    cuts = len(factors) - 1
    mark = max(_SEPARATORS, key=lambda mark: sum(label.count(mark) >= cuts for label in known))
    parts = {
        label: label.split(mark, cuts)
        for label in known
        if label.count(mark) >= cuts and not re.match("fill", label, re.IGNORECASE)
    }
    if not parts:
        raise ReadlabError(
            f"no condition has {len(factors)} parts, as amb_long has two. For labels such as "
            "a to d, list each level's conditions, as docs/platforms.md shows."
        )
    return {name: {label: parts[label][at] for label in parts} for at, name in enumerate(factors)}


def _regions(
    table: pd.DataFrame, critical: int | str | dict[str, int], factors: dict[str, pd.Series]
) -> pd.Series:
    """How many words after the critical one each word is. It is missing where none is critical."""
    sources.require(table, "word_index", "each word's position in its sentence")
    # In a passage, positions run on through its sentences.
    position = table.get("text_position", table["word_index"])
    if isinstance(critical, dict):
        at = _by_condition(labels(table["condition"]), critical, factors)
    elif isinstance(critical, str):
        name = column_named(table.columns, critical)
        at = with_numbers(table, [name])[name].astype(float)
        if at.mod(1).gt(0).any():
            raise ReadlabError(f"{name} has a value that is no position of a word.")
    else:
        at = pd.Series(critical, table.index)
    region = (position - at).astype("Int64")
    for values in factors.values():
        region = region.mask(values.isna())
    if not region.eq(0).any():
        raise ReadlabError("no sentence has a word at the position that `critical` gives.")
    return region


def _by_condition(
    condition: pd.Series, critical: dict[str, int], factors: dict[str, pd.Series]
) -> pd.Series:
    """The critical position in each row. The keys are conditions, or one factor's levels."""
    columns = [condition, *factors.values()]
    fitting = [values for values in columns if set(critical) <= set(values)]
    if not fitting:
        nearest = max(columns, key=lambda values: len(set(critical) & set(values)))
        absent = next(key for key in critical if key not in set(nearest))
        raise unknown("condition or level", absent, nearest.dropna().unique())
    if len(fitting) > 1 and len(factors) > 1:
        raise ReadlabError("two factors have the levels under `critical`. Name the conditions.")
    at = fitting[0].map(critical).astype(float)
    if factors and (lacking := at.isna() & pd.DataFrame(factors).notna().all(axis=1)).any():
        log.warning("`critical` has no position for %s.", ", ".join(condition[lacking].unique()))
    return at
