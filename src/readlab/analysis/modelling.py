"""What the analyses with mixed models share: their measures, their rows and their formulas."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.analysis.base import Analysis, PredictedCorpus
from readlab.corpus.conditions import Condition, condition_columns, select
from readlab.corpus.levels import at_own_level, level_of
from readlab.corpus.settings import EYE_TIMES
from readlab.errors import ReadlabError, unknown
from readlab.experiment.settings import MEASURE
from readlab.io.columns import plain, with_columns, with_numbers
from readlab.predictors.spillover import MOST_LAGS, lagged_names, source_column
from readlab.stats.calibration import calibrated_formula, family_of, lagged_controls
from readlab.stats.formula import columns_of

USUAL_CONTROLS = ["word_length", "word_frequency"]
_TIMES = {plain(name) for name in (*EYE_TIMES, "rt")}


@dataclass(frozen=True)
class Sample:
    """The `rows` that a measure's models get, and how many of the corpus's `total` were `removed`
    for each reason. `options` are the keywords that fit them."""

    measure: str
    rows: pd.DataFrame
    total: int
    removed: dict[str, int]
    options: dict[str, Any]

    def dropped(self, by_model: dict[str, int]) -> str:
        """All that was removed, here and by a model, for a cell of a table."""
        return "; ".join(f"{n} {why}" for why, n in (self.removed | by_model).items())

    def account(self, by_model: dict[str, int]) -> pd.DataFrame:
        """A row for each step from the corpus to a model, in words that follow a count of rows."""
        steps = [(self.measure, "in the corpus", 0, self.total)]
        for reason, count in [*self.removed.items(), *by_model.items()]:
            if reason.startswith("not "):
                reason = f"that do not meet “{reason.removeprefix('not ')}”"
            elif reason.startswith("missing "):
                reason = f"with no value of {reason.removeprefix('missing ')}"
            steps.append((self.measure, reason, count, steps[-1][-1] - count))
        return pd.DataFrame(steps, columns=["measure", "step", "excluded", "remaining"])


class Modelling(Analysis):
    """In order: `rows` are chosen, `standardize` is z-scored over them, and `fitted_rows` are
    chosen. Each of `measures` takes the place of {measure} in those and in formulas. A measure
    that belongs to a whole trial or another unit gets one row for each."""

    measures: list[str] = Field(min_length=1)
    standardize: list[str] = Field(default_factory=list)
    fitted_rows: list[Condition] = Field(default_factory=list)
    family: Literal["gaussian", "binomial"] | None = None
    contrasts: dict[str, str | dict[str, dict[str, float]]] = Field(default_factory=dict)

    citations: ClassVar[tuple[str, ...]] = ("mixed models", "Satterthwaite")

    @abstractmethod
    def written_formulas(self) -> list[str]:
        """Every formula that the settings spell out."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        columns = [*self.model_columns(), *self.reads_if_present()]
        for name in set(self.standardize).difference(columns):
            raise unknown("formula column", name, columns)
        for factor in self.contrasts:
            if factor.isidentifier() and plain(factor) not in map(plain, columns):
                raise unknown("formula column for `contrasts`", factor, columns)
        for formula in [formula for formula in self.written_formulas() if MEASURE not in formula]:
            if len(self.measures) > 1:
                raise ReadlabError(f"With several measures, write {MEASURE} in the formula.")
            if plain(self.measures[0]) not in map(plain, columns_of(formula)):
                raise ReadlabError(
                    f"The results would be labelled {self.measures[0]}, which the formula does not "
                    f"have. Correct `measures`, or write {MEASURE} in the formula."
                )
        return self

    def reads(self) -> list[str]:
        return self.model_columns()

    def measured(self) -> list[str]:
        return self.measures

    def readings_used(self, corpus: PredictedCorpus) -> pd.DataFrame:
        # A model's tables describe all of its rows at once.
        return corpus.readings.iloc[:0]

    def model_columns(self) -> list[str]:
        """The columns of the measures, of their formulas, and of `fitted_rows`."""
        return [
            column
            for measure in self.measures
            for column in (*self.variables(measure), *condition_columns(self._conditions(measure)))
        ]

    def variables(self, measure: str) -> list[str]:
        """The columns that the measure's models must have."""
        formulas = [for_measure(formula, measure) for formula in self.written_formulas()]
        return [measure, *(name for formula in formulas for name in columns_of(formula))]

    def samples(self, joined: pd.DataFrame) -> Iterator[Sample]:
        """Each measure's rows."""
        table = with_numbers(with_columns(joined, self.model_columns()), self.standardize)
        table, removed = select(table, self.rows)
        for measure in self.measures:
            conditions = [*self._conditions(measure), *self._without_skips(table, measure)]
            rows, unfitted = select(table, list(dict.fromkeys(conditions)))
            counts = removed | {why: n + removed.get(why, 0) for why, n in unfitted.items()}
            present = [name for name in self.reads_if_present() if name in rows]
            columns = list(dict.fromkeys([*self.variables(measure), *present]))
            if rows[measure].isna().all():
                raise ReadlabError(f"None of the chosen rows has a value of {measure}.")
            own = at_own_level(rows, measure, columns[1:])
            if repeats := len(own) < rows[measure].count():
                if missing := int(rows[measure].isna().sum()):
                    counts[f"missing {measure}"] = missing
                why = f"that repeat their {level_of(rows, measure)}'s one value of {measure}"
                counts[why] = int(rows[measure].count()) - len(own)
            # Conditions speak of a column's own values, so z-scores come only now.
            scaled = own if repeats else table
            own = own.assign(**{n: _z_scores(scaled[n]) for n in self.standardize if n in own})
            family = self.family or (
                "gaussian" if self.written_formulas() else family_of(own, measure)
            )
            options = {"family": family, "contrasts": self.contrasts}
            yield Sample(measure, own, len(joined), counts, options)

    def _conditions(self, measure: str) -> list[str]:
        return [for_measure(condition, measure) for condition in self.fitted_rows]

    def _without_skips(self, table: pd.DataFrame, measure: str) -> list[str]:
        """The condition that leaves out skipped words, if readlab is to add one."""
        return []


class PredictorModelling(Modelling):
    """Models of `predictors`, each with its values on the `spillover` previous words.

    With no `formula`, a calibrated one is built from the levels of the data. It has the `controls`
    at the same lags, by default each word's length and frequency. It models the measure's `log`,
    by default if all its values are above 0. A reading time of 0 is a skip, and is left out.
    """

    formula: str | None = None
    predictors: list[str] = Field(default_factory=list)
    spillover: int = Field(default=0, ge=0, le=MOST_LAGS)
    controls: list[str] | None = None
    log: bool | None = None

    @model_validator(mode="after")
    def _says_what_to_fit_once(self) -> Self:
        if self.formula and (self.controls is not None or self.log is not None):
            raise ReadlabError("With a `formula`, write the controls and the logarithm in it.")
        return self

    def lagged(self, predictor: str) -> list[str]:
        """A predictor, and its spillover."""
        return [predictor, *lagged_names(predictor, self.spillover)]

    def tested(self) -> list[str]:
        return [name for predictor in self.predictors for name in self.lagged(predictor)]

    def variables(self, measure: str) -> list[str]:
        # A predictor such as a:b is an interaction.
        parts = [part for name in self.tested() for part in name.split(":")]
        return [*super().variables(measure), *parts, *(self.controls or [])]

    def reads_if_present(self) -> list[str]:
        needed = self.model_columns()
        controls = USUAL_CONTROLS if self.controls is None else self.controls
        # A written formula that lacks a control's lag gets it in the calibrated model beside it.
        controls = needed if self.formula else controls
        optional = [*controls, *lagged_controls(needed, controls)]
        return [name for name in dict.fromkeys(optional) if name not in needed]

    def formula_for(self, sample: Sample, corpus: PredictedCorpus, baseline: bool = False) -> str:
        """The written formula, or the calibrated one. A `baseline` lacks the predictors."""
        if self.formula:
            return for_measure(self.formula, sample.measure)
        rows, controls = sample.rows, self.controls
        if controls is None:
            usual = USUAL_CONTROLS if self._of_single_words(corpus) else []
            controls = [name for name in usual if name in rows and rows[name].nunique() > 1]
        return calibrated_formula(
            rows, sample.measure, self.tested(), controls, log=self.log, baseline=baseline
        )

    def _built_formulas(self, formulas: pd.Series, role: str) -> list[str]:
        """A line for each of the `formulas` that were fitted, unless the user wrote them."""
        return [] if self.formula else [f"The {role} is {each}" for each in formulas.unique()]

    def _of_single_words(self, corpus: PredictedCorpus) -> bool:
        """Whether a predictor differs between the words of a sentence, as no condition does."""
        named = {plain(source_column(name)) for name in self.predictors}
        words = corpus.words
        return any(
            words[name].groupby(words["sentence_id"]).nunique().max() > 1
            for name in words.columns
            if plain(name) in named
        )

    def _without_skips(self, table: pd.DataFrame, measure: str) -> list[str]:
        if self.formula or self.log is False or plain(measure) not in _TIMES:
            return []
        return [f"{measure} > 0"] if with_numbers(table, [measure])[measure].min() == 0 else []


def for_measure(text: str, measure: str) -> str:
    return text.replace(MEASURE, measure)


def _z_scores(column: pd.Series) -> pd.Series:
    if column.nunique() < 2:
        raise ReadlabError(f"Cannot standardize {column.name!r}: it is constant.")
    return (column - column.mean()) / column.std()
