"""Predictors ranked by how much each adds to the controls, on sentences held out from the fit."""

from typing import Literal

import pandas as pd
from pydantic import Field, NonNegativeInt

from readlab.analysis.base import LOOKS_AHEAD, Result
from readlab.analysis.modelling import Modelling, describe_dropped, for_measure
from readlab.corpus.corpus import Corpus
from readlab.io.columns import plain
from readlab.predictors.spillover import MOST_LAGS, lagged_names, source_column
from readlab.stats.comparison import held_out_gain


class Ranking(Modelling):
    """Each of `predictors` is added in turn to `formula`, which has the controls, with its values
    on the `spillover` previous words. All models of a measure share their rows and folds.

    A model's predictors are marked if they see later words; `looks_ahead` names the corpus's own.
    `by` is the column whose levels are held out.
    """

    kind: Literal["ranking"]
    formula: str
    predictors: list[str] = Field(min_length=1)
    spillover: int = Field(default=0, ge=0, le=MOST_LAGS)
    looks_ahead: list[str] = Field(default_factory=list)
    by: str = "sentence_id"
    folds: int = Field(default=10, ge=2)
    seed: NonNegativeInt = 0

    def all_formulas(self) -> list[str]:
        return [f"{self.formula} + {terms}" for terms in self._terms().values()]

    def reads(self) -> list[str]:
        return [*super().reads(), self.by, *self.looks_ahead]

    def run(self, corpus: Corpus) -> Result:
        ahead = set(map(plain, [*self.looks_ahead, *corpus.words.attrs.get(LOOKS_AHEAD, [])]))
        tables = []
        metrics: dict[str, float] = {}
        for measure, rows, removed in self._by_measure(corpus.joined()):
            baseline = for_measure(self.formula, measure)
            gains = held_out_gain(
                rows,
                baseline,
                self._terms(),
                by=self.by,
                folds=self.folds,
                seed=self.seed,
                **self._options(),
            )
            table = gains.rename(columns={"model": "predictor"}).assign(
                dropped=describe_dropped(removed | gains.attrs["dropped"]), baseline=baseline
            )
            table = table.sort_values("gain", ascending=False, kind="stable")
            table.insert(0, "measure", measure)
            table.insert(1, "rank", range(1, len(table) + 1))
            table.insert(
                3, "looks_ahead", [plain(source_column(x)) in ahead for x in table["predictor"]]
            )
            tables.append(table)
            metrics[f"{measure}/converged"] = float(table["converged"].all())
            for predictor, gain in zip(table["predictor"], table["gain"], strict=True):
                metrics[f"{measure}/{predictor}/gain"] = gain
        return Result(pd.concat(tables, ignore_index=True), metrics)

    def _terms(self) -> dict[str, str]:
        return {
            predictor: " + ".join(
                f"`{name}`" for name in [predictor, *lagged_names(predictor, self.spillover)]
            )
            for predictor in self.predictors
        }
