"""An experiment's write-up as blocks of a report, and as a folder of files."""

from pathlib import Path

import pandas as pd

from readlab.errors import ReadlabError
from readlab.experiment.settings import FactorialSettings
from readlab.experiment.tables import Tables
from readlab.io.files import atomic
from readlab.io.tables import write_table
from readlab.report import drawing
from readlab.report.blocks import Manuscript
from readlab.report.experiment import paragraphs
from readlab.report.experiment.figures import figures
from readlab.report.experiment.tables import journal_tables
from readlab.report.manuscript import manuscript_files


def write_up(
    tables: Tables, settings: FactorialSettings, exclusions: pd.DataFrame | None
) -> Manuscript:
    texts = {
        "Methods": [paragraphs.methods(tables, settings, exclusions)],
        "Results": paragraphs.results(tables),
    }
    if warnings := list(tables.warnings["warning"]):
        texts["Warnings"] = warnings
    return Manuscript("write-up", texts, journal_tables(tables))


def check_folder(path: Path) -> None:
    if path.exists() and any(path.iterdir()):
        raise ReadlabError(f"The folder {path} is not empty. Choose a new one, or empty it.")


def save(
    tables: Tables, settings: FactorialSettings, exclusions: pd.DataFrame | None, path: Path
) -> None:
    check_folder(path)
    with atomic(path.resolve()) as folder, drawing.style():
        for name, table in tables.by_name().items():
            if len(table):
                write_table(table, folder / f"{name}.csv")
        for figure in figures(tables):
            for suffix in ("pdf", "svg", "png"):
                drawing.save(figure.drawing, folder / f"{figure.name}.{suffix}")
        manuscript = write_up(tables, settings, exclusions)
        for suffix, content in manuscript_files(manuscript).items():
            (folder / f"{manuscript.name}.{suffix}").write_bytes(content)
