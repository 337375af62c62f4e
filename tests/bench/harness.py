"""What the benchmarks share: a scratch folder, timing, and data."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ[variable] = "1"

import numpy as np
import polars as pl

HERE = Path(__file__).resolve().parent
STLC = str(Path(os.environ.get("STLC", HERE / "../../target/release/stlc")).resolve())
STEP = 0.01
WAVES = 'signal x, y: real\nlet waves = load("waves.csv")'
OVERSHOOT = """signal step, x, x_ref: real
template overshoot(a in [-2, 2] by 0.001, tau in [0, 1] by 0.001) =
    F (step > 0.5 and F[0, tau] x - x_ref > a)
"""
MONITORS = {
    "response": "always((x > 0.5) implies (eventually[0,1](y > 0.5)))",
    "long_window": "eventually[0,9900](always[0,50](x > -3))",
    "nested_until": "always[0,9990]((x > -2) until[0.1,2] (y > 0))",
}


def main(*jobs):
    """Runs the jobs that the command line names, or all, in a folder of their own."""
    named = {job.__name__: job for job in jobs}
    if not set(sys.argv[1:]) <= set(named):
        sys.exit(f"the jobs are {', '.join(named)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or named:
            named[name]()


def least(job, repeats=5):
    """The least wall time of some calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def run(script, *options):
    Path("job.stlc").write_text(script)
    command = [STLC, "run", "--json", "job.stlc", *(options or ("--threads", "1"))]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def query(setup, text, repeats=5):
    """The least time of a query whose data is in memory, and its rows."""
    results = run(setup + f"\n{text}" * (repeats + 1) + "\n")[-repeats:]
    return min(result["seconds"] for result in results), results[0]["rows"]


def first_query(setup, text, repeats=5):
    """The same in new processes, so that nothing is left from an earlier time that it ran."""
    results = [run(f"{setup}\n{text}\n")[-1] for _ in range(repeats)]
    return min(result["seconds"] for result in results), results[0]["rows"]


def address(array):
    return ctypes.c_void_p(array.ctypes.data)


def noisy_waves(samples=1_000_000, jitter=0):
    """One long trace, also written to waves.csv. Each time is late by up to `jitter` steps."""
    random, t = np.random.default_rng(11), np.arange(samples) / round(1 / STEP)
    x, y = (np.sin(speed * t) + random.normal(0, 0.3, samples) for speed in (0.9, 4.0))
    t = np.round(t + random.uniform(0, jitter * STEP, samples) * (t > 0), 4)
    pl.DataFrame({"t": t, "x": x, "y": y}).write_csv("waves.csv")
    return t, x, y


def responses(count=50_000, samples=100, noise=0.01):
    """Damped responses to a step, one in each row. They are also written to responses.csv."""
    random, t = np.random.default_rng(12), np.arange(samples) / round(1 / STEP)
    since = t - t[random.integers(5, 30, (count, 1))]
    decay, speed = random.uniform(2, 15, (count, 1)), random.uniform(6, 30, (count, 1))
    x_ref = (since >= 0) * 1.0
    x = x_ref * (1 - np.exp(-decay * since) * np.cos(speed * since))
    x = np.round(x * random.uniform(0.7, 1.2, (count, 1)) + random.normal(0, noise, x.shape), 6)
    columns = {"step": (since == 0) * 1.0, "x": x, "x_ref": x_ref}
    table = {"run": np.repeat(np.arange(count), samples), "t": np.tile(t, count)}
    table.update({name: column.ravel() for name, column in columns.items()})
    pl.DataFrame(table).write_csv("responses.csv")
    return t, columns
