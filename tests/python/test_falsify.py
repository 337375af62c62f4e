import math
import pickle
import threading
import time

import numpy as np
import pandas as pd
import pytest
import stlc

SCRIPT = "signal x, y: real"
T = np.linspace(0, 5, 51)
SQUARE = {"a": (0, 1), "b": (0, 1)}


def bump(a, b):
    """Above 0.99 only within 0.01 of (0.3, 0.8), which is a 3,000th of the square."""
    return {"t": T, "x": (1 - math.hypot(a - 0.3, b - 0.8)) * T / 5}


@pytest.mark.parametrize("seed", range(3))
def test_a_small_region_is_found_in_few_simulations(seed):
    calls = []

    def simulate(**point):
        calls.append(point)
        return pd.DataFrame(bump(**point))

    result = stlc.falsify(simulate, SCRIPT, "G x < 0.99", SQUARE, budget=100, seed=seed)
    assert result.found
    assert result.point == calls[-1]
    assert result.simulations == len(calls)
    assert [trial.point for trial in result.history] == calls
    assert result.robustness == 0.99 - bump(**result.point)["x"].max() < 0


def test_a_formula_that_holds_spends_the_budget_and_gives_the_nearest_point():
    result = stlc.falsify(bump, SCRIPT, "G x < 1.5", SQUARE, budget=40)
    assert (result.found, result.simulations) == (False, 40)
    assert result.robustness == min(trial.robustness for trial in result.history)
    assert result.robustness == 1.5 - bump(**result.point)["x"].max()
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_seed_repeats_its_points():
    first, again, other = (
        stlc.falsify(bump, SCRIPT, "G x < 2", SQUARE, budget=20, seed=seed) for seed in (1, 1, 2)
    )
    assert first.history == again.history != other.history


def test_with_no_formula_every_requirement_counts():
    script = f"{SCRIPT}\nrequirement low = G x < 9\nrequirement lower = G x < 0.99"
    result = stlc.falsify(bump, script, None, SQUARE, budget=100)
    assert (result.found, result.requirement) == (True, "lower")
    assert not stlc.falsify(bump, script, "low", SQUARE, budget=20).found


DIVERGED = {"t": T, "x": np.where(T < T[-1], 0, np.nan)}


@pytest.mark.parametrize(
    "fault", [RuntimeError("diverged"), SystemExit(3), GeneratorExit(), None, {"t": T}, DIVERGED]
)
def test_a_failure_does_not_end_the_search(fault):
    def simulate(a, b):
        if a < 0.6:
            return bump(a, b)
        if isinstance(fault, BaseException):
            raise fault
        return fault

    with pytest.warns(stlc.Warning, match="simulations? failed"):
        result = stlc.falsify(simulate, SCRIPT, "G x < 0.99", SQUARE, budget=150)
    assert result.found
    for trial in result.history:
        assert (trial.outcome == "error") == (trial.point["a"] >= 0.6) == bool(trial.error)


def spin(released):
    while True:
        try:
            released.is_set()
        except Exception:  # noqa: BLE001, S110
            pass


@pytest.mark.parametrize("hang", [spin, threading.Event.wait])
def test_a_hang_does_not_end_the_search(hang):
    released = threading.Event()
    threads = []

    def simulate(a, b):
        threads.append(threading.current_thread())
        if len(threads) == 3:
            hang(released)
        return bump(a, b)

    with pytest.warns(stlc.Warning, match="stopped after 1 s"):
        result = stlc.falsify(simulate, SCRIPT, "G x < 0.99", SQUARE, budget=150, timeout=1)
    assert result.found
    assert result.history[2].outcome == "error"

    released.set()
    threads[2].join(30)
    assert not threads[2].is_alive()


def test_with_no_time_limit_the_simulator_runs_on_the_callers_thread():
    def simulate(a, b):
        assert threading.current_thread() is threading.main_thread()
        time.sleep(0.001)
        return bump(a, b)

    assert stlc.falsify(simulate, SCRIPT, "G x < 0.5", SQUARE, timeout=math.inf).found


def test_an_interrupt_ends_the_search():
    def simulate(a, b):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stlc.falsify(simulate, SCRIPT, "G x < 1", SQUARE)


def test_a_simulator_that_never_works_is_an_error_with_its_cause():
    with pytest.warns(stlc.Warning), pytest.raises(stlc.Error, match="20 of 20") as caught:
        stlc.falsify(lambda a, b: 1 / 0, SCRIPT, "G x < 1", SQUARE)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_trace_that_ends_too_soon_is_no_counterexample():
    with pytest.raises(stlc.Error, match="inconclusive"):
        stlc.falsify(bump, SCRIPT, "F[0, 50] x > 2", SQUARE, budget=5)
    with pytest.warns(stlc.Warning, match="ended before"):
        assert not stlc.falsify(bump, SCRIPT, "G[0, 50] x < 2", SQUARE, budget=5).found


def test_a_trigger_that_never_fires_is_no_pass():
    with pytest.warns(stlc.Warning, match="`x > 9` never held"):
        result = stlc.falsify(bump, SCRIPT, "G (x > 9 -> x < 0)", SQUARE, budget=5)
    assert {trial.outcome for trial in result.history} == {"vacuous"}


def test_whole_numbers_and_steps_are_each_tried_once():
    ranges = {"a": range(1, 6, 2), "b": (0, 0.3, 0.1)}
    result = stlc.falsify(bump, SCRIPT, "G x < 2", ranges)
    points = sorted(tuple(trial.point.values()) for trial in result.history)
    assert points == [(a, b) for a in (1, 3, 5) for b in (0, 0.1, 0.2, 0.3)]
    assert isinstance(result.point["a"], int)


@pytest.mark.parametrize("kind", ["constant", "linear"])
def test_a_piecewise_input_is_a_function_of_time(kind):
    def simulate(u):
        return {"t": T, "x": np.cumsum(u(T)) / 10}

    ranges = {"u": stlc.piecewise(-1, 1, pieces=10, duration=5, kind=kind)}
    result = stlc.falsify(simulate, SCRIPT, "G (x > 1.5 -> G x > -1)", ranges, budget=300)
    assert result.found
    u = result.point["u"]
    assert list(u(u.times)) == list(u.values)
    assert len(u.values) == {"constant": 10, "linear": 11}[kind]


def test_piecewise_values():
    held = stlc.Piecewise((0, 2), (5, 7))
    assert [held(t) for t in (-1, 0, 1.9, 2, 9)] == [5, 5, 5, 7, 7]
    assert list(stlc.Piecewise((0, 2), (5, 7), "linear")([-1, 1, 9])) == [5, 6, 7]


@pytest.mark.parametrize(
    ("formula", "ranges", "kind", "words"),
    [
        ("G z < 1", SQUARE, stlc.Error, "`z` is not defined"),
        (None, SQUARE, stlc.Error, "no requirement"),
        ("G x < 1", {}, stlc.Error, "no range"),
        ("G x < 1", {"a": (1, 0)}, stlc.Error, "`a`.*backwards"),
        ("G x < 1", {"a": (0, math.inf)}, stlc.Error, "finite"),
        ("G x < 1", {"a": [1, 2, 3]}, TypeError, "range of `a`"),
        ("G x < 1", {"a": 3}, TypeError, "range of `a`"),
    ],
)
def test_mistakes_are_refused_before_any_simulation(formula, ranges, kind, words):
    calls = []
    with pytest.raises(kind, match=words):
        stlc.falsify(lambda **point: calls.append(point), SCRIPT, formula, ranges)
    assert not calls
