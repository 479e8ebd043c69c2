"""Train only the tokeniser on Universal Dependencies treebanks, and print its token F1.

    python -m benchmarks.tokeniser FOLDER...

Each folder has a treebank's files. Where it lacks the training file, the development file is
trained on. `--split dev` scores on the development file, for choosing settings.
"""

import argparse
from pathlib import Path

from readlab.corpus.treebank import read_treebank
from readlab.parser.token_scores import tokenise_treebank
from readlab.parser.training.tokeniser import train_tokeniser


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--split", choices=["dev", "test"], default="test")
    args = options.parse_args()
    print("| treebank | trained on | its tokens | the model's own estimate | token F1 |")
    for folder in args.folders:
        split = "train" if any(folder.glob("*train*.conllu")) else "dev"
        training = read_treebank(folder, split=split)
        tokeniser = train_tokeniser(training)
        f1 = tokenise_treebank(tokeniser, read_treebank(folder, split=args.split)).f1
        size = sum(len(sentence.tokens) for sentence in training)
        print(f"| {folder.name} | {split} | {size:,} | {tokeniser.f1} | {f1:.2f} |", flush=True)


if __name__ == "__main__":
    main()
