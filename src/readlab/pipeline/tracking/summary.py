"""The headline figures of a project's results, as text."""

import pandas as pd

from readlab.analysis.base import LOST_A_TERM, NOT_CONVERGED, SINGULAR, UNCALIBRATED
from readlab.pipeline.config.plan import Model, models
from readlab.pipeline.stages.analysis_files import read_outcomes
from readlab.pipeline.stages.model_results import Results, failures, model_results
from readlab.pipeline.status import current_settings
from readlab.pipeline.tracking.headlines import number
from readlab.pipeline.tracking.run_names import full_name

# For each mark, the letter that follows a figure, and what it means.
_MARKS = {
    NOT_CONVERGED: ("N", "The fit did not converge, so the figure cannot be trusted."),
    UNCALIBRATED: ("U", "Uncalibrated: the formula lacks terms, so it finds too many effects."),
    LOST_A_TERM: ("L", "The fit lost a term, which was constant or repeated others."),
    SINGULAR: ("S", "The fit is singular: the data do not support all of its random effects."),
}


def summary() -> str:
    """For each model its headlines, with a column per beam width, and whatever went wrong."""
    params, origin = current_settings()
    return "\n\n".join([origin, describe_models(models(params), params["simulated"])]).strip()


def describe_models(every: list[Model], simulated: bool) -> str:
    results = [model_results(model) for model in every]
    blocks = [_describe(model, own, simulated) for model, own in zip(every, results, strict=True)]
    used = {mark for own in results for r in own.values() for m in r.marks.values() for mark in m}
    legend = [f"[{sign}] {text}" for mark, (sign, text) in _MARKS.items() if mark in used]
    failed = [f"FAILED: {key}: {message}" for key, message in failures(every).items()]
    return "\n\n".join(filter(None, [*blocks, "\n".join(legend), "\n".join(failed)]))


def _describe(model: Model, results: dict[int | None, Results], simulated: bool) -> str:
    lines = []
    by_width = {f"k={k}": own for k, own in results.items() if k}
    for columns in ({"": results[None]}, by_width):
        table = pd.DataFrame({label: _cells(own) for label, own in columns.items()})
        if len(table):
            lines.append(table.to_string(na_rep="-"))
        for label, own in columns.items():
            lines += [f"NOT CONVERGED: {fit} {label}".strip() for fit in own.not_converged]
    for corpus in model.analysed:
        for name, notes in read_outcomes(model.folder(corpus)).notes.items():
            lines += [f"{corpus}/{name}: {note}" for note in notes]
    return "\n".join([f"== {full_name([model.name], simulated)}", *lines]) if lines else ""


def _cells(results: Results) -> pd.Series:
    """Each headline with its marks, as in 2.88 [U]. Blanks keep the digits in line."""
    signs = {
        name: f" [{''.join(_MARKS[mark][0] if mark in _MARKS else mark for mark in marks)}]"
        for name, marks in results.marks.items()
    }
    room = max(map(len, signs.values()), default=0)
    cells = {n: number(x) + signs.get(n, "").ljust(room) for n, x in results.headlines.items()}
    return pd.Series(cells, dtype="str")
