"""Holds the C of every kind of export to the bits that its object code gives, on some targets.

python3 tests/consumers/portable.py STLC cortex-m wasm -O2
"""

import itertools
import random
import sys
import tempfile
from pathlib import Path

from replay import Request, replay

# Nothing here uses a function of libm whose last digit may differ between machines.
SCRIPT = """
signal x, y: real
signal z: linear
signal b: bool

let response = G (rise(b) -> (x * y + 0.1 > 0.3 U[0.1, 0.7) y / 3 <= x) or once(0, 1] b)
let terms = F[0, 2] (moving_average(x, 0.5) > deriv(y) or sqrt(abs(shift(x, -0.3))) > floor(y))
let lines = G (z > 0.2 since[0, 1] b -> F[0, 0.5] integral(z) < duration(b))
template peak(a in [-2, 2] by 0.1, tau in [0, 3] by 0.25) = F[0, tau] x > a
let weighed = peak by weighted(a: 1, tau: 2)

template level(a in [-2, 2] by 0.5) = G x > a
let kinds = cluster(project(load("{runs}", id: "run"), level), kmeans(2))

export response, terms, lines, peak, weighed, kinds
"""
RUNS = "run,t,x\n" + "".join(f"r{run},0,{run % 2 * 2 - 1}\n" for run in range(6))
PARAMETERS = {"peak": (0.3, 1.25), "weighed": (-1, 0.1)}
NAMES = ["response", "terms", "lines", "peak", "weighed", "kinds"]


def trace(rows, epoch, empty_share):
    steps = (random.choice([0.05, 0.1, 0.1, 0.1, 0.37]) for _ in range(rows))
    columns = {"t": [round(epoch + time, 2) for time in itertools.accumulate(steps)]}
    for name in "xyzb":
        values = [
            random.uniform(-2, 2) if name != "b" else random.randrange(2) for _ in range(rows)
        ]
        columns[name] = [float("nan") if random.random() < empty_share else it for it in values]
    return columns


stlc, *words = sys.argv[1:]
flags = [word for word in words if word.startswith("-O")]
options = [word for word in words if word.startswith("--")]
targets = [word for word in words if not word.startswith("-")]

random.seed(0)
requests = [
    Request(name, trace(rows, epoch, empty_share), PARAMETERS.get(name, ()))
    for name in NAMES
    for rows in (1, 7, 60, 400)
    for epoch, empty_share in ((0, 0), (-3, 0), (1.7e9, 0), (0, 0.1))
]
with tempfile.TemporaryDirectory() as folder:
    runs = Path(folder, "runs.csv")
    runs.write_text(RUNS)
    results = replay(stlc, SCRIPT.format(runs=runs), requests, targets, flags, options)

answered = {name for result in results for name, words in result.items() if words[0] == "0"}
print(", ".join(sorted(answered)), "agree")
