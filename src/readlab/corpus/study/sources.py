"""A study's files or DataFrames as one `located` table, with readlab's names for its columns."""

import glob
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype, is_string_dtype

from readlab.corpus.settings import DESIGN, FileSettings, could_be_expression
from readlab.corpus.tables import STANDARD_SPELLING
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import column_named, plain, with_numbers
from readlab.io.labels import joined_labels, labels
from readlab.io.places import located, refuse_rows
from readlab.io.tables import read_cells
from readlab.io.tables.cells import Cells

_TEXT = ("word", "text")
# In these, NA is someone's initials, or stands for "not ambiguous".
_LABELS = (*STANDARD_SPELLING.labels, "reader", "experiment", "condition")
_SPELLING = replace(STANDARD_SPELLING, text=_TEXT, labels=_LABELS)
_NUMBERED = ("reader", "trial", "sentence_id", "item", "text_id")
# R's order of their levels decides a model's contrasts.
_FACTORS = ("condition", "region", "experiment")
AnySettings = TypeVar("AnySettings", bound=FileSettings)


def find_files(folder: Path, patterns: list[str]) -> list[Path]:
    """The files of these names or patterns, each once."""
    return list(dict.fromkeys(path for pattern in patterns for path in _fitting(folder, pattern)))


def _fitting(folder: Path, pattern: str) -> list[Path]:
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


def common_pattern(files: list[str]) -> str:
    """What to call the files in a message."""
    if len(files) == 1:
        return files[0]
    folder, *others = {Path(file).parent for file in files}
    return "*" if others else str(folder / "*")


def short_name(file: str, files: Iterable[str]) -> str:
    """The file's path without its extension, and without the folders that all files share."""
    shared = os.path.commonpath([Path(each).absolute().parent for each in files])
    return Path(file).absolute().relative_to(shared).with_suffix("").as_posix()


def read_file(path: Path, settings: FileSettings) -> Cells:
    return read_cells(path, settings.encoding, settings.sheet, settings.delimiter, settings.decimal)


def from_frame(table: pd.DataFrame, settings: FileSettings) -> Cells:
    return Cells(located(table, f"{settings.name}, row"), None)


class SharedColumns:
    """Names of columns that were given for a whole study, and hold wherever a file has them."""

    def __init__(self, columns: dict[str, list[str] | None]) -> None:
        self.columns = columns
        self._used: set[str] = set()

    def taken(
        self, settings: AnySettings, files: dict[str, Cells], last: bool = False
    ) -> AnySettings:
        """The settings with the names that fit the files. The `last` files get all unused ones."""
        header = {plain(name) for cells in files.values() for name in cells.table.columns}
        fitting = {
            name: theirs
            for name, theirs in self.columns.items()
            if (theirs and name in settings.NAMES and set(map(plain, theirs)) <= header)
            or (last and name not in self._used)
        }
        self._used |= set(fitting)
        return settings.checked(settings.model_dump() | {"columns": fitting | settings.columns})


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
        if theirs and not _is_derived(theirs, columns)
    }
    taken = {c for name, theirs in found.items() if not _copied(name, theirs) for c in theirs}
    free = {plain(column): column for column in reversed(columns) if column not in taken}
    free |= {name: name for name in settings.NAMES if name in columns and name not in taken}
    for name in settings.NAMES:
        candidates = [*map(plain, usual.get(name, ())), name, plain(name)]
        if name not in found and (column := next(filter(None, map(free.get, candidates)), None)):
            found[name] = [column]
    return found


def _is_derived(theirs: list[str], columns: list[str]) -> bool:
    return could_be_expression(theirs) and plain(theirs[0]) not in map(plain, columns)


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
        if theirs is None and (name in columns or name not in settings.NAMES):
            del columns[column_named(columns, name)]
    return replace(cells, table=pd.DataFrame(columns, index=table.index, copy=False))


def as_one_table(
    parts: list[Cells],
    names: dict[str, list[str]],
    settings: FileSettings,
    text: tuple[str, ...] = (),
) -> pd.DataFrame:
    """The rows of all parts, typed together so that an item is the same in each, and with the
    derived columns. `names` are their `standard_names`, and the columns in `text` stay text."""
    spelling = replace(_SPELLING, text=(*_TEXT, *text))
    tables = []
    for delimiter, alike in groupby(parts, key=lambda part: part.delimiter):
        cells = Cells(_stacked([part.table for part in alike]), delimiter, settings.decimal)
        table = cells.typed(spelling)
        columns = [name for name in settings.NAMES if name in table]
        tables.append(table.assign(**{name: _tidied(table[name], delimiter) for name in columns}))
    table = _stacked(tables)
    if table.empty:
        raise ReadlabError("it has no rows.")
    mixed = [name for name in table if table[name].dtype == object]
    table = table.assign(**{str(name): labels(table[name]) for name in mixed})
    for name, theirs in settings.columns.items():
        if theirs and _is_derived(theirs, _own_names(names)):
            table = table.assign(**{name: _derived(_with_own_names(table, names), name, theirs[0])})
    return table


def _derived(table: pd.DataFrame, name: str, expression: str) -> pd.Series:
    from readlab.corpus.conditions import derive

    try:
        values = derive(table, expression)
    except ReadlabError as error:
        raise ReadlabError(f"{name} is {expression!r}, which is no column. {error}") from error
    if is_bool_dtype(values):
        values = values.astype(float if values.hasnans else int)
    return _tidied(values.rename(name), ",")


def _own_names(names: dict[str, list[str]]) -> list[str]:
    return [column for theirs in names.values() for column in theirs]


def _with_own_names(table: pd.DataFrame, names: dict[str, list[str]]) -> pd.DataFrame:
    """`table` with the file's names too, so that an expression may use either."""
    pairs = [(theirs[0], name) for name, theirs in names.items() if len(theirs) == 1]
    known = set(map(plain, table.columns))
    return table.assign(
        **{own: table[name] for own, name in pairs if name in table and plain(own) not in known}
    )


def chosen_rows(
    table: pd.DataFrame, names: dict[str, list[str]], settings: FileSettings, tally: Tally
) -> pd.DataFrame:
    """The rows that meet the conditions under `rows`."""
    if not settings.rows:
        return table
    from readlab.corpus.conditions import meets

    for condition in settings.rows:
        other = ~meets(_with_own_names(table, names), condition)
        table = tally.drop(table, other, f"rows that do not meet {condition}")
    # The other rows may have had text in a column of numbers, or other levels of a factor.
    text = [n for n in settings.NAMES if n in table and is_string_dtype(table[n].dtype)]
    factors = table.select_dtypes("category")
    return table.assign(
        **{name: retyped(table[name], settings.decimal) for name in text},
        **{str(name): factor.cat.remove_unused_categories() for name, factor in factors.items()},
    )


def retyped(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """A column of text or factors as numbers, if that is what its cells are."""
    return Cells(labels(column).to_frame(), ",", decimal).typed(_SPELLING).iloc[:, 0]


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
    return labels(column) if delimiter else retyped(column)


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


def with_sentence_ids(table: pd.DataFrame, by_text: bool = False) -> pd.DataFrame:
    """`table` with a `sentence_id` from its item and condition, if it has those but no such id.

    Failing those, the `text_id` stands in, if `by_text` and positions run through each text.
    """
    design = design_columns(table)
    if "sentence_id" in table:
        return table
    if design:
        ids = table["item"] if design == ["item"] else joined_labels(table, design)
        return table.assign(sentence_id=ids)
    if not by_text or "text_id" not in table:
        return table
    reading = [name for name in ("reader", "text_id", "word_index") if name in table]
    restarts = "word_index" in table and "reader" in table and table.duplicated(reading).any()
    return table if restarts else table.assign(sentence_id=table["text_id"])
