"""Joining a file of norms, such as cloze values or ratings, to a word table."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from readlab.corpus.forms import bare, caseless
from readlab.corpus.settings import DESIGN, FileSettings, Several
from readlab.corpus.study import sources
from readlab.corpus.tally import Tally
from readlab.corpus.texts import reading_order
from readlab.corpus.words import as_words
from readlab.errors import ReadlabError
from readlab.io.columns import column_named, plain
from readlab.io.labels import first_rows, groups, joined_labels, varies
from readlab.io.places import place, refuse_rows
from readlab.io.tables import naming

log = logging.getLogger(__name__)
_IDS = ("sentence_id", "text_id", *DESIGN)


class NormsSettings(FileSettings):
    """A file with a row for each word form, or for each position in a sentence or text.

    `values` are the columns to take, by default all with no standard name. `by` is "position" if
    the file has ids and "word" otherwise. `first_word` is the position of a sentence's first word,
    by default 1 unless the words or a position of 0 show otherwise.
    """

    NAMES = (*_IDS, "word_index", "word")

    values: Several = Field(default_factory=list)
    by: Literal["word", "position"] | None = None
    first_word: Literal[0, 1] | None = None
    ignore_case: bool = True


def norms(words: pd.DataFrame, file: str | Path | pd.DataFrame, **keys: Any) -> pd.DataFrame:
    """`words` with the columns of a file or table of norms, missing for words that it lacks.

    The keywords are those of norms in docs/controls.md, such as `values=["cloze"]`.
    """
    given = file if isinstance(file, pd.DataFrame) else None
    settings = NormsSettings.checked({"file": str(file) if given is None else "norms", **keys})
    return join_norms(words, read_norms(settings, given=given), settings)


def read_norms(
    settings: NormsSettings, folder: Path = Path(), given: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The `located` rows of the norms: their standard columns, and then the values.

    A table that is `given` takes the place of the files.
    """
    with naming(folder / sources.common_pattern(settings.files)):
        if given is None:
            paths = sources.find_files(folder, settings.files)
            files = [sources.read_file(path, settings) for path in paths]
        else:
            files = [sources.from_frame(given, settings)]
        parts = []
        for cells in files:
            names = sources.standard_names(cells.table.columns, settings, {})
            parts.append(sources.renamed(cells, names, settings))
        table = sources.as_one_table(parts, names, settings)
        table = sources.chosen_rows(table, names, settings, Tally())
        values = [column_named(table.columns, name) for name in settings.values]
        values = [name for name in values or table.columns if name not in settings.NAMES]
        if not values:
            raise ReadlabError("it has no column but those that say which word is meant.")
        return table[[*(name for name in settings.NAMES if name in table), *values]]


def value_columns(table: pd.DataFrame) -> list[str]:
    """The columns that `join_norms` takes from a table of `read_norms`."""
    return [name for name in table.columns if name not in NormsSettings.NAMES]


def join_norms(words: pd.DataFrame, table: pd.DataFrame, settings: NormsSettings) -> pd.DataFrame:
    """`words` with the `value_columns` of a table of `read_norms`."""
    words, values = as_words(words, whole=False), value_columns(table)
    with naming(sources.common_pattern(settings.files)):
        for name in values:
            if plain(name) in map(plain, words.columns):
                raise ReadlabError(
                    f"the words have a column {name!r} already. List the others under `values`."
                )
        form = caseless(words["word"], settings.language) if settings.ignore_case else bare
        own, theirs = _keys(words, table, settings, form)
        key = groups(theirs, list(theirs.columns))
        differs = np.any([varies(table[name], key) for name in values], axis=0)
        first = first_rows(key)
        refuse_rows(
            table,
            "norms",
            differs & theirs.notna().all(axis="columns").to_numpy(),
            lambda row: (
                f"is about the same word as {place(table, first[key[row]])}, with other values. "
                "Keep one of them or, if only their case differs, write `ignore_case: false`"
            ),
        )
        row = _found(own, theirs)
        if (row < 0).all():
            raise ReadlabError(f"none of its rows has a word's {' and '.join(theirs.columns)}.")
    log.info("%s has norms for %d of the %d words.", settings.name, (row >= 0).sum(), len(row))
    found = table[values].reset_index(drop=True)
    found = found.astype(dict.fromkeys(found.select_dtypes(bool).columns, "boolean"))
    return pd.concat([words, found.reindex(row).set_axis(words.index)], axis="columns")


def _found(wanted: pd.DataFrame, among: pd.DataFrame) -> np.ndarray:
    """For each row of `wanted`, the position of the first equal one in `among`, or -1."""
    among = among.assign(_row=np.arange(len(among))).dropna().drop_duplicates(list(wanted))
    return wanted.merge(among, how="left")["_row"].fillna(-1).to_numpy(int)


def _keys(
    words: pd.DataFrame, table: pd.DataFrame, settings: NormsSettings, form: Callable[[str], str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What must be equal for a word and a row of the norms, for each of the two tables."""

    def forms(rows: pd.DataFrame) -> Any:
        spelled = {word: form(word) or word or None for word in rows["word"].dropna().unique()}
        return rows["word"].map(spelled).astype("str").array

    has_ids = any(name in table for name in _IDS)
    if settings.by == "word" or not (has_ids or settings.by or "word_index" in table):
        sources.require(table, "word", "the words")
        return pd.DataFrame({"word": forms(words)}), pd.DataFrame({"word": forms(table)})
    own, their_ids = _places(words, table)
    theirs = pd.DataFrame({"id": their_ids.array})
    if "word_index" not in table:  # The norms are of whole items, or of their critical words.
        if "word" not in table:
            return own[["id"]], theirs
        return own[["id"]].assign(word=forms(words)), theirs.assign(word=forms(table))
    position = sources.with_positions(table)["word_index"].to_numpy()
    known = theirs["id"].isin(own["id"]).to_numpy()

    def faults(first_word: int) -> np.ndarray:
        row = _found(theirs.assign(position=position + 1 - first_word), own)
        differs = np.asarray(forms(table) != forms(words).take(row)) if "word" in table else False
        return known & ((row < 0) | differs)

    if settings.first_word is None and "word" not in table:
        _refuse_one_short(own, theirs.assign(position=position)[known])
    choices = [1, 0] if "word" in table else [int(position.min() > 0)]
    choices = choices if settings.first_word is None else [settings.first_word]
    first_word = min(choices, key=lambda first_word: faults(first_word).sum())
    theirs = theirs.assign(position=position + 1 - first_word)

    def fault(at: int) -> str:
        if (row := _found(theirs.iloc[[at]], own)[0]) < 0:
            return f"is of word {position[at]}, which {their_ids.iloc[at]} does not have"
        return (
            f"has {table['word'].iloc[at]!r}, where the words have {words['word'].iloc[row]!r}. "
            "If the norms only spell words otherwise, write `columns: {word: null}`"
        )

    refuse_rows(table, "norms", faults(first_word), fault)
    return own, theirs


def _refuse_one_short(own: pd.DataFrame, theirs: pd.DataFrame) -> None:
    """Positions from 1 to one short of the end may count from 0, as a first word has no cloze."""
    spans = theirs.groupby("id")["position"].agg(["min", "max"])
    spare = own.groupby("id")["position"].max().reindex(spans.index) - spans["max"]
    is_short = spare.min() == 1 and (spare == 1).mean() > 0.5
    if is_short and spans["min"].min() == 1 and spans["max"].max() > 1:
        raise ReadlabError(
            "its positions run from 1 to one short of the last word. Write `first_word: 0` if they "
            "count from 0 and the first word has no row, or `first_word: 1` if the last has none."
        )


def _places(words: pd.DataFrame, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Each word's `id` and `position` as the norms count them, and the norms' own ids."""
    design = [name for name in DESIGN if name in table and name in words]
    pairs = [(["sentence_id"], ["sentence_id"]), (["text_id"], ["text_id"]), (design, design)]
    # A passage's id is its text's once it is split, and a named corpus may call its items so.
    pairs += [(["sentence_id"], ["text_id"]), (["item"], ["sentence_id"]), (["item"], ["text_id"])]
    for theirs, own in pairs:
        if theirs and set(theirs) <= set(table) and set(own) <= set(words):
            ids, their_ids = joined_labels(words, own), joined_labels(table, theirs)
            if ids.isin(their_ids).any():
                position = _through_text(words) if own == ["text_id"] else words["word_index"]
                if own is design:
                    position = words.get("text_position", position)
                return pd.DataFrame({"id": ids.array, "position": np.asarray(position)}), their_ids
    raise ReadlabError(
        "none of its rows has the sentence_id, text_id or item of a word. Name the column, as in "
        "`columns: {sentence_id: YOUR_COLUMN}`, or write `by: word`."
    )


def _through_text(words: pd.DataFrame) -> np.ndarray:
    if "text_position" in words:
        return words["text_position"].to_numpy()
    order, opens_text, after_gap = reading_order(words)
    if (after_gap & ~opens_text).any():
        raise ReadlabError("a text lacks words, so positions in it cannot be counted.")
    position = np.empty(len(words), int)
    position[order] = pd.Series(order).groupby(np.cumsum(opens_text)).cumcount() + 1
    return position
