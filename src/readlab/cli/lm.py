"""Commands for relative importance: a language model's scores, and their correlations."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command()
def importance(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT", help="Text with a sentence a line, a word table or a treebank."
        ),
    ],
    model: Annotated[str, typer.Option(help="A masked language model: its name or its folder.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .csv, .tsv or .parquet file.")],
    revision: Annotated[str | None, typer.Option(help="The model's commit, tag or branch.")] = None,
) -> None:
    """Add each word's saliency and attention in a masked language model.

    Example: readlab importance stimuli.txt --model google-bert/bert-base-uncased -o scores.csv
    """
    from readlab.corpus.inputs import read_words
    from readlab.corpus.tables import check_output, write_table

    check_output(out)
    words = read_words(source)

    from readlab.lm.importance import importance

    scores = importance(words, model, revision=revision)
    write_table(scores, out)
    log.info("Scored by %s at revision %s.", model, scores.attrs["revision"])


@app.command()
def correlate(
    table: Annotated[Path, typer.Argument(help="A table with sentence_id, and a row per word.")],
    x: Annotated[str, typer.Argument(help="A column of numbers.")],
    y: Annotated[str, typer.Argument(help="Another.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Average Spearman's correlation of two columns over the sentences.

    Example: readlab correlate scores.csv saliency attention
    """
    from readlab.corpus.tables import read_table
    from readlab.stats.correlation.spearman import correlate

    result = correlate(read_table(table), x, y)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        print(
            f"Mean Spearman correlation {result.mean:.3f} (SD {result.sd:.3f}) over {result.n} "
            f"sentences; undefined in {result.undefined}; shuffled {result.permutation:.3f}"
        )
