"""The levels of a table: which rows belong to one text, item, sentence, word, reader or trial.

A column's level is the largest unit within which it never varies. That says how many independent
values it has, and so decides the rows of a model, its random effects and its folds.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.errors import ReadlabError
from readlab.expressions.factors import factorize
from readlab.io.columns import plain, with_columns

Level = Literal["text", "item", "sentence", "word", "reader", "trial", "reading"]

_ID = "(id|nr|no|num|number|index)?"
# The usual names of each identifying column, without case or separators. readlab's own is first.
_NAMES = {
    "reader": [
        "reader",
        f"(reader|subj|subject|participant|sub|pp|ppt|worker){_ID}",
        "pid|recordingsessionlabel",
    ],
    "trial": ["trial", f"trial{_ID}"],
    "text": ["textid", f"text(nr|no|num|number)|(story|passage|doc|document|article){_ID}"],
    "experiment": ["experiment", "expt?"],
    "item": ["item", f"(item|stimset|itemset|stimulus|stim){_ID}"],
    "condition": ["condition", "cond"],
    "sentence": ["sentenceid", f"(sentence|sent){_ID}"],
    "position": [
        "wordindex",
        "word(id|nr|no|num|number|pos|position)|wnum|ia(id|num)|zone",
        "position|pos|roi",
        "region",
        "word",
    ],
}
_PATTERNS = {role: [re.compile(name) for name in names] for role, names in _NAMES.items()}
# Below this many rows for each of a unit's members, a column may be constant in them by chance.
_REPEATED = 1.2


@dataclass(frozen=True, eq=False)
class Unit:
    """A division of the rows, as into sentences.

    `columns` identify its members together, and `codes` numbers each row's member from 0.
    """

    level: Level
    columns: tuple[str, ...]
    codes: np.ndarray
    count: int

    @property
    def is_repeated(self) -> bool:
        """Whether its members have several rows each, by and large."""
        return len(self.codes) >= _REPEATED * self.count

    @cached_property
    def first_rows(self) -> np.ndarray:
        """The position of each member's first row."""
        first = np.empty(self.count, np.intp)
        first[self.codes[::-1]] = np.arange(len(self.codes))[::-1]
        return first

    def shares(self, values: np.ndarray) -> bool:
        """Whether the rows of each member agree on `values`, of which none is missing."""
        if values.shape[1:] == (1,):
            values = values[:, 0]  # A flat array is indexed far more quickly.
        # Most columns that vary do so within the first rows.
        for rows in (slice(2_000), slice(None)):
            codes, given = self.codes[rows], values[rows]
            last = np.empty((self.count, *values.shape[1:]), values.dtype)
            last[codes] = given
            if not np.array_equal(last.take(codes, axis=0), given):
                return False
        return True

    def lies_in(self, other: "Unit") -> bool:
        """Whether each member is part of one of the other's, as a word is of a sentence."""
        return self.count >= other.count and self.shares(other.codes)


def identifying_columns(columns: Iterable[str]) -> dict[str, str]:
    """The column that names the reader, the item and so on, for each that there is."""
    bare = {name: re.sub(r"[\W_]", "", plain(name)) for name in columns if isinstance(name, str)}
    found: dict[str, str] = {}
    for role, patterns in _PATTERNS.items():
        fitting = (name for pattern in patterns for name in bare if pattern.fullmatch(bare[name]))
        if name := next(fitting, None):
            found[role] = name
    return found


def units_of(table: pd.DataFrame) -> list[Unit]:
    """The table's units that have two members or more, those with the fewest members first.

    There can be several kinds of trial, such as a reader's sentence and a reader's whole text.
    """
    named = identifying_columns(table.columns)
    own = {role: _unit(table, name) for role, name in named.items()}
    text, reader = own.get("text"), own.get("reader")
    item = _within("item", own.get("item"), own.get("experiment"))
    if "sentence" in own:
        # Some corpora call each word an item. An item here is one or more whole sentences.
        is_word = item and "position" in own and item.lies_in(own["position"])
        if item and is_word and item.count > own["sentence"].count:
            item = None
        sentence = _within("sentence", own["sentence"], text or item)
    else:
        sentence = _within("sentence", item and own.get("condition"), item)
    word = _within("word", own.get("position"), sentence or item or text)
    if not (sentence or item or text) and plain(named.get("position")) != "word":
        word = None
    units = [_within("text", text), item, sentence, word, _within("reader", reader)]
    if reader:
        occasion = _within("trial", own.get("trial"), reader)
        shown = [unit for unit in (text, item, sentence) if unit]
        units += [_within("trial", unit, occasion or reader) for unit in shown] + [occasion]
    found = [unit for unit in units if unit and unit.count > 1]
    return sorted(found, key=lambda unit: unit.count)


def unit_of(table: pd.DataFrame, column: str) -> Unit | None:
    """The largest unit whose rows share the column, among the rows where it has a value."""
    known = _with_value(table, column)
    values = pd.factorize(known[column])[0]
    return next((unit for unit in units_of(known) if unit.shares(values)), None)


def level_of(table: pd.DataFrame, column: str) -> Level:
    """The level of a column: "word" for a word's length, "trial" for the answer to a question.

    It is "item" if all versions of an item share the column, and "reading" if no unit does.
    """
    unit = unit_of(table, column)
    return unit.level if unit else "reading"


def at_own_level(table: pd.DataFrame, measure: str, columns: Iterable[str] = ()) -> pd.DataFrame:
    """A row for each independent observation of the measure, under its first row's label.

    A measure that no unit repeats leaves the table as it is. Otherwise rows that lack it are left
    out, those of `columns` that vary within an observation are averaged, and any others that vary
    are dropped.
    """
    columns = list(columns)
    table = with_columns(table, [measure, *columns])
    unit = unit_of(table, measure)
    if not unit or not unit.is_repeated:
        return table
    table = _with_value(table, measure)
    groups = table.groupby(unit.first_rows[unit.codes])
    varying = [name for name, most in groups.nunique().max().items() if most > 1]
    rows = groups.first()
    for name in [name for name in varying if name in columns]:
        if not is_numeric_dtype(table[name]):
            raise ReadlabError(
                f"{measure} has one value for each {unit.level}, but {name} varies within a "
                f"{unit.level} and cannot be averaged. Leave it out, or choose one of its values."
            )
        rows[name] = groups[name].mean().astype(float)
    dropped = [name for name in varying if name not in columns]
    return rows.drop(columns=dropped).set_axis(table.index[rows.index])


def _with_value(table: pd.DataFrame, column: str) -> pd.DataFrame:
    table = with_columns(table, [column])
    return table[table[column].notna()] if table[column].hasnans else table


def _unit(table: pd.DataFrame, column: str) -> Unit:
    values = table[column]
    if isinstance(values.dtype, np.dtype) and values.dtype.kind == "i":
        return Unit("reading", (column,), *_numbered(values.to_numpy(np.int64)))
    # Rows with no name make one member together.
    return Unit("reading", (column,), *_numbered(factorize(values)[0] + 1))


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, int]:
    """Codes from 0 for whole numbers, and their count. Counting is quicker than hashing."""
    if len(keys) and keys.min() >= 0 and keys.max() < 4 * len(keys):
        present = np.flatnonzero(np.bincount(keys))
        codes = np.empty(present[-1] + 1, np.intp)
        codes[present] = np.arange(len(present))
        return codes[keys], len(present)
    codes, members = pd.factorize(keys)
    return codes, len(members)


def _within(level: Level, unit: Unit | None, outer: Unit | None = None) -> Unit | None:
    """The unit, told apart by `outer` too if its names recur there, as positions do."""
    if not unit:
        return None
    if not outer or unit.lies_in(outer):
        return Unit(level, unit.columns, unit.codes, unit.count)
    columns = tuple(dict.fromkeys(outer.columns + unit.columns))
    if outer.lies_in(unit):
        return Unit(level, columns, outer.codes, outer.count)
    return Unit(level, columns, *_numbered(outer.codes * unit.count + unit.codes))
