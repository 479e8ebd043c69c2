"""How parsing scales with the text, the sentence's length and k, in CPU seconds on one thread.

python -m benchmarks.parser_scaling TREEBANK MODEL
"""

import sys
import time
import timeit
from functools import partial

from readlab.corpus.treebank import read_treebank
from readlab.parser.model import load_model
from readlab.parser.predictors import parse

if __name__ == "__main__":
    lines = [" ".join(sentence.words) for sentence in read_treebank(sys.argv[1])]
    words, model = " ".join(lines).split(), load_model(sys.argv[2])
    jobs = {f"{copies * len(words):,} words": (copies * lines, 10) for copies in (1, 8)}
    for length, k in [(500, 10), (4000, 10), (500, 1000)]:
        jobs[f"a sentence of {length:,} words, k = {k:,}"] = [" ".join(words[:length])], k
    for name, (sentences, k) in jobs.items():
        job = partial(parse, model, sentences, k, threads=1)
        seconds = min(timeit.repeat(job, timer=time.process_time, repeat=2, number=1))
        print(f"| {name} | {seconds:.2f} |", flush=True)
