"""Where every row went, from the raw files to each model."""

from collections.abc import Iterator

import pandas as pd

from readlab.report.blocks import Section, Table
from readlab.report.study import Analysed, Study, Text
from readlab.report.wording import listed, with_models


def exclusions(study: Study) -> Section:
    section = Section("exclusions", "Data and exclusions")
    # Word means have no readers, and some experiments no words: that is no count of 0.
    counts = study.counts().replace(0, float("nan"))
    section.blocks.append(Table("counts", "The corpora, after exclusions.", counts))
    models = [analysed for analysed in study.analyses if "rows" in analysed.details]
    for name, text in study.texts.items():
        section.blocks.append(_from_the_files(name, text))
        for analysed in models:
            section.blocks += _to_the_models(analysed) if analysed.corpus == name else []
    steps = pd.concat([text.exclusions for text in study.texts.values()], ignore_index=True)
    section.blocks.append(Table("steps", "From the files to each corpus, step by step.", steps))
    if models:
        rows = pd.concat([_rows(analysed) for analysed in models], ignore_index=True)
        last = ["measure", "step", "excluded", "remaining"]
        caption = "From each corpus to each model, step by step."
        table = rows[[*rows.columns.drop(last), *last]]
        section.blocks.append(Table("models", caption, table, folded=True))
    if len(study.withheld):
        caption = (
            "Sentences withheld from training: by document, or as equal or near to a stimulus."
        )
        section.blocks.append(Table("withheld", caption, study.withheld))
    return section


def _from_the_files(name: str, text: Text) -> str:
    steps = text.exclusions
    read = steps.iloc[:1]
    sentences = [
        f"{name}: the files hold {row['excluded'] + row['remaining']:,} {row['unit']}."
        for row in read.to_dict("records")
    ]
    losses = []
    for step, rows in steps[steps["excluded"] > 0].groupby("step", sort=False):
        counts = zip(rows["excluded"], rows["unit"], strict=True)
        losses.append(f"{step} ({', '.join(f'{count:,} {unit}' for count, unit in counts)})")
    sentences.append(f"Left out: {'; '.join(losses)}." if losses else "Nothing was left out.")
    return " ".join([*sentences, f"The analyses start from {len(text.corpus.readings):,} rows."])


def _to_the_models(analysed: Analysed) -> Iterator[str]:
    """A sentence for each model at the main beam width, or one for several that agree."""
    rows = analysed.details["rows"].drop(columns="corpus")
    by_width = "k" in rows and rows.drop(columns="k").value_counts().min() < len(analysed.widths)
    accounts: dict[tuple[str, str], list[str]] = {}
    for variant, own in analysed.by_variant(analysed.main_rows(rows)).items():
        models = [c for c in own if c not in (analysed.owner, "k", "step", "excluded", "remaining")]
        for _, steps in own.groupby(models, sort=False):
            accounts.setdefault((steps["measure"].iloc[0], _account(steps)), []).append(variant)
    for (measure, account), variants in accounts.items():
        whose = with_models(dict.fromkeys(variants)) * (len(set(variants)) < len(analysed.variants))
        where = analysed.at_main_width * int(by_width)
        yield f"In “{analysed.name}”{whose}{where}, the model of {measure} {account}"


def _account(steps: pd.DataFrame) -> str:
    used, total = steps["remaining"].iloc[-1], steps["remaining"].iloc[0]
    lost = steps[steps["excluded"] > 0]
    reasons = [f"{n:,} {step}" for n, step in zip(lost["excluded"], lost["step"], strict=True)]
    if not reasons:
        return f"uses all {total:,} rows."
    return f"uses {used:,} of {total:,} rows. It leaves out {listed(reasons)}."


def _rows(analysed: Analysed) -> pd.DataFrame:
    rows = analysed.details["rows"].rename(columns={analysed.owner: "predictor"})
    return rows.assign(analysis=analysed.name)[["corpus", "analysis", *rows.columns[1:]]]
