"""dvc.yaml, conf/ and params.yaml agree with each other and with the code."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import composed
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.stages import fingerprints

ROOT = Path(__file__).parents[2]
STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"].items()
    if name != "compose" and not stage.get("always_changed")
}


@pytest.fixture(autouse=True)
def in_checkout():
    with chdir(ROOT):
        yield


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_the_digest_of_its_code(name):
    assert f"results/code/{STAGES[name]['cmd'].split()[2]}.txt" in STAGES[name]["deps"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("lm/saliency.py", {"score"}),
        ("stats/mixed/cholesky.py", {"analyse"}),
        ("parser/predictors/locality.py", {"parse"}),
        ("parser/training/feature_sets/paper.yaml", {"train"}),
        ("corpus/study/eyelink.py", {"prepare"}),
        ("parser/model/compiled/beam.py", {"train", "evaluate", "annotate", "parse"}),
        ("cli/parser.py", set()),
    ],
)
def test_an_edit_changes_the_digests_of_just_the_stages_that_run_it(
    path, expected, tmp_path, monkeypatch
):
    copy = tmp_path / "readlab"
    shutil.copytree(fingerprints.PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(fingerprints, "PACKAGE", copy)
    before = fingerprints.stage_fingerprints()
    (copy / path).write_text((copy / path).read_text() + "\n# An edit.\n")
    after = fingerprints.stage_fingerprints()
    costly = {"prepare", "train", "evaluate", "annotate", "parse", "score", "analyse"}
    assert {stage for stage in costly if before[stage] != after[stage]} == expected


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
        ("+beam.units=nats", "beam: There is no setting 'units'. Did you mean 'unit'"),
        ("+corpus.zuco.exclude.edge=true", "Did you mean 'edges'"),
        ("+analysis.jiont={}", "Did you mean 'joint'"),
        ("beam.k=[100001]", "beam.k.0"),
        ("corpus.zuco.folder=elsewhere", "Put elsewhere in data/"),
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
