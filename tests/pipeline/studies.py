"""Small simulated studies, and the real programs that run them."""

import os
import socket
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import yaml

from readlab.pipeline.config.composition import configure
from readlab.pipeline.config.new_project import create_project
from readlab.pipeline.tracking import store
from readlab.sample.grammar import conllu, distinct_sentences
from readlab.sample.readers import simulate_readings, word_table

BIN = Path(sys.executable).parent
# The folder of the commands that start at once, while the fixture `warm` provides them.
WARM = []
COLD = {"PATH": os.pathsep.join([str(BIN), os.environ["PATH"]])}
FORMULA = "log(TRT) ~ length + (1 | reader)"
T = "small/times/TRT/length/t"


def environment(**more):
    """Ours, less any store, cluster or account that the developer has set up."""
    theirs = ("MLFLOW_TRACKING", "DVC_", "AWS_", "RAY_")
    return {name: value for name, value in os.environ.items() if not name.startswith(theirs)} | {
        "PATH": os.pathsep.join([*WARM, str(BIN), os.environ["PATH"]]),
        **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
        "AWS_EC2_METADATA_DISABLED": "true",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        **more,
    }


def run(folder, *command, succeeds=True, **variables):
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment(**variables),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def stages_run(output):
    """Those that computed something: `code` and `track` run every time."""
    lines = [line for line in output.splitlines() if line.startswith("Running stage '")]
    return {line.split("'")[1] for line in lines} - {"code", "track"}


def commit(folder, message):
    run(folder, "git", "add", ".")
    run(folder, "git", "commit", "--no-gpg-sign", "-m", message)


def write_corpus(folder, readers):
    random = np.random.default_rng(0)
    train, test, stimuli = (distinct_sentences(size, random) for size in (60, 10, 12))
    (folder / "data/train.conllu").write_text(conllu(train, "simulated-train"))
    (folder / "data/test.conllu").write_text(conllu(test, "simulated-test"))
    words = word_table(stimuli, train)
    words.to_csv(folder / "data/words.csv", index=False)
    simulate_readings(words, readers, random).to_csv(folder / "data/readings.csv", index=False)


def small_study(folder, parser=False, **more):
    """A project with one regression, on the controls alone or with a parser's surprisal."""
    create_project(folder)
    write_corpus(folder, readers=6)
    formula = FORMULA + " + surprisal" * parser
    times = {"kind": "regression", "measures": ["TRT"], "formula": formula}
    settings = {
        "defaults": ["base", "_self_"],
        "name": "small",
        "simulated": True,
        "corpus": {
            "small": {
                "stimuli": "words.csv",
                "readings": "readings.csv",
                "exclude": {"times": [80, 2000]},
            }
        },
        "analysis": {"parser" if parser else "joint": {"small": {"times": times}}},
    }
    if parser:
        settings |= {
            "treebank": {"train": "data/train.conllu", "test": "data/test.conllu"},
            "parser": {"simple": {"features": "simple", "labelled": False, "from_text": False}},
            "beam": {"k": [2], "unit": "bits"},
        }
    (folder / "conf/config.yaml").write_text(yaml.safe_dump(settings | more))
    with chdir(folder):
        configure()
    return folder


def client_of(folder):
    return store.MlflowClient(store.database_uri(folder / "mlflow.db"))


def runs_by_name(client):
    """The runs of every experiment. No name may occur twice, and every run must be finished."""
    runs = client.search_runs([each.experiment_id for each in client.search_experiments()])
    named = {each.info.run_name.removesuffix(" (simulated)"): each for each in runs}
    assert len(named) == len(runs)
    assert {each.info.status for each in runs} <= {"FINISHED"}
    return named


def listed(run):
    """The metrics for which MLflow's tables show a number."""
    return {name: value for name, value in run.data.metrics.items() if not np.isnan(value)}


def results(folder):
    """The bytes of every table, model and figure."""
    paths = [path for top in ("results", "metrics") for path in (folder / top).rglob("[!.]*.*")]
    names = {path: path.relative_to(folder).as_posix() for path in paths if path.is_file()}
    return {name: path.read_bytes() for path, name in names.items() if "/unused/" not in name}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kill(process):
    """End a process of ours and all that it started, with no chance to clean up."""
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    for each in family:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()


@contextmanager
def serving(folder, port, *command, **variables):
    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment(**variables),
            stdout=log,
            stderr=log,
        )
    try:
        while not _answers(port):
            assert process.poll() is None, (folder / "server.log").read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        if process.poll() is None:
            kill(process)


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
