"""The programs whose results readlab knows. To add one, write a `Format` and list it here."""

from readlab.corpus.study.formats.base import Format
from readlab.corpus.study.formats.eyelink import FixationReport, InterestAreaReport
from readlab.corpus.study.formats.ibex import Ibex
from readlab.corpus.study.formats.jspsych import JsPsych
from readlab.corpus.study.formats.linger import LingerResults, LingerTable
from readlab.corpus.study.formats.psychopy import PsychoPy
from readlab.corpus.study.formats.region_columns import RegionColumns

# The first that recognises the readings is used. Any other table is a plain `Format`.
FORMATS: list[Format] = [
    Ibex(),
    LingerResults(),
    JsPsych(),
    FixationReport(),
    InterestAreaReport(),
    PsychoPy(),
    RegionColumns(),
    LingerTable(),
]
