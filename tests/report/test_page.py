import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pandas as pd
import pytest

from readlab.analysis.kinds import AnyAnalysis
from readlab.errors import ReadlabError
from readlab.pipeline.stages.report_input import read_papers
from readlab.report.sections import BY_KIND


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def table(finished, name):
    path = finished / "results/report/tables" / f"{name}.csv"
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_sections_are_for_kinds_of_analysis_that_exist():
    classes = get_args(get_args(AnyAnalysis)[0])
    assert BY_KIND.keys() <= {get_args(c.model_fields["kind"].annotation)[0] for c in classes}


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
    changed("example", parsers=[])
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
    page = changed(parsers=[], lms=[])
    assert not any(text in page for text in ["f" * 40, "Nivre", "Bates", "invented citation"])


def test_a_study_without_models_leaves_out_the_leftovers_of_one_with_them(changed):
    assert "no analysis that tests anything" in changed(parsers=[], lms=[])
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
