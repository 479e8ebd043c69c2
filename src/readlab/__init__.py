"""What makes a word hard to read: predictors, mixed models and correlations, on DataFrames."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from readlab.errors import ReadlabError

if TYPE_CHECKING:
    pass

# Each verb is imported on first use, so that none pays for another's libraries.
_HOMES = {
    "train": "readlab.parser.training",
    "load_model": "readlab.parser.model",
    "evaluate": "readlab.parser.evaluation",
    "parse": "readlab.parser.predictors",
    "fit": "readlab.stats.fitting",
}

__all__ = ["ReadlabError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'readlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
