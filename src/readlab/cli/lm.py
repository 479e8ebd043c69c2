"""Commands for a language model's importance and surprisal."""

import logging
from typing import Annotated, Any

import typer

import readlab
from readlab.cli.options import Input, Output, reads_words
from readlab.cli.outputs import check_table_output

app = typer.Typer()
log = logging.getLogger(__name__)

Model = Annotated[str, typer.Option(help="A language model: its name or its folder.")]
Revision = Annotated[str | None, typer.Option(help="The model's commit, tag or branch.")]
Spacing = Annotated[
    str, typer.Option(help="natural joins rows as they were shown; always puts a space between.")
]
Precision = Annotated[str, typer.Option(help="float32 or bfloat16.")]


@app.command()
@reads_words
def importance(
    source: Input,
    model: Model,
    output: Output,
    revision: Revision = None,
    gradient: Annotated[
        str, typer.Option(help="one_hot, embedding, times_input or integrated.")
    ] = "one_hot",
    steps: Annotated[int, typer.Option(help="The steps of an integrated gradient.")] = 20,
    masking: Annotated[str, typer.Option(help="Mask one token, or its whole word.")] = "token",
    attention_layer: Annotated[int, typer.Option(help="From 1, or from -1 for the last.")] = -1,
    spacing: Spacing = "natural",
    precision: Precision = "float32",
    *,
    file_keys: dict[str, Any],
) -> None:
    """Add each word's saliency and attention in a language model.

    After an interruption, the same command goes on from the output's .checkpoint file.

    \b
    Example:
      readlab importance stimuli.txt --model google-bert/bert-base-uncased -o scores.csv
    """
    check_table_output(output, source)
    words = readlab.read_words(source, **file_keys)
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    scores = readlab.importance(
        words,
        model,
        revision=revision,
        checkpoint=checkpoint,
        gradient=gradient,
        steps=steps,
        masking=masking,
        attention_layer=attention_layer,
        spacing=spacing,
        precision=precision,
    )
    readlab.write_table(scores, output)
    checkpoint.unlink()
    log.info("Scored by %s at revision %s.", model, scores.attrs["revision"])


@app.command()
@reads_words
def surprisal(
    source: Input,
    model: Model,
    output: Output,
    revision: Revision = None,
    context: Annotated[
        str | None,
        typer.Option(help="sentence or text. By default the text, if the words have a text_id."),
    ] = None,
    boundary_correction: Annotated[
        bool, typer.Option(help="Count the probability of a space to the word before it.")
    ] = True,
    spacing: Spacing = "natural",
    unit: Annotated[str, typer.Option(help="bits or nats.")] = "bits",
    window: Annotated[
        int | None, typer.Option(help="The most tokens read at once; by default the model's limit.")
    ] = None,
    overlap: Annotated[
        float, typer.Option(help="The part of a window that the next repeats.")
    ] = 0.5,
    precision: Precision = "float32",
    *,
    file_keys: dict[str, Any],
) -> None:
    """Add each word's surprisal in a language model, and the entropy before it.

    A masked model gives pseudo-surprisal, which sees later words.

    \b
    Example:
      readlab surprisal stimuli.txt --model openai-community/gpt2 -o scores.csv
    """
    check_table_output(output, source)
    words = readlab.read_words(source, **file_keys)
    scores = readlab.surprisal(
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
    readlab.write_table(scores, output)
    kind = "Pseudo-surprisal" if scores.attrs["looks_ahead"] else "Surprisal"
    log.info(
        "%s in %s within each %s, by %s at revision %s.",
        *(kind, unit, scores.attrs["context"], model, scores.attrs["revision"]),
    )
