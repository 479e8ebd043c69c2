"""Run a command, and report the time and peak memory of each kind of stage that it starts.

    python -m benchmarks.stages make papers

Processes are looked at twenty times a second, so a stage's last moment can be missed. Linux only.
"""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil


def stage_costs(process):
    """What the process has used so far, if it is a stage."""
    arguments = process.cmdline()
    if arguments[2:3] != ["stage"]:
        return None
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return peak and {
        "stage": arguments[3],
        "wall": time.time() - process.create_time(),
        "cpu": sum(process.cpu_times()[:4]),
        "GB": int(peak[1]) / 1e6,
    }


if __name__ == "__main__":
    start, command, seen = time.perf_counter(), psutil.Popen(sys.argv[1:]), {}
    while command.poll() is None:
        time.sleep(0.05)
        with suppress(psutil.Error, OSError):
            seen |= {p: costs for p in command.children(True) if (costs := stage_costs(p))}
    table = pd.DataFrame(seen.values()).groupby("stage", sort=False)
    totals = table.agg(runs=("cpu", "size"), wall=("wall", "sum"), cpu=("cpu", "sum"))
    print(totals.round(1).assign(GB=table["GB"].max().round(2)).to_string())
    print(f"{time.perf_counter() - start:.0f} s in all")
    sys.exit(command.returncode)
