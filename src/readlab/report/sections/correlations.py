"""How importances correlate with readers' fixations, and with length and frequency."""

from collections import defaultdict

import pandas as pd

from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import (
    ALPHA,
    counted,
    fixed,
    listed,
    number,
    with_models,
)

_LENGTH = "word_length"
_CONTROLS = {_LENGTH: "Word length", "word_frequency": "Word frequency"}
_PANELS = {"spearman": "Spearman", "partial": "given length and frequency"}


def with_fixations(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "correlations with reading times")
    rows = analysed.main_rows(analysed.table)
    of_models = ~rows["predictor"].isin([*_CONTROLS, "readers"])
    names = rows["predictor"].copy()
    if analysed.variants:
        names[of_models] += " (" + rows.loc[of_models, analysed.family] + ")"
    # The controls and the ceiling are repeated for each model.
    named = pd.concat([rows[of_models], rows[~of_models]]).assign(name=names)
    named = named.drop_duplicates(["name", "statistic"])
    spearman, partial = (named[named["statistic"] == s].set_index("name") for s in _PANELS)
    ceiling = named.loc[named["statistic"] == "ceiling", "mean"].max()

    target = f"readers' relative {analysed.settings['measure']}{analysed.at_main_width}"
    section.proviso = (
        f"These are means over sentences of Spearman's correlation with {target}, with 95% "
        "intervals, uncorrected. Their sizes are compared without a test."
    )
    for name in partial.index:
        section.findings.append(_correlation(name, spearman.loc[name], partial.loc[name]))
    section.findings += _controls(spearman["mean"].dropna())
    if pd.notna(ceiling):
        section.findings.append(
            f"The noise ceiling, from halves of the readers, is {fixed(ceiling)}."
        )
    table = analysed.table.drop(columns="corpus")
    caption = (
        "Means over sentences, with 95% bootstrap intervals. n counts the sentences that have a "
        "value. Permutation is the baseline with the words shuffled; partial is given length and "
        "frequency; kl is a divergence, so lower is closer."
    )
    section.blocks = [
        _figure(spearman, partial, ceiling, target),
        Table("correlations", caption, table),
    ]
    return section


def _correlation(name: str, plain: pd.Series, partial: pd.Series) -> str:
    if pd.isna(plain["mean"]):
        return f"The correlation of {name} is undefined in every sentence."
    verb = (
        "correlates with readers at" if _clear(plain) else "has no clear correlation with readers:"
    )
    sentence = f"{name} {verb} {_mean(plain)}. Given length and frequency,"
    if pd.isna(partial["mean"]):
        return f"{sentence} the correlation is undefined."
    return (
        f"{sentence} {'it is' if _clear(partial) else 'nothing clear is left:'} {_mean(partial)}."
    )


def _clear(row: pd.Series) -> bool:
    return row["lower"] > 0 or row["upper"] < 0


def _mean(row: pd.Series) -> str:
    mean, lower, upper = (fixed(row[name], 3) for name in ("mean", "lower", "upper"))
    sentences = counted(row["n"] + row["undefined"], "sentence")
    undefined = f"; undefined in {row['undefined']:,.0f} of {sentences}" if row["undefined"] else ""
    return f"{mean} ({lower} to {upper}{undefined})"


def _controls(means: pd.Series) -> list[str]:
    models = means.drop(list(_CONTROLS), errors="ignore").abs()
    sentences = []
    for control in means.index.intersection(list(_CONTROLS)):
        beaten = models.index[models < abs(means[control])]
        sentence = f"{_CONTROLS[control]} alone correlates at {fixed(means[control], 3)}"
        if len(beaten):
            whom = "any model's predictor here" if len(beaten) == len(models) else listed(beaten)
            sentence += f", more strongly than {whom}"
        sentences.append(f"{sentence}.")
    return sentences


def _figure(spearman: pd.DataFrame, partial: pd.DataFrame, ceiling: float, target: str) -> Figure:
    names = list(spearman.index)
    figure, ((left, right),) = drawing.panels(1, 2, 0.6 + 0.22 * len(names), sharey=True)
    for axes, rows, title in zip((left, right), (spearman, partial), _PANELS.values(), strict=True):
        drawing.intervals(axes, {"": rows}, names, "mean")
        axes.set(title=title, xlabel="mean correlation per sentence")
    right.sharex(left)
    if spearman["permutation"].notna().any():
        left.plot(spearman["permutation"], range(len(names)), "kx", label="words shuffled")
    if pd.notna(ceiling):
        left.axvline(ceiling, color=drawing.GREY, linestyle="--", label="noise ceiling")
    drawing.legend(figure)
    return Figure("correlations", f"Correlations with {target}, with 95% intervals.", figure)


def lexical(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "importance, length and frequency")
    caption = "Spearman's correlation: the mean per sentence, and over all words at once."
    section.blocks = [Table("correlations", caption, analysed.table.drop(columns="corpus"))]
    return section


def paired(analysed: Analysed, study: Study) -> Section:
    section = Section.of(analysed, "differences between correlations")
    if analysed.table.empty:
        return section
    for variant, rows in analysed.by_variant(analysed.main_rows(analysed.table)).items():
        where = with_models(analysed.family, [variant]) + analysed.at_main_width
        section.findings.append(
            f"In {(rows['p_holm'] < ALPHA).sum()} of {counted(len(rows), 'pair')} of predictors"
            f"{where}, the correlations with readers clearly differ."
        )
        section.findings += _against_length(rows)
    section.proviso = f"Clear means a Holm-corrected p < {ALPHA}, in paired t tests over sentences."
    table = analysed.table.drop(columns="corpus")
    caption = "The first predictor's correlation minus the second's, with 95% bootstrap intervals."
    section.blocks = [Table("pairs", caption, table)]
    return section


def _against_length(pairs: pd.DataFrame) -> list[str]:
    others = defaultdict(list)
    for row in pairs.to_dict("records"):
        other = row["pair"].removesuffix(f"-{_LENGTH}").removeprefix(f"{_LENGTH}-")
        if other != row["pair"]:
            lead = row["difference"] * (1 if row["pair"] == f"{_LENGTH}-{other}" else -1)
            if row["p_holm"] < ALPHA:
                how = "higher than" if lead > 0 else "lower than"
                others[how].append(f"{other} (by {number(abs(lead))})")
            else:
                others["not clearly different from"].append(other)
    return [
        f"Word length's correlation is {how} that of {listed(names)}."
        for how, names in others.items()
    ]
