"""Finished results, arranged as runs: one per model, with a child for each beam width."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from readlab.pipeline import project
from readlab.pipeline.config.plan import Model, models
from readlab.pipeline.project import REPORT
from readlab.pipeline.stages.metric_files import corpus_counts
from readlab.pipeline.stages.model_results import model_results
from readlab.pipeline.tracking.provenance import data_version
from readlab.pipeline.tracking.run_settings import corpus_settings, model_settings


@dataclass
class Run:
    """`figures` are all its numbers, and `headlines` those that become MLflow's metrics. `tables`
    maps an artifact's path to its CSV text, `files` to a file of the report, and `corpora` a name
    to a digest and counts."""

    name: str
    params: dict[str, str]
    tags: dict[str, str]
    figures: dict[str, float] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    corpora: dict[str, tuple[str, dict[str, int]]] = field(default_factory=dict)
    children: dict[int, "Run"] = field(default_factory=dict)
    headlines: dict[str, float] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    not_converged: list[str] = field(default_factory=list)

    @property
    def simulated(self) -> bool:
        return self.tags["simulated"] == "true"

    def digest(self) -> str:
        """Equal for two runs with the same settings, corpora and results.

        The version of all data/ is left out, so that a file which the run never read is no change.
        """
        tags = self.tags | {"data_version": None}
        parts = [self.params, tags, self.corpora, self.figures, self.tables]
        return _sha256(json.dumps(parts, sort_keys=True))


def collect_runs(params: dict[str, Any]) -> list[Run]:
    """The runs of every model that `params` lists."""
    corpora = {name: _corpus(name) for name in params["corpus"]}
    return [_run(params, model, corpora) for model in models(params)]


def with_report(params: dict[str, Any], runs: list[Run]) -> list[Run]:
    """The runs with their figures, and one more for the report on them all."""
    parts = [part.digest() for run in runs for part in [run, *run.children.values()]]
    # A corrected report is logged although the results are the same.
    parts.append(project.code_file("report").read_text())
    settings = {"models": ", ".join(run.name for run in runs)} | corpus_settings(
        params, params["corpus"]
    )
    tags = _tags(params, "report", project.ALL) | {"results": _sha256(" ".join(parts))}
    report = Run("report", settings, tags, files={"index.html": REPORT / "index.html"})
    for corpus in params["corpus"]:
        report.corpora[corpus] = _corpus(corpus)
        report.tables |= _exclusions(corpus)
    for figure in json.loads((REPORT / "contents.json").read_bytes()):
        for run in [report, *runs]:
            variant = figure["variant"] or project.ALL
            own = (run.tags["family"], run.tags["variant"]) == (figure["family"], variant)
            if own or run is report:
                run.files[figure["file"]] = REPORT / figure["file"]
    return [*runs, report]


def _run(params: dict[str, Any], model: Model, corpora: dict[str, Any]) -> Run:
    settings, tags = model_settings(params, model), _tags(params, model.family, model.variant)
    read = {corpus: corpora[corpus] for corpus in model.read}
    parts = {
        k: Run(model.name, settings | ({"k": str(k)} if k else {}), tags, corpora=read, **vars(own))
        for k, own in model_results(model, tables=True).items()
    }
    run = parts[None]
    for corpus in model.read:
        run.tables |= _exclusions(corpus)
    run.children = {k: part for k, part in parts.items() if k}
    return run


def _tags(params: dict[str, Any], family: str, variant: str) -> dict[str, str]:
    simulated = str(params["simulated"]).lower()
    return {
        "family": family,
        "variant": variant,
        "data_version": data_version(),
        "simulated": simulated,
    }


def _corpus(name: str) -> tuple[str, dict[str, int]]:
    digest = hashlib.sha256()
    for table in ("words", "readings"):
        with project.corpus_file(name, table).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16], corpus_counts(name)


def _exclusions(corpus: str) -> dict[str, str]:
    return {f"exclusions/{corpus}.csv": project.exclusions_file(corpus).read_text("utf-8")}


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
