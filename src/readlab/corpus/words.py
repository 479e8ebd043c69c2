"""The word table: one row per word as the reader saw it."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from readlab.errors import ReadlabError, unknown

KEY = ["sentence_id", "word_index"]
_PLACE = ["_source", "_line"]
_FILE_NAME = re.compile(r".*\.(txt|[ct]sv|xlsx?|ods|parquet|rds|rdata|conll[ux]?)", re.IGNORECASE)


def as_words(words: pd.DataFrame | Iterable[str] | str) -> pd.DataFrame:
    """A checked word table, from a table or from sentences (a list, or text with one a line).

    Rows keep their order and their other columns. Sentences and words count from 1.
    """
    if isinstance(words, os.PathLike) or (isinstance(words, str) and _FILE_NAME.fullmatch(words)):
        raise ReadlabError(f"{words} names a file. Pass its words: readlab.read_words(path).")
    if not isinstance(words, pd.DataFrame):
        words = _split(words.splitlines() if isinstance(words, str) else words)
    words = with_columns(words, [*KEY, "word"])
    if words.empty:
        raise ReadlabError("The input has no words.")
    for column in KEY:
        refuse_rows(words, "words", words[column].isna(), f"has no {column}")
    with_numbers(words, ["word_index"])
    text = words["word"].astype("str")
    refuse_rows(words, "words", text.isna() | (text.str.strip() == ""), "has an empty word")
    refuse_rows(
        words, "words", words.duplicated(KEY), "repeats an earlier row's sentence_id and word_index"
    )
    return words.assign(word=text)


def sentence_rows(words: pd.DataFrame) -> list[np.ndarray]:
    """The row positions of each sentence, in word order; sentences as they first appear."""
    sentence, _ = pd.factorize(words["sentence_id"])
    order = np.lexsort((words["word_index"].to_numpy(dtype=float), sentence))
    return np.split(order, np.flatnonzero(np.diff(sentence[order])) + 1)


def with_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """`table` with columns of exactly these names, which it may have had in another case."""
    for name in names:
        if name not in table:
            table = table.rename(columns={column_named(table.columns, name): name})
    return table


def column_named(columns: Iterable[str], name: str) -> str:
    """The column of this name, or the only one that differs from it just in case and spaces."""
    columns = list(columns)
    alike = [name] if name in columns else [c for c in columns if plain(c) == plain(name)]
    if len(alike) != 1:
        raise unknown("column", name, columns)
    return alike[0]


def with_numbers(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """`with_columns`, for columns that must hold numbers."""
    table = with_columns(table, names)
    for name in names:
        if not pd.api.types.is_numeric_dtype(column := table[name]):
            cells = column.astype("str")
            strays = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").isna()
            strays &= cells.notna()
            row = int(np.argmax(strays if strays.any() else cells.notna()))
            where = f"{place(table, row)}: " if is_located(table) else ""
            example = cells.iloc[row] if len(cells) else ""
            raise ReadlabError(
                f"{where}The column {name!r} must hold numbers, and has text: {example!r}."
            )
    return table


def plain(name: object) -> str:
    """A column's name without the differences that do not count."""
    return "_".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def _split(sentences: Iterable[str]) -> pd.DataFrame:
    sentences = list(sentences)
    for number, sentence in enumerate(sentences, start=1):
        if not isinstance(sentence, str):
            raise ReadlabError(f"Sentence {number} must be one string, and is {sentence!r}.")
    rows = [
        (sentence_id, word_index, word)
        for sentence_id, words in enumerate(filter(None, map(str.split, sentences)), start=1)
        for word_index, word in enumerate(words, start=1)
    ]
    return pd.DataFrame(rows, columns=[*KEY, "word"])


def located(table: pd.DataFrame, source: str, lines: Iterable[int] | None = None) -> pd.DataFrame:
    """`table` with an index that tells messages where each row came from.

    `source` reads like "times.csv, line". By default the rows count from 1.
    """
    numbers = np.arange(1, len(table) + 1) if lines is None else np.asarray(lines, dtype=int)
    levels: list[Any] = [[source], pd.RangeIndex(numbers.max(initial=0) + 1)]
    codes: list[Any] = [np.zeros(len(table), np.int8), numbers]
    return table.set_axis(pd.MultiIndex(levels, codes, names=_PLACE, verify_integrity=False))


def is_located(table: pd.DataFrame | pd.Series) -> bool:
    return table.index.names == _PLACE


def place(table: pd.DataFrame | pd.Series, row: int) -> str:
    """The file and line of the row at this position of a `located` table."""
    return "{} {}".format(*table.index[row])


def refuse_rows(
    table: pd.DataFrame, name: str, bad: pd.Series | np.ndarray, fault: str | Callable[[int], str]
) -> None:
    """Name the first `bad` row, and say what is wrong. `fault` may depend on the row's position.

    The table is `located`, or has the words' key.
    """
    if bad.any():
        row = int(np.argmax(np.asarray(bad, dtype=bool)))
        if is_located(table):
            where = place(table, row)
        else:
            sentence, index = (table[column].iloc[row] for column in KEY)
            where = f"Row {row + 1} of the {name} (sentence {sentence}, word {index})"
        in_all = f" In all, {bad.sum():,} rows have such a fault." if bad.sum() > 1 else ""
        raise ReadlabError(f"{where} {fault if isinstance(fault, str) else fault(row)}.{in_all}")
