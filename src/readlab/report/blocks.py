"""What a report consists of."""

from dataclasses import dataclass, field

import matplotlib.figure
import pandas as pd

from readlab.report.study import Analysed


@dataclass(frozen=True)
class Table:
    """`name` ends the names of its files. A `folded` table is shown on request."""

    name: str
    caption: str
    rows: pd.DataFrame
    folded: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    drawing: matplotlib.figure.Figure


@dataclass
class Section:
    """`findings` open the page, with a `proviso` on how to read them. `warnings` stand both there
    and above the section's `blocks`, of which a string is a paragraph."""

    slug: str
    title: str
    findings: list[str] = field(default_factory=list)
    proviso: str = ""
    warnings: list[str] = field(default_factory=list)
    blocks: list[Table | Figure | str] = field(default_factory=list)
    source: Analysed | None = None

    @classmethod
    def of(cls, analysed: Analysed, title: str) -> "Section":
        return cls(analysed.slug, f"{analysed.corpus}, {analysed.name}: {title}", source=analysed)
