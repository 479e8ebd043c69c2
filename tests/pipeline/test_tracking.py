import pytest

from readlab.pipeline.runs import Run
from readlab.pipeline.tracking import MlflowClient, log_runs


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Log a sweep with these scores by k from a temporary copy, and list the project's runs."""
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/params.yaml").touch()
    monkeypatch.chdir(tmp_path / "copy")
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)

    def log(scores):
        children = {k: Run(f"k={k}", {"k": k}, {}, {"uas": x}) for k, x in scores.items()}
        log_runs("test", [Run("sweep", {}, {}, children=children)], {})
        runs = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}").search_runs(["1"])
        return sorted((run.info.run_name, run.info.status) for run in runs)

    return log


def finished(*names):
    return [(name, "FINISHED") for name in names]


def test_another_result_for_the_same_k_starts_a_sweep_of_its_own(store):
    store({1: 80.0})
    assert store({1: 80.0, 2: 81.0}) == finished("k=1", "k=2", "sweep")
    both = finished("k=1", "k=1", "k=2", "sweep", "sweep")
    assert store({1: 70.0}) == both
    assert store({1: 80.0}) == store({1: 70.0}) == both


def test_a_run_that_was_cut_short_is_replaced(store, monkeypatch):
    store({1: 80.0})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(MlflowClient, "log_artifact", lambda *_: 1 / 0)
        store({1: 80.0, 2: 81.0})
    assert store({1: 80.0, 2: 81.0}) == finished("k=1", "k=2", "sweep")
