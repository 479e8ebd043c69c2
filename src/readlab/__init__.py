"""What makes a word hard to read: predictors, mixed models and correlations, on DataFrames."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from readlab.errors import ReadlabError as ReadlabError

if TYPE_CHECKING:
    from readlab.analysis.base import Analysis as Analysis
    from readlab.corpus.corpus import Corpus as Corpus
    from readlab.corpus.exclusions import exclude as exclude
    from readlab.corpus.inputs import read_words as read_words
    from readlab.corpus.loading import load_study as load_study
    from readlab.corpus.loading import reading_measures as reading_measures
    from readlab.corpus.norms import norms as norms
    from readlab.corpus.tables import read_table as read_table
    from readlab.experiment.factorial import factorial as factorial
    from readlab.experiment.stimuli import compare_stimuli as compare_stimuli
    from readlab.io.tables import write_table as write_table
    from readlab.lm.importance import importance as importance
    from readlab.lm.surprisal import surprisal as surprisal
    from readlab.parser.evaluation import evaluate as evaluate
    from readlab.parser.model import load_model as load_model
    from readlab.parser.predictors import parse as parse
    from readlab.parser.training import train as train
    from readlab.predictors.base import Column as Column
    from readlab.predictors.base import Predictor as Predictor
    from readlab.predictors.controls import controls as controls
    from readlab.predictors.spillover import spillover as spillover
    from readlab.stats.calibration import calibrated_formula as calibrated_formula
    from readlab.stats.comparison import adjust_p as adjust_p
    from readlab.stats.comparison import held_out_gain as held_out_gain
    from readlab.stats.comparison import likelihood_ratio_test as likelihood_ratio_test
    from readlab.stats.comparison import parametric_bootstrap as parametric_bootstrap
    from readlab.stats.correlation import correlate as correlate
    from readlab.stats.fitting import fit as fit
    from readlab.stats.power import power as power

# Each name is imported on first use, so that none pays for another's libraries.
_HOMES = {
    "Analysis": "analysis.base",
    "Column": "predictors.base",
    "Predictor": "predictors.base",
    "read_words": "corpus.inputs",
    "read_table": "corpus.tables",
    "Corpus": "corpus.corpus",
    "load_study": "corpus.loading",
    "reading_measures": "corpus.loading",
    "exclude": "corpus.exclusions",
    "write_table": "io.tables",
    "norms": "corpus.norms",
    "controls": "predictors.controls",
    "spillover": "predictors.spillover",
    "importance": "lm.importance",
    "surprisal": "lm.surprisal",
    "evaluate": "parser.evaluation",
    "load_model": "parser.model",
    "parse": "parser.predictors",
    "train": "parser.training",
    "adjust_p": "stats.comparison",
    "held_out_gain": "stats.comparison",
    "likelihood_ratio_test": "stats.comparison",
    "parametric_bootstrap": "stats.comparison",
    "calibrated_formula": "stats.calibration",
    "power": "stats.power",
    "correlate": "stats.correlation",
    "fit": "stats.fitting",
    "factorial": "experiment.factorial",
    "compare_stimuli": "experiment.stimuli",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'readlab' has no attribute {name!r}")
    return getattr(import_module(f"readlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return ["ReadlabError", *_HOMES]
