"""Self-paced reading of Hindi relative clauses (Husain, Vasishth and Srinivasan 2014, RC1)."""

import csv
from pathlib import Path

import pandas as pd

from readlab.corpus.corpus import Corpus
from readlab.corpus.tally import Tally
from readlab.corpus.words import KEY

COLUMNS = ["reader", "experiment", "item", "condition", "position", "text", "region", "rt"]
# Subject (a, b) and object (c, d) relatives, with the authors' sum contrasts.
DESIGN = pd.DataFrame(
    [
        ("a", "distant", 1, -1, -1),
        ("b", "near", -1, -1, 1),
        ("c", "distant", 1, 1, 1),
        ("d", "near", -1, 1, -1),
    ],
    columns=["condition", "distance", "dist", "type", "int"],
)


def read_relative_clauses(folder: Path, tally: Tally) -> Corpus:
    """A row of `words` is a region as displayed, which may hold several words."""
    table = pd.read_csv(
        folder / "data/data.txt",
        sep=r"\s+",
        names=COLUMNS,
        dtype=str,
        na_filter=False,
        quoting=csv.QUOTE_NONE,
    )
    tally.count("read", "rows", 0, len(table))
    table = tally.drop(table, table["position"] == "?", "answers to questions")
    trial = ["reader", "experiment", "item", "condition"]
    table = tally.drop_trials(table, table["experiment"] == "practice", "practice trials", trial)
    others = table["experiment"] != "RC1"
    table = tally.drop_trials(table, others, "fillers and other experiments' trials", trial)
    table = table.assign(
        sentence_id=table["item"] + table["condition"],
        word_index=table["position"].astype(int) + 1,
        word=table["text"].str.replace("_", " "),
    ).astype({"reader": int, "item": int, "rt": int})
    words = table[[*KEY, "word", "item", "condition", "region"]].drop_duplicates()
    words = words.merge(DESIGN, on="condition").sort_values(
        ["item", "condition", "word_index"], ignore_index=True
    )
    return Corpus(words, table[["reader", *KEY, "rt"]].reset_index(drop=True))
