"""Holds exported and streamed monitors to the expected answers of the `monitor` cases of some suites.

python3 tests/consumers/suite.py STLC monitor.jsonl ends.jsonl linear.jsonl
"""

import csv
import importlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def traces(text):
    for name, rows in itertools.groupby(
        csv.DictReader(text.splitlines()), lambda row: row.pop("run")
    ):
        rows = list(rows)
        yield name, {column: [float(row[column]) for row in rows] for column in rows[0]}


def streamed(formula, trace, tick):
    times = trace["t"]
    step = min((b - a for a, b in itertools.pairwise(times)), default=1)
    stream = formula.stream(rate=1 / step, tick=tick)
    for row, time in enumerate(times):
        stream.push(time, {name: values[row] for name, values in trace.items()})
    stream.finish()
    return stream.answer


def agrees(answer, row):
    """Where crossings are rounded a robustness has a tolerance, and one near 0 has no verdict."""
    holds, robustness = answer
    expected = row["robustness"]
    if isinstance(expected, dict):
        is_right = abs(robustness - expected["near"]) <= expected["within"]
        return is_right and holds == row.get("holds", holds)
    return answer == (row["holds"], float(expected))


stlc, *suites = sys.argv[1:]
cases = [json.loads(line) for suite in suites for line in Path(suite).read_text().splitlines()]
cases = [case for case in cases if "\nmonitor(" in case["script"]]
counts = {"exported": 0, "streamed": 0}
with tempfile.TemporaryDirectory() as folder:
    sys.path.insert(0, folder)
    for number, case in enumerate(cases):
        lines = [line for line in case["script"].splitlines() if line.startswith("signal")]
        for index, text in enumerate(
            re.findall(r"^monitor\(runs, (.*)\)$", case["script"], re.MULTILINE)
        ):
            lines += [f"let p{index} = {text}", f"export p{index}"]
        script = Path(folder, f"case{number}.stlc")
        script.write_text("\n".join(lines))
        subprocess.run(
            [stlc, "build", script, "--out", folder], check=True, stdout=subprocess.DEVNULL
        )
        importlib.invalidate_caches()
        module = importlib.import_module(script.stem)
        exports = json.loads(script.with_suffix(".json").read_text())["exports"]
        runs = dict(traces(case["files"]["t.csv"]))
        # The usual tick would move a crossing by more than the cases allow.
        tick = 1e-12 if ": linear" in case["script"] else 0
        for export, rows in zip(exports, case["expect"], strict=True):
            formula = getattr(module, export["name"])
            for row in rows:
                trace = runs[row["trace"]]
                answers = {"exported": formula.monitor(trace["t"], trace)}
                if "stream" in export:
                    answers["streamed"] = streamed(formula, trace, tick)
                if "pending" in row:
                    pending = formula.pending(trace["t"], trace)
                    assert pending == row["pending"], (case["name"], formula, row)
                for way, answer in answers.items():
                    assert agrees(answer, row), (case["name"], way, formula, row, answer)
                    counts[way] += 1
print(f"{counts['exported']} exported and {counts['streamed']} streamed answers hold")
