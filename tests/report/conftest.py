import shutil
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from joblib import parallel_config

from readlab.pipeline import project

# Words that HTML, JavaScript, matplotlib, LaTeX, a spreadsheet or pandas could take for more.
ODD = ["</script><img/src=x/onerror=alert(1)>", r"$\bad$", "NA", "=1+1", "007", "क्षत्रिय", "किताब"]
PLAIN = ["लड़का", "घर", "में", "बहुत", "पढ़ता", "है", "विद्यालय", "स्त्री"]
PARAMS = """
name: <b>odd</b> study
simulated: true
corpus:
  odd: {stimuli: words.csv, readings: readings.csv}
treebank: {name: toy, train: data/toy.conllu, test: data/toy.conllu, similarity: 1}
parser:
  one: {features: simple, labelled: false, from_text: true}
beam: {k: [3, 1]}
lm:
  "2": {model: nobody/toy}
analysis:
  parser:
    odd:
      effects: &model
        {kind: regression, measures: [TRT], formula: "log(TRT) ~ size + surprisal + (1 | reader)"}
      words: {kind: listing, rows: [sentence_id == 1], show: [surprisal, code]}
      pairs: {kind: word_correlations, pairs: [[size, surprisal]]}
      ends: {kind: paired_test, values: [surprisal], factor: p, levels: [a, b], by: sentence_id}
  lm:
    odd:
      importance: &shared
        {kind: fixation_correlations, measure: TRT, language: en, predictors: [saliency]}
      lexical: {<<: *shared, kind: lexical_correlations}
      example:
        {<<: *shared, kind: importance_profile, rows: [sentence_id == 1],
         by: [word_index, word]}
  joint:
    odd:
      means: {kind: log_means, measure: TRT, by: code}
      paired: {<<: *shared, kind: paired_correlations, predictors: [word_length, saliency_2]}
      ranking:
        {<<: *model, kind: ranking, formula: "log(TRT) ~ (1 | reader)", folds: 2,
         predictors: [size, saliency_2]}
      grid:
        {kind: robustness, measures: [TRT], term: x, variants: {size: {}, surprisal_one: {}},
         formulas: {plain: "log(TRT) ~ x + (1 | reader)"}}
plan:
  {parsers: [one], lms: ["2"], parsed: [odd], scored: [odd], fitted: [odd], correlated: [odd],
   joined: [odd]}
"""
PAPER = """
source: An invented paper
citation: An invented citation.
tables:
  - title: Table 1
    analysis: effects
    where: {term: size}
    keys: [k]
    values: [statistic]
    rows: [[1, -3], [3, 9], [5, 9]]
"""


def stage(name, *arguments):
    import_module(f"readlab.pipeline.stages.{name}").run(*arguments)


def write_data(random):
    sentences = [ODD, *(random.choice(PLAIN, 6) for _ in range(19))]
    words = pd.DataFrame(
        (
            number,
            index,
            word,
            len(word),
            "ab"[index % 2],
            ["01", "1", "x"][(number > 1) * 2 or index % 2],
        )
        for number, sentence in enumerate(sentences, 1)
        for index, word in enumerate(sentence, 1)
    ).set_axis(["sentence_id", "word_index", "word", "size", "p", "code"], axis="columns")
    words["size"] = words["size"].clip(upper=9)
    readings = words.merge(pd.Series(["r1", "r2", "r3", "r4"], name="reader"), how="cross")
    speed = readings["reader"].str[1].astype(int)
    noise = random.normal(0, 0.1, len(readings))
    readings["TRT"] = np.exp(5 + 0.1 * readings["size"] + 0.1 * speed + noise).round()
    readings.loc[0, "TRT"] = 0
    words.to_csv("data/words.csv", index=False)
    readings[["reader", "sentence_id", "word_index", "TRT"]].to_csv(
        "data/readings.csv", index=False
    )
    line = "{0}\t{1}\t{1}\tX{2}\tX{2}\t_\t{3}\tdep\t_\t_\n"
    trees = [
        "".join(
            line.format(i, word, i % 2, random.choice([i + 1, 5]) * (i < 5))
            for i, word in enumerate(random.choice(PLAIN, 5), 1)
        )
        for _ in range(30)
    ]
    Path("data/toy.conllu").write_text("\n".join(trees), encoding="utf-8")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A project with every kind of analysis, made by the real stages, and its report."""
    folder, random = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    with chdir(folder), parallel_config(backend="sequential"):
        Path("data").mkdir()
        Path("params.yaml").write_text(PARAMS)
        Path("data.dvc").write_text("outs: [{md5: abc.dir}]")
        project.created(Path("conf/published/invented.yaml")).write_text(PAPER)
        write_data(random)
        stage("prepare", "odd")
        for name in ("withhold", "train", "evaluate"):
            stage(name, "one")
        stage("annotate", "odd", "one")
        stage("parse", "odd", "one")
        scores = pd.read_parquet(project.corpus_file("odd", "words"))
        scores = scores[["sentence_id", "word_index", "word"]]
        scores = scores.assign(saliency=random.uniform(0.1, 1, len(scores)))
        scores.attrs = {"looks_ahead": ["saliency"]}
        scores.to_parquet(project.created(Path("results/lm/2/odd/predictors.parquet")))
        project.revision_file("2").write_text("f" * 40)
        stage("join", "odd")
        for family, variant in {"parser": "one", "lm": "2", "joint": "all"}.items():
            stage("analyse", family, "odd", variant)
        stage("report")
    return folder


@pytest.fixture
def changed(finished, tmp_path, monkeypatch):
    """In a copy of the project, keep only the named analyses, change the plan, and report."""
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "copy"))

    def report(*analyses, **plan):
        params = project.read_params()
        params["plan"] |= plan
        for family, key in {"parser": "fitted", "lm": "correlated", "joint": "joined"}.items():
            every = params["analysis"][family]["odd"]
            params["analysis"][family]["odd"] = {n: every[n] for n in every if n in analyses}
            params["plan"][key] = ["odd"] * bool(params["analysis"][family]["odd"])
        project.PARAMS.write_text(yaml.safe_dump(params))
        stage("report")
        return Path("results/report/index.html").read_text(encoding="utf-8")

    return report
