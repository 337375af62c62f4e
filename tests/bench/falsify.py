"""`stlc.falsify` beside random search and CMA-ES, on published problems.

    python3 tests/bench/falsify.py [PROBLEM...]

It needs the `stlc` package, `cma` and a C compiler. `plants.c` has the models.
"""

import ctypes
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cma
import numpy as np
import stlc

SEEDS = 20
BUDGET = 1000
SCRIPT = """signal x, y: real
template box(left, right, bottom, top) = x >= left and x <= right and y >= bottom and y <= top
"""


@dataclass
class Problem:
    model: str
    rows: int
    step: float
    bounds: list
    formula: str

    def trace(self, library, values):
        out = np.zeros((2, self.rows))
        getattr(library, self.model)(np.array(values, float).ctypes, out.ctypes)
        return {"t": np.round(np.arange(self.rows) * self.step, 6), "x": out[0], "y": out[1]}


def navigation(formula):
    bounds = [(0.2, 0.8), (3.2, 3.8), (-0.4, 0.4), (-0.4, 0.4)]
    return Problem("navigation", 1001, 0.025, bounds, formula)


PROBLEMS = {
    # Nghiem and others, "Monte-Carlo techniques for falsification of temporal properties of
    # non-linear hybrid systems", 2010, as S-TaLiRo's demonstration sets it.
    "aircraft": Problem(
        "aircraft",
        401,
        0.01,
        [(200, 260), (-10, 10), (120, 150)] + [(34386, 53973)] * 10 + [(0, 16)] * 20,
        "not (G[0, 4] (x >= 240 and x <= 250) and F[3.5, 4] (x >= 240 and x <= 240.1))",
    ),
    # Abbas, Fainekos, Sankaranarayanan, Ivančić and Gupta, "Probabilistic temporal logic
    # falsification of cyber-physical systems", 2013. The grid is Fehnker and Ivančić's, 2004.
    "ripples": Problem("ripples", 401, 0.005, [(-1, 1)] * 2, "G not box(-1.6, -1.4, -1.1, -0.9)"),
    "navigation_1": navigation("clipped(not box(3.2, 3.8, 0.2, 0.8) U box(3.2, 3.8, 1.2, 1.8))"),
    "navigation_5": navigation("G[0, 12] (box(1.2, 2, 2, 3) -> G not box(-9, 1, 1, 1.9))"),
    # Zutshi, Sankaranarayanan, Deshmukh and others, as their S3CAM tools set them.
    "van_der_pol": Problem(
        "van_der_pol", 501, 0.002, [(-0.4, 0.4)] * 2, "G not box(-1, -0.7, -6.5, -5.6)"
    ),
    "sampled_polarity": Problem("sampled_polarity", 51, 1, [(-1, 1)] * 50, "G x < 20"),
}


def by_stlc(problem, library, seed):
    """The simulations that it took, or None."""

    def simulate(**point):
        return problem.trace(library, list(point.values()))

    ranges = {f"p{index}": bounds for index, bounds in enumerate(problem.bounds)}
    result = stlc.falsify(simulate, SCRIPT, problem.formula, ranges, budget=BUDGET, seed=seed)
    return result.simulations if result.found else None


def by_random(problem, library, seed):
    return until_broken(problem, library, uniform(len(problem.bounds), seed))


def by_cma(problem, library, seed):
    return until_broken(problem, library, evolution(len(problem.bounds), seed))


def uniform(dimensions, seed):
    random = np.random.default_rng(seed)
    while True:
        yield random.random(dimensions)


def evolution(dimensions, seed):
    """CMA-ES on the unit cube, started again from a new place whenever it stops."""
    for restart, start in enumerate(uniform(dimensions, seed)):
        options = {"bounds": [0, 1], "seed": 1 + 1000 * seed + restart, "verbose": -9}
        strategy = cma.CMAEvolutionStrategy(start, 0.3, options | {"tolfun": 1e-4})
        while not strategy.stop():
            places = strategy.ask()
            margins = []
            for place in places:
                margins.append((yield place))
            strategy.tell(places, margins)


def until_broken(problem, library, places):
    session = stlc.Session(threads=1)
    session.run(f"{SCRIPT}let kept = {problem.formula}")
    low, high = np.array(problem.bounds).T

    margin = None
    for count in range(1, BUDGET + 1):
        session.traces("run", problem.trace(library, low + places.send(margin) * (high - low)))
        [row] = session.run("monitor(run, kept)").to_numpy()
        if not row["holds"]:
            return count
        margin = row["robustness"]
    return None


def summary(counts):
    """The seeds that falsify, and all the simulations spent for each that does."""
    found = [count for count in counts if count]
    spent = sum(count or BUDGET for count in counts)
    return f"{len(found)} | {spent / len(found):,.0f}" if found else f"0 | over {spent:,}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("plants.c")
        built = f"{folder}/plants.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", built, "-lm"], check=True)
        library = ctypes.CDLL(built)

    print("| Problem | Inputs | stlc | | Random | | CMA-ES | |")
    for name in sys.argv[1:] or PROBLEMS:
        problem = PROBLEMS[name]
        cells = [
            summary([method(problem, library, seed) for seed in range(SEEDS)])
            for method in (by_stlc, by_random, by_cma)
        ]
        print(f"| {name} | {len(problem.bounds)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
