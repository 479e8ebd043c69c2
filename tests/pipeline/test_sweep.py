"""Sweeps through each launcher, against the same settings run one by one."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import pytest

from readlab.errors import ReadlabError
from readlab.pipeline.sweep.launchers import choose_launcher
from tests.pipeline.studies import (
    client_of,
    environment,
    kill,
    listed,
    run,
    runs_by_name,
    small_study,
)

# Ray's API server asks the clouds' metadata services where it is, so this cluster has none.
CLUSTER = """
import sys
from unittest.mock import patch
import ray
with patch("ray._private.node.Node.start_api_server"):
    ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=80_000_000)
print(ray.get_runtime_context().gcs_address, flush=True)
sys.stdin.read()
"""
# As on a Mac, Ray then listens on loopback only.
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
# Otherwise Ray would write a token of its own into the home folder.
LOOPBACK |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
# A `dvc` that kills the worker which runs it, as a cluster does when a job is out of memory.
DEADLY_DVC = """#!/bin/sh
if [ "$2" = report ] && grep -q 'decay: 0.25' params.yaml; then kill -9 $PPID; exit 1; fi
exec {dvc} "$@"
"""
ODD_NAME = """Étude 2, why? 100% #1 'a' "b" $c [d]"""


@pytest.fixture(scope="module")
def study(tmp_path_factory, warm):
    return small_study(tmp_path_factory.mktemp("sweep") / "study", parser=True)


@pytest.fixture(scope="module")
def serial(study):
    folder = shutil.copytree(study, study.with_name("serial"))
    for decay in (0.5, 0.6):
        run(folder, "dvc", "exp", "run", "-S", f"++beam.retrieval.decay={decay}")
    return folder


def numbers(folder):
    runs = runs_by_name(client_of(folder)).items()
    return {name: (listed(each), each.data.tags["result_digest"]) for name, each in runs}


@pytest.fixture(params=["jobs", "submitit", "ray"])
def launcher(request, tmp_path, warm):
    """The arguments and the environment for a sweep."""
    if request.param == "jobs":
        yield ["--jobs", "2"], {}
        return
    if not find_spec(request.param):
        pytest.skip(f"needs the launcher for {request.param}")
    path = environment()["PATH"]
    (tmp_path / "dvc").write_text(DEADLY_DVC.format(dvc=shutil.which("dvc", path=path)))
    (tmp_path / "dvc").chmod(0o755)
    variables = {"PATH": f"{tmp_path}{os.pathsep}{path}"}
    if request.param == "submitit":
        yield ["hydra/launcher=submitit_local", "hydra.launcher.timeout_min=9"], variables
        return
    cluster = subprocess.Popen(
        [sys.executable, "-c", CLUSTER],
        env=environment(**variables, **LOOPBACK),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        address = cluster.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        arguments = ["hydra/launcher=ray", "+hydra.launcher.ray.remote.max_retries=0"]
        yield arguments, LOOPBACK | {"RAY_ADDRESS": address}
    finally:
        kill(cluster)


def test_a_sweep_trains_once_outlives_a_killed_job_and_logs_what_a_serial_run_does(
    launcher, study, serial, tmp_path
):
    arguments, variables = launcher
    folder = shutil.copytree(study, tmp_path / "alone" / ODD_NAME)
    before = (folder / "params.yaml").read_text()
    # The first configuration is killed while the others are still running.
    decays = ["0.25"] * bool(variables) + ["0.5", "0.6"]
    sweep = ["readlab", "sweep", f"++beam.retrieval.decay={','.join(decays)}", *arguments]
    output = run(folder, *sweep, succeeds=not variables, **variables)

    if variables:
        label, log = (line.strip() for line in output.splitlines()[-2:])
        assert label == "++beam.retrieval.decay=0.25"
        assert "was killed" in Path(log).read_text()
    assert "parser simple, retrieval.decay=0.6, k=2" in numbers(folder)
    assert numbers(folder) == numbers(serial)
    logs = "".join(path.read_text() for path in folder.glob(".dvc/tmp/sweep-*/*.log"))
    assert logs.count("Running stage 'train@simple'") == 1
    assert (folder / "params.yaml").read_text() == before
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize("address", ["", "local"])
def test_no_ray_cluster_is_started(monkeypatch, address):
    pytest.importorskip("hydra_plugins.hydra_ray_launcher")
    monkeypatch.setenv("RAY_ADDRESS", address)
    with pytest.raises(ReadlabError, match="--jobs"):
        choose_launcher(["hydra/launcher=ray"])


def test_a_failed_job_is_named_and_the_others_are_logged(tmp_path, warm):
    folder = small_study(tmp_path / "study")
    sweep = "corpus.small.readings=absent.csv,readings.csv"
    output = run(folder, "readlab", "sweep", sweep, succeeds=False)
    assert "absent.csv" in Path(output.splitlines()[-1].strip()).read_text()
    runs = runs_by_name(client_of(folder))
    assert runs.keys() == {"joint", "report"}
    assert runs["joint"].data.tags["sweep"] == "corpus.small.readings=readings.csv"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("beam.unit=bits,bytes", "beam.unit"),
        ("beam.k=[", "Cannot read"),
        ("+x=range(1e9)", "at most"),
        ("hydra/launcher=slurm", "submitit_slurm"),
    ],
)
def test_a_faulty_sweep_is_refused_before_any_job(study, command, override, message):
    with chdir(study):
        assert message in command("sweep", override)[0]
    assert not list(study.glob(".dvc/tmp/sweep-*"))
