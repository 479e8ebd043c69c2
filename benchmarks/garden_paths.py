"""Do a parser's surprisals see garden paths, and agree with a published grammar's?

    readlab fetch sap ucl
    python -m benchmarks.garden_paths data MODEL [-k 100] [--items]

For `sap`: the ambiguous sentence minus its control at the disambiguating word, in bits, beside
GPT-2's published surprisal there and the readers' effect at the next word. For `ucl`: Pearson's r
with the published `psg` and `psg_pos`, on the words without punctuation.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
import rdata
from scipy.stats import ttest_1samp

from readlab.corpus.words import KEY
from readlab.parser.annotation import annotate
from readlab.parser.model import load_model
from readlab.parser.predictors import parse, parse_trees


def word_table(sentences):
    """Each word under its sentence's text and the number of words before it."""
    rows = [(text, *word) for text in sentences.unique() for word in enumerate(text.split())]
    return pd.DataFrame(rows, columns=[*KEY, "word"])


def scored(model, sentences, k):
    return parse(model, word_table(sentences), k).set_index(KEY).filter(regex="surprisal$")


def item_effects(model, folder, k):
    """A row for each construction and item."""
    words = pd.read_csv(folder / "Surprisals/data/gpt2/items_ClassicGP.gpt2.csv")
    words = words[words["word_pos"] == words["disambPosition_0idx"]]
    ours = scored(model, words["Sentence"], k)
    words = words.join(ours, on=["Sentence", "word_pos"])
    words["GPT-2"], words["construction"] = words["sum_surprisal_base2"], words["condition"]
    words["construction"] = words["construction"].str.split("_").str[0]
    values = words.set_index(["ambiguity", "construction", "item"])[[*ours, "GPT-2"]]
    with warnings.catch_warnings(action="ignore"):
        readers = rdata.read_rds(folder / "plots/spr/ClassicGP/by_item.rds")
    readers = readers[readers["ROI"].astype(int) == 1]
    names = readers["coef"].astype(str).str.removeprefix("GPE_")
    readers = readers.set_index([names.rename("construction"), readers["item"].astype(int)])
    effects = values.loc["ambiguous"] - values.loc["unambiguous"]
    return effects.join(readers["mean"].rename("readers, ms")).sort_index()


def readings(model, folder, k):
    """How the finished trees take the disambiguating word. In NPS it belongs to a lower clause."""
    items = pd.read_csv(folder / "Surprisals/data/items_ClassicGP.pivot.csv")
    trees = parse_trees(model, annotate(model, word_table(items["Sentence"])), k)
    verbs = trees.drop_duplicates(KEY).set_index(KEY)
    items = items.join(verbs, on=["Sentence", "disambPosition_0idx"])
    other = items["pos"].map({"VBN": "participle", "VBD": "verb of a lower clause"}).fillna("other")
    reading = other.where(items["head"] > 0, "main verb").rename("reading")
    return pd.crosstab([items["condition"].str.split("_").str[0], items["ambiguity"]], reading)


def correlations(model, folder, k):
    words = pd.read_csv(folder / "all_measures.csv")
    words = words[~words["word"].str.contains(r"[.,']")]
    ours = scored(model, words["sentence"], k)
    words = words.join(ours, on=["sentence", "context_length"])
    assert words["surprisal"].notna().all()
    return len(words), words[[*ours, "s_GPT2", "psg", "psg_pos"]].corr()[["psg", "psg_pos"]][:-2]


def summary(effects):
    p = ttest_1samp(effects, 0).pvalue
    return f"{effects.mean():.2f} ({(effects > 0).sum()} of {len(effects)}, p {p:.1g})"


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("model")
    options.add_argument("-k", type=int)
    options.add_argument("--items", action="store_true", help="print each item's effects")
    args = options.parse_args()

    model = load_model(args.model)
    effects = item_effects(model, args.data / "sap", args.k)
    if args.items:
        print(effects.round(2).to_string(), end="\n\n")
    by_construction = effects.groupby("construction")
    print("Mean effect, and the items on which it is above 0")
    print(by_construction.agg(summary).T.to_string(), end="\n\n")
    print("r with the readers' effects, over items")
    print(by_construction.corr()["readers, ms"].unstack(0).round(2).to_string(), end="\n\n")
    print("How the finished trees take the disambiguating word")
    print(readings(model, args.data / "sap", args.k).to_string(), end="\n\n")
    count, table = correlations(model, args.data / "ucl", args.k)
    print(f"r on {count:,} words of ucl\n{table.round(2).to_string()}")


if __name__ == "__main__":
    main()
