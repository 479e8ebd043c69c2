"""Every model formula that the project shows to users, with where it stands."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from readlab.errors import ReadlabError
from readlab.predictors.spillover import lagged_names
from readlab.stats.formula.terms import read_formula

ROOT = Path(__file__).parents[1]
_QUOTED = re.compile(r"""(['"`])([^'"`~]*\S ~ [^'"`~]+)\1""")
_BARE = re.compile(r"^\s*(?:#\s*)?(?:[Ff]ormula: )?([\w(){}]+ ~ .*(?:\n\s*(?:#\s*)?\+ .*)*)", re.M)
_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
_HINDI_CONTROLS = "word_complex + word_freq + word_bifreq + syll_len"


@dataclass(frozen=True)
class Taught:
    place: str
    formula: str

    @property
    def groups(self):
        return {bar.group.lower() for bar in read_formula(self.formula).bars}

    @property
    def is_factorial(self):
        """Whether it is for an experiment with one row a trial, as its groups show."""
        by_item = self.groups & {"item", "stimset"}
        return bool(by_item) and not any("word" in g or "region" in g for g in self.groups)

    @property
    def has_readers(self):
        return bool(self.groups & {"reader", "subj", "subject", "participant"})

    @property
    def is_the_hindi_papers(self):
        """Whether it is a model of Agrawal et al. (2017), or a variant with the same slopes."""
        is_corpus_model = f"({_HINDI_CONTROLS} + " in self.formula
        is_experiment = "dist + type + int | reader) + (1 | item)" in self.formula
        return is_corpus_model or is_experiment


def taught_formulas():
    """Those in the README, the docs, conf/, the templates, and the source's docstrings and help."""
    found = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        found += _placed(page, _in_page(page.read_text(encoding="utf-8")))
    for file in sorted([*ROOT.glob("conf/**/*.yaml"), *ROOT.glob("src/**/template/*.yaml")]):
        found += _placed(file, _in_yaml(file.read_text(encoding="utf-8")))
    for file in sorted(ROOT.glob("src/**/*.py")):
        source = file.read_text(encoding="utf-8")
        nodes = ast.walk(ast.parse(source)) if " ~ " in source else []
        texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        found += _placed(file, [formula for text in texts for formula in _in_text(text)])
    return found


def _placed(path, formulas):
    tidy = (" ".join(text.replace("{measure}", "rt").split()) for text in formulas)
    place = path.relative_to(ROOT).as_posix()
    return [Taught(place, formula) for formula in dict.fromkeys(tidy) if _is_a_model(formula)]


def _is_a_model(text):
    """`y ~ x` and the like only illustrate the syntax."""
    if text.startswith("y ~") or "..." in text:
        return False
    try:
        read_formula(text)
    except ReadlabError:
        return "|" in text  # A broken formula must fail the tests, but prose may have a tilde.
    return True


def _in_page(text):
    found = _in_text(_BLOCK.sub("", text).replace("\\|", "|"))
    for language, code in _BLOCK.findall(text):
        # Python joins a string that runs over several lines.
        found += _in_yaml(code) if language == "yaml" else _in_text(re.sub(r'"\s*\n\s*"', "", code))
    return found


def _in_text(text):
    return [match[2] for match in _QUOTED.finditer(text)] + _BARE.findall(text)


def _in_yaml(text):
    comments = "\n".join(re.findall(r"^\s*#(.*)", text, re.MULTILINE))
    return _in_text(comments) + [f for doc in yaml.safe_load_all(text) for f in _in_settings(doc)]


def _in_settings(node):
    if isinstance(node, str):
        return [node] if " ~ " in node else []
    if isinstance(node, dict) and node.get("kind") == "ranking" and node.get("formula"):
        predictor = node["predictors"][0]
        added = [predictor, *lagged_names(predictor, node.get("spillover", 0))]
        return [" + ".join([node["formula"], *added])]
    parts = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [formula for part in parts for formula in _in_settings(part)]
