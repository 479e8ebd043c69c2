"""Train spaCy's parser, the peer in benchmarks/parser.py, on the trees that readlab trains on.

    python -m benchmarks.parser_spacy TRAINING DEVELOPMENT -o FOLDER [--without GLOB]...

It needs spaCy beside readlab. NULL tokens are removed by readlab's rule. The model is spaCy's
own CPU configuration for efficiency, and the state that scores best on DEVELOPMENT is kept.
"""

import argparse
import random
import time
from fnmatch import fnmatchcase
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import Doc
from spacy.training import Example

from readlab.corpus.treebank import read_treebank


def documents(nlp, treebank):
    """Unparsed documents of the treebank's tokens, each marked as one sentence."""
    return [
        Doc(
            nlp.vocab,
            words=[token.form for token in sentence.tokens],
            sent_starts=[True] + [False] * (len(sentence.tokens) - 1),
        )
        for sentence in treebank
    ]


def attachment_score(parsed, treebank):
    """UAS in percent, with every token counted."""
    right = [
        (0 if token.head == token else token.head.i + 1) == gold.head
        for document, sentence in zip(parsed, treebank, strict=True)
        for token, gold in zip(document, sentence.tokens, strict=True)
    ]
    return 100 * sum(right) / len(right)


def _examples(nlp, treebank):
    for document, sentence in zip(documents(nlp, treebank), treebank, strict=True):
        heads = [token.head - 1 if token.head else i for i, token in enumerate(sentence.tokens)]
        labels = [token.label if token.head else "ROOT" for token in sentence.tokens]
        words = [token.text for token in document]
        yield Example(document, Doc(nlp.vocab, words=words, heads=heads, deps=labels))


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("training")
    options.add_argument("development")
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--without", action="append", default=[], help="documents to leave out")
    options.add_argument("--language", default="hi")
    options.add_argument("--minutes", type=float, default=15, help="of CPU time")
    args = options.parse_args()

    training = read_treebank(args.training).visible()
    training = training.without(
        s.id for s in training if any(fnmatchcase(s.document, glob) for glob in args.without)
    )
    development = read_treebank(args.development).visible()
    spacy.util.fix_random_seed(0)
    config = init_config(lang=args.language, pipeline=["parser"], optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = list(_examples(nlp, training))
    optimizer = nlp.initialize(lambda: examples)
    deadline, best, epoch = time.process_time() + 60 * args.minutes, 0.0, 0
    while time.process_time() < deadline:
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, size=32):
            nlp.update(batch, drop=0.1, sgd=optimizer)
            if time.process_time() > deadline:
                break
        epoch += 1
        score = attachment_score(nlp.pipe(documents(nlp, development)), development)
        print(f"pass {epoch}: UAS {score:.2f} after {time.process_time():.0f} s", flush=True)
        if score > best:
            best = score
            args.output.mkdir(parents=True, exist_ok=True)
            nlp.to_disk(args.output)


if __name__ == "__main__":
    main()
