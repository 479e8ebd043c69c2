"""A study's readings as one table with readlab's names, whatever program wrote them."""

import logging
from pathlib import Path

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.study.formats import FORMATS, Format
from readlab.corpus.study.privacy import hiding
from readlab.corpus.tally import Tally
from readlab.io.places import refuse_rows
from readlab.io.tables.cells import Cells

log = logging.getLogger(__name__)
# A byte-order mark and a line end.
_EMPTY = 5


def read_readings(
    source: list[Path] | pd.DataFrame, settings: ReadingsSettings
) -> tuple[dict[str, Cells], Format]:
    """The cells of each file, and their format."""
    if isinstance(source, list):
        source = _with_content(source)
    if isinstance(source, pd.DataFrame):
        files = {settings.name: sources.from_frame(source, settings)}
    elif own := next((each for each in FORMATS if any(map(each.holds_file, source))), None):
        return {str(path): own.read(path, settings) for path in source}, own
    else:
        files = {str(path): Format().read(path, settings) for path in source}
    first = next(iter(files.values())).table
    return files, next((each for each in FORMATS if each.holds_table(first, settings)), Format())


def _with_content(paths: list[Path]) -> list[Path]:
    """A session that ends at its first screen may leave an empty file among the others."""
    kept = [path for path in paths if path.stat().st_size > _EMPTY] or paths
    if len(kept) < len(paths):
        log.warning("Empty files were passed over: %d of %d.", len(paths) - len(kept), len(paths))
    return kept


def as_readings(
    files: dict[str, Cells], program: Format, settings: ReadingsSettings, tally: Tally
) -> pd.DataFrame:
    """The `located` readings of all files."""
    tally.count("read", "rows", 0, sum(len(cells.table) for cells in files.values()))
    rows = program.rows(files, settings, tally)
    settings = rows.settings
    with hiding([part.table[name] for part in rows.parts for name in rows.personal]):
        table = sources.as_one_table(rows.parts, rows.names, settings)
        if "word" in table and table["word"].fillna("").eq("").all():
            table = table.drop(columns="word")
        table = program.readings(table, settings, tally)
        table = sources.chosen_rows(table, rows.names, settings, tally).drop(columns=rows.personal)
    if "reader" in table or "fixation_duration" in table or "trial" in table:
        sources.require(table, "reader", "the readers' names or numbers")
        refuse_rows(table, "readings", table["reader"].isna(), "has no reader")
    return table
