"""docs/experiment.md, followed in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import docx
import pandas as pd
import pytest

from readlab.sample.experiment import EFFECTS

PAGE = (Path(__file__).parents[2] / "docs/experiment.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(sh|yaml|python)\n(.*?)```", PAGE, re.DOTALL)
STEPS = {
    "sh": "{}",
    "yaml": "cat > conf/config.yaml <<'END'\n{}END\n",
    "python": "python - <<'END'\n{}END\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    environment = {key: x for key, x in os.environ.items() if key != "MLFLOW_TRACKING_URI"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(STEPS[kind].format(text) for kind, text in BLOCKS)
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "garden-paths"


def paragraphs(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs]


def test_the_configuration_has_under_20_lines():
    (configuration,) = (text for kind, text in BLOCKS if kind == "yaml")
    assert len(configuration.splitlines()) < 20


def test_it_gives_the_files_and_the_sentence_that_the_page_names(project):
    named = re.findall(r"\| `(results/\S+)` \|", PAGE)
    assert len(named) == 5
    assert [name for name in named if not (project / name).is_file()] == []
    quoted = " ".join(re.search(r"> (For rt .*)\n> (.*)", PAGE).groups())
    assert any(text.startswith(quoted) for text in paragraphs(project / named[2]))
    page = (project / named[0]).read_text(encoding="utf-8")
    assert "1 of 32 readers, 3.1%" in page and "could not be made" not in page


def test_the_intervals_cover_the_simulated_effects(project):
    effects = pd.read_csv(project / "results/joint/all/study/tables/main.csv")
    times = effects[effects["measure"] == "rt"]
    true = pd.Series([size for region in EFFECTS.values() for size in region.values()])
    assert true.between(times["lower"], times["upper"]).all()
    assert list(times["p_holm"] < 0.05) == list(true != 0)


def test_the_commands_write_what_the_project_does(project):
    of_project = paragraphs(project / "results/report/tables/joint-study-main-write-up.docx")
    assert of_project[0] == "Simulated data. Methods"
    unmarked = [text.removeprefix("Simulated data. ") for text in of_project]
    assert paragraphs(project / "analysis/write-up.docx") == unmarked
