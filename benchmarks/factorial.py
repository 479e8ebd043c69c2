"""How often the factorial analysis calls a term significant anywhere, when no term has an effect.

    python -m benchmarks.factorial [--data FOLDER] [--runs N]

It needs `readlab fetch husain-2014 factorial`. In real readings, each factor's levels are shuffled
for each item, or in every other run for each reader. That leaves no mean effect, and turns the real
effects into slopes that vary. It fails if a rate exceeds 5% by more than chance allows.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import readlab
from readlab.corpus.named import read_corpus
from readlab.experiment.design import with_standard_names
from readlab.experiment.model import Plan
from readlab.experiment.samples import prepare
from readlab.experiment.settings import FactorialSettings
from readlab.experiment.tables import term_tests
from tests.experiment.simulated import latin_square

ALPHA = 0.05


def shuffled(table, factors):
    """A function that gives the table with its levels shuffled, for a run's number."""
    table = with_standard_names(table, dict.fromkeys(factors, ()))

    def draw(random, run):
        new = {}
        for name in factors:
            codes, levels = pd.factorize(table[name])
            is_between = table.groupby("reader")[name].nunique().max() == 1
            members, every = pd.factorize(table["reader" if run % 2 or is_between else "item"])
            orders = random.permuted(np.tile(np.arange(len(levels)), (len(every), 1)), axis=1)
            new[name] = np.asarray(levels)[orders[members, codes]]
        return table.assign(**new).drop(columns="condition", errors="ignore")

    return draw


def studies(data):
    """For each study, how to draw a table, and the analysis's settings."""
    grodner, swets = (
        readlab.read_table(data / f"factorial/data/df_{name}.rda")
        for name in ("gg05e1_full", "swets08")
    )
    verb = np.where(grodner["condition"] == "objgap", 6, 4)
    # Shuffled conditions no longer say which word is the verb, so positions count from it.
    grodner = grodner.assign(
        gap=grodner["condition"], word_position=grodner["word_position"] - verb
    )
    clauses = read_corpus("husain_2014", data / "husain-2014").joined()
    return {
        "simulated 2 x 2, three regions": (
            lambda random, run: latin_square(random),
            {"factors": ["a", "b"], "critical": "verb", "spillover": 2},
        ),
        "relative clauses 2 x 2, two regions": (
            shuffled(clauses, ["distance", "type"]),
            {"factors": ["distance", "type"], "critical": "RCVerb", "spillover": 1},
        ),
        "Grodner and Gibson, two regions and accuracy": (
            shuffled(grodner[grodner["word_position"].between(0, 1)], ["gap"]),
            {"factors": "gap", "critical": 0, "spillover": 1, "measures": ["rawRT", "qcorrect"]},
        ),
        "Swets et al. 3 x 3, one factor between readers": (
            shuffled(swets[swets["subj"] % 3 == 0], ["attachment", "qtype"]),
            {"factors": ["attachment", "qtype"], "measures": "RT"},
        ),
    }


def null_runs(draw, settings, runs):
    """For each run and term, its least p with and without the correction; and the models."""
    settings, least, models = FactorialSettings.checked(settings), [], []
    for run in range(runs):
        experiment = prepare(draw(np.random.default_rng(run), run), settings)
        fitted = [Plan(each, experiment.design, settings).fitted() for each in experiment.samples]
        least.append(term_tests(fitted).groupby("term")[["p", "p_holm"]].min())
        models += [{"simplified": bool(m.removed), "failed": not m.fit.converged} for m in fitted]
    # A term with no corrected p would pass for one that is not significant.
    assert all(each["p_holm"].notna().all() for each in least)
    return pd.concat(least), pd.DataFrame(models)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--runs", type=int, default=200)
    options, too_high = parser.parse_args(), False
    for name, (draw, settings) in studies(options.data).items():
        start = time.process_time()
        least, models = null_runs(draw, settings, options.runs)
        hits = int((least["p_holm"] < ALPHA).sum())
        lower, upper = binomtest(hits, len(least)).proportion_ci()
        too_high |= lower > ALPHA
        print(
            f"{name}: {hits / len(least):.1%} of {len(least)} terms ({lower:.1%} to {upper:.1%}); "
            f"{(least['p'] < ALPHA).mean():.1%} uncorrected; of {len(models)} models, "
            f"{models['simplified'].sum()} simplified and {models['failed'].sum()} failed; "
            f"{time.process_time() - start:.0f} s",
            flush=True,
        )
    sys.exit(too_high)


if __name__ == "__main__":
    main()
