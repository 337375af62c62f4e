"""How near `policy` comes to the optimum, on problems whose states can be listed here.

python tests/bench/policies.py BINARY [PROBLEM...]
"""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from chains import Chain, query

RECOVERY = "(0.9 + 1.6 * treat) * I"
EPIDEMIC = Chain(
    {"I": 10, "D": 0},
    {"I": 30, "D": 30},
    [
        ("I -> I + I", "1.2 * (30 - I - D) * I / 30"),
        ("I -> 0", RECOVERY),
        ("I -> D", "0.18 * treat * I"),
    ],
    ["wait", "treat"],
)
TOWN = Chain(
    {"I": 300, "D": 0},
    {"I": 400, "D": 23},
    [
        ("I -> I + I", "1.2 * (1000 - I - D) * I / 1000"),
        ("I -> 0", RECOVERY),
        ("I -> D", "0.18 * treat * I"),
    ],
    ["wait", "treat"],
)
VAT = Chain(
    {"X": 10, "P": 0},
    {"X": 200, "P": 250},
    [
        ("X -> X + X", "grow * X * (1 - X / 200)"),
        ("X -> X + P", "(1.5 * make + 0.4 * cool) * X"),
        ("X -> 0", "0.5 * make * X"),
        ("P -> 0", "(0.4 - 0.35 * cool) * P"),
    ],
    ["grow", "make", "cool"],
)
EXPRESSION = [
    ("0 -> M", "5 * low + 15 * high"),
    ("M -> 0", "M"),
    ("M -> M + P", "10 * M"),
    ("P -> 0", "P"),
]
STEADY_GENE = Chain({"M": 5, "P": 50}, {"M": 22, "P": 76}, EXPRESSION, ["off", "low", "high"])
SILENT_GENE = Chain({"M": 0, "P": 0}, {"M": 28, "P": 200}, EXPRESSION, ["off", "low", "high"])


@dataclass
class Problem:
    chain: Chain
    formula: str
    optimum: Callable[[], float]


def reach(chain: Chain, condition: str, duration: float) -> float:
    goal = chain.where(condition)
    return float(chain.best(goal, duration, lambda values: np.maximum(values, goal))[chain.start()])


def stay() -> float:
    inside = STEADY_GENE.where("(P >= 30) & (P <= 75)")
    return float(STEADY_GENE.best(inside, 10, lambda values: values * inside)[STEADY_GENE.start()])


def pulse() -> float:
    """The optimum of a policy that remembers whether the peak has come, which bounds any other."""
    chain = SILENT_GENE
    low = chain.where("P <= 15")
    high = chain.where("P >= 110")
    after_peak = chain.best(low, 1, lambda values: np.maximum(values, low))
    after_peak = chain.best(after_peak, 1, lambda values: values)

    generators = [chain.generator(action) for action in chain.actions]
    before_peak = after_peak * high
    steps = 5000
    for _ in range(steps):
        for values in [after_peak, before_peak]:
            values += 5 / steps * np.max([each @ values for each in generators], axis=0)
        before_peak = np.where(high, after_peak, before_peak)
    return float(before_peak[chain.start()])


CURED = "(I == 0) & (D <= 1)"
PROBLEMS = {
    "epidemic": Problem(
        EPIDEMIC, "F[0, 10] (I == 0 and D <= 1)", lambda: reach(EPIDEMIC, CURED, 10)
    ),
    "hurry": Problem(EPIDEMIC, "F[0, 4] (I == 0 and D <= 1)", lambda: reach(EPIDEMIC, CURED, 4)),
    "town": Problem(
        TOWN, "F[0, 10] (I == 0 and D <= 22)", lambda: reach(TOWN, "(I == 0) & (D <= 22)", 10)
    ),
    "band": Problem(STEADY_GENE, "G[0, 10] (P >= 30 and P <= 75)", stay),
    "vat": Problem(VAT, "F[0, 7] P >= 250", lambda: reach(VAT, "P >= 250", 7)),
    "pulse": Problem(SILENT_GENE, "F[0, 5] P >= 110 and F[6, 7] P <= 15", pulse),
}


def measure(binary: str, name: str) -> None:
    problem = PROBLEMS[name]
    head = f"{problem.chain.source()}let goal = {problem.formula}\n"
    calls = [f"probability(m(action: {it}), goal, runs: 4000)\n" for it in problem.chain.actions]
    constant = max(row["probability"] for row in query(binary, head + "".join(calls)))
    print(f"{name}: optimum {problem.optimum():.3f}, best constant action {constant:.3f}")

    for method in ["exact", "learn"]:
        start = os.times().children_user
        best = f'policy(m, goal, method: "{method}")'
        try:
            found = query(binary, f"{head}probability({best}, goal, runs: 10000)\n")[0]
        except subprocess.CalledProcessError as error:
            print(f"  {method}: {error.stderr.splitlines()[0]}")
            continue
        seconds = os.times().children_user - start
        print(f"  {method}: {found['probability']:.3f} in {seconds:.1f} s of processor time")


if __name__ == "__main__":
    for chosen in sys.argv[2:] or PROBLEMS:
        measure(sys.argv[1], chosen)
