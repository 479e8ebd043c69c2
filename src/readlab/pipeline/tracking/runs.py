"""Finished results, arranged as runs: one per model, with a child for each beam width."""

import csv
import hashlib
import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from readlab.pipeline import project
from readlab.pipeline.config.plan import Model, models
from readlab.pipeline.project import REPORT
from readlab.pipeline.stages.metric_files import corpus_counts
from readlab.pipeline.tracking.provenance import data_version
from readlab.pipeline.tracking.run_settings import corpus_settings, model_settings


@dataclass
class Run:
    """`figures` are all its numbers. `tables` maps an artifact's path to its CSV text, `files` to
    a file of the report, and `corpora` a name to a digest and counts."""

    name: str
    params: dict[str, str]
    tags: dict[str, str]
    figures: dict[str, float] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    corpora: dict[str, tuple[str, dict[str, int]]] = field(default_factory=dict)
    children: dict[int, "Run"] = field(default_factory=dict)

    @property
    def simulated(self) -> bool:
        return self.tags["simulated"] == "true"

    def digest(self) -> str:
        """Equal for two runs with the same settings, data and results."""
        return _sha256(
            json.dumps([self.params, self.tags, self.figures, self.tables], sort_keys=True)
        )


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
        k: Run(model.name, settings | ({"k": str(k)} if k else {}), tags, figures, corpora=read)
        for k, figures in model.figures().items()
    }
    run = parts[None]
    if model.family == "parser":
        run.tables["withheld.csv"] = project.withheld_file(model.variant).read_text("utf-8")
    for corpus in model.read:
        run.tables |= _exclusions(corpus)
    for corpus in model.analysed:
        for path in sorted((model.folder(corpus) / "tables").glob("[!.]*.csv")):
            analysis = params["analysis"][model.family][corpus][path.name.partition(".")[0]]
            # A robustness grid corrects its p values over all k, so it belongs to none of them.
            by_width = bool(model.widths) and analysis["kind"] != "robustness"
            for k, text in _split(path, by_width).items():
                parts[k].tables[f"{corpus}/{path.name}"] = text
    run.children = {k: part for k, part in parts.items() if k and (part.figures or part.tables)}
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


def _split(path: Path, by_width: bool) -> dict[int | None, str]:
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    column = header.index("k") if by_width and "k" in header else None
    groups: dict[int | None, list[list[str]]] = {} if rows else {None: []}
    for row in rows:
        groups.setdefault(None if column is None else int(row[column]), []).append(row)
    texts = {k: io.StringIO() for k in groups}
    for k, text in texts.items():
        csv.writer(text, lineterminator="\n").writerows([header, *groups[k]])
    return {k: text.getvalue() for k, text in texts.items()}


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
