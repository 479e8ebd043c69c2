"""Train feature sets on a treebank, and print their accuracy as rows of a Markdown table.

    python -m benchmarks.parser_accuracy TRAINING TESTING SET... -o FOLDER [--without GLOB]...

A set's name may end in `+labels`. The models are left in FOLDER, for benchmarks/parser.py.
"""

import argparse
import time
from fnmatch import fnmatchcase
from pathlib import Path

from readlab.corpus.treebank import read_treebank
from readlab.parser.evaluation import evaluate
from readlab.parser.training import train


def attachment(scores):
    return " / ".join(f"{scores[name]:.2f}" for name in ("uas", "las") if name in scores)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("training")
    options.add_argument("testing")
    options.add_argument("sets", nargs="+")
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--without", action="append", default=[], help="documents to leave out")
    args = options.parse_args()

    training, testing = read_treebank(args.training), read_treebank(args.testing)
    training = training.without(
        s.id for s in training if any(fnmatchcase(s.document, glob) for glob in args.without)
    )
    print("| features | gold annotation | forms alone | tags | training, CPU s | file, MB |")
    for name in args.sets:
        start, path = time.process_time(), args.output / f"{name}.model"
        model = train(training, name.removesuffix("+labels"), name.endswith("+labels"))
        seconds = time.process_time() - start
        model.save(path)
        gold = "" if model.parser.incremental else attachment(evaluate(model, testing))
        text = evaluate(model, testing, 10, from_text=True, gold_tokens=True)
        cells = [f"`{name}`", gold, attachment(text), f"{text['tag_accuracy']:.2f}"]
        cells += [f"{seconds:.0f}", f"{path.stat().st_size / 1e6:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
