"""What a report is made from."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.io.columns import plain
from readlab.predictors.base import Column, Predictions
from readlab.predictors.spillover import source_column
from readlab.predictors.widths import main_width
from readlab.report.wording import listed

if TYPE_CHECKING:
    from readlab.analysis.base import Analysis


@dataclass(frozen=True)
class Analysed:
    """One analysis of one corpus, with the tables that may be shared.

    The tables hold the rows of every predictor of the `group`, and the column `owner` tells
    them apart. `columns` has each of those predictors' columns, or all columns under one name if
    the analysis is joint. `failures` has the message for each predictor with which it failed, and
    `withheld` counts the rows about single readers that the tables lack.
    """

    group: str
    corpus: str
    name: str
    analysis: "Analysis"
    table: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    columns: dict[str, dict[str, Column]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    withheld: int = 0

    @property
    def slug(self) -> str:
        return f"{self.group}-{self.corpus}-{self.name}"

    @property
    def owner(self) -> str:
        return owner_column(self.group)

    @property
    def variants(self) -> list[str]:
        """The predictors that have results of their own."""
        return list(self.table[self.owner].unique()) if self.owner in self.table else []

    @property
    def widths(self) -> list[int]:
        return sorted(self.table["k"].dropna().unique().tolist()) if "k" in self.table else []

    @property
    def at_main_width(self) -> str:
        """The end of a caption, for what shows only the rows of `main_rows`."""
        return f", at k = {main_width(self.widths)}" if self.widths else ""

    def main_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows at the beam width that stands for all, and those that depend on none."""
        if not self.widths or "k" not in table:
            return table
        return table[table["k"].isna() | (table["k"] == main_width(self.widths))]

    def by_variant(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Each predictor's name and rows. The name is empty if there is one set of results."""
        return {name: table[table[self.owner] == name] for name in self.variants} or {"": table}

    def main_tables(self, name: str) -> dict[str, dict[str, pd.DataFrame]]:
        """For each predictor, all tables as `run` gave them at the main beam width. The first is
        called `name`."""
        found: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
        for key, table in ({name: self.table} | self.details).items():
            for variant, own in self.by_variant(self.main_rows(table)).items():
                found[variant][key] = own.drop(columns=["corpus", *self.labels(own)])
        return found

    def labels(self, table: pd.DataFrame, *more: str) -> list[str]:
        """The columns that say whose result a row is, and those in `more` that the table has."""
        return [column for column in (self.owner, "k", *more) if column in table]

    def described(self, term: str) -> list[tuple[str, str, Column]]:
        """The predictors' columns that a term is made from: whose, its name, and what it is."""
        named = {plain(source_column(word)) for word in re.findall(r"[\w.]+", term)}
        return [
            (variant, name, column)
            for variant, columns in self.columns.items()
            for name, column in columns.items()
            if plain(name) in named
        ]

    def definitions(self, terms: Iterable[str]) -> str:
        """Sentences that say what the predictors in these terms are. Each starts with a space."""
        meanings: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        for variant, name, column in (found for term in terms for found in self.described(term)):
            if column.label or column.unit:
                meanings[name][in_print(name, column)][variant] = None
        return "".join(
            f" {name}{f' from {listed(variants)}' * (len(each) > 1)} stands for {meaning}."
            for name, each in meanings.items()
            for meaning, variants in each.items()
        )

    def looking_ahead(self, terms: Iterable[str]) -> list[str]:
        """The terms made from a predictor that sees later words, as in "surprisal (best)"."""
        found = []
        for term in terms:
            whose = dict.fromkeys(v for v, _, column in self.described(term) if column.looks_ahead)
            if whose:
                found.append(f"{term} ({', '.join(whose)})" if self.variants else term)
        return found


def owner_column(group: str) -> str:
    """The column that says whose predictors a row of results is from. It is named for their group,
    unless that is "predictor", which several analyses have as a column of their own."""
    return "source" if group == "predictor" else group


def in_print(name: str, column: Column) -> str:
    """A column's label and unit, as in "retrieval cost (ms)"."""
    return (column.label or name) + f" ({column.unit})" * bool(column.unit)


@dataclass(frozen=True)
class Text:
    """A corpus, and by name what each predictor made of it at the main beam width. A predictor's
    detail `trees` is drawn under the sentences."""

    corpus: Corpus
    counts: dict[str, int]
    exclusions: pd.DataFrame
    predictions: dict[str, Predictions] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """All that a report shows.

    Attributes:
        configuration: The contents of params.yaml.
        accuracy: parser, treebank, k, uas, perhaps las, and tag_accuracy if the parser's own
            tagger gave the tags.
        withheld: parser, and the counts of sentences that were kept for training or withheld.
        versions: what, name and version.
        topics: What citations are owed for, as keys of citations.yaml. A key for a model or for
            data has words that name it.
        citations: Further citations, in full.
        widths: The beam widths, if any predictor depends on them.
        fonts: Files for scripts that readlab has no font for.
    """

    configuration: dict[str, Any]
    texts: dict[str, Text]
    analyses: list[Analysed]
    accuracy: pd.DataFrame = field(default_factory=pd.DataFrame)
    withheld: pd.DataFrame = field(default_factory=pd.DataFrame)
    versions: pd.DataFrame = field(default_factory=pd.DataFrame)
    topics: dict[str, str] = field(default_factory=dict)
    citations: list[str] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)
    fonts: list[Path] = field(default_factory=list)

    def counts(self) -> pd.DataFrame:
        return pd.DataFrame({"corpus": name, **text.counts} for name, text in self.texts.items())
