import numpy as np
import pandas as pd
import pytest

from readlab.corpus.corpus import Corpus
from readlab.corpus.words import KEY, as_words


@pytest.fixture(scope="session")
def simulated():
    """Times that rise with `cost` and with length, on words with a variance of their own. A trial's
    `correct` is likelier where `side` is near. A tenth of the words are skipped, as 0."""
    random = np.random.default_rng(1)
    words = as_words([" ".join(f"w{s}x{i}" for i in range(6)) for s in range(24)])
    columns = {n: random.normal(size=len(words)) for n in ("cost", "noise", "word_frequency")}
    words = words.assign(
        **columns,
        word_length=random.integers(1, 9, len(words)),
        item=(words["sentence_id"] - 1) // 2,
        side=np.where(words["sentence_id"] % 2, "near", "far"),
    )
    mean = 0.1 * words["cost"] + 0.03 * words["word_length"] + random.normal(5, 0.1, len(words))
    readers = pd.DataFrame({"reader": range(10), "speed": random.normal(0, 0.2, 10)})
    rows = words.assign(mean=mean).merge(readers, how="cross")
    times = np.exp(rows["mean"] + rows["speed"] + random.normal(0, 0.2, len(rows)))
    luck = random.random((10, 25))[rows["reader"], rows["sentence_id"]]
    readings = rows[["reader", *KEY]].assign(
        TFT=times * (random.random(len(rows)) > 0.1),
        correct=(luck < np.where(rows["side"] == "near", 0.75, 0.6)).astype(int),
    )
    return Corpus(words, readings)
