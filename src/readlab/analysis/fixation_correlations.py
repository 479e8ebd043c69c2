"""How importances correlate with readers' relative fixations."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd
from pydantic import NonNegativeInt

from readlab.analysis.base import Metric, PredictedCorpus, Result
from readlab.analysis.importance import CONTROLS, HUMAN, ImportanceAnalysis
from readlab.analysis.noise_ceiling import noise_ceiling
from readlab.corpus.words import KEY
from readlab.io.columns import with_numbers
from readlab.report import drawing
from readlab.report.blocks import Figure, Section, Table
from readlab.report.study import Analysed, Study
from readlab.report.wording import counted, fixed, listed
from readlab.stats.correlation.sentences import FIGURES, UndefinedError, correlate

_CONTROLS = {"word_length": "Word length", "word_frequency": "Word frequency"}
_PANELS = {"spearman": "Spearman", "partial": "given length and frequency"}


class FixationCorrelations(ImportanceAnalysis):
    """The paper's Table 1, with the controls without which it misleads: length and frequency as
    predictors, each model's correlation given those two, and the noise ceiling."""

    kind: Literal["fixation_correlations"] = "fixation_correlations"
    permutations: NonNegativeInt = 100

    def run(self, corpus: PredictedCorpus) -> Result:
        words = self._words(corpus)
        rows = []
        for predictor in dict.fromkeys([*self.predictors, *CONTROLS]):
            variants: dict[str, dict] = {
                "spearman": {"permutations": self.permutations},
                "kendall": {"method": "kendall"},
            }
            if predictor not in CONTROLS:
                variants |= {"kl": {"method": "kl"}, "partial": {"controls": CONTROLS}}
            for name, options in variants.items():
                options = {"permutations": 0, "seed": self.seed} | options
                try:
                    figures = correlate(words, HUMAN, predictor, **options).to_dict()
                except UndefinedError:
                    figures = {"n": 0, "undefined": words["sentence_id"].nunique()}
                rows.append({"predictor": predictor, "statistic": name, **figures})
        if "reader" in corpus.readings:
            shares = corpus.fixation_shares(self.measure).merge(words[KEY])
            ceiling = noise_ceiling(shares, self.seed)
            for name, r in zip(("split_half", "ceiling"), ceiling, strict=True):
                rows.append({"predictor": "readers", "statistic": name, "mean": r})
        table = pd.DataFrame(rows).reindex(columns=["predictor", "statistic", *FIGURES])
        return Result(table)

    def check(self, corpus: PredictedCorpus) -> None:
        with_numbers(self._words(corpus), self.predictors)

    def metrics(self, result: Result) -> Iterator[Metric]:
        for row in result.table.to_dict("records"):
            name = f"{row['predictor']}/{row['statistic']}"
            yield Metric(name, row["mean"], row["statistic"] in ("spearman", "partial", "ceiling"))
            if pd.notna(row["permutation"]):
                yield Metric(f"{row['predictor']}/permutation", row["permutation"], headline=False)

    def section(self, analysed: Analysed, study: Study) -> Section:
        section = Section.of(analysed, "correlations with reading times")
        rows = analysed.main_rows(analysed.table)
        of_models = ~rows["predictor"].isin([*_CONTROLS, "readers"])
        names = rows["predictor"].copy()
        if analysed.variants:
            names[of_models] += " (" + rows.loc[of_models, analysed.owner] + ")"
        # The controls and the ceiling are repeated for each model.
        named = pd.concat([rows[of_models], rows[~of_models]]).assign(name=names)
        named = named.drop_duplicates(["name", "statistic"])
        spearman, partial = (named[named["statistic"] == s].set_index("name") for s in _PANELS)
        ceiling = named.loc[named["statistic"] == "ceiling", "mean"].max()

        target = f"readers' relative {self.measure}{analysed.at_main_width}"
        section.proviso = (
            f"These are means over sentences of Spearman's correlation with {target}, with 95% "
            "intervals, uncorrected. Their sizes are compared without a test."
            f"{analysed.definitions(self.predictors)}"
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
            "Means over sentences, with 95% bootstrap intervals. n counts the sentences that "
            "have a value. Permutation is the baseline with the words shuffled; partial is given "
            "length and frequency; kl is a divergence, so lower is closer."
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
