"""What the results of Ibex, jsPsych and PsychoPy share: a log of each person's whole session."""

import json
import logging
import re
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype

from readlab.corpus.settings import MILLISECONDS, ReadingsSettings
from readlab.corpus.study import privacy, sources
from readlab.corpus.study.formats.base import Format, Rows
from readlab.corpus.study.times import LONGEST_TIME
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import plain, with_numbers
from readlab.io.labels import groups, labels, varies
from readlab.io.tables.cells import Cells

log = logging.getLogger(__name__)
# These columns exist only during loading. SENDER and SENT tell who sent a session, and when.
SESSION, TRIAL, SENDER, SENT = "<session>", "<trial>", "<sender>", "<sent>"
# UNMET is the first condition under `rows` that a row does not meet, or is empty.
UNMET, _PRACTICE_TRIAL = "<unmet>", "<practice>"
_WORKING = (SESSION, TRIAL, SENDER, SENT, UNMET, _PRACTICE_TRIAL)
# No two people have the same times on this many words.
_TELLING = 20
_ITEM = re.compile(r"item[_.]?(id|n[or]|num|number)")
_KINDS = ("label", "condition", "item_type", "type", "task", "block", "phase")
_PRACTICE = r"(?i)prac(ti[cs]e)?(trials?|items?|[^a-z].*)?"


class Platform(Format):
    """A log in which only some rows are readings.

    `own` lists the columns that the format adds. `machinery` matches the program's own columns
    that say nothing of reading.
    """

    names = Format.names | {"condition": ("condition", "cond")}
    own: ClassVar[tuple[str, ...]] = ()
    machinery: ClassVar[str] = ""

    def usual_names(
        self, table: pd.DataFrame, settings: ReadingsSettings
    ) -> dict[str, tuple[str, ...]]:
        """The format's `names`, and any that only this table shows."""
        items = [name for name in table.columns if _ITEM.fullmatch(plain(name))]
        if "item" in [*settings.columns, *map(plain, table.columns)] or not items:
            return self.names
        if len(items) > 1:
            log.warning(
                "The item may be %s. Say which is the same in all conditions of an item, as in "
                "`columns: {item: YOUR_COLUMN}`.",
                " or ".join(items),
            )
            return self.names
        return self.names | {"item": (items[0],)}

    def words(
        self,
        table: pd.DataFrame,
        names: dict[str, list[str]],
        settings: ReadingsSettings,
        tally: Tally,
    ) -> pd.DataFrame:
        """A row for each word that was shown, with `rt` and with a number for its TRIAL.

        `table` has all rows as text, under the standard names, and a number for each SESSION.
        """
        raise NotImplementedError

    def rows(self, files: dict[str, Cells], settings: ReadingsSettings, tally: Tally) -> Rows:
        tables = [
            as_text(cells.table).assign(**{SESSION: number})
            for number, cells in enumerate(files.values())
        ]
        first = next(iter(files.values()))
        cells = Cells(pd.concat(tables), first.delimiter or ",", settings.decimal)
        if cells.table.empty:
            raise ReadlabError("it has no rows.")
        usual = self.usual_names(cells.table, settings)
        names = sources.standard_names(cells.table.columns, settings, usual)
        table = sources.renamed(cells, names, settings).table
        early = [condition for condition in settings.rows if _is_early(condition, table)]
        table = self.words(_with_unmet(table, early, settings), names, settings, tally)
        table = _with_readers(table, "reader" in settings.columns, tally)
        left = settings.model_copy(update={"rows": [c for c in settings.rows if c not in early]})
        left = self.remaining(left)
        table, personal = self._without_personal(table, left)
        table = _in_order(table, settings, tally)
        for condition in early:
            other = table[UNMET] == condition
            table = tally.drop(table, other, f"rows that do not meet {condition}")
        ignored = [name for name, theirs in settings.columns.items() if theirs is None]
        table = table.drop(columns=[*_WORKING, *ignored], errors="ignore")
        return Rows([replace(cells, table=table)], names, left, personal)

    def remaining(self, settings: ReadingsSettings) -> ReadingsSettings:
        """The settings without any that `words` has applied."""
        return settings

    def _without_personal(
        self, table: pd.DataFrame, settings: ReadingsSettings
    ) -> tuple[pd.DataFrame, list[str]]:
        """The table without what may describe the reader, and such columns as must stay for now."""
        texts = [*settings.rows, *(t for theirs in settings.columns.values() for t in theirs or [])]
        used = [name for name in table.columns if privacy.is_mentioned(name, texts)]
        wanted = [name for name in table.columns if privacy.is_mentioned(name, settings.keep)]
        needed = table.columns.isin(["rt", *_WORKING, *used, *wanted])
        useful = table.notna().any() & ~table.columns.str.fullmatch(self.machinery)
        table = table.loc[:, useful | needed]
        table = table.assign(**{_PRACTICE_TRIAL: _is_practice(table)})
        own = [*self.own, *_WORKING]
        personal = privacy.personal_columns(table, table[SESSION], own, settings)
        if personal:
            log.info(
                "These columns may describe the reader, and were left out: %s. List any that you "
                "need, as in `keep: YOUR_COLUMN`.",
                ", ".join(personal),
            )
        table = table.drop(columns=[name for name in personal if name not in used])
        return table, [name for name in personal if name in used]

    def readings(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """No one watches these readers. They take breaks, and their clocks may be set back."""
        if "rt" not in table:
            return table
        times = with_numbers(table, ["rt"])["rt"]
        times = without_times(times, times < 0, "negative times", tally)
        paused = times * MILLISECONDS[settings.unit] > LONGEST_TIME
        return table.assign(rt=without_times(times, paused, "breaks of over ten minutes", tally))

    def items_identify(self, readings: pd.DataFrame) -> bool:
        """Scripts log what their authors chose to, so the words have to confirm it."""
        design = sources.design_columns(readings)
        if not design or "word_index" not in readings or readings["item"].isna().any():
            return False
        last = readings.groupby(["reader", "trial"])["word_index"].transform("max")
        return not (
            varies(readings["word"], groups(readings, [*design, "word_index"])).any()
            or varies(last, groups(readings, design)).any()
        )


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as text, with lists as JSON, and missing if it is empty."""

    def text(column: pd.Series) -> pd.Series:
        if column.dtype == object:
            column = column.map(lambda x: json.dumps(x) if isinstance(x, list | dict) else x)
        return (column if column.dtype == "str" else labels(column)).replace("", np.nan)

    return pd.DataFrame({str(name): text(column) for name, column in table.items()}, table.index)


def changes(table: pd.DataFrame, names: list[str]) -> np.ndarray:
    """Whether each row differs from the one above in any of these columns that the table has."""
    return np.diff(groups(table, [name for name in names if name in table]), prepend=-1) != 0


def without_times(times: pd.Series, bad: pd.Series, step: str, tally: Tally) -> pd.Series:
    """The times, with the `bad` ones counted and missing."""
    bad = bad & times.notna()
    if bad.any():
        tally.count(step, "rt times", bad.sum(), times.notna().sum() - bad.sum())
    return times.mask(bad)


def evaluated(table: pd.DataFrame, expression: str, settings: ReadingsSettings) -> pd.Series:
    """An expression's values on a log's rows, which still include the answers to its forms."""
    from readlab.corpus.conditions import derive

    names = [name for name in table.columns if privacy.is_mentioned(name, [expression])]
    hidden = [table[name] for name in names if name not in ("label", *settings.keep)]
    with privacy.hiding(hidden):
        typed = {name: sources.retyped(table[name], settings.decimal) for name in names}
        return derive(table.assign(**typed), expression)


def _is_early(condition: str, table: pd.DataFrame) -> bool:
    """Whether a condition reads only the log's own columns, and so can be tried on all its rows.

    It may then name a value that no reading has, as `task != question` does.
    """
    from readlab.corpus.conditions import condition_columns

    own = set(map(plain, table.columns)) - set(map(plain, [*ReadingsSettings.NAMES, "answer_time"]))
    return set(map(plain, condition_columns([condition], table.columns))) <= own


def _with_unmet(table: pd.DataFrame, early: list[str], settings: ReadingsSettings) -> pd.DataFrame:
    unmet = pd.Series("", table.index)
    for condition in reversed(early):
        met = evaluated(table, condition, settings)
        if not is_bool_dtype(met):
            raise ReadlabError(f"{condition!r} is not a condition, such as 'label == filler'.")
        unmet = unmet.where(met.to_numpy(bool, na_value=False), condition)
    return table.assign(**{UNMET: unmet})


def _is_practice(table: pd.DataFrame) -> pd.Series:
    kinds = table[[name for name in table.columns if plain(name) in _KINDS]].astype("str")
    return kinds.apply(lambda kind: kind.str.fullmatch(_PRACTICE)).any(axis="columns")


def _in_order(table: pd.DataFrame, settings: ReadingsSettings, tally: Tally) -> pd.DataFrame:
    """The rows after practice, with each reader's trials counted from 1 as they were shown."""
    table = tally.drop(table, table[_PRACTICE_TRIAL], "practice trials")
    if settings.columns.get("trial"):
        return table
    order = table[TRIAL].groupby(table["reader"].to_numpy(), dropna=False).rank("dense")
    return table.rename(columns={"trial": "trial_in_file"}).assign(trial=labels(order.astype(int)))


def _with_readers(table: pd.DataFrame, is_named: bool, tally: Tally) -> pd.DataFrame:
    """The rows with a `reader`, and without sessions that a later or longer copy repeats.

    Unless the user named the readers' column, an id is a digest of the reader's first times.
    """
    sessions = table.groupby(SESSION, sort=False)
    first = sessions.head(1).set_index(SESSION).reindex(columns=[SENDER, SENT, "reader"])
    first = first.astype("str").fillna("")
    start = sessions.head(_TELLING).set_index(SESSION)["rt"].fillna("")
    size, times = sessions.size(), start.astype("str").groupby(SESSION, sort=False).agg(" ".join)
    # A few times may agree by chance, so a short session is a copy only if it came with its twin.
    sent = first[SENT].where(first[SENT] != "", first.index.astype("str"))
    facts = first.assign(times=times, **{SENT: sent.where(size < _TELLING, "")})
    original = pd.Series(groups(facts, list(facts.columns)), first.index)
    kept = size.groupby(original).idxmax()
    table = tally.drop(table, ~table[SESSION].isin(kept), "results that were saved twice")
    if is_named:
        sources.require(table, "reader", "the readers' names or numbers")
        return table
    codes = first["reader"].str.strip()
    ids = pd.Series(map(privacy.neutral_id, zip(first[SENT], times, strict=True)), first.index)
    ids = ids.groupby(original).transform("first")[kept.to_numpy()]
    twin = ids.groupby(ids).cumcount()
    ids = ids.where(twin == 0, ids + "-" + (twin + 1).astype("str"))
    codes = codes[ids.index]
    ids = ids.where(codes == "", ids.groupby(codes).transform("first"))
    ids = ids.mask(codes.str.fullmatch(privacy.NEUTRAL_CODE), codes)
    if repeated := ids.duplicated().sum():
        log.warning("Sessions with an earlier one's code count as that reader's: %d.", repeated)
    senders = first.loc[ids.index, SENDER]
    if shared := senders[senders != ""].duplicated().sum():
        log.info("Sessions from an earlier one's address count as new readers: %d.", shared)
    return table.assign(reader=table[SESSION].map(ids))
