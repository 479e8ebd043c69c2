"""A reading corpus: its words, and a row of reading measures per reader and word."""

from dataclasses import dataclass

import pandas as pd

from readlab.corpus.words import KEY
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
        """Each word's share of its sentence's reading time, averaged over the readings.

        Skipped words count as 0; a reading with no time on any word does not count.
        Hollenstein and Beinborn (2021), section 2.1.
        """
        trial = [name for name in ("reader", "trial", "sentence_id") if name in self.readings]
        time = self.readings[measure].fillna(0)
        total = time.groupby([self.readings[name] for name in trial]).transform("sum")
        shares = self.readings[KEY].assign(share=time / total.where(total > 0))
        return self.words.join(shares.groupby(KEY)["share"].mean(), on=KEY)["share"]
