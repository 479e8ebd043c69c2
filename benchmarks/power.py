"""The CPU time of a power analysis on one core, beside a loop over lmerTest.

    python -m benchmarks.power [DATA]

It needs `readlab fetch factorial`, and R with lmerTest. readlab's time includes the pilot's fit.
The effects give about 50% power, where the most draws need their degrees of freedom.
"""

import logging
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import readlab
from readlab.stats.power import power


def cases(data):
    """Each model's table, formula, and draws for readlab and for R."""
    smith = readlab.read_table(data / "factorial/data/df_smithE1.rda")
    smith = smith.assign(a=(smith.N2Factor == "N2pl") - 0.5, b=(smith.SemFactor == "SemSim") - 0.5)
    gaps = readlab.read_table(data / "factorial/data/df_gg05e1_full.rda")
    gaps = gaps[gaps.word_position == 4].assign(a=lambda rows: (rows.condition == "objgap") - 0.5)
    few = gaps[gaps.subject.isin(gaps.subject.unique()[:16])]
    return [
        (smith, "log(RT) ~ a*b + (a*b || Participant) + (a*b || StimSet)", 200, 8),
        (gaps, "log(rawRT) ~ a + (a | subject) + (a | item)", 500, 40),
        (gaps, "log(rawRT) ~ a + (1 | subject) + (1 | item)", 1000, 60),
        (few, "log(rawRT) ~ a + (1 | subject) + (1 | item)", 1000, 60),
        (few, "log(rawRT) ~ a + (1 | subject)", 1000, 60),
    ]


def seconds_in_r(table, formula, draws):
    with TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder, "pilot.csv"), index=False)
        script = Path(__file__).with_suffix(".R")
        return float(subprocess.check_output(["Rscript", script, file, formula, str(draws)]))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for table, formula, draws, peer_draws in cases(Path(*sys.argv[1:] or ["data"])):
        effect = 2 * readlab.fit(table, formula).standard_errors["a"]
        started = time.process_time()
        found = power(table, formula, "a", effect=effect, draws=draws, jobs=1)
        ours = (time.process_time() - started) / draws
        theirs = seconds_in_r(table, formula, peer_draws)
        print(
            f"{len(table)} rows, {formula}: power {found.power:.2f}; {1000 * ours:.2f} ms a draw, "
            f"lmerTest {1000 * theirs:.0f} ms; {theirs / ours:.0f} times",
            flush=True,
        )
