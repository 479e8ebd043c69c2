"""The corpus formats that readlab knows by name. Each reader takes the corpus's folder."""

from collections.abc import Callable
from pathlib import Path

from readlab.corpus.corpus import Corpus
from readlab.corpus.named.geco_zuco import read_geco, read_zuco
from readlab.corpus.named.husain_2014 import read_relative_clauses
from readlab.corpus.named.potsdam_allahabad import read_potsdam_allahabad
from readlab.errors import ReadlabError, unknown
from readlab.io.tables import naming, read_cells


def read_tables(folder: Path) -> Corpus:
    """A folder with words.csv and readings.csv."""
    return Corpus(*(read_cells(folder / f"{name}.csv").typed() for name in ("words", "readings")))


READERS: dict[str, Callable[[Path], Corpus]] = {
    "potsdam_allahabad": read_potsdam_allahabad,
    "husain_2014": read_relative_clauses,
    "zuco": read_zuco,
    "geco": read_geco,
    "tables": read_tables,
}


def read_corpus(name: str, folder: Path) -> Corpus:
    """The corpus of the format `name` in `folder`."""
    if name not in READERS:
        raise unknown("corpus format", name, READERS)
    if not folder.is_dir():
        raise ReadlabError(f"There is no folder {folder}. `readlab fetch` gets the public corpora.")
    with naming(folder):
        return READERS[name](folder).checked()
