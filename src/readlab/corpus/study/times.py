"""Times as a study's files give them: refusing the impossible, and telling skips from times."""

import math

import numpy as np
import pandas as pd

from readlab.corpus.corpus import trial_columns
from readlab.corpus.exclusions import cut_offs, time_columns
from readlab.corpus.settings import EVENTS, FIRST_PASS, MILLISECONDS, ExcludeSettings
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
_OF_EVERY_FIRST_PASS = ("FPRT", "FFD", "RPD")
_CUT_OFF = "exclude: {times: [80, 5000]}"
# In fewer readings than this, most words may have been skipped by chance.
_FEW = 20


def checked_times(
    readings: pd.DataFrame, unit: str, exclude: ExcludeSettings, tally: Tally
) -> pd.DataFrame:
    """The readings in ms, with a missing time wherever there was none to measure."""
    fixations = "fixation_duration" in readings
    names = ["fixation_duration"] if fixations else time_columns(readings)
    events = [name for name in EVENTS if name in readings and not fixations]
    readings = with_numbers(readings, [*names, *events])
    readings = readings.astype(dict.fromkeys(names, float))
    if unit != "ms":
        scaled = {name: (readings[name] * MILLISECONDS[unit]).round(6) for name in names}
        readings = readings.assign(**scaled)
    if fixations:
        refuse_rows(readings, "fixations", ~(readings[names[0]] > 0), "has no duration above 0")
    # A reader who took a break is no fault in a study that cuts such times off.
    bounds = {} if fixations else cut_offs(readings, exclude)
    for name in names:
        _refuse_impossible(readings, name, bounds.get(name, (0, math.inf))[1] < math.inf)
        if unit == "ms":
            _refuse_thousands(readings, name)
    # In word means, an event is a share of the readers, and each mean is over other readers.
    if "reader" in readings and not fixations:
        for name in events:
            _refuse_other_than_0_or_1(readings, name)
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
    if np.count_nonzero(times > LONGEST_LOOK) > np.count_nonzero(times > 0) / 2:
        raise ReadlabError(
            f"Most values of {name} are over a minute. If they are microseconds, as from some "
            "versions of Linger, write `unit: us`."
        )
    if not cut_off:
        remedy = "Correct it" + ("" if name == _LOOKS[0] else f", or cut it off by `{_CUT_OFF}`")
        refuse(times > longest, f"which is over {longest:,} ms. {remedy}")
    if np.count_nonzero(times >= 10) < np.count_nonzero(times > 0) / 2:
        raise ReadlabError(
            f"Most values of {name} are below 10 ms. If they are seconds, write `unit: s`."
        )


def _refuse_thousands(readings: pd.DataFrame, name: str) -> None:
    times = readings[name].to_numpy()
    fractions = times % 1 > 0
    if not (times >= 1000).any() and (times[fractions] < 10).all():
        fault = "which may be a number of thousands. If it is, write `decimal: ','`"
        refuse_rows(
            readings, "readings", fractions, lambda at: f"has {name} {times[at]:g}, {fault}"
        )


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
    """The readings with no first-pass measures for a word that had no first pass, and no
    regression into one that was never fixated."""
    unseen = _without_time(readings, ("TFT", "TRT"))
    no_pass = _without_time(readings, _OF_EVERY_FIRST_PASS) | unseen
    skipped = no_pass
    if "skipped" in readings:
        skipped = readings["skipped"].eq(1).fillna(False).to_numpy(bool)
        _refuse_backwards(readings, skipped, no_pass)
        skipped = skipped | _zero_in(readings, _OF_EVERY_FIRST_PASS)
    masks = dict.fromkeys(FIRST_PASS, ("words with no first pass", skipped))
    for name, (step, mask) in (masks | {"regression_in": ("words never fixated", unseen)}).items():
        if name not in readings:
            continue
        values = readings[name].astype(float)
        given = np.asarray(values.notna() if name in EVENTS else values > 0)
        if (given & mask).any():
            unit = f"{name} {'values' if name in EVENTS else 'times'}"
            tally.count(step, unit, (given & mask).sum(), (given & ~mask).sum())
        readings = readings.assign(**{name: values.mask(given & mask)})
    return readings


def _zero_in(readings: pd.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    """Where any of these measures is 0. Programs differ in which they give a word that was
    first skipped."""
    return (readings.filter(names).to_numpy(float) == 0).any(axis=1)


def _without_time(readings: pd.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    """Where these measures show that there was no time: by a 0 or, in a file that has none, by a
    missing value in the first. Beside zeros, a missing time was only trimmed by its author."""
    zero, present = _zero_in(readings, names), readings.filter(names)
    return zero if zero.any() or present.empty else present.iloc[:, 0].isna().to_numpy()


def _refuse_backwards(readings: pd.DataFrame, skipped: np.ndarray, no_pass: np.ndarray) -> None:
    """Refuse a `skipped` that would take most first-pass times, or that contradicts most rows."""
    if not any(name in readings for name in (*FIRST_PASS, "TFT", "TRT")):
        return
    timed, lost = np.count_nonzero(~no_pass), np.count_nonzero(skipped & ~no_pass)
    contradicted = np.count_nonzero(no_pass & ~skipped) > np.count_nonzero(no_pass) / 2
    takes_times = timed >= _FEW and any(name in readings for name in FIRST_PASS)
    if lost > timed / 2 and (contradicted or takes_times):
        raise ReadlabError(
            f"skipped is 1 for {lost:,} of the {timed:,} words that have a time, so they would "
            "lose their first pass. If your column is 1 where a word was fixated, turn it round: "
            "`columns: {skipped: YOUR_COLUMN == 0}`. If a stray early fixation far into the text "
            "made these words skips, load the fixations without it."
        )


def in_unread_trial(readings: pd.DataFrame, words: pd.DataFrame, row: np.ndarray) -> np.ndarray:
    """A whole sentence with no fixation was not tracked, and its words were not skipped."""
    totals = [name for name in ("TFT", "TRT") if name in readings]
    if not totals or "reader" not in readings:
        return np.zeros(len(readings), bool)
    trial = groups(readings, trial_columns(readings))
    sentence = groups(words, ["sentence_id"])
    size = np.bincount(sentence)[sentence[row[first_rows(trial)]]]
    return ((np.bincount(trial, readings[totals[0]].isna()) == size) & (size > 1))[trial]
