"""Commands for a language model's importance and surprisal, and for correlations."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from readlab.cli.options import Encoding, Sheet
from readlab.cli.outputs import protect_inputs

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
log = logging.getLogger(__name__)

Source = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT", help="Text with a sentence a line, a word table or a treebank."
    ),
]
Model = Annotated[str, typer.Option(help="A language model: its name or its folder.")]
Out = Annotated[Path, typer.Option("--out", "-o", help="A .csv, .tsv, .xlsx or .parquet file.")]
Revision = Annotated[str | None, typer.Option(help="The model's commit, tag or branch.")]
Precision = Annotated[str, typer.Option(help="float32 or bfloat16.")]


@app.command()
def importance(
    source: Source,
    model: Model,
    out: Out,
    revision: Revision = None,
    gradient: Annotated[
        str, typer.Option(help="one_hot, embedding, times_input or integrated.")
    ] = "one_hot",
    steps: Annotated[int, typer.Option(help="The steps of an integrated gradient.")] = 20,
    masking: Annotated[str, typer.Option(help="Mask one token, or its whole word.")] = "token",
    attention_layer: Annotated[int, typer.Option(help="From 1, or from -1 for the last.")] = -1,
    precision: Precision = "float32",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Add each word's saliency and attention in a language model.

    After an interruption, the same command goes on from OUT.checkpoint.

    Example: readlab importance stimuli.txt --model google-bert/bert-base-uncased -o scores.csv
    """
    words = _words(source, out, encoding, sheet)

    from readlab.corpus.tables import write_table
    from readlab.lm.importance import importance

    checkpoint = out.with_name(f"{out.name}.checkpoint")
    scores = importance(
        words,
        model,
        revision=revision,
        checkpoint=checkpoint,
        gradient=gradient,
        steps=steps,
        masking=masking,
        attention_layer=attention_layer,
        precision=precision,
    )
    write_table(scores, out)
    checkpoint.unlink()
    log.info("Scored by %s at revision %s.", model, scores.attrs["revision"])


@app.command()
def surprisal(
    source: Source,
    model: Model,
    out: Out,
    revision: Revision = None,
    context: Annotated[
        str, typer.Option(help="sentence, or text: all sentences with one text_id, or the file.")
    ] = "sentence",
    boundary_correction: Annotated[
        bool, typer.Option(help="Count the probability of a space to the word before it.")
    ] = True,
    spacing: Annotated[
        str, typer.Option(help="natural joins lone punctuation to its word; always does not.")
    ] = "natural",
    unit: Annotated[str, typer.Option(help="bits or nats.")] = "bits",
    window: Annotated[
        int | None, typer.Option(help="The most tokens read at once; by default the model's limit.")
    ] = None,
    overlap: Annotated[
        float, typer.Option(help="The part of a window that the next repeats.")
    ] = 0.5,
    precision: Precision = "float32",
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Add each word's surprisal in a language model, and the entropy before it.

    A masked model gives pseudo-surprisal, which sees later words.

    Example: readlab surprisal stimuli.txt --model openai-community/gpt2 -o scores.csv
    """
    words = _words(source, out, encoding, sheet)

    from readlab.corpus.tables import write_table
    from readlab.lm.surprisal import surprisal

    scores = surprisal(
        words,
        model,
        revision=revision,
        context=context,
        boundary_correction=boundary_correction,
        spacing=spacing,
        unit=unit,
        window=window,
        overlap=overlap,
        precision=precision,
    )
    write_table(scores, out)
    kind = "Pseudo-surprisal" if scores.attrs["looks_ahead"] else "Surprisal"
    log.info("%s in %s, by %s at revision %s.", kind, unit, model, scores.attrs["revision"])


@app.command()
def correlate(
    table: Annotated[Path, typer.Argument(help="A table with sentence_id, and a row per word.")],
    x: Annotated[str, typer.Argument(help="A column of numbers.")],
    y: Annotated[str, typer.Argument(help="Another.")],
    control: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Partial this out. May be repeated.")
    ] = None,
    method: Annotated[str, typer.Option(help="spearman, kendall or kl.")] = "spearman",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Correlate two columns within each sentence, and average.

    Example: readlab correlate scores.csv saliency attention
    """
    from readlab.corpus.tables import read_table
    from readlab.stats.correlation import correlate

    rows = read_table(table, encoding=encoding, sheet=sheet)
    result = correlate(rows, x, y, controls=control or [], method=method)
    if as_json:
        print(json.dumps(result.to_dict()))
    else:
        print(
            f"{method}: mean {result.mean:.3f}, 95% interval {result.lower:.3f} to "
            f"{result.upper:.3f}, SD {result.sd:.3f}; shuffled {result.permutation:.3f}\n"
            f"{result.n} sentences; undefined in {result.undefined} more"
        )


def _words(source: Path, out: Path, encoding: str | None, sheet: str | None) -> "pd.DataFrame":
    """The input, with both paths checked before torch's slow import."""
    from readlab.corpus.inputs import read_words
    from readlab.corpus.tables import check_output

    protect_inputs(out, [source])
    check_output(out)
    return read_words(source, encoding=encoding, sheet=sheet)
