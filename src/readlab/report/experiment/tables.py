"""An experiment's tables in the form that journals print: rounded, with intervals in brackets."""

import math

import pandas as pd

from readlab.experiment.tables import Tables
from readlab.report.blocks import Table
from readlab.report.experiment import numbers
from readlab.report.experiment.figures import intervals_in_words
from readlab.report.experiment.numbers import Row, amount, interval, p_alone
from readlab.report.wording import fixed, number


def journal_tables(tables: Tables) -> list[Table]:
    """For each measure its means and its effects, and its F tests where they say more."""
    found = []
    for place, (measure, models) in enumerate(tables.models.groupby("measure", sort=False), 1):
        model = models.iloc[0].to_dict()
        own = {
            name: table[table["measure"] == measure]
            for name, table in tables.by_name().items()
            if "measure" in table
        }
        ending = f"-{place}" * (tables.models["measure"].nunique() > 1)
        found.append(_means(own, tables.design, model, f"means{ending}"))
        if own["tests"]["df1"].max() > 1:
            found.append(_tests(own["tests"], model, f"tests{ending}"))
        found.append(_effects(own["effects"], model, f"effects{ending}"))
    return found


def _means(own: dict[str, pd.DataFrame], design: pd.DataFrame, model: Row, name: str) -> Table:
    unit, observed = model["unit"], own["observed"]
    observed = observed[observed["region"].isin(own["models"]["region"])]
    columns: dict[str, dict[str, str]] = {}
    for row in observed.to_dict("records"):
        heading = _region(row["region"]) if row["region"] != "trial" else "Mean"
        cell = f"{amount(row['mean'], unit)} {interval(row['lower'], row['upper'], unit)}"
        columns.setdefault(heading, {})[row["condition"]] = cell
    rows = pd.DataFrame(columns).rename_axis("Condition").reset_index()
    shown = "%" if unit == "proportion" else unit
    caption = f"Mean {model['measure']}{f' ({shown})' * bool(shown)} by condition."
    note = f"{intervals_in_words(design)}."
    return Table(name, caption, rows, note=note, text_columns=1)


def _tests(tests: pd.DataFrame, model: Row, name: str) -> Table:
    is_linear = model["family"] == "gaussian"
    rows = [
        {"Region": _region(row["region"]), "Term": numbers.term_name(row["term"])}
        | {"F" if is_linear else "χ²": fixed(row["statistic"])}
        | {"df": f"{row['df1']}" + f", {fixed(row['df2'], 1)}" * is_linear}
        | _p_values(row)
        for row in tests.to_dict("records")
    ]
    caption = f"Type III tests for {model['measure']}."
    return _table(name, caption, rows, "The corrected p is Holm's, over the measures and regions.")


def _effects(effects: pd.DataFrame, model: Row, name: str) -> Table:
    unit = model["unit"]
    size = {"proportion": "Points", "residual ms": "ms"}.get(unit, unit or "Effect")
    rows = []
    for row in effects.to_dict("records"):
        is_single = (effects["term"] == row["term"]).sum() == effects["region"].nunique()
        is_interaction = ":" in row["term"] and is_single
        label = numbers.term_name(row["term"]) if is_interaction else row["contrast"]
        test = {"t": fixed(row["statistic"]), "df": fixed(row["df"], 1)}
        rows.append(
            {"Region": _region(row["region"]), "Effect of": numbers.contrast_name(label)}
            | {"b": number(row["estimate"]), "SE": number(row["se"])}
            | ({"z": test["t"]} if math.isinf(row["df"]) else test)
            | _p_values(row)
            | {size: amount(row["response"], unit)}
            | {"95% CI": interval(row["response_lower"], row["response_upper"], unit)}
        )
    back = numbers.unit_of_differences(unit) or "the measure's unit"
    note = (
        f"b is the difference on the model's scale, and the last two columns give it in {back}. An "
        "interaction is a difference of differences. The corrected p is Holm's, over all rows of "
        "a term in all measures."
    )
    return _table(name, f"Effects on {model['measure']}.", rows, note)


def _region(region: str) -> str:
    return numbers.region_name(region).capitalize()


def _p_values(row: Row) -> dict[str, str]:
    return {"p": p_alone(row["p"]), "Corr. p": p_alone(row["p_holm"])}


def _table(name: str, caption: str, rows: list[Row], note: str) -> Table:
    """A region is named on its first row only, and not at all for a measure of whole trials."""
    table = pd.DataFrame(rows)
    if table.empty or (table["Region"] == "Trial").all():
        table = table.drop(columns="Region", errors="ignore")
        return Table(name, caption, table, note=note, text_columns=1)
    table["Region"] = table["Region"].mask(table["Region"].duplicated(), "")
    return Table(name, caption, table, note=note, text_columns=2)
