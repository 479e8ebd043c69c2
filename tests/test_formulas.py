"""The formulas that the project teaches have the structure that keeps their tests honest.

benchmarks/false_positives.py measures their false-positive rates on real readings.
"""

import numpy as np
import pandas as pd
import pytest

from readlab.expressions.syntax import names_in
from readlab.stats.calibration import terms_lacking
from readlab.stats.formula.terms import read_formula
from tests.formulas import ROOT, Taught, taught_formulas

TAUGHT = taught_formulas()
WORDS = "(1 | reader) + (1 | sentence_id/word_index)"


def simulated_corpus(formula, readers):
    """Readings in which every predictor is a property of the word."""
    random = np.random.default_rng(0)
    reader, sentence, position = np.indices((readers, 12, 6)).reshape(3, -1)
    word = sentence * 6 + position
    names = {name.lower() for name in formula.columns}
    table = pd.DataFrame({name: random.uniform(1, 9, 72)[word] for name in sorted(names)})
    ids = {"reader": reader, "sentence_id": sentence, "word_index": position, "word": word % 50}
    table = table.assign(**ids, text_id=sentence // 2)
    for name in names_in(formula.response):
        table[name.lower()] = random.integers(1, 900, len(table))
    return table


def faults(taught):
    formula = read_formula(taught.formula)
    if taught.is_factorial:
        return factorial_faults(formula)
    right = taught.formula.partition("~")[2]
    table = simulated_corpus(formula, readers=4 if taught.has_readers else 1)
    return terms_lacking(table, f"{names_in(formula.response)[0]} ~ {right}")


def factorial_faults(formula):
    """Each term needs its slope by item, and by reader unless it may vary between readers."""
    slopes = {}
    for bar in formula.bars:
        slopes.setdefault(bar.group, set()).update(map(frozenset, bar.effects.terms))
    terms = set(map(frozenset, formula.fixed.terms))
    lacking = [f"slopes by {group}" for group, have in slopes.items() if terms and not have]
    return lacking + ["a slope of every term"] * (not terms <= set().union(*slopes.values()))


@pytest.mark.parametrize("taught", TAUGHT, ids=lambda taught: taught.place)
def test_a_taught_formula_lacks_nothing(taught):
    lacking = faults(taught)
    if lacking and taught.is_the_hindi_papers:
        # A regression fits the calibrated model beside it, unless it is told not to.
        assert taught.place.startswith(("conf/analysis/", "docs/")), taught.formula
        text = (ROOT / taught.place).read_text(encoding="utf-8")
        assert (
            "calibrated" in text if taught.place.startswith("docs/") else "calibrate: f" not in text
        )
    else:
        assert lacking == [], taught.formula


def test_formulas_are_gathered_from_every_kind_of_place():
    places = {taught.place for taught in TAUGHT}
    assert {"README.md", "docs/mixed-models.md", "src/readlab/cli/stats.py"} <= places
    assert "conf/analysis/hindi.yaml" in places


@pytest.mark.parametrize(
    ("formula", "lacking"),
    [
        ("log(rt) ~ x + (x | reader) + (1 | sentence_id)", ["(1 | sentence_id:word_index)"]),
        (f"log(rt) ~ length + x + x_prev1 + {WORDS}", ["length_prev1"]),
        ("log(rt) ~ cond + (cond | reader) + (1 | item)", ["slopes by item"]),
    ],
)
def test_the_check_finds_the_usual_mistakes(formula, lacking):
    assert faults(Taught("here", formula)) == lacking
