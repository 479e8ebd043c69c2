"""Finished results, arranged as runs: one per model, with a child for each beam width."""

import csv
import hashlib
import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from readlab.pipeline import project
from readlab.pipeline.groups.lm import LanguageModelSettings
from readlab.pipeline.metrics import ANY_K, read_metrics
from readlab.pipeline.plan import Model, models

REPORT = project.RESULTS / "report"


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
    corpora: dict[str, tuple[str, dict[str, float]]] = field(default_factory=dict)
    children: dict[int, "Run"] = field(default_factory=dict)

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
    settings = {"models": ", ".join(run.name for run in runs)} | _corpus_settings(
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


def data_version() -> str:
    """The hash of data/, which `dvc repro` brings up to date before any stage runs."""
    return yaml.safe_load(Path("data.dvc").read_bytes())["outs"][0]["md5"]


def _run(params: dict[str, Any], model: Model, corpora: dict[str, Any]) -> Run:
    name = "joint" if model.family == "joint" else f"{model.family} {model.variant}"
    settings, tags = _settings(params, model), _tags(params, model.family, model.variant)
    read = {corpus: corpora[corpus] for corpus in model.read}
    parts = {
        k: Run(name, settings | ({"k": str(k)} if k else {}), tags, figures, corpora=read)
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


def _settings(params: dict[str, Any], model: Model) -> dict[str, str]:
    """All that its results depend on, defaults included, so that runs have the same keys."""
    plan = params["plan"]
    settings: dict[str, str] = {}
    if model.family == "joint":
        for parser in plan["parsers"]:
            settings |= _flat(_parser(params, parser), f"parser.{parser}.")
        for lm in plan["lms"]:
            settings |= _flat(_lm(params, lm), f"lm.{lm}.")
    else:
        own = (_parser if model.family == "parser" else _lm)(params, model.variant)
        settings |= _flat({model.family: model.variant} | own)
    if model.widths:
        # These import numba, which a study without a parser need not wait for.
        from readlab.pipeline.groups.beam import BeamSettings
        from readlab.pipeline.groups.treebank import TreebankSettings

        beam = BeamSettings.checked(params["beam"]).model_dump()
        settings |= _flat({"unit": beam["unit"]}) | _flat(beam["retrieval"], "retrieval.")
        settings |= _flat(TreebankSettings.checked(params["treebank"]).model_dump(), "treebank.")
    for corpus in model.analysed:
        for name, analysis in params["analysis"][model.family][corpus].items():
            key, rest = f"analysis.{corpus}.{name}", dict(analysis)
            formula = {f"{key}.formula": rest.pop("formula")} if "formula" in rest else {}
            settings |= _flat({key: rest} | formula)
    return settings | _corpus_settings(params, model.read)


def _parser(params: dict[str, Any], name: str) -> dict[str, Any]:
    model = hashlib.sha256(project.model_file(name).read_bytes()).hexdigest()
    return {"text": "word"} | params["parser"][name] | {"model_sha256": model}


def _lm(params: dict[str, Any], name: str) -> dict[str, Any]:
    settings = LanguageModelSettings.checked(params["lm"][name]).model_dump()
    return settings | {"revision": project.revision_file(name).read_text()}


def _corpus_settings(params: dict[str, Any], corpora: list[str]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for name in corpora:
        files = dict(params["corpus"][name])
        chosen = {f"corpus.{name}.{key}": files.pop(key, {}) for key in ("exclude", "controls")}
        settings |= _flat({f"corpus.{name}": files} | chosen)
    return settings


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    return {
        prefix + key: json.dumps(x, sort_keys=True, ensure_ascii=False)
        if isinstance(x, dict | list)
        else str(x)
        for key, x in settings.items()
    }


def _corpus(name: str) -> tuple[str, dict[str, float]]:
    digest = hashlib.sha256()
    for table in ("words", "readings"):
        with project.corpus_file(name, table).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    counts = read_metrics(project.metrics_file("corpus", name, "counts"))[ANY_K]
    return digest.hexdigest()[:16], counts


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
