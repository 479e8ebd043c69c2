"""dvc.yaml, conf/ and params.yaml agree with each other and with the code."""

from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from readlab.errors import ReadlabError
from readlab.pipeline.config.composition import FROM_CONF, composed, settings_in_force
from readlab.pipeline.config.schema import Configuration
from readlab.pipeline.stages.fingerprints import STAGES as FINGERPRINTED
from readlab.source_code import source_files

ROOT = Path(__file__).parents[2]
STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_bytes())["stages"].items()
    if not stage.get("always_changed")
}


@pytest.fixture(autouse=True)
def in_checkout():
    with chdir(ROOT):
        yield


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_the_digest_of_its_code(name):
    assert {"results/code", f"results/code/{name}.txt"} & set(STAGES[name]["deps"])


def test_each_stage_has_a_digest():
    assert set(FINGERPRINTED) == set(STAGES)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("lm/saliency.py", {"language_model"}),
        ("stats/mixed/cholesky.py", {"analyse"}),
        ("parser/predictors/locality.py", {"parser"}),
        ("parser/training/feature_sets/paper.yaml", {"train", "parser"}),
        ("corpus/study/formats/eyelink.py", {"prepare", "analyse"}),
        ("parser/model/compiled/beam.py", {"train", "evaluate", "parser"}),
        ("cli/parser.py", set()),
    ],
)
def test_an_edit_changes_the_digests_of_just_the_stages_that_run_it(path, expected):
    assert (ROOT / "src/readlab" / path).is_file()
    stages = ("prepare", "train", "evaluate", "predict", "analyse")
    costly = [f"readlab.pipeline.stages.{name}" for name in stages]
    costly += ["readlab.predictors.parser", "readlab.predictors.language_model"]
    affected = [module for module in costly if f"readlab/{path}" in source_files(module)]
    assert {module.rpartition(".")[2] for module in affected} == expected


def test_each_predictor_reads_its_own_corpora_and_each_parser_has_its_own_treebank():
    own = ["+parser.simple.treebank=UD_English-EWT", "+parser.simple.corpora=[zuco,hindi]"]
    params = yaml.safe_load(composed([*own, "+lm.bert.corpora=[zuco,relative_clauses]"]))
    Configuration.checked(params)
    jobs = params["jobs"]
    assert set(jobs["predict"]) == {
        *("parser-paper-hindi", "parser-paper-relative_clauses"),
        *("parser-simple-zuco", "parser-simple-hindi"),
        *("lm-bert-zuco", "lm-bert-relative_clauses"),
    }
    assert "parser-simple-relative_clauses" not in jobs["analyse"]
    assert jobs["train"]["paper"]["train"].endswith("Training")
    assert jobs["train"]["simple"]["train"].startswith("data/UD_English-EWT")


def test_params_yaml_is_what_conf_composes():
    assert settings_in_force()[1] == FROM_CONF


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
    assert list(params["jobs"]["train"]) == list(params["parser"])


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
        ("+lm.bert.corpora=[zuco,gecko]", "lm.bert.corpora: There is no corpus 'gecko'"),
        ("+lm.bert.corpora=[hindi]", "analysis.lm.zuco cannot run"),
        ("+lm.bert.maskng=word", "lm.bert: There is no setting 'maskng'"),
        ("+parser.paper.treebank=French", "a name such as UD_French-Sequoia"),
        ("treebank.train=/elsewhere", "Put /elsewhere in data/"),
        ("corpus=[zuco]", "group `corpus` lacks"),
    ],
)
def test_a_faulty_configuration_is_refused_by_name(override, message):
    with pytest.raises(ReadlabError, match=message):
        Configuration.checked(yaml.safe_load(composed([override])))
