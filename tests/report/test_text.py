import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from readlab.errors import ReadlabError
from readlab.report import drawing
from readlab.report.tables import as_csv, as_latex, shown
from readlab.report.wording import number, p_value

TEXT = st.text(st.sampled_from(list('a1 =+-@\t,"\n\\{}$&%#_^~<[*क')), min_size=1)


def drawn(text, fonts=()):
    with drawing.style(fonts):
        figure = Figure((2, 1))
        figure.text(0, 0.5, text)
        return drawing.rendered(figure)


def glyphs(text):
    """The names of the glyphs in the SVG, from left to right."""
    order = TTFont(drawing.DEVANAGARI).getGlyphOrder()
    used = re.findall(rb'href="#NotoSansDevanagari-Regular-(\w+)"', drawn(text)[0]["svg"])
    return [order[int(index, 16)] for index in used]


def test_devanagari_is_shaped_in_figures():
    # The vowel sign i is stored after its consonant and written before it. Three signs make kṣa.
    sign, consonant = glyphs("कि")
    assert sign.startswith("ivowelsign")
    assert [consonant] == glyphs("क")
    assert glyphs("a क्ष") == ["kassadeva"]


def test_a_script_without_a_font_is_reported():
    assert drawn("लड़का। ab 中文")[1] == "中文"


def test_a_users_font_supplies_what_the_others_lack(tmp_path):
    font = Path(matplotlib.get_data_path(), "fonts/ttf/STIXGeneral.ttf")
    assert drawn("𝒜")[1] == "𝒜"
    assert drawn("𝒜", [font])[1] == ""
    (broken := tmp_path / "broken.ttf").write_text("no font")
    with pytest.raises(ReadlabError, match=r"broken\.ttf is no font"):
        drawn("a", [broken])


def test_figures_take_any_label_as_text():
    files, _ = drawn("$\\bad{$ <b>--> \x01")
    assert not list(ElementTree.fromstring(files["svg"]).iter("b"))


@given(TEXT)
def test_no_text_in_a_csv_file_is_a_formula(text):
    content = as_csv(pd.DataFrame({text: [text], "number": [-1.5]})).decode("utf-8-sig")
    (name, _), (cell, figure) = csv.reader(io.StringIO(content))
    assert name == cell
    assert cell in (text, f"'{text}")
    assert not re.match(r"\s*[=+@-]\s*\S", cell)
    assert figure == "-1.5"


@given(TEXT)
def test_no_text_in_latex_is_markup(text):
    row = as_latex(pd.DataFrame({"word": [text]})).splitlines()[-3].removesuffix(r" \\")
    rest = re.sub(r"\\[#$%&_{}]|\\text[a-z]+\{\}|\{[-[*]\}|\{\\devanagarifont क+\}", "", row)
    assert not set(rest) & set("\\{}$&%#_^~<[*क")


def test_a_table_as_latex():
    table = pd.DataFrame({"term": ["a_b"], "t": [-2.345678], "n": [41572], "converged": [False]})
    assert as_latex(table).splitlines()[1:6] == [
        r"\begin{tabular}{lrrl}",
        r"\toprule",
        r"term & t & n & converged \\",
        r"\midrule",
        r"a\_b & $-$2.35 & 41,572 & no \\",
    ]


@pytest.mark.parametrize(
    ("p", "text"), [(1e-9, "< 0.001"), (0.0494, "0.049"), (0.0499, "< 0.05"), (0.05, "0.050")]
)
def test_p_is_not_rounded_across_the_threshold(p, text):
    assert p_value(p) == text


@given(st.floats(1e-12, 1e9), st.sampled_from([-1, 1]))
def test_numbers_keep_three_digits(size, sign):
    text = number(sign * size).replace("−", "-").replace(",", "")
    assert float(text) == pytest.approx(sign * size, rel=0.006, abs=0)


def test_missing_values_and_empty_tables_are_shown():
    assert shown(pd.DataFrame({"a": [1.5, None], "b": [None, "x"]})).to_numpy().tolist() == [
        ["1.50", "–"],
        ["–", "x"],
    ]
    assert "a \\\\" in as_latex(pd.DataFrame({"a": []}))
