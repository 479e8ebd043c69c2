"""Writing a report: the page, and its figures and tables as files."""

import base64
import hashlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import regex
import yaml

from readlab.predictors.widths import main_width
from readlab.report import drawing
from readlab.report.blocks import Figure, Manuscript, Section, Table
from readlab.report.browser import browser_data
from readlab.report.manuscript import manuscript_files
from readlab.report.papers import Paper
from readlab.report.sections import result_sections
from readlab.report.sections.provenance import citations, provenance
from readlab.report.study import Study
from readlab.report.tables import as_csv, as_latex, right_aligned, shown

log = logging.getLogger(__name__)

MOST_ROWS_SHOWN = 1000
_TEMPLATES = Path(__file__).parent / "templates"


def write_report(study: Study, papers: dict[str, Paper], folder: Path) -> None:
    """Write index.html, figures/, tables/ and contents.json, which lists the figures.

    The same study gives the same bytes. The keys of `papers` become parts of file names.
    """
    for part in ("figures", "tables"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    contents: list[dict[str, str | None]] = []
    with drawing.style(study.fonts):
        sections = result_sections(study, papers)
        slugs = {section.slug for section in sections}
        cited = [paper.citation for name, paper in papers.items() if f"published-{name}" in slugs]
        sections += [provenance(study), citations(study, cited)]
        # A figure or a table may be copied without the page's heading.
        prefix = "Simulated data. " * study.configuration["simulated"]
        views = [
            (section, [_written(section, b, folder, prefix, contents) for b in _unpacked(section)])
            for section in sections
            if section.blocks or section.warnings
        ]
    (folder / "contents.json").write_bytes(json.dumps(contents, indent=1).encode() + b"\n")
    (folder / "index.html").write_bytes(_page(study, views).encode())


def _unpacked(section: Section) -> Iterator[Table | Figure | Manuscript | str]:
    """Its blocks, with a manuscript's tables after it."""
    for block in section.blocks:
        yield block
        yield from block.tables if isinstance(block, Manuscript) else []


def _written(
    section: Section,
    block: Table | Figure | Manuscript | str,
    folder: Path,
    prefix: str,
    contents: list[dict[str, str | None]],
) -> dict[str, Any]:
    """Write a block's files, and give what the page shows of it."""
    if isinstance(block, str):
        return {"text": block}
    name = f"{section.slug}-{block.name}"
    if isinstance(block, Manuscript):
        for suffix, content in manuscript_files(block, prefix).items():
            (folder / "tables" / f"{name}.{suffix}").write_bytes(content)
        return {"name": name, "manuscript": block}
    view: dict[str, Any] = {"name": name, "caption": prefix + block.caption}
    if isinstance(block, Table):
        table, right = block.rows.reset_index(drop=True), right_aligned(block)
        (folder / "tables" / f"{name}.csv").write_bytes(as_csv(table))
        (folder / "tables" / f"{name}.tex").write_bytes(as_latex(table, right).encode())
        cells = shown(table.head(MOST_ROWS_SHOWN))
        return view | {"table": block, "cells": cells.to_numpy().tolist(), "right": right}
    if prefix:
        block.drawing.supxlabel("simulated data", x=0.995, ha="right", size=7, color=drawing.GREY)
    files, lacking = drawing.rendered(block.drawing)
    for suffix, content in files.items():
        (folder / "figures" / f"{name}.{suffix}").write_bytes(content)
        contents.append({"file": f"figures/{name}.{suffix}", **_origin(section)})
    if lacking:
        view["warning"] = (
            f"No font has {lacking[:20]!r}, so the figure {name} shows boxes instead. "
            "Put a font file that has them in conf/fonts/."
        )
        log.warning("%s", view["warning"])
    return view | {"svg": _base64(files["svg"]), "inches": block.drawing.get_figwidth()}


def _origin(section: Section) -> dict[str, str | None]:
    if not (source := section.source):
        return dict.fromkeys(["family", "variant", "corpus"])
    variant = source.variants[0] if len(source.variants) == 1 else None
    return {"family": source.group, "variant": variant, "corpus": source.corpus}


def _page(study: Study, views: list[tuple[Section, list[dict[str, Any]]]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (_TEMPLATES / "browser.js").read_text(encoding="utf-8")
    settings = study.configuration
    values = {
        "name": settings["name"],
        "simulated": settings["simulated"],
        "views": views,
        "corpora": {
            name: browser_data(
                text, [a.analysis for a in study.analyses if a.corpus == name and not a.failures]
            )
            for name, text in study.texts.items()
            if len(text.corpus.words)
        },
        "k": main_width(study.widths) if study.widths else None,
        "configuration": yaml.safe_dump(settings, allow_unicode=True, sort_keys=False),
        "script": script,
        "script_digest": _base64(hashlib.sha256(script.encode()).digest()),
    }
    template = environment.get_template("page.html")
    page = template.render(values, font=None)
    if regex.search(r"\p{Devanagari}", page):
        page = template.render(values, font=_base64(drawing.DEVANAGARI.read_bytes()))
    return page


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
