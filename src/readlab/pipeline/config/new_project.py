"""Making a new project: a git repository with the pipeline, and a configuration to edit."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import configure
from readlab.pipeline.config.links import record_data_after_code
from readlab.pipeline.project import DATA

TEMPLATE = Path(__file__).parents[1] / "template"
# Where each file goes. Those that readlab's own repository has too are links to its copies.
_PLACES = {
    "pipeline.yaml": "dvc.yaml",
    "base.yaml": "conf/base.yaml",
    "features.yaml": "conf/features/own.yaml",
    "dvc-config.ini": ".dvc/config",
    "dvcignore.txt": ".dvcignore",
    "gitignore.txt": ".gitignore",
}
# What the pipeline would write over.
_RESERVED = [
    "params.yaml",
    "data.dvc",
    "dvc.lock",
    "revisions.yaml",
    "results",
    "metrics",
    "headlines",
    "mlruns",
    "mlflow.db",
]
_AS_READLAB = ["-c", "user.name=readlab init", "-c", "user.email=init@example.invalid"]


def create_project(folder: Path, sample: bool = False) -> None:
    """A project in `folder`, which may exist and hold data/. With `sample`, on simulated data."""
    ours = [Path(place).parts[0] for place in _PLACES.values()] + _RESERVED
    for name in ours + ([str(DATA)] if sample else []):
        if os.path.lexists(folder / name):
            raise ReadlabError(
                f"{folder / name} exists, and nothing is overwritten. Choose a new folder."
            )
    if not shutil.which("git"):
        raise ReadlabError("A project needs git, which is not installed.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=folder.resolve()) as scratch:
        name = folder.resolve().name
        with chdir(scratch):
            _write_project(name, sample)
        made = [path for path in Path(scratch).iterdir() if not (folder / path.name).exists()]
        for path in made:
            path.rename(folder / path.name)


def _write_project(name: str, sample: bool) -> None:
    """Fill the current folder. An empty data/ and the repository serve only where there is none."""
    for source, place in _PLACES.items():
        Path(place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(TEMPLATE / source, place)
    Path(".dvc/.gitignore").write_text("/config.local\n/tmp\n/cache\n")
    text = (TEMPLATE / ("sample.yaml" if sample else "study.yaml")).read_text(encoding="utf-8")
    text = text.replace("name: NAME", f"name: {json.dumps(name, ensure_ascii=False)}")
    Path("conf/config.yaml").write_text(text, encoding="utf-8")
    DATA.mkdir()
    if sample:
        from readlab.sample import write_sample

        write_sample(DATA / "simulated")
    configure()
    _run("git", "init", "--quiet", "--initial-branch=main")
    _run(sys.executable, "-m", "dvc", "add", "--quiet", str(DATA))
    record_data_after_code()
    _run("git", "add", ".")
    _run("git", *_AS_READLAB, "commit", "--quiet", "--no-gpg-sign", "-m", "Start the study")


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise ReadlabError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
