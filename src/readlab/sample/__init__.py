"""A simulated sample: a toy treebank, readers with known effects, and a tiny language model."""

from pathlib import Path

import numpy as np

from readlab.io.tables import write_table
from readlab.sample.experiment import write_pcibex_results
from readlab.sample.grammar import conllu, distinct_sentences
from readlab.sample.readers import (
    interest_area_report,
    simulate_readings,
    stimulus_sheet,
    word_table,
)

SIZES = {"train": 600, "test": 100, "stimuli": 80}
READERS = 24


def write_sample(folder: Path, seed: int = 0) -> None:
    """Write treebank/, corpus/ and model/ in `folder`; in lab/, the corpus as a lab has it; and
    in pcibex/, a factorial experiment."""
    from readlab.sample.language_model import train_tiny_bert

    random = np.random.default_rng(seed)
    train, test, stimuli = (distinct_sentences(size, random) for size in SIZES.values())
    (folder / "treebank").mkdir(parents=True)
    for split, sentences in {"train": train, "test": test}.items():
        text = conllu(sentences, f"simulated-{split}")
        (folder / "treebank" / f"{split}.conllu").write_text(text, encoding="utf-8")
    words = word_table(stimuli, train)
    write_table(words, folder / "corpus/words.csv")
    readings = simulate_readings(words, READERS, random)
    write_table(readings, folder / "corpus/readings.csv")
    write_table(stimulus_sheet(words), folder / "lab/sentences.csv")
    write_table(interest_area_report(words, readings), folder / "lab/ia_report.tsv")
    write_pcibex_results(folder / "pcibex/results.csv", seed)
    texts = [" ".join(token.form for token in sentence) for sentence in train]
    train_tiny_bert(texts, folder / "model", seed)
