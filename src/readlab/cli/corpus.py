"""The commands that load a study, and add predictors that need no model."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import readlab
from readlab.cli.load import load
from readlab.cli.options import Input, Output, reads_words
from readlab.cli.outputs import check_table_output

app = typer.Typer()
app.command()(load)


@app.command()
@reads_words
def controls(
    source: Input,
    output: Output,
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
    *,
    file_keys: dict[str, Any],
) -> None:
    """Add each word's length, position and frequency, and any predictor's spillover.

    \b
    Example:
      readlab controls scores.csv --language en --spillover lm_surprisal -o words.csv
    """
    check_table_output(output, source, counts_from)
    words = readlab.read_words(source, **file_keys)
    language = file_keys.get("language")
    of_text = {key: file_keys.get(key) for key in ("encoding", "language", "split_sentences")}
    reference = readlab.read_words(counts_from, **of_text) if counts_from else None
    words = readlab.controls(words, language=language, counts_from=reference)
    if spillover:
        words = readlab.spillover(words, spillover, lags, context)
    readlab.write_table(words, output)
