"""What a report is made from."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from readlab.analysis.base import LOOKS_AHEAD
from readlab.corpus.corpus import Corpus
from readlab.io.columns import plain
from readlab.predictors.spillover import source_column
from readlab.report.widths import main_width


@dataclass(frozen=True)
class Analysed:
    """One analysis of one corpus. Its tables hold the rows of every model of the `family`, which
    a column of that name ("parser" or "lm") tells apart."""

    family: str
    corpus: str
    name: str
    settings: dict[str, Any]
    table: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def slug(self) -> str:
        return f"{self.family}-{self.corpus}-{self.name}"

    @property
    def variants(self) -> list[str]:
        """The models that the results depend on."""
        return list(self.table[self.family].unique()) if self.family in self.table else []

    @property
    def widths(self) -> list[int]:
        return sorted(self.table["k"].dropna().unique().tolist()) if "k" in self.table else []

    @property
    def statistic(self) -> str:
        return "z" if self.settings.get("family") == "binomial" else "t"

    @property
    def at_main_width(self) -> str:
        """The end of a caption, for what shows only the rows of `main_rows`."""
        return f", at k = {main_width(self.widths)}" if self.widths else ""

    def main_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["k"] == main_width(self.widths)] if self.widths else table

    def by_variant(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Each model's name and rows. The name is empty if the results depend on no one model."""
        return {name: table[table[self.family] == name] for name in self.variants} or {"": table}

    def labels(self, table: pd.DataFrame, *more: str) -> list[str]:
        """The columns that say which model a row is of, and those in `more` that the table has."""
        return [column for column in (self.family, "k", *more) if column in table]


@dataclass(frozen=True)
class Text:
    """A corpus, and what the models made of it at the main beam width.

    `predictors` maps a model's family and name to a word table, and `trees` a parser's name to a
    table from `parse_trees`.
    """

    corpus: Corpus
    counts: dict[str, int]
    exclusions: pd.DataFrame
    predictors: dict[tuple[str, str], pd.DataFrame] = field(default_factory=dict)
    trees: dict[str, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """`configuration` is params.yaml's. `accuracy` has parser, treebank, k, uas, perhaps las, and
    tag_accuracy if the parser's tagger gave the tags; `withheld` has parser, withheld and kept;
    `versions` has what, name and version. `fonts` are files for scripts that readlab has none for.
    """

    configuration: dict[str, Any]
    texts: dict[str, Text]
    analyses: list[Analysed]
    accuracy: pd.DataFrame
    withheld: pd.DataFrame
    versions: pd.DataFrame
    fonts: list[Path] = field(default_factory=list)

    def counts(self) -> pd.DataFrame:
        return pd.DataFrame({"corpus": name, **text.counts} for name, text in self.texts.items())

    def looking_ahead(self, analysed: Analysed, terms: list[str]) -> list[str]:
        """The terms made from a model's predictor that sees later words: "surprisal (best)"."""
        found = []
        for term in terms:
            columns = {plain(source_column(word)) for word in re.findall(r"[\w.]+", term)}
            models = [
                name
                for (family, name), table in self.texts[analysed.corpus].predictors.items()
                for column in table.attrs.get(LOOKS_AHEAD, [])
                if analysed.family in (family, "joint")
                and plain(column if family == analysed.family else f"{column}_{name}") in columns
            ]
            if models:
                found.append(
                    f"{term} ({', '.join(dict.fromkeys(models))})" if analysed.variants else term
                )
        return found
