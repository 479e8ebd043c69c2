"""Seeded simulated experiments. RandomState's streams are frozen, so these never change."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass
class Case:
    table: pd.DataFrame
    formula: str
    options: dict = field(default_factory=dict)
    questions: dict = field(default_factory=dict)  # The marginal means and comparisons to check.


def experiment(seed, readers=12, items=10, repeats=1, keep=1.0, sd=0.5, slope_sd=0.3):
    """Readers crossed with items, with correlated slopes; `keep` below 1 unbalances them."""
    random = np.random.RandomState(seed)
    reader, item, _ = np.indices((readers, items, repeats)).reshape(3, -1)
    n = len(reader)
    table = pd.DataFrame({"reader": reader + 1, "item": item + 1})
    table["x"], table["z"] = random.normal(size=n), random.gamma(2.0, size=n)
    table["a"], table["b"] = (reader + item) % 2 - 0.5, (reader + item) // 2 % 2 - 0.5
    table["cond"] = random.choice(["low", "High", "mid"], n)
    table["school"], table["text"] = reader % 5, item // 3
    table["pupil"] = reader // 5
    table["word"] = [f"w{rank}" for rank in random.zipf(1.5, n) % (n // 4)]
    linear = 0.3 + 0.4 * table.x - 0.1 * table.z + 0.3 * table.a + 0.3 * (table.cond == "mid")
    slopes = np.column_stack([table.x, table.a, table.b])
    for group in ("reader", "item", "school", "word"):
        codes, levels = pd.factorize(table[group])
        intercepts = random.normal(size=len(levels))
        linear += sd * intercepts[codes]
        if group in ("reader", "item"):
            effects = 0.6 * intercepts[:, None] + 0.8 * random.normal(size=(len(levels), 3))
            linear += slope_sd * (effects[codes] * slopes).sum(axis=1)
    table["y"] = linear + random.normal(size=n)
    table["rt"] = np.exp(5.5 + 0.3 * table.y).round()
    chance = 1 / (1 + np.exp(-linear))
    table["skip"] = (random.uniform(size=n) < chance).astype(int)
    table["hits"] = (random.uniform(size=(8, n)) < chance.to_numpy()).sum(axis=0)
    survival = keep ** (2 * random.uniform(size=readers))
    return table[random.uniform(size=n) < survival[reader]].reset_index(drop=True)


KINDS = {
    "one group": ("y ~ x + (1 | reader)", {}),
    "unbalanced": ("y ~ x + cond + (1 + x | reader)", {"readers": 25, "items": 20, "keep": 0.15}),
    "nested": ("y ~ x + (1 | school/pupil)", {"readers": 25, "keep": 0.7}),
    "nested twice": ("y ~ x + (1 | school/pupil/text)", {"readers": 20, "items": 12}),
    "crossed": ("log(rt) ~ x * cond + (1 | reader) + (1 | item)", {"keep": 0.8}),
    "three groups": ("y ~ x + (1 | reader) + (1 | item) + (1 | word)", {"repeats": 4}),
    "interaction group": ("y ~ x + (1 | reader) + (1 | reader:text)", {"items": 15}),
    "correlated slopes": ("y ~ x + z + (x + z | reader) + (x | item)", {"repeats": 5}),
    "uncorrelated slopes": ("y ~ x + z + (x + z || reader) + (0 + x | item)", {"repeats": 3}),
    "factor slopes": ("y ~ cond + (cond | reader) + (1 | item)", {"readers": 20, "repeats": 2}),
    "maximal": ("y ~ a * b + (a * b | reader) + (a * b | item)", {"readers": 24, "items": 16}),
    "singular": ("y ~ x + (x | reader) + (1 | item)", {"sd": 0.0, "slope_sd": 0.0}),
    "large variances": ("y ~ x + (x | reader) + (1 | item)", {"sd": 8.0, "slope_sd": 4.0}),
    "tiny": ("y ~ x + (x | reader)", {"readers": 5, "items": 8, "keep": 0.8}),
    "binomial": ("skip ~ x + cond + (1 | reader) + (1 | item)", {"repeats": 5, "keep": 0.7}),
    "binomial slopes": ("skip ~ x + (x | reader) + (1 | item)", {"readers": 20, "repeats": 4}),
    "binomial nested": ("skip ~ x + (1 | school/pupil)", {"readers": 25, "items": 20}),
    "binomial singular": ("skip ~ x + (x || reader)", {"repeats": 3, "sd": 0, "slope_sd": 0}),
    "binomial counts": ("cbind(hits, 8 - hits) ~ x + a + (1 | reader) + (1 | item)", {}),
}


def simulated_cases(seeds=range(5)):
    """Each kind of design with each seed. Gaussian ones use ML where the seed is odd."""
    cases = {}
    for number, (kind, (formula, settings)) in enumerate(KINDS.items()):
        for seed in seeds:
            options = {"family": "binomial"} if "binomial" in kind else {"ml": seed % 2 == 1}
            table = experiment(1000 * number + seed, **settings)
            cases[f"{kind} {seed}"] = Case(table, formula, options)
    return cases


FORMULAS = [
    "y ~ cond * x + (1 | reader)",
    "y ~ x:cond + z + (1 | reader)",
    "y ~ 0 + cond + type + (1 | reader)",
    "y ~ x + type:cond - 1 + (1 | reader)",
    "y ~ 0 + x:cond + x + type:z + (1 | reader)",
    "y ~ type:cond + (1 | reader)",
    "y ~ cond/x + (1 | reader)",
    "y ~ cond/type + (1 | reader)",
    "y ~ type + x %in% type + (1 | reader)",
    "y ~ (x + z + cond)^2 - x:z + (1 | reader)",
    "y ~ type:x + cond:type:x + cond + (1 | reader)",
    "y ~ (1 | reader) + z:x + x + (type + cond):z",
    "y ~ -1 + x + (-1 + x | reader) + (1 | reader)",
    "y ~ 0 + (1 | reader)",
    "y ~ (1 | reader)",
    "y ~ poly(x, 3) * type + (1 | reader)",
    "y ~ poly(z, degree=2, raw=TRUE) + poly(x,1) + (poly(x, 2) | reader)",
    "log10(rt) ~ scale(z) + scale(x,scale=F) + scale(log(z+1)) + (scale(z) || reader)",
    "y ~ scale(gappy) + scale(z) + (1 | reader)",
    "I(-1000/rt) ~ I(x^2) + I(z/100000) + I((x-z)*.5*x) + sqrt(abs(x)) + (1 | reader)",
    "y ~ log(z, 2) + exp(-z**2) + I(x > 0) + I(item %% 2 == 0 & !(z < 1)) + (1 | reader)",
    "y ~ word.len + `word freq`:cond + log(`word freq`) + (`word freq` | reader)",
    "y ~ factor(item) + flag + (1 | reader)",
    "y ~ mixed + (1 | reader)",
    "y ~ relevel(factor(cond), ref = 'mid') + as.factor(a) + (1 | reader)",
    "y ~ factor(cond, levels = c('mid', 'low', 'High')) + (1 | reader)",
    "y ~ ifelse(cond == 'low', -1, 1) + as.numeric(cond %in% c('mid')) + (1 | reader)",
    "y ~ cond + (cond || reader)",
    "y ~ x * z + (x * z || reader)",
    "y ~ x + (0 + type | reader) + (1 | reader:cond)",
    "y ~ x + (x | school/pupil)",
    "y ~ x + I(2 * x) + constant + z + (1 | reader)",
    "y ~ x + (1 | spelled)",
]
CONTRASTS = {
    "sum": {"cond": "sum", "type": "sum"},
    "helmert": {"cond": "helmert"},
    "poly": {"cond": "poly"},
    "sdif": {"cond": "sdif"},
    "own": {
        "cond": {"H": {"High": 2, "low": -1, "mid": -1}, "M": {"High": 0, "low": -1, "mid": 1}}
    },
}


def formula_cases():
    table = experiment(1, readers=20, items=12, repeats=2)
    random, n = np.random.RandomState(2), len(table)
    table["type"] = random.choice(["subject", "object"], n)
    table["mixed"] = random.choice(["b", "A", "a", "B", "_c", "é", "f", "a10", "a2", "a b", "Z"], n)
    table["spelled"] = random.choice(["NA", "null", "nan", "None", "the", "of"], n)
    table["word.len"], table["word freq"] = random.poisson(4, n), random.gamma(3.0, size=n)
    table["flag"], table["constant"] = random.uniform(size=n) < 0.4, 3.0
    table["gappy"] = table.x.where(table.z < 3)
    cases = {formula: Case(table, formula) for formula in FORMULAS}
    for name, contrasts in CONTRASTS.items():
        formula = "y ~ cond * type + (cond | reader)"
        cases[f"{name} contrasts"] = Case(table, formula, {"contrasts": contrasts})
    return cases
