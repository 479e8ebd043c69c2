import shutil

import pandas as pd
import pytest

from readlab.parser.model import load_model
from readlab.parser.predictors import parse_trees

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser, finished, tmp_path):
    """The report, away from its other files. It must ask for nothing, and raise nothing."""
    address = shutil.copyfile(finished / "results/report/index.html", tmp_path / "a.html").as_uri()
    page, events = browser.new_page(offline=True), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: events.append(str(what)))
    page.on(
        "request", lambda request: request.url.startswith("data:") or events.append(request.url)
    )
    page.goto(address)
    yield page
    page.close()
    assert events == [address]


def first_sentence(page, selector):
    return page.locator(".sentence").first.locator(selector)


def test_text_stays_text_and_figures_and_font_load(page, finished):
    words = pd.read_parquet(finished / "results/corpus/odd/words.parquet")
    assert first_sentence(page, "bdi").all_text_contents() == words["word"][:7].tolist()
    assert page.text_content("h1") == "<b>odd</b> study"
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
    assert widths == [True] * len(list(finished.glob("results/report/figures/*.svg")))
    assert page.evaluate("document.fonts.ready.then((all) => [...all][0].status)") == "loaded"


def test_words_are_coloured_by_a_measure_or_a_predictor(page, finished):
    readings = pd.read_csv(finished / "data/readings.csv").query("sentence_id == 1 and TRT > 0")
    scores = pd.read_parquet(finished / "results/lm/2/odd/predictors.parquet")["saliency"][:7]
    page.select_option("#second", label="nothing")
    expected = {
        "TRT, mean of times above 0": readings.groupby("word_index")["TRT"].mean(),
        "saliency": scores,
    }
    for name, values in expected.items():
        page.select_option("#first", label=name)
        cells = first_sentence(page, "small")
        assert list(map(float, cells.all_text_contents())) == pytest.approx(
            values.tolist(), rel=1e-3
        )
        reds = cells.evaluate_all("(all) => all.map((c) => +c.style.background.match(/\\d+/)[0])")
        by_value = [reds[place] for place in values.to_numpy().argsort()]
        assert by_value == sorted(reds, reverse=True)
        assert by_value[0] > by_value[-1]


def test_the_parse_is_the_parsers(page, finished):
    folder = finished / "results/parser/one"
    trees = parse_trees(
        load_model(folder / "model.zip"), pd.read_parquet(folder / "odd/details/tokens.parquet"), 3
    )
    tree = trees[trees["sentence_id"] == 12]
    page.fill("#find", "12")
    tokens = first_sentence(page, "text[font-size='16']")
    assert tokens.all_text_contents() == tree["form"].tolist()
    x = pd.Series(tokens.evaluate_all("(all) => all.map((t) => t.getAttribute('x'))")).astype(float)
    ends = first_sentence(page, "path").evaluate_all(
        "(all) => all.map((p) => [0, p.getTotalLength()].map((at) => p.getPointAtLength(at).x))"
    )
    arcs = {tuple((x - end).abs().argmin() + 1 for end in arc) for arc in ends}
    assert arcs == {(head or token, token) for token, head in enumerate(tree["head"], 1)}


def test_sentences_are_paged_and_found(page):
    page.click("#next")
    assert page.text_content("#place") == "Sentences 6 to 10 of 20"
    page.fill("#find", "$\\BAD")
    assert page.text_content("#place") == "Sentences 1 to 1 of 1"
    assert page.is_disabled("#next")
    page.fill("#find", "absent")
    assert page.locator(".sentence").count() == 0
