"""docs/own-study.md, followed from a built wheel in an empty folder."""

import json
import os
import re
import site
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```(sh|yaml)\n(.*?)```", (ROOT / "docs/own-study.md").read_text(), re.DOTALL)


def shell(script, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    identity = {"NAME": "test", "EMAIL": "test@example.invalid"}
    git = {f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in identity.items()}
    environment = os.environ | git | variables | {"PATH": path}
    for name in ("MLFLOW_TRACKING_URI", "PYTHONPATH"):
        environment.pop(name, None)
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    built, folder = tmp_path_factory.mktemp("built"), tmp_path_factory.mktemp("empty")
    shell(f"python -m hatchling build -t wheel -d '{built}'", ROOT)
    script = "".join(
        text if kind == "sh" else f"cat > my-study/conf/config.yaml <<'END'\n{text}END\n"
        for kind, text in BLOCKS
    )
    # The new environment borrows this one's libraries, which take minutes to install.
    borrowed = f"echo '{site.getsitepackages()[0]}' > $(echo .venv/lib/*/site-packages)/ours.pth"
    script = script.replace(
        'pip install "$READLAB"', f'pip install --no-deps "$READLAB"; {borrowed}'
    )
    shell(script, folder, READLAB=str(next(built.glob("*.whl"))))
    return folder


def test_the_tutorial_gives_the_files_that_it_names(home):
    named = re.findall(r"\| `(results/\S+)` \|", (ROOT / "docs/own-study.md").read_text())
    assert len(named) == 4
    assert [name for name in named if not (home / "my-study" / name).is_file()] == []
    table = pd.read_csv(home / "my-study/results/joint/all/study/tables/times.csv")
    assert table.set_index("term")["statistic"]["word_length"] > 5
    assert table["converged"].all() and table["calibrated"].all()
    assert {"lm_surprisal_gpt2_prev1", "word_length_prev1"} <= set(table["term"])
    assert "data/" not in shell("git ls-files", home / "my-study")


def test_a_study_with_no_parser_runs_no_parsers_stage(home):
    stages = yaml.safe_load((home / "my-study/dvc.lock").read_bytes())["stages"]
    assert "predict@lm-gpt2-study" in stages
    assert not [stage for stage in stages if stage.startswith(("withhold", "train", "evaluate"))]


def test_an_upgrade_outdates_the_stages(home):
    (metadata,) = home.glob(".venv/lib/*/site-packages/readlab-*.dist-info/METADATA")
    metadata.write_text(re.sub(r"\nVersion: .*", "\nVersion: 99", metadata.read_text()))
    script = ". ../.venv/bin/activate; dvc repro --quiet code; dvc status --json"
    outdated = json.loads(shell(script, home / "my-study"))
    assert {"prepare@study", "predict@lm-gpt2-study", "analyse@joint-all-study"} <= outdated.keys()
