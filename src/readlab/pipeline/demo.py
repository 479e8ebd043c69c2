"""`make demo`: the whole pipeline on the simulated sample, in a throwaway project.

Run from the top of a checkout. The project is apart from the real one, so that simulated data and
results can never be taken for real ones.
"""

import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pandas as pd

from readlab.pipeline import project
from readlab.pipeline.composing import configure
from readlab.pipeline.summary import summary
from readlab.sample import write_sample
from readlab.sample.readers import EFFECTS

FOLDER = Path("build/demo")
_GIT_IDENTITY = ["-c", "user.name=readlab demo", "-c", "user.email=demo@example.invalid"]


def create_project(checkout: Path, folder: Path) -> None:
    """A git repository with the checkout's pipeline and code, and the sample for its data."""
    (folder / ".dvc").mkdir(parents=True)
    for name in ("dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(checkout / name, folder / name)
    shutil.copytree(checkout / "conf", folder / "conf")
    (folder / "src").symlink_to((checkout / "src").resolve())
    with chdir(folder):
        config = project.CONF / "config.yaml"
        config.write_bytes(config.read_bytes().replace(b"experiment: papers", b"experiment: demo"))
        write_sample(Path("data/simulated"))
        configure()
        _run("git", "init", "--quiet", "--initial-branch=main")
        _run("dvc", "add", "--quiet", "data")
        _run("git", "add", ".")
        _run("git", *_GIT_IDENTITY, "commit", "--quiet", "--no-gpg-sign", "-m", "Simulated demo")


def recovered_effects() -> pd.DataFrame:
    """The effects that the readers were simulated with, beside the pipeline's estimates."""
    folder = project.predictor_folder("parser", "paper", "simulated")
    table = pd.read_csv(folder / "tables/effects.csv")
    estimates = table[table["k"] == table["k"].max()].set_index("term")[["estimate", "se"]]
    return pd.Series(EFFECTS | {"surprisal": 0.0}).to_frame("simulated").join(estimates)


def _run(*command: str) -> None:
    if status := subprocess.run(command).returncode:
        raise SystemExit(status)


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    print(f"Simulating a treebank, readers and a language model in {FOLDER}", flush=True)
    create_project(Path(), FOLDER)
    with chdir(FOLDER):
        _run("dvc", "repro")
        print(f"\nResults on SIMULATED data\n\n{summary()}\n")
        print("== Effects on log reading time: as simulated, and as estimated")
        print(recovered_effects().to_string(float_format="{:.3f}".format))
    print(f"\nTo see the runs:  . .venv/bin/activate && cd {FOLDER} && mlflow ui")
