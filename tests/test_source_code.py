import pytest

from readlab.source_code import LIBRARY, code_digest, source_files


def files_of(tmp_path, module, **sources):
    for name, text in sources.items():
        path = tmp_path / (name.replace("__", "/").replace("INIT", "__init__") + ".py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return set(source_files(module, [LIBRARY, *tmp_path.iterdir()]))


@pytest.mark.parametrize(
    "line",
    [
        "import readlab.stats.fitting",
        "import readlab.stats.fitting as fitting",
        "import readlab",
        "import readlab.errors",
        "from readlab import fit",
        "from readlab.stats import fitting",
        "from readlab.stats.fitting import fit",
        "def later():\n    from readlab.stats.fitting import fit",
    ],
)
def test_every_form_of_import_counts(tmp_path, line):
    assert "readlab/stats/mixed/cholesky.py" in files_of(tmp_path, "mine", mine=line)


@pytest.mark.parametrize("line", ["from . import b", "from .b import x", "from ..pack.b import x"])
def test_a_relative_import_counts_and_an_unrelated_module_does_not(tmp_path, line):
    (tmp_path / "top").mkdir()
    sources = {"top__INIT": "", "top__pack__a": line, "top__pack__b": "", "top__pack__c": ""}
    found = files_of(tmp_path, "top.pack.a", **sources)
    assert found == {"top/__init__.py", "top/pack/a.py", "top/pack/b.py"}


def test_a_module_that_does_not_parse_counts_by_its_text(tmp_path):
    assert files_of(tmp_path, "mine", mine="from ... import x\ndef (") == {"mine.py"}


def test_the_digest_follows_an_edit_of_a_named_data_file_but_not_line_ends(tmp_path):
    module, data = tmp_path / "mine.py", tmp_path / "list.txt"
    module.write_bytes(b'NAME = "list.txt"\n')
    data.write_text("a")
    first = code_digest("mine", [module])
    module.write_bytes(b'NAME = "list.txt"\r\n')
    assert code_digest("mine", [module]) == first
    data.write_text("b")
    assert code_digest("mine", [module]) != first
