"""Prints the table of growth in docs/limits.md: python3 tests/growth.py target/release/stlc"""

import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Size:
    traces: int = 1000
    samples: int = 1000
    columns: int = 2
    clauses: int = 1
    window: int = 50


CASES = [
    ("Samples in each of 10 traces", "samples", Size(traces=10, samples=100_000)),
    ("Traces of 20 samples", "traces", Size(traces=50_000, samples=20, window=5)),
    ("Columns, in 100,000 rows", "columns", Size(traces=100, columns=30)),
    ("Clauses of the formula", "clauses", Size(traces=100, clauses=40)),
    ("Samples in a window", "window", Size(traces=10, samples=100_000, window=1000)),
]


def write(folder: Path, size: Size) -> None:
    generator = random.Random(1)
    rows = [
        ",".join(f"{generator.gauss(0, 1):.4f}" for _ in range(size.columns)) for _ in range(1009)
    ]
    with open(folder / "t.csv", "w") as table:
        print("run,t", *(f"x{column}" for column in range(size.columns)), sep=",", file=table)
        for trace in range(size.traces):
            cells = enumerate(generator.choices(rows, k=size.samples))
            table.writelines(f"{trace},{time},{row}\n" for time, row in cells)
    formula = " and ".join(
        f"G (x0 > {clause / 100} -> F[0, {size.window + clause}] x1 > a)"
        for clause in range(size.clauses)
    )
    (folder / "s.stlc").write_text(
        f"signal x0, x1: real\ntemplate p(a in [-5, 5] by 0.01) = {formula}\n"
        'let runs = load("t.csv", id: "run")\nmonitor(runs, p(a: 1))\nproject(runs, p)\n'
    )


def measure(program: str, size: Size) -> tuple[float, float]:
    """The least CPU seconds and peak megabytes of three runs."""
    with tempfile.TemporaryDirectory() as folder:
        # A child starts with its parent's peak memory, so the table is made elsewhere.
        if (writer := os.fork()) == 0:
            write(Path(folder), size)
            os._exit(0)
        os.waitpid(writer, 0)
        runs = []
        for _ in range(3):
            command = [program, "run", "--threads", "1", f"{folder}/s.stlc"]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                sys.exit(f"stlc failed on {size}")
            runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    print("| What grows | From | To | Seconds | Ratio | Peak MiB | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for title, field, usual in CASES:
        start = getattr(usual, field)
        time, memory = measure(sys.argv[1], usual)
        more_time, more_memory = measure(sys.argv[1], replace(usual, **{field: 10 * start}))
        print(
            f"| {title} | {start:,} | {10 * start:,} "
            f"| {time:.2f} to {more_time:.2f} | {more_time / time:.1f} "
            f"| {memory:.0f} to {more_memory:.0f} | {more_memory / memory:.1f} |"
        )


if __name__ == "__main__":
    main()
