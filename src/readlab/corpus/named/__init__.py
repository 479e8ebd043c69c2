"""The corpus formats that readlab knows by name. Each reader takes the corpus's folder."""

from collections.abc import Callable
from pathlib import Path

from readlab.corpus.corpus import Corpus
from readlab.corpus.named.geco_zuco import read_geco, read_zuco
from readlab.corpus.named.husain_2014 import read_relative_clauses
from readlab.corpus.named.potsdam_allahabad import read_potsdam_allahabad
from readlab.corpus.tables import STANDARD_SPELLING
from readlab.corpus.tally import Tally
from readlab.corpus.word_columns import with_word_columns
from readlab.errors import ReadlabError, unknown
from readlab.io.tables import naming, read_cells

READERS: dict[str, Callable[[Path, Tally], Corpus]] = {
    "potsdam_allahabad": read_potsdam_allahabad,
    "husain_2014": read_relative_clauses,
    "zuco": read_zuco,
    "geco": read_geco,
}
NAMES = [*READERS, "tables"]


def read_corpus(
    name: str, folder: Path, tally: Tally | None = None, encoding: str | None = None
) -> Corpus:
    """The corpus of the format `name` in `folder`. `tally` counts the rows that are left out."""
    if name not in NAMES:
        raise unknown("corpus format", name, NAMES)
    if not folder.is_dir():
        raise ReadlabError(f"There is no folder {folder}. `readlab fetch` gets the public corpora.")
    with naming(folder):
        if name == "tables":
            return _read_tables(folder, tally or Tally(), encoding)
        return READERS[name](folder, tally or Tally()).checked()


def _read_tables(folder: Path, tally: Tally, encoding: str | None) -> Corpus:
    """A folder with words.csv and readings.csv."""
    files = (read_cells(folder / f"{name}.csv", encoding) for name in ("words", "readings"))
    corpus = Corpus(*(cells.typed(STANDARD_SPELLING) for cells in files)).checked()
    tally.count("read", "rows", 0, len(corpus.readings))
    if corpus.readings.empty or not corpus.has_words:
        return corpus
    return with_word_columns(corpus.words, corpus.readings, corpus.word_rows())
