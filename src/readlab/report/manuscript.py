"""Paragraphs and tables as a document for LaTeX and one for Word, laid out as journals ask."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from readlab.report.blocks import Manuscript, Table
from readlab.report.tables import (
    DEVANAGARI,
    DEVANAGARI_FONT,
    in_latex,
    right_aligned,
    shown,
    tabular,
)

# A statistic's letter is set in italics where it heads a column, or stands before its value.
_SYMBOL = re.compile(r"((?<![\w.])(?:[btzFp]|SE|df)(?=\(\d| [=<>] |$))")
# XML has no way to write these.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TEXT_WIDTH = 6.5  # In inches.
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{booktabs,longtable}
\usepackage[singlelinecheck=false,skip=4pt]{caption}
\setlength{\tabcolsep}{4pt}
\setlength{\emergencystretch}{3em}
"""


def manuscript_files(manuscript: Manuscript, prefix: str = "") -> dict[str, bytes]:
    """The contents of each file, by its suffix. `prefix` opens each section and each caption."""
    return {"tex": _as_latex(manuscript, prefix).encode(), "docx": _as_word(manuscript, prefix)}


def _runs(text: str) -> Iterator[tuple[str, bool]]:
    """The pieces of a text, and whether each is in italics."""
    pieces = _SYMBOL.split(_CONTROL.sub(" ", text))
    return ((piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece)


def _latex(text: str) -> str:
    return "".join(rf"\textit{{{run}}}" if italic else in_latex(run) for run, italic in _runs(text))


def _as_latex(manuscript: Manuscript, prefix: str) -> str:
    parts = []
    for heading, paragraphs in manuscript.texts.items():
        parts += [rf"\section*{{{_latex(prefix + heading)}}}", *map(_latex, paragraphs)]
    for table in manuscript.tables:
        caption = rf"\caption{{{_latex(prefix + table.caption)}}}"
        note = rf"\par\smallskip\noindent\textit{{Note.}} {_latex(table.note)}" * bool(table.note)
        body = tabular(table.rows, right_aligned(table), _latex)
        if body.startswith(r"\begin{longtable}"):
            start, _, rest = body.partition("\n")
            parts.append(f"{start}\n{caption} \\\\\n\\endfirsthead\n{rest}{note}")
        else:
            parts.append(
                f"\\begin{{table}}[htbp]\n\\small\n{caption}\n{body}{note}\n\\end{{table}}"
            )
    text = "\n\n".join([r"\begin{document}", *parts, "\\end{document}\n"])
    if DEVANAGARI.search(text):
        return f"% For XeLaTeX.\n{_PREAMBLE}\\usepackage{{fontspec}}\n{DEVANAGARI_FONT}\n{text}"
    return f"{_PREAMBLE}{text}"


def _as_word(manuscript: Manuscript, prefix: str) -> bytes:
    import docx
    from docx.shared import Inches, Pt

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.sections[0].left_margin = document.sections[0].right_margin = Inches(1)
    font = document.styles["Normal"].font
    font.name, font.size = "Times New Roman", Pt(11)
    for heading, paragraphs in manuscript.texts.items():
        _heading(document, prefix + heading)
        for text in paragraphs:
            _write(document.add_paragraph(), text)
    for number, table in enumerate(manuscript.tables, 1):
        _heading(document, f"Table {number}")
        caption = document.add_paragraph()
        caption.add_run(_CONTROL.sub(" ", prefix + table.caption).removesuffix(".")).italic = True
        caption.paragraph_format.keep_with_next = True
        _add_table(document, table)
        if table.note:
            note = document.add_paragraph()
            note.paragraph_format.space_before = Pt(4)
            note.add_run("Note. ").italic = True
            _write(note, table.note)
    document.save(saved := io.BytesIO())
    return _undated(saved)


def _heading(document: Any, text: str) -> None:
    paragraph = document.add_paragraph()
    paragraph.add_run(text).bold = True
    paragraph.paragraph_format.keep_with_next = True


def _write(paragraph: Any, text: str, size: Any = None) -> None:
    for piece, italic in _runs(text):
        run = paragraph.add_run(piece)
        run.italic, run.font.size = italic or None, size


def _add_table(document: Any, table: Table) -> None:
    """With rules only above and below the headings, and at the foot."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Inches, Pt

    texts = [list(map(str, table.rows.columns)), *shown(table.rows).to_numpy().tolist()]
    grid = document.add_table(len(texts), len(texts[0]))
    grid.autofit, widths = False, [Inches(width) for width in _widths(texts, right_aligned(table))]
    margins = "".join(f'<w:{side} w:w="40" w:type="dxa"/>' for side in ("left", "right"))
    look = grid._tbl.tblPr.xpath("w:tblLook")[0]
    look.addprevious(parse_xml(f"<w:tblCellMar {nsdecls('w')}>{margins}</w:tblCellMar>"))
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for place, (row, own) in enumerate(zip(grid.rows, texts, strict=True)):
        sides = ["top"] * (place == 0) + ["bottom"] * (place in (0, len(texts) - 1))
        rules = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
        for cell, text, width, right in zip(
            row.cells, own, widths, right_aligned(table), strict=True
        ):
            cell.width, paragraph = width, cell.paragraphs[0]
            _write(paragraph, text, Pt(9))
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
            layout = paragraph.paragraph_format
            layout.space_before, layout.space_after, layout.keep_with_next = Pt(2), Pt(2), True
            # python-docx has no settings for borders, nor for the margins above.
            borders = parse_xml(f"<w:tcBorders {nsdecls('w')}>{rules}</w:tcBorders>")
            cell._tc.get_or_add_tcPr().append(borders)


def _widths(texts: list[list[str]], right: list[bool]) -> list[float]:
    """In inches. Numbers get all the room that they need, and columns of text share the rest."""
    needed = [0.15 + 0.068 * max(map(len, column)) for column in zip(*texts, strict=True)]
    of_numbers = sum(width for width, is_number in zip(needed, right, strict=True) if is_number)
    share = min(1.2, max(_TEXT_WIDTH - of_numbers, 1.5) / (sum(needed) - of_numbers))
    return [w * (1 if is_number else share) for w, is_number in zip(needed, right, strict=True)]


def _undated(archive: io.BytesIO) -> bytes:
    """The archive without the time at which it was written, so that a rerun gives the same file."""
    with zipfile.ZipFile(archive) as dated, zipfile.ZipFile(copy := io.BytesIO(), "w") as undated:
        for name in dated.namelist():
            undated.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return copy.getvalue()
