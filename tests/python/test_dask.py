"""On a cluster of worker processes, every answer is that of one process."""

import os
import signal
import warnings
from collections import Counter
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


@pytest.mark.parametrize("fatal_round", [1, 2])
def test_a_worker_is_killed_part_way(fatal_round):
    class Killer(WorkerPlugin):
        """The first worker to start its third shard of a round dies, and its results with it."""

        def __init__(self, marker):
            self.marker, self.started = marker, Counter()

        def transition(self, key, start, finish, **details):
            if finish == "executing":
                name = key.rpartition("-")[0]
                self.started[name] += 1
                if (len(self.started), self.started[name]) == (fatal_round, 3):
                    try:
                        os.close(os.open(self.marker, os.O_CREAT | os.O_EXCL))
                    except FileExistsError:
                        return
                    os.kill(os.getpid(), signal.SIGKILL)

    shards, marker = write_shards(16), Path("killed").absolute()
    with cluster() as workers, Client(workers, set_as_default=False) as client:
        client.register_plugin(Killer(marker))
        before = set(client.run(os.getpid).values())
        assert_as_in_one_process(client, "peak", shards, id="run")
        assert marker.exists() and len(before - set(client.run(os.getpid).values())) == 1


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
