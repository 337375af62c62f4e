"""The coverage and the cost of `rare_probability`, on problems with exact answers.

python tests/bench/rare.py BINARY [SEEDS] [PROBLEM...]
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from chains import Chain, query
from scipy.integrate import simpson

ARRIVALS = Chain({"N": 0}, {"N": 12}, [("0 -> N", "2")])
QUEUE = Chain({"N": 0}, {"N": 20}, [("0 -> N", "1"), ("N -> 0", "2")])
POOL = Chain({"X": 20}, {"X": 90}, [("0 -> X", "20"), ("X -> 0", "X")])
SIR = Chain(
    {"S": 95, "I": 5},
    {"S": 95, "I": 100},
    [("S + I -> I + I", "0.12 * S * I / 100"), ("I -> 0", "0.05 * I")],
)
GENE = Chain(
    {"M": 0, "P": 0},
    {"M": 30, "P": 90},
    [("0 -> M", "2"), ("M -> 0", "M"), ("M -> M + P", "5 * M"), ("P -> 0", "0.5 * P")],
)


@dataclass
class Problem:
    chain: Chain
    formula: str
    duration: float
    exact: Callable[[], float]


def stays_in_band() -> float:
    inside = POOL.where("(X >= 17) & (X <= 23)")
    return float(POOL.expected(inside, 5, ~inside)[POOL.start()])


def climbs_late() -> float:
    low = POOL.where("X < 15")
    goal = POOL.where("X >= 48")
    from_three = POOL.expected(goal, 1, goal | low)
    return float(POOL.expected(from_three, 3, low)[POOL.start()])


def climbs_and_stays() -> float:
    """A stay of 3 outlasts the window of 2, so at most one crossing can begin one."""
    high = POOL.where("X >= 31")
    stays = POOL.expected(high, 3, ~high)[31]
    times = np.linspace(0, 2, 81)
    just_below = [POOL.expected(POOL.where("X == 30"), t, high & False)[20] for t in times]
    return float(simpson(just_below, x=times) * 20 * stays)


PROBLEMS = {
    "arrivals": Problem(ARRIVALS, "F[0, 1] N >= 12", 1, lambda: ARRIVALS.reach("N >= 12", 1)),
    "queue": Problem(QUEUE, "F[0, 20] N >= 20", 20, lambda: QUEUE.reach("N >= 20", 20)),
    "epidemic": Problem(SIR, "F[0, 200] I >= 61", 200, lambda: SIR.reach("I >= 61", 200)),
    "gene": Problem(GENE, "F[0, 10] P >= 90", 10, lambda: GENE.reach("P >= 90", 10)),
    "band": Problem(POOL, "G[0, 5] (X >= 17 and X <= 23)", 5, stays_in_band),
    "until": Problem(POOL, "X >= 15 U[3, 4] X >= 48", 4, climbs_late),
    "nested": Problem(POOL, "F[0, 2] G[0, 3] X >= 31", 5, climbs_and_stays),
}


def events_of_a_plain_run(problem: Problem) -> float:
    chain = problem.chain
    rates = -chain.generator().diagonal()
    times = np.linspace(0, problem.duration, 21)
    means = [chain.expected(rates, t, rates < 0)[chain.start()] for t in times]
    return float(simpson(means, x=times))


def measure(binary: str, name: str, seeds: int) -> None:
    problem = PROBLEMS[name]
    exact = problem.exact()
    calls = [f"rare_probability(m, {problem.formula}, seed: {seed})\n" for seed in range(seeds)]
    rows = query(binary, problem.chain.source() + "".join(calls))

    covered = sum(row["low"] is not None and row["low"] <= exact <= row["high"] for row in rows)
    ratios = np.array([row["probability"] for row in rows], float) / exact
    runs = np.array([row["events"] for row in rows]) / events_of_a_plain_run(problem)
    print(
        f"{name}: exact {exact:.3g}, covered {covered} of {seeds}, mean ratio {ratios.mean():.3f}, "
        f"within 20% {(abs(ratios - 1) <= 0.2).sum()}, "
        f"events of {runs.mean():.0f} plain runs (at most {runs.max():.0f})",
        flush=True,
    )


if __name__ == "__main__":
    for chosen in sys.argv[3:] or PROBLEMS:
        measure(sys.argv[1], chosen, int(sys.argv[2]) if sys.argv[2:] else 40)
