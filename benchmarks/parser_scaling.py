"""Time the parser's commands, and how parsing scales with text, cores, sentence length and k.

    python benchmarks/parser_scaling.py TRAINING TESTING MODEL

Each line has wall and CPU seconds, the least of three turns (one for training).
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from readlab.corpus.treebank import read_treebank
from readlab.parser.model import load_model
from readlab.parser.predictors import parse


def report(name, job, turns=3):
    times = []
    for _ in range(turns):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        job()
        times.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    wall, cpu = map(min, zip(*times, strict=True))
    print(f"{name:48} {wall:6.2f} s wall {cpu:6.2f} s CPU", flush=True)


def command(*arguments):
    program = Path(sys.executable).with_name("readlab")
    return partial(subprocess.run, [program, *arguments], check=True, capture_output=True)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("training", "testing", "model"):
        options.add_argument(name)
    args = options.parse_args()
    lines = [" ".join(sentence.words) for sentence in read_treebank(args.testing)]
    words = " ".join(lines).split()

    with tempfile.TemporaryDirectory() as folder:
        text, out = Path(folder, "text.txt"), Path(folder, "out.csv")
        train = command("train", args.training, "--features", "paper", "-o", Path(folder, "model"))
        report("readlab train --features paper", train, turns=1)
        print(f"  at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.1f} GB")
        for name, chosen in [("one sentence", lines[:1]), (f"{8 * len(words):,} words", 8 * lines)]:
            text.write_text("\n".join(chosen), encoding="utf-8")
            report(f"readlab parse, {name}", command("parse", args.model, text, "-o", out))

    model = load_model(args.model)
    for copies, threads in [(1, 1), (8, 1), (8, os.cpu_count())]:
        job = partial(parse, model, copies * lines, threads=threads)
        report(f"{copies * len(words):,} words on {threads} threads", job)
    for length, k in [(500, 10), (4000, 10), (500, 1000)]:
        job = partial(parse, model, [" ".join(words[:length])], k)
        report(f"a sentence of {length:,} words, k = {k:,}", job)


if __name__ == "__main__":
    main()
