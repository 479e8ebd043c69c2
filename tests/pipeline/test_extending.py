"""Studies that need no change to readlab: the manual's own examples, and other people's corpora."""

import json
import math
import os
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from readlab.corpus.fetching import fetch
from readlab.pipeline.config.new_project import create_project
from tests.pipeline.studies import client_of, commit, run, runs_by_name, write_corpus

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = pytest.mark.usefixtures("warm")


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL)


def with_settings(folder, text):
    settings = {"defaults": ["base", "_self_"], "name": "study"} | text
    (folder / "conf/config.yaml").write_text(yaml.safe_dump(settings))


def test_the_manuals_norms_ngram_class_and_analysis_reach_the_report_and_mlflow(tmp_path):
    create_project(folder := tmp_path / "study")
    write_corpus(folder, readers=6)
    (folder / "src").mkdir()
    for name, source in zip(("ngram", "letters"), blocks("predictors.md", "python"), strict=True):
        (folder / f"src/{name}.py").write_text(source)
    (folder / "src/lengths.py").write_text(blocks("analyses.md", "python")[0])
    (folder / "data/reference.txt").write_text("The dog saw a fox.\nThe owl saw the dog\n")
    words = pd.read_csv(folder / "data/words.csv")
    cloze = pd.DataFrame({"item": words["sentence_id"], "position": words["word_index"]})
    cloze.assign(cloze=1 / words["length"]).iloc[:0:-1].to_csv(
        folder / "data/cloze.csv", index=False
    )

    predictors = {"vowels": {"_target_": "letters.Letters", "letters": "ae"}}
    for block in blocks("predictors.md", "yaml"):
        predictors |= yaml.safe_load(block)["predictor"]
    (analysis,) = [yaml.safe_load(b) for b in blocks("analyses.md", "yaml") if "_target_" in b]
    times = {"kind": "regression", "measures": ["TFT"]}
    times["predictors"] = ["surprisal_bigram", "cloze_norms", "count_vowels"]
    analysis["analysis"]["joint"]["study"]["times"] = times
    readings = {"file": "readings.csv", "columns": {"TFT": "TRT"}}
    corpus = {"study": {"stimuli": "words.csv", "readings": readings}}
    with_settings(folder, {"corpus": corpus, "predictor": predictors} | analysis)
    assert "valid" in run(folder, "readlab", "check")
    assert "(1 | sentence_id:word_index)" in run(folder, "readlab", "run")

    table = pd.read_csv(folder / "results/joint/all/study/words.csv")
    # Both sentences start with "the", and the text has six forms and the unseen one.
    first = table.query("word == 'the' and word_index == 1")["surprisal_bigram"]
    assert first.unique() == pytest.approx([-math.log2(2.1 / 2.7)])
    assert table["cloze_norms"][1:].tolist() == pytest.approx((1 / words["length"][1:]).tolist())
    assert table["cloze_norms"].isna().sum() == 1
    assert table["count_vowels"].equals(table["word"].str.count("[ae]"))
    page = (folder / "results/report/index.html").read_text()
    for text in ("bigram surprisal", "cloze probability", "number of vowels", "3 letters"):
        assert text in page
    joint = runs_by_name(client_of(folder))["joint"].data
    assert {"study/times/TFT/surprisal_bigram/t", "study/skips/3 letters/skipped"} <= {
        *joint.metrics
    }
    assert joint.params["predictor.bigram.function"] == "ngram.bigram_surprisal"


PUBLIC = """
corpus:
  stories:
    folder: data/natural-stories/naturalstories_RTS
    readings:
      file: processed_wordinfo.tsv
      columns: {text_id: item, word_index: zone, rt: meanItemRT}
    controls: {language: en}
  ucl:
    folder: data/ucl
    readings:
      file: all_measures.csv
      columns: {sentence_id: sent_id, text: sentence, word_index: context_length, item: null}
  grodner:
    folder: data/factorial/data
    readings:
      file: df_gg05e1_full.rda
      columns: {word_index: word_position, rt: rawRT, accuracy: qcorrect}
analysis:
  joint:
    stories:
      length: {kind: regression, measures: [rt], predictors: [word_length], spillover: 1}
    ucl:
      gain: {kind: ranking, measures: [N400, RTfirstpass], predictors: [s_GPT2, psg]}
    grodner:
      answers:
        kind: regression
        measures: [accuracy]
        family: binomial
        formula: accuracy ~ condition + (1 | reader) + (1 | item)
        calibrate: false
"""


def test_word_means_and_an_experiment_without_words_run_from_their_raw_files(tmp_path):
    if not os.environ.get("READLAB_MIRROR"):
        pytest.skip("needs READLAB_MIRROR")
    create_project(folder := tmp_path / "study")
    names = ["natural-stories", "ucl", "factorial"]
    fetch(folder / "data", Path(os.environ["READLAB_MIRROR"]), names)
    with_settings(folder, yaml.safe_load(PUBLIC))
    run(folder, "readlab", "run")

    def table(corpus, name):
        return pd.read_csv(folder / f"results/joint/all/{corpus}/{name}.csv")

    assert len(table("stories", "words")) == 10_256
    assert table("stories", "tables/length").set_index("term")["estimate"]["word_length"] > 0
    assert len(table("ucl", "tables/gain")) == 4
    # 42 readers answered 16 questions each. Counted once per word, the answers gave z = 3.80.
    answers = table("grodner", "tables/answers").iloc[1]
    assert (answers["n"], abs(answers["statistic"])) == (672, pytest.approx(1.41, abs=0.01))


def test_a_study_gets_its_parser_from_a_treebanks_name_alone(tmp_path):
    create_project(folder := tmp_path / "study")
    write_corpus(folder, readers=6)
    (makers := tmp_path / "mirror/UD_Toy-Bank").mkdir(parents=True)
    for split in ("train", "test"):
        (folder / f"data/{split}.conllu").rename(makers / f"xx_toy-ud-{split}.conllu")
    (makers / "README.md").write_text("License: CC BY 4.0\nContributors: The toy grammar\n")
    run(makers, "git", "init")
    commit(makers, "Release")
    run(makers, "git", "tag", "r2.16")
    corpus = {"study": {"stimuli": "words.csv", "readings": "readings.csv"}}
    with_settings(folder, {"corpus": corpus, "parser": {"toy": {"treebank": "UD_Toy-Bank"}}})
    assert "readlab fetch UD_Toy-Bank" in run(folder, "readlab", "check", succeeds=False)
    assert "perplexity" in run(folder, "readlab", "run", READLAB_MIRROR=str(makers.parent))

    words = pd.read_parquet(folder / "results/parser/toy/study/predictors.parquet")
    parts = words["syntactic_surprisal"] + words["lexical_surprisal"]
    assert words["surprisal"].tolist() == pytest.approx(parts.tolist())
    # The makers' training split has 60 sentences, and their test split 10 more.
    (counts,) = json.loads((folder / "metrics/parser/toy/withheld.json").read_text()).values()
    assert counts["any k"]["kept"] + counts["any k"]["withheld"] == 60
    page = (folder / "results/report/index.html").read_text()
    assert "UD_Toy-Bank, release 2.16" in page
    assert "CC BY 4.0" in page
