"""The interface that every predictor shares, whether it is readlab's or a user's own."""

import hashlib
from abc import abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd
from pandas.api.types import infer_dtype

from readlab.corpus.words import KEY
from readlab.errors import ReadlabError, unknown
from readlab.io.files import folder_digest
from readlab.settings import Settings

_TYPES: dict[str, Any] = {"boolean": "boolean", "string": "str"}
_TYPES |= dict.fromkeys(["integer", "floating", "mixed-integer-float", "empty"], float)


class Column(Settings):
    """What a predictor says about one of its columns.

    `label` is its name in print, and `unit` its unit, if it has one. `looks_ahead` says that a
    word's value depends on later words. `by_width` says that it has a value for each beam width.
    """

    label: str = ""
    unit: str = ""
    looks_ahead: bool = False
    by_width: bool = False


@dataclass(frozen=True)
class Predictions:
    """What one or several predictors made of a corpus's words.

    `table` has `sentence_id`, `word_index` and each of `columns`. If a column is `by_width`, the
    words come once for each value of a further column, `k`. `details` are tables with other rows,
    such as a parser's `trees`. `warnings` are sentences that a reader of the results must see.
    """

    table: pd.DataFrame
    columns: dict[str, Column]
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class Predictor(Settings):
    """Takes a table of words, and gives columns on the same rows. Its fields are its settings.

    A subclass needs `columns` and `predict`. The other methods have defaults that suit most.

    >>> class Letters(Predictor):
    ...     letters: str = "aeiou"
    ...     def columns(self):
    ...         return {"count": Column(label="number of vowels")}
    ...     def predict(self, words):
    ...         return words.assign(count=words["word"].str.count(f"[{self.letters}]"))
    """

    # `readlab check` runs a predictor, unless it says that it is too slow for that.
    slow: ClassVar[bool] = False

    @abstractmethod
    def columns(self) -> dict[str, Column]:
        """The columns that it adds, by name. If there are none, `predict` shows which they are."""

    @abstractmethod
    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        """`words` with those columns."""

    def files(self) -> list[Path]:
        """The files and folders that it reads."""
        return []

    def version(self) -> str:
        """A text that changes whenever its values may, other than through its settings or code."""
        digests = [folder_digest(p) if p.is_dir() else file_digest(p) for p in self.files()]
        return hashlib.sha256(" ".join(digests).encode()).hexdigest() if digests else ""

    def at_version(self, version: str) -> Self:
        """Itself, held to a `version` from before. Only one that downloads has a choice."""
        return self

    def parameters(self, version: str) -> dict[str, Any]:
        """All that its values depend on, defaults included, as runs record it."""
        return self.model_dump(mode="json") | ({"revision": version} if version else {})

    def topics(self) -> dict[str, str]:
        """What a paper that uses it must cite, by the keys of the report's citations.yaml.

        A key for a model or for data has words that name it, in case no citation is known.
        """
        return {}

    def citations(self) -> list[str]:
        """Further sources to cite, written out."""
        return []

    def predictions(self, words: pd.DataFrame, checkpoint: Path | None = None) -> Predictions:
        """What `predict` gives, if it is a value for each word. A slow predictor may keep its
        progress in the file `checkpoint`."""
        result = _in_order(self.predict(words.copy()), words)
        columns = self.columns() or dict.fromkeys(_added(result, words), Column())
        if not columns:
            raise ReadlabError("It added no column to the words.")
        for name in columns:
            if name not in result:
                raise unknown("column in what it returned", name, result.columns)
            if name in (*KEY, "word", "k"):
                raise ReadlabError(f"Its column {name!r} has a name that readlab uses. Rename it.")
        return Predictions(words[KEY].assign(**{c: _typed(result[c]) for c in columns}), columns)

    def columns_on(self, words: pd.DataFrame) -> dict[str, Column]:
        """`columns`, after a quick check that it can read these words."""
        return self.columns()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _in_order(result: object, words: pd.DataFrame) -> pd.DataFrame:
    """The result with the rows of `words`, however a function may have sorted or merged them."""
    if not isinstance(result, pd.DataFrame):
        raise ReadlabError(
            f"It returned {type(result).__name__}, and must return the words with its columns, "
            "as in `return words.assign(mine=...)`."
        )
    for name in KEY:
        if name not in result:
            raise ReadlabError(f"It must return the words' own {name} beside its columns.")
    for name in result.columns[result.columns.duplicated()]:
        raise ReadlabError(f"It returned two columns named {name!r}.")
    theirs, ours = (pd.MultiIndex.from_frame(table[KEY]) for table in (result, words))
    if len(theirs) != len(ours) or theirs.has_duplicates or not theirs.isin(ours).all():
        raise ReadlabError(
            f"It must return each of the {len(ours):,} words once, and its {len(theirs):,} rows "
            "are not those. Give a word that has no value a missing one."
        )
    return result.iloc[theirs.get_indexer(ours)].set_axis(words.index).rename(columns=str)


def _typed(column: pd.Series) -> pd.Series:
    """The column as numbers, truth values or text, which is what a model and a file can take."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.rename_categories(str)
    if column.dtype != object:
        return column
    kind = infer_dtype(column)
    if kind not in _TYPES:
        raise ReadlabError(
            f"Its column {column.name!r} must hold only numbers, only truth values or only text, "
            f"and has {kind} values. Give a word that has no value a missing one."
        )
    return column.where(column.notna(), None).astype(_TYPES[kind])


def _added(result: pd.DataFrame, words: pd.DataFrame) -> list[str]:
    """The new columns, and those whose values have changed."""
    names = result.columns.drop([*KEY, "word"], errors="ignore")
    return [name for name in names if name not in words or not result[name].equals(words[name])]
