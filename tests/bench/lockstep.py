"""Times the events of small models, whose runs go side by side, in one or more builds.

python3 tests/bench/lockstep.py STLC [OTHER_STLC ...]

Each figure is the nanoseconds of an event on one thread, a formula's check included, as the least
of two queries. The builds must give the same results.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

# The events of a run, roughly, and the runs.
SHAPES = [(3, 100_000), (20, 50_000), (300, 6400), (300, 100), (10_000, 128)]


class Model(NamedTuple):
    """It has a species `X0`."""

    file: str
    text: str
    events_per_unit: float


def network(species: dict[str, int], reactions: list[str], events_per_unit: float) -> Model:
    counts = ", ".join(f"{name} = {count}" for name, count in species.items())
    lines = ["model m() {", f"species {counts}", *reactions, "}"]
    return Model("m.stlc", "\n".join(lines), events_per_unit)


def toggle(power: float) -> Model:
    births = [f"0 -> X{own} @ 30 / (1 + (X{1 - own} / 10)^{power})" for own in range(2)]
    return network({"X0": 10, "X1": 10}, [*births, "X0 -> 0 @ X0", "X1 -> 0 @ X1"], 60)


def ring(size: int) -> Model:
    reactions = [f"X{i} -> X{(i + 1) % size} @ X{i}" for i in range(size)]
    return network({f"X{i}": 10 for i in range(size)}, reactions, 10 * size)


def batches(size: int) -> Model:
    """Each of twenty reactions makes every other species."""
    products = [" + ".join(f"X{i}" for i in range(first, size, 2)) for first in range(2)]
    reactions = [f"0 -> {products[i % 2]} @ 1" for i in range(20)]
    return network({f"X{i}": 0 for i in range(size)}, reactions, 20)


def queues(size: int) -> Model:
    """In PRISM, where each count has a range."""
    lines = ["ctmc", "module queues", *(f"X{i} : [0..20] init 10;" for i in range(size))]
    for i in range(size):
        lines += [f"[] X{i} < 20 -> 1 : (X{i}' = X{i} + 1);"]
        lines += [f"[] X{i} > 0 -> 1 : (X{i}' = X{i} - 1);"]
    return Model("m.sm", "\n".join([*lines, "endmodule"]), 2 * size)


ENZYME = ["E + S -> C @ 0.01 * E * S", "C -> E + S @ C", "C -> E + X0 @ C / 2", "X0 -> S @ X0"]

MODELS = {
    "birth and death": network({"X0": 50}, ["0 -> X0 @ 50", "X0 -> 0 @ X0"], 100),
    "enzyme": network({"E": 20, "S": 100, "C": 0, "X0": 0}, ENZYME, 30),
    "toggle, squares": toggle(2),
    "toggle, powers": toggle(2.5),
    "ring of 10": ring(10),
    "ring of 30": ring(30),
    "batches of 6": batches(12),
    "batches of 20": batches(40),
    "3 queues": queues(3),
    "10 queues": queues(10),
}


def query(stlc: str, model: Model, events: int, runs: int) -> Any:
    duration = events / model.events_per_unit
    is_script = model.file.endswith(".stlc")
    head = model.text if is_script else f'model m from "{model.file}"'
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, model.file).write_text(model.text)
        script = Path(folder, "query.stlc")
        script.write_text(f"{head}\nprobability(m, G[0, {duration:.3f}] X0 < 15, runs: {runs})\n")
        command = [stlc, "run", "--json", "--threads", "1", str(script)]
        results = [json.loads(subprocess.check_output(command)) for _ in range(2)]
    return min(results, key=lambda result: result["seconds"])


def main(builds: list[str]) -> None:
    print(" " * 16, *(f"{runs} of {events}".rjust(7 * len(builds)) for events, runs in SHAPES))
    for name, model in MODELS.items():
        cells = []
        for events, runs in SHAPES:
            results = [query(stlc, model, events, runs) for stlc in builds]
            assert all(result["rows"] == results[0]["rows"] for result in results), name
            cells += ["".join(f"{it['seconds'] / events / runs * 1e9:7.1f}" for it in results)]
        print(name.ljust(16), *cells, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
