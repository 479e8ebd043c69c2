"""Spreadsheets: reading Excel's and OpenDocument's, and writing Excel's."""

import math
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from readlab.errors import ReadlabError
from readlab.io.files import check_size
from readlab.io.labels import spelled
from readlab.io.places import located
from readlab.io.tables.cells import Cells
from readlab.io.tables.header import SAMPLE_ROWS, chosen_table, find_header, named

# What Excel can open.
MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767


def read_workbook(path: Path, sheet: str | None) -> Cells:
    """The cells below the header of the named sheet, or of the only one with a table."""
    has_merges = path.suffix.lower() != ".ods"
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = {
            about.name: book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
            for about in book.sheets_metadata
            if sheet or about.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ReadlabError(f"it is damaged, or has a password ({error}).") from error
    # Beside a table, a sheet of one column holds notes.
    tables = {name: s for name, s in sheets.items() if s.width > 1 and not sheet}
    used = chosen_table(
        tables or {name: s for name, s in sheets.items() if s.height}, sheet, "sheet"
    )
    rows = [[_value(cell) for cell in row] for row in used.to_python(preserve_errors=True)]
    header, names = find_header([list(map(spelled, row)) for row in rows[:SAMPLE_ROWS]])
    cells = pd.DataFrame(rows[header:], columns=range(len(names)), dtype=object)
    top, left = used.start or (0, 0)
    first = top + header + 1
    # An item's number is often merged down the rows of its conditions.
    for (start, column), (end, _) in used.merged_cell_ranges if has_merges else []:
        if 0 <= start + 1 - first < len(cells) and 0 <= column - left < len(names):
            merged = slice(start + 1 - first, end + 2 - first)
            cells.iloc[merged, column - left] = rows[header + merged.start][column - left]
    source = f"{path}, sheet {used.name}, row" if sheet else f"{path}, row"
    return Cells(named(located(cells, source, range(first, first + len(cells))), names), ",")


class _Error:
    """A cell such as #NAME?, which is what Excel makes of the word -ing."""

    def __init__(self, cell: CellError) -> None:
        self.shown = cell.value

    def __str__(self) -> str:
        return self.shown


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip()
    return _Error(cell) if isinstance(cell, CellError) else cell


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    """One sheet, in which all text is stored as text, and never as a formula, link or number."""
    from xlsxwriter import Workbook

    if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
        raise ReadlabError(
            f"A workbook holds {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns, and the table has "
            f"{len(table):,} and {table.shape[1]:,}. Write .csv or .parquet."
        )
    with Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        # Without this format, Excel would reinterpret a word as soon as someone edits it.
        as_text = book.add_format({"num_format": "@"})
        values = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        for row, cells in enumerate([list(map(str, table.columns)), *values]):
            for column, cell in enumerate(cells):
                if isinstance(cell, int | float) and math.isfinite(cell):
                    sheet.write(row, column, cell)
                elif cell is not None and sheet.write_string(row, column, str(cell), as_text):
                    raise ReadlabError(
                        f"A workbook's cell holds {MOST_CHARACTERS:,} characters, and one in "
                        f"column {table.columns[column]!r} has more. Write .csv or .parquet."
                    )
