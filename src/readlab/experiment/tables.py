"""The tables of a factorial analysis. None of them has a row about a single reader."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import pandas as pd

from readlab.experiment.model import Model
from readlab.experiment.regions import (
    OFFSET,
    POSITION,
    SENTENCE,
    TRIAL,
    label_of,
    region_name,
    without_critical,
)
from readlab.experiment.samples import Experiment, Measure
from readlab.experiment.times import condition_means
from readlab.expressions.factors import level_name
from readlab.expressions.syntax import Name, deparse, names_in
from readlab.io.columns import plain
from readlab.stats.corrections import adjust_p

# The plot shows this many regions to either side of the critical one, or all that are tested.
_REGIONS_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Tables:
    """The first seven have rows for each `measure` and `region`.

    Attributes:
        tests: Each term's type III test. `p_holm` is corrected over the measures and regions.
        effects: Each term's contrasts, on the model's scale and, as `response`, in the measure's.
        nested: Each factor's contrasts `within` each level of the others.
        means: The model's mean of each condition.
        coefficients: The fixed effects.
        variances: The random effects.
        models: Each model's formula, its numbers of rows, and the state of its fit.
        observed: The means of the readers' means with within-reader intervals, for the plot.
        example: One item's text in each condition and region.
        design: Each factor's levels, and whether it varies within readers and within items.
        cells: The numbers of trials, readers and items in each condition.
        rows: What each step from the table to a model left out.
        warnings: What is amiss with the design or the fits, in sentences.
    """

    tests: pd.DataFrame
    effects: pd.DataFrame
    nested: pd.DataFrame
    means: pd.DataFrame
    coefficients: pd.DataFrame
    variances: pd.DataFrame
    models: pd.DataFrame
    observed: pd.DataFrame
    example: pd.DataFrame
    design: pd.DataFrame
    cells: pd.DataFrame
    rows: pd.DataFrame
    warnings: pd.DataFrame

    def by_name(self) -> dict[str, pd.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(Tables)}


def tabulate(experiment: Experiment, models: list[Model]) -> Tables:
    each = [_of_model(experiment, model) for model in models]
    tables = {name: pd.concat([own[name] for own in each], ignore_index=True) for name in each[0]}
    tables |= {name: _corrected(tables[name]) for name in ("effects", "nested")}
    observed = pd.concat([_observed(experiment, m) for m in experiment.measures], ignore_index=True)
    warnings = [*experiment.design.faults(experiment.trials), *without_critical(experiment.table)]
    warnings += dict.fromkeys(text for model in models for text in _faults(experiment, model))
    return Tables(
        **tables,
        tests=term_tests(models),
        observed=observed,
        example=_example(experiment, observed["offset"].dropna()),
        design=experiment.design.table(),
        cells=experiment.design.cells(experiment.trials),
        warnings=pd.DataFrame({"warning": pd.Series(warnings, dtype="str")}),
    )


def term_tests(models: list[Model]) -> pd.DataFrame:
    tests = [_labelled(m.without_covariates(m.fit.anova()).assign(**_state(m)), m) for m in models]
    return _corrected(pd.concat(tests, ignore_index=True))


def _state(model: Model) -> dict[str, bool]:
    fit = model.fit
    return {
        "converged": fit.converged,
        "singular": fit.singular,
        "calibrated": not fit.missing_terms,
    }


def _labelled(table: pd.DataFrame, model: Model) -> pd.DataFrame:
    whose = {"measure": model.sample.measure.name, "region": model.sample.region}
    return table.assign(**whose)[[*whose, *table]]


def _of_model(experiment: Experiment, model: Model) -> dict[str, pd.DataFrame]:
    fit, sample, design = model.fit, model.sample, experiment.design
    terms = fit.design.encoder.formula.fixed.terms
    fixed = {plain(name) for term in terms for node in term for name in names_in(node)}
    factors = [deparse(Name(name)) for name in design.levels]
    # A user's formula may code the conditions in columns of its own.
    has_factors = fixed.issuperset(map(plain, design.levels))
    state = _state(model)
    effects = model.without_covariates(fit.effects()).dropna(subset="estimate")
    means = nested = pd.DataFrame()
    if has_factors:
        means = fit.means(":".join(factors))
        cells = means.iloc[:, : len(factors)].set_axis(list(design.levels), axis="columns")
        means = means.iloc[:, len(factors) :].set_axis(design.condition_of(cells).array)
        means = means.sort_index().rename_axis("condition").reset_index()
        nested = pd.concat([pd.DataFrame(), *_nested(model, factors)], ignore_index=True)
    facts = {
        "label": label_of(sample.rows),
        "unit": sample.measure.unit,
        "scale": sample.measure.scale,
    }
    facts |= {"family": fit.family, "formula": fit.formula}
    counts = {"n": fit.n} | {
        f"{group}s": sample.rows.loc[fit.design.index, group].nunique() for group in design.varying
    }
    slopes = {"removed": "; ".join(model.removed), "lacking": "; ".join(model.lacking)}
    tables = {
        "effects": effects.assign(**state),
        "nested": nested.assign(**state),
        "means": means,
        "coefficients": fit.coefficients,
        "variances": fit.variances,
        "models": pd.DataFrame([facts | counts | state | slopes]),
        "rows": _account(experiment.total, sample.steps, fit.dropped),
    }
    return {name: _labelled(table, model) for name, table in tables.items()}


def _nested(model: Model, factors: list[str]) -> Iterator[pd.DataFrame]:
    for name in factors if len(factors) > 1 else []:
        others = [other for other in factors if other != name]
        table = model.fit.compare(f"{name} | {':'.join(others)}").drop(columns="p_holm")
        within = table.iloc[:, : len(others)].map(level_name).agg(", ".join, axis="columns")
        table = table.iloc[:, len(others) :].dropna(subset="estimate")
        yield table.assign(term=name, within=within)[["term", "within", *table]]


def _corrected(table: pd.DataFrame) -> pd.DataFrame:
    """Holm's correction over all rows of a term. A test that cannot be trusted still counts among
    them, but gets no corrected p."""
    if table.empty:
        return table
    trusted = table["converged"] & table["calibrated"] & table["p"].notna()
    p = table["p"].where(trusted, 1.0).groupby(table["term"]).transform(adjust_p)
    table.insert(list(table).index("p") + 1, "p_holm", p.where(trusted))
    return table


def _account(total: int, steps: dict[str, int], dropped: dict[str, int]) -> pd.DataFrame:
    by_model = {f"with no value of {why.removeprefix('missing ')}": n for why, n in dropped.items()}
    excluded = pd.Series({"in the corpus": 0} | steps | by_model, name="excluded")
    table = excluded.rename_axis("step").reset_index()
    return table.assign(remaining=total - table["excluded"].cumsum())


def _observed(experiment: Experiment, measure: Measure) -> pd.DataFrame:
    """An untested region is shown for the conditions in which at least half the trials have it."""
    values, parts = measure.values, []
    conditions = experiment.design.condition_of(values)
    trials = values.groupby(conditions)[TRIAL].transform("nunique")
    having = values.groupby([conditions, values[OFFSET]])[TRIAL].transform("size")
    is_shown = (having >= trials / 2) & (values[OFFSET].abs() <= _REGIONS_SHOWN)
    is_shown |= values[OFFSET].isna() | values[OFFSET].isin(experiment.settings.offsets)
    for _, rows in values[is_shown].groupby(OFFSET, dropna=False):
        means = condition_means(rows[measure.name], rows["reader"], conditions[rows.index])
        if measure.family == "binomial":
            means = means.assign(lower=means["lower"].clip(0), upper=means["upper"].clip(upper=1))
        offset = rows[OFFSET].iloc[0]
        whose = {"measure": measure.name, "region": region_name(offset), "offset": offset}
        whose["label"] = label_of(rows)
        parts.append(means[means["readers"] > 1].assign(**whose)[[*whose, *means]])
    return pd.concat(parts, ignore_index=True)


def _example(experiment: Experiment, offsets: pd.Series) -> pd.DataFrame:
    """The first of the items that come in the most conditions. If items do not come in several,
    each condition has an item of its own."""
    table = experiment.table[experiment.table[OFFSET].isin(offsets)]
    if "word" not in table or table.empty:
        return pd.DataFrame({"condition": [], "offset": [], "text": []})
    words = table.drop_duplicates([SENTENCE, POSITION]).sort_values(POSITION)
    words = words.assign(condition=experiment.design.condition_of(words))
    versions = words.groupby("item")["condition"].transform("nunique")
    ranked = words.assign(versions=-versions).sort_values(["versions", "item"], kind="stable")
    chosen = words[words[SENTENCE].isin(ranked.drop_duplicates("condition")[SENTENCE])]
    texts = chosen["word"].astype("str").groupby([chosen["condition"], chosen[OFFSET]])
    return texts.agg(" ".join).rename_axis(["condition", "offset"]).reset_index(name="text")


def _faults(experiment: Experiment, model: Model) -> Iterator[str]:
    fit, sample = model.fit, model.sample
    name = f"The model of {sample.measure.name} ({sample.region})"
    if not fit.converged:
        yield f"{name} did not converge. No claim rests on it."
    if model.removed:
        yield (
            f"{name} converged only without the slopes of {', '.join(model.removed)}, so the p "
            "values of those terms may be too small."
        )
    if fit.missing_terms:
        yield f"{name} lacks {' + '.join(fit.missing_terms)}. No claim rests on it."
    if model.lacking:
        yield (
            f"The formula has no random effect for {', '.join(model.lacking)}, so its p values may "
            "be too small."
        )
    if fit.collinear:
        yield f"{name} lost {', '.join(fit.collinear)}, which the data do not determine."
    if fit.family == "binomial":
        cells = sample.rows.groupby(experiment.design.condition_of(sample.rows), observed=True)
        if len(uniform := cells[sample.measure.name].nunique().loc[lambda count: count == 1]):
            yield (
                f"{sample.measure.name} is the same in every trial of {uniform.index[0]}, so its "
                "tests can miss even a large effect."
            )
