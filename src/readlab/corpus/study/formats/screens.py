"""Logs with a row for each screen, as jsPsych and PsychoPy write them.

Each experiment's author chooses how to show a sentence and what to save, so its readings may be a
row for each word, a list in one row, or a column for each region.
"""

import html
import re
from typing import ClassVar

import numpy as np
import pandas as pd

from readlab.corpus.settings import DESIGN, ReadingsSettings
from readlab.corpus.study.formats import region_columns
from readlab.corpus.study.formats.platform import (
    SESSION,
    TRIAL,
    UNMET,
    Platform,
    changes,
    evaluated,
)
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.labels import groups, labels
from readlab.io.places import refuse_rows

OTHER_SCREENS = "instructions, questions and other screens"
_SCORES = {"1": 1.0, "1.0": 1.0, "true": 1.0, "0": 0.0, "0.0": 0.0, "false": 0.0}
_OF_SENTENCE = [SESSION, "sentence_id", *DESIGN, "text"]
# These are derived while the questions' rows are still there.
_EARLY = ("rt", "accuracy")
_TAG = re.compile(r"</?([a-zA-Z]\w*)(\s[^<>]*)?/?>")
_MASKS = "_-#"
# A question may come after a pause and a prompt, even where most sentences have none.
_LEAST_REACH = 3


class ScreenLog(Platform):
    """`counter` names a column that counts a session's screens. `screen` has their text."""

    names = Platform.names | {
        "reader": (*Platform.names["reader"], "participant_id", "subject_id"),
        "word_index": ("word_index", "word_number", "word_position", "position", "pos"),
    }
    counter: ClassVar[str] = ""
    screen: ClassVar[str] = ""
    own = (region_columns.FROM_COLUMNS,)

    def remaining(self, settings: ReadingsSettings) -> ReadingsSettings:
        columns = {name: theirs for name, theirs in settings.columns.items() if name not in _EARLY}
        return settings.model_copy(update={"columns": columns})

    def words(
        self,
        table: pd.DataFrame,
        names: dict[str, list[str]],
        settings: ReadingsSettings,
        tally: Tally,
    ) -> pd.DataFrame:
        for name in _EARLY:
            if (given := settings.columns.get(name)) and not is_mapped(name, names, settings):
                values = evaluated(table.replace("null", np.nan), given[0], settings)
                table = table.assign(**{name: labels(values.astype(float))})
        table = self._in_sessions(table)
        is_long = settings.columns.get("rt") or {"word", "word_index"} & set(names)
        columns = {}
        if settings.regions or not is_long:
            columns = region_columns.region_columns(table, settings)
        if not columns:
            return self.from_rows(table, settings, tally)
        table = whole_sentences(table, region_columns.is_timed(table, columns), tally)
        long = region_columns.lengthened(table.drop(columns="rt", errors="ignore"), columns)
        tally.count("a reading for each region", "readings", 0, len(long))
        return long

    def _in_sessions(self, table: pd.DataFrame) -> pd.DataFrame:
        """One file may hold several people, one after another. A code may be on one row alone."""
        starts = changes(table, [SESSION])
        if self.counter in table:
            starts |= pd.to_numeric(table[self.counter], errors="coerce").diff().lt(0).to_numpy()
        table = table.assign(**{SESSION: starts.cumsum()})
        if "reader" not in table:
            return table
        table = table.assign(reader=table.groupby(SESSION)["reader"].ffill())
        table = table.assign(reader=table.groupby(SESSION)["reader"].bfill())
        table = table.assign(**{SESSION: groups(table, [SESSION, "reader"])})
        return table.sort_values(SESSION, kind="stable")

    def from_rows(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """The readings of a log in which each word has a row."""
        if "rt" not in table:
            raise ReadlabError("say which column has the times: `columns: {rt: YOUR_COLUMN}`.")
        shown = table.get("word", table.get(self.screen))
        texts = None if shown is None else labels(shown, _without_markup).fillna("")
        mask = "" if texts is None or "word_index" in table else _mask_in(texts)
        if texts is not None and mask:
            word, trial = _moving_window(table, texts, mask)
            table = table.assign(word=word)
        else:
            table = table.assign(word=texts) if "word" in table else table
            trial = _trials(table, settings)
        # Practice often has a keyboard of its own, and so no times in this column.
        timed = table["rt"].notna() & ~table["rt"].isin(["null", "None"])
        table = _readings_alone(table, trial.where(trial.isin(trial[timed])), tally)
        if "word_index" in table or not table[TRIAL].duplicated().any():
            return table
        return table.assign(word_index=labels(table.groupby(TRIAL).cumcount() + 1))


def is_mapped(name: str, names: dict[str, list[str]], settings: ReadingsSettings) -> bool:
    """Whether a standard column is one of the file's, and not derived by an expression."""
    given = settings.columns.get(name)
    return name in names and (not given or plain(given[0]) == plain(names[name][0]))


def is_score(column: pd.Series) -> bool:
    """Whether a column says if answers were right. One called `correct` may hold the right ones."""
    values = column.dropna().str.lower()
    return bool(values.isin([*_SCORES, "null", "none"]).all() and values.isin(_SCORES).any())


def whole_sentences(table: pd.DataFrame, is_reading: np.ndarray, tally: Tally) -> pd.DataFrame:
    """The rows that are readings, where each is a whole trial."""
    trial = pd.Series(np.arange(len(table)), table.index).where(is_reading)
    return _readings_alone(table, trial, tally)


def _readings_alone(table: pd.DataFrame, trial: pd.Series, tally: Tally) -> pd.DataFrame:
    """The rows that have a `trial`, with the accuracy of the answers that follow them."""
    if trial.isna().all():
        raise ReadlabError(
            "nothing shows which of its rows are readings. Name the columns of the words and their "
            "times, as in `columns: {word: YOUR_COLUMN, rt: YOUR_COLUMN}`."
        )
    if "accuracy" in table:
        table = table.assign(accuracy=labels(trial.map(_accuracy(table, _scores(table), trial))))
    table = tally.drop(table.assign(**{TRIAL: trial}), trial.isna(), OTHER_SCREENS)
    others = table.columns.drop("word", errors="ignore")
    return table.assign(**{name: table[name].mask(table[name].eq("null")) for name in others})


def _scores(table: pd.DataFrame) -> pd.Series:
    text = table["accuracy"].str.lower()
    text = text.mask(text.isin(["null", "none"]))
    scores = text.map(_SCORES).fillna(pd.to_numeric(text, errors="coerce"))
    fault = "has an accuracy that is neither a number, nor true or false"
    refuse_rows(table, "readings", text.notna() & scores.isna(), fault)
    return scores


def _accuracy(table: pd.DataFrame, scores: pd.Series, trial: pd.Series) -> pd.Series:
    """Each trial's mean score, in the rows that follow it, or else in its own.

    The rows after the last sentence may be of another task, so a question counts only within the
    usual distance between two sentences.
    """
    rows = pd.DataFrame(
        {"score": scores.array, "own": trial.array, "session": table[SESSION].array}
    )
    rows["trial"] = rows.groupby("session")["own"].ffill()
    after = rows[rows["own"].isna() & rows["trial"].notna()]
    gaps = after.groupby("trial").size().drop(rows.groupby("session")["own"].max(), errors="ignore")
    reach = max(_LEAST_REACH, gaps.quantile(0.9) if len(gaps) else 0)
    after = after[after.groupby("trial").cumcount() < reach]
    scored = after if after["score"].notna().any() else rows[rows["own"].notna()]
    return scored.groupby("trial")["score"].mean()


def _without_markup(text: str) -> str:
    def gap(tag: re.Match[str]) -> str:
        return " " if tag[1].lower() in ("p", "div", "br", "td") else ""

    return " ".join(html.unescape(_TAG.sub(gap, text)).split())


def _mask_in(texts: pd.Series) -> str:
    """The character that hides the other words of a moving window, if the screens show one."""
    shares = {
        mark: texts[texts != ""].str.contains(rf"(?:^|\s){mark}{{2}}|{mark}{{2}}$").mean()
        for mark in _MASKS
    }
    return next((mark for mark, share in shares.items() if share > 0.3), "")


def _moving_window(table: pd.DataFrame, texts: pd.Series, mask: str) -> tuple[pd.Series, pd.Series]:
    """The word that each screen showed, and its trial. Within a trial, the window moves right."""
    beside = rf"[^\s|{mask}]*"
    parts = texts.str.extract(rf"^([\W_]*?)({beside}[^\W_](?:.*[^\W_])?{beside})([\W_]*)$")
    before, word, after = parts[0], parts[1], parts[2]
    is_word = (before + after).str.contains(mask) & ~word.str.contains(mask * 2)
    offset = before[is_word].str.len()
    starts = changes(table[is_word], _OF_SENTENCE) | offset.diff().le(0).to_numpy()
    trial = np.full(len(table), np.nan)
    trial[is_word] = starts.cumsum()
    numbers = pd.Series(trial, table.index)
    # An instruction or a question may have a blank in it too, but it stands alone.
    return word, numbers.where(numbers.duplicated(keep=False))


def _trials(table: pd.DataFrame, settings: ReadingsSettings) -> pd.Series:
    """A number for each trial, in the rows that are readings."""
    marks = [name for name in ("word", "word_index", "region") if name in table][:2]
    marks = marks or [name for name in ("rt", "item", "sentence_id") if name in table]
    is_word = ~table[marks].fillna("").isin([""]).any(axis="columns").to_numpy()
    is_word &= ~table[[n for n in marks if n != "word"]].isin(["null"]).any(axis=1).to_numpy()
    of_sentence = [*_OF_SENTENCE, *(name for name in table.columns if plain(name) == "sentence")]
    of_sentence += ["trial"] * bool(settings.columns.get("trial"))
    if "word_index" in table:
        position = pd.to_numeric(table["word_index"], errors="coerce")
        if "word" in table:
            is_word &= ~(position.eq(0) & table["word"].isin(["null", "undefined"])).to_numpy()
        starts = position[is_word].diff().lt(0).to_numpy()
    else:
        # The order gives the positions, so every row that is no word must be left out first.
        is_word &= table[UNMET].eq("").to_numpy()
        if "word" in table:
            is_word &= table["word"].ne("+").to_numpy()
            # A blank display is saved as null, which is a word only within a sentence.
            is_first = changes(table, of_sentence) | ~np.roll(is_word, 1)
            is_word &= ~(is_first & table["word"].isin(["null", "undefined"]).to_numpy())
        # Some scripts put a blank screen between words, and most only between sentences.
        starts = np.diff(np.flatnonzero(is_word), prepend=0) > 1
        is_named = len(table.columns.intersection(of_sentence)) > 1
        starts &= not (is_named and starts.sum() > len(starts) / 2)
    trial = np.full(len(table), np.nan)
    trial[is_word] = (changes(table[is_word], of_sentence) | starts).cumsum()
    return pd.Series(trial, table.index)
