"""What readlab needs to know about a program's results."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.tables import naming
from readlab.io.tables.cells import Cells


@dataclass(frozen=True)
class Rows:
    """The cells of all files under readlab's names, and the files' own `names` for those.

    `settings` are those that remain to be applied. The `personal` columns may serve to choose rows
    and to derive columns, and must then be dropped.
    """

    parts: list[Cells]
    names: dict[str, list[str]]
    settings: ReadingsSettings
    personal: list[str] = field(default_factory=list)


class Format:
    """A plain table of readings. A program's format overrides what it does otherwise.

    `names` has the program's names for each standard column. `first_word` is the position that it
    gives a sentence's first word, if that is fixed.
    """

    names: ClassVar[dict[str, tuple[str, ...]]] = {
        "reader": ("reader", "participant", "subject", "subj")
    }
    first_word: ClassVar[int | None] = None

    def holds_file(self, path: Path) -> bool:
        """Whether the file has a syntax of this format's own, which only its `read` knows."""
        return False

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        """Whether a table, with its own names and before it has types, is of this format."""
        return False

    def read(self, path: Path, settings: ReadingsSettings) -> Cells:
        """One file's rows, `located`."""
        return sources.read_file(path, settings)

    def rows(self, files: dict[str, Cells], settings: ReadingsSettings, tally: Tally) -> Rows:
        """The files' cells. With no column for it, each of several files is a reader.

        Every row that is left out must be counted in `tally`.
        """
        file_is_reader = settings.names_several and "reader" not in settings.columns
        parts: list[Cells] = []
        for name, cells in files.items():
            with naming(name):
                names = sources.standard_names(cells.table.columns, settings, self.names)
                cells = sources.renamed(cells, names, settings)
                if file_is_reader and "reader" not in names:
                    cells = cells.assign(reader=sources.short_name(name, files))
                parts.append(cells)
                if odd := cells.table.columns.symmetric_difference(parts[0].table.columns).tolist():
                    first = next(iter(files))
                    raise ReadlabError(f"only one of it and {first} has a column {odd[0]!r}.")
        return Rows(parts, names, settings)

    def readings(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """The readings among the rows of all files, which now have types and standard names.

        Every row that is left out must be counted in `tally`.
        """
        return table

    def items_identify(self, readings: pd.DataFrame) -> bool:
        """Whether `experiment`, `item` and `condition` can be trusted to tell sentences apart."""
        return True
