"""The programs whose results readlab knows. To add one, write a `Format` and list it here."""

from readlab.corpus.study.formats.base import Format
from readlab.corpus.study.formats.eyelink import FixationReport, InterestAreaReport
from readlab.corpus.study.formats.ibex import Ibex
from readlab.corpus.study.formats.linger import LingerResults, LingerTable

# The first that recognises the readings is used. Any other table is a plain `Format`.
FORMATS: list[Format] = [
    Ibex(),
    LingerResults(),
    FixationReport(),
    InterestAreaReport(),
    LingerTable(),
]
