"""Holds exported and streamed monitors to the expected answers of the `monitor` cases of some suites.

    python3 tests/consumers/suite.py STLC monitor.jsonl ends.jsonl linear.jsonl --targets clang wasm

The object code must give those answers, and the C must give the object code's on each target.
"""

import argparse
import csv
import itertools
import json
import os
import re
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from replay import Request, double, replay
from targets import TARGETS

# The cases in one library. They share its kernels, and must fit the flash of the Cortex-M.
BATCH = 5


def traces(text):
    for name, rows in itertools.groupby(
        csv.DictReader(text.splitlines()), lambda row: row.pop("run")
    ):
        rows = list(rows)
        yield name, {column: [float(row[column]) for row in rows] for column in rows[0]}


def agrees(words, row):
    """Where crossings are rounded a robustness has a tolerance, and one near 0 has no verdict."""
    if words[0] != "0":
        return False

    holds = words[1] == "1"
    robustness = double(words[2])
    expected = row["robustness"]
    if isinstance(expected, dict):
        is_right = abs(robustness - expected["near"]) <= expected["within"]
        return is_right and holds == row.get("holds", holds)
    return (holds, robustness) == (row["holds"], float(expected))


def batches(cases):
    """Cases that declare the same signals, with those declarations."""
    groups = defaultdict(list)
    for case in cases:
        groups["\n".join(re.findall("^signal.*", case["script"], re.MULTILINE))].append(case)

    for signals, group in groups.items():
        for start in range(0, len(group), BATCH):
            yield signals, group[start : start + BATCH]


def check(batch):
    signals, cases = batch
    # The usual tick would move a crossing by more than the cases allow.
    tick = 1e-12 if ": linear" in signals else 0

    lines = [signals]
    requests = []
    expected = []
    for case in cases:
        runs = dict(traces(case["files"]["t.csv"]))
        formulas = re.findall(r"^monitor\(runs, (.*)\)$", case["script"], re.MULTILINE)
        for formula, rows in zip(formulas, case["expect"], strict=True):
            name = f"p{len(lines)}"
            lines.append(f"let {name} = {formula}\nexport {name}")
            requests += [Request(name, runs[row["trace"]], tick=tick) for row in rows]
            expected += [(case["name"], formula, row) for row in rows]

    results = replay(options.stlc, "\n".join(lines), requests, options.targets, ["-O0"])
    counts = Counter()
    for result, (name, formula, row) in zip(results, expected, strict=True):
        if "pending" in row:
            assert result["pending"] == ["0", str(int(row["pending"]))], (name, formula, row)
        for way in result.keys() & {"monitor", "stream", "early"}:
            assert agrees(result[way], row), (name, way, formula, row, result[way])
            counts[way] += 1
    return counts


parser = argparse.ArgumentParser()
parser.add_argument("stlc")
parser.add_argument("suites", nargs="+", type=Path)
parser.add_argument("--targets", nargs="*", choices=TARGETS, default=[])
parser.add_argument("--jobs", type=int, default=os.cpu_count())
options = parser.parse_args()

cases = [json.loads(line) for suite in options.suites for line in suite.read_text().splitlines()]
cases = [case for case in cases if "\nmonitor(" in case["script"]]
with ThreadPoolExecutor(options.jobs) as pool:
    counts = sum(pool.map(check, batches(cases)), Counter())

ways = ", ".join(["object code", *options.targets])
print(f"{counts['monitor']} exported and {counts['stream']} streamed answers hold for {ways}")
