"""The command for predictors that need no model."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from readlab.cli.options import Encoding, Sheet
from readlab.cli.outputs import protect_inputs

app = typer.Typer()


@app.command()
def controls(
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="Text with a sentence a line, a word table or a treebank."),
    ],
    out: Annotated[Path, Option("--out", "-o", help="A .csv, .tsv, .xlsx or .parquet file.")],
    language: Annotated[
        str | None, Option(help="Take frequencies from wordfreq: en, hi, ...")
    ] = None,
    counts_from: Annotated[
        Path | None, Option(metavar="TEXT", help="Count words and bigrams in this file.")
    ] = None,
    spillover: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Add its values on the previous words. May be repeated."),
    ] = None,
    lags: Annotated[int, Option(help="How many words back spillover reaches.")] = 1,
    context: Annotated[
        str, Option(help="Spillover stays in the sentence, or the text.")
    ] = "sentence",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Add each word's length, position and frequency, and any predictor's spillover.

    \b
    Example:
      readlab controls scores.csv --language en --spillover lm_surprisal -o words.csv
    """
    import readlab
    from readlab.corpus.tables import check_output, write_table

    protect_inputs(out, [source, *filter(None, [counts_from])])
    check_output(out)
    words = readlab.read_words(source, encoding=encoding, sheet=sheet)
    reference = readlab.read_words(counts_from, encoding=encoding) if counts_from else None
    words = readlab.controls(words, language=language, counts_from=reference)
    write_table(readlab.spillover(words, spillover, lags, context) if spillover else words, out)
