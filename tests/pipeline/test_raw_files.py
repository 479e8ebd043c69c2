"""No command that the docs teach loses a raw file that DVC has not recorded yet."""

import shutil
from pathlib import Path

import pytest
import yaml

from tests.pipeline.studies import commit, run, small_study, stages_run, write_corpus

ROOT = Path(__file__).parents[2]
OTHER = "'corpus.small.exclude.times=[200,2000]'"
TEMP = f"dvc exp run --temp --name trial -S {OTHER}"
pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture(scope="module")
def published(tmp_path_factory, warm):
    """Two commits with different data, both on a remote, and one finished experiment."""
    folder = small_study(tmp_path_factory.mktemp("raw") / "study")
    run(folder, "dvc", "remote", "add", "--default", "lab", folder.with_name("remote"))
    for readers in (6, 7):
        write_corpus(folder, readers)
        (folder / "data/notes.txt").write_text("recorded")
        run(folder, "dvc", "repro")
        commit(folder, f"{readers} readers")
        run(folder, "dvc", "push")
    run(folder, "sh", "-c", TEMP)
    return folder


@pytest.fixture
def study(published, tmp_path):
    return shutil.copytree(published, tmp_path / "study")


def add_and_edit(study, text):
    (study / "data/new.txt").write_text(f"added {text}")
    (study / "data/notes.txt").write_text(f"edited {text}")
    return contents(study)


def contents(study):
    return {path.name: path.read_bytes() for path in (study / "data").iterdir()}


@pytest.mark.parametrize(
    "commands",
    [
        ["dvc repro", "readlab run", f"dvc exp run -S {OTHER}", "readlab configure"],
        [TEMP.replace("trial", "b"), f"dvc exp run --queue -S {OTHER}", "dvc exp run --run-all"],
        [f"readlab sweep {OTHER}", "readlab upgrade", "dvc push", "readlab reproduce joint ../a"],
    ],
    ids=["in place", "in copies", "others"],
)
def test_running_leaves_the_raw_files_alone(study, commands):
    for command in commands:
        before = add_and_edit(study, f"before {command}")
        run(study, "sh", "-c", command)
        assert contents(study) == before, command


def test_an_experiment_as_the_very_first_run_keeps_the_raw_files(tmp_path):
    study = small_study(tmp_path / "study")
    before = contents(study)
    run(study, "dvc", "exp", "run", "prepare")
    assert contents(study) == before


@pytest.mark.parametrize("command", ["dvc pull", "dvc checkout", "git checkout HEAD~ && dvc pull"])
def test_dvc_refuses_to_replace_files_that_it_has_not_seen(study, command):
    before = add_and_edit(study, "today")
    assert "unsaved files" in run(study, "sh", "-c", command, succeeds=False)
    assert contents(study) == before


def test_the_taught_ways_to_pull_and_go_back_keep_files_that_only_an_experiment_has_seen(study):
    # The experiment puts them in the cache but not in data.dvc, so a bare pull would delete them.
    before = add_and_edit(study, "today")
    run(study, "sh", "-c", TEMP.replace("trial", "b"))
    run(study, "git", "remote", "add", "origin", study)
    run(study, "git", "fetch")
    run(study, "git", "branch", "--set-upstream-to", "origin/main")
    pull = "dvc add data && git pull && dvc pull"
    back = "dvc add data && git checkout COMMIT && dvc pull"
    assert all(each in (ROOT / "docs/sharing.md").read_text() for each in (pull, back))
    run(study, "sh", "-c", pull)
    assert contents(study) == before
    back = back.replace("COMMIT", "HEAD~")
    assert "commit your changes" in run(study, "sh", "-c", back, succeeds=False)
    assert contents(study) == before

    commit(study, "Today's files")
    run(study, "sh", "-c", back)
    assert "new.txt" not in contents(study)
    run(study, "sh", "-c", back.replace("HEAD~", "main"))
    assert contents(study) == before


def test_apply_takes_an_experiment_from_the_cache_and_names_the_files_that_differ(study):
    output = run(study, "readlab", "apply", "trial")
    params = yaml.safe_load((study / "params.yaml").read_text())
    assert params["corpus"]["small"]["exclude"]["times"] == [200, 2000]
    assert not any(name.startswith(("prepare", "analyse")) for name in stages_run(output))
    assert "DIFFER" not in output
    trial = run(study, "git", "for-each-ref", "--format=%(objectname)", "refs/exps/??/*/*").strip()
    assert run(study, "git", "diff", trial, "--", "headlines") == ""
    assert run(study, "git", "diff", "HEAD", "--", "headlines") != ""
    assert "EXPERIMENT" in run(study, "readlab", "results")

    before = add_and_edit(study, "since")
    (study / "conf/features/own.yaml").write_text("extends: simple\n")
    named = run(study, "readlab", "apply", "trial").partition("DIFFER")[2].splitlines()[1:-1]
    expected = ["conf/features/own.yaml", "data/new.txt", "data/notes.txt"]
    assert [line.strip() for line in named] == expected
    assert contents(study) == before
    assert "Did you mean 'trial'" in run(study, "readlab", "apply", "trail", succeeds=False)


def test_the_docs_teach_no_command_that_resets_the_workspace():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for line in page.read_text().splitlines():
            if any(each in line for each in ("exp apply", "pull --force", "checkout --force")):
                assert "Do not" in line, page
