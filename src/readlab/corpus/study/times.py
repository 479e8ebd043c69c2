"""Times as a study's files give them: refusing the impossible, and telling skips from times."""

import math

import numpy as np
import pandas as pd

from readlab.corpus.corpus import trial_columns
from readlab.corpus.exclusions import cut_offs, time_columns
from readlab.corpus.settings import EVENTS, ExcludeSettings
from readlab.corpus.study.eyelink import FIRST_PASS
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import with_numbers
from readlab.io.labels import first_rows, groups
from readlab.io.places import refuse_rows

# In ms: one minute for a single look at a word, and ten for any other time.
LONGEST_LOOK, LONGEST_TIME = 60_000, 600_000
_LOOKS = ("fixation_duration", "FFD", "SFD", "FPRT")
_PARTS = [("FFD", "FPRT"), ("FPRT", "RPD"), *((a, b) for a in _LOOKS for b in ("TFT", "TRT"))]
_ROUNDING = 1


def checked_times(
    readings: pd.DataFrame, unit: str, exclude: ExcludeSettings, tally: Tally
) -> pd.DataFrame:
    """The readings in ms, with a missing time wherever there was none to measure."""
    fixations = "fixation_duration" in readings
    names = ["fixation_duration"] if fixations else time_columns(readings)
    events = [name for name in EVENTS if name in readings and not fixations]
    readings = with_numbers(readings, [*names, *events])
    readings = readings.astype(dict.fromkeys(names, float))
    if unit == "s":
        readings = readings.assign(**{name: (readings[name] * 1000).round(6) for name in names})
    if fixations:
        refuse_rows(readings, "fixations", ~(readings[names[0]] > 0), "has no duration above 0")
    # A reader who took a break is no fault in a study that cuts such times off.
    bounds = {} if fixations else cut_offs(readings, exclude)
    for name in names:
        _refuse_impossible(readings, name, bounds.get(name, (0, math.inf))[1] < math.inf)
    for name in events:
        _refuse_other_than_0_or_1(readings, name)
    if "skipped" in events:
        readings = _without_later_passes(readings, tally)
    for part, whole in _PARTS:
        if part in names and whole in names:
            _refuse_longer(readings, part, whole)
    for name in names:
        if (zero := readings[name] == 0).any():
            tally.count("0 for no time", f"{name} times", zero.sum(), (readings[name] > 0).sum())
            readings = readings.assign(**{name: readings[name].mask(zero)})
    return readings


def _refuse_impossible(readings: pd.DataFrame, name: str, cut_off: bool) -> None:
    times = readings[name].to_numpy()

    def refuse(bad: np.ndarray, fault: str) -> None:
        refuse_rows(readings, "readings", bad, lambda row: f"has {name} {times[row]:.10g}, {fault}")

    refuse((times < 0) | np.isinf(times), "which no time can be. Leave a missing time empty")
    longest = LONGEST_LOOK if name in _LOOKS else LONGEST_TIME
    if not cut_off:
        remedy = "Correct it" + ("" if name == _LOOKS[0] else ", or cut it off by `exclude: times`")
        refuse(times > longest, f"which is over {longest:,} ms. {remedy}")
    if np.count_nonzero(times >= 10) < np.count_nonzero(times > 0) / 2:
        raise ReadlabError(
            f"Most values of {name} are below 10 ms. If they are seconds, write `unit: s`."
        )
    fractions = times % 1 > 0
    if not (times >= 1000).any() and (times[fractions] < 10).all():
        refuse(fractions, "which may be a number of thousands. Save it without their separator")


def _refuse_other_than_0_or_1(readings: pd.DataFrame, name: str) -> None:
    other = readings[name].notna() & ~readings[name].isin([0, 1])
    refuse_rows(readings, "readings", other, f"has a {name} that is neither 0 nor 1")


def _refuse_longer(readings: pd.DataFrame, part: str, whole: str) -> None:
    short, long = readings[part].to_numpy(), readings[whole].to_numpy()
    # Some programs give a word that was first skipped a first fixation, and a first pass of 0.
    longer = (short > long + _ROUNDING) & ((long > 0) | (whole not in FIRST_PASS))
    refuse_rows(
        readings,
        "readings",
        longer,
        lambda row: f"has {part} {short[row]:g}, which cannot be above its {whole}, {long[row]:g}",
    )


def _without_later_passes(readings: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    skipped = readings["skipped"].eq(1).fillna(False).to_numpy(bool)
    for name in readings.columns.intersection(list(FIRST_PASS)):
        values = readings[name].astype(float)
        given = values.notna() if name in EVENTS else values > 0
        if (given & skipped).any():
            unit = f"{name} {'values' if name in EVENTS else 'times'}"
            tally.count("first skipped", unit, (given & skipped).sum(), (given & ~skipped).sum())
        readings = readings.assign(**{name: values.mask(skipped)})
    return readings


def without_unread_trials(
    readings: pd.DataFrame, words: pd.DataFrame, row: np.ndarray, tally: Tally
) -> pd.DataFrame:
    """A whole sentence with no fixation was not tracked, and its words were not skipped."""
    totals = [name for name in ("TFT", "TRT") if name in readings]
    if not totals:
        return readings
    trial = groups(readings, trial_columns(readings))
    sentence = groups(words, ["sentence_id"])
    size = np.bincount(sentence)[sentence[row[first_rows(trial)]]]
    unread = (np.bincount(trial, readings[totals[0]].isna()) == size) & (size > 1)
    return tally.drop(readings, unread[trial], "trials with no fixation")
