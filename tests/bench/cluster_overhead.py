"""Prints the table of overheads in docs/python.md. It needs `pip install ".[dask]" polars`."""

import os
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import stlc
import stlc.dask
from distributed import Client, LocalCluster

WORKERS, SHARDS, TRACES, SAMPLES, REPEATS = 2, 20, 25_000, 100, 5
SCRIPT = """signal step, x, x_ref: real
template overshoot(a, tau) = F (step > 0.5 and F[0, tau] x - x_ref > a)
"""
TEMPLATES = {
    "given": "overshoot(a in [-2, 2] by 0.001, tau in [0, 1] by 0.001)",
    "from the data": "overshoot",
}


def write_shards():
    """Damped responses to a step."""
    random, t = np.random.default_rng(12), np.arange(SAMPLES) / 100
    for shard in range(SHARDS):
        since = t - t[random.integers(5, 30, (TRACES, 1))]
        decay, speed = random.uniform(2, 15, (TRACES, 1)), random.uniform(6, 30, (TRACES, 1))
        x_ref = (since >= 0) * 1.0
        x = x_ref * (1 - np.exp(-decay * since) * np.cos(speed * since))
        columns = {
            "run": np.repeat(np.arange(TRACES) + shard * TRACES, SAMPLES),
            "t": np.tile(t, TRACES),
            "step": (since == 0).ravel() * 1.0,
            "x": (x + random.normal(0, 0.01, x.shape)).round(6).ravel(),
            "x_ref": x_ref.ravel(),
        }
        pl.DataFrame(columns).write_parquet(f"{shard}.parquet")


def alone(template):
    session = stlc.Session(threads=WORKERS)
    session.run(f'{SCRIPT}let points = project(load("*.parquet", id: "run"), {template})')
    return session


def measured(job, cpu):
    """The wall and CPU seconds of a job, and its projection."""
    start, used = time.perf_counter(), cpu()
    session = job()
    return time.perf_counter() - start, cpu() - used, session.run("points").to_pandas()


def compare(client, title, template):
    def everyone():
        """The scheduler runs in this process."""
        return time.process_time() + sum(client.run(time.process_time).values())

    spread = partial(stlc.dask.project, SCRIPT, template, "*.parquet", id="run")
    times = []
    for _ in range(REPEATS):
        *one, expected = measured(partial(alone, template), time.process_time)
        *many, points = measured(spread, everyone)
        assert points.equals(expected)
        times.append(one + many)
    wall, cpu, dask_wall, dask_cpu = np.min(times, axis=0)
    print(
        f"| {title} | {wall:.2f} | {dask_wall:.2f} | {dask_wall / wall:.2f} "
        f"| {dask_cpu / cpu:.2f} | {1e6 * dask_cpu / (SHARDS * TRACES):.1f} |"
    )


def client_memory():
    """The bytes and CPU microseconds that this process takes for each trace, once it is warm."""
    project = partial(stlc.dask.project, SCRIPT, TEMPLATES["given"], id="run")
    project("0.parquet")
    before, start = psutil.Process().memory_info().rss, time.process_time()
    session = project("*.parquet")
    used, seconds = psutil.Process().memory_info().rss - before, time.process_time() - start
    count = session.run("count(points)")
    return used / count, 1e6 * seconds / count


def main():
    warnings.simplefilter("ignore", stlc.Warning)
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=WORKERS, **local) as cluster, Client(cluster) as client:
        # On a worker, so that the client has no freed memory to hide its growth in.
        client.submit(write_shards).result()
        memory, microseconds = client_memory()
        print("| Ranges | One process, s | Dask, s | Wall ratio | CPU ratio | CPU µs a trace |")
        print("|---|--:|--:|--:|--:|--:|")
        for title, template in TEMPLATES.items():
            compare(client, title, template)
    stored = sum(path.stat().st_size for path in Path().glob("*.parquet")) / (SHARDS * TRACES)
    print(f"\nA trace takes {stored:.0f} bytes of Parquet.")
    print(f"The client and the scheduler take {memory:.0f} bytes and {microseconds:.1f} µs for it.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
