"""What an event costs in large networks, beside rebop; the memory of long runs; the error of leaps."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import STLC, main
from scipy import stats

SIZES = (10, 100, 1000, 5000)
EVENTS = 5_000_000
COUNT = 10


class Reaction(NamedTuple):
    constant: float
    reactants: list[str]
    products: list[str]


class Job(NamedTuple):
    rows: list[dict]
    seconds: float


def job(script):
    """The last result of a script, and the CPU time of its whole process."""
    Path("job.stlc").write_text(script)
    command = [STLC, "run", "--json", "--threads", "1", "job.stlc"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        lines = process.stdout.readlines()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, script[-200:]
    return Job(json.loads(lines[-1])["rows"], usage.ru_utime + usage.ru_stime)


def both_ways(constant, left, right, back):
    return [Reaction(constant, left, right), Reaction(back, right, left)]


# Each network is in balance with about COUNT of every species.


def ring(size):
    return [Reaction(1, [f"X{i}"], [f"X{(i + 1) % size}"]) for i in range(size)]


def wide(size):
    """Births and deaths, whose rates span six powers of ten."""
    rates = np.random.default_rng(1).permutation(np.logspace(-3, 3, size // 2))
    return [it for i, k in enumerate(rates) for it in both_ways(COUNT * k, [], [f"X{i}"], k)]


def hub(size):
    """Every reaction changes X0, and half of them read it."""
    pairs = (both_ways(1 / COUNT, ["X0", f"M{i}"], [f"C{i}"], 1) for i in range(size // 2))
    return [it for pair in pairs for it in pair]


def tangle(size):
    """Bindings among species that are drawn at random, so an event changes about twelve rates."""
    random = np.random.default_rng(2)
    reactions = []
    for first in range(size // 2):
        others = (first + 1 + random.choice(size // 2 - 1, 2, replace=False)) % (size // 2)
        reactions += both_ways(1 / COUNT, [f"X{first}", f"X{others[0]}"], [f"X{others[1]}"], 1)
    return reactions


def species_of(network):
    return list(dict.fromkeys(name for it in network for name in it.reactants + it.products))


def model(network, tally=()):
    lines = [f"species {name} = {COUNT}" for name in species_of(network) + list(tally)]
    for constant, reactants, products in network:
        sides = (" + ".join(side) or "0" for side in (reactants, products + list(tally)))
        lines.append(f"{' -> '.join(sides)} @ mass_action({constant})")
    return "model m() {\n" + "\n".join(lines) + "\n}\n"


def events_per_unit(network):
    """Counted on a copy in which every reaction also makes an N."""
    duration = 3e5 / sum(it.constant * COUNT ** len(it.reactants) for it in network)
    script = model(network, ["N"]) + f"expected(m, N, at: {duration}, runs: 2)"
    return (job(script).rows[0]["mean"] - COUNT) / duration


def stlc_seconds(network, duration):
    script = model(network) + f"probability(m, G[0, {duration}] X0 < 100, runs: 1)"
    return min(job(script).seconds for _ in range(2))


def rebop_seconds(network, duration):
    import rebop

    system = rebop.Gillespie()
    for reaction in network:
        system.add_reaction(*reaction)
    initial = dict.fromkeys(species_of(network), COUNT)
    start = time.process_time()
    system.run(initial, duration, 1, rng=0, sparse=True, var_names=["X0"])
    return time.process_time() - start


def events():
    print("network reactions: ns an event for stlc, and for rebop; ms to read and prepare")
    for make in (ring, wide, hub, tangle):
        for size in SIZES:
            network = make(size)
            duration = EVENTS / events_per_unit(network)
            start = stlc_seconds(network, duration / EVENTS)
            whole = stlc_seconds(network, duration)

            share = min(1, 10 / size) / 2
            theirs = min(rebop_seconds(network, duration * share) for _ in range(2)) / share
            costs = f"{(whole - start) / EVENTS * 1e9:.0f} {theirs / EVENTS * 1e9:.0f}"
            print(f"{make.__name__} {size}: {costs}; {start * 1e3:.0f}", flush=True)


CROWD = "model m() { species X = 1e5, 0 -> X @ 1e5, X -> 0 @ X }\n"


def memory():
    """One run of 4e7 events."""
    for query in (
        "probability(m, G[0, 200] X < 102000, runs: 1)",
        "probability(m, X > 98000 U[190, 200] X > 100500, runs: 1)",
        "probability(m, F[0, 100] G[0, 100] X > 99000, runs: 1)",
        "probability(m, G[0, 199] (X > 100500 -> F[0, 1] X < 100400), runs: 1)",
        "summary(simulate(m, 200, runs: 1, every: 1))",
    ):
        Path("job.stlc").write_text(CROWD + query)
        # A child of this process would count its memory too.
        command = ["/usr/bin/time", "-f", "%U s, %M kB", STLC, "run", "--threads", "1", "job.stlc"]
        print(query, subprocess.run(command, capture_output=True, text=True, check=True).stderr)


def dimers():
    """The chance of each count of A at time 1, from the master equation of 2 A -> 0."""
    from scipy.sparse import diags
    from scipy.sparse.linalg import expm_multiply

    counts = np.arange(0, 10_001, 2.0)
    rates = 1e-4 * counts * (counts - 1) / 2
    start = np.zeros(len(counts))
    start[-1] = 1
    chances = expm_multiply(diags([-rates, rates[1:]], [0, 1], format="csr"), start)
    return stats.rv_discrete(values=(counts, chances / chances.sum()))


def leaps():
    """The mean, the deviation and a tail of X at the end of a run, against their exact values."""
    runs = 20_000
    cases = {
        "decay": ("species X = 1e5, X -> 0 @ X", 1, stats.binom(100_000, np.exp(-1))),
        "balance": (
            "species X = 0, 0 -> X @ 1e5, X -> 0 @ X",
            5,
            stats.poisson(1e5 * (1 - np.exp(-5))),
        ),
        "pairing": ("species X = 1e4, 2 X -> 0 @ mass_action(1e-4)", 1, dimers()),
    }
    print("model share: error of the mean in deviations, of the deviation, of a tail; us a run")
    for name, (entries, end, exact) in cases.items():
        head = f"model m() {{ {entries} }}\n"
        level = exact.ppf(0.84)
        slow = job(head + f"expected(m, X, at: {end}, runs: 500)").seconds
        slow -= job(head + "expected(m, X, at: 0, runs: 500)").seconds
        print(f"{name} exact: {slow / 500 * 1e6:.0f}")
        for share in (0.01, 0.03, 0.1):
            found = job(
                head + f"expected(m, [X, X <= {level}], at: {end}, runs: {runs}, leap: {share})"
            )
            count, tail = found.rows
            errors = (
                (count["mean"] - exact.mean()) / exact.std(),
                count["deviation"] / exact.std() - 1,
                tail["mean"] - exact.cdf(level),
            )
            shown = " ".join(f"{error:+.3f}" for error in errors)
            print(f"{name} {share}: {shown}; {found.seconds / runs * 1e6:.0f}", flush=True)


def peaks():
    """What leaps miss between their ends, against exact runs."""
    head = "model m() { species X = 1e4, 0 -> X @ 1e4, X -> 0 @ X }\n"
    for option in ("", ", leap: 0.01", ", leap: 0.03", ", leap: 0.1"):
        row = job(head + f"probability(m, F[0, 2] X > 10150, runs: 5000{option})").rows[0]
        print(option or "exact", *(f"{row[it]:.3f}" for it in ("probability", "low", "high")))


if __name__ == "__main__":
    main(events, memory, leaps, peaks)
