"""No result passes for current when its data, code or settings have changed."""

import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import composed, configure
from readlab.pipeline.config.revisions import pin_revisions, pinned_revision
from readlab.pipeline.stages.fingerprints import fingerprints
from tests.pipeline.studies import FORMULA, client_of, run, runs_by_name, small_study, stages_run

LETTERS = """\
from helpers import pattern

def add(words):
    return words.assign(count=words.word.str.count(pattern()))
"""
HELPERS = """\
def pattern():
    return "[" + open("src/letters.txt").read() + "]"
"""
TIMES = "results/joint/all/small/tables/times.csv"


def regression(*more):
    return {"kind": "regression", "measures": ["TRT"], "formula": " + ".join([FORMULA, *more])}


def edit(folder, change):
    path = folder / "conf/config.yaml"
    change(settings := yaml.safe_load(path.read_text()))
    path.write_text(yaml.safe_dump(settings))


@pytest.fixture(scope="module")
def finished(tmp_path_factory, warm):
    folder = small_study(tmp_path_factory.mktemp("own") / "study")
    (folder / "src").mkdir()
    (folder / "src/letters.py").write_text(LETTERS)
    (folder / "src/helpers.py").write_text(HELPERS)
    (folder / "src/other.py").write_text("def add(words, n=1):\n    return words.assign(x=n)\n")
    (folder / "src/scratch.py").write_text("")
    (folder / "src/readers.ipynb").write_text("{}")
    (folder / "src/letters.txt").write_text("aeiou")
    own = {"mine": {"_target_": "letters.add"}, "unused": {"_target_": "other.add"}}
    analysis = {"joint": {"small": {"times": regression("count_mine")}}}
    edit(folder, lambda settings: settings.update(predictor=own, analysis=analysis))
    assert "count_mine" in run(folder, "readlab", "run")
    return folder


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def test_an_edit_of_a_module_that_a_users_function_imports_reruns_just_that_predictor(study):
    (study / "src/helpers.py").write_text("def pattern():\n    return '[rstln]'\n")
    assert "outdated" in run(study, "readlab", "results", succeeds=False)
    ran = stages_run(run(study, "dvc", "repro"))
    assert {name for name in ran if name.startswith("predict")} == {"predict@predictor-mine-small"}
    words = pd.read_csv(study / "results/joint/all/small/words.csv")
    assert words["count_mine"].equals(words["word"].str.count("[rstln]"))


def test_a_run_depends_only_on_what_it_uses_and_carries_only_that_code(study):
    client = client_of(study)
    joint = runs_by_name(client)["joint"]
    shipped = {each.path for each in client.list_artifacts(joint.info.run_id, "recipe/src")}
    needed = ("letters.py", "helpers.py", "letters.txt", "other.py")
    assert shipped == {f"recipe/src/{name}" for name in needed}
    edit(study, lambda settings: settings["predictor"]["unused"].update(n=2))
    (study / "data/notes.txt").write_text("Nothing reads this.")
    run(study, "readlab", "run")
    names = runs_by_name(client_of(study))
    assert [name for name in names if name.startswith(("joint", "predictor mine"))] in (
        ["joint", "predictor mine"],
        ["predictor mine", "joint"],
    )
    assert len([name for name in names if name.startswith("predictor unused")]) == 2


@pytest.mark.parametrize("linked", ["readings.csv", "lab"])
def test_a_link_in_data_is_refused_and_stays_a_link(study, tmp_path, linked):
    (outside := tmp_path / "lab").mkdir()
    shutil.move(study / "data/readings.csv", outside)
    # DVC leaves data/ alone unless something in it has changed.
    (study / "data/notes.txt").write_text("new")
    (link := study / "data" / linked).symlink_to(outside if linked == "lab" else outside / linked)
    for command in ("dvc repro", "readlab results", "readlab check"):
        assert f"data/{linked} is a link" in run(study, *command.split(), succeeds=False)
    assert link.is_symlink()


def test_after_an_experiment_every_command_has_its_settings_and_says_so(study):
    of_conf = (study / TIMES).read_text()
    run(study, "git", "add", ".")
    run(study, "dvc", "exp", "run", "-S", "corpus.small.exclude.times=[200,2000]")
    outputs = [run(study, *c.split()) for c in ("readlab check", "dvc repro", "readlab results")]
    for output in outputs:
        assert "EXPERIMENT's, which differ from conf/ in corpus.small.exclude.times" in output
    assert "below 200" in outputs[0]
    assert stages_run(outputs[1]) == set()
    assert (study / TIMES).read_text() != of_conf

    edit(study, lambda settings: settings.update(name="renamed"))
    assert "This describes conf/" in run(study, "readlab", "check")
    for command in ("dvc repro", "readlab results"):
        assert "does not match conf/" in run(study, *command.split(), succeeds=False)
    assert "those of conf/" in run(study, "readlab", "run")
    assert (study / TIMES).read_text() == of_conf


def test_a_failing_analysis_is_found_by_check_and_withholds_no_other_result(study):
    paired = {"kind": "paired_test", "values": ["TRT"], "factor": "word_index", "by": "sentence_id"}
    analyses = {"bad": paired | {"levels": ["1", "2"]}, "good": regression("word_position")}
    edit(study, lambda settings: settings["analysis"]["joint"].update(small=analyses))
    assert "analysis.joint.small.bad" in run(study, "readlab", "check", succeeds=False)
    output = run(study, "readlab", "run", succeeds=False)
    assert "analysis.joint.small.bad" in output
    assert "small/good/TRT/word_position/t" in output
    logged = [each.data.metrics for each in runs_by_name(client_of(study)).values()]
    assert any("small/good/TRT/word_position/t" in metrics for metrics in logged)
    assert "word_position" in (study / "results/report/index.html").read_text()


def test_export_has_the_rows_and_values_of_load_and_the_predictors(study):
    run(study, "readlab", "export", "-o", "table.csv")
    load = "load data/readings.csv --stimuli data/words.csv -o loaded.csv"
    run(study, "readlab", *load.split())
    table, loaded = (pd.read_csv(study / name) for name in ("table.csv", "loaded.csv"))
    assert table[loaded.columns.drop("TRT")].equals(loaded.drop(columns="TRT"))
    assert table["TRT"].equals(loaded["TRT"].where(loaded["TRT"].between(80, 2000)))
    assert table["count_mine"].equals(table["word"].str.count("[aeiou]"))
    assert "outside" in run(study, "readlab", "export", "-o", "data/words.csv", succeeds=False)


def test_a_downloaded_model_keeps_its_first_commit_until_its_line_is_deleted(tmp_path, monkeypatch):
    latest = {"lab/model": "0" * 39 + "1", "lab/other": "b" * 40}
    monkeypatch.setattr(
        "readlab.predictors.language_model.exact_revision", lambda name, _: latest[name]
    )
    with chdir(small_study(tmp_path / "study", lm={"one": {"model": "lab/model"}})):
        params = yaml.safe_load(composed())
        pin_revisions(params)
        first = fingerprints(params)["lm-one"]
        latest["lab/model"] = "c" * 40
        Path("data/notes.txt").write_text("new")
        params = yaml.safe_load(composed(["+lm.one.unit=nats", "+lm.two.model=lab/other"]))
        pin_revisions(params)
        assert pinned_revision(params, "lm-one") == "0" * 39 + "1"
        assert pinned_revision(params, "lm-two") == "b" * 40
        assert fingerprints(params)["lm-one"] == first

        lines = Path("revisions.yaml").read_text().splitlines()
        Path("revisions.yaml").write_text("\n".join(x for x in lines if "lab/model" not in x))
        pin_revisions(params)
        assert pinned_revision(params, "lm-one") == "c" * 40
        assert fingerprints(params)["lm-one"] != first


@pytest.fixture(scope="module")
def with_parser(tmp_path_factory):
    return small_study(tmp_path_factory.mktemp("parser") / "study", parser=True)


def test_a_feature_file_that_extends_one_outside_conf_is_refused(with_parser, tmp_path):
    with chdir(folder := shutil.copytree(with_parser, tmp_path / "study")):
        Path("shared.yaml").write_text("extends: simple\n")
        Path("conf/features/own.yaml").write_text("extends: ../../shared.yaml\n")
        own = {"features": "conf/features/own.yaml"}
        edit(folder, lambda settings: settings["parser"]["simple"].update(own))
        with pytest.raises(ReadlabError, match=r"shared\.yaml in conf/features"):
            configure()


@pytest.mark.parametrize("command", ["readlab check", "readlab run"])
def test_a_test_split_inside_the_training_split_is_refused(with_parser, tmp_path, command, warm):
    folder = shutil.copytree(with_parser, tmp_path / "study")
    with (folder / "data/train.conllu").open("a") as train:
        train.write((folder / "data/test.conllu").read_text())
    assert "also in the training split" in run(folder, *command.split(), succeeds=False)
    assert not list(folder.glob("results/parser/*/model.zip"))
