"""Spatial formulas beside MoonLight, on Turing spots. It needs Java 21, which `JAVA` may name.

    python tests/bench/space.py [somewhere] [reach] [roads] [escape] [surround] [study]

Each side gives the robustness at every place, on one thread, and the answers must agree, but for
what `one_sample_ahead` and `escape` say. stlc's time is that of a query in a new process, with
compiling and finding distances, on data that is loaded. MoonLight's is the least of as many calls
of its monitor as start within `REPEAT_SECONDS`, with its distances found ahead. Its slower
operators get fewer cells or times, so that each job takes seconds.
"""

import os
import subprocess
from dataclasses import dataclass
from importlib.metadata import distribution

from harness import HERE, first_query, main, np, pl

REPEAT_SECONDS = 2
JAVA = os.environ.get("JAVA", "java")
JAR = str(distribution("moonlight").locate_file("moonlight/jar/python-all.jar"))

SETUP = """signal A: real
let low = A <= 0.5
let high = A > 0.5
let cells = load("cells.csv", id: "cell") |> on(graph("edges.csv", directed: true))
monitor(cells, A > 0)"""

# A formula is an atom, or a tuple of an operator, any bounds and its operands.
LEAKS = ("reach", 0, 6, "low", ("not", ("or", "low", "high")))
STREL_SPOT = ("and", "low", ("not", ("or", LEAKS, ("escape", 6, 100, "low"))))
SSTL_SPOT = ("surround", 1, 6, "low", "high")


@dataclass
class Field:
    side: int
    last_time: int
    # Each edge has one of these.
    lengths: range = range(1, 2)


def inflow(values):
    """How far the mean of each cell's neighbours is above its own value."""
    return neighbour_sum(values) / neighbour_sum(np.ones_like(values)) - values


def neighbour_sum(values):
    padded = np.pad(values, 1)
    return padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2]


def turing(field):
    """The model of examples/turing.stlc: a row for each cell, with A at each whole time."""
    a, b = np.random.default_rng(1).uniform(0, 16, (2, field.side, field.side))
    samples = []
    for _ in range(field.last_time + 1):
        samples.append(a.ravel())
        for _ in range(50):
            slope_a = a * b - a - 12 + 5.6 * inflow(a)
            slope_b = 16 - a * b + 25.5 * inflow(b)
            a = np.maximum(0, a + 0.02 * slope_a)
            b = np.maximum(0, b + 0.02 * slope_b)
    return np.round(samples, 6).T


def grid(field):
    """Each edge, both ways."""
    random = np.random.default_rng(2)
    cells = np.arange(field.side**2).reshape(field.side, -1)
    starts = np.concatenate([cells[:, :-1].ravel(), cells[:-1].ravel()])
    ends = np.concatenate([cells[:, 1:].ravel(), cells[1:].ravel()])
    drawn = np.tile(random.choice(field.lengths, len(starts)), 2)
    return pl.DataFrame({"from": [*starts, *ends], "to": [*ends, *starts], "length": drawn})


def write_data(field):
    values = turing(field)
    np.savetxt("values.txt", values, fmt="%.6f")
    cells, times = np.indices(values.shape).reshape(2, -1)
    pl.DataFrame({"cell": cells, "t": times, "A": values.ravel()}).write_csv("cells.csv")

    edges = grid(field)
    edges.write_csv("edges.csv")
    edges.write_csv("edges.txt", separator=" ", include_header=False)


def text(formula):
    match formula:
        case (operator, int(low), int(high), *operands):
            operator += f"[{low}, {high}]"
        case (operator, *operands):
            pass
        case atom:
            return atom

    *left, right = map(text, operands)
    return f"({' '.join([*left, operator, right])})"


def words(formula):
    if isinstance(formula, tuple):
        return [word for part in formula for word in words(part)]
    return [str(formula)]


def one_sample_ahead(formula):
    """MoonLight 0.3.1 gives each of its prefix spatial operators the values of the next sample."""
    if not isinstance(formula, tuple):
        return formula
    inner = tuple(map(one_sample_ahead, formula))
    return ("F", 1, 1, inner) if formula[0] in ("somewhere", "everywhere", "escape") else inner


def moonlight(formula, distances):
    """Its time, and the robustness at each place."""
    options = ["-XX:ActiveProcessorCount=1", "-XX:+UseSerialGC", "-Xmx3g", "-cp", JAR]
    arguments = [distances, str(REPEAT_SECONDS), *words(formula)]
    command = [JAVA, *options, str(HERE / "Moonlight.java"), *arguments]
    seconds, *margins = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()
    return float(seconds), np.array(margins, dtype=float)


def monitor(formula, repeats=10):
    seconds, rows = first_query(SETUP, f"monitor(cells, {text(formula)})", repeats)
    return seconds, np.array([float(row["robustness"]) for row in rows])


def compare(name, field, formula, distances="GRID", must_agree=True):
    """MoonLight works out every time, so the formula is asked about nearly all of them."""
    write_data(field)
    formula = ("G", 0, field.last_time - 1, formula)
    seconds, _ = monitor(formula)
    peer_seconds, peer_margins = moonlight(formula, distances)

    if must_agree:
        _, margins = monitor(one_sample_ahead(formula), repeats=1)
        np.testing.assert_allclose(margins, peer_margins, atol=1e-9)
    times = f"{seconds * 1e3:8.1f} ms{peer_seconds * 1e3:10.0f} ms"
    print(f"{name:20}{times}{peer_seconds / seconds:8.0f}", flush=True)


def somewhere():
    compare("somewhere", Field(32, 2), ("somewhere", 0, 6, "low"))


def reach():
    compare("reach", Field(32, 20), ("reach", 0, 6, "high", "low"))


def roads():
    field = Field(16, 10, range(50, 151))
    compare("reach, any lengths", field, ("reach", 0, 600, "high", "low"), "GRAPH")


def escape():
    """With a lower bound, MoonLight's `escape` departs from the definition."""
    compare("escape from 0", Field(16, 5), ("escape", 0, 6, "high"), "GRAPH")
    compare("escape from 6", Field(16, 5), ("escape", 6, 100, "high"), "GRAPH", must_agree=False)


def surround():
    """MoonLight has only STREL's `surround`, which is written in its other operators."""
    compare("surround", Field(16, 5), STREL_SPOT, "GRAPH")


def study():
    """The whole pattern of spots, by stlc alone."""
    write_data(Field(32, 60))
    lasting = ("F", 19, 21, ("G", 0, 30, SSTL_SPOT))
    seconds, margins = monitor(("everywhere", 0, 45, ("somewhere", 0, 15, lasting)))

    assert all(margins > 0)
    print(f"{'study':20}{seconds * 1e3:8.1f} ms")


main(somewhere, reach, roads, escape, surround, study)
