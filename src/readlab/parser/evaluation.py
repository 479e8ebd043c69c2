"""Score a model against a treebank's trees."""

from os import PathLike
from typing import Any

import numpy as np

from readlab.corpus.treebank import Paths, Treebank, as_treebank
from readlab.parser.model import Model, as_model
from readlab.parser.model.tokens import treebank_tokens


def evaluate(
    model: Model | str | PathLike[str],
    treebank: Treebank | Paths,
    k: int = 10,
    from_text: bool = False,
    *,
    threads: int | None = None,
) -> dict[str, Any]:
    """`uas`, and `las` if the model is labelled, in percent of all `tokens`, punctuation included.

    The parser reads the treebank's annotation. With `from_text` it gets the tokens' forms alone,
    without NULL tokens (see `Treebank.visible`), and `tag_accuracy` is the tagger's on `pos`.
    An incremental model is always scored so, because a treebank's annotation looks ahead.
    """
    model, treebank = as_model(model), as_treebank(treebank, "test")
    treebank.require_trees()
    from_text = from_text or model.parser.incremental
    gold = tokens = treebank_tokens(treebank.visible() if from_text else treebank)
    if from_text:
        forms = gold[["sentence_id", "form"]]
        tokens = forms.join(model.tagger.tag(forms, model.lexicon, threads=threads))
    parses = model.parser.run(tokens, model.lexicon, k, threads=threads)
    attached = parses.heads == gold["gold_head"].to_numpy()
    shares = {"uas": attached}
    if model.parser.labels:
        shares["las"] = attached & (model.parser.label_names(parses) == gold["gold_label"])
    if from_text:
        shares["tag_accuracy"] = (tokens["pos"] == gold["pos"]).to_numpy()
    scores = {name: 100 * float(np.mean(right)) for name, right in shares.items()}
    return scores | {"tokens": len(gold), "k": int(k), "from_text": from_text}
