"""The constants of ACT-R's retrieval cost (Lewis and Vasishth 2005)."""

import math
from dataclasses import dataclass

from readlab.errors import ReadlabError, unknown
from readlab.parser.model.compiled.beam import BEST, MAXIMUM, MEAN
from readlab.parser.model.compiled.states import Timing

AGGREGATES = {"max": MAXIMUM, "mean": MEAN, "best": BEST}


@dataclass(frozen=True)
class Retrieval:
    """An arc retrieves the stack's top in `T = latency_factor * exp(-A)` ms.

    The activation is `A = ln(age ** -decay) + max_association - ln(fan)`. A word's times are the
    beam's `max`, its `mean` by probability, or those of its `best` state. The defaults are the
    values of Agrawal, Agarwal and Husain's (2017) program.
    """

    latency_factor: float = 14.0
    decay: float = 0.5
    max_association: float = 1.5
    production_time: float = 50.0
    reading_time: float = 1.0
    aggregate: str = "max"

    def __post_init__(self) -> None:
        if self.aggregate not in AGGREGATES:
            raise unknown("aggregate", self.aggregate, AGGREGATES)
        for name in ("latency_factor", "max_association", "production_time", "reading_time"):
            if not 0 <= getattr(self, name) < math.inf:
                raise ReadlabError(f"{name} must be a number from 0 up.")
        if not 0 <= self.decay < 1:
            raise ReadlabError("decay must be at least 0 and below 1.")

    def for_beam(self) -> tuple[Timing, int]:
        """The constants and the aggregation as the beam takes them."""
        scale = self.latency_factor * math.exp(-self.max_association)
        times = map(float, (self.decay, self.production_time, self.reading_time))
        return Timing(scale, *times), AGGREGATES[self.aggregate]
