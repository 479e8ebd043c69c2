"""The largest differences from lme4's recorded results, and how often the tests cry wolf.

python -m benchmarks.mixed_models_accuracy
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import readlab
from readlab.stats.comparison import held_out_gain, likelihood_ratio_test
from tests.stats.designs import experiment
from tests.stats.lme4.make_expected import GROUPS, HERE

NULL_TABLES = 400


def differences(case, lme4):
    fit = readlab.fit(case.table, case.formula, **case.options)
    table = fit.coefficients
    return {
        "converged": fit.converged,
        "singular": fit.singular,
        "criterion": fit.criterion - lme4["criterion"],
        "estimate, % of se": 100 * ((table.estimate - lme4["estimate"]) / table.se).abs().max(),
        "se, %": 100 * (table.se / lme4["se"] - 1).abs().max(),
        "df, %": 100 * (table.df / lme4["df"] - 1).abs().max() if lme4["df"] else np.nan,
    }


def agreement(group):
    recorded = json.loads(Path(HERE, f"{group}.json").read_text())
    rows = pd.DataFrame([differences(case, recorded[n]) for n, case in GROUPS[group]().items()])
    agreeing = rows[rows.criterion > -1e-3]
    print(
        f"{group}: {len(rows)} models, {rows.converged.sum()} converged, {rows.singular.sum()} "
        f"singular, {len(rows) - len(agreeing)} with a better optimum than lme4's. Largest:"
    )
    print(agreeing.iloc[:, 2:].max().to_string(float_format="{:.2g}".format))


def p_values_of_noise(seed):
    """The predictor is a property of the word, the same for every reader, and has no effect."""
    table = experiment(seed, readers=8, items=40, repeats=4, slope_sd=0)
    table["noise"] = np.tile(np.random.default_rng(seed).normal(size=160), 8)
    baseline = "y ~ x + (1 | reader) + (1 | item)"
    return {
        "Satterthwaite": readlab.fit(table, baseline + " + noise").coefficients.p.iloc[-1],
        "likelihood ratio": likelihood_ratio_test(table, baseline, "noise").p[0],
        "held-out gain": held_out_gain(table, baseline, "noise", by="item", permutations=999).p[0],
    }


if __name__ == "__main__":
    for group in GROUPS:
        agreement(group)
    p = pd.DataFrame(map(p_values_of_noise, range(NULL_TABLES)))
    print(f"Share of {NULL_TABLES} simulated null effects with p < .05:")
    print((p < 0.05).mean().to_string())
