import json

import pandas as pd
import pytest
from pytest import approx
from typer.testing import CliRunner

import readlab
from readlab.cli import app
from readlab.errors import ReadlabError
from tests.stats.designs import experiment

TABLE = experiment(0, repeats=5).rename(columns={"item": "sentence_id"})
FORMULA = "y ~ cond + (1 | reader) + (1 | sentence_id)"


@pytest.fixture(autouse=True)
def beside_the_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("times.csv", index=False)


def run(command, *arguments):
    result = CliRunner().invoke(app, [command, "times.csv", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_has_the_public_names():
    report = json.loads(run("fit", FORMULA, "--ml", "--json", "--where", "z < 4"))
    fit = readlab.fit(TABLE[TABLE.z < 4], FORMULA, ml=True)
    assert (report["n"], report["converged"], report["singular"]) == (fit.n, True, False)
    assert report["criterion"] == approx(fit.criterion)
    expected = fit.coefficients.set_index("term").loc["condmid"].to_dict()
    assert report["coefficients"]["condmid"] == approx(expected, rel=1e-4)


def test_a_binomial_model_has_no_degrees_of_freedom():
    report = json.loads(run("fit", "skip ~ x + (1 | reader)", "--family", "binomial", "--json"))
    assert report["coefficients"]["x"]["df"] is None
    assert report["coefficients"]["x"]["p"] < 0.05


def test_contrasts_come_from_a_name_or_a_file(tmp_path):
    (tmp_path / "coding.csv").write_text("level,A,B\nmid,-1,-1\nHigh,1,0\nlow,0,1\n")
    named, own = (
        json.loads(run("fit", FORMULA, "--json", "--contrast", f"cond={coding}"))["coefficients"]
        for coding in ("sum", "coding.csv")
    )
    assert (own["condA"], own["condB"]) == (named["cond1"], named["cond2"])


def test_words_spelled_like_missing_values_are_levels():
    words = ["NA", "null", "nan", "None", "N/A"]
    TABLE.assign(word=[words[school] for school in TABLE.school]).to_csv("times.csv", index=False)
    report = json.loads(run("fit", "y ~ x + (1 | word)", "--json"))
    assert (report["n"], report["groups"]) == (600, {"word": 5})


def test_tables_are_saved_but_never_over_other_files(tmp_path):
    assert "from 5 draws" in run("fit", FORMULA, "--save", "out", "--bootstrap", "5")
    names = ["bootstrap", "coefficients", "correlations", "fitted", "random_effects", "variances"]
    assert sorted(path.stem for path in (tmp_path / "out").iterdir()) == names
    assert pd.read_csv("out/coefficients.csv").converged.all()
    fitted = pd.read_csv("out/fitted.csv")
    assert (fitted.fitted + fitted.residual).tolist() == approx(TABLE.y.tolist())
    with pytest.raises(ReadlabError, match="not empty"):
        run("fit", FORMULA, "--save", "out")
    with pytest.raises(ReadlabError, match="among the inputs"):
        run("lrt", FORMULA, "x", "-o", "times.csv")


def test_predictors_are_compared_and_ranked():
    tested = json.loads(run("lrt", FORMULA, "b", "x", "--json"))["models"]
    assert [(row["model"], row["df"]) for row in tested] == [("b", 1), ("x", 1)]
    assert "p_holm" in run("gain", FORMULA, "b", "x", "--folds", "3", "-o", "gain.csv")
    assert pd.read_csv("gain.csv").model.tolist() == ["x", "b"]


def test_tests_means_and_comparisons_have_their_public_names(tmp_path):
    formula = "log(rt) ~ cond * x + (1 | reader) + (1 | sentence_id)"
    asked = [
        "--anova",
        "--means",
        "cond",
        "--compare",
        "x | cond",
        "--compare",
        "cond",
        "--effects",
    ]
    options = [*asked, "--at", "x=1", "--weights", "z", "--offset", "a/10"]
    report = json.loads(run("fit", formula, *options, "--json", "--save", "out"))
    fit = readlab.fit(TABLE, formula, weights="z", offset="a/10")
    assert report["anova"]["cond"] == approx(fit.anova().iloc[0, 1:].to_dict(), rel=1e-4)
    assert {"cond", "estimate", "se", "df", "lower", "upper"} < set(report["means"][0])
    expected = fit.means("cond", at={"x": 1}).response.tolist()
    assert [row["response"] for row in report["means"]] == approx(expected)
    assert [row["cond"] for row in report["comparisons"]] == ["High", "low", "mid", *[None] * 3]
    assert (tmp_path / "out/effects.csv").exists()
    assert "Marginal means" in run("fit", formula, *options)
