"""On a cluster of worker processes, every answer is that of one process."""

import os
import signal
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import stlc
import stlc.dask
from distributed import Client, LocalCluster, WorkerPlugin

SCRIPT = """
signal x, r: real
template peak(a, tau) = F[0, tau] x > a
template fixed(a in [-9, 9] by 0.01, tau in [0, 4] by 0.1) = F[0, tau] x >= a
template over(a) = F x > r + a
template scaled(a by 0.1) = G 3 * a > x - r
template band(a, b) = G (x < a and r < b + 0.1 * x) and F x - r > -a
template chain(a in [0, 1] by 0.5, b, c) = F x > a - b and G r < c
template nested(a, b) = G x < a and G r < a + b
template stays(tau, a) = F G[0, tau] deriv(x) > a
template odd(a) = F x > exp(a)
"""


def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    return LocalCluster(n_workers=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **local)


@pytest.fixture(scope="module")
def client():
    with cluster() as workers, Client(workers) as client:
        yield client


def write_shards(count=5, ending="parquet", steps=(0.1,), seed=0):
    """Shards differ in spread and in length, so that no one of them gives the grid."""
    random = np.random.default_rng(seed)
    for shard in range(count):
        traces = []
        for trace in range(12):
            length = random.integers(1, 10 + 3 * shard)
            x, r = random.normal(shard % 3 - 1, 1 + shard / 4, (2, length)).round(1)
            t = np.arange(length) * steps[shard % len(steps)]
            kind = "pq"[trace % 2]
            traces.append(
                pd.DataFrame({"run": f"{shard}-{trace}", "t": t, "x": x, "r": r, "k": kind})
            )
        getattr(pd.concat(traces), f"to_{ending}")(f"s{shard}.{ending}", index=False)
    return f"s*.{ending}"


def outcome(make, queries):
    """The cells and grids of some queries, and the warnings."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        session = make()
        frames = [session.run(query).to_pandas() for query in queries]
    messages = [each.message.message for each in warned if each.category is stlc.Warning]
    return [(frame.to_csv(), frame.attrs) for frame in frames], messages


def assert_as_in_one_process(client, template, shards, queries=("points",), **options):
    def alone():
        session = stlc.Session()
        written = "".join(f', {key}: "{value}"' for key, value in options.items())
        session.run(f'{SCRIPT}let traces = load("{shards}"{written})')
        session.run(f"let points = project(traces, {template})")
        return session

    def spread():
        return stlc.dask.project(SCRIPT, template, shards, client=client, **options)

    assert outcome(spread, queries) == outcome(alone, queries)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "template",
    [
        "peak",
        "fixed by weighted(a: 1, tau: 2)",
        "[over, scaled as s, band]",
        "chain",
        "nested",
        "stays",
    ],
)
def test_the_grid_and_the_points_are_those_of_one_process(client, template, seed):
    shards = write_shards(steps=[(0.1,), (0.1, 0.25)][seed % 2], seed=seed)
    assert_as_in_one_process(client, template, shards, id="run")


@pytest.mark.parametrize("template", ["over", "over(a by 0.1)", "scaled", "peak"])
@pytest.mark.parametrize(
    "cells",
    [("1.0,-0.9", "-1.2,0"), ("-1.5,1.3", "1.1,-0.3"), ("0.2,-1.5", "-0.3,0.6"), ("1,1", "1,1")],
)
def test_ends_that_rounding_decides_are_the_same(client, template, cells):
    for shard, row in enumerate(cells):
        Path(f"s{shard}.csv").write_text(f"t,x,r\n0,{row}\n")
    assert_as_in_one_process(client, template, "s*.csv")


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_clusters_get_the_same_formulas(client, ending):
    queries = ["traces", "let c = cluster(points, gmm(k: 3))\nc", "labels(c)", "members(c, 1)"]
    shards = write_shards(12, ending)
    assert_as_in_one_process(client, "peak", shards, queries, id="run", label="k")


@pytest.mark.filterwarnings("ignore::stlc.Warning")
def test_lengths_take_the_unit_of_the_shards(client):
    template = "stays(tau in [0, 0.002 s] by 100 us)"
    assert_as_in_one_process(client, template, write_shards(), id="run", time_unit="ms")


def test_without_the_files_there_are_points_but_no_formulas(client):
    write_shards(2)
    files = [Path("s1.parquet"), Path("s0.parquet")]
    session = stlc.dask.project(SCRIPT, "peak", files, id="run")
    for file in files:
        file.unlink()
    assert session.run("points").to_numpy()["trace"][[0, -1]].tolist() == ["1-0", "0-11"]
    assert len(session.run('save(points, "p.parquet")\ncluster(table("p.parquet"), kmeans(2))')) > 1
    with pytest.raises(stlc.Error, match="no such file"):
        session.run("cluster(points, kmeans(2))")


@pytest.mark.filterwarnings("ignore::stlc.Warning")
def test_shards_may_come_from_a_generator(client):
    shards = Path().glob(write_shards(2))
    assert len(stlc.dask.project(SCRIPT, "fixed", shards, id="run").run("points")) == 24


@pytest.mark.parametrize("template", ["peak", "fixed"])
def test_a_split_trace_is_an_error(client, template):
    Path("a.csv").write_text("run,t,x\n1,0,1\n2,0,1\n")
    Path("b.csv").write_text("run,t,x\n2,1,5\n3,0,1\n")
    with pytest.raises(stlc.Error, match="b.csv: trace `2` is also in a.csv"):
        stlc.dask.project(SCRIPT, template, "*.csv", client=client, id="run")


@pytest.mark.parametrize(
    ("template", "shards", "message"),
    [
        ("peak", "*.csv", "b.csv:3: .*`high`"),
        ("peek", "a.csv", "`peek` is not defined"),
        ("odd", "a.csv", "the range of `a` cannot be taken from the data"),
        ("peak", "*.tsv", "no file matches"),
        ("peak", ["a.csv", "c.csv"], "c.csv: no such file"),
        ("peak", ["a*.csv", "./a.csv"], "a.csv: this shard is named twice"),
        ("peak", ["a.csv", "inner/../a.csv"], "a.csv: this shard is named twice"),
        ("peak", [], "no shards"),
    ],
)
def test_an_error_on_a_worker_is_raised_whole(client, template, shards, message):
    Path("inner").mkdir()
    Path("a.csv").write_text("t,x\n0,1\n")
    Path("b.csv").write_text("t,x\n0,1\n1,high\n")
    with pytest.raises(stlc.Error, match=message):
        stlc.dask.project(SCRIPT, template, shards, client=client)


@contextmanager
def client_that_loses_a_worker(fatal_round=1):
    class Killer(WorkerPlugin):
        """The first worker to start its second task of a round dies, and its results with it."""

        def __init__(self, marker):
            self.marker, self.started = marker, Counter()

        def transition(self, key, start, finish, **details):
            if finish == "executing":
                name = key.rpartition("-")[0]
                self.started[name] += 1
                if (len(self.started), self.started[name]) == (fatal_round, 2):
                    try:
                        os.close(os.open(self.marker, os.O_CREAT | os.O_EXCL))
                    except FileExistsError:
                        return
                    os.kill(os.getpid(), signal.SIGKILL)

    marker = Path("killed").absolute()
    with cluster() as workers, Client(workers, set_as_default=False) as client:
        client.register_plugin(Killer(marker))
        before = set(client.run(os.getpid).values())
        yield client
        assert marker.exists() and len(before - set(client.run(os.getpid).values())) == 1


@pytest.mark.parametrize("fatal_round", [1, 2])
def test_a_worker_is_killed_part_way_through_a_projection(fatal_round):
    shards = write_shards(16)
    with client_that_loses_a_worker(fatal_round) as client:
        assert_as_in_one_process(client, "peak", shards, id="run")


def test_a_word_needs_its_case_in_only_one_shard(client):
    script = 'signal g: text\ntemplate drives(tau in [0, 2] by 1) = F[0, tau] g == "D"\n'
    Path("a.csv").write_text("t,g\n0,d\n1,d\n2,d\n")
    Path("b.csv").write_text("t,g\n0,N\n1,D\n2,D\n")

    def alone():
        session = stlc.Session()
        session.run(f'{script}let points = project(load("*.csv"), drives)')
        return session

    def spread():
        return stlc.dask.project(script, "drives", "*.csv", client=client)

    assert outcome(spread, ["points"])[0] == outcome(alone, ["points"])[0]

    Path("b.csv").write_text("t,g\n0,N\n1,N\n2,N\n")
    with pytest.raises(stlc.Error, match="holds `d`, but never `D`"):
        spread()


def assert_same_result(spread, script, query, queries=("result",)):
    def alone():
        session = stlc.Session()
        session.run(script)
        session.run(f"let result = {query}")
        return session

    assert outcome(spread, queries) == outcome(alone, queries)


REQUIREMENTS = """
signal x, r: real
requirement low = G x < 2
requirement rises = F[0, 9] x > 1
requirement follows = G (x > 1.5 -> F[0, 0.3] r > 0)
"""


def write_logs(count=300):
    """Enough for several waves, with a file that is damaged and one that lacks a column."""
    random = np.random.default_rng(1)
    for log in range(count):
        rows = [
            f"{log}-{row // 6},{row % 6 / 10},{x:.1f},{r:.1f}"
            for row, (x, r) in enumerate(random.normal(size=(12, 2)))
        ]
        Path(f"log{log}.csv").write_text("\n".join(["run,t,x,r", *rows]))
    Path("log70.csv").write_text("run,t,x,r\n1,soon,1,1\n")
    Path("log200.csv").write_text("run,t,x\n5-0,0,1\n5-0,1,3\n")


def assert_tested_as_in_one_process(client):
    write_logs()
    assert_same_result(
        lambda: stlc.dask.test(REQUIREMENTS, "log*.csv", client=client, id="run", max_gap=9),
        REQUIREMENTS,
        'test(load("log*.csv", id: "run", max_gap: 9))',
    )


def test_a_campaign_has_the_rows_of_one_process(client):
    assert_tested_as_in_one_process(client)
    rows = stlc.dask.test(REQUIREMENTS, "log*.csv", id="run").run("result").to_pandas()
    assert set(rows["outcome"]) == {"pass", "fail", "vacuous", "inconclusive", "error"}


def test_a_campaign_reads_a_partitioned_table(client):
    frame = pd.DataFrame({"run": [7, 7, 8, 8], "t": [0, 1, 0, 1], "x": [0, 3, 0, 1], "r": 1.0})
    frame.to_parquet("logs", partition_cols=["run"])
    assert_same_result(
        lambda: stlc.dask.test(REQUIREMENTS, "logs"), REQUIREMENTS, 'test(load("logs"))'
    )


def test_a_campaign_needs_a_requirement(client):
    with pytest.raises(stlc.Error, match="the script has no requirement"):
        stlc.dask.test(SCRIPT, write_shards(1))


def assert_predicted_as_in_one_process(client):
    shards = write_shards(8)
    load = f'load("{shards}", id: "run", label: "k")'
    with warnings.catch_warnings(action="ignore"):
        stlc.Session().run(f'{SCRIPT}save(learn({load}, [x, r]), "kinds.clusters")')

    assert_same_result(
        lambda: stlc.dask.predict("kinds.clusters", shards, client=client, id="run", label="k"),
        "",
        f'predict(open("kinds.clusters"), {load})',
    )


def test_predictions_are_those_of_one_process(client):
    assert_predicted_as_in_one_process(client)


def test_clusters_that_cannot_be_read_are_an_error(client):
    Path("kinds.clusters").write_text("{}")
    with pytest.raises(stlc.Error, match="cannot read the saved clusters"):
        stlc.dask.predict("kinds.clusters", write_shards(1), id="run")


MODELS = """
model sir(k = 0.0012) {
    species S = 95, I = 5, R = 0
    S + I -> 2 I @ k * S * I
    I -> R @ 0.05 * I
}
model faulty() {
    species X = 0
    0 -> X @ 1 / (5 - X)
}
let ends = I > 0 U[50, 120] I == 0
"""


def assert_simulated_as_in_one_process(client, query, queries=("result",)):
    assert_same_result(
        lambda: stlc.dask.simulate(MODELS, query, client=client), MODELS, query, queries
    )


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("probability(sir(k: 0.0012), ends, runs: 3001, seed: 4)", "histogram(result)"),
        ("probability(sir(k: 0.0012), F I > 20, duration: 9, runs: 5)", "result"),
        ("probability(sir(k: 0.0012), ends, tolerance: 0.03)", "result"),
        ("wald_test(sir(k: 0.0012), ends, 0.3, margin: 0.05)", "result"),
        ("expected(sir(k: 0.0012), [I, R], at: 30, runs: 700)", "result"),
        ("smooth(sir(k in [0.001, 0.003]), ends, budget: 600)", "predict(result, points: 9)"),
        (
            "smooth(sir(k in [0.001, 0.003]), expected(I, at: 30), budget: 600)",
            "predict(result, points: 9)",
        ),
        ("simulate(sir(k: 0.0012), 40, runs: 300)", "monitor(result, F[3, 30] I > 9 + R)"),
    ],
)
def test_a_query_on_a_model_gives_the_digits_of_one_process(client, query, shown):
    assert_simulated_as_in_one_process(client, query, ["result", shown])


def test_the_error_of_a_run_is_that_of_one_process(client):
    query = "probability(faulty, F[0, 7] X > 9, runs: 500)"
    session = stlc.Session()
    session.run(MODELS)
    with pytest.raises(stlc.Error) as alone:
        session.run(query)
    with pytest.raises(stlc.Error) as spread:
        stlc.dask.simulate(MODELS, query)
    assert str(spread.value) == str(alone.value)


def test_a_query_with_no_runs_to_share_says_so(client):
    with pytest.warns(stlc.Warning, match="ran on the client alone"):
        assert stlc.dask.simulate(MODELS, "1 + 2").run("result") == 3


def assert_estimated_as_in_one_process(client):
    assert_simulated_as_in_one_process(client, "probability(sir(k: 0.0012), ends, runs: 9000)")


@pytest.mark.parametrize(
    "assert_same",
    [
        assert_tested_as_in_one_process,
        assert_predicted_as_in_one_process,
        assert_estimated_as_in_one_process,
    ],
)
def test_a_worker_is_killed_part_way(assert_same):
    with client_that_loses_a_worker() as client:
        assert_same(client)
