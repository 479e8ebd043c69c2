"""Stages that are killed or run out of disk."""

import shutil
import subprocess

import pandas as pd
import pytest

from readlab.sample.language_model import train_tiny_bert
from tests.pipeline.studies import (
    COLD,
    FORMULA,
    client_of,
    environment,
    kill,
    results,
    run,
    runs_by_name,
    small_study,
    stages_run,
)

pytestmark = pytest.mark.usefixtures("warm")


def test_after_a_kill_in_each_stage_the_results_are_those_of_a_clean_run(tmp_path):
    times = {"kind": "regression", "measures": ["TRT"]}
    clean = small_study(
        tmp_path / "clean",
        parser=True,
        lm={"toy": {"model": "data/toy", "predictors": ["importance"]}},
        analysis={
            "parser": {"small": {"times": times | {"formula": f"{FORMULA} + surprisal"}}},
            "joint": {"small": {"times": times | {"formula": f"{FORMULA} + saliency_toy"}}},
        },
    )
    words = pd.read_csv(clean / "data/words.csv").groupby("sentence_id")["word"].agg(" ".join)
    train_tiny_bert(words.tolist(), clean / "data/toy", seed=0)
    folder = shutil.copytree(clean, tmp_path / "faulty")
    log = run(clean, "dvc", "repro")
    commands = [line.split()[3] for line in log.splitlines() if line.startswith("> readlab stage")]
    kinds = [kind for kind in dict.fromkeys(commands) if kind != "code"]
    assert len(kinds) == 12

    failed = "prepare"
    for kind in kinds:
        output = run(folder, "dvc", "repro", succeeds=False, FAULT=f"kill:{kind}")
        ran = [
            line.split()[3] for line in output.splitlines() if line.startswith("> readlab stage")
        ]
        assert (ran[1], ran[-1]) == (failed, kind), output
        failed = kind
    assert stages_run(run(folder, "dvc", "repro")) == set()
    assert results(folder) == results(clean)
    assert runs_by_name(client_of(folder)).keys() == runs_by_name(client_of(clean)).keys()


def test_after_a_kill_of_dvc_itself_and_a_full_disk_a_run_goes_on_to_the_same_bytes(tmp_path):
    clean = small_study(tmp_path / "clean")
    folder = shutil.copytree(clean, tmp_path / "killed")
    run(clean, "dvc", "repro", "report", "summarise")
    # These processes share no state, such as the seed of hashes, with the clean run's.
    with subprocess.Popen(
        ["dvc", "repro"],
        cwd=folder,
        env=environment(**COLD),
        stdout=subprocess.PIPE,
        text=True,
        stderr=subprocess.STDOUT,
    ) as process:
        assert "Analysing times\n" in iter(process.stdout)
        kill(process)
    assert "File too large" in run(folder, "dvc", "repro", succeeds=False, FAULT="full:analyse")
    assert not (folder / "results/joint/all/small/tables/times.csv").exists()
    assert "outdated" in run(folder, "readlab", "results", succeeds=False)
    assert "analyse@joint-all-small" in stages_run(
        run(folder, "dvc", "repro", "report", "summarise")
    )
    assert results(folder) == results(clean)
