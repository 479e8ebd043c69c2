"""Run every benchmark, or the named ones, each in a process of its own and on one thread.

    python -m benchmarks [NAME]...

It needs the corpora in data/, the peers in peers.txt, and R with lme4. Trained parsers are kept in
build/benchmarks/, so spaCy's is trained only once.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import yaml

from benchmarks import ONE_THREAD

KEPT = Path("build/benchmarks")


def parser_steps(spacy_minutes):
    treebank = yaml.safe_load(Path("conf/treebank/hdtb.yaml").read_text())
    train, test, spacy = treebank["train"], treebank["test"], KEPT / f"spacy-{spacy_minutes}"
    without = [f"--without={documents}" for documents in treebank["withhold"]]
    names = ("generative", "paper", "incremental", "best")
    models = {name: KEPT / f"{name}.model" for name in names}
    development = Path(test).with_name("Development")
    peer = ["parser_spacy", train, development, "-o", spacy, f"--minutes={spacy_minutes}", *without]
    return [
        *([] if spacy.exists() else [peer]),
        ["parser_accuracy", train, test, *models, "-o", KEPT, *without],
        ["parser", test, spacy, *models.values()],
        ["kneser_ney", train, test, models["generative"], *without],
        ["parser_scaling", test, models["incremental"]],
    ]


def all_steps(spacy_minutes):
    """For each benchmark, its modules with their arguments."""
    return {
        "saliency": [["saliency"]],
        "surprisal": [["surprisal", kind] for kind in ("sentences", "text")],
        "parser": parser_steps(spacy_minutes),
        "mixed_models": [["mixed_models"]],
        "power": [["power"]],
        "memory": [["mixed_models_memory", model] for model in ("hindi", "words", "skipping")],
        "reading": [["reading", "1"], ["reading", "1", "--fixations"], ["reading", "10"]],
        "commands": [["commands"]],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(all_steps(0)))
    parser.add_argument("--spacy-minutes", type=int, default=15, help="of training")
    options = parser.parse_args()
    steps = all_steps(options.spacy_minutes)
    if unknown := set(options.names) - set(steps):
        parser.error(f"there is no benchmark {min(unknown)}")
    for name in options.names or steps:
        for module, *arguments in steps[name]:
            print(f"\n## {name}: {module}\n", flush=True)
            command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
            subprocess.run(command, env=os.environ | ONE_THREAD, check=True)


if __name__ == "__main__":
    main()
