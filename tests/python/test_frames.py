"""Data in memory means what a file of it would, and is refused in the same words."""

import datetime as dt
import gc
import subprocess
import sys
import weakref
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import stlc

QUERIES = [
    "runs",
    "monitor(runs, F[0.1, 0.1] F[0.2, 0.2] x > 1)",
    "monitor(runs, G (on -> F[0, 1] x > 2))",
    'monitor(runs, F gear == "D")',
    "summary(runs)",
]
BASE = {
    "run": ["a"] * 4 + ["b"] * 2,
    "t": [0, 0.1, 0.2, 0.1 + 0.2, 5, 6],
    "x": [0.5, 1, 0, 3, 2, 0.1],
    "on": [True, False, True, False, False, True],
    "gear": ["N", "N", "D", "D", "N", "N"],
}
START = dt.datetime(2024, 1, 31, 12)
STAMPS = [START + dt.timedelta(milliseconds=100 * step) for step in (0, 1, 2, 3, 7, 9)]
CASES = {
    "plain": {},
    "out of order": {"t": [0.3, 0, 0.2, 0.1, 6, 5]},
    "interleaved": {"run": list("ababab")},
    "one instant twice": {"t": [0, 0.1, 0.1, 0.3, 5, 6]},
    "number ids": {"run": [2**60 + 1] * 4 + [2**60] * 2},
    "unsigned ids": {"run": pa.array([2**64 - 1] * 4 + [0] * 2, pa.uint64())},
    "coded words": {"gear": pa.array(["N", None, "D", "D", " N", "N"]).dictionary_encode()},
    "singles": {key: pa.array(BASE[key], pa.float32()) for key in "tx"},
    "small integers": {"x": pa.array([1, None, 0, 3, 2, -1], pa.int8()), "on": [0, 1, 1, 0, 1, 0]},
    "gaps": {"x": [None, 1, np.nan, 3, 2, None], "on": [True, None, True, None, False, True]},
    "nanoseconds": {"t": [1700000000123456789 + step for step in range(6)]},
    "timestamps": {"t": STAMPS},
    "zoned timestamps": {"t": pa.array(STAMPS, pa.timestamp("ns", "Asia/Tokyo"))},
    "dates": {"t": [dt.date(2024, 1, day) for day in range(1, 7)]},
    "times of day": {"t": [stamp.time() for stamp in STAMPS]},
    "times as text": {"t": [stamp.isoformat() for stamp in STAMPS]},
    "decimals": {"t": [Decimal(step) / 10 for step in range(6)], "x": [Decimal("1.1")] * 6},
    "a signal of nulls": {"x": pa.array([None] * 6, pa.float64())},
    "no id": {"run": ["a", "a", None, "a", "b", "b"]},
    "no time": {"t": [0, 1, None, 3, 4, 5]},
    "no timestamp": {"t": [*STAMPS[:5], None]},
    "time steps back": {"t": [0, 1, 0, 1, 5, 6]},
    "a word for a number": {"x": ["1", "2", "high", "3", "4", "5"]},
    "a number for a truth": {"on": [0.0, 1, 2, 0, 0, 0]},
    "a truth for a number": {"x": BASE["on"]},
    "the wrong case": {"gear": list("ddnnnn")},
}


def chunked(table):
    return pa.concat_tables([table.slice(0, 3), table.slice(3)])


def strided(table):
    columns = zip(table.column_names, table.columns, strict=True)
    return {name: np.repeat(cells.to_pandas().to_numpy(), 2)[::2] for name, cells in columns}


MASKED = {
    pa.int8(): pd.Int8Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.float64(): pd.Float64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
    pa.string(): pd.StringDtype(),
}
FORMS = {
    "arrow": lambda table: table,
    "arrow in chunks": chunked,
    "arrow batch": lambda table: table.to_batches()[0],
    "polars": pl.from_arrow,
    "polars in chunks": lambda table: pl.from_arrow(chunked(table), rechunk=False),
    "pandas": lambda table: table.to_pandas(),
    "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas with masks": lambda table: table.to_pandas(types_mapper=MASKED.get),
    "numpy with strides": strided,
}


def answers(session, define, queries=QUERIES):
    """Every cell of every answer, or else the error."""

    def attempt(work):
        try:
            table = work()
            return table and str(table.to_numpy().tolist())
        except stlc.Error as error:
            return (error.message, error.hint)

    return attempt(define) or [attempt(lambda q=query: session.run(q)) for query in queries]


@pytest.mark.filterwarnings("ignore::stlc.Warning")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", CASES)
def test_a_frame_is_read_as_its_parquet_file_is(session, case, form):
    table = pa.table(BASE | CASES[case])
    pq.write_table(table, "runs")
    expected = answers(session, lambda: session.run('let runs = load("runs", id: "run")'))
    frame = FORMS[form](table)
    assert answers(session, lambda: session.traces("runs", frame, id="run")) == expected


def test_decimal_time_is_exact(session):
    session.traces("runs", BASE, id="run")
    assert session.run(QUERIES[1]).to_numpy().tolist()[0] == ("a", True, 2.0, False)


def test_the_options_are_those_of_load(session):
    frame = pd.DataFrame(BASE).assign(day=1, kind=list("pppqqq"), v=[1, -999, 2, 3, 4, 5.0])
    frame.assign(kind=list("ppppqq")).to_csv("runs.csv", index=False)
    written = 'id: ["run", "day"], time: 2, time_scale: 1e-5, label: "kind", missing: -999'
    session.run(f'let file = load("runs.csv", {written}, columns: ["v" as x])')
    options = {"id": ["run", "day"], "time": 2, "time_scale": 1e-5, "label": "kind"}
    options |= {"missing": -999, "columns": {"x": "v"}}
    with pytest.raises(stlc.Error, match="runs, row 4: the label `q` differs"):
        session.traces("runs", frame, **options)
    session.traces("runs", frame.assign(kind=list("ppppqq")), **options)
    for query in ("{}", "monitor({}, G x > 0)"):
        assert repr(session.run(query.format("runs"))) == repr(session.run(query.format("file")))


def test_a_frame_has_the_unit_of_its_times(session):
    x = [1.0, 4.0, 9.0]
    times = [0, 150, 250]
    session.traces("stated", pd.DataFrame({"t": times, "x": x}), time_unit="ms")
    session.traces("named", pd.DataFrame({"time_ms": times, "x": x}))
    session.traces("typed", pd.DataFrame({"t": pd.to_timedelta(times, unit="ms"), "x": x}))
    for name in ("stated", "named", "typed"):
        result = session.run(f"monitor({name}, F[0, 0.2 s] x > 0)")
        assert result.to_pandas()["robustness"].tolist() == [4.0]


@pytest.mark.parametrize("make", [pd.DataFrame, dict])
def test_a_number_that_is_another_columns_label_is_refused(session, make):
    frame = make({0: [5.0, 6.0], 1: [0, 10]})
    for options in ({"time": 1}, {"time": "1", "columns": {"x": 0}}):
        with pytest.raises(stlc.Error, match="could be a column's place"):
            session.traces("runs", frame, **options)
    session.traces("runs", frame, time="1", columns={"x": "0"})
    assert session.run('value(monitor(runs, F[10, 10] x > 0), "robustness")') == 6


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": [1, 2]}, index=pd.to_datetime(["2024-01-01 00:00", "2024-01-01 00:01"])),
        pd.Series([1, 2], name="x", index=pd.Index([0, 60], name="t")),
        pd.DataFrame({"x": pd.Categorical([1, 2]), "t": pd.to_timedelta([0, 1], unit="m")}),
        pl.DataFrame(
            {"x": [1, 2], "t": [dt.timedelta(), dt.timedelta(minutes=1)], "z": [[1], [2]]}
        ),
        {
            "x": [1, 2],
            "t": [dt.timedelta(seconds=-30), dt.timedelta(seconds=30)],
            "z": ["\ud800"] * 2,
        },
        pa.table({"x": pa.array(["1", "2"], pa.string_view()).dictionary_encode(), "t": [0, 60]}),
        {"x": pa.RunEndEncodedArray.from_arrays([2], [2.0]), "t": [0, 60]},
        {"x": np.array([1, 2], ">f8"), "t": np.array([0, 1], "M8[m]")},
        {"x": np.ma.array([1, 2, 9], mask=[0, 0, 1]), "t": [0, 30, 60]},
        {"x": pd.Categorical([1, 2]), "t": pd.to_timedelta([0, 60], unit="s").array},
        {
            "x": pd.array([1, 2], "int64[pyarrow]"),
            "t": pd.to_datetime([0, 60], unit="s", utc=True).array,
        },
        np.array([(0, 1), (60, 2)], [("t", "u1"), ("x", "f8")]),
    ],
)
def test_other_ways_to_hold_a_minute(session, frame):
    session.traces("runs", frame)
    assert session.run("monitor(runs, F[60, 60] x > 0)").to_numpy().tolist() == [
        ("runs", True, 2, False)
    ]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_structs_are_flattened_and_lists_refused(session, make):
    session.traces("runs", make({"t": [0], "car": [{"v": 4.0}], "x": [[1.0]]}))
    assert (
        session.run('signal v: real from "car.v"\nvalue(monitor(runs, v > 1), "robustness")') == 3
    )
    with pytest.raises(stlc.Error, match="runs: column `x` holds lists"):
        session.run("monitor(runs, x > 1)")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("padded", [False, True])
def test_a_2d_array_is_read_as_a_file_with_a_trace_in_each_row(session, order, padded):
    array = np.random.default_rng(0).normal(size=(5, 7)).copy(order)
    array[3, 3] = np.nan
    if padded:
        array[0, :2] = array[2, 4:] = np.nan
        array[4, 5:] = -99
    np.savetxt("runs.csv", array, delimiter=",")
    queries = ["runs", "monitor(runs, F[0.2, 0.4] y > 0)"]
    load = 'let runs = load("runs.csv", layout: "rows", header: 0, dt: 0.1, missing: -99)'
    expected = answers(session, lambda: session.run(load), queries)
    by_row = partial(session.traces, "runs", array, dt=0.1, missing=-99)
    by_column = partial(session.traces, "runs", array.T, dt=0.1, missing=-99, layout="columns")
    assert answers(session, by_row, queries) == answers(session, by_column, queries) == expected


def test_a_dict_of_2d_arrays_has_ids_labels_and_times(session):
    data = {"x": [[1, 2, 3], [4, 5, 6]], "on": [[0, 1, 0], [0, 0, 2]], "t": [0, 0.5, 2]}
    data |= {"run": ["a", "b"], "kind": ["p", "q"]}
    session.traces("runs", data, id="run", label="kind")
    assert session.run("runs").to_numpy().tolist() == [("a", 2, "p"), ("b", 2, "q")]
    assert session.run("monitor(runs, F[0, 1] x > 0)").to_numpy()["robustness"].tolist() == [2, 5]
    with pytest.raises(stlc.Error, match="runs, row 2, sample 3"):
        session.run("monitor(runs, on)")
    with pytest.raises(stlc.Error, match="two traces are named `a`"):
        session.traces("runs", data | {"run": ["a", "a"]}, id="run")
    with pytest.raises(stlc.Error, match="`t` has the shape"):
        session.traces("runs", data | {"t": [0, 1]})
    with pytest.raises(stlc.Error, match="row 2: this row has no samples"):
        session.traces("runs", np.array([[1.0], [np.nan]]))


def test_a_list_of_rows_keeps_their_masks(session):
    session.traces("runs", {"x": [[1, 3, 2], np.ma.array([1, 9, 2], mask=[0, 1, 0])]})
    assert session.run("monitor(runs, F x > 0)").to_numpy()["robustness"].tolist() == [3, 2]


def test_a_list_has_a_trace_for_each_frame(session):
    session.traces("runs", [{"t": [0, 1], "x": [1, 2]}, pl.DataFrame({"x": [3], "t": [7]})])
    assert session.run("monitor(runs, F x > 0)").to_numpy().tolist() == [
        ("1", 1, 2, False),
        ("2", 1, 3, False),
    ]


@pytest.mark.parametrize(
    ("data", "is_shared"),
    [
        ("{'x': x}", True),
        ("x.reshape(2000, -1)", True),
        ("pandas.DataFrame({'x': x}, copy=False)", True),
        ("polars.DataFrame({'x': x})", True),
        ("pyarrow.table({'x': x})", True),
        ("{'x': x[::-1]}", False),
    ],
)
def test_contiguous_doubles_are_not_copied(data, is_shared):
    """By the growth of a fresh process, less the clock, which for one long trace is as large as x."""
    program = f"""
import numpy, pandas, polars, pyarrow, psutil, stlc
session, process = stlc.Session(), psutil.Process()
session.run("signal x: real")
x = numpy.ones(10_000_000)
data = {data}
session.traces("runs", data, dt=1)
assert session.run("count(where(runs, G true))") > 0
clock = 0 if isinstance(data, numpy.ndarray) else x.nbytes
before = process.memory_info().rss
session.traces("again", data, dt=1)
assert session.run("count(where(again, x > 0))") > 0
print((process.memory_info().rss - before - clock) / x.nbytes)
"""
    copies = float(subprocess.check_output([sys.executable, "-c", program]))
    assert copies < 0.25 if is_shared else copies > 0.75


def test_an_array_lives_as_long_as_its_traces(session):
    array = np.array([[1.0, 5.0]])
    alive = weakref.ref(array)
    session.traces("runs", array)
    del array
    gc.collect()
    assert session.run('value(monitor(runs, F x > 0), "robustness")') == 5 and alive() is not None
    session.run("let runs = 0")
    assert alive() is None


def test_a_change_to_a_shared_array_is_an_error(session):
    array = np.arange(12.0).reshape(4, 3)
    session.traces("runs", array)
    session.run("template p(a) = F x > a\nlet points = project(runs, p)")
    array[1, 1] = np.nan
    for query in ("monitor(runs, F x > 0)", "cluster(points, kmeans(2))"):
        with pytest.raises(stlc.Error, match="has changed since it was loaded"):
            session.run(query)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_change_to_a_frame_is_not_seen(session, make):
    frame = make({"t": [0, 1], "x": [1.0, 5.0]})
    session.traces("runs", frame)
    (frame.iloc if make is pd.DataFrame else frame)[1, 1] = 9.0
    assert session.run('value(monitor(runs, F x > 0), "robustness")') == 5


@pytest.mark.parametrize("samples", [[1.0, 2.0], [[1, 2], [3, 4]]])
def test_a_list_of_samples_is_pointed_to_numpy(session, samples):
    with pytest.raises(TypeError, match="numpy.array"):
        session.traces("runs", samples)
    session.traces("runs", np.array(samples))
    assert session.run("count(runs)") == len(np.atleast_2d(samples))


def test_series_in_a_dict_must_share_their_index(session):
    t, x = pd.Series([0, 1]), pd.Series([5.0, 7.0])
    session.traces("runs", {"t": t, "x": x})
    assert session.run("monitor(runs, x > 0)").to_numpy()["robustness"].tolist() == [5]
    with pytest.raises(stlc.Error, match="`t` and `x` have different indexes"):
        session.traces("runs", {"t": t, "x": x[::-1]})


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_a_mark_for_no_value_is_rounded_as_its_column_is(session: stlc.Session, dtype: str) -> None:
    x = np.array([1, -999.9, 2, -999.9], dtype)
    for data, duration in [({"x": x}, 3), ({"x": x[np.newaxis]}, 2)]:
        session.traces("runs", data, dt=1, missing=[-999.9])
        assert session.run("monitor(runs, G x > 0)").to_numpy()["robustness"].tolist() == [1]
        assert session.run("runs").to_numpy()["duration"].tolist() == [duration]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([0.0, 2.0, 3.0]),
        pd.Index([0, 2, 3], name="step"),
        pd.to_timedelta([0, 2, 3], unit="s"),
    ],
)
def test_the_index_of_a_wide_frame_is_its_time(session: stlc.Session, index: pd.Index) -> None:
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [6, 5, 4]}, index=index)
    for options, duration in [({}, 3), ({"dt": 1}, 2)]:
        session.traces("runs", frame, layout="columns", **options)
        assert session.run("runs").to_numpy()["duration"].tolist() == [duration] * 2
