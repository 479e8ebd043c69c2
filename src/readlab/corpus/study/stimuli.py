"""Stimuli as people keep them, made into a word table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.passages import split_passages
from readlab.corpus.settings import StimuliSettings
from readlab.corpus.spacing import with_spacing
from readlab.corpus.study import sources
from readlab.corpus.study.formats import linger
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY, as_words
from readlab.errors import ReadlabError
from readlab.io.columns import column_named
from readlab.io.files import read_text
from readlab.io.labels import groups, labels, with_spaces
from readlab.io.places import located, refuse_rows
from readlab.io.tables import SUFFIXES, naming
from readlab.io.tables.cells import Cells

# Spreadsheets give tables the extension .txt, too.
_HEADER = re.compile(
    r'word_index|word index\W*[\t,;|]|[\t,;|]\W*word index|(^|[,;\t] *)"?(text|sentence|word)"?'
    r"( *\t|[,;]\S|$)",
    re.IGNORECASE | re.MULTILINE,
)
_USUAL: dict[str, tuple[str, ...]] = {"text": ("text", "sentence")}
_ONE_COLUMN = re.compile(r'\s*"?(text|sentence)"? *\n', re.IGNORECASE)
_COLUMNS = r"\S+\t|\d+[.)] |\w+[,;]\S"
_REGION = re.compile(r"(r|reg|region|w|word|seg|segment)[ _.]?\d+", re.IGNORECASE)
_ID_ADVICE = (
    "If several columns identify a sentence, write `columns: {sentence_id: [item, condition]}`"
)


@dataclass(frozen=True)
class Stimuli:
    """A `located` word table in the order of reading, in which a `sentence_id` is still all that
    a row or a trial showed, perhaps a passage.

    `numbered` says that the ids are readlab's own, and `marked` that the user gave them as such.
    """

    words: pd.DataFrame
    numbered: bool
    marked: bool
    settings: StimuliSettings | None = None

    def in_sentences(self, split: bool | None = None, language: str | None = None) -> pd.DataFrame:
        """The words with their passages split. The stimuli's own settings come first."""
        if own := self.settings:
            split = split if own.split_sentences is None else own.split_sentences
            language = own.language or language
        if self.marked if split is None else not split:
            return self.words
        return split_passages(self.words, language, self.numbered)


def holds_table(path: Path, settings: StimuliSettings, mapped: Iterable[str] = ()) -> bool:
    if settings.regions or settings.delimiter or {"text", "word"} & set(settings.columns):
        return True
    if path.suffix.lower() in SUFFIXES:
        return True
    start = read_text(path, settings.encoding)[:2000]
    header = re.split(r"[\t,;]", start.partition("\n")[0])
    return bool(_HEADER.search(start)) or bool(set(header) & set(mapped))


def read_stimuli(
    path: Path, settings: StimuliSettings, shared: dict[str, list[str] | None] | None = None
) -> Cells:
    """The rows of Linger's items, of a table, or of text with a sentence or passage a line."""
    if linger.holds_items(path):
        return linger.read_items(path, settings.encoding)
    mapped = [name for names in (shared or {}).values() for name in names or []]
    if holds_table(path, settings, mapped):
        is_text = path.suffix.lower() in (".csv", ".txt") and not settings.delimiter
        if is_text and _ONE_COLUMN.match(read_text(path, settings.encoding)):
            # A single column has no delimiter, whatever commas its sentences have.
            settings = settings.model_copy(update={"delimiter": "tab"})
        return sources.read_file(path, settings)
    lines = pd.DataFrame({"text": read_text(path, settings.encoding).split("\n")}, dtype="str")
    lines = located(lines, f"{path}, line")
    lines = lines[lines["text"].str.strip() != ""]
    numbered = lines["text"].str.match(r"\S+\t" if len(lines) == 1 else _COLUMNS)
    if numbered.all():
        fault = "has a number or columns. Make it a table with a header such as: item, text"
        refuse_rows(lines, "stimuli", numbered, fault)
    return Cells(lines, ",")


def as_stimuli(files: dict[str, Cells], settings: StimuliSettings) -> Stimuli:
    """The words of all files. Where there are several, the column `file` has each one's name."""
    parts = []
    for name, cells in files.items():
        if settings.names_several and "file" not in cells.table:
            cells = cells.assign(file=sources.short_name(name, files))
        with naming(name):
            names = sources.standard_names(cells.table.columns, settings, _USUAL)
            if {"word", "text"} <= set(names) and not _has_spaces(cells.table[names["text"][0]]):
                # Beside a word a row, a column called sentence or text may just number them.
                del names["text"]
            parts.append(sources.renamed(cells, names, settings))
    regions = _region_columns(parts, settings)
    table = sources.as_one_table(parts, names, settings, tuple(regions))
    table = sources.chosen_rows(table, names, settings, Tally())
    marked = "sentence_id" in table
    if "item" in table and not marked:
        refuse_rows(table, "stimuli", table["item"].isna(), "has no item")
    if regions or _has_a_sentence_a_row(table):
        table = sources.with_sentence_ids(table)
        numbered = "sentence_id" not in table
        table = _identified(table.rename(columns={n: f"{n}_in_file" for n in ("word", KEY[1])}))
        words = _from_regions(table, regions) if regions else split_rows(table, settings.separator)
        return Stimuli(in_order(words), numbered, marked, settings)
    if "word" not in table:
        sources.require(table, "text", "the sentences (or `word`, with a word a row)")
    table = sources.with_sentence_ids(table, by_text=True)
    sources.require(table, "sentence_id", "each word's sentence, or its text as text_id")
    table = table if "word_index" in table else counted(table)
    return Stimuli(in_order(table.drop(columns="text", errors="ignore")), False, marked, settings)


def _has_spaces(column: pd.Series) -> bool:
    return bool(column.astype("str").str.contains(" ").any())


def _has_a_sentence_a_row(table: pd.DataFrame) -> bool:
    """A table may have both: each word beside its sentence, or a sentence's target word."""
    if "text" not in table or "word" not in table:
        return "text" in table
    return table["word"].str.len().sum() < table["text"].drop_duplicates().str.len().sum() / 2


def _identified(table: pd.DataFrame) -> pd.DataFrame:
    """A table with a sentence a row, with a `sentence_id` of its own for each."""
    if "sentence_id" not in table:
        return table.assign(sentence_id=np.arange(1, len(table) + 1))
    refuse_rows(table, "stimuli", table["sentence_id"].isna(), "has no sentence_id or item")
    refuse_rows(
        table,
        "stimuli",
        table["sentence_id"].duplicated(),
        lambda row: f"repeats the sentence {table['sentence_id'].iloc[row]}. {_ID_ADVICE}",
    )
    return table


def counted(words: pd.DataFrame) -> pd.DataFrame:
    """A table with a word a row, with a `word_index` from the order of the rows."""
    sentence = groups(words, ["sentence_id"])
    advice = f"{_ID_ADVICE}. If one has the positions, write `columns: {{word_index: YOUR_COLUMN}}`"
    resumed = np.diff(sentence, prepend=0) < 0
    refuse_rows(words, "stimuli", resumed, f"goes back to an earlier sentence. {advice}")
    return words.assign(word_index=words.groupby(sentence).cumcount() + 1)


def _region_columns(parts: list[Cells], settings: StimuliSettings) -> list[str]:
    """The columns that each hold a region: those in the settings, or those named like R1, R2."""
    columns = list(dict.fromkeys(name for part in parts for name in part.table.columns))
    if settings.regions or "text" in columns or "word" in columns:
        return [column_named(columns, name) for name in settings.regions]
    found = [name for name in columns if _REGION.fullmatch(name)]
    return sorted(found, key=lambda name: int(re.sub(r"\D", "", name)))


def _from_regions(table: pd.DataFrame, regions: list[str]) -> pd.DataFrame:
    """A row for each cell of the columns that is not empty. Its `region` is the column's name."""
    cells = table[regions].apply(labels, tidy=with_spaces).fillna("").to_numpy()
    refuse_rows(table, "stimuli", (cells == "").all(axis=1), "has no text")
    row, column = np.nonzero(cells != "")
    words = table.drop(columns=[*regions, "text"], errors="ignore").iloc[row]
    return words.rename(columns={"region": "region_in_file"}).assign(
        word_index=(cells != "").cumsum(axis=1)[row, column],
        word=cells[row, column],
        region=np.array(regions)[column],
    )


def split_rows(table: pd.DataFrame, separator: str | None) -> pd.DataFrame:
    """A row for each word or region of each `text`, with the spacing that it shows."""
    texts = table["text"].fillna("")
    if texts.str.fullmatch(r"\d+").all():
        raise ReadlabError("the sentences are numbers. Name their column: `columns: {text: NAME}`.")
    underscores_join = not separator and texts.str.contains(r"[^ _]_[^ _]").mean() > 0.5
    tidy = with_spaces if underscores_join else str.strip
    separator = separator or _separator(texts)
    regions = [[part for part in text.split(separator) if part.strip()] for text in texts]
    sizes = np.array([len(parts) for parts in regions], int)
    refuse_rows(table, "stimuli", sizes == 0, "has no text")
    words = table.drop(columns="text").iloc[np.repeat(np.arange(len(table)), sizes)]
    words = words.assign(
        word_index=[index for size in sizes for index in range(1, size + 1)],
        word=[tidy(part) for parts in regions for part in parts],
    )
    return with_spacing(words, True if separator == " " else _spaces_at_separators(regions))


def _spaces_at_separators(sentences: list[list[str]]) -> np.ndarray:
    """1 where the stimuli show a space after a region, 0 where they show none, else missing.

    Many people write a separator in the place of the space, and many pad every one. Only where
    most have a space beside them does the lack of one say anything.
    """
    spaced = [
        [left[-1] == " " or right[0] == " " for left, right in pairwise(regions)]
        for regions in sentences
    ]
    marks = [space for sentence in spaced for space in sentence]
    shown = len(marks) / 2 < sum(marks) < len(marks)
    return np.array([s if shown else np.nan for each in spaced for s in (*each, np.nan)], float)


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


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    """The words in the order of reading, and counted from 1."""
    words = as_words(sources.with_positions(table), whole=False)
    if "text_id" in words and not words.duplicated(["text_id", "word_index"]).any():
        # Positions that run on through a text show the order of its sentences.
        words = words.iloc[np.lexsort((words["word_index"], groups(words, ["text_id"])))]
    words = words.iloc[np.lexsort((words["word_index"], groups(words, ["sentence_id"])))]
    index = words["word_index"].to_numpy()
    refuse_rows(words, "stimuli", index < 0, "has a negative word_index")
    words = words.assign(word_index=index + (index.min() == 0))
    return words[[*KEY, "word", *words.columns.drop([*KEY, "word"])]]
