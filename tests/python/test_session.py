"""Values, diagnostics and display."""

import pickle
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import stlc

RUNS = {"run": ["a", "a", "<b>&", "<b>&"], "t": [0, 1, 0, 1], "x": [1.0, 3.0, 0.0, -2.0]}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2", 3.0),
        ("1 < 2", True),
        ('"word"', "word"),
        ("G x > 1", "G x > 1"),
        ("1\n2\nlet a = 3", 2.0),
        ("let a = 3", None),
        ("assert(1 < 2)", None),
        ("", None),
    ],
)
def test_run_gives_the_last_querys_value(session, text, value):
    got = session.run(text)
    assert got == value and type(got) is type(value)


def test_a_table_of_one_cell_is_still_a_table(session):
    Path("one.csv").write_text("value\n7\n")
    assert session.run('table("one.csv")').to_numpy().tolist() == [(7.0,)]


@pytest.mark.parametrize("engine", ["native", "interp"])
def test_traces_may_come_before_their_signals(engine):
    session = stlc.Session(engine=engine, threads=1)
    session.traces("runs", pd.DataFrame(RUNS), id="run", time="t")
    table = session.run("signal x: real\nmonitor(runs, F x > 2)")
    expected = {"trace": ["a", "<b>&"], "holds": [True, False], "robustness": [1.0, -2.0]}
    expected["pending"] = [False, False]
    pd.testing.assert_frame_equal(table.to_pandas(), pd.DataFrame(expected))
    assert table.to_numpy()["holds"].dtype == bool and len(table) == 2
    assert repr(pickle.loads(pickle.dumps(table))) == repr(table)


def test_frames_give_the_clusters_that_the_command_gives(repository):
    path = repository / "examples/data/lanes.csv"
    script = "signal x, x_ref: real\ntemplate over(a, tau) = F[0, tau] x - x_ref > a\n"
    query = "cluster(project(runs, over), gmm(k: 3))"
    Path("s.stlc").write_text(f'{script}let runs = load("{path}", id: "run")\n{query}')
    printed = subprocess.check_output([sys.executable, "-m", "stlc", "run", "s.stlc"], text=True)
    session = stlc.Session()
    session.traces("runs", pd.read_csv(path), id="run")
    clusters = session.run(script + query)
    assert repr(clusters) in printed and len(clusters) == 3
    claims = session.run("classify(_, runs)").to_pandas()
    assert isinstance(claims["clusters"][0], list)


def test_counts_are_integers_in_frames_and_in_parquet(session):
    Path("points.csv").write_text("a\n0\n0.5\n9\n")
    session.run('let c = cluster(table("points.csv"), kmeans(2))\nsave(labels(c), "l.parquet")')
    assert session.run("c").to_numpy()["size"].dtype == np.int64
    for labels in (session.run("labels(c)").to_pandas(), pd.read_parquet("l.parquet")):
        assert np.array(["near", "far"])[labels["cluster"]].tolist() == ["near", "near", "far"]


def test_a_projection_carries_its_grid(session):
    session.traces("runs", RUNS, id="run")
    points = session.run("template p(a in [1, 5] by 0.5) = F x > a\nproject(runs, p)").to_pandas()
    assert points.attrs["grids"] == {"a": {"low": 1, "high": 5, "step": 0.5, "polarity": "-"}}
    np.testing.assert_array_equal(points["a"], [2.5, np.nan])


def test_jupyter_is_given_html_and_svg_with_text_escaped(session):
    session.traces("runs", RUNS, id="run")
    html = ElementTree.fromstring(session.run("monitor(runs, x > 0)")._repr_html_())
    assert "<b>&" in [cell.text for cell in html.iter("td")]
    svg = ElementTree.fromstring(session.run("plot(runs)")._repr_svg_())
    assert "trace <b>&" in [text.text for text in svg.iter()]


def test_an_error_carries_its_diagnostic_through_a_pickle(session):
    with pytest.raises(stlc.Error) as raised:
        session.run("let kept = 1\nG gaer > 1")
    error = pickle.loads(pickle.dumps(raised.value))
    assert type(error) is stlc.Error and "G gaer > 1" in str(error)
    assert (error.message, error.hint, error.place) == (
        "`gaer` is not defined",
        "did you mean `gear`?",
        "<input 2>:2:3",
    )
    with pytest.raises(stlc.Error, match="`kept` is not defined"):
        session.run("kept")


def test_a_failed_assert_is_an_assertion_error(session):
    with pytest.raises(AssertionError, match="assertion failed") as raised:
        session.run("assert(2 < 1)")
    assert isinstance(raised.value, stlc.Failure)


def test_a_warning_points_at_the_caller(session):
    with pytest.warns(stlc.Warning, match="does not use") as warned:
        session.run("template p(a) = x > 1")
    assert (warned[0].filename, warned[0].message.place) == (__file__, "<input 2>:1:12")


def test_a_template_named_load_does_not_get_in_the_way(session):
    session.run("template load(a) = F x > a")
    session.traces("my runs", RUNS, id="run")
    assert session.run("count(where(`my runs`, load(2)))") == 1


def test_the_deepest_formula_runs_on_any_thread(session):
    session.traces("runs", RUNS, id="run")
    assert len(session.run("monitor(runs, " + "not " * 490 + "x > 0)")) == 2


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda s: stlc.Session(threads=0), ValueError, "threads"),
        (lambda s: stlc.Session(engine="fast"), ValueError, "engine"),
        (lambda s: s.traces("a`b", RUNS), ValueError, "backtick"),
        (lambda s: s.traces("runs", "runs.csv"), TypeError, "load"),
        (lambda s: s.traces("runs", 7), TypeError, "not from int"),
        (lambda s: s.traces("runs", RUNS, ident="run"), TypeError, "no option `ident`"),
        (lambda s: s.traces("runs", RUNS, id={1}), TypeError, "`id`"),
        (lambda s: s.traces("runs", RUNS, dt=-1), stlc.Error, "above 0"),
        (lambda s: s.traces("runs", np.ones((2, 2)), time=1), stlc.Error, "no column for `time`"),
        (lambda s: s.traces("runs", {"x": [[1], [1, 2]]}), stlc.Error, "`x` differ in length"),
        (lambda s: s.traces("runs", {}), stlc.Error, "no rows"),
        (lambda s: s.traces("runs", []), stlc.Error, "no frames"),
        (lambda s: s.traces("runs", {"t": [0], "x": [1, 2]}), stlc.Error, "`x` has 2 rows"),
        (lambda s: s.traces("runs", np.zeros((2, 2, 2))), stlc.Error, "3 dimensions"),
        (lambda s: s.traces("runs", np.zeros((2, 0))), stlc.Error, "no rows"),
    ],
)
def test_a_wrong_call_says_why(session, call, kind, message):
    with pytest.raises(kind, match=message):
        call(session)


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ({"dt": 0}, "dt: 0"),
        ({"dt": "1"}, 'dt: "1"'),
        ({"dt": [1]}, "dt: [1]"),
        ({"time_scale": float("inf")}, "time_scale: inf"),
        ({"max_gap": -2.5}, "max_gap: -2.5"),
        ({"id": []}, "id: []"),
        ({"id": ["run", 1.5]}, 'id: ["run", 1.5]'),
        ({"label": 0}, "label: 0"),
        ({"layout": "wide"}, 'layout: "wide"'),
        ({"repeats": 1}, "repeats: 1"),
        ({"time_format": 1}, "time_format: 1"),
        ({"missing": float("inf")}, "missing: 1 / 0"),
        ({"columns": {}}, "columns: []"),
        ({"columns": {"x": -1}}, "columns: [-1 as x]"),
    ],
)
def test_a_wrong_option_gets_the_message_of_a_script(session, options, written):
    with pytest.raises(stlc.Error) as in_script:
        session.run(f'load("runs.csv", {written})')
    with pytest.raises(stlc.Error) as in_python:
        session.traces("runs", RUNS, **options)
    assert in_python.value.message == in_script.value.message
    assert in_python.value.place is None


@pytest.mark.parametrize("dt", [0.1, np.float32(0.1), Fraction(1, 10)])
def test_a_number_of_any_type_means_its_decimal(session, dt):
    session.traces("runs", np.zeros(4), dt=dt)
    assert session.run("runs").to_numpy()["duration"].tolist() == [0.3]


def test_the_command_keeps_its_exit_statuses():
    Path("s.stlc").write_text("assert(2 < 1)")
    command = Path(sys.executable).with_name("stlc")
    statuses = [subprocess.call([command, "run", s]) for s in ("s.stlc", "none.stlc")]
    assert statuses == [1, 2]


def test_optional_packages_are_not_imported():
    program = "import sys, stlc; print({'pandas', 'polars', 'pyarrow', 'sklearn', 'dask'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_requirements_are_tested_on_frames_and_past_a_bad_file(session, tmp_path):
    session.traces("runs", {"t": [100.0, 101.0, 103.0], "x": [1.0, 7.0, 2.0]})
    session.run("requirement low = G x < 5")
    assert session.run("test(runs)").to_numpy()["outcome"].tolist() == ["fail"]

    (violation,) = session.run("violations(runs, low)").to_numpy()
    assert (violation["start"], violation["end"], violation["file_time"]) == (1, 3, 101)

    (tmp_path / "a.csv").write_text("")
    (tmp_path / "b.csv").write_text("t,x\n0,1\n")
    with pytest.warns(stlc.Warning, match="a.csv"):
        session.run('let logs = load("*.csv")')
    assert session.run("test(logs)").to_numpy()["outcome"].tolist() == ["error", "pass"]
    with pytest.raises(stlc.Error, match="a.csv"):
        session.run("monitor(logs, low)")


@pytest.mark.parametrize(
    "edges", [[("a", "<b>&", 2)], pd.DataFrame({"from": ["a"], "to": ["<b>&"], "length": [2]})]
)
def test_a_graph_comes_from_edges_in_memory(edges):
    session = stlc.Session()
    session.traces("runs", RUNS, id="run")
    session.graph("roads", edges, directed=True)

    rows = session.run("signal x: real\nmonitor(runs |> on(roads), somewhere[2, 2] x > -1)")
    assert list(rows.to_pandas()["robustness"]) == [1, -np.inf]
    with pytest.raises(stlc.Error, match="has the length -1"):
        session.graph("bad", [("a", "b", -1)])
