"""Logging to a real store, with made-up results."""

import math
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from mlflow.tracking._tracking_service.utils import _artifact_repos_cache

from readlab.errors import ReadlabError
from readlab.pipeline.tracking import comparison, logger, lookup
from readlab.pipeline.tracking.runs import Run
from readlab.pipeline.tracking.store import DIGEST, PARENT, MlflowClient, opened
from tests.pipeline.studies import client_of, free_port, listed, runs_by_name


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


def sweep(scores, data="aaaaaaaa", figures=None, faults=None, **params):
    tags = {"family": "parser", "variant": "p", "data_version": data, "simulated": "false"}
    params, corpora = {"unit": "bits"} | params, {"c": (data, {"readings": 1})}

    def run(params, figures, **more):
        return Run("p", params, tags, figures, corpora=corpora, headlines=figures, **more)

    children = {k: run(params | {"k": str(k)}, {"uas": x}) for k, x in scores.items()}
    tables = {"c/t.csv": "word\n007\n"}
    return run(params, figures or {}, tables=tables, children=children, **faults or {})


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
    assert {(x.step, x.value) for x in curve if not math.isnan(x.value)} == {(1, 80.0), (2, 81.0)}


@pytest.mark.parametrize("batches", [[[1, 10, 25]], [[10], [1, 25]], [[25, 10], [10, 1]]])
def test_a_parent_lists_no_value_of_a_width_without_naming_it(root, batches):
    scores = {1: 80.0, 10: 85.0, 25: 83.0}
    for widths in (batches[0], batches[0] + batches[-1]):
        log(root, {k: scores[k] for k in widths}, figures={"withheld": 7})
        runs = runs_by_name(client := client_of(root))
        assert listed(runs["p"]) == {"withheld": 7, "uas at k 10": 85.0}
    assert {k: listed(runs[f"p, k={k}"])["uas"] for k in scores} == scores
    points = client.get_metric_history(runs["p"].info.run_id, "uas")
    line = [(x.step, x.value) for x in sorted(points, key=lambda x: (x.step, x.timestamp))]
    # A chart joins neighbouring points, unless one is a NaN.
    assert {((1, 80.0), (10, 85.0)), ((10, 85.0), (25, 83.0))} <= set(pairwise(line))
    (column,) = comparison.read_columns([], None, [25], [], every_k=False)
    assert column.figures == {"uas": 83.0, "withheld": 7}


@pytest.mark.parametrize("curve", ["uas", "by_k/uas"])
def test_parents_of_earlier_releases_stop_listing_their_largest_width(root, curve):
    client = client_of(root)
    experiment = client.create_experiment("test", (root / "mlruns").as_uri())
    parent = client.create_run(experiment, tags={DIGEST: "0"}, run_name="old").info.run_id
    for k, score in {10: 85.0, 25: 83.0}.items():
        tags = {DIGEST: str(k), PARENT: parent, "k": str(k)}
        child = client.create_run(experiment, tags=tags, run_name=f"old {k}").info.run_id
        client.log_metric(child, "uas", score)
        client.log_metric(parent, curve, score, step=k)
        client.set_terminated(child)
    client.set_terminated(parent)
    log(root, {})
    assert listed(client.get_run(parent)) == {"uas at k 10": 85.0}
    assert {85.0, 83.0} < {point.value for point in client.get_metric_history(parent, curve)}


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


@pytest.mark.parametrize(
    "name", ["why's it slow? v2", "a%41 %25 #1", "Étude; 'a', \"b\" {c} [d]&e=f"]
)
def test_the_store_and_its_artifacts_stay_in_a_folder_of_any_name(root, tmp_path, name):
    folder = tmp_path / "alone" / name
    folder.mkdir(parents=True)
    if "?" not in name:
        # Making a store is slow, so it is done for one name only.
        shutil.copyfile(root / "mlflow.db", folder / "mlflow.db")
    log(folder, {})
    assert list(folder.parent.iterdir()) == [folder]
    assert len(list(folder.glob("mlruns/*/artifacts/c/t.csv"))) == 1
    client = client_of(folder)
    assert lookup.all_figures(client, runs_by_name(client)["p"]) == {}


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
    faults = {"not_converged": ["c/times/rt"], "marks": {"c/b/x/t": ["lost a term", "singular"]}}
    log(root, {3: 70.0, 9: 71.0}, data="bbbbbbbb", faults=faults)
    _, output = command("compare")
    assert "DIFFERENT DATA VERSIONS" in output
    assert "c/times/rt" in output.partition("NOT CONVERGED")[2]
    assert output.count(": c/b/x/t") == 2
    assert "LOST A TERM" in output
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
