"""Time and peak memory of every command, start-up included, on a small and a large input.

    python -m benchmarks.commands

The inputs are GECO's text and times, and the English Web Treebank.
"""

import os
import shlex
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

EWT = Path("data/ud-english-ewt").resolve()
BASELINE = "'log(TRT) ~ length + (1 | reader) + (1 | sentence_id)'"
GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
# A command, and what takes the place of {} in its small and its large run.
SIZED = [
    ("train {} -o english.model", "100-trees.conllu", EWT / "en_ewt-ud-train.conllu"),
    ("evaluate english.model {}", "100-trees.conllu", EWT / "en_ewt-ud-test.conllu"),
    ("parse english.model {} -o parsed.csv", "1-sentences.txt", "all-sentences.txt"),
    ("controls {} --language en -o words.csv", "1-sentences.txt", "all-sentences.txt"),
    (f"surprisal {{}} --model {GPT2} -o lm.csv", "1-sentences.txt", "1000-sentences.txt"),
    (f"importance {{}} --model {BERT} -o lm.csv", "1-sentences.txt", "50-sentences.txt"),
    ("correlate {} TRT length", "20-means.csv", "all-means.csv"),
    (f"fit {{}} {BASELINE}", "20-times.csv", "all-times.csv"),
    (f"lrt {{}} {BASELINE} word_index", "20-times.csv", "all-times.csv"),
    (f"gain {{}} {BASELINE} word_index", "20-times.csv", "all-times.csv"),
]
IN_SAMPLE = [
    "check",
    "configure",
    "results",
    "compare",
    "reproduce joint ../again",
    "sweep beam.unit=bits,nats",
]


def write_inputs(folder):
    from readlab.corpus.named import read_corpus

    corpus = read_corpus("geco", Path("data/geco-zuco"))
    sentences = corpus.words.groupby("sentence_id")["word"].agg(" ".join)
    sentences = sentences.sample(frac=1, random_state=1)
    for size in (1, 50, 1000, None):
        Path(folder, f"{size or 'all'}-sentences.txt").write_text("\n".join(sentences.iloc[:size]))
    times = corpus.joined().query("TRT > 0").assign(length=lambda rows: rows["word"].str.len())
    for size in (20, None):
        rows = times[times["sentence_id"].isin(sentences.index[:size])]
        rows.to_csv(folder / f"{size or 'all'}-times.csv", index=False)
        means = rows.groupby(["sentence_id", "word_index"])[["TRT", "length"]].mean()
        means.to_csv(folder / f"{size or 'all'}-means.csv")
    trees = (EWT / "en_ewt-ud-dev.conllu").read_text().split("\n\n")[:100]
    (folder / "100-trees.conllu").write_text("\n\n".join([*trees, ""]))


def cost(command, folder):
    """CPU seconds, and the peak memory of the largest process."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with TemporaryFile("w+") as log:
        process = subprocess.Popen(
            shlex.split(command),
            cwd=folder,
            env=os.environ | {"PATH": path},
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()}")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB"


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A child's peak starts from its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as writer:
            writer.submit(write_inputs, folder).result()
        for command, small, large in SIZED:
            # The first run after installing also compiles, so it is not reported.
            lines = [
                f"readlab {command.format(shlex.quote(str(x)))}" for x in (small, small, large)
            ]
            _, *costs = (cost(line, folder) for line in lines)
            print(f"| `{command.split()[0]}` | {' | '.join(costs)} |", flush=True)
        for command, where in [
            *((f"readlab {c}", folder) for c in ("--help", "init empty", "init --sample sample")),
            *(("dvc repro", folder / "sample") for _ in ("first", "with nothing to do")),
            *((f"readlab {c}", folder / "sample") for c in IN_SAMPLE),
        ]:
            print(f"| `{command}` | {cost(command, where)} |", flush=True)


if __name__ == "__main__":
    main()
