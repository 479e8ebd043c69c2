"""Time readlab's parser beside spaCy's beam parser at width 10, on one core, in one run.

    OMP_NUM_THREADS=1 python -m benchmarks.parser TREEBANK SPACY_MODEL READLAB_MODEL...

SPACY_MODEL comes from benchmarks/parser_spacy.py. Each time is the least CPU time of five turns,
which the contenders take in rotation. spaCy gets its words already split, and its best batch size.
readlab's times include everything from the word table to the table of predictors.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import spacy

from benchmarks.parser_spacy import attachment_score, documents
from readlab.corpus.treebank import read_treebank, treebank_words
from readlab.parser.annotation import annotate_treebank
from readlab.parser.evaluation import evaluate
from readlab.parser.model import load_model
from readlab.parser.predictors import parse

WIDTH = 10


def spacy_beam(nlp, treebank, batch_size):
    parser = nlp.get_pipe("parser")
    parser.cfg.update(beam_width=WIDTH, beam_density=0.01)
    return list(nlp.pipe(documents(nlp, treebank), batch_size=batch_size))


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank")
    options.add_argument("spacy_model")
    options.add_argument("models", nargs="+", type=Path)
    options.add_argument("--turns", type=int, default=5)
    args = options.parse_args()

    treebank = read_treebank(args.treebank).visible()
    words, nlp = treebank_words(treebank), spacy.load(args.spacy_model)
    greedy = attachment_score(nlp.pipe(documents(nlp, treebank)), treebank)
    beam = attachment_score(spacy_beam(nlp, treebank, 256), treebank)
    print(f"spaCy {spacy.__version__}: UAS {greedy:.2f} greedy, {beam:.2f} at width {WIDTH}")
    size = min((16, 64, 256, 1024), key=lambda n: cpu_seconds(lambda: spacy_beam(nlp, treebank, n)))
    jobs = {"spaCy": partial(spacy_beam, nlp, treebank, size)}
    for path in args.models:
        model = load_model(path)
        uas = evaluate(model, treebank, WIDTH, True, gold_tokens=True)["uas"]
        print(f"{path.stem}: UAS {uas:.2f} from forms")
        job = partial(parse, model, words, WIDTH, threads=1)
        jobs[f"{path.stem}, raw text"] = job
        if model.parser.generative:
            jobs[f"{path.stem}, k = 100"] = partial(parse, model, words, 100, threads=1)
        if not model.parser.incremental:
            jobs[f"{path.stem}, annotated"] = partial(
                job, tokens=annotate_treebank(model, treebank)
            )

    turns = [{name: cpu_seconds(job) for name, job in jobs.items()} for _ in range(args.turns)]
    seconds = {name: min(turn[name] for turn in turns) for name in jobs}
    print(f"\n{len(words):,} words; spaCy's batches are of {size} sentences")
    for name, own in seconds.items():
        print(f"{name:28} {len(words) / own:9,.0f} words/s {seconds['spaCy'] / own:6.1f} x spaCy")


if __name__ == "__main__":
    main()
