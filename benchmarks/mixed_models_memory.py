"""Peak memory of a fit to five million simulated rows, the table and the interpreter included.

python -m benchmarks.mixed_models_memory hindi|words|skipping [ROWS]
"""

import resource
import sys
import time

import numpy as np
import pandas as pd

import readlab

TERMS = "x1 + x2 + x3 + x4 + x5 + x6"
MODELS = {
    "hindi": (f"y ~ {TERMS} + ({TERMS} || reader) + (1 | sentence)", "gaussian"),
    "words": (f"y ~ {TERMS} + (1 | reader) + (1 | sentence) + (1 | word)", "gaussian"),
    "skipping": (f"I(y > 0) ~ {TERMS} + (1 | reader) + (1 | sentence)", "binomial"),
}


def simulated(rows, readers=100):
    """Every reader reads one text, of ten-word sentences with Zipf-distributed words."""
    random = np.random.default_rng(0)
    position = np.arange(rows) // readers
    text = random.zipf(1.25, position[-1] + 1) % 6_000
    groups = {
        "reader": np.arange(rows) % readers,
        "sentence": position // 10,
        "word": text[position],
    }
    table = pd.DataFrame(groups | {"y": random.normal(size=rows)})
    for codes in groups.values():
        table["y"] += random.normal(0, 0.3, codes.max() + 1)[codes]
    for name in TERMS.split(" + "):
        table[name] = random.normal(size=rows)
        table["y"] += table[name] * random.normal(0.1, 0.05, readers)[groups["reader"]]
    return table


if __name__ == "__main__":
    formula, family = MODELS[sys.argv[1]]
    table = simulated(int(sys.argv[2]) if sys.argv[2:] else 5_000_000)
    start = time.process_time()
    fit = readlab.fit(table, formula, family=family)
    print(fit)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{time.process_time() - start:.1f} s of CPU, {peak:.2f} GB at the peak")
