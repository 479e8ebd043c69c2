"""A reading corpus: its words, and a row of reading measures per reader and word."""

from dataclasses import dataclass

import pandas as pd

from readlab.corpus.words import KEY, with_columns
from readlab.errors import ReadlabError


@dataclass(frozen=True)
class Corpus:
    """`words` is a word table. `readings` has `reader`, `sentence_id`, `word_index`, measures,
    and `trial` where a reader may have read a sentence more than once."""

    words: pd.DataFrame
    readings: pd.DataFrame

    def joined(self) -> pd.DataFrame:
        """Every reading, once, with its word's columns."""
        shared = self.words.columns.intersection(self.readings.columns).difference(KEY)
        if len(shared):
            raise ReadlabError(f"Both the words and the readings have a column {shared[0]!r}.")
        table = self.readings.merge(self.words, on=KEY, how="left", validate="many_to_one")
        strays = table[table["word"].isna()]
        if len(strays):
            sentence, index = strays[KEY].iloc[0]
            raise ReadlabError(
                f"{len(strays)} readings are of words that the corpus lacks, the first of "
                f"word {index} of sentence {sentence}."
            )
        return table

    def relative_fixation(self, measure: str) -> pd.Series:
        """Each word's `fixation_shares`, averaged (Hollenstein and Beinborn 2021, section 2.1)."""
        means = self.fixation_shares(measure).groupby(KEY)["share"].mean()
        return self.words.join(means, on=KEY)["share"]

    def fixation_shares(self, measure: str) -> pd.DataFrame:
        """Each reading's `share` of its trial's time on the sentence.

        A skipped word counts as 0, whether its time is 0, missing or has no row. A trial with no
        time on any word is left out.
        """
        readings = with_columns(self.readings, [measure])
        trial = [name for name in ("reader", "trial", "sentence_id") if name in readings]
        total = readings.groupby(trial)[measure].transform("sum")
        shares = readings[[*trial, "word_index"]].assign(share=readings[measure] / total)[total > 0]
        every_word = shares[trial].drop_duplicates().merge(self.words[KEY], on="sentence_id")
        if shares.duplicated([*trial, "word_index"]).any():
            raise ReadlabError("A reader has two rows for a word. Tell them apart in `trial`.")
        return every_word.merge(shares, how="left").fillna({"share": 0})
