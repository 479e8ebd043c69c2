"""Logging to a real store, with made-up results."""

import shutil
from pathlib import Path

import pytest
from mlflow.tracking._tracking_service.utils import _artifact_repos_cache

from readlab.errors import ReadlabError
from readlab.pipeline.tracking import comparison, logger
from readlab.pipeline.tracking.runs import Run
from readlab.pipeline.tracking.store import DIGEST, MlflowClient, opened
from tests.pipeline.studies import client_of, free_port, runs_by_name


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        with opened(folder, "", create=True):
            return folder


@pytest.fixture
def root(empty, tmp_path, monkeypatch):
    (tmp_path / "copy").mkdir()
    monkeypatch.chdir(tmp_path / "copy")
    Path("params.yaml").write_text("name: test")
    monkeypatch.setattr(logger, "recipe", list)
    monkeypatch.setattr(logger, "code_version", lambda: "test")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv("DVC_ROOT", str(tmp_path / "project"))
    return shutil.copytree(empty, tmp_path / "project")


def sweep(scores, data="aaaaaaaa", figures=None, **params):
    tags = {"family": "parser", "variant": "p", "data_version": data, "simulated": "false"}
    params = {"unit": "bits"} | params
    children = {k: Run("p", params | {"k": str(k)}, tags, {"uas": x}) for k, x in scores.items()}
    return Run("p", params, tags, figures or {}, {"c/t.csv": "word\n007\n"}, children=children)


def log(root, *arguments, **keywords):
    logger.log_runs(root, "test", [sweep(*arguments, **keywords)], {})
    return set(runs_by_name(client_of(root)))


def test_another_result_for_the_same_k_starts_a_sweep_of_its_own(root):
    log(root, {1: 80.0})
    assert log(root, {1: 80.0, 2: 81.0}) == {"p", "p, k=1", "p, k=2"}
    both = {"p", "p, k=1", "p, k=2", "p, version 2", "p, version 2, k=1"}
    assert log(root, {1: 70.0}) == both
    assert log(root, {1: 80.0}) == log(root, {1: 70.0}) == both


def test_a_name_says_what_differs_from_the_first_run(root):
    log(root, {})
    log(root, {}, unit="nats")
    log(root, {}, data="bbbbbbbb")
    names = log(root, {}, **{"analysis.c.times.formula": "y ~ x"})
    assert names == {"p", "p, unit=nats", "p, data=bbbbbbb", "p, times.formula=y ~ x"}


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("earlier", [{}, {1: 80.0}])
def test_a_run_that_was_cut_short_never_looks_finished_and_is_replaced(
    root, monkeypatch, earlier, killed
):
    if earlier:
        log(root, earlier)
    terminate = MlflowClient.set_terminated

    def fail_at_the_second_width(client, run_id, status=None):
        if (status and killed) or (not status and client.get_run(run_id).data.tags.get("k") == "2"):
            raise ZeroDivisionError
        terminate(client, run_id, status)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(MlflowClient, "set_terminated", fail_at_the_second_width)
        log(root, {1: 80.0, 2: 81.0})
    client = client_of(root)
    finished = client.search_runs(["1"], "attributes.status = 'FINISHED'")
    assert {each.info.run_name for each in finished} == {"p, k=1", *["p"] * bool(earlier)}
    assert log(root, {1: 80.0, 2: 81.0}) == {"p", "p, k=1", "p, k=2"}
    curve = client.get_metric_history(runs_by_name(client)["p"].info.run_id, "uas")
    assert sorted((point.step, point.value) for point in curve) == [(1, 80.0), (2, 81.0)]


def test_what_two_people_logged_at_once_is_kept_once(root, monkeypatch):
    log(root, {1: 80.0})
    with monkeypatch.context() as patch:
        patch.setattr(logger._Experiment, "_deduplicate", lambda *_: [])
        assert len(log(root, {1: 80.0})) == 4
    assert log(root, {1: 80.0}) == {"p", "p, k=1"}


@pytest.mark.parametrize("lost", [None, "mlruns", "mlflow.db"])
def test_a_moved_or_partly_deleted_store_has_each_result_once_with_its_artifacts(
    root, tmp_path, lost
):
    log(root, {1: 80.0})
    moved = root.rename(tmp_path / "moved 100% away")
    # A later command is a new process.
    _artifact_repos_cache.clear()
    if lost:
        (moved / lost).rename(tmp_path / "trash")
    assert log(moved, {1: 80.0}) == {"p", "p, k=1"}
    assert not root.exists()
    client = client_of(moved)
    path = client.download_artifacts(
        runs_by_name(client)["p"].info.run_id, "c/t.csv", str(tmp_path)
    )
    assert Path(path).read_text() == "word\n007\n"


def test_runs_of_the_last_release_and_of_the_user_are_left_alone(root):
    client = client_of(root)
    experiment = client.create_experiment("test", (root / "mlruns").as_uri())
    old = client.create_run(experiment, tags={DIGEST: "0", "data_version": "a"}, run_name="p").info
    client.log_metric(old.run_id, "c/times/x/t", 2.5)
    client.set_terminated(old.run_id)
    client.create_run(experiment, run_name="mine")
    logger.log_runs(root, "test", [sweep({})], {})
    found = {each.info.run_name: each.info.status for each in client.search_runs([experiment])}
    assert found == {"p": "FINISHED", "p, version 2": "FINISHED", "mine": "RUNNING"}
    first, _ = comparison.read_columns([], None, [], [], every_k=False)
    assert first.figures == {"c/times/x/t": 2.5}


def test_compare_points_out_other_data_and_fits_that_failed(root, command):
    log(root, {3: 80.0, 9: 81.0})
    assert "DIFFERENT" not in command("compare")[1]
    log(root, {3: 70.0, 9: 71.0}, data="bbbbbbbb", figures={"c/times/rt/converged": 0})
    _, output = command("compare")
    assert "DIFFERENT DATA VERSIONS" in output
    assert "c/times/rt" in output.partition("NOT CONVERGED")[2]
    assert ["uas", "81", "71"] in [line.split() for line in output.splitlines()]
    assert "no finished run at that k" in command("compare", "-k", 4)[0]


def test_a_server_that_is_down_is_named_without_its_password(root, monkeypatch, caplog):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@127.0.0.1:{free_port()}")
    with pytest.raises(ReadlabError, match=r"results are kept.*is down") as error:
        log(root, {})
    assert "hunter2" not in str(error.value) + caplog.text


def test_a_width_is_not_logged_again_below_the_parent_of_other_results(root):
    log(root, {1: 80.0})
    names = log(root, {1: 70.0, 2: 71.0})
    assert log(root, {2: 71.0}) == names
    assert log(root, {3: 72.0}) - names == {"p, version 2, k=3"}


def test_a_deleted_parent_comes_back_with_each_child_once(root):
    log(root, {1: 80.0})
    client = client_of(root)
    client.delete_run(runs_by_name(client)["p"].info.run_id)
    assert log(root, {1: 80.0}) == {"p", "p, k=1"}


def test_a_version_takes_the_first_number_that_is_free(root):
    for score in (1.0, 2.0, 3.0):
        log(root, {}, figures={"r": score})
    client = client_of(root)
    client.delete_run(runs_by_name(client)["p, version 2"].info.run_id)
    assert log(root, {}, figures={"r": 4.0}) == {"p", "p, version 2", "p, version 3"}
