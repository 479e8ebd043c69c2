"""The headline figures of a project's results, as text."""

import pandas as pd
from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.pipeline.config.plan import Model, models
from readlab.pipeline.project import code_file, read_params
from readlab.pipeline.stages.fingerprints import stage_fingerprints
from readlab.pipeline.tracking.headlines import headlines, not_converged, number
from readlab.pipeline.tracking.run_names import full_name


def summary() -> str:
    """For each model its figures, with a column per beam width, and any fit that failed."""
    params = read_params()
    with Repo() as repo:
        if outdated := repo.status().keys() - {"code", "track"}:
            raise ReadlabError(f"The results are outdated ({min(outdated)}). Run `dvc repro`.")
    for stage, fingerprint in stage_fingerprints().items():
        recorded = code_file(stage)
        if not recorded.is_file() or recorded.read_text() != fingerprint:
            raise ReadlabError("The results are from another version of readlab. Run `dvc repro`.")
    blocks = (_describe(model, params["simulated"]) for model in models(params))
    return "\n\n".join(filter(None, blocks))


def _describe(model: Model, simulated: bool) -> str:
    blocks = []
    every = model.figures()
    by_width = {f"k={k}": figures for k, figures in every.items() if k and figures}
    for columns in ({"": every[None]}, by_width):
        table = pd.DataFrame({label: headlines(figures) for label, figures in columns.items()})
        if len(table):
            blocks.append(table.to_string(float_format=number))
        for label, figures in columns.items():
            blocks += [f"NOT CONVERGED: {fit} {label}".strip() for fit in not_converged(figures)]
    return "\n".join([f"== {full_name([model.name], simulated)}", *blocks]) if blocks else ""
