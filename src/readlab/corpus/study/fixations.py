"""Reading measures from sequences of fixations. docs/readings.md defines each."""

import numpy as np
import pandas as pd

from readlab.corpus.corpus import refuse_repeats
from readlab.corpus.settings import DESIGN, EVENTS, EYE_TIMES, MILLISECONDS, ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.study.sentences import trial_numbers
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY
from readlab.io.columns import with_numbers
from readlab.io.labels import first_rows, groups, varies
from readlab.io.places import refuse_rows

_OF_FIXATIONS = ["fixation_duration", "fixation_index", "fixation_count", *EYE_TIMES, *EVENTS, *KEY]


def on_text(fixations: pd.DataFrame, settings: ReadingsSettings, tally: Tally) -> pd.DataFrame:
    """The fixations on words, in order. A gap in `fixation_index` shows that the eyes left."""
    sources.require(fixations, "word_index", "the position of the word that was fixated")
    if "fixation_index" in fixations:
        index = with_numbers(fixations, ["fixation_index"])["fixation_index"]
        refuse_rows(fixations, "fixations", index.isna(), "has no fixation_index")
        trial = [name for name in ("reader", "trial") if name in fixations]
        if fixations.duplicated([*trial, "fixation_index"]).any():
            trial += [name for name in ("sentence_id", *DESIGN, "text_id") if name in fixations]
        refuse_repeats(fixations, [*trial, "fixation_index"], "a fixation")
        fixations = fixations.iloc[np.lexsort((index, groups(fixations, trial)))]
    fixations = with_numbers(fixations, ["word_index", "fixation_duration"])
    if settings.merge_fixations_below:
        short = _shorter(fixations, settings.merge_fixations_below, settings.unit)
        fixations = _merged(fixations, short, settings.merge_fixations_below, tally)
    if limit := settings.drop_fixations_below:
        short = _shorter(fixations, limit, settings.unit)
        fixations = tally.drop(fixations, short, f"fixations below {limit:g} ms")
    position = fixations["word_index"]
    fixations = fixations.assign(fixation_index=np.arange(len(fixations)))
    off_text = position.isna() | (position < (settings.first_word or 0))
    return tally.drop(fixations, off_text, "fixations off the text")


def _shorter(fixations: pd.DataFrame, limit: float, unit: str) -> np.ndarray:
    """A duration of 0 or less is not short but wrong, and is refused later."""
    duration = (fixations["fixation_duration"].to_numpy(float) * MILLISECONDS[unit]).round(6)
    return (duration > 0) & (duration < limit)


def _merged(fixations: pd.DataFrame, short: np.ndarray, limit: float, tally: Tally) -> pd.DataFrame:
    """Each short fixation added to the last longer one before it on the same visit to its word,
    or else to the next. A visit with only short ones becomes one fixation."""
    names = ["reader", "trial", "sentence_id", *DESIGN, "text_id", "word_index"]
    word = groups(fixations, [name for name in names if name in fixations])
    visit = np.cumsum((np.diff(word, prepend=-1) != 0) | fixations["word_index"].isna()) - 1
    visit, own = np.asarray(visit), np.arange(len(fixations))
    longer = pd.Series(own).mask(short).groupby(visit).ffill().groupby(visit).bfill()
    into = np.where(longer.isna(), first_rows(visit)[visit], longer).astype(int)
    total = np.bincount(into, fixations["fixation_duration"], len(own))
    step = f"fixations below {limit:g} ms, merged with a neighbour"
    return tally.drop(fixations.assign(fixation_duration=total), into != own, step)


def measured(
    fixations: pd.DataFrame, words: pd.DataFrame, row: np.ndarray, whole_texts: bool
) -> pd.DataFrame:
    """A reading of every word in each sentence that a trial's fixations fall on.

    `row` is each fixation's place in `words`, which are in order. Columns that are the same
    throughout each trial are kept.
    """
    sentence_of_word = groups(words, ["sentence_id"])
    together = "text_id" in words and (whole_texts or "trial" in fixations)
    screen = groups(words, ["text_id"]) if together else sentence_of_word
    if together:
        screen = np.where(words["text_id"].isna(), -1 - sentence_of_word, screen)
    trial = trial_numbers(fixations, screen[row])
    refuse_rows(
        fixations,
        "fixations",
        np.diff(trial, prepend=0) < 0,
        "goes back to a sentence after others. Tell rereadings apart by `trial`, and give "
        "sentences that were shown together a `text_id` and one `trial`",
    )
    sizes = np.bincount(sentence_of_word)
    starts = np.cumsum(sizes) - sizes
    shown, visit = np.unique(trial * len(sizes) + sentence_of_word[row], return_inverse=True)
    trial_shown, sentence = np.divmod(shown, len(sizes))
    shift = np.cumsum(sizes[sentence]) - sizes[sentence] - starts[sentence]
    word = np.arange(sizes[sentence].sum()) - np.repeat(shift, sizes[sentence])

    others = fixations.drop(columns=_OF_FIXATIONS, errors="ignore")
    of_trials = [name for name in others if not varies(others[name], trial).any()]
    readings = others[of_trials].iloc[np.repeat(first_rows(trial)[trial_shown], sizes[sentence])]
    return readings.assign(
        **{name: words[name].array.take(word) for name in KEY},
        **_measures(
            row + shift[visit],
            fixations["fixation_duration"].to_numpy(float),
            np.diff(fixations["fixation_index"], prepend=-2) == 1,
            len(word),
        ),
    )


def _measures(
    reading: np.ndarray, duration: np.ndarray, unbroken: np.ndarray, count: int
) -> dict[str, np.ndarray]:
    """`reading` numbers the words of all trials in one sequence, so no trial needs its own loop.

    `unbroken` is false for a fixation that follows one off the text.
    """

    def total(of: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(of, values, count)

    furthest = np.maximum.accumulate(reading)
    advances = np.diff(furthest, prepend=-1) > 0
    step = np.diff(reading, prepend=-1)
    opens_run = (step != 0) | ~unbroken
    in_first_pass = advances[opens_run][np.cumsum(opens_run) - 1]
    fixation_count = np.bincount(reading, minlength=count)
    skipped = total(reading, advances) == 0
    first_pass = {
        "FFD": total(reading, duration * advances),
        "FPRT": total(reading, duration * in_first_pass),
        "RPD": total(furthest, duration),
        "regression_out": total(furthest, reading < furthest) > 0,
    }
    any_pass = {"TFT": total(reading, duration), "regression_in": total(reading, step < 0) > 0}
    measures = {name: np.where(skipped, np.nan, values) for name, values in first_pass.items()}
    measures |= {name: np.where(fixation_count, x, np.nan) for name, x in any_pass.items()}
    measures |= {"skipped": skipped.astype(int), "fixation_count": fixation_count}
    order = (*EYE_TIMES, *EVENTS, "fixation_count")
    return {name: measures[name] for name in order if name in measures}
