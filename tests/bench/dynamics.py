"""Measures what doses, events, bursts and rates that vary with time cost, and whether they are exact.

python3 tests/bench/dynamics.py STLC

Each model has about 200,000 reactions in a run. Its cost is the CPU time of one thread for each of
them. Each rate of arrivals is held to its integral, in standard errors.
"""

import json
import math
import resource
import subprocess
import sys
import tempfile
from typing import Any

REACTIONS = 200_000
RUNS = 100

ENTRIES = {
    "a constant rate": "0 -> X @ 100",
    "a dose each unit of time": "0 -> X @ 99\nat 0 every 1: X += 1",
    "a `when` that never happens": "0 -> X @ 100\nwhen X > 900: X = 0",
    "a step each 12 units": "0 -> X @ if(sin(pi * time / 12) > 0, 150, 50)",
    "a sine": "0 -> X @ 100 + 50 * sin(pi * time / 12)",
    "geometric bursts": "0 -> geometric(1) X @ 100",
    "Poisson bursts": "0 -> poisson(1) X @ 100",
}

INTEGRALS_TO_FIVE = {
    "2 + 2 * sin(time)": 12 - 2 * math.cos(5),
    "30 * exp(-3 * time)": 10 * (1 - math.exp(-15)),
    "floor(time)": 10,
    "4 * hill(time, 1, 2)": 4 * (5 - math.atan(5)),
    "5000 * exp(-((time - 3) / 0.001)^2)": 5 * math.sqrt(math.pi),
}


def run(stlc: str, entries: str, query: str) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".stlc") as file:
        print(f"model m() {{\nspecies X = 0\n{entries}\n}}\n{query}", file=file, flush=True)
        output = subprocess.check_output([stlc, "run", "--json", "--threads", "1", file.name])
    return json.loads(output)["rows"][0]


def cpu_seconds() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime


def main(stlc: str) -> None:
    for name, entries in ENTRIES.items():
        start = cpu_seconds()
        run(stlc, f"X -> 0 @ X\n{entries}", f"expected(m, X, at: 1000, runs: {RUNS})")
        print(f"{name}: {(cpu_seconds() - start) / RUNS / REACTIONS * 1e9:.0f} ns")

    for rate, integral in INTEGRALS_TO_FIVE.items():
        row = run(stlc, f"0 -> X @ {rate}", "expected(m, X, at: 5, runs: 200000)")
        errors = (row["mean"] - integral) / math.sqrt(integral / row["runs"])
        print(f"{rate}: {errors:+.2f} standard errors")


if __name__ == "__main__":
    main(sys.argv[1])
