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
from readlab.pipeline.config.jobs import plan_jobs
from readlab.pipeline.stages.predictor_files import Record, write_predictions, write_record
from readlab.predictors.base import Column, Predictions

# Words that HTML, JavaScript, matplotlib, LaTeX, a spreadsheet or pandas could take for more.
ODD = ["</script><img/src=x/onerror=alert(1)>", r"$\bad$", "NA", "=1+1", "007", "क्षत्रिय", "किताब"]
PLAIN = ["लड़का", "घर", "में", "बहुत", "पढ़ता", "है", "विद्यालय", "स्त्री"]
PARAMS = """
name: <b>odd</b> study
simulated: true
corpus:
  odd: {stimuli: words.csv, readings: readings.csv}
treebank: {name: toy, train: data/toy.conllu, test: data/test.conllu, similarity: 1}
parser:
  one: {features: simple, labelled: false, from_text: true}
beam: {k: [3, 1]}
lm:
  "2": {model: nobody/toy}
predictor: {}
analysis:
  parser:
    odd:
      effects: &model
        {kind: regression, measures: [TRT],
         formula: "log(TRT) ~ size + surprisal + (1 | reader) + (1 | sentence_id:word_index)"}
      naive: {<<: *model, formula: "log(TRT) ~ size + (1 | reader)", report: [size]}
      broken: {kind: word_correlations, pairs: [[size, TRT]]}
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
         by: [word_index, word], single_readers: true}
  joint:
    odd:
      means: {kind: log_means, measure: TRT, by: code}
      paired: {<<: *shared, kind: paired_correlations, predictors: [word_length, saliency_2]}
      ranking:
        {<<: *model, kind: ranking, formula: "log(TRT) ~ (1 | reader)", folds: 2,
         predictors: [size, saliency_2]}
      grid:
        {kind: robustness, measures: [TRT], term: x, variants: {size: {}, surprisal_one: {}},
         formulas: {plain: "log(TRT) ~ x + (1 | reader) + (1 | sentence_id:word_index)"}}
plan: {}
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
  - {title: Table 2, analysis: naive, keys: [term], values: [statistic], rows: [[size, 1]]}
"""


def stage(name, *arguments):
    import_module(f"readlab.pipeline.stages.{name}").run(*arguments)


def configure(params):
    project.PARAMS.write_text(yaml.safe_dump(params | {"jobs": plan_jobs(params)}, sort_keys=False))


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
        for _ in range(40)
    ]
    Path("data/toy.conllu").write_text("\n".join(trees[:30]), encoding="utf-8")
    Path("data/test.conllu").write_text("\n".join(trees[30:]), encoding="utf-8")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A project with every kind of analysis, made by the real stages, and its report."""
    folder, random = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    with chdir(folder), parallel_config(backend="sequential"):
        Path("data").mkdir()
        configure(yaml.safe_load(PARAMS))
        Path("data.dvc").write_text("outs: [{md5: abc.dir}]")
        project.created(Path("conf/published/invented.yaml")).write_text(PAPER)
        write_data(random)
        stage("prepare", "odd")
        for name in ("withhold", "train", "evaluate"):
            stage(name, "one")
        stage("pin", "parser", "one")
        stage("predict", "parser", "one", "odd")
        write_record("lm", "2", Record({}, {"lm": ""}, [], "f" * 40))
        scores = pd.read_parquet(project.corpus_file("odd", "words"))[["sentence_id", "word_index"]]
        scores = scores.assign(saliency=random.uniform(0.1, 1, len(scores)))
        columns = {"saliency": Column(looks_ahead=True)}
        made_up = Predictions(scores, columns, warnings=["These scores are made up."])
        write_predictions(Path("results/lm/2/odd"), made_up)
        stage("join", "odd")
        for family, variant in {"parser": "one", "lm": "2", "joint": "all"}.items():
            stage("analyse", family, "odd", variant)
        stage("report")
    return folder


@pytest.fixture
def changed(finished, tmp_path, monkeypatch):
    """In a copy of the project, keep only the named analyses, change other keys, and report."""
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "copy"))

    def report(*analyses, **keys):
        params = project.read_params() | keys
        for group, corpora in params["analysis"].items():
            kept = {name: each for name, each in corpora.get("odd", {}).items() if name in analyses}
            params["analysis"][group] = {"odd": kept} if kept else {}
        configure(params)
        stage("report")
        return Path("results/report/index.html").read_text(encoding="utf-8")

    return report
