import shutil
import subprocess

import docx
import numpy as np
import pandas as pd
import pytest

import readlab
from readlab.errors import ReadlabError
from readlab.report import drawing
from readlab.report.experiment.figures import figures
from readlab.report.experiment.folder import write_up
from readlab.report.experiment.numbers import p_stated
from readlab.report.manuscript import manuscript_files
from tests.experiment.simulated import latin_square

ODD = r"<b>50% $x_1 & \input{no}"


@pytest.fixture(scope="module")
def result():
    table = latin_square(np.random.default_rng(1), effect=0.25).replace({"a": {"hard": ODD}})
    steps = [("read", "readings", 0, 2000), ("readers with accuracy < 0.7", "readers", 1, 24)]
    steps += [("readers with accuracy < 0.7", "readings", 80, 1920)]
    counts = pd.DataFrame(steps, columns=["step", "unit", "excluded", "remaining"])
    factors = {"a": [ODD, "easy"], "b": None}
    return readlab.factorial(
        table, factors=factors, critical="verb", spillover=1, exclusions=counts
    )


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    result.save(path := tmp_path_factory.mktemp("saved"))
    return path


def test_the_paragraphs_have_the_runs_own_figures(result):
    assert "24 readers and 16 items, in 384 trials" in result.methods
    assert "readers with accuracy < 0.7 (1 of 25 readers, 4.0%)." in result.methods
    assert "corrected over the 2 models" in result.methods
    effect = result.effects.iloc[0]
    bounds = f"[{effect['response_lower']:.0f}, {effect['response_upper']:.0f}]"
    assert f"was significant: {ODD} − easy = {effect['response']:.0f} ms, 95% CI {bounds}" in (
        result.results
    )
    assert result.results.count("significant") == 6
    assert result.results.count("not significant") == (result.tests["p_holm"] >= 0.05).sum()


def test_a_p_value_is_never_rounded_across_the_threshold():
    stated = list(map(p_stated, [0.0004, 0.0499, 0.05, 0.25, 1]))
    assert stated == ["p < .001", "p < .05", "p = .050", "p = .250", "p > .999"]


def test_the_plot_is_aligned_at_the_critical_region_over_its_example(result):
    with drawing.style():
        times, example = figures(result)[0].drawing.axes
    line = next(line for line in times.lines if line.get_label() == "easy, short")
    means = dict(zip(np.round(line.get_xdata()), line.get_ydata(), strict=True))
    table = latin_square(np.random.default_rng(1), effect=0.25).query("condition == 'z'")
    assert means[0] == pytest.approx(table.query("word_index == 2")["rt"].mean())
    assert np.isnan(means[-2])
    critical = [text.get_text() for text in example.texts if text.get_position()[0] == 0]
    assert critical == ["x" * 8, "x" * 5] * 2


def test_word_gets_the_text_and_the_tables_as_they_are(result, folder):
    document = docx.Document(folder / "write-up.docx")
    assert result.methods in [paragraph.text for paragraph in document.paragraphs]
    first = [cell.text for cell in document.tables[1].rows[1].cells]
    assert first[:3] == ["Critical", f"{ODD} − easy", f"{result.effects['estimate'][0]:.3f}"]


def test_the_files_are_the_same_on_every_run(result, folder):
    again = manuscript_files(write_up(result, result.settings, result.exclusions))
    assert again == {suffix: (folder / f"write-up.{suffix}").read_bytes() for suffix in again}
    with pytest.raises(ReadlabError, match="not empty"):
        result.save(folder)


def test_no_saved_table_names_a_reader(folder):
    assert len(files := list(folder.glob("*.csv"))) > 10
    assert [file.name for file in files if "person" in file.read_text(encoding="utf-8")] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_the_write_up(folder, tmp_path):
    command = ["pdflatex", "-interaction=nonstopmode", str(folder / "write-up.tex")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
