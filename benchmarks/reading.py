"""Time and memory to load, check and trim a simulated study, beside pandas reading its file.

python -m benchmarks.reading [TIMES_GECO] [--fixations]
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from readlab.corpus.loading import load_study

# GECO has 14 monolingual readers of about 55,000 words.
READERS, SENTENCES, LENGTH = 14, 5_000, 11
EXCLUDE = {"readers": "accuracy < 0.7", "edges": True, "times": [80, 2000], "outliers": 3}


def simulate(folder: Path, scale: float, fixations: bool) -> None:
    random = np.random.default_rng(0)
    words = np.char.add("w", (random.zipf(1.3, (SENTENCES, LENGTH)) % 9999).astype(str))
    sentences = {"item": range(SENTENCES), "text": [" ".join(row) for row in words]}
    pd.DataFrame(sentences).to_csv(folder / "stimuli.csv", index=False)
    readers = round(READERS * scale)
    word = np.tile(np.arange(words.size), readers)
    reader = np.repeat(np.arange(readers), words.size)
    if fixations:
        moved = np.clip(word % LENGTH + random.integers(-1, 2, len(word)), 0, LENGTH - 1)
        word = word - word % LENGTH + moved
    first = random.lognormal(5.4, 0.4, len(word)).astype(int)
    read = random.random(len(word)) > 0.3
    times = {"FFD": first * read, "FPRT": (first + 30) * read, "RPD": 2 * (first + 30) * read}
    columns = {
        "reader": pa.array([f"s{number}" for number in range(readers)]).take(reader),
        "item": word // LENGTH,
        "word_index": word % LENGTH + 1,
        "word": pa.array(words.ravel()).take(word),
        "accuracy": np.repeat(random.random(len(word) // LENGTH) < 0.9, LENGTH).astype(int),
    } | ({"fixation_duration": first} if fixations else times | {"TFT": times["RPD"]})
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), folder / "readings.csv", options)


def measure(name: str, folder: Path) -> str:
    start = time.process_time()
    if name == "pandas.read_csv":
        rows = len(pd.read_csv(folder / "readings.csv"))
    else:
        _, counts = load_study(folder / "readings.csv", folder / "stimuli.csv", exclude=EXCLUDE)
        rows = counts["remaining"].iloc[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{name}: {rows:,} rows, {time.process_time() - start:.1f} s of CPU, {peak:.2f} GB"


def alone(function, *arguments):
    """Run in a new process, so that the peak memory is the function's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=float, nargs="?", default=1)
    parser.add_argument("--fixations", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        alone(simulate, Path(scratch), arguments.scale, arguments.fixations)
        print(f"{Path(scratch, 'readings.csv').stat().st_size / 1e6:.0f} MB of CSV")
        for name in ("pandas.read_csv", "readlab.load_study"):
            print(alone(measure, name, Path(scratch)))
