"""A push from C, beside the online monitors of sentil from Rust and of Reelay from C++.

    python tests/bench/online.py [pushes] [peers]

`peers` needs cargo and a C++ compiler. `CXXFLAGS` must lead to Boost's headers and to Reelay's, which are
in its source distribution on PyPI.
"""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
from harness import HERE, STLC, main, noisy_waves

# Each program times blocks of 1000 samples, and adds up each block's least time. A block is shorter
# than a time slice, so that is one which nothing else interrupted.
SAMPLES = 50_000
REPEATS = 8

RESPONSE = "x > 0.5 -> F[0, 1] y > 0.5"
PAST = "x > 0.5 -> once[0, 1] y > 0.5"
UNTIL = "x > -2 U[0.1, 2] y > 0"
NESTED = "x > 0.5 -> F[0, 1] G[0, 0.2] y > 0.5"

SENTIL = {
    RESPONSE: "(x > 0.5) implies (eventually[0,1](y > 0.5))",
    PAST: "(x > 0.5) implies (once[0,1](y > 0.5))",
    UNTIL: "(x > -2) until[0.1,2] (y > 0)",
    NESTED: "(x > 0.5) implies (eventually[0,1](always[0,0.2](y > 0.5)))",
}
# Reelay has only past operators, and counts in samples.
REELAY = {PAST: "{x > 0.5} implies once[0:100] {y > 0.5}"}

MANIFEST = f"""
[package]
name = "online_sentil"
edition = "2024"
[[bin]]
name = "online_sentil"
path = "{HERE / "online_sentil.rs"}"
[dependencies]
sentil = {{ version = "=0.3.1", default-features = false, features = ["std"] }}
[profile.release]
lto = true
"""


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_rows(jitter=0, epoch=0):
    t, x, y = noisy_waves(SAMPLES, jitter)
    np.column_stack([np.round(t + epoch, 4), x, y]).tofile("rows")


def timed(program, argument):
    """The nanoseconds of a sample, the least robustness, and whatever else the program prints."""
    seconds, *rest = map(float, call(program, "rows", argument, str(REPEATS)).split())
    return seconds * 1e9, *rest


def build(formula, kind="real"):
    Path("online.stlc").write_text(f"signal x, y: {kind}\nlet f = G ({formula})\nexport f\n")
    call(STLC, "build", "online.stlc", "--out", ".")
    call("cc", "-O2", "-I.", HERE / "online.c", "libonline.a", "-lm", "-o", "online")


def pushes():
    held = [(formula, "real") for formula in (RESPONSE, PAST, UNTIL, NESTED)]
    lines = [(RESPONSE, "linear"), ("moving_max(x, 1) > y", "linear")]
    for formula, kind in held + lines:
        build(formula, kind)
        write_rows()
        even, _, size = timed("./online", "final")
        early, _, early_size = timed("./online", "early")

        write_rows(jitter=0.5)
        uneven = timed("./online", "final")[0]
        write_rows(epoch=1.7e9)
        far = timed("./online", "final")[0]
        print(
            f"{formula}, {kind}: {even:.1f} ns, {uneven:.0f} unevenly, {far:.0f} from 1970 and"
            f" {early:.0f} with early; {size:.0f} bytes, or {early_size:.0f} with early"
        )


def peers():
    Path("Cargo.toml").write_text(MANIFEST)
    call("cargo", "build", "--release", "--quiet", "--target-dir", "target")
    flags = shlex.split(os.environ.get("CXXFLAGS", ""))
    call(
        "c++", "-std=c++20", "-O2", f"-I{HERE}", *flags, HERE / "online_reelay.cpp", "-o", "reelay"
    )
    programs = {"target/release/online_sentil": SENTIL, "./reelay": REELAY}

    write_rows()
    for formula in SENTIL:
        build(formula)
        ours, robustness, _ = timed("./online", "final")
        print(f"{formula}: {ours:.1f} ns, with robustness {robustness}")

        for program, texts in programs.items():
            if formula in texts:
                theirs, least = timed(program, texts[formula])
                name = Path(program).name
                print(f"  {name}: {theirs:.0f} ns, {theirs / ours:.1f} times as long, with {least}")


main(pushes, peers)
