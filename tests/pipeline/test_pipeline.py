"""The sample project, run by the real DVC and logged to a real MLflow store."""

import io
import json
import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
import yaml

from readlab.pipeline.config.new_project import create_project
from readlab.sample.recovery import recovered_effects
from tests.pipeline.studies import client_of, commit, run, runs_by_name, stages_run

SURPRISAL = "simulated/effects/TRT/surprisal/t"


@contextmanager
def edited(path, old, new):
    before = path.read_text()
    assert old in before
    path.write_text(before.replace(old, new))
    yield
    path.write_text(before)


@pytest.fixture(scope="module")
def demo(tmp_path_factory, warm):
    folder = tmp_path_factory.mktemp("demo") / "my project"
    create_project(folder, sample=True)
    run(folder, "dvc", "repro")
    commit(folder, "Results")
    return folder


@pytest.fixture
def effects(demo):
    return demo / "results/parser/paper/simulated/tables/effects.csv"


def test_the_simulated_effects_are_recovered(effects):
    table = recovered_effects(effects)
    assert len(table) == 4
    assert ((table["estimate"] - table["simulated"]).abs() < 3 * table["se"]).all()
    assert (table["se"] < 0.01).all()


def test_every_output_says_that_it_is_simulated(demo):
    patterns = ["metrics/**/*.json", "headlines/figures/**/*.json", "results/[!r]*/**/*.csv"]
    outputs = [path for pattern in patterns for path in demo.glob(pattern)]
    assert len(outputs) > 30
    assert [path for path in outputs if "simulated" not in path.read_text()] == []
    assert all(
        "(simulated)" in each.info.run_name for each in runs_by_name(client_of(demo)).values()
    )
    assert run(demo, "readlab", "results").count("(simulated)") == 4


def test_a_sweep_is_a_parent_that_draws_its_childrens_metrics_against_k(demo, effects):
    client = client_of(demo)
    runs = runs_by_name(client)
    widths = {
        f"parser {p}{k}" for p in ("paper", "simple") for k in ("", ", k=1", ", k=3", ", k=10")
    }
    assert runs.keys() == {"lm toy", "joint", "report", *widths}
    child, parent = runs["parser paper, k=3"].data, runs["parser paper"]
    assert child.tags["mlflow.parentRunId"] == parent.info.run_id
    assert child.params.keys() == runs["parser simple, k=1"].data.params.keys()
    assert child.metrics.keys() == runs["parser simple, k=1"].data.metrics.keys()
    assert child.metrics.keys() < parent.data.metrics.keys()
    assert len(child.metrics) < 10
    table = pd.read_csv(effects).query("term == 'surprisal'")
    assert pd.isna(parent.data.metrics[SURPRISAL])
    assert parent.data.metrics[f"{SURPRISAL} at k 10"] == pytest.approx(
        table["statistic"].iloc[-1], rel=1e-5
    )
    curve = client.get_metric_history(parent.info.run_id, SURPRISAL)
    assert {m.step: m.value for m in curve if pd.notna(m.value)} == pytest.approx(
        dict(zip(table["k"], table["statistic"], strict=True)), rel=1e-5
    )


def test_a_run_has_its_settings_origin_data_tables_and_figures(demo, effects):
    client = client_of(demo)
    runs = runs_by_name(client)
    child = runs["parser paper, k=3"]
    assert (child.data.params["k"], child.data.params["features"]) == ("3", "paper")
    assert "surprisal" in child.data.params["analysis.simulated.effects"]
    assert child.data.tags["git_commit"] == run(demo, "git", "rev-parse", "HEAD~").strip()
    assert child.data.tags["data_version"] in (demo / "data.dvc").read_text()
    (corpus,) = client.get_run(child.info.run_id).inputs.dataset_inputs
    assert (corpus.dataset.name, json.loads(corpus.dataset.profile)["readers"]) == ("simulated", 24)

    def table(of, path):
        return client.load_table(of.info.experiment_id, path, [of.info.run_id])

    expected = pd.read_csv(effects).query("k == 3")["p"].tolist()
    found = table(child, "simulated/effects.json")["p"].astype(float).tolist()
    assert found == pytest.approx(expected, rel=1e-9, abs=0)
    excluded = pd.read_csv(demo / "results/corpus/simulated/exclusions.csv")
    assert table(runs["lm toy"], "exclusions/simulated.json")["step"].equals(excluded["step"])
    report = runs["report"].info.run_id
    assert "index.html" in {each.path for each in client.list_artifacts(report)}
    figures = {f"figures/{path.name}" for path in (demo / "results/report/figures").iterdir()}
    assert {each.path for each in client.list_artifacts(report, "figures")} == figures


def test_compare_shows_runs_side_by_side_and_as_csv(demo, effects):
    lines = run(demo, "readlab", "compare", "parser *").splitlines()
    rows = {line.split()[0]: line.split()[1:] for line in lines if line}
    accuracy = [
        json.loads(path.read_text()) for path in sorted(demo.glob("metrics/*/*/accuracy.json"))
    ]
    assert rows["features"] == ["paper", "simple"]
    assert rows["uas"] == [f"{each['simulated']['k=10']['uas']:.2f}" for each in accuracy]
    assert "unit" not in rows

    text = run(demo, "readlab", "compare", "parser paper", "--csv", "--metric", "*/surprisal/se")
    table, expected = (
        pd.read_csv(io.StringIO(text)),
        pd.read_csv(effects).query("term == 'surprisal'"),
    )
    assert table["k"].tolist() == [1, 3, 10]
    assert table["simulated/effects/TRT/surprisal/se"].tolist() == pytest.approx(
        expected["se"].tolist(), rel=1e-5
    )
    assert "Did you mean" in run(demo, "readlab", "compare", "parser papr", succeeds=False)


def test_dvc_shows_a_row_per_figure_and_plots_them_against_k(demo):
    header, *rows = run(demo, "dvc", "metrics", "show").splitlines()
    assert len(header.split("(simulated)")) - 1 == 5
    assert 10 < len(rows) < 25
    plot = json.loads(run(demo, "dvc", "plots", "show", "--show-vega", "headlines/by_k.json"))
    assert [p["k"] for p in plot["data"]["values"] if p["figure"] == "uas"] == [1, 3, 10] * 2


def test_a_second_run_recomputes_nothing_and_logs_nothing(demo):
    output = run(demo, "dvc", "repro")
    assert stages_run(output) == set()
    assert "logged 0 runs; 11 were there" in output
    assert run(demo, "git", "status", "--porcelain") == ""


def test_an_edit_of_conf_is_never_silently_ignored(demo):
    with edited(demo / "conf/config.yaml", "unit: bits", "unit: nats"):
        assert "readlab configure" in run(demo, "dvc", "repro", succeeds=False)
    run(demo, "dvc", "repro", "code")


def test_a_mistyped_value_stops_the_run_before_any_work(demo):
    with edited(demo / "params.yaml", "kind: regression", "kind: regresion"):
        assert "Run `dvc repro`" in run(demo, "readlab", "results", succeeds=False)
        output = run(demo, "dvc", "repro", succeeds=False)
    assert "analysis.parser.simulated.effects" in output
    assert stages_run(output) == {"check"}
    run(demo, "dvc", "checkout")


def test_an_experiment_with_another_k_retrains_nothing_and_logs_only_what_is_new(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "copy")
    before = runs_by_name(client_of(demo)).keys()
    changes = ["beam.k=[3,7]", "~parser.paper", "~analysis.joint.simulated"]
    output = run(folder, "dvc", "exp", "run", *(x for each in changes for x in ("-S", each)))
    assert stages_run(output) == {
        *("check", "summarise", "report"),
        *("evaluate@simple", "pin@parser-simple"),
        *("predict@parser-simple-simulated", "analyse@parser-simple-simulated"),
    }
    new = runs_by_name(client_of(folder)).keys() - before
    assert {name for name in new if not name.startswith("report")} == {"parser simple, k=7"}
    assert list(yaml.safe_load((folder / "params.yaml").read_bytes())["parser"]) == ["simple"]
    assert not (folder / "results/parser/paper").exists()
    assert (folder / "results/unused/results/parser/paper/model.zip").is_file()
    assert "uas at k=7.json" in run(folder, "dvc", "metrics", "diff")
    # The workspace that the experiment leaves still reproduces.
    assert stages_run(run(folder, "dvc", "repro")) == set()
