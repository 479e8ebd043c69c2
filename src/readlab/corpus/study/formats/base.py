"""What readlab needs to know about a program's results."""

from pathlib import Path
from typing import ClassVar

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study.sources import read_file
from readlab.corpus.tally import Tally
from readlab.io.tables.cells import Cells


class Format:
    """A plain table of readings. A program's format overrides what it does otherwise.

    `names` has the program's names for each standard column. `first_word` is the position that it
    gives a sentence's first word, if that is fixed. `items_identify` says whether the columns
    `experiment`, `item` and `condition` can be trusted to tell its sentences apart.
    """

    names: ClassVar[dict[str, tuple[str, ...]]] = {
        "reader": ("reader", "participant", "subject", "subj")
    }
    first_word: ClassVar[int | None] = None
    items_identify: ClassVar[bool] = True

    def holds_file(self, path: Path) -> bool:
        """Whether the file has a syntax of this format's own, which only its `read` knows."""
        return False

    def holds_table(self, table: pd.DataFrame, settings: ReadingsSettings) -> bool:
        """Whether a table, with its own names and before it has types, is of this format."""
        return False

    def read(self, path: Path, settings: ReadingsSettings) -> Cells:
        """One file's rows, `located`."""
        return read_file(path, settings)

    def readings(
        self, table: pd.DataFrame, settings: ReadingsSettings, tally: Tally
    ) -> pd.DataFrame:
        """The readings among the rows of all files, which now have types and standard names.

        Every row that is left out must be counted in `tally`.
        """
        return table
