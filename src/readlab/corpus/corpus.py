"""A reading corpus: its words, and a row of reading measures per reader and word."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.excluded_words import WORD_EXCLUSIONS, excluded_mark
from readlab.corpus.words import KEY, as_words, no_words, refuse_words
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.io.labels import groups, labels
from readlab.io.places import is_located, place


@dataclass(frozen=True)
class Corpus:
    """`words` is a word table. `readings` has `reader`, `sentence_id`, `word_index`, measures,
    and `trial` where a reader may have read a sentence more than once.

    Word means have no `reader`. An experiment whose files have no words has an empty `words`, and
    its readings need only a `reader`.
    """

    words: pd.DataFrame
    readings: pd.DataFrame

    @property
    def has_readers(self) -> bool:
        return "reader" in map(plain, self.readings.columns)

    @property
    def has_words(self) -> bool:
        return not self.words.empty

    def checked(self) -> "Corpus":
        """The corpus, if each reading is of one of its words and occurs once.

        Columns of the readings that only repeat the words' are dropped.
        """
        readings = self.readings
        if self.has_readers:
            readings = with_columns(readings, ["reader"])
            refuse_words(readings, readings["reader"].isna(), "has no reader", "readings")
        if not self.has_words:
            _refuse_copies(readings)
            return Corpus(no_words(), readings.reset_index(drop=True))
        words, readings = as_words(self.words, whole=False), with_columns(readings, KEY)
        with_numbers(readings, ["word_index"])
        if is_numeric_dtype(words["sentence_id"]) != is_numeric_dtype(readings["sentence_id"]):
            words, readings = (t.astype({"sentence_id": "str"}) for t in (words, readings))
        row = Corpus(words, readings).word_rows()
        refuse_words(readings, row < 0, "is of a word that the words lack", "readings")
        refuse_repeats(readings, [*trial_columns(readings), "word_index"], "a reader's word")
        readings = without_shared(readings, words, row)
        return Corpus(words.reset_index(drop=True), readings.reset_index(drop=True))

    def word_rows(self) -> np.ndarray:
        """The position in `words` of each reading's word."""
        words, readings = (pd.MultiIndex.from_frame(t[KEY]) for t in (self.words, self.readings))
        return words.get_indexer(readings)

    def joined(self) -> pd.DataFrame:
        """Every reading, once, with its word's columns."""
        if not self.has_words:
            return self.readings.copy(deep=False)
        return self.readings.merge(self.words, on=KEY, how="left", validate="many_to_one")

    def with_measures(self, names: Iterable[str]) -> "Corpus":
        """The corpus with these columns in `readings`.

        A file of word means does not show which columns are measures, so most lie in `words`.
        """
        wanted = set(map(plain, names)) - {*KEY, "word"}
        moved = [name for name in self.words.columns if plain(name) in wanted]
        if not moved:
            return self
        readings = self.readings.merge(self.words[[*KEY, *moved]], on=KEY, how="left")
        return Corpus(self.words.drop(columns=moved), readings)

    def relative_fixation(self, measure: str) -> pd.Series:
        """For each row of `words`, the mean of its `fixation_shares`: a number from 0 to 1.

        See Hollenstein and Beinborn (2021), section 2.1.
        """
        means = self.fixation_shares(measure).groupby(KEY)["share"].mean()
        return self.words.join(means, on=KEY)["share"]

    def fixation_shares(self, measure: str) -> pd.DataFrame:
        """Each reading's `share` of its trial's time on the sentence.

        A skipped word counts as 0, whether its time is 0, missing or has no row. An excluded time
        or word has no share, and is no part of the trial's time. A trial with no time on any word
        is left out.
        """
        readings = with_numbers(self.with_measures([measure]).readings, [measure])
        fault = f"has a negative {measure}, which can be no share of the trial's time"
        refuse_words(readings, readings[measure].lt(0).fillna(False), fault, "readings")
        trial = trial_columns(readings)
        total = readings.groupby(trial, dropna=False)[measure].transform("sum")
        shares = readings[[*trial, "word_index"]].assign(share=readings[measure] / total)
        marks = [name for name in readings if plain(name) == plain(excluded_mark(measure))]
        shares = shares.assign(excluded=readings[marks].any(axis="columns"))[total > 0]
        kept = np.ones(len(self.words), bool)
        for name, (_, chosen) in WORD_EXCLUSIONS.items():
            if excluded_mark(name) in readings:
                kept &= ~chosen(self.words)
        every_word = shares[trial].drop_duplicates().merge(self.words[KEY][kept], on="sentence_id")
        shares = every_word.merge(shares, how="left").fillna({"share": 0})
        excluded = shares.pop("excluded").eq(True)
        return shares[~excluded].reset_index(drop=True)


def reader_column(readings: pd.DataFrame) -> list[str]:
    """The column `reader`, which word means lack."""
    return ["reader"] if "reader" in readings else []


def trial_columns(readings: pd.DataFrame) -> list[str]:
    """The columns that tell one reading of a sentence from another."""
    return [name for name in ("reader", "trial", "sentence_id") if name in readings]


def refuse_repeats(readings: pd.DataFrame, names: list[str], what: str) -> None:
    """Refuse a row that has an earlier one's values in these columns."""
    group = groups(readings, names)

    def fault(row: int) -> str:
        first = int(np.argmax(group == group[row]))
        earlier = place(readings, first) if is_located(readings) else f"row {first + 1}"
        if "reader" in readings:
            return f"repeats {what} from {earlier}. Remove one, or tell rereadings apart by `trial`"
        return (
            f"is of the same word or item as {earlier}, so the rows are no means. Say which "
            "column holds the readers, as in `columns: {reader: YOUR_COLUMN}`, or choose some "
            "rows, as in `rows: COLUMN == VALUE`"
        )

    repeats = np.diff(np.maximum.accumulate(group), prepend=-1) == 0
    refuse_words(readings, repeats, fault, "readings")


def _refuse_copies(readings: pd.DataFrame) -> None:
    """With no words, a trial may have any number of rows, but no row can come twice."""
    if "sentence_id" in readings or "trial" in readings:
        refuse_repeats(readings, list(readings.columns), "every value")


def without_shared(readings: pd.DataFrame, words: pd.DataFrame, row: np.ndarray) -> pd.DataFrame:
    """`readings` without the columns that their `words` have too, if the two agree."""
    shared = words.columns.intersection(readings.columns).difference(KEY)
    for name in shared:
        _refuse_differences(readings, words[name], row)
    return readings.drop(columns=shared)


def _refuse_differences(readings: pd.DataFrame, of_words: pd.Series, row: np.ndarray) -> None:
    own, theirs = labels(readings[of_words.name]).array, labels(of_words).array.take(row)
    refuse_words(
        readings,
        np.asarray(own != theirs) & ~own.isna(),
        lambda at: (
            f"has another {of_words.name} than in the words: {own[at]!r} for {theirs[at]!r}. "
            f"A study can ignore one of them by `columns: {{{of_words.name}: null}}`"
        ),
        "readings",
    )
