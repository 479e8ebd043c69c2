import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """The folder of public corpora: data/ once fetched, else a copy from READLAB_MIRROR."""
    from readlab.corpus.fetching import SOURCES, fetch

    if all((ROOT / "data" / source.folder).is_dir() for source in SOURCES):
        return ROOT / "data"
    if not os.environ.get("READLAB_MIRROR"):
        pytest.skip("needs the corpora: run `readlab fetch`, or set READLAB_MIRROR")
    folder = tmp_path_factory.mktemp("corpora") / "data"
    fetch(folder, mirror=Path(os.environ["READLAB_MIRROR"]))
    return folder


@pytest.fixture(scope="session")
def hindi(corpora):
    from readlab.corpus.named import read_corpus

    return read_corpus("potsdam_allahabad", corpora / "potsdam-allahabad")


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `readlab` in this process, and give its exit message (None if all is well) and output."""
    from readlab.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["readlab", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("readlab"), "handlers", [])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or None, capsys.readouterr().out

    return run
