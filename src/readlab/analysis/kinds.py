"""From settings to an analysis: one of readlab's by its `kind`, or a user's by its `_target_`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from readlab.analysis.base import Analysis
from readlab.analysis.factorial import FactorialAnalysis
from readlab.analysis.fixation_correlations import FixationCorrelations
from readlab.analysis.function import FunctionAnalysis
from readlab.analysis.importance_profile import ImportanceProfile
from readlab.analysis.lexical_correlations import LexicalCorrelations
from readlab.analysis.likelihood_ratio import LikelihoodRatio
from readlab.analysis.listing import Listing
from readlab.analysis.log_means import LogMeans
from readlab.analysis.paired_correlations import PairedCorrelations
from readlab.analysis.paired_test import PairedTest
from readlab.analysis.power import PowerAnalysis
from readlab.analysis.ranking import Ranking
from readlab.analysis.regression import Regression
from readlab.analysis.robustness import Robustness
from readlab.analysis.stimuli import StimuliAnalysis
from readlab.analysis.word_correlations import WordCorrelations
from readlab.errors import ReadlabError, unknown
from readlab.own_code import load_target

_BUILT_IN: list[type[Analysis]] = [
    Regression,
    Ranking,
    Robustness,
    LikelihoodRatio,
    FactorialAnalysis,
    PowerAnalysis,
    StimuliAnalysis,
    FixationCorrelations,
    LexicalCorrelations,
    ImportanceProfile,
    PairedCorrelations,
    WordCorrelations,
    PairedTest,
    LogMeans,
    Listing,
]
KINDS = {kind.model_fields["kind"].default: kind for kind in _BUILT_IN}


def as_analysis(settings: Any) -> Analysis:
    """The analysis that a block of settings describes."""
    if isinstance(settings, Analysis):
        return settings
    if not isinstance(settings, dict) or ("kind" in settings) == ("_target_" in settings):
        raise ReadlabError(
            f"An analysis needs either a `kind` ({', '.join(KINDS)}) or a `_target_` that names "
            "your own code."
        )
    if "kind" in settings:
        if (kind := str(settings["kind"])) not in KINDS:
            raise unknown("kind of analysis", kind, KINDS)
        return KINDS[kind].model_validate(settings)
    own = load_target(settings["_target_"])
    if isinstance(own, type) and issubclass(own, Analysis):
        return own.model_validate(settings)
    if isinstance(own, type) or not callable(own):
        raise ReadlabError(
            f"{settings['_target_']} must be a function of a table, or a subclass of Analysis."
        )
    return FunctionAnalysis.from_settings(settings)


AnyAnalysis = Annotated[SerializeAsAny[Analysis], BeforeValidator(as_analysis)]
