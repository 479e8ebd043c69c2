"""Options of every command that reads a table or text."""

from typing import Annotated

from typer import Option

Encoding = Annotated[str | None, Option(help="The file's code page, such as cp1251.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, or an .RData file's data frame.")]
