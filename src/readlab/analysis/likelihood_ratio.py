"""Likelihood-ratio tests of predictors, or of a user's models, against a baseline."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.analysis.base import Metric, PredictedCorpus, Result, marks_of
from readlab.analysis.modelling import PredictorModelling, Sample, for_measure
from readlab.errors import ReadlabError
from readlab.report.blocks import Section, tables_of
from readlab.report.experiment.numbers import p_stated
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, fixed, opened, unconverged, with_models
from readlab.stats.comparison import likelihood_ratio_test
from readlab.stats.comparison.models import named_formulas
from readlab.stats.corrections import adjust_p
from readlab.stats.formula.design import build_designs

# What follows the fixed effects in a formula that readlab has built.
_RANDOM = " + ("


class LikelihoodRatio(PredictorModelling):
    """Tests each of `predictors`, with its spillover, against a baseline that has the controls and
    all the random effects. Or tests each of `models`, which are terms to add or whole formulas,
    against `formula`. With `draws`, p comes from a parametric bootstrap."""

    kind: Literal["lrt"] = "lrt"
    models: list[str] = Field(default_factory=list)
    draws: int = Field(default=0, ge=0)
    seed: int = Field(default=0, ge=0)

    citations: ClassVar[tuple[str, ...]] = ("mixed models",)

    @model_validator(mode="after")
    def _has_one_baseline(self) -> Self:
        is_written = bool(self.formula and self.models and not (self.predictors or self.spillover))
        if not (is_written or (self.predictors and not (self.formula or self.models))):
            raise ReadlabError(
                "An lrt needs either `predictors`, with any `spillover`, or a baseline `formula` "
                "and the `models` to test against it."
            )
        return self

    def written_formulas(self) -> list[str]:
        if not self.formula:
            return []
        return [self.formula, *(m if "~" in m else f"{self.formula} + {m}" for m in self.models)]

    def check(self, corpus: PredictedCorpus) -> None:
        for sample in self.samples(corpus.joined()):
            for baseline, models in self._comparisons(sample, corpus):
                formulas = [baseline, *named_formulas(baseline, models).values()]
                list(build_designs(sample.rows, formulas, **sample.options))

    def run(self, corpus: PredictedCorpus) -> Result:
        tests, accounts = [], []
        for sample in self.samples(corpus.joined()):
            for baseline, models in self._comparisons(sample, corpus):
                table = likelihood_ratio_test(
                    sample.rows,
                    baseline,
                    models,
                    draws=self.draws,
                    seed=self.seed,
                    **sample.options,
                )
                account = sample.account(table.attrs["dropped"])
                accounts.append(account.assign(model=", ".join(models)))
                table = table.assign(measure=sample.measure, baseline=baseline)
                tests.append(table.drop(columns=["warning", "dropped", "p_fdr"]))
        table = pd.concat(tests, ignore_index=True)
        table["calibrated"], table["p_holm"] = table["missing_terms"] == "", adjust_p(table["p"])
        table = table[["measure", *table.columns.drop("measure")]]
        return Result(table, {"rows": pd.concat(accounts, ignore_index=True)})

    def _comparisons(
        self, sample: Sample, corpus: PredictedCorpus
    ) -> Iterator[tuple[str, dict[str, str]]]:
        """Each baseline, and the models to test against it by name."""
        if self.formula:
            models = {model: for_measure(model, sample.measure) for model in self.models}
            yield self.formula_for(sample, corpus), models
        for predictor in self.predictors:
            alone = self.model_copy(update={"predictors": [predictor]})
            full = alone.formula_for(sample, corpus)
            controls = alone.formula_for(sample, corpus, baseline=True).partition(_RANDOM)[0]
            # The baseline keeps the predictor's slopes, so that only its mean effect is tested.
            yield "".join([controls, *full.partition(_RANDOM)[1:]]), {predictor: full}

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            name = f"{row['measure']}/{row['model']}"
            yield Metric(f"{name}/chi_square", row["statistic"], marks=marks_of(row))
            yield Metric(f"{name}/p_holm", row["p_holm"], marks=marks_of(row))

    def notes(self, result: Result) -> Iterable[str]:
        return self._built_formulas(result.table["baseline"], "baseline")

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "likelihood-ratio tests")
        table = analysed.table
        for variant, own in analysed.by_variant(analysed.main_rows(table)).items():
            for row in own[own["converged"] & own["calibrated"]].to_dict("records"):
                verdict = "improves" if row["p_holm"] < ALPHA else "does not clearly improve"
                sentence = (
                    f"{row['model']} {verdict} the model of {row['measure']}: χ²({row['df']}) = "
                    f"{fixed(row['statistic'])}, corrected {p_stated(row['p_holm'])}."
                )
                section.findings.append(opened(with_models([variant]), sentence))
        section.proviso = (
            f"Clear means p < {ALPHA} after Holm's correction over the measures and models"
            f"{analysed.at_main_width}.{analysed.definitions(table['model'].unique())}"
        )
        section.warnings = unconverged(table, "comparison") + [
            f"Not calibrated: the models lack {missing}. No claim rests on those."
            for missing in table.loc[~table["calibrated"], "missing_terms"].unique()
        ]
        section.blocks += [f"Baseline: {formula}" for formula in table["baseline"].unique()]
        section.blocks += tables_of(
            analysed, "Each model against its baseline", table.drop(columns="baseline")
        )
        return section
