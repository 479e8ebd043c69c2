"""Which sentence or text each reading is of: by its identifiers, or by its trial's words."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from readlab.corpus.corpus import reader_column, refuse_repeats
from readlab.corpus.settings import DESIGN, ExcludeSettings
from readlab.corpus.words import is_mark
from readlab.io.labels import first_rows, groups, joined_labels, labels, varies, with_spaces
from readlab.io.places import place, refuse_rows

_ID_ADVICE = "Say which column identifies the sentence, as in `columns: {sentence_id: item}`"
_OTHERS_ADVICE = "To leave out such trials, as practice, write `exclude: {other_sentences: true}`"
_RENAMED = "It seems to be their {}, which no one else read. Name it alike in both files"
# The share of its words that a mistyped stimulus has in common with the one that was shown.
_ALIKE = 0.75


class Screens:
    """What a trial shows: each sentence, or with `text_id` each text, of the ordered `words`."""

    def __init__(self, words: pd.DataFrame, by: str = "sentence_id") -> None:
        self.words, self.by = words, by
        screen = groups(words, [by])
        self.rows = np.argsort(screen, kind="stable")
        self.sizes = np.bincount(screen)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.first_words = words.iloc[self.rows[self.starts]]

    def word_rows(self, screen: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """The row of the word that is `offset` after its screen's first, or -1 if there is none."""
        inside = (offset >= 0) & (offset < self.sizes[screen])
        return np.where(inside, self.rows[self.starts[screen] + offset * inside], -1)

    def texts(self) -> pd.Index:
        return _texts(self.words["word"].iloc[self.rows], self.starts)


def trial_numbers(readings: pd.DataFrame, screen: np.ndarray) -> np.ndarray:
    """A number for each time that a reader was shown a screen, from 0 as they first appear."""
    names = [name for name in ("reader", "trial") if name in readings]
    return groups(readings[names].assign(screen=screen), [*names, "screen"])


def comparable(words: pd.Series) -> pd.Series:
    """Words without the differences that do not count."""
    return labels(words, with_spaces).fillna("")


def identifying_columns(readings: pd.DataFrame, screens: Screens) -> list[str]:
    """The columns of both tables that tell the screens apart, if there are such."""
    design = [name for name in DESIGN if name in readings and name in screens.words]
    if screens.by in readings:
        return [screens.by]
    return design if design and not screens.first_words.duplicated(design).any() else []


def by_identifiers(
    readings: pd.DataFrame, screens: Screens, names: list[str], allow_others: bool
) -> np.ndarray:
    """Each reading's screen, or -1."""
    group = groups(readings, names)
    own = joined_labels(readings[names].iloc[first_rows(group)], names)
    theirs = joined_labels(screens.first_words, names)
    screen = pd.Index(theirs).get_indexer(pd.Index(own))

    # A stimulus that no one seems to have read may go by another name in the readings.
    meant = pd.Series(None, own.index, dtype=object)
    unread = np.setdiff1d(np.arange(len(theirs)), screen)
    if len(unread) and (screen < 0).any():
        clues = [(_loosely(own), _loosely(theirs))]
        if "word" in readings:
            clues.append((_group_texts(readings, group), screens.texts()))
        for of_readings, of_stimuli in clues:
            guess = of_readings.map(dict(zip(of_stimuli[unread], theirs.iloc[unread], strict=True)))
            meant = meant.where(meant.notna(), guess.to_numpy())
    renamed = meant.notna().to_numpy()

    def fault(row: int) -> str:
        at = group[row]
        advice = _RENAMED.format(meant.iloc[at]) if renamed[at] else _OTHERS_ADVICE
        return f"has the {'-'.join(names)} {own.iloc[at]}, which the stimuli lack. {advice}"

    refuse_rows(readings, "readings", ((screen < 0) & (renamed | (not allow_others)))[group], fault)
    if "word" not in readings and screens.by not in names:
        _refuse_namesakes(readings, names)
    return screen[group]


def _loosely(names: pd.Series) -> pd.Index:
    """Spreadsheets drop leading zeros, and people vary the case."""
    return pd.Index(names.str.lower().str.replace(r"(^|\D)0+(\d)", r"\1\2", regex=True))


def _group_texts(readings: pd.DataFrame, group: np.ndarray) -> pd.Index:
    words = readings[["word_index", "word"]].assign(group=group)
    words = words.drop_duplicates(["group", "word_index"]).sort_values(["group", "word_index"])
    return _texts(words["word"], first_rows(words["group"].to_numpy()))


def _refuse_namesakes(readings: pd.DataFrame, names: list[str]) -> None:
    """Fillers often share their numbers with the items, and here no words would show it."""
    for name in readings.columns.intersection(list(DESIGN)).difference(names):
        refuse_rows(
            readings,
            "readings",
            varies(readings[name], groups(readings, [*reader_column(readings), *names])),
            f"has an earlier row's reader and {'-'.join(names)}, but another {name}. Give the "
            f"stimuli that column too or, if it is the same sentence, a sentence_id in both files",
        )


class Trials:
    """The trials of readings that have a row for every word, and the text of each."""

    def __init__(self, readings: pd.DataFrame) -> None:
        position = readings["word_index"].to_numpy()
        if "trial" in readings:
            self.of_row = groups(readings, ["reader", "trial"])
        else:
            new_reader = np.diff(groups(readings, reader_column(readings)), prepend=0) != 0
            self.of_row = np.cumsum(new_reader | (np.diff(position, prepend=position[0]) < 0))
        refuse_repeats(readings.assign(trial=self.of_row), ["trial", "word_index"], "a word")
        order = np.lexsort((position, self.of_row))
        starts = first_rows(self.of_row[order])
        self.offsets = np.empty_like(position)
        self.offsets[order] = np.arange(len(order)) - starts[self.of_row[order]]
        refuse_rows(
            readings,
            "readings",
            position - position.min() != self.offsets,
            f"follows a word that has no row, so words cannot identify its sentence. {_ID_ADVICE}",
        )
        self.texts = _texts(readings["word"].iloc[order], starts)


def _texts(words: pd.Series, starts: np.ndarray) -> pd.Index:
    cells = pa.chunked_array(pa.array(comparable(words))).combine_chunks()
    lists = pa.LargeListArray.from_arrays(np.append(starts, len(words)), cells)
    return pd.Index(pc.binary_join(lists, pa.scalar(" ", cells.type)).to_pandas())


def numbered_by_words(readings: pd.DataFrame) -> np.ndarray:
    """A number for each reading's sentence, where only the readings have the words."""
    trials = Trials(readings)
    # In the order of the alphabet, the numbers do not depend on who read first.
    sentence, texts = pd.factorize(trials.texts, sort=True)
    cut_short = [
        following.startswith(text + " ") and not is_mark(text[-1:] or " ")
        for text, following in zip(texts, [*texts[1:], ""], strict=True)
    ]
    refuse_rows(
        readings,
        "readings",
        np.array(cut_short)[sentence][trials.of_row] & (trials.offsets == 0),
        f"begins a trial that lacks the last words of another trial's sentence. {_ID_ADVICE}",
    )
    return sentence[trials.of_row] + 1


def by_words(
    readings: pd.DataFrame, candidates: list[Screens], exclude: ExcludeSettings
) -> tuple[Screens, np.ndarray, np.ndarray]:
    """The screens that most trials show, each reading's screen or -1, and its offset there."""
    trials = Trials(readings)
    screens = max(candidates, key=lambda screens: trials.texts.isin(screens.texts()).sum())
    texts = screens.texts()
    twin = f"has an earlier sentence's words, so words cannot identify it. {_ID_ADVICE}"
    refuse_rows(screens.first_words, "stimuli", texts.duplicated(), twin)
    screen = texts.get_indexer(trials.texts)
    known: dict[Sequence[str], int] = {_letters(text): number for number, text in enumerate(texts)}
    for text in trials.texts[screen < 0].unique():
        nearest = get_close_matches(_letters(text), known, n=1, cutoff=_ALIKE)
        if not (exclude.other_words if nearest else exclude.other_sentences):
            rows = trials.of_row == np.argmax(trials.texts == text)
            if nearest:
                _refuse_difference(readings[rows], trials.offsets[rows], screens, known[nearest[0]])
            fault = f"begins a sentence that the stimuli lack: {text[:80]!r}. {_OTHERS_ADVICE}"
            refuse_rows(readings, "readings", rows & (trials.offsets == 0), fault)
    return screens, screen[trials.of_row], trials.offsets


def _letters(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def _refuse_difference(
    trial: pd.DataFrame, offsets: np.ndarray, screens: Screens, screen: int
) -> None:
    refuse_other_words(
        trial, screens.words, screens.word_rows(np.full(len(trial), screen), offsets)
    )
    fault = f"ends its trial before the sentence of {place(screens.first_words, screen)} ends"
    refuse_rows(trial, "readings", offsets == offsets.max(), f"{fault}. {_ID_ADVICE}")


def other_words(readings: pd.DataFrame, words: pd.DataFrame, row: np.ndarray) -> np.ndarray:
    """Whether each reading is of no word, or spells another than the one in its `row`."""
    if "word" not in readings:
        return row < 0
    codes, distinct = pd.factorize(readings["word"], use_na_sentinel=False)
    spelling = pd.factorize(comparable(pd.concat([pd.Series(distinct), words["word"]])))[0]
    return (row < 0) | (spelling[codes] != spelling[len(distinct) + row])


def refuse_other_words(readings: pd.DataFrame, words: pd.DataFrame, row: np.ndarray) -> None:
    def fault(at: int) -> str:
        if row[at] < 0:
            return f"is of word {readings['word_index'].iloc[at]}, which its sentence does not have"
        reader = f" for reader {readings['reader'].iloc[at]}" if "reader" in readings else ""
        return (
            f"has the word {readings['word'].iloc[at]!r}{reader}, "
            f"where {place(words, row[at])} has {words['word'].iloc[row[at]]!r}. "
            "To leave out such trials, write `exclude: {other_words: true}`. If the readings "
            "only spell them otherwise, write `columns: {word: null}`"
        )

    refuse_rows(readings, "readings", other_words(readings, words, row), fault)
