"""Sweeps through Hydra's launchers, against the same settings run one by one."""

import shutil
from contextlib import chdir, suppress
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest

from tests.pipeline.studies import BIN, client_of, environment, run, runs_by_name, small_study

LAUNCHERS = {
    "submitit": ["hydra/launcher=submitit_local"],
    "ray": ["hydra/launcher=ray", "+hydra.launcher.ray.init.num_cpus=2"],
}


@pytest.fixture(scope="module")
def study(tmp_path_factory, warm):
    return small_study(tmp_path_factory.mktemp("sweep") / "study", parser=True)


@pytest.fixture(scope="module")
def serial(study):
    folder = shutil.copytree(study, study.with_name("serial"))
    for unit in ("bits", "nats"):
        run(folder, "dvc", "exp", "run", "-S", f"beam.unit={unit}")
    return folder


def numbers(folder):
    runs = runs_by_name(client_of(folder)).items()
    return {name: (each.data.metrics, each.data.tags["result_digest"]) for name, each in runs}


def watched(folder, *command):
    """Run a command, and give the addresses on which its processes listened, and their commands."""
    addresses, commands = set(), set()
    with (folder.parent / "output").open("w+") as output:
        process = psutil.Popen(command, cwd=folder, env=environment(), stdout=output, stderr=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                for each in process.children(recursive=True):
                    commands.add(" ".join(each.cmdline()))
                    sockets = each.net_connections()
                    addresses |= {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
            with suppress(psutil.TimeoutExpired):
                process.wait(1)
        output.seek(0)
        assert process.wait() == 0, output.read()
    return addresses, commands


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_sweep_trains_each_parser_once_and_logs_what_a_serial_run_does(
    launcher, study, serial, tmp_path
):
    if not find_spec(launcher):
        pytest.skip(f"needs the launcher for {launcher}")
    folder = shutil.copytree(study, tmp_path / "my study")
    before = (folder / "params.yaml").read_text()
    command = [BIN / "readlab", "sweep", "beam.unit=bits,nats", *LAUNCHERS[launcher]]
    addresses, commands = watched(folder, *command)

    assert "parser simple, unit=nats, k=2" in numbers(folder)
    assert numbers(folder) == numbers(serial)
    logs = "".join(path.read_text() for path in folder.glob(".dvc/tmp/sweep-*/*.log"))
    assert logs.count("Running stage 'train@simple'") == 1
    assert logs.count("Running stage 'fit@small-simple'") == 2
    assert (folder / "params.yaml").read_text() == before
    assert bool(addresses) == (launcher == "ray")
    assert all(ip_address(each.removeprefix("::ffff:")).is_loopback for each in addresses)
    assert not any("dashboard.py" in each for each in commands)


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
    ],
)
def test_a_faulty_sweep_is_refused_before_any_job(study, command, override, message):
    with chdir(study):
        assert message in command("sweep", override)[0]
    assert not list(study.glob(".dvc/tmp/sweep-*"))
