"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Input = Annotated[
    Path, Argument(metavar="INPUT", help="Text with a sentence a line, a word table or a treebank.")
]
Output = Annotated[
    Path, Option("-o", "--output", "--out", help="A .csv, .tsv, .xlsx or .parquet file.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Encoding = Annotated[str | None, Option(help="The file's code page, such as cp1251.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, or an .RData file's data frame.")]
