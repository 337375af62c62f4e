"""Holds `simulate` to the moments of the Discrete Stochastic Model Test Suite.

python3 tests/dsmts.py STLC FOLDER RUNS

FOLDER has `cases.json` and each case's means and deviations. Z and Y are the suite's statistics,
with Y scaled by the case's greatest kurtosis. Of some 1,200 values, none should pass 4.5.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LIMIT = 4.5


def terms(values: dict[str, float]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def side(amounts: dict[str, int]) -> str:
    return " + ".join(f"{count} {name}" for name, count in amounts.items()) or "0"


def script(case: dict[str, Any], runs: int, seed: int) -> str:
    lines = [f"model m({terms(case['parameters'])}) {{", f"species {terms(case['species'])}"]
    for each in case["reactions"]:
        lines.append(f"{side(each['reactants'])} -> {side(each['products'])} @ {each['rate']}")
    every = f"every: {case['step']}"
    traces = f"simulate(m, {case['end_time']}, runs: {runs}, seed: {seed}, {every})"
    return "\n".join([*lines, "}", f"moments({traces}, [{', '.join(case['species'])}], {every})"])


def expected(path: Path, species: str) -> list[float]:
    rows = csv.DictReader(path.read_text().splitlines(), skipinitialspace=True)
    return [float(row[species]) for row in rows]


def main(stlc: str, folder: Path, runs: int) -> bool:
    worst = 0.0
    for seed, case in enumerate(json.loads((folder / "cases.json").read_text())):
        with tempfile.NamedTemporaryFile("w", suffix=".stlc") as file:
            print(script(case, runs, seed), file=file, flush=True)
            rows = json.loads(subprocess.check_output([stlc, "run", "--json", file.name]))["rows"]
        z = y = 0.0
        for name in case["species"]:
            means, deviations = (expected(folder / case[kind], name) for kind in ("mean", "sd"))
            for row, mean, sd in list(zip(rows, means, deviations, strict=True))[1:]:
                z = max(z, abs(row[f"{name}.mean"] - mean) / sd * math.sqrt(runs))
                excess = (row[f"{name}.deviation"] / sd) ** 2 - 1
                y = max(y, abs(excess) * math.sqrt(runs / (case["max_kurtosis"] - 1)))
        print(f"{case['id']}: |Z| at most {z:.2f}, |Y| at most {y:.2f}", flush=True)
        worst = max(worst, z, y)
    return worst < LIMIT


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])))
