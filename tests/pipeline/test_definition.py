"""dvc.yaml, conf/ and params.yaml agree with each other and with the code."""

import ast
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.composing import composed
from readlab.pipeline.schema import Configuration

ROOT = Path(__file__).parents[2]
STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"].items()
    if name not in ("compose", "check", "track")
}
# Plumbing that computes no figure.
PLUMBING = ["errors.py", "settings.py", "pipeline/project.py"]
# Imported for the sake of other callers, and never run by the stage.
UNUSED = {
    "train": ["corpus/leakage.py", "corpus/words.py"],
    "parse": ["parser/annotation.py", "corpus/leakage.py", "files.py"],
    "score": ["files.py"],
}


@pytest.fixture(autouse=True)
def in_checkout():
    with chdir(ROOT):
        yield


def imported(module, found):
    """The files of readlab that `module` imports, directly or not."""
    base = Path("src", *module.split("."))
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    if path.is_file() and path not in found:
        found.add(path)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("readlab."):
                for name in [node.module, *(f"{node.module}.{a.name}" for a in node.names)]:
                    imported(name, found)
    return found


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_all_the_code_that_it_imports(name):
    files = imported(f"readlab.pipeline.stages.{STAGES[name]['cmd'].split()[2]}", set())
    exempt = [f"src/readlab/{path}" for path in PLUMBING + UNUSED.get(name, [])]
    unlisted = [
        path
        for path in files
        if len(ast.parse(path.read_bytes()).body) > 1
        and not any(path.is_relative_to(dep) for dep in STAGES[name]["deps"] + exempt)
    ]
    assert len(files) > 3
    assert unlisted == []


def test_params_yaml_is_what_conf_composes():
    assert Path("params.yaml").read_text() == composed()


def options(group):
    return [path.stem for path in sorted((ROOT / "conf" / group).iterdir())]


@pytest.mark.parametrize(
    "overrides",
    [
        [
            f"{group}=[{','.join(options(group))}]"
            for group in ("corpus", "parser", "lm", "analysis")
        ],
        *([f"{g}={option}"] for g in ("treebank", "experiment") for option in options(g)),
    ],
    ids=lambda overrides: overrides[0][:24],
)
def test_every_option_composes_to_a_valid_configuration(overrides):
    params = yaml.safe_load(composed(overrides))
    Configuration.checked(params)
    assert params["plan"]["parsers"] == list(params["parser"])


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+beam.width=3", "beam.width"),
        ("beam.k=[0]", "beam.k.0"),
        ("+beam.retrieval.decai=1", "beam.retrieval.decai"),
        ("parser.paper.features=papr", "Did you mean 'paper'"),
        ("parser.paper.features=mine.yaml", "conf/features"),
        ("corpus=[zuco]", "group `corpus` lacks"),
    ],
)
def test_a_faulty_configuration_is_refused_by_name(override, message):
    with pytest.raises(ReadlabError, match=message):
        Configuration.checked(yaml.safe_load(composed([override])))
