"""ZuCo (Hollenstein et al. 2018, 2020) and GECO (Cop et al. 2017), from the lower-cased
per-reader files of Hollenstein and Beinborn (2021)."""

from pathlib import Path

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError

FILES = "*-relfix-feats.csv"
# ZuCo has punctuation in rows of its own, which the paper drops. & and *** are words.
_PUNCTUATION = r"[-–.,;:!?)]+"


def read_zuco(folder: Path, tally: Tally) -> Corpus:
    """ZuCo 1's two normal-reading tasks and ZuCo 2's one, with `TRT` in the files' own unit.

    `punctuated` is a word with its punctuation put back, as in its sentence's first trial.
    """
    rows = _read_readers(folder / "extract_human_fixations/data/zuco", tally)
    return _pooled(_without_punctuation(rows, tally), "punctuated", tally)


def read_geco(folder: Path, tally: Tally) -> Corpus:
    """GECO's monolingual readers, with `TRT` in ms, and each word's `word_class`."""
    folder = folder / "extract_human_fixations/data/geco"
    rows = _without_punctuation(_read_readers(folder, tally), tally)
    corpus = _pooled(rows, "word_id_orig", tally)
    material = pd.read_csv(folder / "EnglishMaterial_corrected.csv", index_col="WORD_ID")
    words = corpus.words.rename(columns={"word_id_orig": "word_class"})
    words["word_class"] = words["word_class"].map(material["PART_OF_SPEECH"])
    return Corpus(words, corpus.readings)


def _read_readers(folder: Path, tally: Tally) -> pd.DataFrame:
    paths = sorted(folder.rglob(FILES))
    if not paths:
        raise ReadlabError(f"{folder} has no files {FILES}. `readlab fetch` gets them.")
    rows = pd.concat(map(_read_reader, paths), ignore_index=True)
    tally.count("read", "rows", 0, len(rows))
    return rows


def _without_punctuation(rows: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """The rows of words. In `punctuated`, each has the marks that follow it in its trial."""
    is_mark = rows["word"].str.fullmatch(_PUNCTUATION)
    word_before = rows.index.to_series().mask(is_mark).groupby(rows["trial"]).ffill()
    # Marks before a trial's first word are ellipses that the extraction garbled, and are left out.
    marks = rows.loc[is_mark, "word"].str.replace(r"^([-–])$", r" \1", regex=True).astype(object)
    following = marks.groupby(word_before[is_mark].dropna().astype(int)).sum().astype("str")
    # An ellipsis was saved once for each of its dots.
    following = following.str.replace(r"\.{4,}", "...", regex=True)
    rows = rows.assign(punctuated=rows["word"] + following.reindex(rows.index).fillna(""))
    return tally.drop(rows, is_mark, "punctuation marks in rows of their own")


def _pooled(rows: pd.DataFrame, word_column: str, tally: Tally) -> Corpus:
    """Equal texts are one sentence. One-word sentences, and trials with no time, are left out."""
    trials = rows.groupby("trial", sort=False)
    rows = rows.assign(word_index=trials.cumcount() + 1)
    unusable = {
        "trials with no time on any word": trials["TRT"].transform("sum") <= 0,
        "trials of a one-word sentence": trials["word"].transform("size") == 1,
    }
    for step, bad in unusable.items():
        rows = tally.drop_trials(rows, bad[rows.index], step, ["trial"])
    texts = (rows["word"] + " ").astype(object).groupby(rows["trial"], sort=False).sum()
    sentence_of_trial = pd.Series(pd.factorize(texts)[0] + 1, index=texts.index)
    rows["sentence_id"] = rows["trial"].map(sentence_of_trial)
    words = rows[[*KEY, "word", word_column]].drop_duplicates(KEY, ignore_index=True)
    return Corpus(words, rows[["reader", "trial", *KEY, "TRT"]].reset_index(drop=True))


def _read_reader(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, dtype={"word": str, "sentence_id": str}, na_filter=False)
    reader = path.name.split("-")[0]
    trial = f"{path.parent.name}-{reader}-" + rows["sentence_id"]
    # GECO's two words "none" were taken for missing values upstream, and saved empty.
    word = rows["word"].replace("", "none")
    return rows.assign(word=word, reader=reader, trial=trial)
