"""The largest differences from the results recorded from lme4, lmerTest and emmeans.

python -m benchmarks.mixed_models_accuracy
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import readlab
from tests.stats import marginal_designs
from tests.stats.lme4.make_expected import GROUPS, HERE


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


def marginal_agreement(group):
    recorded = json.loads(Path(HERE, f"{group}.json").read_text())
    cases = GROUPS[group]().items()
    rows = pd.DataFrame([marginal_designs.differences(case, recorded[n]) for n, case in cases])
    print(f"{group}: {len(rows)} models. Largest, in % of a standard error or of the value:")
    print((100 * rows.drop(columns="criterion").max()).to_string(float_format="{:.2g}".format))


if __name__ == "__main__":
    for group in GROUPS:
        (marginal_agreement if group in ("marginal", "factorial") else agreement)(group)
