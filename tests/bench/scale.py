"""Two million overlapping windows from 33 long traces, as in the paper's diesel study, and files
that are larger than memory."""

import contextlib
import gzip
import json
import re
import resource
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from harness import STLC, main

TRACES, STRIDE, COLUMNS = 33, 10, 4
SETUP = """signal fuel, boost, target: real
template surge(-a in [-2, 2] by 0.001, +tau in [0, 9.9] by 0.1) =
    F[0, tau] (fuel > 0.1 and boost - target > a)
let parts = load("{}/*.parquet") |> windows(size: 9.9, every: 1)
"""
WHOLE = 'cluster(project(parts, surge), gmm(k: 3, covariance: "diagonal"))\n'
STAGES = """let read = where(parts, fuel + boost > target)
count(project(parts, surge))
let points = project(parts, surge)
cluster(points, gmm(k: 3, covariance: "diagonal"))
report(_, "report.html")
save(points, "points.parquet")
let plain = table("points.parquet")
cluster(plain, gmm(k: 3, covariance: "diagonal"))
"""
ONE_FILE = """signal x, y: real
template peak(a in [-2, 3] by 0.001, tau in [0, 1] by 0.01) = F (y > 0.5 and F[0, tau] x > a)
let runs = load("{}", id: "run")
"""
ONE_FILE_QUERIES = {
    "monitor": "monitor(runs, G (x > 1.5 -> F[0, 1] y > 0.5))",
    "test": "test(runs, G (x > 1.5 -> F[0, 1] y > 0.5))",
    "project": "project(runs, peak)",
    "windows": "project(windows(runs, size: 4, every: 4), peak)",
}
ONE_TRACE = """use std.requirements
signal x, y: real
template peak(a in [-2, 3] by 0.001, tau in [0, 1] by 0.01) = F (y > 0.5 and F[0, tau] x > a)
let log = load("{}")
"""
ONE_TRACE_QUERIES = {
    "monitor": "monitor(log, G (x > 1.5 -> F[0, 1] y > 0.5))",
    "unbounded": "monitor(log, G (x > 1.5 -> F y > 0.5))",
    "deriv": "monitor(log, G deriv(x) < 50)",
    "test": "test(log, G (x > 1.5 -> F[0, 1] y > 0.5))",
    "project": "project(log, peak)",
    "response": "project(log, response(x > 1.5, y > 0.5))",
    "windows": "project(windows(log, size: 10), peak)",
}


def engine_tests(folder, windows):
    """Boost rings after each change of its target. Gives the bytes of the columns, time included."""
    Path(folder).mkdir()
    random, rows = np.random.default_rng(13), -(-windows // TRACES) * STRIDE + 100 - STRIDE
    for trace in range(TRACES):
        change = np.maximum.accumulate(np.where(random.random(rows) < 0.01, np.arange(rows), 0))
        since, target = (np.arange(rows) - change) / 10, random.uniform(0.5, 2, rows)[change]
        ringing = (
            random.choice([0.1, 0.6, 1.2], rows)[change] * np.exp(-since / 3) * np.sin(2 * since)
        )
        boost = target + ringing + random.normal(0, 0.02, rows)
        columns = {"t": np.arange(rows) / 10, "fuel": target / 2, "boost": boost, "target": target}
        pl.DataFrame(columns).write_parquet(f"{folder}/test{trace}.parquet")
    return TRACES * rows * COLUMNS * 8


def measured(script, threads, cap=resource.RLIM_INFINITY):
    """The whole time, the peak memory, and what each query gave."""
    Path("job.stlc").write_text(script)
    start = time.perf_counter()
    command = [
        "prlimit",
        f"--data={cap}",
        STLC,
        "run",
        "--json",
        f"--threads={threads}",
        "job.stlc",
    ]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peak = watcher.submit(peak_memory, process.pid)
        output = process.stdout.readlines()
        assert process.wait() == 0
        seconds = time.perf_counter() - start
    return seconds, peak.result(), [json.loads(line) for line in output]


def peak_memory(pid):
    """Watches a process to its end. The peak that `wait4` gives would count this script's too."""
    peak = 0
    with contextlib.suppress(OSError):
        while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            peak = int(found[1]) * 1024
            time.sleep(0.005)
    return peak


def rows(results):
    return [result["rows"] for result in results]


def best(script, threads):
    return min((measured(script, threads) for _ in range(3)), key=lambda run: run[0])


def scale():
    raw, _ = engine_tests("large", 2_000_000), engine_tests("small", 200_000)
    (seconds, peak, _), (tenth, _, _) = (
        best(SETUP.format(each) + WHOLE, 2) for each in ("large", "small")
    )
    print(
        f"files to formulas: {seconds:.2f} s, {seconds / tenth:.1f} x the time of a tenth of the windows"
    )
    print(f"peak memory: {peak / raw:.2f} x the columns' {raw / 1e6:.0f} MB")
    # The two take turns, so that a busy spell slows both.
    script = SETUP.format("large") + STAGES
    one, two = zip(*([measured(script, threads)[2] for threads in (1, 2)] for _ in range(5)))
    assert rows(one[0]) == rows(two[0])
    for name, index in {
        "project": 0,
        "cluster and fit formulas": 1,
        "cluster alone": 4,
        "report": 2,
    }.items():
        slow, quick = (min(run[index]["seconds"] for run in runs) for runs in (one, two))
        print(f"{name}: {quick:.2f} s on two threads, {slow / quick:.2f} x as fast as on one")


def capped():
    """Windows that do not overlap, so that the results are small beside the files."""
    raw = engine_tests("huge", 6_000_000)
    script = SETUP.format("huge").replace("every: 1", "every: 10") + WHOLE
    (free, _, expected), (seconds, peak, results) = (
        measured(script, 2),
        measured(script, 2, raw // 4),
    )
    assert rows(results) == rows(expected)
    print(
        f"{raw / 1e6:.0f} MB under a cap of a quarter: a peak of {peak / raw:.2f} x, in {seconds / free:.1f} x the time"
    )


def step_responses(traces, samples=1000):
    """One table in each format, and as CSV with its rows in order of time."""
    random = np.random.default_rng(17)
    t = np.tile(np.arange(samples) / 100, traces)
    size = random.choice([0.1, 0.6, 1.2], traces).repeat(samples)
    x = 1 + size * np.exp(-t / 3) * np.sin(2 * t) + random.normal(0, 0.02, t.size)
    runs = np.arange(traces).repeat(samples)
    table = pl.DataFrame({"run": runs, "t": t, "x": x, "y": random.normal(0, 1, t.size)})

    table.write_parquet("runs.parquet", compression="snappy")
    table.write_csv("runs.csv", float_precision=6)
    table.sort("t", maintain_order=True).write_csv("turns.csv", float_precision=6)
    pack("runs.csv")
    return ["runs.csv", "turns.csv", "runs.csv.gz", "runs.parquet"]


def long_log(rows):
    """One trace of swings that differ in size, in each format."""
    random = np.random.default_rng(19)
    t = np.arange(rows) / 100
    size = random.choice([1.0, 2.0], rows // 1000).repeat(1000)
    x = size * np.sin(2 * t) + random.normal(0, 0.02, rows)
    table = pl.DataFrame({"t": t, "x": x, "y": random.normal(0, 1, rows)})

    table.write_parquet("log.parquet", compression="snappy")
    table.write_csv("log.csv", float_precision=6)
    pack("log.csv")
    return ["log.csv", "log.csv.gz", "log.parquet"]


def pack(file):
    with open(file, "rb") as text, gzip.open(f"{file}.gz", "wb", compresslevel=1) as packed:
        shutil.copyfileobj(text, packed)


def under_a_quarter(files, setup, queries):
    """Each file under `ulimit -d` of a quarter of its size, beside the same with no cap."""
    for file in files:
        size = Path(file).stat().st_size
        for name, query in queries.items():
            script = setup.format(file) + query
            free, held = zip(
                *((measured(script, 2), measured(script, 2, size // 4)) for _ in range(3))
            )
            assert rows(held[0][2]) == rows(free[0][2])

            quick, slow = (min(run[0] for run in runs) for runs in (free, held))
            peak = max(run[1] for run in held)
            print(
                f"{file}, {size / 1e6:.0f} MB, {name}: {slow:.2f} s, {slow / quick:.2f} x the time "
                f"in memory, with a peak of {peak / 1e6:.0f} MB"
            )


def one_file():
    under_a_quarter(step_responses(25_000), ONE_FILE, ONE_FILE_QUERIES)


def one_trace():
    under_a_quarter(long_log(25_000_000), ONE_TRACE, ONE_TRACE_QUERIES)


main(scale, capped, one_file, one_trace)
