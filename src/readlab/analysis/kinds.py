"""Every kind of analysis, told apart by the key `kind`."""

from typing import Annotated

from pydantic import Field

from readlab.analysis.descriptive import Listing, LogMeans, PairedTest, WordCorrelations
from readlab.analysis.importance import (
    FixationCorrelations,
    ImportanceProfile,
    LexicalCorrelations,
    PairedCorrelations,
)
from readlab.analysis.ranking import Ranking
from readlab.analysis.regression import Regression
from readlab.analysis.robustness import Robustness

AnyAnalysis = Annotated[
    Regression
    | Ranking
    | Robustness
    | FixationCorrelations
    | LexicalCorrelations
    | ImportanceProfile
    | PairedCorrelations
    | WordCorrelations
    | PairedTest
    | LogMeans
    | Listing,
    Field(discriminator="kind"),
]
