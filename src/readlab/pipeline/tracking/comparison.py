"""Logged runs side by side."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import groupby

import pandas as pd

from readlab.errors import ReadlabError, unknown
from readlab.pipeline.project import project_root, read_params
from readlab.pipeline.tracking import lookup, store
from readlab.pipeline.tracking.curves import own_metrics
from readlab.pipeline.tracking.headlines import headlines_of_first_release, number
from readlab.pipeline.tracking.run_names import is_digest
from readlab.pipeline.tracking.store import FAULTS, PARENT, Run
from readlab.predictors.widths import main_width

# Of each family, unless runs are named.
_LATEST = 6
_WIDEST_CELL = 28


@dataclass
class Column:
    """A run, and for one at a k, also the figures of its parent that do not depend on k."""

    run: Run
    figures: dict[str, float]
    faults: dict[str, str]

    @property
    def family(self) -> str:
        # Runs of release 0.1 have other parameters, and get a block of their own.
        return self.run.data.tags.get("family", "release 0.1")

    @property
    def data_version(self) -> str:
        return self.run.data.tags["data_version"]

    @property
    def short_id(self) -> str:
        return self.run.info.run_id[: lookup.SHORT_ID]


def read_columns(
    names: list[str], experiment: str | None, widths: list[int], patterns: list[str], every_k: bool
) -> list[Column]:
    """The named runs, or all. A sweep gives those of `widths`, else every k or the main one."""
    root = project_root()
    if experiment is None and not names:
        experiment = read_params()["name"]
    with store.opened(root, "MLflow gave no runs.") as client:
        runs = lookup.finished_runs(client, experiment)
        chosen = [run for name in names for run in lookup.matching(runs, name)] or [
            run for run in runs if run.data.tags.get("family") != "report"
        ]
        ids = {run.info.run_id for run in chosen}
        shown: dict[str, Run] = {}
        for run in (run for run in chosen if run.data.tags.get(PARENT) not in ids):
            below = lookup.children(runs, run)
            ks = widths or (sorted(below) if every_k or not below else [main_width(below)])
            parts = [below[k] for k in ks if k in below] if below else [run]
            shown |= {part.info.run_id: part for part in parts}
        if not shown:
            raise ReadlabError(f"There is no finished run{' at that k' * bool(widths)}.")

        def figures(run: Run) -> dict[str, float]:
            if patterns:
                return lookup.all_figures(client, run)
            own = own_metrics(run, lookup.children(runs, run))
            return own if "family" in run.data.tags else headlines_of_first_release(own)

        columns = []
        for run in shown.values():
            parts = list(filter(None, [run, lookup.parent_of(runs, run)]))
            found = {name: x for part in parts for name, x in sorted(figures(part).items())}
            columns.append(Column(run, found, _faults(parts)))
    return _narrowed(columns, patterns) if patterns else columns


def as_table(columns: list[Column]) -> pd.DataFrame:
    """A row per run, with every parameter and figure."""
    facts = [
        {"run_id": each.run.info.run_id, "name": each.run.info.run_name}
        | {tag: each.run.data.tags.get(tag) for tag in ("data_version", "git_commit", "git_dirty")}
        | each.faults
        for each in columns
    ]
    params = pd.DataFrame([each.run.data.params for each in columns]).sort_index(axis="columns")
    figures = pd.DataFrame([each.figures for each in columns])
    return pd.concat([pd.DataFrame(facts), params, figures], axis="columns")


def as_text(columns: list[Column], everything: bool) -> str:
    """A block per family: its runs, the settings in which they differ, and their figures."""
    blocks = []
    for _, group in groupby(sorted(columns, key=lambda c: c.family), lambda c: c.family):
        family = list(group)
        shown = family if everything else family[-_LATEST:]
        blocks.append(_block(shown))
        if earlier := len(family) - len(shown):
            blocks[-1] += f"\n{earlier} earlier runs are not shown. Name them, or use --csv."
    return "\n\n".join(blocks)


def data_warning(columns: list[Column]) -> str | None:
    versions: dict[str, list[str]] = {}
    for each in columns:
        versions.setdefault(each.data_version, []).append(each.short_id)
    if len(versions) < 2:
        return None
    lines = [f"  data {version[:7]}: {', '.join(ids)}" for version, ids in versions.items()]
    return "\n".join(["These runs were made from DIFFERENT DATA VERSIONS:", *lines])


def _faults(parts: list[Run]) -> dict[str, str]:
    return {
        tag: ", ".join(part.data.tags[tag] for part in parts if tag in part.data.tags)
        for tag in FAULTS
    }


def _narrowed(columns: list[Column], patterns: list[str]) -> list[Column]:
    known = {name for each in columns for name in each.figures}
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in known):
            raise unknown("metric", pattern, sorted(known))
    for each in columns:
        each.figures = {
            name: x
            for name, x in each.figures.items()
            if any(fnmatchcase(name, p) for p in patterns)
        }
    return [each for each in columns if each.figures]


def _block(columns: list[Column]) -> str:
    ids = [each.short_id for each in columns]
    lines = [f"{each.short_id}  {each.run.info.run_name}" for each in columns]
    settings = pd.DataFrame(
        [{"data": c.data_version[:7]} | dict(sorted(c.run.data.params.items())) for c in columns],
        ids,
    ).fillna("-")
    settings = settings.loc[:, settings.nunique() > 1]
    digests = [key for key in settings.columns if is_digest(key)]
    settings[digests] = settings[digests].map(lambda digest: digest[:7])
    long = [key for key in settings if settings[key].str.len().max() > _WIDEST_CELL]
    figures = pd.DataFrame([each.figures for each in columns], ids).map(number, na_action="ignore")
    table = pd.concat([settings.drop(columns=long), figures], axis="columns").fillna("-")
    if not table.empty:
        lines += ["", table.T.to_string()]
    for key in long:
        lines += [str(key), *(f"  {run}  {value}" for run, value in settings[key].items())]
    for tag in FAULTS:
        heading = tag.replace("_", " ").upper()
        lines += [f"{heading} in {c.short_id}: {c.faults[tag]}" for c in columns if c.faults[tag]]
    return "\n".join(lines)
