"""Finished results, arranged as runs: one per model, with a child for each beam width."""

import csv
import hashlib
import io
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from readlab.lm.settings import Method
from readlab.pipeline import project
from readlab.pipeline.metrics import read_metrics, width_label


@dataclass
class Run:
    """`tables` maps an artifact's path to its CSV text."""

    name: str
    params: dict[str, Any]
    tags: dict[str, str]
    metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)
    children: dict[int, "Run"] = field(default_factory=dict)


def collect_runs(params: dict[str, Any]) -> list[Run]:
    """The runs of every parser and language model that `params` lists."""
    plan = params["plan"]
    tags = {"data_version": data_version(), "simulated": str(params["simulated"]).lower()}
    suffix = " (simulated)" if params["simulated"] else ""
    runs = []

    def new_run(name: str, family: str, settings: dict[str, Any], widths: list[int]) -> Run:
        settings = _flat(settings | {"analysis": params["analysis"][family]})
        children = {k: Run(f"{name}, k={k}{suffix}", settings | {"k": k}, tags) for k in widths}
        return Run(name + suffix, settings, tags, children=children)

    for parser in plan["parsers"]:
        settings = {
            "parser": parser,
            **params["parser"][parser],
            "model_sha256": hashlib.sha256(project.model_file(parser).read_bytes()).hexdigest(),
            "treebank": params["treebank"],
            **{key: value for key, value in params["beam"].items() if key != "k"},
        }
        run = new_run(f"parser {parser}", "parser", settings, params["beam"]["k"])
        run.tables["withheld.csv"] = project.withheld_file(parser).read_text(encoding="utf-8")
        _add_metrics(run, project.metrics_file("parser", parser, "withheld"), "treebank/")
        _add_metrics(run, project.metrics_file("parser", parser, "accuracy"), "")
        runs.append(_with_analyses(run, "parser", parser, plan["fitted"]))
    lms = {
        lm: Method().model_dump() | settings | {"revision": project.revision_file(lm).read_text()}
        for lm, settings in params["lm"].items()
    }
    for lm, settings in lms.items():
        run = new_run(f"lm {lm}", "lm", {"lm": lm, **settings}, [])
        runs.append(_with_analyses(run, "lm", lm, plan["correlated"]))
    if plan["joined"]:
        run = new_run(
            "joint", "joint", {"lms": lms}, params["beam"]["k"] if plan["parsers"] else []
        )
        runs.append(_with_analyses(run, "joint", project.ALL, plan["joined"]))
    return runs


def data_version() -> str:
    """The hash of data/, which `dvc repro` brings up to date before any stage runs."""
    return yaml.safe_load(Path("data.dvc").read_bytes())["outs"][0]["md5"]


def provenance() -> dict[str, str]:
    """Tags that say where a run came from, but do not make it another result."""

    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], capture_output=True, text=True).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "HEAD") or "none"
    edits = git("status", "--porcelain", "--", "src", "conf", "params.yaml", "dvc.yaml", "data.dvc")
    return {
        "git_commit": commit,
        "git_dirty": str(bool(edits)).lower(),
        "mlflow.source.git.commit": commit,
        "mlflow.source.name": "dvc.yaml",
        "dvc_experiment": os.environ.get("DVC_EXP_NAME", "none"),
    }


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, x in settings.items():
        flat |= _flat(x, f"{prefix}{key}.") if isinstance(x, dict) else {prefix + key: x}
    return flat


def _with_analyses(run: Run, family: str, variant: str, corpora: list[str]) -> Run:
    for corpus in corpora:
        _add_metrics(run, project.metrics_file(family, variant, corpus), f"{corpus}/")
        for path in sorted(
            (project.predictor_folder(family, variant, corpus) / "tables").iterdir()
        ):
            for k, text in _split_by_width(path).items():
                (run if k is None else run.children[k]).tables[f"{corpus}/{path.name}"] = text
    return run


def _add_metrics(run: Run, path: Path, prefix: str) -> None:
    metrics = read_metrics(path)
    for k, target in [(None, run), *run.children.items()]:
        figures = metrics.get(width_label(k), {})
        target.metrics |= {prefix + name: value for name, value in figures.items()}


def _split_by_width(path: Path) -> dict[int | None, str]:
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    parts: dict[int | None, io.StringIO] = {}
    for row in rows:
        k = int(row[header.index("k")]) if "k" in header else None
        new = k not in parts
        writer = csv.writer(parts.setdefault(k, io.StringIO()), lineterminator="\n")
        writer.writerows([header, row] if new else [row])
    return {k: text.getvalue() for k, text in parts.items()}
