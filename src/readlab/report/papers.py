"""What a paper published. docs/report.md describes a paper's file."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from readlab.errors import ReadlabError
from readlab.report.study import Analysed
from readlab.report.wording import listed
from readlab.settings import Settings

Cell = str | int | float


class Published(Settings):
    """Each of `rows` has its `keys`, which with `where` pick one row of ours, then its `values`."""

    title: str
    analysis: str
    where: dict[str, Cell] = Field(default_factory=dict)
    keys: list[str] = Field(min_length=1)
    values: list[str] = Field(min_length=1)
    rows: list[list[Cell | None]] = Field(min_length=1)
    convert: dict[str, Literal["nats", "probability"]] = Field(default_factory=dict)
    note: str = ""

    @model_validator(mode="after")
    def _whole_rows(self) -> Self:
        for row in self.rows:
            figures = row[len(self.keys) :]
            if len(figures) != len(self.values) or any(isinstance(x, str) for x in figures):
                raise ReadlabError(
                    f"The row {row} must have {listed(self.keys)}, then a number for each of "
                    f"{listed(self.values)}."
                )
        return self


class Redrawn(Settings):
    """A figure of the paper that an analysis redraws. `labels` rename the levels of its `by`."""

    title: str
    corpus: str
    analysis: str
    labels: dict[str, str] = Field(default_factory=dict)


class Paper(Settings):
    source: str
    citation: str
    tables: list[Published] = Field(default_factory=list)
    figures: list[Redrawn] = Field(default_factory=list)


def with_labels(analysed: Analysed, papers: Iterable[Paper]) -> tuple[Analysed, list[str]]:
    """The analysis with a paper's names for its levels, and a note on each figure it redraws."""
    notes = []
    for paper in papers:
        for figure in paper.figures:
            if (figure.corpus, figure.analysis) == (analysed.corpus, analysed.name):
                notes.append(f"After {figure.title} of {paper.source}.")
                if figure.labels and isinstance(by := getattr(analysed.analysis, "by", None), str):
                    analysed = replace(analysed, table=analysed.table.replace({by: figure.labels}))
    return analysed, notes
