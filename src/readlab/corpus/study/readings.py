"""A study's readings as one table with readlab's names, whatever program wrote them."""

from pathlib import Path

import pandas as pd

from readlab.corpus.settings import ReadingsSettings
from readlab.corpus.study import sources
from readlab.corpus.study.formats import FORMATS, Format
from readlab.corpus.tally import Tally
from readlab.errors import ReadlabError
from readlab.io.places import refuse_rows
from readlab.io.tables import naming
from readlab.io.tables.cells import Cells


def read_readings(
    source: list[Path] | pd.DataFrame, settings: ReadingsSettings
) -> tuple[dict[str, Cells], Format]:
    """The cells of each file, and their format."""
    if isinstance(source, pd.DataFrame):
        files = {settings.name: sources.from_frame(source, settings)}
    elif own := next((each for each in FORMATS if any(map(each.holds_file, source))), None):
        return {str(path): own.read(path, settings) for path in source}, own
    else:
        files = {str(path): Format().read(path, settings) for path in source}
    first = next(iter(files.values())).table
    return files, next((each for each in FORMATS if each.holds_table(first, settings)), Format())


def as_readings(
    files: dict[str, Cells], program: Format, settings: ReadingsSettings, tally: Tally
) -> pd.DataFrame:
    """The `located` rows of all files. With no column for it, each of several files is a reader."""
    file_is_reader = settings.names_several and "reader" not in settings.columns
    parts: list[Cells] = []
    for name, cells in files.items():
        with naming(name):
            names = sources.standard_names(cells.table.columns, settings, program.names)
            cells = sources.renamed(cells, names, settings)
            if file_is_reader and "reader" not in names:
                cells = cells.assign(reader=sources.short_name(name, files))
            parts.append(cells)
            if odd := cells.table.columns.symmetric_difference(parts[0].table.columns).tolist():
                first = next(iter(files))
                raise ReadlabError(f"only one of it and {first} has a column {odd[0]!r}.")
    table = sources.as_one_table(parts, names, settings)
    if "word" in table and table["word"].fillna("").eq("").all():
        table = table.drop(columns="word")
    tally.count("read", "rows", 0, len(table))
    table = sources.chosen_rows(program.readings(table, settings, tally), names, settings, tally)
    if "reader" in table or "fixation_duration" in table or "trial" in table:
        sources.require(table, "reader", "the readers' names or numbers")
        refuse_rows(table, "readings", table["reader"].isna(), "has no reader")
    return table
