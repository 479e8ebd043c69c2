"""A paper's published figures beside ours."""

import math
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from readlab.errors import ReadlabError, unknown
from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.papers import Paper, Published
from readlab.report.study import Study
from readlab.report.wording import CLEAR_T, listed, number, span

_TESTS = ["statistic", "t"]
_CALIBRATED = "ours, calibrated"


def comparison(name: str, paper: Paper, study: Study) -> Section:
    """Empty if the study has none of the paper's results."""
    section = Section(f"published-{name}", f"Beside {paper.source}")
    absent, calibrated = [], False
    for place, published in enumerate(paper.tables, 1):
        rows = side_by_side(published, study)
        if rows["ours"].isna().all():
            absent.append(published.title)
            continue
        section.findings.append(f"{published.title}. {_verdict(published, rows)}")
        tests = rows[rows["figure"].isin(_TESTS)]
        if len(tests):
            section.proviso = (
                f"Two t values agree if both are above {CLEAR_T}, below −{CLEAR_T} or between."
            )
        calibrated = calibrated or _CALIBRATED in rows
        if published.keys == ["k"] and len(tests) > 1:
            section.blocks.append(_against_width(str(place), published, tests))
        chosen = "".join(f", {key} = {value}" for key, value in published.where.items())
        caption = f"{published.title}{chosen}. {published.note}".strip()
        rows = rows.iloc[rows["ours"].isna().argsort(kind="stable")]
        section.blocks.append(Table(str(place), caption, rows))
    if calibrated:
        section.proviso += (
            " Ours is from the formula as configured, which gives too many false positives. Only "
            "the calibrated model's t is a test of the effect."
        )
    if section.blocks:
        section.blocks.insert(
            0, "A difference is ours minus the paper's. A dash is not in this run."
        )
        section.blocks += [f"Nothing in this run matches: {'; '.join(absent)}."] * bool(absent)
    return section


def side_by_side(published: Published, study: Study) -> pd.DataFrame:
    """A row for each published figure. `ours` is missing where the study lacks it."""
    ours = _ours(published.analysis, study)
    nats = math.log(2) if study.configuration["beam"].get("unit", "bits") == "bits" else 1
    rows = []
    for row in published.rows:
        keys = dict(zip(published.keys, row, strict=False))
        found = _row(ours, published.where | keys, published.title)
        for name, theirs in zip(published.values, row[len(keys) :], strict=True):
            if found and not isinstance(found.get(name), int | float):
                numbers = [column for column, x in found.items() if isinstance(x, int | float)]
                raise unknown("column of numbers", name, numbers)
            value, unit = found.get(name, np.nan), published.convert.get(name)
            value = value * nats if unit else value
            value = math.exp(value) if unit == "probability" else value
            figure = {"nats": f"{name}, nats", "probability": f"exp({name})"}.get(str(unit), name)
            if theirs is not None:
                figures = {"figure": figure, "paper": float(theirs), "ours": float(value)}
                figures["difference"] = float(value) - float(theirs)
                if f"calibrated_{name}" in found:
                    usable = found.get("calibrated_converged", True) is not False
                    figures[_CALIBRATED] = found[f"calibrated_{name}"] if usable else np.nan
                rows.append(keys | figures | {"converged": found.get("converged", True)})
    table = pd.DataFrame(rows)
    return table.drop(columns="converged") if table["converged"].all() else table


def _ours(analysis: str, study: Study) -> list[pd.DataFrame]:
    tables = [analysed.table for analysed in study.analyses if analysed.name == analysis]
    return tables + {"accuracy": [study.accuracy], "counts": [study.counts()]}.get(analysis, [])


def _row(tables: list[pd.DataFrame], wanted: dict[str, Any], title: str) -> dict[Any, Any]:
    found = []
    for table in tables:
        if wanted.keys() <= set(table):
            same = [
                table[key] == (value if is_numeric_dtype(table[key]) else str(value))
                for key, value in wanted.items()
            ]
            found += table[
                pd.concat(same, axis="columns").fillna(False).all(axis="columns")
            ].to_dict("records")
    if len(found) > 1:
        raise ReadlabError(
            f"In the published {title!r}, {wanted} fits {len(found)} rows of the results. "
            "Name the corpus, model or k under `where`."
        )
    return found[0] if found else {}


def _verdict(published: Published, rows: pd.DataFrame) -> str:
    missing, failed = rows["ours"].isna(), ~rows.get("converged", pd.Series(True, rows.index))
    places = [
        ", ".join(f"{key} = {x}" if isinstance(x, int) else str(x) for key, x in row.items())
        for row in rows[published.keys].to_dict("records")
    ]
    usable = rows.assign(place=places)[~missing & ~failed]
    # Intercepts would agree whatever the effects.
    tests = usable[usable["figure"].isin(_TESTS) & ~usable["place"].str.contains("Intercept")]
    if len(tests):
        sentences = [_tests(tests, published.keys)]
    else:
        sentences = [_largest(own) for _, own in usable.groupby("figure", sort=False)]
    for count, why in [(missing.sum(), "is not in this run"), (failed.sum(), "did not converge")]:
        sentences += [f"For {count} of {len(rows)} figures, ours {why}."] if count else []
    return " ".join(sentences)


def _tests(tests: pd.DataFrame, keys: list[str]) -> str:
    differing = tests[_side(tests["paper"]) != _side(tests["ours"])]
    if differing.empty:
        agreement = f"Our t agrees with the paper's in {len(tests)} of {len(tests)} cases."
        return agreement + _calibrated(tests)
    if keys == ["k"]:
        differing = differing.assign(place=f"k = {listed(differing['k'])}")
    cases = "; ".join(
        f"{place} (ours {span(own['ours'])}{_beside(own)}, the paper's {span(own['paper'])})"
        for place, own in differing.groupby("place", sort=False)
    )
    count = f"{len(differing)} of {len(tests)} cases"
    return f"Our t disagrees with the paper's in {count}: {cases}." + _calibrated(tests)


def _beside(tests: pd.DataFrame) -> str:
    has_one = _CALIBRATED in tests and tests[_CALIBRATED].notna().any()
    return f", calibrated {span(tests[_CALIBRATED])}" if has_one else ""


def _calibrated(tests: pd.DataFrame) -> str:
    if not _beside(tests):
        return ""
    tests = tests.dropna(subset=_CALIBRATED)
    agreeing = (_side(tests["paper"]) == _side(tests[_CALIBRATED])).sum()
    return f" The calibrated model's t agrees with the paper's in {agreeing} of {len(tests)}."


def _side(t: pd.Series) -> pd.Series:
    """1 for a clearly positive t, -1 for a clearly negative one, and otherwise 0."""
    return (t > CLEAR_T).astype(int) - (t < -CLEAR_T)


def _largest(rows: pd.DataFrame) -> str:
    row = rows.iloc[rows["difference"].abs().argmax()]
    if row["difference"] == 0:
        return f"There is no difference in {row['figure']}."
    theirs = f"{row['paper']:g}".replace("-", "−")
    ours = f"{row['ours']:.0f}" if row["ours"] % 1 == 0 else number(row["ours"])
    figures = f"{row['place']}: ours {ours}, the paper's {theirs}"
    size = f"{'at most ' * (len(rows) > 1)}{number(abs(row['difference'])).removesuffix('.00')}"
    return f"The difference in {row['figure']} is {size} ({figures})."


def _against_width(name: str, published: Published, tests: pd.DataFrame) -> Figure:
    figure, ((axes,),) = drawing.panels(1, 1, 1.8)
    both = {
        "ours": tests.assign(t=tests["ours"]),
        "the paper's": tests[["k"]].assign(t=tests["paper"]),
    }
    if _CALIBRATED in tests:
        both[_CALIBRATED] = tests[["k"]].assign(t=tests[_CALIBRATED])
    drawing.along_widths(axes, sorted(tests["k"]), both, "t")
    axes.set_ylabel("t")
    drawing.legend(figure)
    return Figure(name, f"{published.title}. In the grey band, |t| < {CLEAR_T}.", figure)
