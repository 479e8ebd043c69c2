"""The power of a planned experiment, from a pilot's readings."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from readlab.analysis.base import Metric, PredictedCorpus, Result
from readlab.analysis.factorial import ExperimentAnalysis
from readlab.analysis.privacy import without_personal_values
from readlab.errors import ReadlabError
from readlab.experiment.settings import MEASURE, Factors
from readlab.report.blocks import Figure, Section, tables_of
from readlab.report.study import Analysed, Study
from readlab.report.wording import ALPHA, listed, with_models
from readlab.stats.calibration import family_of
from readlab.stats.power import MAX_DRAWS, Power, power
from readlab.stats.power.plot import power_figure

ENOUGH = 0.8


class PowerAnalysis(ExperimentAnalysis):
    """Simulates the test of `term` in the first measure, with a true `effect`, at each of `sizes`.

    With `factors`, the model is the factorial analysis's at the critical region, and `alpha` is by
    default divided by that analysis's number of models. Otherwise it is the `formula`.
    """

    kind: Literal["power"] = "power"
    factors: Factors = Field(default_factory=dict, max_length=4)
    term: str
    effect: float | str | None = None
    sizes: dict[str, int | list[int]] = Field(default_factory=dict)
    draws: int = Field(default=1000, ge=1, le=MAX_DRAWS)
    alpha: float | None = Field(default=None, gt=0, lt=1)
    seed: int = Field(default=0, ge=0)

    citations: ClassVar[tuple[str, ...]] = ("mixed models", "Satterthwaite")

    @model_validator(mode="after")
    def _has_a_model(self) -> Self:
        of_designs = self.critical is not None or self.spillover or self.before or self.residual
        if not self.factors and (of_designs or not self.formula):
            raise ReadlabError("Power needs the experiment's `factors`, or a `formula` and `rows`.")
        return self

    def check(self, corpus: PredictedCorpus) -> None:
        self._simulated(corpus, draws=1)

    def run(self, corpus: PredictedCorpus) -> Result:
        found, formula = self._simulated(corpus, self.draws)
        facts: dict[str, Any] = {"term": self.term, "formula": formula, "alpha": found.alpha}
        facts |= {"coefficient": found.effect, "effect": found.response_effect}
        facts["unit"] = "ms" if "ms" in str(self.effect).lower() else "in the measure's unit"
        facts["notes"] = without_personal_values(" ".join(found.notes), corpus.readings)
        curve = found.curve.rename(columns={group: f"n {group}" for group in found.sizes})
        return Result(curve, {"plan": pd.DataFrame([facts])})

    def _simulated(self, corpus: PredictedCorpus, draws: int) -> tuple[Power, str]:
        if self.factors:
            plans = self.plans(corpus)
            plan = next(p for p in plans if p.sample.region in ("critical", "trial"))
            rows, formula, alpha = plan.sample.rows, plan.formula(), ALPHA / len(plans)
            options = plan.options(formula)
        else:
            rows, alpha = self.chosen(corpus.joined(), self.measures), ALPHA
            formula = str(self.formula).replace(MEASURE, self.measures[0])
            options = {"family": family_of(rows, self.measures[0]), "contrasts": self.contrasts}
        options |= {"effect": self.effect, "sizes": self.sizes, "alpha": self.alpha or alpha}
        return power(rows, formula, self.term, draws=draws, seed=self.seed, **options), formula

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            size = " ".join(f"{name[2:]} {row[name]}" for name in _groups(result.table)) or "pilot"
            yield Metric(f"{size}/power", row["power"])
            yield Metric(f"{size}/exaggeration", row["exaggeration"], headline=False)

    def notes(self, result: Result) -> Iterable[str]:
        (plan,) = result.details["plan"].to_dict("records")
        return filter(None, [f"{_test(plan)}, in {plan['formula']}", plan["notes"]])

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "power")
        section.proviso = (
            "The intervals allow only for the number of draws. The pilot's variances are taken as "
            "true, and are themselves uncertain."
        )
        for variant, own in analysed.main_tables("curve").items():
            curve, (plan,) = own["curve"], own["plan"].to_dict("records")
            enough = curve[curve["power"] >= ENOUGH]
            best = (enough if len(enough) else curve.nlargest(1, "power")).to_dict("records")[0]
            groups = {name: name[2:] for name in _groups(curve)}
            size = listed(
                [f"{best[name]} {groups[name]}s" for name in groups] or ["the pilot's rows"]
            )
            verdict = "reaches" if len(enough) else "falls short of"
            sentence = (
                f"{_test(plan)}, {verdict} {ENOUGH:.0%} power{with_models([variant])}. "
                f"With {size}, it has {best['power']:.0%} "
                f"({best['lower']:.0%} to {best['upper']:.0%})."
            )
            section.findings.append(sentence)
            section.blocks += filter(None, [f"Formula: {plan['formula']}", plan["notes"]])
            if groups:
                drawn = power_figure(curve.rename(columns=groups), list(groups.values()), "")
                name = f"curve-{variant}".removesuffix("-")
                section.blocks.append(Figure(name, f"{_test(plan)}.", drawn))
        caption = "Power, and how many times too large a significant estimate is, by size"
        section.blocks += tables_of(analysed, caption)
        return section


def _groups(curve: pd.DataFrame) -> list[str]:
    return [name for name in curve.columns if name.startswith("n ")]


def _test(plan: dict[Any, Any]) -> str:
    return (
        f"The test of {plan['term']} at alpha = {plan['alpha']:.3g}, with a true effect of "
        f"{plan['effect']:.3g} {plan['unit']}"
    )
