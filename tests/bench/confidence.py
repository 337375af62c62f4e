"""How often each stated confidence holds, over many seeds, on models with exact answers."""

import itertools
from pathlib import Path

import numpy as np
from harness import main, run
from scipy import stats

MODELS = """model decay(k = 1) {
    species A = 1
    A -> 0 @ k * A
}
model births(k = 10) {
    species X = 0
    0 -> X @ k
    X -> 0 @ X
}
model gene(flip = 1) {
    species On = 0, P = 0
    0 -> On @ flip * (1 - On)
    On -> 0 @ flip
    0 -> P @ 1 + 2 * On
    P -> 0 @ P
}
model queue(load = 0.8) {
    species Q = 0
    0 -> Q @ load
    Q -> 0 @ 1
}
template gone(t) = F[0, t] A == 0
"""


def results(query, seeds, head=MODELS):
    """The rows of a query for each seed, which it has as `SEED`."""
    lines = [query.replace("SEED", str(seed)) for seed in range(1, seeds + 1)]
    return [result["rows"] for result in run(head + "\n".join(lines))]


def first_rows(query, seeds):
    return [rows[0] for rows in results(query, seeds)]


def mean(rows, column):
    return np.mean([row[column] for row in rows])


def holds(row, truth):
    return row["low"] <= truth <= row["high"]


def coverage(rows, truth):
    return f"{np.mean([holds(row, truth) for row in rows]):.1%} of {len(rows)}"


def coin(chance):
    """A model and a formula that holds with some chance."""
    return f"decay(k: {-np.log1p(-chance)}), gone(1)"


def probability():
    for chance in (0.003, 0.1, 0.5):
        rows = first_rows(f"probability({coin(chance)}, seed: SEED)", 2000)
        print(f"probability {chance}: {coverage(rows, chance)}")


def tolerance():
    for chance in (0.003, 0.03, 0.1, 0.5):
        rows = first_rows(f"probability({coin(chance)}, tolerance: 0.02, seed: SEED)", 2000)
        ends = [abs(row[end] - row["probability"]) for row in rows for end in ("low", "high")]
        print(
            f"tolerance {chance}: {coverage(rows, chance)}, "
            f"{mean(rows, 'runs'):.0f} runs, farthest end {max(ends):.4f}"
        )


def tests():
    for name, options in (("wald_test", "margin: 0.03, "), ("bayes_test", "")):
        for chance in (0.27, 0.33):
            query = f"{name}({coin(chance)}, threshold: 0.3, {options}seed: SEED)"
            rows = first_rows(query, 2000)
            wrong = np.mean([row["exceeds"] != (chance > 0.3) for row in rows])
            print(f"{name} {chance}: {wrong:.2%} wrong, {mean(rows, 'runs'):.0f} runs")


def expected():
    filled = 1 - np.exp(-1)
    cases = [
        ("births, X, at: 1", 10 * filled),
        ("births, X, total: 1, runs: 20", 10 * (1 - filled)),
        ("births(k: 0.02), X, at: 1", 0.02 * filled),
        ("births(k: 1), 2 ^ X, at: 1, runs: 100", np.exp(filled)),
    ]
    for arguments, truth in cases:
        rows = first_rows(f"expected({arguments}, seed: SEED)", 1000)
        print(f"expected({arguments}): {coverage(rows, truth)}")


def steady():
    cases = [("births, X", 10), ("queue, Q", 4), ("gene(flip: 0.002), P", 2)]
    for arguments, truth in cases:
        rows = first_rows(f"steady_state({arguments}, runs: 20, seed: SEED)", 300)
        print(f"{arguments}: {coverage(rows, truth)}, settled {mean(rows, 'settled'):.1%}")

    for arguments in ("queue(load: 1), Q", "queue(load: 1.1), Q", "gene(flip: 1e-5), P"):
        query = f"steady_state({arguments}, runs: 20, max_events: 1e4, seed: SEED)"
        print(f"{arguments}: settled {mean(first_rows(query, 100), 'settled'):.1%}")


def smooth():
    def of_poisson(row):
        return stats.poisson.sf(7, row["k"] * (1 - np.exp(-1)))

    cases = [
        ("births(k in [1, 30]), F[1, 1] X >= 8", of_poisson),
        ("births(k in [1, 30]), F[1, 1] X >= 8, budget: 600", of_poisson),
        ("births(k in [1, 30]), F[1, 1] X >= 8, points: 16, tolerance: 0.07", of_poisson),
        ("decay(k in [0.1, 3]), gone(t in [0.1, 2])", lambda it: 1 - np.exp(-it["k"] * it["t"])),
        (
            "decay(k in [0.1, 9]), expected(A, total: 2)",
            lambda it: -np.expm1(-2 * it["k"]) / it["k"],
        ),
        ("births(k in [0.5, 30]), expected(X, at: 1)", lambda it: it["k"] * (1 - np.exp(-1))),
    ]
    for arguments, truth in cases:
        found = results(f"predict(smooth({arguments}, seed: SEED), points: 49)", 100)
        covered = np.mean([holds(row, truth(row)) for row in itertools.chain(*found)])
        print(f"smooth({arguments}): {covered:.1%}")


def optimize():
    for width in (1, 0.1, 0.05):

        def rate(k, width=width):
            return 0.6 * np.exp(-((k - 3) ** 2) / 8) + 2 * np.exp(-(((k - 7.77) / width) ** 2) / 2)

        model = f"""model hills(k = 1) {{
    species X = 0
    0 -> X @ 0.6 * exp(-((k - 3) ^ 2) / 8) + 2 * exp(-(((k - 7.77) / {width}) ^ 2) / 2)
}}
"""
        goals = {
            'F[0, 1] X > 0, goal: "probability"': lambda k, rate=rate: 1 - np.exp(-rate(k)),
            "F[1, 1] X > 0": rate,
        }
        for goal, truth in goals.items():
            # The range moves with the seed, and so the peak falls anywhere between the first points.
            ranged = "hills(k in [SEED / 100, 10 + SEED / 100])"
            query = f'optimize({ranged}, {goal}, linear: "k", seed: SEED)'
            rows = [rows[0] for rows in results(query, 60, model)]
            top = truth(np.linspace(7, 8, 1001)).max()
            near = np.mean([truth(row["k"]) > 0.9 * top for row in rows])
            covered = np.mean([holds(row, truth(row["k"])) for row in rows])
            print(f"width {width}, {goal}: near the top {near:.0%}, covered {covered:.0%}")


def infer():
    """The truth is drawn from the flat prior, so an exact posterior would cover it 95% of the time."""
    random = np.random.default_rng(1)
    for high, count in ((3, 5), (3, 100), (50, 2), (50, 5)):
        grid = np.linspace(0, high, 20001)
        lines = []
        truths = []
        posteriors = []
        while len(lines) < 60:
            k = random.uniform(0, high)
            gone = random.binomial(count, 1 - np.exp(-k))
            # Where all verdicts agree, the posterior is nearly the prior, and is no test.
            if high > 3 and gone in (0, count):
                continue
            seed = len(lines)
            Path(f"{seed}.csv").write_text("g\n" + "true\n" * gone + "false\n" * (count - gone))
            lines.append(
                f'infer(decay(k in [0, {high}]), gone(1), table("{seed}.csv"), seed: {seed})'
            )
            weights = stats.binom.pmf(gone, count, 1 - np.exp(-grid))
            posteriors.append(weights / weights.sum())
            truths.append(k)

        rows = [result["rows"][0] for result in run(MODELS + "\n".join(lines))]
        masses = []
        ratios = []
        for row, weights in zip(rows, posteriors, strict=True):
            masses.append(weights[(row["low"] <= grid) & (grid <= row["high"])].sum())
            ratios.append(row["deviation"] / np.sqrt(weights @ (grid - weights @ grid) ** 2))
        covered = np.mean([holds(row, k) for row, k in zip(rows, truths, strict=True)])
        print(
            f"[0, {high}], {count} observations: covered {covered:.0%}, exact mass {np.mean(masses):.1%}, "
            f"deviation over the exact {np.median(ratios):.2f} (at most {max(ratios):.2f})"
        )


if __name__ == "__main__":
    main(probability, tolerance, tests, expected, steady, smooth, optimize, infer)
