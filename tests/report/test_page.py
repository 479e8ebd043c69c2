import html
import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from readlab.errors import ReadlabError
from readlab.pipeline.config.plan import models
from readlab.pipeline.project import read_params
from readlab.pipeline.stages.analysis_files import read_outcomes
from readlab.pipeline.stages.report_input import read_papers
from readlab.pipeline.tracking.summary import describe_models


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def table(finished, name):
    path = finished / "results/report/tables" / f"{name}.csv"
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_contents_list_every_figure_with_its_origin(finished):
    folder = finished / "results/report"
    contents = {
        entry.pop("file"): entry for entry in json.loads((folder / "contents.json").read_text())
    }
    assert contents.keys() == {f"figures/{path.name}" for path in (folder / "figures").iterdir()}
    assert contents["figures/lm-odd-example-means.pdf"] == {
        "family": "lm",
        "variant": "2",
        "corpus": "odd",
    }
    for path in folder.glob("figures/*.svg"):
        assert ElementTree.parse(path).getroot().tag.endswith("svg")


def test_another_process_in_another_folder_writes_the_same_bytes(finished, changed):
    changed("example", parser={})
    first = files(Path("results/report"))
    Path("matplotlibrc").write_text("font.size: 30\ntext.usetex: True\n")
    script = "from readlab.pipeline.stages.report import run; run()"
    subprocess.run(
        [sys.executable, "-c", script], check=True, env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    assert files(Path("results/report")) == first
    figure = Path("figures/lm-odd-example-means.pdf")
    assert first[figure] == files(finished / "results/report")[figure]


def test_words_stay_words_in_tables(finished):
    words = table(finished, "parser-odd-words-table")
    assert words["word"].tolist()[1:] == [r"$\bad$", "NA", "'=1+1", "007", "क्षत्रिय", "किताब"]
    assert set(words["code"]) == {"01", "1"}


def test_published_figures_stand_beside_ours(finished):
    fitted = pd.read_csv(finished / "results/parser/one/odd/tables/effects.csv")
    ours = fitted[fitted["term"] == "size"].set_index("k")["statistic"]
    beside = table(finished, "published-invented-1")
    assert beside["difference"][:2].astype(float).tolist() == pytest.approx(
        [ours[1] + 3, ours[3] - 9]
    )
    assert beside["ours"][2] == ""
    page = (finished / "results/report/index.html").read_text(encoding="utf-8")
    assert f"in 1 of 2 cases: k = 1 (ours {ours[1]:.2f}, the paper&#39;s −3.00)" in page
    assert "For 1 of 3 figures, ours is not in this run." in page
    assert "An invented citation." in page


def test_provenance_and_citations_are_those_of_what_was_used(finished, changed):
    page = (finished / "results/report/index.html").read_text(encoding="utf-8")
    assert all(text in page for text in ["abc.dir", "f" * 40, "Nivre", "Bates", "are simulated"])
    assert "Devlin" not in page
    page = changed(parser={}, lm={})
    assert not any(text in page for text in ["f" * 40, "Nivre", "Bates", "invented citation"])


def test_a_study_without_models_leaves_out_the_leftovers_of_one_with_them(changed):
    assert "no analysis that tests anything" in changed(parser={}, lm={})
    assert json.loads(Path("results/report/contents.json").read_text()) == []
    assert not list(Path("results/report").rglob("parser*"))


def test_the_papers_files_are_valid():
    with chdir(Path(__file__).parents[2]):
        assert {name: len(paper.tables) for name, paper in read_papers().items()} == {
            "agrawal_2017": 8,
            "hollenstein_2021": 4,
        }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[3, 9]", "[3]", r"invented.yaml.*\[3\] must have k, then a number"),
        ("where: {term: size}", "", "fits 3 rows"),
        ("where: {term: size}", "where: {", "Cannot read conf/published/invented.yaml"),
        ("[statistic]", "[statistik]", "Did you mean 'statistic'"),
        ("[statistic]", "[formula]", "no column of numbers 'formula'"),
    ],
)
def test_a_faulty_paper_is_refused_with_the_cause(changed, old, new, message):
    path = Path("conf/published/invented.yaml")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ReadlabError, match=message):
        changed("effects")


def text_of(folder):
    return html.unescape((folder / "results/report/index.html").read_text(encoding="utf-8"))


def test_no_section_of_readlabs_own_fails(finished):
    assert "could not be made" not in text_of(finished)


def test_a_failure_and_a_predictors_warning_are_shown(finished):
    opening = text_of(finished).partition('id="sentences"')[0]
    assert "This analysis FAILED. This analysis takes one value for each word" in opening
    assert "lm 2, on odd: These scores are made up." in opening


def test_the_calibrated_t_stands_beside_the_one_as_written_everywhere(finished):
    size = pd.read_csv(finished / "results/parser/one/odd/tables/naive.csv").iloc[1]
    t, calibrated = size["statistic"], size["calibrated_statistic"]
    page = text_of(finished)
    assert f"(calibrated t = {calibrated:.2f}; with the formula as written, {t:.2f})" in page
    assert f"(ours {t:.2f}, calibrated {calibrated:.2f}, the paper's 1.00)" in page
    shown = table(finished, "parser-odd-naive-coefficients")["calibrated t"][1]
    assert float(shown) == pytest.approx(calibrated)
    with chdir(finished):
        printed = describe_models(models(read_params()), simulated=True)
    assert re.search(rf"naive/TRT/size/t +{t:.2f} \[U\]", printed)
    assert re.search(rf"naive/TRT/size/calibrated_t +{calibrated:.2f}", printed)
    assert "[U] Uncalibrated" in printed
    assert "FAILED: analysis.parser.odd.broken, with one: This analysis takes" in printed


def test_every_row_is_accounted_for(finished):
    page = text_of(finished)
    assert "odd: the files hold 484 rows." in page
    assert "the model of TRT uses 483 of 484 rows. It leaves out 1 with no value of TRT." in page
    steps = table(finished, "exclusions-models").query("analysis == 'effects' and k == '3'")
    assert steps["remaining"].tolist() == ["484", "483"]


def test_only_tables_of_one_beam_width_are_split_by_it(finished):
    by_width = read_outcomes(finished / "results/parser/one/odd").tables()
    assert "effects.csv" in by_width[1].keys() & by_width[3].keys()
    assert "naive.csv" in by_width[None] and "effects.csv" not in by_width[None]
    assert "grid.csv" in read_outcomes(finished / "results/joint/all/odd").tables()[None]
