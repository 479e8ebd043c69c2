"""What each predictor's columns are, and what it warned of."""

import pandas as pd

from readlab.report.blocks import Section, Table
from readlab.report.study import Study


def predictors(study: Study) -> Section:
    section = Section("predictors", "Predictors")
    rows = []
    for corpus, text in study.texts.items():
        for name, predictions in text.predictions.items():
            section.warnings += [f"{name}, on {corpus}: {each}" for each in predictions.warnings]
            rows += [
                (name, key, column.label or None, column.unit or None, column.looks_ahead)
                for key, column in predictions.columns.items()
            ]
    if rows:
        header = ["predictor", "column", "what it is", "unit", "sees later words"]
        table = pd.DataFrame(rows, columns=header).drop_duplicates()
        section.blocks.append(Table("columns", "The columns of each predictor.", table))
    return section
