"""Designs whose F tests, marginal means and contrasts are compared with lmerTest and emmeans."""

from dataclasses import replace

import numpy as np

import readlab
from tests.stats.designs import Case, experiment

GROUPS = "(1 | reader) + (1 | item)"
# For each design: its formula, `experiment`'s settings, the options of the fit, and the questions.
USUAL = {"means": "cond:type", "compare": ["cond", "type | cond", "cond*type"]}
WITH_SLOPES = {"means": "cond", "compare": ["cond", "x | cond", "z"]}
SUMS = {"contrasts": {"cond": "sum", "type": "sum"}}
BINOMIAL = {"family": "binomial"}
KINDS = {
    "balanced": (f"y ~ cond * type + {GROUPS}", {}, {}, USUAL),
    "unbalanced": (f"log(rt) ~ cond * type + {GROUPS}", {"keep": 0.4}, SUMS, USUAL),
    "one factor": (
        "log(rt) ~ cond + (cond | reader)",
        {},
        {},
        {"means": "cond", "compare": ["cond"]},
    ),
    "slopes": ("y ~ cond * type + (type | reader) + (type | item)", {"keep": 0.7}, {}, USUAL),
    "diagonal": ("y ~ cond * type + diag(cond * type | reader) + (1 | item)", {}, SUMS, USUAL),
    "covariates": ("log(rt) ~ cond * x + log(z) + (x | reader) + (1 | item)", {}, {}, WITH_SLOPES),
    "curved": (f"y ~ cond * poly(x, 2) + scale(z) + {GROUPS}", {"keep": 0.8}, {}, WITH_SLOPES),
    "three ways": (
        f"y ~ cond * type * group + x + {GROUPS}",
        {"keep": 0.6},
        {"contrasts": {"cond": "helmert", "group": "sum"}},
        {"means": "group:type", "compare": ["group", "type:group", "cond | type:group"]},
    ),
    "nested": (f"y ~ type/cond + {GROUPS}", {"keep": 0.6}, {}, USUAL),
    "empty cell": (f"y ~ cond * type + x + {GROUPS}", {"keep": 0.8}, {}, USUAL),
    "empty cell, sums": (f"log(rt) ~ cond * type + {GROUPS}", {}, SUMS, USUAL),
    "reciprocal": (f"1/rt ~ cond * type + {GROUPS}", {}, {}, USUAL),
    "ml": (f"sqrt(rt) ~ cond * type + a + {GROUPS}", {"keep": 0.5}, {"ml": True}, USUAL),
    "weights": ("y ~ cond * type + (x | reader) + (1 | item)", {}, {"weights": "z"}, USUAL),
    "offset": (f"y ~ cond * type + offset(0.3 * x) + {GROUPS}", {"keep": 0.7}, {}, USUAL),
    "binomial": (f"skip ~ cond * type + {GROUPS}", {"keep": 0.8}, BINOMIAL, USUAL),
    "binomial covariates": (f"skip ~ cond * x + z + {GROUPS}", {}, BINOMIAL, WITH_SLOPES),
    "binomial weights": (
        f"I(hits/8) ~ cond * type + offset(0.3 * x) + {GROUPS}",
        {},
        BINOMIAL | {"weights": "eight"},
        USUAL,
    ),
}


def marginal_cases():
    cases = {}
    for number, (kind, (formula, settings, options, questions)) in enumerate(KINDS.items()):
        for seed in range(2):
            table = experiment(100 * number + seed, readers=18, items=12, repeats=3, **settings)
            table["type"] = np.where(table.b > 0, "object", "subject")
            table["group"], table["eight"] = np.where(table.reader % 3, "L1", "L2"), 8
            if kind.startswith("empty"):
                table = table[(table.cond != ["mid", "High"][seed]) | (table.type == "subject")]
            cases[f"{kind} {seed}"] = Case(table, formula, options, questions)
    return cases


def factorial_cases(data):
    """The four public experiments, from their files as they are."""
    smith, swets, gaps, polarity = (
        readlab.read_table(data / f"factorial/data/df_{name}.rda")
        for name in ("smithE1", "swets08", "gg05e1_full", "polarity")
    )
    total = polarity[(polarity.times == "TFT") & (polarity.value > 0)]
    slopes = "(condition | subject) + (condition | item)"
    by_condition = {"means": "condition", "compare": ["condition"]}
    both = "N2Factor * SemFactor"
    cases = {
        "smithE1": (
            Case(
                smith.assign(Participant=smith.Participant.astype(int)),
                f"log(RT) ~ {both} + diag({both} | Participant) + diag({both} | StimSet)",
                {"contrasts": {"N2Factor": "sum", "SemFactor": "sum"}},
            ),
            {"means": "N2Factor:SemFactor", "compare": ["N2Factor | SemFactor", both]},
        ),
        "swets08": (
            Case(
                swets.astype({"qtype": "str", "attachment": "str"}),
                "log(RT) ~ qtype * attachment + (1 | subj) + (1 | item)",
            ),
            {"means": "qtype:attachment", "compare": ["qtype", "attachment | qtype"]},
        ),
        "gg05e1 times": (
            Case(gaps[gaps.word_position == 4], f"log(rawRT) ~ condition + {slopes}"),
            by_condition,
        ),
        "gg05e1 answers": (
            Case(
                gaps[gaps.word_position == 1],
                "qcorrect ~ condition + (1 | subject) + (1 | item)",
                BINOMIAL,
            ),
            by_condition,
        ),
        "polarity": (
            Case(total, "log(value) ~ condition + (1 | subject) + (1 | item)"),
            by_condition,
        ),
    }
    return {name: replace(case, questions=asked) for name, (case, asked) in cases.items()}


def differences(case, recorded):
    """The largest differences from R: of estimates in standard errors, of the rest as shares."""
    fit = readlab.fit(case.table, case.formula, **case.options)
    found = {"criterion": [abs(fit.criterion - recorded["criterion"])]}

    def add(kind, ours, theirs, unit=None):
        ours, theirs = np.array(ours, float), np.array(theirs, float)
        known = np.isfinite(theirs)
        assert (np.isfinite(ours) == known).all(), "R finds other values to be defined"
        errors = (
            np.abs(ours[known] - theirs[known]) / np.abs(theirs if unit is None else unit)[known]
        )
        found.setdefault(kind, []).extend(errors)

    tests, theirs = fit.anova(), recorded["anova"]
    assert (tests.term.tolist(), tests.df1.tolist()) == (theirs["term"], theirs["df1"])
    if "/" in case.formula.partition("~")[2]:
        # lmerTest tests the a of a/b only at the first level of b. Ours averages over b.
        tests, theirs = tests[1:], {name: values[1:] for name, values in theirs.items()}
    # Near 0, a share of F would be a far smaller share of a standard error.
    add("statistic", tests.statistic, theirs["statistic"], np.maximum(tests.statistic, 1))
    add("df", tests.df2, theirs.get("df2", [None] * len(tests)))
    tables = [fit.means(case.questions["means"]), *map(fit.compare, case.questions["compare"])]
    for ours, theirs in zip(tables, [recorded["means"], *recorded["compare"]], strict=True):
        add("estimate", ours.estimate, theirs["estimate"], ours.se)
        add("se", ours.se, theirs["se"])
        add("df", ours.df, theirs["df"])
        if "response_se" in theirs:
            add("estimate", ours.response, theirs["response"], ours.response_se)
            add("se", ours.response_se, theirs["response_se"])
        elif "response" in theirs:
            se = (ours.response_upper - ours.response_lower) / 4
            add("estimate", ours.response, theirs["response"], se)
    return {kind: max(errors, default=0) for kind, errors in found.items()}
