"""What a report consists of."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from readlab.report.study import Analysed

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Table:
    """`name` ends the names of its files. A `folded` table is shown on request, and a `note` stands
    under it. If its numbers are already text, `text_columns` says how many columns come before."""

    name: str
    caption: str
    rows: pd.DataFrame
    folded: bool = False
    note: str = ""
    text_columns: int | None = None


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    drawing: "matplotlib.figure.Figure"


@dataclass(frozen=True)
class Manuscript:
    """Paragraphs by their heading, and tables. It is saved for LaTeX and for Word too."""

    name: str
    texts: dict[str, list[str]]
    tables: list[Table]


@dataclass
class Section:
    """`findings` open the page, with a `proviso` on how to read them. `warnings` stand both there
    and above the section's `blocks`, of which a string is a paragraph. A `background` section
    comes after the others of its corpus."""

    slug: str
    title: str
    findings: list[str] = field(default_factory=list)
    proviso: str = ""
    warnings: list[str] = field(default_factory=list)
    blocks: list[Table | Figure | Manuscript | str] = field(default_factory=list)
    source: Analysed | None = None
    background: bool = False

    @classmethod
    def of(cls, analysed: Analysed, title: str) -> "Section":
        return cls(analysed.slug, f"{analysed.corpus}, {analysed.name}: {title}", source=analysed)


def tables_of(
    analysed: Analysed, caption: str, table: pd.DataFrame | None = None, prefix: str = ""
) -> list[Table]:
    """The analysis's table, or another one of it: at the main beam width, and folded at all."""
    table = (analysed.table if table is None else table).drop(columns="corpus")
    main = analysed.main_rows(table)
    tables = [Table(f"{prefix}table", f"{caption}{analysed.at_main_width}.", main)]
    if len(main) < len(table):
        tables.append(Table(f"{prefix}every-k", f"{caption}, at every k.", table, folded=True))
    return tables
