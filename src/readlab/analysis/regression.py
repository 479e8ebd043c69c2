"""A mixed model of reading times, for one measure or several."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import ndtri

from readlab.analysis.base import UNCALIBRATED, Metric, PredictedCorpus, Result, marks_of
from readlab.analysis.modelling import PredictorModelling, Sample
from readlab.analysis.privacy import FEWEST_READERS, reader_columns, without_personal_values
from readlab.errors import ReadlabError, unknown
from readlab.io.columns import plain
from readlab.report import effects
from readlab.report.blocks import Section, Table
from readlab.report.effects import BESIDE
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, counted, listed, unconverged
from readlab.stats.fitting import Fit, fit
from readlab.stats.formula.design import build_designs

log = logging.getLogger(__name__)

RESIDUAL_POINTS = 50
_INTERCEPT = "(Intercept)"
_FIGURES = {"estimate": "estimate", "se": "se", "t": "statistic", "p": "p"}


class Regression(PredictorModelling):
    """`formula` is fitted by REML, or else the calibrated model of `predictors`.

    The terms in `report` become metrics; by default the predictors', or all of a formula's. A
    formula that lacks terms for its tests to hold is fitted as written and, unless `calibrate` is
    off, once more with those terms.
    """

    kind: Literal["regression"] = "regression"
    report: list[str] = Field(default_factory=list)
    calibrate: bool = True

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if bool(self.formula) == bool(self.predictors) or (self.formula and self.spillover):
            raise ReadlabError(
                "A regression needs either `predictors`, with any `spillover`, or a `formula`."
            )
        return self

    def written_formulas(self) -> list[str]:
        return [self.formula] if self.formula else []

    def check(self, corpus: PredictedCorpus) -> None:
        for sample in self.samples(corpus.joined()):
            formula = self.formula_for(sample, corpus)
            (design,) = build_designs(sample.rows, [formula], **sample.options)
            self._reported(design.predictors.fixed.names)

    def run(self, corpus: PredictedCorpus) -> Result:
        parts = defaultdict(list)
        for sample in self.samples(corpus.joined()):
            formula = self.formula_for(sample, corpus)
            model = fit(sample.rows, formula, **sample.options)
            warnings = " ".join(model.warnings)
            coefficients = model.coefficients.assign(
                n=model.n,
                converged=model.converged,
                singular=model.singular,
                criterion=model.criterion,
                dropped=sample.dropped(model.dropped),
                formula=formula,
                warnings=warnings and without_personal_values(warnings, corpus.readings),
                reported=self._reported(model.terms),
                lost_terms=len(model.collinear),
                calibrated=not model.missing_terms,
                missing_terms=" + ".join(model.missing_terms),
            )
            if model.missing_terms and self.calibrate:
                coefficients = _beside_calibrated(coefficients, model, sample)
            tables = {
                "coefficients": coefficients,
                "variances": model.variances,
                "residuals": _residual_summary(model),
                "rows": sample.account(model.dropped).drop(columns="measure"),
            }
            for name, table in tables.items():
                parts[name].append(table.assign(measure=sample.measure)[["measure", *table]])
        details = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
        return Result(details.pop("coefficients"), details)

    def _reported(self, terms: list[str]) -> list[bool]:
        for term in self.report:
            if term not in terms:
                raise unknown("term", term, terms)
        if self.report or self.formula:
            return [term in self.report or not self.report for term in terms]
        # A factor's terms have its levels after its name, and a control may start like a predictor.
        controls = {*(self.controls or []), *self.reads_if_present()}.difference(self.tested())
        names = [name.split(":")[0] for name in self.predictors]
        return [t not in controls and t.lstrip("`").startswith(tuple(names)) for t in terms]

    def metrics(self, result: Result) -> Iterator[Metric]:
        for measure, rows in result.table.groupby("measure", sort=False):
            records = rows.to_dict("records")
            for name in ("n", "converged", "singular"):
                yield Metric(f"{measure}/{name}", records[0][name], headline=False)
            for row in (row for row in records if row["reported"]):
                yield from _term_metrics(row, "", marks_of(row))
                if pd.notna(row.get(f"{BESIDE}statistic")):
                    state = {key: row[BESIDE + key] for key in ("converged", "singular")}
                    marks = (mark for mark in marks_of(row | state) if mark != UNCALIBRATED)
                    yield from _term_metrics(row, BESIDE, tuple(marks))

    def notes(self, result: Result) -> Iterable[str]:
        return [*self._built_formulas(result.table["formula"], "model"), *_untested(result.table)]

    def private_rows(self, table: pd.DataFrame, corpus: PredictedCorpus) -> pd.Series:
        """The terms of a factor with a level that only one reader has, and then the intercept."""
        private = pd.Series(False, table.index)
        if "statistic" not in table:
            return private
        for name in self.reads_among([*corpus.readings, *corpus.words]):
            coded = table["term"].str.contains(rf"(?<!\w){re.escape(name)}[`)]?[^:`),]", case=False)
            coded &= ~table["term"].map(plain).isin(list(map(plain, self.columns())))
            if not coded.any() or not reader_columns(joined := corpus.joined(), [name]):
                continue
            if joined.groupby(name)["reader"].nunique().min() < FEWEST_READERS:
                private |= coded | (table["term"] == _INTERCEPT)
        return private

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "regression")
        section.background = bool(self.formula) and not self.report
        table = analysed.table
        slopes = table[table["term"] != _INTERCEPT]
        terms = self.report or list(slopes.loc[slopes["reported"], "term"].unique())
        fits = table.drop_duplicates(analysed.labels(table, "measure"))

        section.findings = [s for term in terms for s in effects.effect_sentences(analysed, term)]
        tests = counted(table["term"].isin(terms).sum(), "test")
        section.proviso = f"Clear means p < {ALPHA}, uncorrected for the {tests} here."
        section.proviso = section.proviso * bool(terms) + analysed.definitions(terms)
        if ahead := analysed.looking_ahead(terms):
            section.proviso += (
                f" Computed with words that a reader has not reached: {listed(ahead)}."
            )
        section.warnings = [*_untested(table), *_warnings(fits)]
        has_readers = study.texts[analysed.corpus].corpus.has_readers
        if has_readers and self.formula and "|" not in self.formula:
            section.warnings.append(
                "The model has no random effects, so it takes all readings as independent, and its "
                "p values may be too small."
            )

        formulas = [self.formula] if self.formula else fits["formula"].unique()
        section.blocks += [f"Formula: {formula}" for formula in formulas]
        if self.standardize:
            section.blocks.append(f"In standard deviations: {listed(self.standardize)}.")
        if len(slopes):
            section.blocks.append(effects.coefficient_figure(analysed, slopes))
        if terms and len(analysed.widths) > 1:
            section.blocks.append(effects.width_figure(analysed, terms))
        section.blocks += [*effects.coefficient_tables(analysed), *_diagnostics(analysed, fits)]
        section.blocks.append(effects.residual_figure(analysed))
        return section


def _beside_calibrated(coefficients: pd.DataFrame, model: Fit, sample: Sample) -> pd.DataFrame:
    """The coefficients beside those of the formula with its missing terms, if it can have them."""
    formula = " + ".join([model.formula, *model.missing_terms])
    try:
        twin = fit(sample.rows, formula, **sample.options)
    except ReadlabError as error:
        log.warning("No calibrated model could be fitted beside %s. %s", model.formula, error)
        return coefficients
    if twin.missing_terms:
        return coefficients
    figures = twin.coefficients.set_index("term").assign(
        converged=twin.converged, singular=twin.singular, formula=formula
    )
    return coefficients.join(figures.add_prefix(BESIDE), on="term")


def _term_metrics(row: dict[Any, Any], prefix: str, marks: tuple[str, ...]) -> Iterator[Metric]:
    for name, column in _FIGURES.items():
        headline = name == "t" and row["term"] != _INTERCEPT
        key = f"{row['measure']}/{row['term']}/{prefix}{name}"
        yield Metric(key, row[prefix + column], headline, marks)


def _untested(table: pd.DataFrame) -> Iterator[str]:
    """Why a measure has no test to show."""
    for measure, rows in table.groupby("measure", sort=False):
        if not rows["reported"].any():
            cause = "describes a single reader, and is only in the table under results/"
            if rows["lost_terms"].any():
                cause = "is constant, or repeats a control"
            yield f"No predictor of {measure} has a test here: each {cause}."


def _warnings(fits: pd.DataFrame) -> Iterator[str]:
    trusted = effects.trusted(fits)
    yield from unconverged(trusted)
    for (missing, mended), own in fits[~fits["calibrated"]].groupby(
        ["missing_terms", trusted["calibrated"]], sort=False
    ):
        remedy = (
            "The findings rest on the calibrated model that adds it, which stands beside it."
            if mended
            else "No claim rests on those."
        )
        yield (
            f"Not calibrated: {len(own)} of {counted(len(fits), 'fit')}. The formula lacks "
            f"{missing}, so its p values are too small. {remedy}"
        )
    if lost := fits["lost_terms"].gt(0).sum():
        yield f"Lost a term that is constant or repeats others: {counted(lost, 'fit')}."
    sound = fits["converged"] & fits["calibrated"] & (fits["lost_terms"] == 0)
    if warned := fits.loc[sound, "warnings"].ne("").sum():
        yield f"With other warnings: {counted(warned, 'fit')}."


def _diagnostics(analysed: Analysed, fits: pd.DataFrame) -> Iterator[Table]:
    labels = analysed.labels(fits, "measure")
    if len(warned := fits.loc[fits["warnings"] != "", [*labels, "warnings"]]):
        yield Table("warnings", "The fits with warnings.", warned, folded=len(warned) > 3)
    facts = fits[[*labels, "n", "converged", "singular", "criterion", "dropped"]]
    yield Table("fits", "The fits, and the rows that they dropped.", facts, folded=len(fits) > 6)
    variances = analysed.details["variances"].drop(columns="corpus")
    yield Table("variances", "Variances of the random effects and residuals.", variances, True)


def _residual_summary(model: Fit) -> pd.DataFrame:
    """Enough to draw the diagnostics, whatever the number of rows: quantiles of the standardized
    residuals against the normal's, and their mean and SD in equal groups by fitted value."""
    residuals, fitted = model.residuals.to_numpy(), model.fitted.to_numpy()
    residuals = residuals / residuals.std()
    points = min(RESIDUAL_POINTS, max(1, model.n // 2))
    # Even steps on the normal scale reach into the tails, where misfit shows.
    reach = ndtri(1 - 0.5 / model.n)
    normal = np.linspace(-reach, reach, points)
    ranked = ndtri((np.arange(model.n) + 0.5) / model.n)
    groups = np.array_split(np.argsort(fitted, kind="stable"), points)
    return pd.DataFrame(
        {
            "normal_quantile": normal,
            "residual_quantile": np.interp(normal, ranked, np.sort(residuals)),
            "fitted": [fitted[rows].mean() for rows in groups],
            "residual_mean": [residuals[rows].mean() for rows in groups],
            "residual_sd": [residuals[rows].std() for rows in groups],
        }
    )
