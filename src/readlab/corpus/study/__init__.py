"""A researcher's own stimuli and readings, made into a checked corpus."""

import logging
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.corpus import Corpus
from readlab.corpus.exclusions import time_columns
from readlab.corpus.settings import ExcludeSettings, ReadingsSettings, StimuliSettings
from readlab.corpus.study import fixations, sentences, sources, times
from readlab.corpus.study.matching import matched
from readlab.corpus.study.readings import Rows, read_rows
from readlab.corpus.study.stimuli import as_stimuli, read_stimuli, words_in
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.places import located, refuse_rows
from readlab.io.tables import naming
from readlab.io.tables.cells import Cells

log = logging.getLogger(__name__)
_NO_TIMES = (
    "No column of the readings is known to hold times, so none were checked. Map yours to rt, "
    "FPRT, TFT or fixation_duration, as in `columns: {rt: YOUR_COLUMN}`."
)


class Study:
    """Reads the stimuli, if there are any, and then the readings. Files lie in `folder`."""

    def __init__(self, folder: Path, exclude: ExcludeSettings, tally: Tally) -> None:
        self.folder, self.exclude, self.tally = folder, exclude, tally
        self.words: pd.DataFrame | None = None
        self.numbered = False
        self.stimuli_file: tuple[Path, str | None] | None = None

    def add_stimuli(self, settings: StimuliSettings, table: pd.DataFrame | None = None) -> None:
        if table is None:
            path, *more = sources.find_files(self.folder, settings.file)
            if more:
                raise ReadlabError(f"The stimuli must be one file, and {settings.file} is several.")
            self.stimuli_file = path, settings.sheet
            with naming(path):
                self.words, self.numbered = as_stimuli(read_stimuli(path, settings), settings)
        else:
            with naming(settings.file):
                cells = Cells(located(table, f"{settings.file}, row"), None)
                self.words, self.numbered = as_stimuli(cells, settings)

    def corpus(
        self, settings: ReadingsSettings | None, table: pd.DataFrame | None = None
    ) -> Corpus:
        """The checked corpus, before the exclusions that were asked for."""
        if settings is None:
            assert self.words is not None
            words = self.words.reset_index(drop=True)
            self.tally.count("read", "readings", 0, 0)
            return Corpus(words, words[KEY].assign(reader="").iloc[:0])
        if table is None:
            paths = sources.find_files(self.folder, settings.file)
            paths = [p for p in paths if (p, settings.sheet) != self.stimuli_file] or paths
        with naming(self.folder / settings.file):
            rows = read_rows(paths if table is None else table, settings, self.tally)
            return self._joined(rows, settings)

    def _joined(self, rows: Rows, settings: ReadingsSettings) -> Corpus:
        readings, words, first_word = rows.table, self.words, rows.first_word
        by_fixation = "fixation_duration" in readings
        if not by_fixation and not time_columns(readings):
            log.warning(_NO_TIMES)
        if by_fixation:
            readings = fixations.on_text(readings, first_word, self.tally)
        if "word_index" in readings:
            readings = sources.with_positions(readings)
        if words is None:
            # A text's order is that of its numbers, also where its first reader lacks a sentence.
            by_number = "sentence_id" in readings and is_numeric_dtype(readings["sentence_id"])
            readings = _with_sentences(readings, rows.from_data_viewer)
            words, first_word = words_in(readings, by_number), min(1, readings["word_index"].min())
        readings, row, whole_texts = matched(
            readings,
            words,
            self.tally,
            numbered=self.numbered,
            first_word=first_word,
            exclude=self.exclude,
        )
        readings = times.checked_times(readings, settings.unit, self.exclude, self.tally)
        if by_fixation:
            readings = fixations.measured(readings, words, row, whole_texts)
            self.tally.count("measures from the fixations", "readings", 0, len(readings))
        first = [name for name in ("reader", "trial", *KEY) if name in readings]
        corpus = Corpus(words, readings[[*first, *readings.columns.drop(first)]]).checked()
        if by_fixation:
            return corpus
        readings = times.without_unread_trials(corpus.readings, corpus.words, row, self.tally)
        return Corpus(corpus.words, readings.reset_index(drop=True))


def _with_sentences(readings: pd.DataFrame, from_data_viewer: bool) -> pd.DataFrame:
    """Readings that must supply the words themselves, with a `sentence_id`."""
    if "fixation_duration" in readings:
        raise ReadlabError("fixations miss the skipped words. Give the sentences under `stimuli`.")
    sources.require(readings, "word", "the words, if there is no file of `stimuli`")
    sources.require(readings, "word_index", "each word's position in its sentence")
    refuse_rows(readings, "readings", readings["word"].fillna("") == "", "has an empty word")
    # In a report, practice trials and fillers often share their numbers with the items.
    readings = readings if from_data_viewer else sources.with_sentence_ids(readings)
    if "sentence_id" in readings:
        return readings
    return readings.assign(sentence_id=sentences.numbered_by_words(readings))
