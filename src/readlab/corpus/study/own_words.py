"""Readings that come with no stimuli: they have the words or sentences themselves, or none."""

import logging

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.corpus import refuse_repeats, trial_columns
from readlab.corpus.settings import DESIGN
from readlab.corpus.study import sentences, sources
from readlab.corpus.study.stimuli import Stimuli, counted, in_order, split_rows
from readlab.corpus.words import KEY, follows_gap, is_mark
from readlab.io.labels import first_rows, groups, labels, varies, with_spaces
from readlab.io.places import refuse_rows

log = logging.getLogger(__name__)
_OF_WORDS = (*DESIGN, "text_id", "region", "space_after")


def has_words(readings: pd.DataFrame) -> bool:
    """A `word` with no position, once in each trial, is just the item's critical word."""
    if "word" not in readings or "word_index" in readings:
        return "word" in readings
    trials = sources.with_sentence_ids(readings)
    return "sentence_id" not in trials or bool(trials.duplicated(trial_columns(trials)).any())


def as_experiment(readings: pd.DataFrame) -> pd.DataFrame:
    """The readings of an experiment whose files have no words."""
    readings = sources.with_sentence_ids(readings)
    if "sentence_id" not in readings:
        sources.require(readings, "reader", "the readers' names or numbers")
    elif "reader" not in readings or "word_index" in readings:
        names = [name for name in ("word_index", "region") if name in readings]
        refuse_repeats(readings, [*trial_columns(readings), *names], "a reader's word")
    if "word_index" in readings:
        log.info(
            "The readings have no words, so predictors cannot be computed. If a column has them, "
            "write `columns: {word: YOUR_COLUMN}`."
        )
    return readings


def from_texts(readings: pd.DataFrame) -> tuple[Stimuli, pd.DataFrame]:
    """The stimuli of readings that have the whole sentence in each row, and those readings."""
    marked = "sentence_id" in readings
    readings = sources.with_sentence_ids(readings)
    numbered = "sentence_id" not in readings
    if numbered:
        readings = readings.assign(sentence_id=pd.factorize(readings["text"], sort=True)[0] + 1)
    sentence = groups(readings, ["sentence_id"])
    fault = "has another text than an earlier row of its sentence"
    refuse_rows(readings, "readings", varies(readings["text"], sentence), fault)
    shared = _agreed(readings, (*DESIGN, "text_id"), sentence)
    texts = _by_number(readings[["sentence_id", "text", *shared]].iloc[first_rows(sentence)])
    words = in_order(split_rows(texts, None))
    return Stimuli(words, numbered, marked), readings.drop(columns="text")


def from_means(means: pd.DataFrame) -> tuple[Stimuli, pd.DataFrame]:
    """The stimuli of a file with a row for each word, and its other columns in the same order.

    Some words may have no row. Such a corpus serves the file's own predictors, and no model's.
    """
    marked = "sentence_id" in means
    means = sources.with_sentence_ids(means, by_text=True)
    sources.require(means, "sentence_id", "each word's sentence, or its text as text_id")
    if "word_index" not in means:
        means = counted(means)
        pairs = means.assign(word_index=means["word"].shift()).duplicated([*KEY, "word"])
        if pairs.mean() > 1 / 3:  # The words come again and again, for one reader after another.
            sources.require(means, "reader", "the readers' names or numbers")
    refuse_repeats(means, KEY, "a word")
    means = in_order(_by_number(means.assign(word=labels(means["word"], with_spaces))))
    of_words = ["word", *(name for name in _OF_WORDS if name in means)]
    return Stimuli(means[[*KEY, *of_words]], False, marked), means.drop(columns=of_words)


def from_readers(readings: pd.DataFrame, by_item: bool) -> tuple[Stimuli, pd.DataFrame]:
    """The stimuli of readings that have their words, and those readings with a `sentence_id`.

    Where readers differ on a word, most of them win.
    """
    sources.require(readings, "word_index", "each word's position in its sentence")
    refuse_rows(readings, "readings", readings["word"].fillna("") == "", "has an empty word")
    marked = "sentence_id" in readings
    readings = sources.with_sentence_ids(readings, by_text=True) if by_item else readings
    numbered = "sentence_id" not in readings
    if numbered:
        readings = readings.assign(sentence_id=sentences.numbered_by_words(readings))
    spelling = groups(readings, [*KEY, "word"])
    commonest = first_rows(spelling)[np.argsort(-np.bincount(spelling), kind="stable")]
    rows = np.sort(commonest[~readings[KEY].iloc[commonest].duplicated()])
    words = readings[[*KEY, "word", *_agreed(readings, _OF_WORDS, groups(readings, KEY))]]
    words = words.iloc[rows].assign(word=lambda words: labels(words["word"], with_spaces))
    words = in_order(_by_number(words) if marked else words)
    _refuse_lost_words(words, readings)
    return Stimuli(words, numbered, marked), readings


def _agreed(readings: pd.DataFrame, names: tuple[str, ...], group: np.ndarray) -> list[str]:
    return [name for name in names if name in readings and not varies(readings[name], group).any()]


def _by_number(table: pd.DataFrame) -> pd.DataFrame:
    """Sentences with numbers are put in their order, also where the first reader lacks one."""
    numbers = is_numeric_dtype(table["sentence_id"])
    return table.sort_values("sentence_id", kind="stable") if numbers else table


def _refuse_lost_words(words: pd.DataFrame, readings: pd.DataFrame) -> None:
    """Where skipped words have no rows, only punctuation shows that a sentence is whole."""
    advice = (
        "Give the sentences, as in `stimuli: FILE`, or do without predictors by "
        "`columns: {word: null}`"
    )
    refuse_rows(
        words,
        "readings",
        follows_gap(words),
        lambda row: (
            f"has {words['word'].iloc[row]!r}, but the word before it in sentence "
            f"{words['sentence_id'].iloc[row]} has no row. {advice}"
        ),
    )
    trial = groups(readings, trial_columns(readings))
    sizes = readings["sentence_id"].iloc[first_rows(trial)].map(words["sentence_id"].value_counts())
    if (np.bincount(trial) < sizes.to_numpy()).any():
        last = words.drop_duplicates("sentence_id", keep="last")
        refuse_rows(
            last,
            "readings",
            last["word"].map(lambda word: not is_mark(word[-1])),
            f"may not be its sentence's last word, since some words have no rows. {advice}",
        )
