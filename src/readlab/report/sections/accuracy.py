"""The parsers' accuracy at each beam width."""

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Study
from readlab.report.wording import at_widths, span


def accuracy(study: Study) -> Section:
    section = Section("accuracy", "Parser accuracy")
    if study.accuracy.empty:
        return section
    parsers = {str(name): rows for name, rows in study.accuracy.groupby("parser", sort=False)}
    widths = sorted(study.widths)
    for parser, rows in parsers.items():
        # Not its setting `from_text`: an incremental parser is given no treebank's tags anyway.
        tagged = "tag_accuracy" in rows.dropna(axis="columns")
        section.findings.append(
            f"The parser “{parser}” has a UAS of {span(rows['uas'])}%{at_widths(widths, widths)}, "
            f"with tags from {'its own tagger' if tagged else 'the treebank'}."
        )
    section.proviso = "UAS is the share of the treebank's test tokens that get the right head."
    if len(widths) > 1:
        figure, ((axes,),) = drawing.panels(1, 1, 1.9)
        drawing.along_widths(axes, widths, parsers, "uas", band=False)
        axes.set_ylabel("UAS, %")
        # Without a least range, a few tokens' difference would fill the panel.
        axes.set_ylim(study.accuracy["uas"].min() - 2, min(100.2, study.accuracy["uas"].max() + 2))
        drawing.legend(figure)
        section.blocks.append(Figure("against-k", "UAS against the beam width k.", figure))
    caption = "Scores on the test split, in percent."
    section.blocks.append(Table("scores", caption, study.accuracy, folded=len(widths) > 1))
    return section
