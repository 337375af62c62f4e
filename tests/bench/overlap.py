"""Queries on windows that overlap.

    python tests/bench/overlap.py [long] [moderate]

A time is that of a query on one thread, with compiling, on data that is loaded.
"""

import numpy as np
import polars as pl
from harness import main, query

SAMPLES = 1_000_000
SETUP = """use std.levels
use std.requirements
signal x, y, walk, ramp: real
signal line: linear
let log = load("log.parquet")
template peak(a in [-2, 3] by 0.001, tau) = F[0, tau] x >= a
template deadline(w in [0, 400] by 1) = G (x > 1.5 -> F[0, w] y > 0.5)
"""
FORMULAS = [
    "G x < 3",
    "G ramp < 2",
    "G line < 3",
    "G (x > 0.5 -> F[0, 100] y > 0.5)",
    "G (x > 1.5 -> once[0, 100] y > 0.5)",
    "F G[0, 50] walk > 0",
    "G (x > -2 U[10, 200] y > 0)",
    "G (x > 0.5 -> F y > 0.5)",
    "F G walk > 0",
]
TEMPLATES = ["bounds(walk)", "peak", "deadline", "stays_above(walk)"]


def write_log() -> None:
    random = np.random.default_rng(1)
    t = np.arange(SAMPLES)
    x, y = (np.sin(speed * t) + random.normal(0, 0.3, SAMPLES) for speed in (0.009, 0.04))
    walk = np.cumsum(random.normal(0, 0.01, SAMPLES))
    columns = {"t": t, "x": x, "y": y, "walk": walk, "ramp": t / SAMPLES, "line": x}
    pl.DataFrame(columns).write_parquet("log.parquet")


def measure(size: int, every: int) -> None:
    write_log()
    setup = f"{SETUP}let cut = windows(log, size: {size}, every: {every})"
    windows = (SAMPLES - 1 - size) // every + 1

    queries = [f"monitor(cut, {formula})" for formula in FORMULAS]
    queries += [f"project(cut, {template})" for template in TEMPLATES]
    for text in queries:
        seconds, _ = query(setup, f"head({text}, 1)", repeats=2)
        print(f"{text:56}{seconds * 1e3:8.0f} ms{seconds / windows * 1e9:8.0f} ns a window")


def long() -> None:
    """500,000 windows of 500,000 samples."""
    measure(SAMPLES // 2, 1)


def moderate() -> None:
    """100,000 windows of 1,000 samples."""
    measure(1000, 10)


if __name__ == "__main__":
    main(long, moderate)
