"""The Potsdam-Allahabad Hindi eye-tracking corpus (Husain, Vasishth and Srinivasan 2015)."""

from pathlib import Path

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY
from readlab.io.files import read_text

EXPERIMENTS = ["hnd1", "hnd2"]
PREDICTORS = ["syll_len", "word_complex", "word_freq", "word_bifreq", "IC", "SC"]
MEASURES = ["FFD", "FFP", "SFD", "FPRT", "RBRT", "RPD", "TFT", "RRT", "RBRC", "TRC"]


def read_potsdam_allahabad(folder: Path, tally: Tally) -> Corpus:
    """All trials but practice. A time of 0 means not fixated; `edge` is 1 on a sentence's first
    and last region. The predictors are the published ones, missing for the 14 swallowed words."""
    import rdata

    table = rdata.read_rda(folder / "readings/data/df_hindi_full.rda")["df_hindi_full"]
    tally.count("read", "rows", 0, len(table))
    practice = ~table["expt"].isin(EXPERIMENTS)
    table = tally.drop_trials(table, practice, "practice trials", ["subj", "expt", "item"])
    table = table.assign(
        reader=table["subj"].astype(int),
        sentence_id=(table["expt"] + "-" + table["item"].astype("string")).astype("str"),
        word_index=table["roi"].astype(int),
    )
    readings = table[["reader", *KEY, *MEASURES]].astype(dict.fromkeys(MEASURES, int))
    published = table[[*KEY, *PREDICTORS]].astype(dict.fromkeys(PREDICTORS, float))
    words = _displayed_words(folder / "words/PotsdamAllahabadHindiCorpus/data")
    last = words.groupby("sentence_id")["word_index"].transform("max")
    words["edge"] = ((words["word_index"] == 1) | (words["word_index"] == last)).astype(int)
    words = words.merge(published.drop_duplicates(), on=KEY, how="left", validate="one_to_one")
    return Corpus(words, readings.reset_index(drop=True))


def _displayed_words(folder: Path) -> pd.DataFrame:
    """Stray quotes made R swallow whole lines into a word. Line by line, the text is whole."""
    rows = []
    for experiment in EXPERIMENTS:
        for line in read_text(folder / f"{experiment}_aswords_stats").splitlines()[1:]:
            fields = line.split()
            # A swallowed line has no row name before its item number.
            item, position, _, word, *_ = fields[1:] if line.startswith('"') else fields
            rows.append((f"{experiment}-{item}", int(position), word.strip('"')))
    return pd.DataFrame(rows, columns=[*KEY, "word"])
