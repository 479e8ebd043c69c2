"""A project and an MLflow store that release 0.2.0 made, taken on by the installed release."""

import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.config.new_project import TEMPLATE
from readlab.pipeline.project import created
from readlab.pipeline.sweep.agreement import disagreements
from readlab.pipeline.sweep.recipes import foreign_code, renew_recipe
from readlab.pipeline.tracking.runs import Run
from readlab.pipeline.upgrade import own_files, steps
from readlab.pipeline.usable import is_earlier_pipeline
from tests.pipeline.studies import COLD, client_of, listed, run, runs_by_name

RELEASE = "a49d178"
# The release's own fixture `warm` spares its commands their imports.
MAKE_PROJECT = """
import os
from pathlib import Path
from tests.pipeline.studies import commit, run, small_study

def test_make(warm):
    folder = small_study(Path(os.environ["STUDY"]), parser=True, beam={"k": [2, 25]})
    run(folder, "dvc", "repro")
    commit(folder, "First results")
    run(folder, "dvc", "exp", "run", "-S", "++beam.unit=nats")
"""
SURPRISAL = "small/times/TRT/surprisal/t"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE} in the history")
    release = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(release, filter="data")
    (release / "tests/pipeline/test_make.py").write_text(MAKE_PROJECT)
    # The release asks for its version, and would otherwise find the installed one.
    metadata = created(release / "src/readlab-0.2.0.dist-info/METADATA")
    metadata.write_text("Metadata-Version: 2.1\nName: readlab\nVersion: 0.2.0\n")
    study = tmp_path_factory.mktemp("upgrade") / "study"
    command = [sys.executable, "-m", "pytest", "tests/pipeline/test_make.py"]
    run(release, *command, STUDY=str(study), PYTHONPATH=str(release / "src"), **COLD)
    return study


@pytest.fixture
def old(made, tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return shutil.copytree(made, tmp_path / "study")


def upgrade(folder):
    with chdir(folder):
        return "\n".join(steps.upgrade())


def files(folder):
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    own = [p for p in paths if not str(p).startswith((".git/", ".dvc/tmp", "mlflow.db"))]
    return {path: (folder / path).read_bytes() for path in own}


def numbers(folder):
    """Every point of every metric of every run."""
    client = client_of(folder)
    return {
        (each.info.run_id, name, point.step, point.value)
        for each in runs_by_name(client).values()
        for name in each.data.metrics
        for point in client.get_metric_history(each.info.run_id, name)
    }


def edit(path, before, after):
    assert before in path.read_text()
    path.write_text(path.read_text().replace(before, after))


def test_every_run_and_number_outlives_the_upgrade(old, warm, tmp_path):
    (old / "data/unrecorded.txt").write_text("mine")
    before, stored, earlier = numbers(old), files(old), runs_by_name(client_of(old))
    for command in (["dvc", "repro"], ["readlab", "results"], ["readlab", "sweep", "name=a"]):
        assert "readlab upgrade" in run(old, *command, succeeds=False)

    assert "params.yaml.before-upgrade" in run(old, "readlab", "upgrade")
    assert (old / "dvc.yaml").read_text() == (TEMPLATE / "pipeline.yaml").read_text()
    assert "unit: nats" in (old / "params.yaml.before-upgrade").read_text()
    assert not (old / "results/composed.txt").exists()
    assert not (old / "results/parser/simple/small/tokens.parquet").exists()
    assert {"compose", "fit@small-simple"}.isdisjoint(
        yaml.safe_load((old / "dvc.lock").read_text())["stages"]
    )
    assert "composed" not in (old / ".gitignore").read_text()
    assert SURPRISAL not in listed(runs_by_name(client_of(old))["parser simple"])

    run(old, "readlab", "run")
    now = runs_by_name(client_of(old))
    assert len(earlier) == 8
    assert before < numbers(old)
    kept = {p: x for p, x in stored.items() if p.parts[0] in ("mlruns", "data")}
    assert kept.items() <= files(old).items()
    for k in (2, 25):
        then = earlier[f"parser simple, k={k}"].data.metrics
        ending = f"readlab {version('readlab')}, k={k}"
        (again,) = [each.data.metrics for name, each in now.items() if name.endswith(ending)]
        assert {name: again[name] for name in then} == pytest.approx(then, rel=1e-4)
    table = run(old, "readlab", "compare", "--csv")
    assert all(each.info.run_id in table for name, each in earlier.items() if "k=" in name)

    command = ["readlab", "reproduce", "parser simple, unit=nats", tmp_path / "again"]
    assert run(old, *command).endswith("to four digits.\n")


def test_edits_are_kept_or_named_and_never_lost(old):
    own_stage = "  notes:  # mine\n    cmd: cp data/words.csv notes.csv\n    outs: [notes.csv]\n"
    edit(old / "dvc.yaml", "  track:\n", f"{own_stage}  track:\n")
    edit(old / "dvc.yaml", "cmd: readlab stage parse", "cmd: nice readlab stage parse")
    edit(old / "conf/base.yaml", "  k: [10]\n", "  k: [10]\n  unit: nats\n")
    edit(old / ".gitignore", "/mlruns/\n", "/mlruns/\n/drafts\n")
    edit(old / ".dvcignore", "Thumbs.db\n", "*.bak\n")
    edit(old / ".dvc/config", "[hydra]\n", "['remote \"lab\"']\n    url = /mnt/lab\n[hydra]\n")
    before = files(old)
    said = upgrade(old)

    assert "Kept your edits: stages.notes" in said
    assert "stages.parse" in said.partition("NOT KEPT")[2]
    stages = yaml.safe_load((old / "dvc.yaml").read_text())["stages"]
    assert stages.pop("notes")["outs"] == ["notes.csv"]
    assert stages == yaml.safe_load((TEMPLATE / "pipeline.yaml").read_text())["stages"]
    assert yaml.safe_load((old / "params.yaml").read_text())["beam"]["unit"] == "nats"
    assert {"/drafts", "/results/"} < set((old / ".gitignore").read_text().split())
    for name in (".dvcignore", ".dvc/config"):
        assert (old / name).read_bytes() == before[Path(name)]
    for name in ("dvc.yaml", "conf/base.yaml", ".gitignore"):
        assert (old / f"{name}.before-upgrade").read_bytes() == before[Path(name)]
    once = files(old)
    upgrade(old)
    assert files(old) == once


def test_an_upgrade_that_is_killed_at_any_write_ends_the_same(old, tmp_path, monkeypatch):
    edit(old / "conf/base.yaml", "k: [10]", "k: [3]")
    whole, writes, replace = shutil.copytree(old, tmp_path / "whole"), [], Path.replace
    upgrade(whole)

    def die_after_one_write(source, target):
        changes = not Path(target).exists() or source.read_bytes() != Path(target).read_bytes()
        replace(source, target)
        if changes:
            writes.append(target)
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", die_after_one_write)
    while True:
        try:
            upgrade(old)
            break
        except KeyboardInterrupt:
            assert is_earlier_pipeline(old / "dvc.yaml") == (Path("dvc.yaml") not in writes)
    assert len(writes) >= 6
    assert files(old) == files(whole)


def pin(folder, name, commit, place):
    """Add a model from the hub as release 0.2.0 recorded it, without downloading it."""
    settings = {"model": "lab/model", "predictors": "surprisal"}
    config = yaml.safe_load((folder / "conf/config.yaml").read_text())
    config.setdefault("lm", {})[name] = settings
    (folder / "conf/config.yaml").write_text(yaml.safe_dump(config))
    md5, path = hashlib.md5(commit.encode()).hexdigest(), f"results/lm/{name}/revision.txt"
    lock = yaml.safe_load((folder / "dvc.lock").read_text())
    lock["stages"][f"pin@{name}"] = {
        "cmd": f"readlab stage pin {name}",
        "params": {"params.yaml": {f"lm.{name}": settings}},
        "outs": [{"path": path, "hash": "md5", "md5": md5, "size": 40}],
    }
    (folder / "dvc.lock").write_text(yaml.safe_dump(lock))
    created(folder / path).write_text(commit if place == "results" else "0" * 40)
    if place == "cache":
        created(folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]).write_text(commit)


@pytest.mark.parametrize("place", ["results", "cache"])
def test_a_model_keeps_its_commit(old, place):
    pin(old, "a", "1a" * 20, place)
    upgrade(old)
    assert yaml.safe_load((old / "revisions.yaml").read_text()) == {"lab/model": "1a" * 20}


@pytest.mark.parametrize(("place", "remedy"), [("nowhere", "dvc pull"), ("cache", "lm.b.revision")])
def test_a_commit_that_is_lost_or_in_doubt_stops_the_upgrade(old, place, remedy):
    pin(old, "a", "1a" * 20, "results")
    pin(old, "b", "2b" * 20, place)
    with pytest.raises(ReadlabError, match=remedy):
        upgrade(old)
    assert is_earlier_pipeline(old / "dvc.yaml")


def test_an_earlier_recipe_is_reproduced_with_its_own_commits_and_context(made, tmp_path):
    for name in ("dvc.yaml", "data.dvc"):
        shutil.copyfile(made / name, tmp_path / name)
    created(tmp_path / "results/lm/a/revision.txt").write_text("1a" * 20)
    params = {"lm": {"a": {"model": "lab/model"}}}
    renew_recipe(tmp_path, params)
    assert params["lm"]["a"] == {"model": "lab/model", "revision": "1a" * 20, "context": "sentence"}
    assert foreign_code(tmp_path, params) == []


def test_stored_numbers_are_matched_whatever_rows_and_columns_are_added(tmp_path):
    (tmp_path / "figures.json").write_text('{"t": 2.0}')
    (tmp_path / "fit.csv").write_text("term,t,p\na,2.0,0.05\nb,3.0,\n")
    table = "term,se,t,p\nc,1,9,0.1\nb,1,3.0,\na,1,{},0.05\n"

    def found(figures, t):
        return list(disagreements(tmp_path, Run("", {}, {}, figures, {"fit.csv": table.format(t)})))

    assert found({"t": 2.00001, "more": 1}, 2.00001) == []
    assert found({"t": 2.01}, 2) == ["t was 2, and is 2.01"]
    assert found({}, 2.01) == [
        "t was 2, and is gone",
        "fit.csv: 1 of its 2 rows have other numbers",
    ]


def test_dvcs_settings_gain_what_they_lack_and_keep_the_rest():
    text = own_files.renewed(Path(".dvc/config"), "[core]\n    analytics = true\n").text
    assert "analytics = true" in text
    assert "enabled = true" in text.partition("[hydra]")[2]
