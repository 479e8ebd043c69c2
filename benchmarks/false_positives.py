"""How often each formula that the project teaches calls a null predictor significant.

    python -m benchmarks.false_positives [--data FOLDER] [--runs N] [--only PATTERN]

The readings are real, and only the predictors are made up. It needs the corpora of `readlab fetch`,
and those of `readlab fetch factorial natural-stories`. It fails if a formula that should be
calibrated exceeds 5% by more than chance allows.
"""

import argparse
import logging
import re
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import readlab
from readlab.corpus.levels import at_own_level
from readlab.corpus.named import read_corpus
from readlab.expressions.syntax import Name, deparse, names_in
from readlab.stats.calibration import calibrated_formula, family_of
from readlab.stats.formula.terms import read_formula
from readlab.stats.shortfalls import control_kind, lag_of
from tests.formulas import taught_formulas

ALPHA = 0.05
SENTENCES = {"ZuCo": 40, "Hindi": 15}  # Drawn anew for each run: about 4,000 readings.
CONTROLS = ["word_length", "word_frequency"]
IDS = {"reader", "sentence_id", "word_index", "word", "text_id"}
# In the UCL corpus, GPT-2's surprisal correlates .59 with length and -.68 with log frequency.
LIKE_SURPRISAL = np.array([0.5, -0.7])
WORDS = "(1 | reader) + (1 | sentence_id)"
SPILLOVER = f"word_length + word_frequency + null1 + null1_prev1 + {WORDS}"
MISTAKES = {
    "no intercept by word": f"log(rt) ~ null1 + (0 + null1 | reader) + {WORDS}",
    "no controls at the lag": f"log(rt) ~ {SPILLOVER} + (1 | sentence_id:word_index)",
}


class Readings:
    """A corpus whose words get null predictors."""

    def __init__(self, name, corpus, measure, language):
        self.name = name
        words = readlab.controls(corpus.words, language=language)
        self.words = words[["sentence_id", "word_index", "word", "word_position", *CONTROLS]]
        self.readings = corpus.readings[["reader", "sentence_id", "word_index"]].assign(
            rt=corpus.readings[measure]
        )
        self.words = self.words.assign(sentence=pd.factorize(words.sentence_id)[0])
        rows = corpus.word_rows()
        self.readings = self.readings.assign(row=rows, sentence=self.words.sentence.array[rows])

    def draw(self, random, nulls, correlated):
        """Some sentences' readings. Given the controls, the nulls have no effect."""
        # A confound's bias shows only against the small standard errors of a larger study.
        count = SENTENCES[self.name] * (5 if correlated else 1)
        chosen = random.choice(self.words.sentence.max() + 1, count, replace=False)
        words = self.words[self.words.sentence.isin(chosen)].copy()
        controls = words[CONTROLS].to_numpy(float)
        controls = (controls - np.nanmean(controls, 0)) / np.nanstd(controls, 0)
        weights = np.linalg.solve(pd.DataFrame(controls).corr(), LIKE_SURPRISAL) * correlated
        for name in nulls:
            noise = random.normal(0, np.sqrt(1 - weights @ LIKE_SURPRISAL), len(words))
            words[name] = controls @ weights + noise
        by_sentence = words.groupby("sentence")[[*CONTROLS, *nulls]]
        lags = [by_sentence.shift(lag).add_suffix(f"_prev{lag}") for lag in (1, 2)]
        readings = self.readings[self.readings.sentence.isin(chosen)]
        return readings[["reader", "rt", "row"]].join(words.join(lags), on="row")


def on_real_columns(formula):
    """The formula with real lengths, frequencies and positions, and nulls for all else."""
    parsed = read_formula(formula)
    response, names, nulls = names_in(parsed.response), {}, {}
    for name in parsed.columns:
        source = re.sub(r"_prev\d$", "", name)
        real = f"word_{control_kind(source)}" if control_kind(source) else None
        if name in response or name in IDS or name == "word_position":
            names[name] = "rt" if name in response else name
        elif real and names.setdefault(f"first {real}", source) == source:
            names[name] = real + name.removeprefix(source)
        else:
            null = nulls.setdefault(source, f"null{len(nulls) + 1}")
            names[name] = null + name.removeprefix(source)
    names = {deparse(Name(name)): real for name, real in names.items()}
    text = re.sub(r"`[^`]+`|[\w.]+(?![\w.(])", lambda m: names.get(m[0], m[0]), parsed.text)
    return text if nulls else text.replace(" ~ ", " ~ null1 + ")


def word_level(corpus, formula, random):
    """The p values of the nulls, or of their spillover if the formula has any."""
    parsed = read_formula(formula)
    nulls = {name.split("_")[0] for name in parsed.columns if name.startswith("null")}
    lagged = any(lag_of(name) for name in parsed.columns if name.startswith("null"))
    table = corpus.draw(random, sorted(nulls), correlated=lagged)
    if not {"reader"} & set(parsed.columns):
        read = table[table.rt > 0]
        table = read.assign(rt=read.groupby("row").rt.transform("mean")).drop_duplicates("row")
    if "text_id" in parsed.columns:
        table = table.assign(text_id=table.sentence // 100)
    family = family_of(table, deparse(parsed.response))
    fit = readlab.fit(
        table, formula, family=family, where="rt > 0" if family == "gaussian" else None
    )
    rows = fit.coefficients
    return rows.p[rows.term.str.contains(r"null\d+_prev" if lagged else "null")].tolist()


def compared(corpus, test, random):
    table = corpus.draw(random, ["null1"], correlated=False).query("rt > 0")
    baseline = calibrated_formula(table, "rt", ["null1"], CONTROLS, baseline=True)
    return test(table, baseline, "null1").p.tolist()


def by_spelling(corpus, calibrated, random):
    """Word means, with a null that is alike wherever a word occurs, as real predictors are."""
    read = corpus.readings[corpus.readings.rt > 0]
    words = corpus.words.assign(rt=np.exp(np.log(read.rt).groupby(read.row).mean())).dropna()
    words = words[words.sentence.isin(random.choice(words.sentence.unique(), 150, replace=False))]
    codes, spellings = pd.factorize(words.word)
    null = random.normal(size=len(spellings))[codes] + random.normal(0, 0.7, len(words))
    words = words.assign(null=null)
    formula = calibrated_formula(words, "rt", ["null"], CONTROLS)
    formula = formula if calibrated else formula.replace(" + (1 | word)", "")
    return readlab.fit(words, formula).coefficients.p.tolist()[-1:]


def experiments(data):
    """Real experiments with one row a trial. `a` is a contrast within readers and items."""
    smith = readlab.read_table(data / "factorial/data/df_smithE1.rda")
    smith = smith.rename(columns={"Participant": "reader", "StimSet": "item", "RT": "rt"})
    clauses = read_corpus("husain_2014", data / "husain-2014").joined()
    clauses = clauses.query("region == 'RCVerb' and rt > 100")
    tables = {
        "Smith": smith.assign(
            a=(smith.N2Factor == "N2pl") - 0.5, b=(smith.SemFactor == "SemSim") - 0.5
        ),
        "relative clauses": clauses.assign(a=clauses["dist"] / 2, b=clauses["type"] / 2),
    }
    for table in tables.values():
        logs = np.log(table.rt)
        # The true effects are taken out. How they vary by reader and by item stays in.
        table["rt"] = np.exp(
            logs - logs.groupby([table.a, table.b]).transform("mean") + logs.mean()
        )
    return {name: table[["reader", "item", "rt", "a", "b"]] for name, table in tables.items()}


def as_design(formula):
    """The formula with its first three factors called a, b and c."""
    parsed = read_formula(formula)
    groups = {name for bar in parsed.bars for node in bar.by for name in names_in(node)}
    names = dict.fromkeys(names_in(parsed.response), "rt")
    names |= {name: "item" if name.lower() in ("item", "stimset") else "reader" for name in groups}
    names |= dict(zip([name for name in parsed.columns if name not in names], "abc", strict=False))
    right = re.sub(r"[\w.]+(?![\w.(])", lambda m: names.get(m[0], m[0]), parsed.text).split("~")[1]
    return f"log(rt) ~{right}"


def flipped(table, formula, random):
    """Swap the two levels of `a` for half of the items, or for half of the readers."""
    codes = pd.factorize(table[random.choice(["reader", "item"])])[0]
    table = table.assign(a=table.a * random.choice([-1, 1], codes.max() + 1)[codes])
    table = table.assign(c=table.a * table.b)
    formula = formula or calibrated_formula(table, "rt", ["a", "b", "a:b"])
    return readlab.fit(table, formula).coefficients.query("term == 'a'").p.tolist()


def answers(table, own_level, random):
    """Grodner and Gibson's answers, with a null property of each sentence."""
    codes = table.groupby(["item", "condition"], observed=True).ngroup().to_numpy()
    table = table.assign(null=random.normal(size=codes.max() + 1)[codes])
    formula = "qcorrect ~ null + (1 | subject) + (1 | item)"
    if own_level:
        table = at_own_level(table, "qcorrect")
        formula = calibrated_formula(table, "qcorrect", ["null"])
    return readlab.fit(table, formula, family="binomial").coefficients.p.tolist()[1:]


def stories(data):
    """Natural Stories' word means, with ten words standing for a sentence."""
    file = data / "natural-stories/naturalstories_RTS/processed_wordinfo.tsv"
    table = pd.read_csv(file, sep="\t", quoting=3).query("zone <= 400")
    ids = {"text_id": table["item"], "sentence_id": table["item"] * 1000 + table.zone // 10}
    return pd.DataFrame(ids | {"word_index": table.zone % 10, "rt": table.meanItemRT})


def text_level(table, texts, test, random):
    table = table[table.text_id.isin(random.choice(np.arange(1, 11), texts, replace=False))]
    table = table.assign(null=random.normal(size=11)[table.text_id])
    if test == "t":
        return readlab.fit(table, calibrated_formula(table, "rt", ["null"])).coefficients.p[1:]
    by = {"gain": None, "gain by sentence": "sentence_id"}[test]
    return readlab.held_out_gain(table, "log(rt) ~ 1", "null", by=by, permutations=499).p.tolist()


def cases(data):
    """What is tested, whether it must be calibrated, its share of the runs, and its simulations."""
    corpora = [
        Readings("ZuCo", read_corpus("zuco", data / "geco-zuco"), "TRT", "en"),
        Readings(
            "Hindi", read_corpus("potsdam_allahabad", data / "potsdam-allahabad"), "FPRT", "hi"
        ),
    ]
    designs = experiments(data)

    def on_words(function, argument):
        return [partial(function, corpus, argument) for corpus in corpora]

    def on_designs(formula):
        return [partial(flipped, table, formula) for table in designs.values()]

    places = defaultdict(set)
    for taught in taught_formulas():
        rewrite = as_design if taught.is_factorial else on_real_columns
        exempt = taught.is_the_hindi_papers and "word_index" not in taught.formula
        places[rewrite(taught.formula), taught.is_factorial, exempt].add(Path(taught.place).name)
    for (formula, is_factorial, exempt), names in places.items():
        runs = on_designs(formula) if is_factorial else on_words(word_level, formula)
        # A formula with several nulls gives several p values a run. Slow ones get fewer runs.
        nulls = max(1, len(set(re.findall(r"null\d+", formula))))
        share = (0.5 if exempt or "_prev" in formula or "rt == 0" in formula else 1) / nulls
        yield f"{', '.join(sorted(names))}: {formula}", not exempt, share, runs
    for name, formula in MISTAKES.items():
        yield f"a mistake, {name}", False, 1, on_words(word_level, formula)
    example = corpora[0].draw(np.random.default_rng(0), ["null1"], False)
    for response, predictors in [
        ("log(rt)", ["null1"]),
        ("log(rt)", ["null1", "null1_prev1"]),
        ("I(rt == 0)", ["null1"]),
    ]:
        formula = calibrated_formula(example, response, predictors, CONTROLS)
        yield f"calibrated_formula: {formula}", True, 1, on_words(word_level, formula)
    yield "calibrated_formula: a null by spelling", True, 1, on_words(by_spelling, True)
    yield "a mistake, no intercept by spelling", False, 1, on_words(by_spelling, False)
    yield "calibrated_formula: a 2 x 2", True, 2, on_designs(None)
    yield "lrt on its baseline", True, 1, on_words(compared, readlab.likelihood_ratio_test)
    gain = partial(readlab.held_out_gain, folds=5, permutations=499)
    yield "gain on its baseline", True, 0.25, on_words(compared, gain)
    table = readlab.read_table(data / "factorial/data/df_gg05e1_full.rda")
    yield "calibrated_formula: a trial's answer", True, 1, [partial(answers, table, True)]
    yield "a mistake, an answer on every word", False, 0.25, [partial(answers, table, False)]
    table = stories(data)
    for texts, test in [(10, "t"), (5, "t"), (10, "gain"), (5, "gain"), (10, "gain by sentence")]:
        sound = test != "gain by sentence"
        runs = [partial(text_level, table, texts, test)]
        yield f"a text-level null, {texts} texts: {test}", sound, 1 if sound else 0.25, runs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--runs", type=int, default=200, help="for each formula")
    parser.add_argument("--only", default="", help="only the cases whose names match")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    failed = []
    for name, must_hold, share, simulations in cases(options.data):
        if not re.search(options.only, name):
            continue
        # The seed does not depend on where a formula is taught.
        seed = crc32(name.rpartition(": ")[2].encode())
        started = time.process_time()
        p = np.concatenate(
            [
                simulations[run % len(simulations)](np.random.default_rng([run, seed]))
                for run in range(round(options.runs * share))
            ]
        )
        hits = int((p < ALPHA).sum())
        is_liberal = binomtest(hits, len(p), ALPHA, alternative="greater").pvalue < 0.002
        verdict = "not held to 5%" if not must_hold else "TOO LIBERAL" if is_liberal else "ok"
        failed += [name] * bool(must_hold and is_liberal)
        seconds = time.process_time() - started
        print(f"{hits / len(p):6.1%} of {len(p)}, {verdict} ({seconds:.0f} s): {name}", flush=True)
    sys.exit(f"Too liberal: {'; '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
