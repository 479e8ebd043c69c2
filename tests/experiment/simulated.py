"""Simulated self-paced reading of a 2 x 2 Latin square."""

import numpy as np
import pandas as pd

# The standard deviations, in log ms, of the intercept and of the slopes of a, b and a:b.
READER_SDS, ITEM_SDS = np.array([0.25, 0.1, 0.08, 0.1]), np.array([0.08, 0.1, 0.05, 0.1])
CORRELATIONS = 0.5 + 0.5 * np.eye(4)


def latin_square(random, readers=24, items=16, effect=0.0):
    """Sentences of five regions, of which `verb` comes one later if b is `long`. The factor a has
    the `effect` there, in log ms. Slopes correlate, which readlab's model does not assume."""
    reader, item, place = np.indices((readers, items, 5)).reshape(3, -1)
    cell = (reader + item) % 4
    a, b = 0.5 - cell // 2, 0.5 - cell % 2
    coded = np.column_stack([np.ones(len(a)), a, b, a * b])
    offset = place - np.where(b > 0, 2, 1)
    time = 5.9 + effect * a * (offset == 0) + random.normal(0, 0.25, len(a))
    for members, sds in ((reader, READER_SDS), (item, ITEM_SDS)):
        drawn = random.multivariate_normal(np.zeros(4), CORRELATIONS, members.max() + 1) * sds
        time += (drawn[members] * coded).sum(axis=1)
    correct = random.random((readers, items)) < 0.8
    return pd.DataFrame(
        {
            "reader": [f"person{number}" for number in reader],
            "item": item + 1,
            "condition": np.array(list("wxyz"))[cell],
            "a": np.where(a > 0, "hard", "easy"),
            "b": np.where(b > 0, "long", "short"),
            "word_index": place + 1,
            "region": [{0: "verb", 1: "next"}.get(x, f"other{x}") for x in offset],
            "word": ["x" * (2 + (i + 3 * p) % 7) for i, p in zip(item, place, strict=True)],
            "rt": np.exp(time).round(),
            "accuracy": correct[reader, item].astype(int),
        }
    )
