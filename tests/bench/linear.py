"""What linear signals cost beside held ones: the same query on the same data, in one run.

    python tests/bench/linear.py [monitors] [projections]

A time is that of a query in a new process, on one thread, with compiling, on data that is loaded.
"""

import numpy as np
import polars as pl
from harness import MONITORS, STEP, main, noisy_waves, responses, run

SAMPLES = 1_000_000
REPEATS = 5
FORMULAS = {
    **MONITORS,
    "narrow_window": "G[0, 9990] F[0, 0.05] y > -2",
    "invariant": "G (x > 1 -> y < 2)",
    "band": "G[0, 9990] F[0, 3] abs(x - y) < 0.5",
}
TEMPLATES = {
    "overshoot": "(a in [-2, 2] by 0.001, tau in [0, 1] by 0.001) ="
    " F (step > 0.5 and F[0, tau] x - x_ref > a)",
    "settling": "(e in [0.05, 1] by 0.001, tau in [0, 1] by 0.001) ="
    " F[0, tau] G abs(x - x_ref) < e",
}


def compare(data: str, setup: str, warm_up: str, queries: dict[str, str]) -> None:
    """`setup` has KIND in place of the kind of its signals. The two kinds take turns."""
    for name, text in queries.items():
        times: dict[str, list[float]] = {"held": [], "linear": []}
        for _ in range(REPEATS):
            for kind, seconds in times.items():
                script = f"{setup.replace('KIND', kind)}\n{warm_up}\n{text}\n"
                seconds.append(run(script)[-1]["seconds"])

        held = min(times["held"])
        linear = min(times["linear"])
        print(f"{name:14}{data:8}{held * 1e3:7.1f} ms{linear * 1e3:7.1f} ms{linear / held:6.1f}")


def smooth_waves() -> None:
    t = np.arange(SAMPLES) / round(1 / STEP)
    pl.DataFrame({"t": t, "x": np.sin(0.9 * t), "y": np.sin(4.0 * t)}).write_csv("waves.csv")


def monitors() -> None:
    setup = 'signal x, y: KIND\nlet waves = load("waves.csv")'
    warm_up = "monitor(waves, x > y)"
    queries = {name: f"monitor(waves, {formula})" for name, formula in FORMULAS.items()}

    noisy_waves(SAMPLES)
    compare("noisy", setup, warm_up, queries)
    noisy_waves(SAMPLES, jitter=0.8)
    compare("uneven", setup, warm_up, {"response": queries["response"]})
    smooth_waves()
    compare("smooth", setup, warm_up, queries)


def projections() -> None:
    setup = 'signal x: KIND\nsignal step, x_ref: held\nlet runs = load("responses.csv", id: "run")'
    for name, template in TEMPLATES.items():
        setup += f"\ntemplate {name}{template}"
    warm_up = 'monitor(trace(runs, "0"), x > x_ref + step)'
    queries = {name: f"project(runs, {name})" for name in TEMPLATES}

    responses(20_000)
    compare("noisy", setup, warm_up, queries)
    responses(20_000, noise=0)
    compare("smooth", setup, warm_up, queries)


if __name__ == "__main__":
    main(monitors, projections)
