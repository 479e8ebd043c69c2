"""Count a treebank's words into a vocabulary, with room for the words and tags that it lacks.

The counts follow Good and Turing: what was seen once shows how often something new will come.
"""

from collections import Counter

import numpy as np
import pandas as pd

from readlab.parser.model.compiled.predicting import MOST_TAGS
from readlab.parser.model.tokens import MISSING, mapped
from readlab.parser.model.vocabulary import KINDS, Vocabulary, class_of, classes_of, spelling

NEW_TAG = "\tnew"
# New text has a word about this much less often than the treebank had it.
_DISCOUNT = 0.65
_SMALLEST_CLASS = 20
_LEAST_SHARE = 0.003
# How many words' worth of weight the estimate from a tag alone has against that from an ending.
_SMOOTHING = 5


def list_entries(tokens: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """A row for each `symbol` and `tag` that it can have, with its likeliest value of `columns`.

    `weight` is the number of times that new text of the treebank's size would have it. Entries of
    a tag that have the same `member` are predicted together: a word seen once with its class of
    unknown words, and all known words with a tag that they were never seen with.
    """
    table = tokens.assign(symbol=mapped(tokens["form"], spelling))
    totals = table["symbol"].value_counts(sort=False)
    rare = Counter(name for word in totals.index[totals == 1] for name in classes_of(word))
    classes = {*KINDS, *(name for name, count in rare.items() if count >= _SMALLEST_CLASS)}
    table["ending"] = mapped(table["symbol"], lambda word: class_of(word, classes))

    seen = table.groupby(["symbol", "ending", "tag"]).size().reset_index(name="count")
    seen = seen.sort_values("count", ascending=False, kind="stable")
    seen["total"] = seen["symbol"].map(totals)
    seen["weight"] = seen["count"] - _DISCOUNT
    seen["member"] = seen["symbol"].where(seen["total"] > 1, seen["ending"])
    entries = pd.concat([seen, _new_tags(seen), _unknown_words(seen, sorted(classes))])
    entries = entries.drop_duplicates(["symbol", "tag"]).fillna({"count": 0})
    entries = entries.sort_values(["symbol", "weight"], ascending=[True, False], kind="stable")
    by_symbol = entries.groupby("symbol")["weight"]
    likely = entries["weight"] >= _LEAST_SHARE * by_symbol.transform("max")
    entries = entries[likely & (by_symbol.cumcount() < MOST_TAGS)].reset_index(drop=True)
    return entries.assign(**{name: _likeliest(table, entries, name) for name in columns})


def _new_tags(seen: pd.DataFrame) -> pd.DataFrame:
    """The tags that known words may yet turn up with, judged by their usual tag and ending."""
    words = seen.drop_duplicates("symbol").rename(columns={"tag": "usual"})
    words = words[["symbol", "ending", "usual", "total"]]
    repeated = words[words["total"] > 1]
    once = seen.loc[seen["count"] == 1, ["symbol", "tag"]].merge(repeated)
    once = once[once["tag"] != once["usual"]]

    rates = once.groupby(["usual", "tag"]).size().reset_index(name="rate")
    rates["rate"] /= rates["usual"].map(repeated["usual"].value_counts()).astype(float)
    rates = rates.sort_values("rate", ascending=False, kind="stable")
    new = words.merge(rates.groupby("usual").head(2 * MOST_TAGS))
    alike = _counts(repeated, new, ["usual", "ending"])
    turned = _counts(once, new, ["usual", "ending", "tag"])
    rate = (turned + _SMOOTHING * new["rate"]) / (alike + _SMOOTHING)
    return new.assign(weight=rate * np.minimum(new["total"] / 3, 1), member=NEW_TAG)


def _unknown_words(seen: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """Each class with the tags of its words that were seen once, and a little of the others'."""
    rarest = seen[seen["total"] == seen["total"].min()]
    shares = rarest["tag"].value_counts(normalize=True).reset_index()
    unknown = pd.DataFrame({"ending": classes}).merge(shares, how="cross")
    weight = _counts(seen[seen["total"] == 1], unknown, ["ending", "tag"]) + unknown["proportion"]
    return unknown.assign(symbol=unknown["ending"], member=unknown["ending"], weight=weight)


def _counts(counted: pd.DataFrame, asked: pd.DataFrame, keys: list[str]) -> pd.Series:
    """For each row of `asked`, how many rows of `counted` have the same `keys`."""
    return asked[keys].join(counted.groupby(keys).size().rename("n"), on=keys)["n"].fillna(0)


def _likeliest(tokens: pd.DataFrame, entries: pd.DataFrame, name: str) -> pd.Series:
    """A column's commonest value for each entry's word and tag, else its ending and tag, or tag."""
    values = pd.Series(None, entries.index, dtype="str")
    types = tokens.drop_duplicates(["symbol", "tag"])
    for source, keys in [(tokens, ["symbol", "tag"]), (types, ["ending", "tag"]), (types, ["tag"])]:
        commonest = source.value_counts([*keys, name]).reset_index().drop_duplicates(keys)
        values = values.fillna(entries[keys].merge(commonest, how="left")[name])
        if name == "lemma":
            return values.fillna(entries["symbol"])
    return values


def as_vocabulary(entries: pd.DataFrame, columns: list[str]) -> Vocabulary:
    """The vocabulary of these entries, after a first one for the sentence's end."""
    symbols = entries.groupby("symbol", sort=False).agg(
        tags=("tag", "size"), weight=("weight", "sum"), count=("count", "sum")
    )
    sizes = symbols["weight"].where(symbols["count"] == 0, 1).clip(lower=1).round()
    coded = {name: pd.factorize(np.array([MISSING, *entries[name]], object)) for name in columns}
    return Vocabulary(
        ["", *symbols.index.tolist()],
        np.cumsum([0, 1, *symbols["tags"]], dtype=np.int64),
        np.array([1, *sizes], np.int32),
        {name: values.tolist() for name, (_, values) in coded.items()},
        np.column_stack([codes for codes, _ in coded.values()]).astype(np.int32),
    )


def find_entries(tokens: pd.DataFrame, entries: pd.DataFrame, vocabulary: Vocabulary) -> np.ndarray:
    """Each token's entry. Where its tag was too rare to keep, its word's likeliest entry."""
    pairs = pd.MultiIndex.from_arrays([mapped(tokens["form"], spelling), tokens["tag"]])
    found = pd.MultiIndex.from_frame(entries[["symbol", "tag"]]).get_indexer(pairs)
    return np.where(found < 0, vocabulary.look_up(tokens["form"])[:, 0], found + 1)
