"""Two clones, with a DVC remote and an MLflow server between them."""

import re
import shutil
import sys

import pytest

from readlab.pipeline.project import created
from readlab.pipeline.sweep.recipes import foreign_code
from readlab.pipeline.tracking.store import MlflowClient
from tests.pipeline.studies import (
    BIN,
    FORMULA,
    T,
    client_of,
    commit,
    free_port,
    results,
    run,
    runs_by_name,
    serving,
    small_study,
    stages_run,
    write_corpus,
)

SECRET = "hunter2-not-for-others"
TABLE = "results/joint/all/small/tables/times.csv"
LETTERS = """
import os, pathlib
pathlib.Path(os.environ["RAN"]).touch()
def add(words):
    return words.assign(vowels=words.word.str.count("[aeiou]"))
"""
pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, warm):
    folder = small_study(tmp_path_factory.mktemp("sharing") / "study")
    run(folder, "dvc", "repro")
    commit(folder, "Six readers")
    return folder


@pytest.fixture
def first(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "first")


def clone(source):
    run(source.parent, "git", "clone", source, "second")
    return source.parent / "second"


def digests(client):
    return sorted(each.data.tags["result_digest"] for each in runs_by_name(client).values())


def test_a_clone_pulls_a_new_data_version_and_goes_back_to_the_old_one(first, tmp_path):
    run(first, "dvc", "remote", "add", "--default", "lab", tmp_path / "remote")
    commit(first, "Add the remote")
    run(first, "dvc", "push")
    old = results(first)
    # Left by a parser that the study once had. It is not pushed.
    (first / "results/parser/gone").mkdir()
    (first / "results/parser/gone/notes.txt").write_text("mine")
    write_corpus(first, readers=8)
    run(first, "dvc", "repro")
    commit(first, "Eight readers")
    run(first, "dvc", "push")
    assert (first / "results/unused/results/parser/gone/notes.txt").read_text() == "mine"

    second = clone(first)
    run(second, "dvc", "pull")
    assert stages_run(run(second, "dvc", "repro")) == set()
    assert run(second, "git", "status", "--porcelain") == ""
    assert results(second) == results(first)
    assert results(second)[TABLE] != old[TABLE]

    run(second, "git", "checkout", "HEAD~")
    run(second, "dvc", "pull")
    assert stages_run(run(second, "dvc", "repro")) == set()
    assert results(second) == old
    assert digests(client_of(second)) == digests(client_of(first))
    assert "DIFFERENT DATA VERSIONS" in run(second, "readlab", "compare")


def test_a_run_is_reproduced_from_settings_and_data_that_were_never_committed(first, tmp_path):
    write_corpus(first, readers=7)
    run(first, "dvc", "exp", "run", "-S", "corpus.small.exclude.times=[200,2000]")
    table = (first / TABLE).read_bytes()
    (name,) = [name for name in runs_by_name(client_of(first)) if name.startswith("joint, ")]
    assert re.fullmatch(r"joint, data=\w{7}, exclude={times: \[200, 2000\]}", name)
    (first / "conf/config.yaml").write_text("work in progress")
    write_corpus(first, readers=3)
    before = run(first, "git", "diff"), (first / "data/readings.csv").read_bytes()

    again = tmp_path / "Étude 2, 50% #1?"
    output = run(first, "readlab", "reproduce", name, again)
    assert "analyse@joint-all-small" in stages_run(output)
    assert "are the same as" in output
    assert (again / TABLE).read_bytes() == table
    assert (run(first, "git", "diff"), (first / "data/readings.csv").read_bytes()) == before
    assert "nothing is overwritten" in run(first, "readlab", "reproduce", name, ".", succeeds=False)

    assert "without {" in run(first, "readlab", "reproduce", name, "../{a}", succeeds=False)

    client = client_of(first)
    logged = runs_by_name(client)[name]
    client.set_tag(logged.info.run_id, "result_digest", "another")
    client.log_dict(logged.info.run_id, {T: 1.5}, "figures.json")
    output = run(first, "readlab", "reproduce", name, tmp_path / "other", succeeds=False)
    assert f"{T} was 1.5, and is {logged.data.metrics[T]}" in output.partition("DIFFER")[2]
    shutil.rmtree(first / ".dvc/cache")
    assert "dvc push" in run(first, "readlab", "reproduce", name, tmp_path / "no", succeeds=False)
    assert not (tmp_path / "no").exists()


def test_the_code_of_a_run_is_named_and_runs_only_when_it_is_trusted(first, tmp_path):
    (first / "src").mkdir()
    (first / "src/letters.py").write_text(LETTERS)
    formula = f"analysis.joint.small.times.formula='{FORMULA} + vowels_mine'"
    ran = {"RAN": str(tmp_path / "ran")}
    run(first, "readlab", "sweep", "+predictor.mine._target_=letters.add", formula, **ran)
    (name,) = [name for name in runs_by_name(client_of(first)) if name.startswith("joint, ")]
    shutil.rmtree(first / "src")
    (tmp_path / "ran").unlink()

    command = ["readlab", "reproduce", name, tmp_path / "again"]
    output = run(first, *command, succeeds=False, **ran)
    assert "src/letters.py" in output
    assert "--trust-code" in output
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "again").exists()
    assert "are the same as" in run(first, *command, "--trust-code", **ran)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("dvc.yaml", "stages: {summarise: {cmd: echo mine}}"),
        ("conf/features/dvc.yaml", "stages: {}"),
        ("data.dvc", "{outs: [], cmd: echo mine}"),
        (".git/config", ""),
    ],
)
def test_a_recipe_with_stages_or_files_of_its_own_counts_as_code(finished, tmp_path, file, text):
    for name in ("dvc.yaml", "data.dvc", "params.yaml"):
        shutil.copyfile(finished / name, tmp_path / name)
    assert foreign_code(tmp_path, {}) == []
    assert foreign_code(tmp_path, {"a": [{"_target_": "m.f"}]}) == ["_target_: m.f"]
    created(tmp_path / file).write_text(text)
    (named,) = foreign_code(tmp_path, {})
    assert named.startswith(file)


def test_temporary_and_queued_experiments_reach_a_new_store_once_each(first):
    (first / "mlflow.db").unlink()
    for shortest in (200, 170):
        run(
            first,
            "dvc",
            "exp",
            "run",
            "--queue",
            "-S",
            f"corpus.small.exclude.times=[{shortest},2000]",
        )
    run(first, "dvc", "exp", "run", "--run-all", "--jobs", "2")
    output = run(
        first, "dvc", "exp", "run", "--temp", "-S", "corpus.small.exclude.times=[200,2000]"
    )
    assert "is cached" in output
    runs = runs_by_name(client_of(first))
    joint = [each.data for name, each in runs.items() if name.startswith("joint")]
    assert len(runs) == 2 * len(joint) == 4
    shown = run(first, "dvc", "exp", "show", "--csv", "--precision", "6")
    for each in joint:
        (row,) = [line for line in shown.splitlines() if each.tags["dvc_experiment"] in line]
        assert str(each.metrics[T]) in row.split(",")


def test_a_team_shares_s3_and_a_server_that_may_be_down_and_no_credential_leaks(first, tmp_path):
    boto3 = pytest.importorskip("boto3")
    pytest.importorskip("dvc_s3")
    s3_port, port = free_port(), free_port()
    team = {"MLFLOW_TRACKING_URI": f"http://me:{SECRET}@127.0.0.1:{port}"}
    team |= {"MLFLOW_TRACKING_TOKEN": SECRET}
    run(first, "git", "remote", "add", "origin", f"https://me:{SECRET}@example.invalid/study")

    def log_in(folder):
        for key in ("access_key_id", "secret_access_key"):
            run(folder, "dvc", "remote", "modify", "--local", "lab", key, SECRET)

    write_corpus(first, readers=8)
    output = run(first, "dvc", "repro", succeeds=False, **team)
    assert "The results are kept" in output
    assert "Traceback" not in output

    (tmp_path / "s3").mkdir()
    (tmp_path / "server").mkdir()
    # An existing store spares the server its making.
    shutil.copyfile(first / "mlflow.db", tmp_path / "server/mlflow.db")
    client_of(tmp_path / "server").rename_experiment("1", "unrelated")
    s3 = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", s3_port]
    mlflow = [BIN / "mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    with (
        serving(tmp_path / "s3", s3_port, *s3) as endpoint,
        serving(
            tmp_path / "server", port, *mlflow, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"
        ) as uri,
    ):
        keys = {"aws_access_key_id": SECRET, "aws_secret_access_key": SECRET}
        boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="lab")
        again = run(first, "dvc", "repro", **team)
        assert stages_run(again) == set()
        assert "logged 2 runs" in again
        run(first, "dvc", "remote", "add", "--default", "lab", "s3://lab/study")
        run(first, "dvc", "remote", "modify", "lab", "endpointurl", endpoint)
        log_in(first)
        commit(first, "Eight readers")
        output += again + run(first, "dvc", "push")

        second = clone(first)
        log_in(second)
        client = MlflowClient(uri)
        client.delete_experiment("1")
        output += run(second, "readlab", "reproduce", "joint", tmp_path / "again", **team)
        output += run(second, "dvc", "pull") + (theirs := run(second, "dvc", "repro", **team))
        assert stages_run(theirs) == set()
        assert "logged 0 runs" in theirs
        assert runs_by_name(client).keys() == {"joint", "report"}
    assert results(second) == results(first)
    assert SECRET not in output + run(first, "git", "log", "--all", "--patch")
    kept = [path for top in ("server", "again") for path in (tmp_path / top).rglob("*")]
    assert any(path.name == "index.html" for path in kept)
    assert [p for p in kept if p.is_file() and SECRET.encode() in p.read_bytes()] == []
