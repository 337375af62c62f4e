"""Templates beside each other, the worth of each pass, compiling, and a second thread."""

import os
import subprocess
from functools import partial
from pathlib import Path
from unittest.mock import patch

from harness import (
    MONITORS,
    OVERSHOOT,
    STLC,
    WAVES,
    first_query,
    least,
    main,
    noisy_waves,
    query,
    responses,
    run,
)

# The harness sets the number of threads, which these read as they load.
# isort: split
import numpy as np
import polars as pl

RUNS = f"""use std.control
use std.levels
use std.requirements
{OVERSHOOT.replace("template overshoot", "template usual")}
let runs = load("responses.csv", id: "run")
"""
TEMPLATES = [
    "F[0, tau] G abs(x - x_ref) < a",
    "G[tau, 1] abs(x - x_ref) < a",
    "G (step > 0.5 -> F[0, tau] G[0, 0.2] abs(x - x_ref) < a)",
    "x < 1.1 U[0, tau] x - x_ref > a",
    "F (step > 0.5 and (x < 1.5 U[0, tau] x - x_ref > a))",
    "F (x - x_ref > a and once[0, tau] step > 0.5)",
    "F (x_ref > 0.5 and historically[0, tau] x > a)",
    "G (x > a -> x_ref > 0.5 since[0, tau] step > 0.5)",
    "F (step > 0.5 and F[0, tau] abs(x - x_ref) > a)",
    "G F[0, tau] x < x_ref + a",
    "F (step > 0.5 and G[tau, 0.5] abs(x - x_ref) < a)",
    "F[0, tau] x > a * abs(x_ref)",
    "F[0, tau] moving_average(x, 0.05) > a",
    "F[0, tau] moving_max(x, 0.05) > a",
    "F[0, tau] moving_std(x, 0.1) > a",
    "F[0, tau] integral(x - x_ref) > a",
    "F[0, tau] lowpass(x, 0.05) > a",
    "F (step > 0.5 and (x < 1.5 U[0.1, tau] G[0, 0.1] abs(x - x_ref) < a))",
    # The standard library.
    "step(x, 0.1, a, tau)",
    "spike(x, 50 * a, tau)",
    "overshoot(x, x_ref, a, tau)",
    "undershoot(x, x_ref, a, tau)",
    "rise_time(x, x_ref, tau) and F x > a",
    "settling_time(x, x_ref, tau, a, 0.1)",
    "steady_state_error(x, x_ref, a, tau)",
    "ringing(x, x_ref, a, tau)",
    "reaches_above(x, a, tau)",
    "reaches_below(x, a, tau)",
    "stays_above(x, a, tau)",
    "stays_below(x, a, tau)",
    "ends_above(x, a, tau)",
    "ends_below(x, a, tau)",
    "bounds(x, -tau, a)",
    "response(step > 0.5, x > a, tau)",
    "recurrence(x > a, tau)",
    "persistence(x > a, tau, 0.1)",
    "dwell(x > 1, tau) and F x > a",
]


def over(job, baseline):
    """One time over another. They take turns, so that a busy spell slows both."""
    times = [(job()[0], baseline()[0]) for _ in range(3)]
    return min(first for first, _ in times) / min(second for _, second in times)


def projection(body):
    template = f"template it(a in [-2, 2] by 0.001, tau in [0, 1] by 0.001) = {body}\n"
    return RUNS + template, "project(runs, it)"


def templates():
    responses()
    usual = partial(query, RUNS, "project(runs, usual)", 3)
    for body in TEMPLATES:
        print(f"{over(partial(query, *projection(body), 3), usual):5.1f} x  {body}", flush=True)


def projected_on(threads):
    results = run(RUNS + "project(runs, usual)\n" * 5, "--threads", str(threads))
    return (min(result["seconds"] for result in results),)


def projecting():
    """The query alone, on two threads and on one."""
    responses()
    speed = over(partial(projected_on, 1), partial(projected_on, 2))
    print(f"projecting: {speed:.2f} x as fast on two threads")


def without(name, job):
    with patch.dict(os.environ, STLC_WITHOUT=name):
        return query(*job)


def passes():
    noisy_waves(jitter=0.8)
    Path("waves.csv").rename("uneven.csv")
    noisy_waves()
    responses()
    formulas = MONITORS | {
        "first_seconds": "G[0, 100] F[0, 1] y > 0.5",
        "short_window": "G (x > 0.5 -> F[0, 0.2] y > 0.5)",
        # An outer until is taken whole, so every sample passes through these windows.
        "unswept": "(F[0, 0.2] y > -2) U x > 9",
        "unswept_long": "(F[0, 50] y > -2) U x > 9",
    }
    jobs = {name: (WAVES, f"monitor(waves, {text})") for name, text in formulas.items()}
    jobs["unswept_uneven"] = WAVES.replace("waves.csv", "uneven.csv"), jobs["unswept"][1]
    jobs["project"] = RUNS, "project(runs, usual)"
    jobs["ringing"] = projection("ringing(x, x_ref, a, tau)")
    meant_for = {
        "solving": ["project"],
        "demand": ["project", "response", "nested_until"],
        "thinning": ["unswept_long"],
        "horizon": ["first_seconds"],
        "sliding": ["unswept_uneven"],
        "hoisting": ["ringing"],
        "sweeping": [*MONITORS, "short_window"],
        "doubling": ["unswept"],
    }
    for left_out, names in meant_for.items():
        for name in names:
            slow, usual = partial(without, left_out, jobs[name]), partial(query, *jobs[name])
            assert slow()[1] == usual()[1]
            print(f"without {left_out}: {name} {over(slow, usual):.2f} x", flush=True)


def compiling():
    """On two samples, a query's time is nearly all compiling."""
    Path("waves.csv").write_text("t,x,y\n0,1,2\n1,2,1\n")
    shapes = ["F[0, {0}] x > {0}", "G[1, {0}] x + y < {0}", "(x > -{0} U[0, {0}] y > {0})"]
    terms = [shapes[n % 3].format(n + 1) for n in range(150)]
    large = " and ".join(f"({a} or {b})" for a, b in zip(terms[::2], terms[1::2]))
    others = {
        "a term of its own": "G[0, 9] F[0, 3] abs(x - y) < 0.5",
        "200 comparisons": f"G ({large})",
    }
    for name, text in {**MONITORS, **others}.items():
        first, again = (how(WAVES, f"monitor(waves, {text})")[0] for how in (first_query, query))
        print(f"{name}: {first * 1e3:.1f} ms at first, and {again * 1e3:.1f} ms later")


def process(arguments, threads):
    """The wall time of a whole process, and what it printed."""
    command = [STLC, *arguments, f"--threads={threads}"]
    outputs = []
    seconds = least(lambda: outputs.append(subprocess.check_output(command)), 1)
    return seconds, outputs[0]


def folder_of_logs(count=3000):
    """A file for each response, beside responses.csv with them all."""
    t, columns = responses(count, samples=300)
    Path("logs").mkdir()
    for number in range(count):
        log = {"t": t, **{name: column[number] for name, column in columns.items()}}
        pl.DataFrame(log).write_csv(f"logs/{number}.csv")


def two_over_one(name, *arguments):
    runs = [(process(arguments, 1), process(arguments, 2)) for _ in range(5)]
    assert len({output for pair in runs for _, output in pair}) == 1, name

    one, two = (min(seconds for seconds, _ in times) for times in zip(*runs))
    print(f"{name}: {one:.2f} s on one thread, {one / two:.2f} x as fast on two", flush=True)


def threads():
    """Whole processes, from their files to their output, which must be the same."""
    folder_of_logs()
    two_over_one("explore, a folder", "explore", "logs")
    two_over_one("explore, one file", "explore", "responses.csv")

    responses()
    random = np.random.default_rng(13)
    points = random.random((5, 2))[random.integers(0, 5, 500_000)]
    pl.DataFrame(random.normal(points, 0.06), schema=["p", "q"]).write_parquet("points.parquet")

    mixture = 'gmm(k: 5, covariance: "diagonal", restarts: 1, iterations: 20, tolerance: 0)'
    scripts = {
        "CSV to clusters": RUNS
        + 'cluster(project(runs, usual), gmm(k: 3, covariance: "diagonal"))',
        "the same, choosing k": RUNS + "cluster(project(runs, usual), gmm())",
        "a mixture": f'cluster(table("points.parquet"), {mixture})',
    }
    for name, script in scripts.items():
        Path("job.stlc").write_text(script + "\n")
        two_over_one(name, "run", "job.stlc")


main(templates, projecting, passes, compiling, threads)
