"""Exported monitors beside the JIT."""

import ctypes
import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
from harness import (
    HERE,
    MONITORS,
    OVERSHOOT,
    STLC,
    address,
    least,
    main,
    noisy_waves,
    query,
    responses,
)


def built(name, script):
    Path(f"{name}.stlc").write_text(script)
    subprocess.run([STLC, "build", f"{name}.stlc", "--out", "."], check=True, capture_output=True)
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", HERE / "loops.c", "-o", f"{name}-loops.so"], check=True
    )
    sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()
    return (
        importlib.import_module(name),
        ctypes.CDLL(f"./lib{name}.so"),
        ctypes.CDLL(f"./{name}-loops.so"),
    )


def waves_library(name, formulas):
    lets = "".join(f"let {each} = {text}\nexport {each}\n" for each, text in formulas.items())
    return built(name, f"signal x, y: real\n{lets}")


def compare(name, exported, jit, declarations, text):
    """The same query on two samples shows how much of the JIT's time is compiling."""
    Path("few.csv").write_text("t,x,y,x_ref,step\n0,9,-9,1,1\n99999,9,-9,1,0\n")
    compiling = query(f'{declarations}\nlet few = load("few.csv")', text)[0]
    ratios = (
        f"{exported / jit:.2f} x the JIT, or {exported / (jit - compiling):.2f} x less compiling"
    )
    print(f"{name}: exported takes {exported * 1e3:.1f} ms, {ratios}")


def monitor():
    t, x, y = noisy_waves()
    module, _, _ = waves_library("offline", MONITORS)
    for name, text in MONITORS.items():
        jit, rows = query(
            'signal x, y: real\nlet waves = load("waves.csv")', f"monitor(waves, {text})"
        )

        def call(name=name):
            return getattr(module, name).monitor(t, {"x": x, "y": y})

        assert call() == (rows[0]["holds"], rows[0]["robustness"])
        compare(name, least(call), jit, "signal x, y: real", f"monitor(few, {text})")


def project():
    t, columns = responses()
    _, library, loops = built("search", OVERSHOOT + "export overshoot\n")
    setup = OVERSHOOT + 'let runs = load("responses.csv", id: "run")'
    jit, rows = query(setup, "project(runs, overshoot)")
    found, signals = np.empty((len(rows), 2)), np.stack(list(columns.values()))
    functions = library.search_overshoot_workspace_size, library.search_overshoot_project

    def call():
        return loops.project_all(
            *functions, address(t), address(signals), len(t), len(rows), address(found)
        )

    assert call() == 0 and found.tolist() == [[row["a"], row["tau"]] for row in rows]
    compare("project", least(call), jit, OVERSHOOT, "project(few, overshoot)")


main(monitor, project)
