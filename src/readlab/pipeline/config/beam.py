"""How the parsers search, and in which units they report."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from readlab.errors import ReadlabError
from readlab.parser.model.decoding import WIDEST_BEAM
from readlab.parser.predictors import Retrieval
from readlab.settings import Settings


class BeamSettings(Settings):
    k: list[Annotated[int, Field(ge=1, le=WIDEST_BEAM)]] = Field(min_length=1)
    unit: Literal["bits", "nats"] = "bits"
    retrieval: Retrieval = Retrieval()

    @model_validator(mode="after")
    def _distinct_widths(self) -> Self:
        if len(set(self.k)) < len(self.k):
            raise ReadlabError("k lists a width twice.")
        return self
