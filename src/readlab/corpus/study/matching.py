"""Joining readings to the stimuli's words, never one word off and never losing a row unseen."""

import logging

import numpy as np
import pandas as pd

from readlab.corpus.corpus import reader_column, without_shared
from readlab.corpus.settings import DESIGN, ExcludeSettings
from readlab.corpus.study import sentences, sources
from readlab.corpus.study.sentences import Screens
from readlab.corpus.study.stimuli import Stimuli
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.io.labels import groups, labels
from readlab.io.places import refuse_rows

log = logging.getLogger(__name__)


def matched(
    readings: pd.DataFrame,
    stimuli: Stimuli,
    tally: Tally,
    first_word: int | None,
    exclude: ExcludeSettings,
) -> tuple[pd.DataFrame, np.ndarray, bool]:
    """The readings with their words' key, those words' rows, and whether trials show texts."""
    words, numbered = stimuli.words, stimuli.numbered
    candidates = [Screens(words, by) for by in ("sentence_id", "text_id") if by in words]
    named = [
        (s, names) for s in candidates if (names := sentences.identifying_columns(readings, s))
    ]
    has_words = "word" in readings and "fixation_duration" not in readings
    by_region = "word_index" not in readings and "region" in readings and "region" in words
    by_region = by_region and bool(named) and not has_words
    if "word_index" not in readings and not by_region:
        readings = _counted(readings, named[0][1] if named else [])
    offset = None
    if has_words and (not named or (numbered and "sentence_id" not in readings)):
        screens, screen, offset = sentences.by_words(readings, candidates, exclude)
    elif named:
        screens, names = named[0]
        if numbered and names == ["sentence_id"]:
            fault = "has the sentence_id 0, and stimuli without one count from 1"
            refuse_rows(readings, "readings", readings["sentence_id"].eq(0), fault)
        screen = sentences.by_identifiers(readings, screens, names, exclude.other_sentences)
    else:
        raise ReadlabError(
            "Nothing tells which of the stimuli a row is of. Give both files a sentence_id, or an "
            "item and a condition, as in `columns: {sentence_id: YOUR_COLUMN}`."
        )
    known = screen >= 0
    readings = tally.drop(readings, ~known, "sentences that the stimuli lack")
    if by_region:
        row = _rows_by_region(readings, screens, screen[known])
    elif offset is None:
        row = _rows_by_position(readings, screens, screen[known], first_word)
    else:
        row = screens.word_rows(screen[known], offset[known])
    if exclude.other_words:
        trial = sentences.trial_numbers(readings, screen[known])
        differs = np.bincount(trial, sentences.other_words(readings, words, row))[trial] > 0
        readings, row = tally.drop(readings, differs, "trials with other words"), row[~differs]
    sentences.refuse_other_words(readings, words, row)
    if unread := np.count_nonzero(np.bincount(screen[known], minlength=len(screens.sizes)) == 0):
        log.warning("No one read %d of the %d stimuli.", unread, len(screens.sizes))
    readings = without_shared(readings.drop(columns="word", errors="ignore"), words, row)
    key = {name: words[name].array.take(row) for name in KEY}
    return readings.assign(**key), row, screens.by == "text_id"


def _counted(readings: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Positions from the order of the rows, which their words then confirm."""
    trial = [name for name in ("trial", *DESIGN) if name in readings] + names
    if "word" not in readings or not trial:
        sources.require(readings, "word_index", "each word's position in its sentence")
    return readings.assign(
        word_index=readings.groupby(groups(readings, [*reader_column(readings), *trial])).cumcount()
        + 1
    )


def _rows_by_region(readings: pd.DataFrame, screens: Screens, screen: np.ndarray) -> np.ndarray:
    """Readings that have no positions name their regions."""
    words = screens.words
    regions = pd.MultiIndex.from_arrays([groups(words, [screens.by]), labels(words["region"])])
    if regions.has_duplicates:
        sources.require(readings, "word_index", "each word's position in its sentence")
    row = regions.get_indexer(pd.MultiIndex.from_arrays([screen, labels(readings["region"])]))
    refuse_rows(
        readings,
        "readings",
        row < 0,
        lambda at: f"is of the region {readings['region'].iloc[at]}, which its sentence lacks",
    )
    return row


def _rows_by_position(
    readings: pd.DataFrame, screens: Screens, screen: np.ndarray, first_word: int | None
) -> np.ndarray:
    """Positions count from 0 or from 1, whichever the words or the sentences' lengths confirm."""
    position = readings["word_index"].to_numpy()
    if screens.by == "sentence_id":
        # Where the stimuli's positions run on through a text, the readings' do.
        position = position - screens.first_words["word_index"].to_numpy()[screen] + 1
    if first_word is not None:
        return screens.word_rows(screen, position - first_word)
    options = [screens.word_rows(screen, position - first) for first in (1, 0)]
    faults = [sentences.other_words(readings, screens.words, row).sum() for row in options]
    row = options[int(np.argmin(faults))]
    if max(faults) == 0 or (min(faults) == 0 and "word" not in readings):
        _refuse_unseen_ends(readings, screens, screen, row)
    return row


def _refuse_unseen_ends(
    readings: pd.DataFrame, screens: Screens, screen: np.ndarray, row: np.ndarray
) -> None:
    """Without words, only readings of the last ones show that the positions are the stimuli's."""
    seen = np.isin(screens.rows, row)
    read = np.bincount(screen, minlength=len(screens.sizes)) > 0
    unended = read & ~seen[screens.starts + screens.sizes - 1]
    trial = sentences.trial_numbers(readings, screen)
    position = np.argsort(screens.rows)[row] - screens.starts[screen]
    rows_lack = "fixation_duration" in readings or (position >= np.bincount(trial)[trial]).any()
    # Where skipped words have no rows, all readers may have skipped some last words.
    if unended.sum() > (read.sum() / 2 if rows_lack else 0):
        refuse_rows(
            screens.first_words,
            "stimuli",
            unended,
            "has a sentence whose last word has no reading, so the positions may be one off, or "
            "count regions. Split the stimuli as they were shown, or write `first_word: 1` (or 0)",
        )
