"""The parsers' accuracy at each beam width."""

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Study
from readlab.report.wording import span


def accuracy(study: Study) -> Section:
    section = Section("accuracy", "Parser accuracy")
    if study.accuracy.empty:
        return section
    parsers = study.accuracy.sort_values("k", kind="stable").groupby("parser", sort=False)
    widths = sorted(study.accuracy["k"].unique())
    for parser, rows in parsers:
        from_text = study.configuration["parser"][parser]["from_text"]
        over = ", over the values of k" * (len(rows) > 1)
        section.findings.append(
            f"The parser {parser} finds the head of {span(rows['uas'])}% of the tokens in the test "
            f"split of {rows['treebank'].iloc[0]} (UAS{over}), "
            f"given {'its own tagger' if from_text else 'the treebank'}'s annotation."
        )
    if len(widths) > 1:
        figure, ((axes,),) = drawing.panels(1, 1, 1.9)
        for place, (parser, rows) in enumerate(parsers):
            drawing.points(axes, rows["k"], rows["uas"], rows, place, label=parser)
        drawing.width_axis(axes, widths)
        axes.set(xlabel="k", ylabel="UAS, %")
        # Without a least range, a few tokens' difference would fill the panel.
        axes.set_ylim(study.accuracy["uas"].min() - 2, min(100.2, study.accuracy["uas"].max() + 2))
        drawing.legend(figure)
        section.blocks.append(Figure("against-k", "UAS against the beam width k.", figure))
    caption = "Attachment scores on the test split, in percent."
    section.blocks.append(Table("scores", caption, study.accuracy, folded=len(widths) > 1))
    return section
