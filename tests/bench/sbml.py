"""Holds SBML files of the Discrete Stochastic Model Test Suite to their published moments.

python3 tests/bench/sbml.py STLC FOLDER RUNS

FOLDER has `NAME.xml` and `NAME-results.csv` for each case. It prints how far each case's means lie
from the published ones, in standard errors, and its deviations, as a share.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

MAX_ERRORS = 4.5


def check(stlc: str, model: Path, runs: int, seed: int) -> bool:
    text = model.with_name(f"{model.stem}-results.csv").read_text()
    published = list(csv.DictReader(text.splitlines()))
    names = [column.removesuffix("-mean") for column in published[0] if column.endswith("-mean")]

    traces = f"simulate(m, 50, runs: {runs}, seed: {seed}, every: 1)"
    script = f'model m from "{model.resolve()}"\nmoments({traces}, [{", ".join(names)}], every: 1)'
    with tempfile.NamedTemporaryFile("w", suffix=".stlc") as file:
        print(script, file=file, flush=True)
        rows = json.loads(subprocess.check_output([stlc, "run", "--json", file.name]))["rows"]

    errors = share = 0.0
    for row, exact in zip(rows, published, strict=True):
        for name in names:
            distance = abs(row[f"{name}.mean"] - float(exact[f"{name}-mean"]))
            deviation = float(exact[f"{name}-sd"])
            if deviation > 0:
                errors = max(errors, distance / deviation * math.sqrt(runs))
                share = max(share, abs(row[f"{name}.deviation"] / deviation - 1))
            elif distance > 0:
                errors = math.inf

    print(f"{model.stem}: means within {errors:.2f} errors, deviations within {share:.1%}")
    return errors < MAX_ERRORS


if __name__ == "__main__":
    models = enumerate(sorted(Path(sys.argv[2]).glob("*.xml")))
    passed = [check(sys.argv[1], model, int(sys.argv[3]), seed) for seed, model in models]
    sys.exit(not all(passed))
