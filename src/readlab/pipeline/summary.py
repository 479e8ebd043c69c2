"""The headline figures of a project's results, as text."""

import pandas as pd
from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.pipeline.fingerprints import stage_fingerprints
from readlab.pipeline.headlines import headlines, not_converged, number
from readlab.pipeline.naming import full_name
from readlab.pipeline.project import RESULTS, read_params
from readlab.pipeline.runs import Run, collect_runs


def summary() -> str:
    """For each model its figures, with a column per beam width, and any fit that failed."""
    params = read_params()
    with Repo() as repo:
        if outdated := repo.status().keys() - {"code", "track"}:
            raise ReadlabError(f"The results are outdated ({min(outdated)}). Run `dvc repro`.")
    for stage, fingerprint in stage_fingerprints().items():
        recorded = RESULTS / "code" / f"{stage}.txt"
        if not recorded.is_file() or recorded.read_text() != fingerprint:
            raise ReadlabError("The results are from another version of readlab. Run `dvc repro`.")
    return "\n\n".join(map(_describe, collect_runs(params)))


def _describe(run: Run) -> str:
    blocks = [f"== {full_name([run.name], run.tags['simulated'] == 'true')}"]
    by_width = {f"k={k}": child.figures for k, child in run.children.items()}
    for columns in ({"": run.figures}, by_width):
        table = pd.DataFrame({label: headlines(figures) for label, figures in columns.items()})
        if len(table):
            blocks.append(table.to_string(float_format=number))
        for label, figures in columns.items():
            blocks += [f"NOT CONVERGED: {fit} {label}".strip() for fit in not_converged(figures)]
    return "\n".join(blocks)
