"""`readlab init` and `readlab check`, on a study of a user's own."""

import shutil
from pathlib import Path

import pytest

from readlab.pipeline.config.new_project import create_project

ROOT = Path(__file__).parents[2]
CONFIG = """
defaults: [base, _self_]
name: study
corpus:
  study:
    stimuli: stimuli.txt
    readings: readings.csv
    exclude: {times: [80, 2000]}
analysis:
  joint:
    study:
      times:
        kind: regression
        rows: [reader != b]
        measures: [rt]
        formula: log(rt) ~ word_length_prev1 + (1 | reader)
"""
READINGS = "reader,sentence_id,word_index,word,rt\na,1,1,NA,50\na,1,2,sat,300\nb,1,2,sat,310\n"


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    """A project that was made around the user's data."""
    folder = tmp_path_factory.mktemp("new") / "my étude: #1"
    (folder / "data").mkdir(parents=True)
    (folder / "data/stimuli.txt").write_text("NA sat\n")
    create_project(folder)
    return folder


@pytest.fixture
def study(new, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(new, tmp_path / "study"))
    Path("conf/config.yaml").write_text(CONFIG)
    Path("data/readings.csv").write_text(READINGS)


def test_a_project_has_the_repositorys_pipeline_and_keeps_the_users_data(new):
    assert (new / "dvc.yaml").read_bytes() == (ROOT / "dvc.yaml").read_bytes()
    assert not (new / "dvc.yaml").is_symlink()
    assert (new / "data/stimuli.txt").read_text() == "NA sat\n"
    assert not list(new.glob(".partial-*"))


@pytest.mark.parametrize("name", ["dvc.yaml", "conf", ".gitignore", "params.yaml", "results"])
def test_init_overwrites_nothing(command, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert f"{name} exists" in command("init", tmp_path)[0]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_check_refuses_a_trial_variable_that_would_replace_a_control(command, study):
    rows = READINGS.replace("\n", ",5\n").replace("rt,5", "rt,Word_Length")
    Path("data/readings.csv").write_text(rows)
    assert "'Word_Length' is the same throughout" in command("check")[0]


def test_check_on_a_new_project_names_the_missing_file(command, new, monkeypatch):
    monkeypatch.chdir(new)
    assert "stimuli.csv" in command("check")[0]


def test_check_counts_what_is_read_and_excluded_and_writes_nothing(command, study):
    message, output = command("check")
    assert message is None
    assert "1 sentences, 2 words, 2 readers, 3 readings" in output
    assert "80" in output
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("file", "old", "new_text", "message"),
    [
        ("conf/config.yaml", "exclude", "exlude", "Did you mean 'exclude'"),
        ("conf/config.yaml", "measures", "measure", "Did you mean 'measures'"),
        ("conf/config.yaml", "word_length", "word_lenght", "times: There is no column 'word_lengh"),
        ("conf/config.yaml", "word_length", "lm_surprisal_gpt2", "no column 'lm_surprisal_gpt2"),
        ("conf/config.yaml", "rows: [reader != b]", "contrasts: {raeder: sum}", "mean 'reader'"),
        ("conf/config.yaml", "!= b", "!= c", "no reader 'c'"),
        ("conf/config.yaml", "analysis:", "lm:\nanalysis:", "`lm:` has nothing under it"),
        (
            "conf/config.yaml",
            "analysis:",
            "parser: {p: {features: paper, labelled: false, from_text: true}}\nanalysis:",
            "needs a `treebank`",
        ),
        ("data/readings.csv", "b,1,2", "a,1,2", "readings.csv, line 4"),
        ("data/readings.csv", "sat,310", "set,310", "readings.csv, line 4"),
        ("data/readings.csv", "300", "-300", "readings.csv, line 3"),
    ],
)
def test_check_names_a_fault(command, study, file, old, new_text, message):
    Path(file).write_text(Path(file).read_text().replace(old, new_text))
    assert message in command("check")[0]
