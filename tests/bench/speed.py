"""Templates beside each other, the worth of each pass, and compiling."""

import os
from functools import partial
from pathlib import Path
from unittest.mock import patch

from harness import MONITORS, OVERSHOOT, WAVES, first_query, main, noisy_waves, query, responses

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


def without(name, job):
    with patch.dict(os.environ, STLC_WITHOUT=name):
        return query(*job)


def passes():
    noisy_waves()
    responses()
    formulas = MONITORS | {
        "first_seconds": "G[0, 100] F[0, 1] y > 0.5",
        "short_window": "G (x > 0.5 -> F[0, 0.2] y > 0.5)",
    }
    jobs = {name: (WAVES, f"monitor(waves, {text})") for name, text in formulas.items()}
    jobs["project"] = RUNS, "project(runs, usual)"
    jobs["ringing"] = projection("ringing(x, x_ref, a, tau)")
    meant_for = {
        "solving": ["project"],
        "demand": ["project", "response", "nested_until"],
        "thinning": list(MONITORS),
        "horizon": ["first_seconds"],
        "sliding": ["short_window", "response"],
        "hoisting": ["ringing"],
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
    for name, text in {**MONITORS, "200 comparisons": f"G ({large})"}.items():
        first, again = (how(WAVES, f"monitor(waves, {text})")[0] for how in (first_query, query))
        print(f"{name}: {first * 1e3:.1f} ms at first, and {again * 1e3:.1f} ms later")


main(templates, passes, compiling)
