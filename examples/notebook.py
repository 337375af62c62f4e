"""Asks the monitors of rig.stlc about some new lane changes.

stlc build examples/rig.stlc --out monitors
PYTHONPATH=monitors python3 examples/notebook.py
"""

import csv
from collections import defaultdict
from pathlib import Path

import rig

runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
with open(Path(__file__).parent / "data" / "lanes_new.csv", newline="") as file:
    for row in csv.DictReader(file):
        for column in ("t", *rig.overshoot.signals):
            runs[row["run"]][column].append(float(row[column]))

for name, run in runs.items():
    holds, robustness = rig.overshoot.monitor(run["t"], run, a=0.5, tau=3)
    tightest = rig.overshoot.project(run["t"], run).parameters
    clusters = rig.styles.classify(run["t"], run)
    print(
        f"{name}: {holds} by {robustness:.2f}, tightest at {tightest}, in the clusters {clusters}"
    )
