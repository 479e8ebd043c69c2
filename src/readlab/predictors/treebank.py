"""The treebank that a parser is trained and tested on."""

from typing import Literal

from pydantic import Field

from readlab.corpus.treebank import Treebank, read_treebank
from readlab.settings import Settings


class TreebankSettings(Settings):
    name: str = "treebank"
    train: str
    test: str
    withhold: list[str] = Field(default_factory=list)
    similarity: float = Field(default=0.75, gt=0, le=1)
    lowercase: bool = False
    encoding: str | None = None

    def read(self, split: Literal["train", "test"]) -> Treebank:
        treebank = read_treebank(getattr(self, split), self.encoding, split)
        return treebank.lowercased() if self.lowercase else treebank
