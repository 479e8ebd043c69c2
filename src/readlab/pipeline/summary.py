"""The headline figures of a project's results, as text."""

import pandas as pd
from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.pipeline.project import read_params
from readlab.pipeline.runs import Run, collect_runs

# The last part of the name of a metric that is worth a line.
HEADLINES = {"uas", "las", "t", "r", "spearman", "permutation", "partial", "ceiling", "withheld"}


def summary() -> str:
    """For each model its figures, with a column per beam width, and any fit that failed."""
    params = read_params()
    with Repo() as repo:
        if outdated := repo.status().keys() - {"track"}:
            raise ReadlabError(f"The results are outdated ({min(outdated)}). Run `dvc repro`.")
    return "\n\n".join(map(_describe, collect_runs(params)))


def _describe(run: Run) -> str:
    blocks = [f"== {run.name}"]
    by_width = {f"k={k}": child.metrics for k, child in run.children.items()}
    for columns in ({"": run.metrics}, by_width):
        table = pd.DataFrame(columns)
        kind = table.index.map(lambda name: name.rpartition("/")[2])
        if kind.isin(HEADLINES).any():
            blocks.append(table[kind.isin(HEADLINES)].to_string(float_format="{:.2f}".format))
        failed = table[kind == "converged"].eq(0).any(axis="columns")
        blocks += [f"NOT CONVERGED: {name.rpartition('/')[0]}" for name in failed.index[failed]]
    return "\n".join(blocks)
