"""Templates beside each other, the worth of each pass, and compiling."""

import os
from pathlib import Path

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
PASSES = [
    "demand",
    "hoisting",
    "horizon",
    "prefetching",
    "sliding",
    "solving",
    "sweeping",
    "thinning",
]


def projection(body):
    template = f"template it(a in [-2, 2] by 0.001, tau in [0, 1] by 0.001) = {body}\n"
    return query(RUNS + template, "project(runs, it)")


def templates():
    responses()
    usual = query(RUNS, "project(runs, usual)")[0]
    print(f"the overshoot template takes {usual * 1e3:.1f} ms")
    for body in TEMPLATES:
        print(f"{projection(body)[0] / usual:5.1f} x  {body}")


def passes():
    noisy_waves()
    responses()
    jobs = {name: (WAVES, f"monitor(waves, {text})") for name, text in MONITORS.items()}
    jobs["first_seconds"] = WAVES, "monitor(waves, G[0, 100] F[0, 1] y > 0.5)"
    jobs["short_window"] = WAVES, "monitor(waves, G (x > 0.5 -> F[0, 0.2] y > 0.5))"
    jobs["project"] = RUNS, "project(runs, usual)"
    jobs["ringing"] = RUNS, "project(runs, ringing(x, x_ref))"
    stays = "template stays(a, tau) = persistence(x > a, tau, 0.1)"
    jobs["persistence"] = RUNS + stays, "project(runs, stays)"
    usual = {name: query(*job) for name, job in jobs.items()}
    for without in PASSES:
        os.environ["STLC_WITHOUT"] = without
        costs = []
        for name, job in jobs.items():
            seconds, rows = query(*job)
            assert rows == usual[name][1]
            costs.append(f"{name} {seconds / usual[name][0]:.1f} x")
        print(f"without {without}: {', '.join(costs)}")
    del os.environ["STLC_WITHOUT"]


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
