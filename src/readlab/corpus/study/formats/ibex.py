"""Ibex and PCIbex: self-paced reading and the maze, with their questions."""

from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.study.formats import ibex_file
from readlab.corpus.study.formats.ibex_file import (
    CONTROLLER,
    ELEMENT,
    EVENT_TIME,
    GROUP,
    KIND,
    NAME,
    PARAMETER,
    RIGHT,
    SUBMISSION,
    VALUE,
)
from readlab.corpus.study.formats.platform import (
    SENDER,
    SENT,
    SESSION,
    TRIAL,
    Platform,
    changes,
    without_times,
)
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.columns import plain
from readlab.io.labels import labels
from readlab.io.places import refuse_rows
from readlab.io.tables.cells import Cells

# The place in the script tells trials apart, even if the user makes it the item.
_PLACE = "<place>"
_WORKING = [
    _PLACE,
    SUBMISSION,
    CONTROLLER,
    ELEMENT,
    GROUP,
    KIND,
    NAME,
    PARAMETER,
    VALUE,
    RIGHT,
    EVENT_TIME,
]
# With these elements of PCIbex a reader chooses among answers. What is typed is never kept.
_CHOICES = ("Key", "Selector", "Scale")
_WORD_KEY = r"^(?:.+?-)??(?P<number>\d{1,4})-(?P<word>.*)$"
_NO_VALUE = ["NULL", "undefined"]


class Ibex(Platform):
    names = Platform.names | {"reader": ()}
    first_word = 1
    own = (
        *("script_position", "newline", "answer", "answer_time"),
        *("distractor", "side", "maze_correct", "after_error", "rt_to_correct"),
    )

    def holds_file(self, path: Path) -> bool:
        return ibex_file.holds_results(path)

    def read(self, path: Path, settings: ReadingsSettings) -> Cells:
        table = ibex_file.read_results(path, settings.encoding)
        table = table.assign(**{_PLACE: table["script_position"]})
        absent = [name for name in [*_WORKING, "rt"] if name not in table]
        return Cells(table.assign(**dict.fromkeys(absent, "")), ",")

    def words(
        self,
        table: pd.DataFrame,
        names: dict[str, list[str]],
        settings: ReadingsSettings,
        tally: Tally,
    ) -> pd.DataFrame:
        sources.require(table, "rt", "the reading times")
        is_word = table["rt"].notna() & table[PARAMETER].str.fullmatch(r"\d{1,6}")
        session = changes(table, [SESSION, SUBMISSION, SENT, SENDER]).cumsum()
        table = table.assign(**{SESSION: session})
        table = table.assign(**{TRIAL: _trials(table, is_word)})
        if not is_word.any():
            table, is_word = _from_keys(table)
        if not is_word.any():
            raise ReadlabError(
                "it has no reading times, as DashedSentence and Maze write them. In PCIbex, a "
                "controller saves them only if the script calls .log() on it."
            )
        table = _with_answers(table, is_word)
        is_question = table[RIGHT].notna()
        table = tally.drop(table, is_question, "answers to questions")
        table = tally.drop(table, ~is_word[~is_question], "forms, messages and other events")
        table = _with_positions(table, tally)
        if "maze_correct" in table:
            table = _with_errors(table, tally)
        table = _with_design(table, settings).drop(columns=_WORKING)
        logged = table.columns.drop(["word", "distractor", "label", "condition"], errors="ignore")
        return table.assign(**{n: table[n].mask(table[n].isin(_NO_VALUE)) for n in logged})


def _trials(table: pd.DataFrame, is_word: pd.Series) -> np.ndarray:
    """A number for each run of an item. A script may run one twice in a row."""
    element = pd.to_numeric(table[ELEMENT], errors="coerce").diff()
    number = pd.to_numeric(table[PARAMETER].where(is_word))
    starts = table[PARAMETER].eq("_Trial_") & table[VALUE].eq("Start")
    starts |= table[KIND].isna() & number.diff().lt(0)
    again = element.lt(0) | (element.eq(0) & starts)
    return (changes(table, [SESSION, _PLACE]) | again.to_numpy()).cumsum()


def _from_keys(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The rows as a controller would write them, and which are words, where a script logs a key
    for each word under a name such as 3-goats. A word is shown from one key press to the next."""
    is_key = table[KIND].eq("Key").to_numpy()
    keys = table[is_key].reset_index(drop=True)
    parts = keys[NAME].astype("str").str.extract(_WORD_KEY)
    number = pd.to_numeric(parts["number"])
    run = (number.diff().ne(1) | changes(keys, [TRIAL])).cumsum()
    first = number.groupby(run).transform("first")
    is_word = first.le(1) & run.duplicated(keep=False)
    times = pd.to_numeric(keys[EVENT_TIME], errors="coerce").groupby(keys[TRIAL]).diff()
    # Only a key that starts the sentence shows when its first word appeared.
    times = times.where(number.gt(first) | keys[NAME].shift().str.endswith("start"))
    own = {"rt": labels(times), PARAMETER: labels(number - first + 1), VALUE: parts["word"]}
    own |= dict.fromkeys((KIND, NAME), pd.Series("word", keys.index))
    rows = np.flatnonzero(is_key)[is_word]
    table = table.astype(dict.fromkeys(own, "str"))
    for name, values in own.items():
        table.iloc[rows, list(table.columns).index(name)] = values[is_word].to_numpy()
    return table, table[KIND].eq("word")


def _with_answers(table: pd.DataFrame, is_word: pd.Series) -> pd.DataFrame:
    """The rows with their trial's `accuracy`, its last `answer`, and a column for each choice."""
    trial = table[TRIAL]
    questions = table[table[RIGHT].notna()].set_index(TRIAL)
    added = {}
    if len(questions):
        right = questions[RIGHT].map({"1": 1.0, "0": 0.0, "true": 1.0, "false": 0.0})
        if right.notna().any() and "accuracy" not in table:
            added["accuracy"] = labels(right.groupby(TRIAL).mean())
        last = questions.groupby(TRIAL).last()
        added["answer"] = last[VALUE]
        if "answer_time" in last:
            added["answer_time"] = last["answer_time"]
    chosen = table[KIND].isin(_CHOICES) & trial.isin(trial[is_word])
    chosen &= table[VALUE].notna() & table[VALUE].ne("NA")
    for name, rows in table[chosen].set_index(TRIAL).groupby(NAME):
        taken = plain(name) in map(plain, [*table.columns, *added, *ReadingsSettings.NAMES])
        added[f"{name}_chosen" if taken else str(name)] = rows[VALUE].groupby(TRIAL).last()
    return table.assign(**{name: trial.map(values) for name, values in added.items()})


def _with_positions(table: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """The words, counted from 1 through all that their trial showed. The maze counts from 0."""
    number = table[PARAMETER].astype(int).to_numpy()
    number = number + table.get("maze_correct", pd.Series(None, table.index)).notna().to_numpy()
    step = np.diff(number, prepend=0)
    starts = changes(table, [TRIAL, ELEMENT, NAME]) | (step < 0)
    refuse_rows(table, "readings", ~starts & (step == 0), "repeats the line above it")
    steps = pd.Series(np.where(starts, number, step), table.index)
    refuse_rows(table, "readings", steps != 1, "follows a word whose line is missing or damaged")
    # A space at the end of a sentence makes Ibex show a word with no letters.
    blank = table[VALUE].fillna("").str.strip().eq("")
    position = (~blank).groupby(table[TRIAL].to_numpy()).cumsum()
    table = table.assign(word_index=labels(position), word=table[VALUE])
    return tally.drop(table, blank, "displays with no word")


def _with_errors(table: pd.DataFrame, tally: Tally) -> pd.DataFrame:
    """In the maze, a wrong choice has no reading time, and may end its sentence early."""
    unseen = table["rt"].eq("None")
    wrong = table["maze_correct"].eq("no") & ~unseen
    times = without_times(table["rt"], unseen, "words that an error kept from being shown", tally)
    times = without_times(times, wrong, "wrong choices in the maze", tally)
    after_error = wrong.groupby(table[TRIAL].to_numpy()).cumsum() > wrong
    in_maze = table["maze_correct"].notna()
    if "rt_to_correct" in table:
        table = table.assign(rt_to_correct=table["rt_to_correct"].mask(unseen))
    return table.assign(
        rt=times,
        maze_correct=labels((~wrong).astype(int)).where(in_maze & ~unseen),
        after_error=labels(after_error.astype(int)).where(in_maze),
    )


def _with_design(table: pd.DataFrame, settings: ReadingsSettings) -> pd.DataFrame:
    """Unless the script logged them, the item is Ibex's group and the condition is the label."""
    group = table[GROUP].mask(table[GROUP].isin(_NO_VALUE))
    usual = {"item": group, "condition": table.get("label")}
    for name, values in usual.items():
        if name not in settings.columns and values is not None and values.notna().any():
            given = table[name].mask(table[name].isin(_NO_VALUE)) if name in table else values
            table = table.assign(**{name: given.fillna(values)})
    if "item" in table:
        # Fillers are in no group, and their places in the script may equal the groups' numbers.
        item = table["item"].mask(table["item"].isin(_NO_VALUE))
        place = table[_PLACE]
        words = table["word"].groupby([place.to_numpy(), table["word_index"].to_numpy()])
        is_one_sentence = ~place.isin(place[words.transform("nunique") > 1])
        table = table.assign(item=item.fillna(("n" + place).where(is_one_sentence)))
    return table
