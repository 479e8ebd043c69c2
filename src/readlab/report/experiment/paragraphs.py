"""The methods and the results of a factorial experiment, in sentences that are computed from it."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from readlab.experiment.settings import FactorialSettings
from readlab.experiment.tables import Tables
from readlab.report.experiment import numbers
from readlab.report.experiment.numbers import Row, amount, contrast_name, p_stated, term_name
from readlab.report.wording import ALPHA, counted, listed, number, opened

_SCALES = {
    "log": "on the log scale",
    "reciprocal": "as negative reciprocals (−1000/x)",
    "raw": "untransformed",
    "logit": "with a logit link",
}


def methods(tables: Tables, settings: FactorialSettings, exclusions: pd.DataFrame | None) -> str:
    parts = [_design(tables), _exclusions(tables, exclusions), _regions(tables, settings)]
    parts += [_coding(tables, settings), _models(tables, settings), _inference(tables)]
    return " ".join(sentence for part in parts for sentence in part)


def _design(tables: Tables) -> Iterator[str]:
    design, models = tables.design, tables.models
    factors = [
        f"{row['factor']} ({row['levels']}; {row['readers']} readers and {row['items']} items)"
        for row in design.to_dict("records")
    ]
    if len(factors) > 1:
        yield f"The {' × '.join(map(str, design['count']))} design crossed {listed(factors)}."
    else:
        yield f"The design had one factor, {factors[0]}."
    yield (
        f"The analysis rests on {counted(models['readers'].max(), 'reader')} and "
        f"{counted(models['items'].max(), 'item')}, in {tables.cells['trials'].sum():,} trials."
    )


def _exclusions(tables: Tables, exclusions: pd.DataFrame | None) -> Iterator[str]:
    if exclusions is not None:
        # A step is counted first in its own unit, and then in the readings that went with it.
        steps = exclusions.drop_duplicates("step").query("step != 'read' and unit != 'rows'")
        shares = [f"{row['step']} ({_share(row)})" for row in steps.to_dict("records")]
        if shares:
            yield f"We excluded, in this order: {'; '.join(shares)}."
    rows = tables.rows
    for step, own in rows[rows["step"].str.startswith("that do not meet")].groupby(
        "step", sort=False
    ):
        if (first := own.iloc[0].to_dict())["excluded"]:
            yield f"We left out the rows {step} ({_share(first | {'unit': 'rows'})})."
    trials = tables.cells["trials"].sum()
    for measure, models in tables.models.groupby("measure", sort=False):
        if (lost := 1 - models["n"] / trials).any():
            share = " to ".join(dict.fromkeys(map(_percent, (lost.min(), lost.max()))))
            where = " at a tested region" * (models["region"].iloc[0] != "trial")
            yield f"Of the remaining trials, {share} had no value of {measure}{where}."


def _share(row: Row) -> str:
    total = row["excluded"] + row["remaining"]
    if not row["excluded"]:
        return "none"
    return f"{row['excluded']:,} of {total:,} {row['unit']}, {_percent(row['excluded'] / total)}"


def _percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _regions(tables: Tables, settings: FactorialSettings) -> Iterator[str]:
    models = tables.models
    of_regions = models[models["region"] != "trial"]
    if len(of_regions):
        name = "number " * str(settings.critical).isdecimal() + str(settings.critical)
        where = ["the critical region" + f" ({name})" * bool(settings.critical)]
        for count, side in ((settings.before, "before"), (settings.spillover, "after")):
            where += [f"the {counted(count, 'region').removeprefix('1 ')} {side} it"] * bool(count)
        yield f"We analysed {listed(of_regions['measure'].unique())} at {listed(where)}."
    if len(of_trials := models.loc[models["region"] == "trial", "measure"]):
        yield f"We analysed {listed(of_trials)} by trial."
    if tables.rows.loc[tables.rows["step"].str.startswith("that are added"), "excluded"].any():
        yield "The time of a region with several words is the sum of theirs."
    if settings.residual:
        yield (
            "Times are residuals from each reader's regression of time on word length (Ferreira & "
            "Clifton, 1986)."
        )


def _coding(tables: Tables, settings: FactorialSettings) -> Iterator[str]:
    terms = tables.coefficients["term"]
    codings = [
        f"{row['factor']}: {row['first']} +0.5, {row['last']} −0.5"
        if row["count"] == 2
        else f"{row['factor']}: each level but {row['last']} against the mean of all"
        for row in tables.design.to_dict("records")
        if terms.str.contains(f"[{row['first']}-", regex=False).any()
        and row["factor"] not in settings.contrasts
    ]
    if codings:
        yield f"Factors were sum-coded ({'; '.join(codings)})."
    for name, coding in settings.contrasts.items():
        if isinstance(coding, str):
            yield f"The factor {name} had {coding} contrasts."
        else:
            weights = (
                f"{label} ({', '.join(f'{level} {weight:g}' for level, weight in own.items())})"
                for label, own in coding.items()
            )
            yield f"The factor {name} was coded as {listed(weights)}."


def _models(tables: Tables, settings: FactorialSettings) -> Iterator[str]:
    models = tables.models
    if not settings.formula:
        scales = models.drop_duplicates("measure").groupby("scale", sort=False)["measure"]
        each = [f"{listed(names)} {_SCALES[str(scale)]}" for scale, names in scales]
        yield (
            f"We modelled {listed(each)}, in mixed models with random intercepts by reader and by "
            "item, and uncorrelated random slopes for each term that had repeated observations "
            "within them (Barr et al., 2013)."
        )
        if models["formula"].str.contains("factor(", regex=False).any():
            yield "In the slopes, factors had orthogonal (Helmert) contrasts."
    yield f"In lme4's notation: {'; '.join(models['formula'].unique())}."
    if not settings.formula:
        yield (
            "A model was to lose slopes only if it did not converge, those of the highest "
            "interaction first, and those by item before those by reader."
        )
        simplified = [
            f"The model of {_place(row)} lost the slopes of {listed(row['removed'].split('; '))}."
            for row in models[models["removed"] != ""].to_dict("records")
        ]
        yield from simplified or ["No model lost any."]
    if singular := models["singular"].sum():
        yield f"Singular fits ({singular} of {len(models)}) were kept."


def _inference(tables: Tables) -> Iterator[str]:
    families, count = set(tables.models["family"]), len(tables.models)
    if "gaussian" in families:
        yield (
            "Linear models were fitted by REML, and their terms tested by type III F tests with "
            "Satterthwaite's degrees of freedom."
        )
    if "binomial" in families:
        yield "Logistic models were fitted by the Laplace approximation, with Wald tests."
    if count > 1:
        yield (
            f"Each term's p values were corrected over the {count} models by Holm's method; the "
            "95% intervals are not corrected."
        )
    if (tables.models["scale"] != "raw").any():
        yield "Effects are differences between back-transformed marginal means."
    yield f"The analysis was done with readlab {version('readlab')}."


def results(tables: Tables) -> list[str]:
    """A paragraph for each measure and region, with every term, significant or not."""
    return [" ".join(_results(tables, model)) for model in tables.models.to_dict("records")]


def findings(tables: Tables, whose: str = "") -> list[str]:
    """A sentence for each term, on where it is significant. `whose` is from `with_models`."""
    sentences = []
    for term, tests in tables.tests.groupby("term", sort=False):
        places = []
        for test in tests[tests["p_holm"] < ALPHA].to_dict("records"):
            (model,) = _rows_of(tables.models, test)
            effects = _rows_of(tables.effects, test, str(term))
            size = f"{_size(effects[0], model['unit'])}; " if len(effects) == 1 else ""
            places.append(f"{_place(model)} ({size}{p_stated(test['p_holm'])})")
        verdict = f"is significant for {listed(places)}" if places else "is significant nowhere"
        if tests["p_holm"].isna().all():
            verdict = "could not be tested"
        sentences.append(
            opened(whose, f"{'the' if whose else 'The'} {_term(str(term))} {verdict}.")
        )
    return sentences


def _results(tables: Tables, model: Row) -> Iterator[str]:
    if not (model["converged"] and model["calibrated"]):
        fault = "lacks random effects that it needs" if model["converged"] else "did not converge"
        yield f"For {_place(model)}, the model {fault}, so no test is reported."
        return
    unit, opening = model["unit"], f"For {_place(model)}, the"
    for test in _rows_of(tables.tests, model):
        term, is_significant = test["term"], test["p_holm"] < ALPHA
        if pd.isna(test["p"]):
            yield f"{opening} {_term(term)} could not be tested."
        else:
            effects = _rows_of(tables.effects, model, term)
            figures = f"{numbers.statistic(test)}, {_p_values(test, len(tables.models) > 1)}"
            if len(effects) == 1:
                b = f"b = {number(effects[0]['estimate'])}, SE = {number(effects[0]['se'])}"
                figures = f"{_size(effects[0], unit)}; {b}, {figures}"
            verdict = "significant" if is_significant else "not significant"
            yield f"{opening} {_term(term)} was {verdict}: {figures}."
            if is_significant and len(effects) > 1 and ":" not in term:
                yield f"Pairwise, {'; '.join(_contrast(row, unit) for row in effects)}."
            if is_significant and term.count(":") == len(tables.design) - 1 > 0:
                nested = _rows_of(tables.nested, model, term.split(":")[0])
                parts = [f"for {row['within']}, {_contrast(row, unit)}" for row in nested]
                yield from [f"In nested contrasts: {'; '.join(parts)}."] * bool(parts)
        opening = "The"


def _rows_of(table: pd.DataFrame, model: Row, term: str | None = None) -> list[Row]:
    rows = table[(table["measure"] == model["measure"]) & (table["region"] == model["region"])]
    return [row for row in rows.to_dict("records") if term is None or row["term"] == term]


def _place(model: Row) -> str:
    if model["region"] == "trial":
        return str(model["measure"])
    name = numbers.region_name(model["region"])
    where = "the critical region" if name == "critical" else f"the region {name}"
    return f"{model['measure']} at {where}"


def _term(term: str) -> str:
    return f"{term_name(term)} interaction" if ":" in term else f"effect of {term_name(term)}"


def _size(effect: Row, unit: str) -> str:
    size = f"{amount(effect['response'], unit)} {numbers.unit_of_differences(unit)}".strip()
    bounds = numbers.interval(effect["response_lower"], effect["response_upper"], unit)
    return f"{contrast_name(effect['contrast'])} = {size}, 95% CI {bounds}"


def _contrast(row: Row, unit: str) -> str:
    return f"{_size(row, unit)}, {numbers.statistic(row)}, {_p_values(row, True)}"


def _p_values(row: Row, is_corrected: bool) -> str:
    return p_stated(row["p"]) + f", corrected {p_stated(row['p_holm'])}" * is_corrected
