import json
import subprocess
import sys

import pytest
from transformers.models.auto import modeling_auto

from readlab.errors import ReadlabError
from readlab.lm.revision import is_masked


def with_config(folder, **config):
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder)


def test_the_masked_designs_are_those_of_transformers(tmp_path):
    masked = set(modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES)
    designs = masked | set(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES)
    assert {each for each in designs if is_masked(with_config(tmp_path, model_type=each))} == masked


def test_a_decoder_is_not_masked_and_a_new_design_may_be(tmp_path):
    assert is_masked(with_config(tmp_path, model_type="bert", is_decoder=True)) is False
    assert is_masked(with_config(tmp_path, model_type="new", architectures=["NewForMaskedLM"]))


def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(ReadlabError, match=r"no config\.json"):
        is_masked(str(tmp_path))


def test_the_kind_is_known_without_importing_torch(tmp_path):
    code = (
        "import sys; from readlab.lm.revision import is_masked; "
        "assert is_masked(sys.argv[1]) and 'torch' not in sys.modules"
    )
    folder = with_config(tmp_path, model_type="bert")
    assert subprocess.run([sys.executable, "-c", code, folder], check=False).returncode == 0
