"""A researcher's own stimuli and readings, made into a checked corpus."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.exclusions import time_columns
from readlab.corpus.settings import (
    ExcludeSettings,
    FileSettings,
    ReadingsSettings,
    StimuliSettings,
)
from readlab.corpus.study import fixations, own_words, sources, times
from readlab.corpus.study.design import with_design
from readlab.corpus.study.formats import Format, region_columns
from readlab.corpus.study.matching import matched
from readlab.corpus.study.readings import as_readings, read_readings
from readlab.corpus.study.stimuli import Stimuli, as_stimuli, read_stimuli
from readlab.corpus.tally import Tally
from readlab.corpus.word_columns import with_word_columns
from readlab.corpus.words import KEY, no_words, refuse_gaps
from readlab.errors import ReadlabError
from readlab.io.labels import first_rows, groups
from readlab.io.places import refuse_rows
from readlab.io.tables import naming

log = logging.getLogger(__name__)
MOST_WORDS = 5_000
_NO_TIMES = (
    "No column of the readings is known to hold times, so none were checked. Map yours to rt, "
    "FPRT, TFT or fixation_duration, as in `columns: {rt: YOUR_COLUMN}`."
)


class Study:
    """Reads the stimuli, if there are any, and then the readings. Files lie in `folder`.

    `shared` maps columns as the key `columns` does, in whichever of the files has them.
    """

    def __init__(
        self,
        folder: Path,
        exclude: ExcludeSettings,
        tally: Tally,
        shared: dict[str, list[str] | None] | None = None,
    ) -> None:
        self.folder, self.exclude, self.tally = folder, exclude, tally
        self.shared = sources.SharedColumns(shared or {})
        self.stimuli: Stimuli | None = None
        self.stimuli_files: list[tuple[Path, str | None]] = []

    def add_stimuli(self, settings: StimuliSettings, table: pd.DataFrame | None = None) -> None:
        if table is None:
            paths = sources.find_files(self.folder, settings.files)
            self.stimuli_files = [(path, settings.sheet) for path in paths]
        with naming(self._name(settings, table)):
            if table is None:
                files = {str(p): read_stimuli(p, settings, self.shared.columns) for p in paths}
            else:
                files = {settings.name: sources.from_frame(table, settings)}
            self.stimuli = as_stimuli(files, self.shared.taken(settings, files))
            refuse_gaps(self.stimuli.words)

    def stimuli_alone(self, language: str | None) -> Corpus:
        """A corpus that no one has read yet."""
        assert self.stimuli is not None
        self.tally.count("read", "readings", 0, 0)
        words = _within_limit(self.stimuli.in_sentences(language=language))
        corpus = Corpus(words, words[KEY].assign(reader="").iloc[:0])
        return with_design(corpus, self.stimuli.settings)

    def corpus(self, settings: ReadingsSettings, table: pd.DataFrame | None = None) -> Corpus:
        """The checked corpus, before the exclusions that were asked for."""
        if table is None:
            paths = sources.find_files(self.folder, settings.files)
            paths = [p for p in paths if (p, settings.sheet) not in self.stimuli_files] or paths
        with naming(self._name(settings, table)):
            files, program = read_readings(paths if table is None else table, settings)
            settings = self.shared.taken(settings, files, last=True)
            readings = as_readings(files, program, settings, self.tally)
            del files
            if settings.first_word is None:
                settings = settings.model_copy(update={"first_word": program.first_word})
            corpus = self._joined(readings, settings, program)
            return with_design(corpus, settings, self.stimuli.settings if self.stimuli else None)

    def _name(self, settings: FileSettings, table: pd.DataFrame | None) -> str | Path:
        if table is not None:
            return settings.name
        return self.folder / sources.common_pattern(settings.files)

    def _joined(
        self, readings: pd.DataFrame, settings: ReadingsSettings, program: Format
    ) -> Corpus:
        by_fixation, first_word = "fixation_duration" in readings, settings.first_word
        if by_fixation:
            readings = fixations.on_text(readings, settings, self.tally)
        elif settings.drop_fixations_below or settings.merge_fixations_below:
            sources.require(readings, "fixation_duration", "the durations of single fixations")
        elif not time_columns(readings):
            log.warning(_NO_TIMES)
        if "word_index" in readings:
            readings = sources.with_positions(readings)
        stimuli = self.stimuli
        if stimuli is None and settings.columns.get("text"):
            stimuli, readings = own_words.from_texts(readings)
        readings = region_columns.placed(readings, stimuli.words if stimuli else None)
        if stimuli is None and by_fixation:
            raise ReadlabError(
                "fixations miss the skipped words. Give the sentences, as in `stimuli: FILE`."
            )
        if stimuli is None and not own_words.has_words(readings):
            return self._without_words(readings, settings)
        if stimuli is None and "reader" not in readings:
            stimuli, readings = own_words.from_means(readings)
            row, whole_texts = np.arange(len(readings)), False
        else:
            if stimuli is None:
                stimuli, readings = own_words.from_readers(
                    readings, program.items_identify(readings)
                )
                first_word = min(1, readings["word_index"].min())
            readings, row, whole_texts = matched(
                readings, stimuli, self.tally, first_word, self.exclude
            )
        readings = times.checked_times(readings, settings.unit, self.exclude, self.tally)
        if by_fixation:
            readings = fixations.measured(readings, stimuli.words, row, whole_texts)
            self.tally.count("measures from the fixations", "readings", 0, len(readings))
        return self._finished(readings, None if by_fixation else row, stimuli, settings)

    def _without_words(self, readings: pd.DataFrame, settings: ReadingsSettings) -> Corpus:
        readings = own_words.as_experiment(readings)
        readings = times.checked_times(readings, settings.unit, self.exclude, self.tally)
        return Corpus(no_words(), _key_first(readings)).checked()

    def _finished(
        self,
        readings: pd.DataFrame,
        row: np.ndarray | None,
        stimuli: Stimuli,
        settings: ReadingsSettings,
    ) -> Corpus:
        """The corpus of readings that have their words' key, and perhaps their `row` in them."""
        corpus = Corpus(stimuli.words, _key_first(readings)).checked()
        readings = corpus.readings.set_axis(readings.index)
        row = corpus.word_rows() if row is None else row
        unread = times.in_unread_trial(readings, corpus.words, row)
        readings, row = self.tally.drop(readings, unread, "trials with no fixation"), row[~unread]
        words = _within_limit(stimuli.in_sentences(settings.split_sentences, settings.language))
        if words["sentence_id"].nunique() > stimuli.words["sentence_id"].nunique():
            if "reader" in readings and "trial" not in readings:
                # A passage's sentences were read in one trial, and share its question.
                readings = readings.assign(trial=readings["sentence_id"])
            readings = readings.assign(**{name: words[name].array.take(row) for name in KEY})
            added = words.columns.difference(stimuli.words.columns)
            readings = _key_first(readings.rename(columns={n: f"{n}_in_file" for n in added}))
        corpus = with_word_columns(words, readings, row, settings.predictors)
        return Corpus(corpus.words, corpus.readings.reset_index(drop=True))


def _key_first(readings: pd.DataFrame) -> pd.DataFrame:
    first = [name for name in ("reader", "trial", *KEY) if name in readings]
    return readings[[*first, *readings.columns.drop(first)]]


def _within_limit(words: pd.DataFrame) -> pd.DataFrame:
    sentence = groups(words, ["sentence_id"])
    too_far = np.arange(len(words)) - first_rows(sentence)[sentence] == MOST_WORDS
    refuse_rows(words, "stimuli", too_far, f"takes a sentence past the limit, {MOST_WORDS:,} words")
    return words.reset_index(drop=True)
