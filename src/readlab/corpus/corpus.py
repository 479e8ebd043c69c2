"""A reading corpus: its words, and a row of reading measures per reader and word."""

from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.words import KEY, as_words, refuse_rows, with_columns, with_numbers


@dataclass(frozen=True)
class Corpus:
    """`words` is a word table. `readings` has `reader`, `sentence_id`, `word_index`, measures,
    and `trial` where a reader may have read a sentence more than once."""

    words: pd.DataFrame
    readings: pd.DataFrame

    def checked(self) -> "Corpus":
        """The corpus, if each reading is of one of its words and occurs once.

        Columns of the readings that only repeat the words' are dropped.
        """
        words, readings = as_words(self.words), with_columns(self.readings, ["reader", *KEY])
        with_numbers(readings, ["word_index"])
        if is_numeric_dtype(words["sentence_id"]) != is_numeric_dtype(readings["sentence_id"]):
            words, readings = (t.astype({"sentence_id": "str"}) for t in (words, readings))
        row = pd.MultiIndex.from_frame(words[KEY]).get_indexer(
            pd.MultiIndex.from_frame(readings[KEY])
        )
        refuse_rows(readings, "readings", readings["reader"].isna(), "has no reader")
        refuse_rows(readings, "readings", row < 0, "is of a word that the words lack")
        repeats = readings.duplicated([*_trial(readings), "word_index"])
        fault = "repeats a reader's word. Tell rereadings apart in a column `trial`"
        refuse_rows(readings, "readings", repeats, fault)
        shared = words.columns.intersection(readings.columns).difference(KEY)
        for name in shared:
            own, theirs = readings[name], words[name].iloc[row].set_axis(readings.index)
            differs = own.ne(theirs) & (own.notna() | theirs.notna())
            refuse_rows(readings, "readings", differs, f"has another {name} than in the words")
        return Corpus(words, readings.drop(columns=shared))

    def joined(self) -> pd.DataFrame:
        """Every reading, once, with its word's columns."""
        return self.readings.merge(self.words, on=KEY, how="left", validate="many_to_one")

    def relative_fixation(self, measure: str) -> pd.Series:
        """Each word's `fixation_shares`, averaged (Hollenstein and Beinborn 2021, section 2.1)."""
        means = self.fixation_shares(measure).groupby(KEY)["share"].mean()
        return self.words.join(means, on=KEY)["share"]

    def fixation_shares(self, measure: str) -> pd.DataFrame:
        """Each reading's `share` of its trial's time on the sentence.

        A skipped word counts as 0, whether its time is 0, missing or has no row. A trial with no
        time on any word is left out.
        """
        readings = with_numbers(self.readings, [measure])
        trial = _trial(readings)
        total = readings.groupby(trial)[measure].transform("sum")
        shares = readings[[*trial, "word_index"]].assign(share=readings[measure] / total)[total > 0]
        every_word = shares[trial].drop_duplicates().merge(self.words[KEY], on="sentence_id")
        return every_word.merge(shares, how="left").fillna({"share": 0})


def _trial(readings: pd.DataFrame) -> list[str]:
    return [name for name in ("reader", "trial", "sentence_id") if name in readings]
