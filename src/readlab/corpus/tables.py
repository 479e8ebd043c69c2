"""Reading any table, with words and ids kept as they are spelled."""

from pathlib import Path

import pandas as pd

from readlab.io import tables
from readlab.io.tables.cells import Spelling

STANDARD_SPELLING = Spelling(
    words=("word",),
    labels=("text", "sentence", "lemma", "token", "form", "ia_label"),
    # Not `trial`, which is often centred as a predictor.
    ids=("sentence_id", "text_id", "item", "reader", "participant", "subject", "subj"),
)


def read_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Delimited text, a spreadsheet, R data or Parquet, as people save it (see docs/files.md).

    `encoding` names the code page of text that is not Unicode. `sheet` chooses among a workbook's
    sheets, or the data frames of an .RData file. `delimiter` is the mark between cells, and
    `decimal` is "." or ","; both are found if they are not given.
    """
    with tables.naming(path):
        cells = tables.read_cells(Path(path), encoding, sheet, delimiter, decimal)
        return cells.typed(STANDARD_SPELLING).reset_index(drop=True)
