"""The usual exclusions, each of them counted."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.conditions import condition_columns, meets
from readlab.corpus.corpus import Corpus, reader_column, trial_columns
from readlab.corpus.excluded_words import WORD_EXCLUSIONS, excluded_mark
from readlab.corpus.settings import EYE_TIMES, ExcludeSettings
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import column_named, plain, with_numbers
from readlab.io.labels import first_rows, groups, varies


def exclude(corpus: Corpus, **settings: Any) -> tuple[Corpus, pd.DataFrame]:
    """The corpus after exclusions, with all its words, and a table that counts them: a row for
    each `step` and `unit`, with the numbers `excluded` and `remaining`.

    The keywords are those of `exclude` in docs/readings.md: `readers="accuracy < 0.8"`,
    `trials="accuracy == 0"`, `edges=True`, `punctuation=True`, `times={"FPRT": [80, 2000]}`,
    `outliers=3`. Times are in ms, and `outliers` in standard deviations.
    """
    tally = Tally()
    tally.count("read", "readings", 0, len(corpus.readings))
    kept = after_exclusions(corpus.checked(), ExcludeSettings.checked(settings), tally)
    return kept, tally.table()


def after_exclusions(corpus: Corpus, settings: ExcludeSettings, tally: Tally) -> Corpus:
    """A checked corpus without what `settings` exclude."""
    corpus = corpus.with_measures(settings.times)
    readings = corpus.readings
    by_word = [name for name in WORD_EXCLUSIONS if getattr(settings, name)]
    if by_word and not corpus.has_words:
        raise ReadlabError(f"The readings have no words, so `{by_word[0]}` cannot be excluded.")
    if settings.readers and not corpus.has_readers:
        raise ReadlabError("The readings are means, and have no readers to exclude.")
    if settings.readers or settings.trials or by_word:
        readings = readings[_kept(corpus, settings, by_word, tally)].reset_index(drop=True)
        # These marks are false on every row that is kept. That they exist tells relative fixation
        # that the other words were excluded, and not skipped.
        readings = readings.assign(**dict.fromkeys(map(excluded_mark, by_word), False))
    if settings.times or settings.outliers:
        readings = _trimmed(readings, settings, tally)
    return Corpus(corpus.words, readings)


def time_columns(readings: pd.DataFrame) -> list[str]:
    """The standard measures of time. Beside an eye tracker's, `rt` is a response to the trial."""
    return [name for name in EYE_TIMES if name in readings] or ["rt"] * ("rt" in readings)


def cut_offs(readings: pd.DataFrame, settings: ExcludeSettings) -> dict[str, tuple[float, float]]:
    """The shortest and longest time to keep, for each measure that has them."""
    bounds = dict.fromkeys(time_columns(readings) if "all" in settings.times else [], "all")
    bounds |= {column_named(readings.columns, key): key for key in settings.times if key != "all"}
    return {
        name: (-math.inf if low is None else low, math.inf if high is None else high)
        for name, key in bounds.items()
        for low, high in [settings.times[key]]
    }


def _kept(
    corpus: Corpus, settings: ExcludeSettings, by_word: list[str], tally: Tally
) -> np.ndarray:
    row = corpus.word_rows() if corpus.has_words else np.arange(len(corpus.readings))
    reader = groups(corpus.readings, reader_column(corpus.readings))
    # Where nothing names the trials, each row is one.
    names = trial_columns(corpus.readings)
    trial = row if names == ["reader"] else groups(corpus.readings, names)
    kept = np.ones(len(row), bool)

    def remove(step: str, bad: np.ndarray, unit: str, member: np.ndarray) -> None:
        before, after = member[kept], member[kept & ~bad]
        if not len(after):
            raise ReadlabError(f"No readings are left without the {step}.")
        had, left = len(pd.unique(before)), len(pd.unique(after))
        tally.count(step, unit, had - left, left)
        tally.count(step, "readings", len(before) - len(after), len(after))
        kept[bad] = False

    whole_trial = (
        _whole_trials(corpus, row, trial) if settings.readers or settings.trials else trial
    )
    for condition in settings.readers:
        bad = _meeting(corpus, row, condition, reader, whole_trial)
        remove(f"readers with {condition}", bad, "readers", reader)
    for condition in settings.trials:
        bad = _meeting(corpus, row, condition, trial, trial)
        remove(f"trials with {condition}", bad, "trials", whole_trial)
    for name in by_word:
        step, chosen = WORD_EXCLUSIONS[name]
        remove(step, chosen(corpus.words)[row], "words", row)
    return kept


def _whole_trials(corpus: Corpus, row: np.ndarray, trial: np.ndarray) -> np.ndarray:
    """A number for each reading's trial, which counts once even if it showed several sentences."""
    if "trial" not in corpus.readings or "text_id" not in corpus.words:
        return trial
    text = groups(corpus.words, ["text_id"])[row]
    return groups(
        corpus.readings.assign(text_id=text), [*reader_column(corpus.readings), "trial", "text_id"]
    )


def _meeting(
    corpus: Corpus, row: np.ndarray, condition: str, unit: np.ndarray, trial: np.ndarray
) -> np.ndarray:
    """Whether each reading's reader or trial, its `unit`, meets the condition.

    Numbers are averaged within each trial, and then over the unit's trials.
    """
    known = list(map(str, dict.fromkeys([*corpus.readings, *corpus.words])))
    names = [column_named(known, name) for name in condition_columns([condition], known)]
    of_units = {}
    for name in names:
        values = corpus.readings[name] if name in corpus.readings else corpus.words[name].iloc[row]
        of_units[name] = _of_each_unit(values, condition, unit, trial).array
    return meets(pd.DataFrame(of_units), condition).to_numpy()[unit]


def _of_each_unit(
    values: pd.Series, condition: str, unit: np.ndarray, trial: np.ndarray
) -> pd.Series:
    if values.isna().all():
        raise ReadlabError(f"Nothing can meet {condition!r}: {values.name} is always missing.")
    if is_numeric_dtype(values):
        if plain(values.name) == "accuracy":
            _refuse_other_scales(values, condition)
        of_trial = values.astype(float).groupby(trial).mean()
        # Unrounded, the mean of many a 0.8 can fall below 0.8.
        return of_trial.groupby(unit[first_rows(trial)]).mean().round(10)
    if varies(values, unit).any():
        raise ReadlabError(
            f"{condition!r} cannot choose whole readers or trials: the text in {values.name} "
            "varies within one. Code it as 0 and 1, which are averaged."
        )
    return values.iloc[first_rows(unit)]


def _refuse_other_scales(accuracy: pd.Series, condition: str) -> None:
    if len(codes := accuracy[(accuracy < 0) | (accuracy > 100)]):
        raise ReadlabError(
            f"An accuracy of {codes.iloc[0]:g} would be averaged with the others. Leave it "
            "empty where there was no question or no answer."
        )
    bounds = re.findall(r"accuracy\s*[<>=!]+\s*(\d*\.?\d+)", condition, re.IGNORECASE)
    if accuracy.max() > 1 and any(0 < float(bound) <= 1 for bound in bounds):
        raise ReadlabError(
            f"The accuracy goes up to {accuracy.max():g}, but {condition!r} takes it for a share. "
            "Give both as shares from 0 to 1, or both in percent."
        )


def _trimmed(readings: pd.DataFrame, settings: ExcludeSettings, tally: Tally) -> pd.DataFrame:
    """Excluded times become missing, and are marked. An eye tracker's 0 is a skip, and no time."""
    bounds = cut_offs(readings, settings)
    names = list(dict.fromkeys([*bounds, *(time_columns(readings) if settings.outliers else [])]))
    if not names:
        raise ReadlabError(
            "The readings have no time with a standard name, such as rt or FPRT. Map yours under "
            "`columns`, or name it under `times`."
        )
    readings, reader = with_numbers(readings, names), groups(readings, reader_column(readings))
    for name in names:
        times = readings[name].to_numpy(float, na_value=np.nan)
        zero_counts = name == "rt" or (times < 0).any()
        given = ~np.isnan(times) & ((times != 0) | zero_counts)
        kept = given.copy()
        shortest, longest = bounds.get(name, (-math.inf, math.inf))
        steps = {f"{name} below {shortest:g}": times < shortest} if shortest > -math.inf else {}
        steps |= {f"{name} above {longest:g}": times > longest} if longest < math.inf else {}
        if settings.outliers:
            within = pd.Series(times).where(kept & (times >= shortest) & (times <= longest))
            mean, sd = within.groupby(reader).agg(["mean", "std"]).to_numpy().T
            # The slack keeps a time that is exactly on the limit, however the mean rounds.
            beyond = abs(times - mean[reader]) > settings.outliers * sd[reader] + 1e-9
            steps[f"{name} beyond {settings.outliers:g} SD of the reader's mean"] = beyond
        for step, bad in steps.items():
            tally.count(step, f"{name} times", (kept & bad).sum(), (kept & ~bad).sum())
            kept &= ~bad
        gone = given & ~kept
        if gone.sum() > given.sum() / 2:
            raise _takes_most(name, times[given], gone.sum(), shortest)
        mark = gone | readings.get(excluded_mark(name), False)
        readings = readings.assign(
            **{name: np.where(gone, np.nan, times), excluded_mark(name): mark}
        )
    return readings


def _takes_most(name: str, values: np.ndarray, gone: int, shortest: float) -> ReadlabError:
    cause = "Cut-offs are in milliseconds, and `outliers` in standard deviations."
    if (values < 0).any() and shortest >= 0:
        cause = "The measure can be negative, so give a negative lower bound, or null for none."
    low, high = np.percentile(values, [5, 95])
    return ReadlabError(
        f"The exclusions would remove {gone:,} of the {len(values):,} values of {name}, most of "
        f"which lie between {low:.4g} and {high:.4g}. {cause}"
    )
