"""`correct` beside `smooth` on the same budget, against the master equation."""

import itertools
from pathlib import Path

import numpy as np
from harness import main, run
from scipy import sparse, stats
from scipy.sparse.linalg import expm_multiply

BUDGET = 600
ENZYME = """model full(E0 = 30, kon = 0.1) {
    species E = E0, S = 60, C = 0, P = 0
    E + S -> C @ kon * E * S
    C -> E + S @ C
    C -> E + P @ C
}
model reduced(E0 = 30, kon = 0.1) {
    species S = 60, P = 0
    S -> P @ RATE
}
let goal = F[0, 2] P >= 30
"""
MICHAELIS_MENTEN = "E0 * S / (2 / kon + S)"
STEPS = """model full(k = 1) {
    species A = COUNT, B = 0, C = 0
    A -> B @ k * A
    B -> C @ k * B
}
model reduced(k = 1) {
    species A = COUNT, C = 0
    A -> C @ k / 2 * A
}
"""


def enzyme_probability(enzyme, kon=0.1):
    """A state is the complexes and the products, and the runs stop at 30 of those."""
    states = list(itertools.product(range(enzyme + 1), range(31)))
    rates = sparse.lil_matrix((len(states), len(states)))
    for index, (bound, made) in enumerate(states):
        if made < 30:
            binding = kon * (enzyme - bound) * max(60 - bound - made, 0)
            for step, rate in ((31, binding), (-31, bound), (-30, bound)):
                if rate > 0:
                    rates[index + step, index] += rate
                    rates[index, index] -= rate

    start = np.zeros(len(states))
    start[0] = 1
    return expm_multiply(2 * rates.tocsr(), start)[30::31].sum()


def compare(name, models, ranges, points, seeds):
    """`points` maps the values of the ranges to the exact probability."""
    header = ",".join(part.split()[0] for part in ranges)
    Path("at.csv").write_text("\n".join([header, *(",".join(map(str, at)) for at in points)]))
    truth = np.array(list(points.values()))
    ranged = f"full({', '.join(ranges)})"

    errors = []
    report = []
    for call in (f"smooth({ranged}, goal", f"correct(reduced, {ranged}, goal"):
        queries = [
            f'predict({call}, budget: {BUDGET}, seed: {seed}), table("at.csv"))'
            for seed in range(1, seeds + 1)
        ]
        found = [result["rows"] for result in run(models + "\n".join(queries))]
        estimate, low, high = (
            np.array([[row[column] for row in rows] for rows in found])
            for column in ("probability", "low", "high")
        )
        errors.append(np.sqrt(((estimate - truth) ** 2).mean(axis=1)).mean())
        report.append(f"{errors[-1]:.4f} covers {((low <= truth) & (truth <= high)).mean():.1%}")
    print(f"{name}: smooth {report[0]}, correct {report[1]}, ratio {errors[1] / errors[0]:.2f}")


def sweep_points():
    return {(enzyme,): enzyme_probability(enzyme) for enzyme in range(10, 51)}


def sweep():
    models = ENZYME.replace("RATE", MICHAELIS_MENTEN)
    compare("sweep", models, ["E0 in [10, 50]"], sweep_points(), 100)


def grid():
    pairs = itertools.product(range(10, 51, 4), [step / 50 for step in range(2, 13)])
    points = {pair: enzyme_probability(*pair) for pair in pairs}
    models = ENZYME.replace("RATE", MICHAELIS_MENTEN)
    compare("grid", models, ["E0 in [10, 50]", "kon in [0.04, 0.24]"], points, 100)


def useless():
    rates = {
        "constant": "15",
        "reversed": "(60 - E0) * S / (20 + S)",
        "unrelated": "15 + abs(abs(E0 - 30) - 10) - 5",
        "far off": "0.4 * E0 * S / (20 + S)",
    }
    points = sweep_points()
    for name, rate in rates.items():
        compare(name, ENZYME.replace("RATE", rate), ["E0 in [10, 50]"], points, 40)


def steps():
    """Two steps in a row, reduced to one of the same mean time."""
    for name, count, goal, chance in (
        ("half of 30", 30, "F[0, 1] C >= 15", lambda p: stats.binom.sf(14, 30, p)),
        ("one molecule", 1, "F[0, 1] C >= 1", lambda p: p),
        (
            "a bump",
            30,
            "F[1, 1] 13 <= C <= 17",
            lambda p: stats.binom.pmf(range(13, 18), 30, p).sum(),
        ),
    ):
        points = {(k,): chance(1 - np.exp(-k) * (1 + k)) for k in np.linspace(0.5, 4, 41)}
        models = STEPS.replace("COUNT", str(count)) + f"let goal = {goal}\n"
        compare(name, models, ["k in [0.5, 4]"], points, 40)


if __name__ == "__main__":
    main(sweep, grid, useless, steps)
