"""A study's files or DataFrames as one `located` table, with readlab's names for its columns."""

import glob
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.corpus.settings import DESIGN, FileSettings
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import column_named, plain, with_numbers
from readlab.io.labels import joined_labels, labels
from readlab.io.places import refuse_rows
from readlab.io.tables.cells import Cells, typed

_TEXT = ("word", "text")
# Where NA is someone's initials, or stands for "not ambiguous".
_NAMES = ("reader", "experiment", "condition")
_NUMBERED = ("reader", "trial", "sentence_id", "item", "text_id")
# R's order of their levels decides a model's contrasts.
_FACTORS = ("condition", "region", "experiment")


def find_files(folder: Path, pattern: str) -> list[Path]:
    """The file of this name, or all that fit the pattern but hidden ones and Excel's locks."""
    if (folder / pattern).is_file():
        return [folder / pattern]
    found = (folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    paths = sorted(path for path in found if path.is_file() and not path.name.startswith("~$"))
    if paths:
        return paths
    near = [path for depth in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(depth)]
    names = sorted(path.relative_to(folder).as_posix() for path in near if path.is_file())
    if not names:
        raise ReadlabError(f"There is no file {pattern!r}: {folder} has no files.")
    raise ReadlabError(f"In {folder}: {unknown('file', pattern, names)}")


def standard_names(
    columns: Iterable[str], settings: FileSettings, usual: dict[str, tuple[str, ...]]
) -> dict[str, list[str]]:
    """The file's columns for each of readlab's names.

    They are those in the settings, else the first of its `usual` names, else the one of that name.
    """
    columns = list(columns)
    found = {
        name: [column_named(columns, column) for column in theirs]
        for name, theirs in settings.columns.items()
        if theirs
    }
    taken = {c for name, theirs in found.items() if not _copied(name, theirs) for c in theirs}
    free = {plain(column): column for column in reversed(columns) if column not in taken}
    free |= {name: name for name in settings.NAMES if name in columns and name not in taken}
    for name in settings.NAMES:
        candidates = [*map(plain, usual.get(name, ())), name, plain(name)]
        if name not in found and (column := next(filter(None, map(free.get, candidates)), None)):
            found[name] = [column]
    return found


def _copied(name: str, theirs: list[str]) -> bool:
    """Whether the columns stay as well, as `item` does for a model's random effects."""
    return len(theirs) > 1 or name == "sentence_id"


def renamed(cells: Cells, names: dict[str, list[str]], settings: FileSettings) -> Cells:
    """The cells under their `standard_names`, without the columns that the settings turn off."""
    table = cells.table
    moved = {c for name, theirs in names.items() for c in theirs if not _copied(name, theirs)}
    moved |= {c for c in names.get("sentence_id", []) if plain(c) == "sentence_id"}
    columns = {
        name: table[theirs[0]] if len(theirs) == 1 else joined_labels(table, theirs)
        for name, theirs in names.items()
    }
    for name, column in table.items():
        if name not in moved:
            columns[f"{name}_in_file" if plain(name) in map(plain, names) else str(name)] = column
    for name, theirs in settings.columns.items():
        if theirs is None:
            del columns[column_named(columns, name)]
    return Cells(pd.DataFrame(columns, index=table.index, copy=False), cells.delimiter)


def as_one_table(parts: list[Cells], settings: FileSettings) -> pd.DataFrame:
    """The rows of all parts, typed together so that an item is the same in each."""
    tables = []
    for delimiter, alike in groupby(parts, key=lambda part: part.delimiter):
        table = Cells(_stacked([part.table for part in alike]), delimiter).typed(_TEXT, _NAMES)
        columns = [name for name in settings.NAMES if name in table]
        tables.append(table.assign(**{name: _tidied(table[name], delimiter) for name in columns}))
    table = _stacked(tables)
    if table.empty:
        raise ReadlabError("it has no rows.")
    mixed = [name for name in table if table[name].dtype == object]
    return table.assign(**{str(name): labels(table[name]) for name in mixed})


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return tables[0] if len(tables) == 1 else pd.concat(tables)


def _tidied(column: pd.Series, delimiter: str | None) -> pd.Series:
    """Text in composed Unicode, and numbers as numbers even where R had them as a factor."""
    if column.name in _TEXT:
        return labels(column, lambda text: " ".join(text.split()))
    if column.name in _NUMBERED and column.dtype == float and column.mod(1).eq(0).all():
        return column.astype(int)
    if is_numeric_dtype(column) or (column.name in _FACTORS and column.dtype == "category"):
        return column
    return labels(column) if delimiter else typed(labels(column), na_is_name=column.name in _NAMES)


def require(table: pd.DataFrame, name: str, meaning: str) -> None:
    """Refuse a table without the column, and show how to map it."""
    if name not in table:
        raise ReadlabError(
            f"{unknown('column', name, table.columns)} Say which one holds {meaning}, as in "
            f"`columns: {{{name}: YOUR_COLUMN}}`."
        )


def with_positions(table: pd.DataFrame) -> pd.DataFrame:
    """`table`, if each `word_index` is a whole number."""
    index = with_numbers(table, ["word_index"])["word_index"].astype(float)
    refuse_rows(table, "table", index.isna(), "has no word_index")
    whole = (index == index.round()) & (index.abs() < 1e9)
    refuse_rows(table, "table", ~whole, "has a word_index that is no position of a word")
    return table.assign(word_index=index.astype(int))


def design_columns(table: pd.DataFrame) -> list[str]:
    """The columns that identify a sentence where there is no `sentence_id`."""
    return [name for name in DESIGN if name in table] if "item" in table else []


def with_sentence_ids(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with a `sentence_id` from its item and condition, if it has those but no such id."""
    design = design_columns(table)
    if "sentence_id" in table or not design:
        return table
    ids = table["item"] if design == ["item"] else joined_labels(table, design)
    return table.assign(sentence_id=ids)
