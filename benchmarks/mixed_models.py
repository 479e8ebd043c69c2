"""Time readlab.fit beside lme4 and mixedlm, from a data frame to estimates and standard errors.

    python -m benchmarks.mixed_models [--only MODEL]...

Needs the corpora in data/, R with lme4, and mixedlm. Every run is a process of its
own on one core, and reports its least CPU time. Each peer is tried with two settings.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import ONE_THREAD
from tests.stats.designs import KINDS, Case, experiment
from tests.stats.studies import study_cases

HERE = Path(__file__).parent
SAME_OPTIMUM = 0.01
SETTINGS = {
    "readlab": ["default"],
    "lme4": ["nloptwrap", "bobyqa"],
    "mixedlm": ["default", "L-BFGS-B"],
}


def cases():
    studies = study_cases(Path("data"))
    chosen = {name: studies[name] for name in ("FPRT", "FPRT with item slopes", "skipping", "GECO")}
    maximal = Case(experiment(2024, readers=60, items=48), KINDS["maximal"][0])
    return chosen | {"maximal 2x2": maximal, "relative clauses": studies["relative clauses"]}


def prepared(case, folder):
    """The runners' arguments. The response is transformed beforehand, which mixedlm needs."""
    response, predictors = case.formula.split(" ~ ")
    values = case.table[response.removeprefix("log(").removesuffix(")")]
    table = case.table.assign(response=np.log(values) if "log(" in response else values)
    table.to_csv(folder / "table.csv", index=False)
    return [
        folder / "table.csv",
        f"response ~ {predictors}",
        case.options.get("family", "gaussian"),
    ]


def run(command, limit):
    """Seconds and criterion, or the limit and no criterion if the run takes more CPU than that."""
    limited = ["prlimit", f"--cpu={limit}", *command]
    done = subprocess.run(limited, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if done.returncode < 0:
        return limit, None
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", help="a model's name")
    parser.add_argument("--limit", type=int, default=90, help="CPU seconds for each run")
    options = parser.parse_args()
    runner = HERE / "mixed_models_runner.py"
    commands = {
        "readlab": [sys.executable, runner, "readlab"],
        "lme4": ["Rscript", HERE / "mixed_models_runner.R"],
        "mixedlm": [sys.executable, runner, "mixedlm"],
    }
    for name, case in cases().items():
        if options.only and name not in options.only:
            continue
        with TemporaryDirectory() as folder:
            arguments = prepared(case, Path(folder))
            results = {
                tool: {s: run([*commands[tool], *arguments, s], options.limit) for s in settings}
                for tool, settings in SETTINGS.items()
            }
        report(f"{name}, {len(case.table):,} rows", results)


def report(title, results):
    ours, optimum = results["readlab"]["default"]
    print(title)
    for tool, runs in results.items():
        for setting, (seconds, criterion) in sorted(runs.items(), key=lambda run: run[1][0]):
            outcome = "stopped at the limit" if criterion is None else f"criterion {criterion:.4f}"
            if criterion is not None and criterion > optimum + SAME_OPTIMUM:
                outcome += ", short of the optimum"
            print(f"  {tool:8}{setting:10}{seconds:8.3f} s {seconds / ours:7.1f}x  {outcome}")
    sys.stdout.flush()


if __name__ == "__main__":
    main()
