"""Stimuli as people keep them, made into a word table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.corpus import trial_columns
from readlab.corpus.settings import DESIGN, StimuliSettings
from readlab.corpus.study import linger, sources
from readlab.corpus.words import KEY, as_words, is_mark
from readlab.errors import ReadlabError
from readlab.io.files import read_text
from readlab.io.labels import first_rows, groups, labels, varies, with_spaces
from readlab.io.places import located, refuse_rows
from readlab.io.tables import SUFFIXES, read_cells
from readlab.io.tables.cells import Cells

MOST_WORDS = 5_000
# Spreadsheets give tables the extension .txt, too.
_HEADER = re.compile(
    r'word_index|word index\W*[\t,;|]|[\t,;|]\W*word index|(^|[,;\t] *)"?(text|sentence|word)"?'
    r"( *\t|[,;]\S|$)",
    re.IGNORECASE | re.MULTILINE,
)
_COLUMNS = r"\S+\t|\d+[.)] |\w+[,;]\S"
_ID_ADVICE = "If several columns identify a sentence, write `sentence_id: [item, condition]`"


def holds_table(path: Path, encoding: str | None) -> bool:
    return path.suffix.lower() in SUFFIXES or bool(_HEADER.search(read_text(path, encoding)[:2000]))


def read_stimuli(path: Path, settings: StimuliSettings) -> Cells:
    """The rows of Linger's items, of a table, or of text with a sentence a line."""
    if linger.holds_items(path):
        return linger.read_items(path, settings.encoding)
    if settings.columns or holds_table(path, settings.encoding):
        return read_cells(path, settings.encoding, settings.sheet)
    lines = pd.DataFrame({"text": read_text(path, settings.encoding).split("\n")}, dtype="str")
    lines = located(lines, f"{path}, line")
    lines = lines[lines["text"].str.strip() != ""]
    numbered = lines["text"].str.match(r"\S+\t" if len(lines) == 1 else _COLUMNS)
    if numbered.all():
        fault = "has a number or columns. Make it a table with a header such as: item, text"
        refuse_rows(lines, "stimuli", numbered, fault)
    return Cells(lines, ",")


def as_stimuli(cells: Cells, settings: StimuliSettings) -> tuple[pd.DataFrame, bool]:
    """The `located` word table, and whether its sentences had to be numbered."""
    names = sources.standard_names(cells.table.columns, settings, {"text": ("text", "sentence")})
    if "word" in names and "text" in names and not _has_spaces(cells.table[names["text"][0]]):
        # Beside a word a row, a column called sentence or text may just number them.
        del names["text"]
    table = sources.as_one_table([sources.renamed(cells, names, settings)], settings)
    if "item" in table and "sentence_id" not in table:
        refuse_rows(table, "stimuli", table["item"].isna(), "has no item")
    table = sources.with_sentence_ids(table)
    numbered = "sentence_id" not in table
    if _has_a_sentence_a_row(table):
        table = table.rename(columns={name: f"{name}_in_file" for name in ("word", "word_index")})
        return _checked(_split(table, settings.separator)), numbered
    if "word" not in table:
        sources.require(table, "text", "the sentences (or `word`, with a word a row)")
    sources.require(table, "sentence_id", "each word's sentence")
    if "word_index" not in table:
        sentence = groups(table, ["sentence_id"])
        resumed = np.diff(sentence, prepend=0) < 0
        refuse_rows(table, "stimuli", resumed, f"goes back to an earlier sentence. {_ID_ADVICE}")
        table = table.assign(word_index=table.groupby(sentence).cumcount() + 1)
    return _checked(table.drop(columns="text", errors="ignore")), False


def _has_spaces(column: pd.Series) -> bool:
    return bool(column.astype("str").str.contains(" ").any())


def _has_a_sentence_a_row(table: pd.DataFrame) -> bool:
    """A table may have both: each word beside its sentence, or a sentence's target word."""
    if "text" not in table or "word" not in table:
        return "text" in table
    return table["word"].str.len().sum() < table["text"].drop_duplicates().str.len().sum() / 2


def _split(table: pd.DataFrame, separator: str | None) -> pd.DataFrame:
    if "sentence_id" not in table:
        table = table.assign(sentence_id=np.arange(1, len(table) + 1))
    texts = table["text"].fillna("")
    if texts.str.fullmatch(r"\d+").all():
        raise ReadlabError("the sentences are numbers. Name their column: `columns: {text: NAME}`.")
    refuse_rows(table, "stimuli", table["sentence_id"].isna(), "has no sentence_id or item")
    refuse_rows(
        table,
        "stimuli",
        table["sentence_id"].duplicated(),
        lambda row: f"repeats the sentence {table['sentence_id'].iloc[row]}. {_ID_ADVICE}",
    )
    underscores_join = not separator and texts.str.contains(r"[^ _]_[^ _]").mean() > 0.5
    tidy = with_spaces if underscores_join else str.strip
    separator = separator or _separator(texts)
    regions = [[tidy(part) for part in text.split(separator) if part.strip()] for text in texts]
    sizes = np.array([len(parts) for parts in regions], int)
    refuse_rows(table, "stimuli", sizes == 0, "has no text")
    words = table.drop(columns="text").iloc[np.repeat(np.arange(len(table)), sizes)]
    return words.assign(
        word_index=[index for size in sizes for index in range(1, size + 1)],
        word=[part for parts in regions for part in parts],
    )


def has_regions(texts: pd.Series) -> pd.Series:
    """Whether each sentence has a bar within it. One at the end is how many type a danda."""
    return texts.str.strip("| ").str.contains("|", regex=False)


def _separator(texts: pd.Series) -> str:
    if has_regions(texts).any():
        return "|"
    for mark in "/^*\\#":
        if (texts.str.count(re.escape(mark)) > 0).mean() > 0.5:
            raise ReadlabError(
                f"Most sentences have a {mark}. If it marks regions, write `separator: '{mark}'`; "
                "if readers saw it, write `separator: ' '`."
            )
    return " "


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    """The words in order and counted from 1, if no sentence lacks one."""
    words = as_words(sources.with_positions(table), whole=False)
    if "text_id" in words and not words.duplicated(["text_id", "word_index"]).any():
        # Positions that run on through a text show the order of its sentences.
        words = words.iloc[np.lexsort((words["word_index"], groups(words, ["text_id"])))]
    sentence = groups(words, ["sentence_id"])
    order = np.lexsort((words["word_index"], sentence))
    words, sentence = words.iloc[order], sentence[order]
    index = words["word_index"].to_numpy()
    refuse_rows(words, "stimuli", index < 0, "has a negative word_index")
    index = index + (index.min() == 0)
    opens = np.diff(sentence, prepend=-1) > 0
    steps = np.diff(index, prepend=0)
    # Positions may run on through a text, in any order of its sentences.
    follows = np.isin(index - 1, index[np.roll(opens, -1)]) & (index[opens] > 2).any()
    refuse_rows(
        words,
        "stimuli",
        np.where(opens, (index != 1) & ~follows, steps != 1),
        lambda row: (
            f"has {words['word'].iloc[row]!r}, but the word before it in sentence "
            f"{words['sentence_id'].iloc[row]} has no row. Predictors need whole sentences: give "
            "them under `stimuli`"
        ),
    )
    too_far = np.arange(len(words)) - first_rows(sentence)[sentence] == MOST_WORDS
    refuse_rows(words, "stimuli", too_far, f"takes a sentence past the limit, {MOST_WORDS:,} words")
    words = words.assign(word_index=index)
    return words[[*KEY, "word", *words.columns.drop([*KEY, "word"])]]


def words_in(readings: pd.DataFrame, by_number: bool) -> pd.DataFrame:
    """The word table of readings that carry their words. Where readers differ, most of them win.

    Sentences are in the order of their ids if `by_number`, and else as they first appear.
    """
    spelling = groups(readings, [*KEY, "word"])
    commonest = first_rows(spelling)[np.argsort(-np.bincount(spelling), kind="stable")]
    rows = np.sort(commonest[~readings[KEY].iloc[commonest].duplicated()])
    word = groups(readings, KEY)
    of_words = [
        name
        for name in (*DESIGN, "text_id", "region")
        if name in readings and not varies(readings[name], word).any()
    ]
    words = readings[[*KEY, "word", *of_words]].iloc[rows]
    words = words.assign(word=labels(words["word"], with_spaces))
    words = _checked(words.sort_values("sentence_id", kind="stable") if by_number else words)
    _refuse_lost_endings(words, readings)
    return words


def _refuse_lost_endings(words: pd.DataFrame, readings: pd.DataFrame) -> None:
    """Where skipped words have no rows, only punctuation shows that a sentence is whole."""
    trial = groups(readings, trial_columns(readings))
    sizes = readings["sentence_id"].iloc[first_rows(trial)].map(words["sentence_id"].value_counts())
    if (np.bincount(trial) < sizes.to_numpy()).any():
        last = words.drop_duplicates("sentence_id", keep="last")
        refuse_rows(
            last,
            "readings",
            last["word"].map(lambda word: not is_mark(word[-1])),
            "may not be its sentence's last word, since words that were skipped have no rows. "
            "Give the sentences under `stimuli`",
        )
