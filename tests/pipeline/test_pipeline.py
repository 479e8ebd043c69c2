"""The demo project, run by the real DVC and logged to a real MLflow store."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path

import pandas as pd
import pytest
import yaml

from readlab.pipeline.demo import create_project, recovered_effects
from readlab.pipeline.summary import summary
from readlab.pipeline.tracking import MlflowClient

ROOT = Path(__file__).parents[2]
PARSERS = ("paper", "simple")


def run(*command, succeeds=True):
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def stages_run(output):
    prefix = "Running stage '"
    return {line.split("'")[1] for line in output.splitlines() if line.startswith(prefix)}


def logged():
    client = MlflowClient(f"sqlite:///{Path('mlflow.db').resolve()}")
    experiment = client.get_experiment_by_name("demo on simulated data")
    return client, client.search_runs([experiment.experiment_id])


@contextmanager
def edited(path, edit):
    before = Path(path).read_text()
    Path(path).write_text(edit(before))
    yield
    Path(path).write_text(before)


@pytest.fixture(scope="module", autouse=True)
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "my project"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        create_project(ROOT, folder)
        with chdir(folder):
            # A copy, so that tests can edit the code that DVC watches.
            Path("src").unlink()
            shutil.copytree(ROOT / "src", "src", ignore=shutil.ignore_patterns("__pycache__"))
            run("dvc", "repro")
            run("git", "config", "user.name", "test")
            run("git", "config", "user.email", "test@example.invalid")
            run("git", "add", ".")
            run("git", "commit", "-m", "Results")
            yield


def test_the_simulated_effects_are_recovered():
    effects = recovered_effects()
    assert len(effects) == 4
    assert ((effects["estimate"] - effects["simulated"]).abs() < 3 * effects["se"]).all()
    assert (effects["se"] < 0.01).all()


def test_every_output_says_that_it_is_simulated():
    outputs = [*Path("metrics").rglob("*.json"), *Path("results").rglob("*.csv")]
    assert len(outputs) > 10
    assert [path for path in outputs if "simulated" not in path.read_text()] == []
    assert all("simulated" in found.info.run_name for found in logged()[1])
    assert summary().count("(simulated)") == 4


def test_each_k_and_each_model_is_a_run_with_its_figures_and_provenance(tmp_path):
    client, runs = logged()
    by_name = {found.info.run_name.removesuffix(" (simulated)"): found for found in runs}
    widths = {f"parser {parser}{k}" for parser in PARSERS for k in ("", ", k=1", ", k=3", ", k=10")}
    assert sorted(by_name) == sorted({"lm toy", "contrast of language models", *widths})
    child, parent = by_name["parser paper, k=3"], by_name["parser paper"]
    assert (child.data.params["k"], child.data.params["features"]) == ("3", "paper")
    assert child.data.params["analysis.simulated.effects.formula"].startswith("log(TRT) ~ length")
    assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
    assert (
        child.data.tags["git_commit"] == run("git", "rev-list", "--max-parents=0", "HEAD").strip()
    )
    assert child.data.tags["data_version"] in Path("data.dvc").read_text()

    path = client.download_artifacts(child.info.run_id, "simulated/effects.csv", str(tmp_path))
    table = pd.read_csv(path).set_index("term")
    assert set(table["k"]) == {3}
    t = child.data.metrics["simulated/effects/TRT/surprisal/t"]
    assert t == pytest.approx(table["statistic"]["surprisal"], rel=1e-5)
    assert [m.step for m in client.get_metric_history(parent.info.run_id, "by_k/uas")] == [1, 3, 10]
    assert 0 < by_name["lm toy"].data.metrics["simulated/importance/word_length/spearman"] < 1
    assert list(Path("mlruns").rglob("effects.csv"))


def test_a_second_run_recomputes_nothing_and_logs_nothing():
    before = len(logged()[1])
    assert stages_run(run("dvc", "repro")) == {"track"}
    assert len(logged()[1]) == before
    assert run("git", "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/readlab/lm/saliency.py", {"score"}),
        ("src/readlab/stats/fitting.py", {"fit", "correlate", "contrast"}),
        ("src/readlab/parser/predictors/retrieval.py", {"parse"}),
        ("src/readlab/parser/training/feature_sets/paper.yaml", {"train"}),
        ("src/readlab/cli/parser.py", set()),
        ("data/simulated/treebank/test.conllu", {"data.dvc", "evaluate", "pin"}),
    ],
)
def test_an_edit_outdates_just_the_stages_that_read_it(path, expected):
    with edited(path, lambda text: text + "\n# An edit.\n"):
        outdated = json.loads(run("dvc", "status", "--json"))
    assert {stage.partition("@")[0] for stage in outdated} == {*expected, "track"}


def test_an_edit_of_conf_is_never_silently_ignored():
    with edited("conf/config.yaml", lambda text: text.replace("unit: bits", "unit: nats")):
        assert "readlab configure" in run("dvc", "repro", succeeds=False)
    run("dvc", "repro", "compose")


def test_a_mistyped_value_stops_the_run_before_any_work():
    with edited("params.yaml", lambda text: text.replace("kind: regression", "kind: regresion")):
        assert "Run `dvc repro`" in run("readlab", "results", succeeds=False)
        output = run("dvc", "repro", succeeds=False)
    assert "analysis.parser.simulated.effects" in output
    assert stages_run(output) == {"check"}
    run("dvc", "checkout")


def test_an_experiment_with_another_k_retrains_nothing_and_logs_only_what_is_new():
    before = {found.info.run_id for found in logged()[1]}
    output = run("dvc", "exp", "run", "-S", "beam.k=[3,7]", "-S", "parser=[simple]")
    assert stages_run(output) == {
        *("check", "evaluate@simple", "parse@simulated-simple", "fit@simulated-simple", "track")
    }
    new = [found.info.run_name for found in logged()[1] if found.info.run_id not in before]
    assert new == ["parser simple, k=7 (simulated)"]
    assert list(yaml.safe_load(Path("params.yaml").read_bytes())["parser"]) == ["simple"]
    # The workspace that the experiment leaves still reproduces.
    assert stages_run(run("dvc", "repro")) == {"track"}
