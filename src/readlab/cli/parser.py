"""The parser's commands."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from readlab.cli.options import AsJson, Input, file_options, reads_words
from readlab.cli.outputs import check_table_output, protect_inputs
from readlab.errors import ReadlabError

app = typer.Typer()

Treebanks = Annotated[
    list[Path],
    Argument(
        metavar="TREEBANK...",
        help="CoNLL-U or CoNLL-X files, folders of them, or a name such as UD_French-Sequoia.",
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file from `readlab train`.")]
Beam = Annotated[
    int | None,
    Option("-k", min=1, help="How many parses survive each word: 100 if generative, else 10."),
]
Threads = Annotated[int | None, Option(min=1, help="By default, one for each core.")]


@app.command()
@reads_words
def train(
    treebanks: Treebanks,
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")],
    features: Annotated[
        str,
        Option(
            help="generative, incremental, best, paper, simple, gnp, transitivity, or a YAML file."
        ),
    ] = "generative",
    labelled: Annotated[bool, Option("--labelled", help="Give each arc a label.")] = False,
    stimuli: Annotated[
        Path | None, Option(help="Leave out sentences that equal or nearly equal these.")
    ] = None,
    threads: Threads = None,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Train a tokeniser, tagger and parser on a treebank.

    \b
    Example:
      readlab train UD_English-EWT --stimuli stimuli.txt -o english.model
    """
    from readlab.corpus.inputs import read_words
    from readlab.corpus.treebank import is_treebank, read_treebank
    from readlab.parser import training

    protect_inputs(output, *treebanks, Path(features), stimuli)
    if is_treebank(output):
        raise ReadlabError(f"{output} names a folder or a treebank. Try a name like my.model.")
    words = read_words(stimuli, **file_keys) if stimuli else None
    treebank = read_treebank(treebanks, file_keys.get("encoding"), "train")
    training.train(treebank, features, labelled, stimuli=words, threads=threads).save(output)
    typer.echo(f"Wrote {output}.", err=True)


@app.command()
@file_options("encoding")
def evaluate(
    model: ModelFile,
    treebanks: Treebanks,
    k: Beam = None,
    from_text: Annotated[
        bool, Option("--from-text", help="Split and tag the text with the model, as for stimuli.")
    ] = False,
    gold_tokens: Annotated[
        bool, Option("--gold-tokens", help="With --from-text, keep the treebank's tokens.")
    ] = False,
    as_json: AsJson = False,
    threads: Threads = None,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Score a model's trees against a treebank's, counting every token.

    \b
    Example:
      readlab evaluate english.model UD_English-EWT --from-text
    """
    from readlab.corpus.treebank import read_treebank
    from readlab.parser import evaluation
    from readlab.parser.model import load_model

    loaded, treebank = (
        load_model(model),
        read_treebank(treebanks, file_keys.get("encoding"), "test"),
    )
    scores = evaluation.evaluate(
        loaded, treebank, k, from_text, gold_tokens=gold_tokens, threads=threads
    )
    names = {"uas": "UAS", "las": "LAS", "tag_accuracy": "tags", "token_f1": "token F1"}
    shares = ", ".join(f"{name} {scores[key]:.2f}%" for key, name in names.items() if key in scores)
    line = f"{shares} of {scores['tokens']:,} tokens, k = {scores['k']}"
    if "perplexity" in scores:
        line += f", perplexity {scores['perplexity']:.1f}"
    typer.echo(json.dumps(scores) if as_json else line)


@app.command()
@reads_words
def parse(
    model: ModelFile,
    source: Input,
    output: Annotated[
        Path,
        Option("-o", "--output", help="A .csv, .tsv, .xlsx or .parquet table, or .conllu trees."),
    ],
    k: Beam = None,
    unit: Annotated[str, Option(help="Of surprisal and entropy: bits or nats.")] = "bits",
    from_text: Annotated[
        bool, Option("--from-text", help="Use the model's tagger, not the treebank's annotation.")
    ] = False,
    gold_trees: Annotated[
        bool, Option("--gold-trees", help="Count integration and storage on a treebank's trees.")
    ] = False,
    threads: Threads = None,
    *,
    file_keys: dict[str, Any],
) -> None:
    """Give each word its surprisal, retrieval, integration and storage cost, and more.

    \b
    Example:
      readlab parse english.model stimuli.txt -o predictors.csv
    """
    from readlab.corpus.inputs import read_words
    from readlab.corpus.treebank import is_treebank, read_treebank, treebank_words
    from readlab.io.tables import write_table
    from readlab.parser import annotation, conllu, predictors
    from readlab.parser.model import load_model

    as_trees = output.suffix.lower() == ".conllu"
    check = protect_inputs if as_trees else check_table_output
    check(output, model, source)
    if gold_trees and (as_trees or not is_treebank(source)):
        raise ReadlabError("--gold-trees needs a treebank as input, and a table as output.")
    loaded = load_model(model)
    if is_treebank(source):
        treebank = read_treebank(source, file_keys.get("encoding"))
        if gold_trees:
            treebank.require_trees()
        words = treebank_words(treebank)
        tokens = annotation.annotate_treebank(loaded, treebank, from_text, threads)
    else:
        words = read_words(source, **file_keys)
        tokens = annotation.annotate(loaded, words, threads=threads)
    if as_trees:
        conllu.write_conllu(predictors.parse_trees(loaded, tokens, k, threads=threads), output)
        return
    table = predictors.parse(loaded, words, k, tokens=tokens, unit=unit, threads=threads)
    write_table(table.assign(**predictors.gold_costs(tokens)) if gold_trees else table, output)
    meaning = (
        "the word's probability given the words before it"
        if loaded.parser.generative
        else "the share of probability that survives the beam's pruning, and not the word's own"
    )
    typer.echo(f"Wrote {output}. Its `surprisal` is minus the log of {meaning}.", err=True)
