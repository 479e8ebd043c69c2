"""`jobs` in params.yaml: what the stages of dvc.yaml loop over, worked out from the rest."""

from typing import Any

from readlab.own_code import TARGET, is_built_in
from readlab.pipeline import project
from readlab.pipeline.config.groups import GROUPS, Params, mapping
from readlab.pipeline.project import ALL, CHECKED, CONF, DATA, JOINT
from readlab.source_code import files_digest


def plan_jobs(params: Params) -> Params:
    """The jobs of a configuration, which need not be valid.

    `settings` has each predictor's by its group and name. The other keys have a job for each time
    that a stage runs. A job's `reads` is a further file or folder on which it depends.
    """
    jobs: Params = {"conf": conf_digest(), "settings": {group: {} for group in GROUPS}}
    jobs |= {stage: {} for stage in ("train", "predictors", "predict", "analyse")}
    analyses = mapping(params.get("analysis"))
    for group in GROUPS:
        for name, own in mapping(params.get(group)).items():
            _add_predictor(jobs, params, group, str(name), dict(mapping(own)))
        for job in [job for job in jobs["predict"].values() if job["group"] == group]:
            if own := mapping(analyses.get(group)).get(job["corpus"]):
                _add_job(jobs["analyse"], group, job["name"], job["corpus"], mapping(own).values())
    jobs["join"] = list(mapping(analyses.get(JOINT)))
    for corpus, own in mapping(analyses.get(JOINT)).items():
        _add_job(jobs["analyse"], JOINT, ALL, corpus, mapping(own).values())
    return jobs


def conf_digest() -> str:
    """Tells whether conf/ has been edited since params.yaml was composed from it."""
    files = {path.as_posix(): path for path in CONF.rglob("[!.]*.y*ml")}
    return f"sha256-{files_digest(files)[:12]}"


def own_targets(blocks: Any) -> list[str]:
    """The user's functions and classes that these blocks of settings name."""
    targets = [mapping(block).get(TARGET) for block in blocks]
    return [str(target) for target in targets if target and not is_built_in(target)]


def _add_predictor(jobs: Params, params: Params, group: str, name: str, own: Params) -> None:
    named = own.pop("corpora", None)
    entry = GROUPS[group](name, own, params)
    corpora = next(c for c in (named, entry.corpora, [*mapping(params["corpus"])]) if c is not None)
    corpora = list(map(str, corpora if isinstance(corpora, list) else [corpora]))
    jobs["settings"][group][name] = entry.settings
    source = CHECKED
    if entry.treebank is not None:
        files = {split: entry.treebank.get(split) or str(DATA) for split in ("train", "test")}
        jobs["train"][name] = {"corpora": corpora, **files}
        source = project.model_file(name)
    jobs["predictors"][f"{group}-{name}"] = {
        "group": group,
        "name": name,
        "reads": source.as_posix(),
        "trained": entry.treebank is not None,
        "widths": entry.widths,
        "remote": entry.remote,
    }
    for corpus in corpora:
        _add_job(jobs["predict"], group, name, corpus, [entry.settings])


def _add_job(jobs: Params, group: str, name: str, corpus: str, settings: Any) -> None:
    # A user's code may open any file in data/.
    reads = DATA if own_targets(settings) else CHECKED
    job = {"group": group, "name": name, "corpus": corpus, "reads": reads.as_posix()}
    jobs[f"{group}-{name}-{corpus}"] = job
