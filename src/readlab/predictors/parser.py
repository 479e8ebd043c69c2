"""A trained parser as a Predictor."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.corpus.treebank.universal import recorded_source
from readlab.corpus.words import KEY
from readlab.errors import ReadlabError
from readlab.parser.annotation import annotate
from readlab.parser.model import load_model
from readlab.parser.model.decoding import WIDEST_BEAM
from readlab.parser.predictors import Retrieval, describe_columns, gold_costs, parse, parse_trees
from readlab.parser.training import load_feature_set
from readlab.predictors.base import Column, Predictions, Predictor, file_digest
from readlab.predictors.model_input import model_input
from readlab.predictors.treebank import TreebankSettings
from readlab.predictors.widths import main_width
from readlab.settings import Settings

# These are counted on the finished tree, so they depend on later words with every parser.
_FROM_TREES = {"integration": "words", "storage": "heads"}
_FROM_TREES |= {f"gold_{name}": unit for name, unit in _FROM_TREES.items()}
_UNITS = _FROM_TREES | {"retrieval": "ms", "parse_time": "ms"}


class Beam(Settings):
    """How a parser searches, and in which unit it reports."""

    k: list[Annotated[int, Field(ge=1, le=WIDEST_BEAM)]] = Field(min_length=1)
    unit: Literal["bits", "nats"] = "bits"
    retrieval: Retrieval = Retrieval()

    @model_validator(mode="after")
    def _distinct_widths(self) -> Self:
        if len(set(self.k)) < len(self.k):
            raise ReadlabError("k lists a width twice.")
        return self


class Parser(Predictor):
    """The parser in the file `model`, which was trained on `treebank` with these `features`.

    The file `withheld` lists the sentences that its training left out. Unless `from_text` is set,
    stimuli take their annotation from those. `text` is the column of the words that it reads.
    """

    slow: ClassVar[bool] = True

    model: Path
    withheld: Path
    treebank: TreebankSettings
    beam: Beam
    features: str
    labelled: bool
    from_text: bool
    text: str

    def columns(self) -> dict[str, Column]:
        settings = load_feature_set(self.features)
        labels = describe_columns(settings.generative)
        labels["surprisal_from_text"] = f"{labels['surprisal']}, from the text alone"
        for name in ("integration", "storage"):
            labels[f"gold_{name}"] = f"{labels[name]} in the treebank's tree"
        return {
            name: Column(
                label=label,
                unit=_UNITS.get(name, self.beam.unit),
                looks_ahead=name in _FROM_TREES or not settings.incremental,
                by_width=True,
            )
            for name, label in labels.items()
        }

    def files(self) -> list[Path]:
        return [self.model, self.withheld, *[Path(self.treebank.train)] * (not self.from_text)]

    def parameters(self, version: str) -> dict[str, Any]:
        own = self.model_dump(mode="json", exclude={"model", "withheld", "beam"})
        beam = self.beam.model_dump(mode="json", exclude={"k"})
        return own | beam | {"model_sha256": file_digest(self.model)}

    def topics(self) -> dict[str, str]:
        name = self.treebank.name
        return {"parser": "", f"treebank {name}": f"the treebank {name}" * (not self.citations())}

    def citations(self) -> list[str]:
        source = recorded_source(Path(self.treebank.train))
        return [f"{source['citation']} Licence: {source['licence']}."] if source else []

    def predict(self, words: pd.DataFrame) -> pd.DataFrame:
        return words.merge(self.predictions(words).table, on=KEY)

    def predictions(self, words: pd.DataFrame, checkpoint: Path | None = None) -> Predictions:
        words, model = self._input(words), load_model(self.model)
        withheld = [] if self.from_text else json.loads(self.withheld.read_bytes())
        source = self.treebank.read("train").only(withheld) if withheld else None
        tokens = annotate(model, words, source)
        tagged = annotate(model, words) if tokens["carried"].any() else None
        parsed = partial(parse, model, words, unit=self.beam.unit, retrieval=self.beam.retrieval)

        def at_width(k: int) -> pd.DataFrame:
            table = parsed(k, tokens=tokens)
            from_text = table if tagged is None else parsed(k, tokens=tagged)
            return table.assign(surprisal_from_text=from_text["surprisal"], k=k)

        gold = gold_costs(tokens).set_index(KEY).add_prefix("gold_")
        table = pd.concat(map(at_width, self.beam.k), ignore_index=True).join(gold, on=KEY)
        details = {"tokens": tokens, "trees": parse_trees(model, tokens, main_width(self.beam.k))}
        columns, warnings = self.columns(), list(filter(None, [model.tokeniser.warning]))
        return Predictions(table[[*KEY, "k", *columns]], columns, details, warnings)

    def columns_on(self, words: pd.DataFrame) -> dict[str, Column]:
        self._input(words)
        return self.columns()

    def _input(self, words: pd.DataFrame) -> pd.DataFrame:
        return model_input(words, self.text, self.treebank.lowercase)
