"""The figures of docs/testing.md: 40 requirements on 2,000 logs.

    python3 tests/bench/campaign.py [sharing] [memory] [reports]

`python3 tests/bench/campaign.py --keep DIR` only writes the logs and the script, to try by hand.
"""

import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import polars as pl

FILES = 2000
ROWS = 2000
STEP = 0.05
AXES = ("roll", "pitch", "yaw", "lift")

SIGNALS = """signal {a}, {a}_ref: real
signal {a}_step: bool
signal {a}_error = abs({a} - {a}_ref)
signal {a}_smooth = moving_average({a}_error, 1)
"""
REQUIREMENTS = (
    ("settles", "settles within 3 s of a step", "G (rise({a}_step) -> F[0, 3] {a}_error < 0.2)"),
    ("stays", "stays settled", "G (rise({a}_step) -> G[5, 8] {a}_error < 0.35)"),
    ("bounded", "stays within its limits", "G -4 < {a} < 4"),
    ("tracks", "is never far from its reference", "G {a}_error < 3.5"),
    ("rate", "moves no faster than the actuator can", "G abs(deriv({a})) < 14"),
    ("mean", "has a small mean error", "G {a}_smooth < 2.5"),
    ("recovers", "recovers from a large error", "G ({a}_smooth > 0.1 -> F[0, 6] {a}_smooth < 0.1)"),
    ("calm", "is calm now and then", "G F[0, 20] G[0, 2] {a}_error < 0.2"),
    ("cause", "errs only after a step", "G ({a}_error > 1 -> once[0, 3] {a}_step)"),
    ("returns", "comes back safely", "G ({a}_error > 0.5 -> {a} < 4 U[0, 1] {a}_error < 0.5)"),
)


def script(count=40):
    lines = [SIGNALS.format(a=axis) for axis in AXES]
    lines.append('let logs = "logs/*.csv"\nlet runs = load(logs)\n')
    every = [(axis, *requirement) for axis in AXES for requirement in REQUIREMENTS]
    for axis, name, text, formula in every[:count]:
        lines.append(f"## The {axis} {text}.")
        lines.append(f"requirement {axis}_{name} = {formula.format(a=axis)}")
    return "\n".join(lines) + "\n\ntest(runs)\n"


def axis_columns(random, name, t):
    """Damped responses to a step every 12 s. One in twenty is badly tuned."""
    is_mistuned = random.random() < 1 / 20
    decay = random.uniform(0.1, 0.6) if is_mistuned else random.uniform(1.5, 3)
    targets = random.uniform(-1.5, 1.5, 10)
    period = ((t + 10) // 12).astype(int)
    since = (t + 10) % 12

    jump = targets[period] - targets[np.maximum(period - 1, 0)]
    value = targets[period] - jump * np.exp(-decay * since) * np.cos(random.uniform(2, 4) * since)
    return {
        name: np.round(value + random.normal(0, 0.02, len(t)), 3),
        f"{name}_ref": np.round(targets[period], 3),
        f"{name}_step": (since < 0.5).astype(int),
    }


def write_campaign():
    if Path("logs").exists():
        return
    Path("logs").mkdir()
    Path("nightly.stlc").write_text(script())

    random = np.random.default_rng(16)
    t = np.round(np.arange(ROWS) * STEP, 2)
    for run in range(FILES):
        columns = {"t": t}
        for axis in AXES:
            columns |= axis_columns(random, axis, t)
        pl.DataFrame(columns).write_csv(f"logs/run_{run:04}.csv")


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self):
        return f"{self.wall:.3f} s, {self.cpu:.3f} s of CPU, {self.megabytes:.0f} MB at most"


def peak_megabytes(pid):
    """A child's `ru_maxrss` starts from its parent's, so its own mark is read while it runs."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except OSError:
        return 0
    marks = [int(line.split()[1]) for line in lines if line.startswith("VmHWM")]
    return max(marks, default=0) / 1000


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def once(text, pattern, flags):
    Path("job.stlc").write_text(text)
    command = [harness.STLC, "test", "job.stlc", "--set", f"logs={pattern}", *flags]
    cpu = cpu_of_children()
    start = time.perf_counter()

    megabytes = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            time.sleep(0.002)
            megabytes = max(megabytes, peak_megabytes(process.pid))
    if process.returncode not in (0, 1):
        sys.exit("the campaign has an error")
    return Cost(time.perf_counter() - start, cpu_of_children() - cpu, megabytes)


def cost(text, pattern="logs/*.csv", *flags):
    """That of the whole command, from its start to its exit: the best of three by CPU time."""
    write_campaign()
    return min((once(text, pattern, flags) for _ in range(3)), key=lambda each: each.cpu)


def sharing():
    for name, pattern in (("1 file", "logs/run_0000.csv"), (f"{FILES} files", "logs/*.csv")):
        one = cost(script(1), pattern)
        forty = cost(script(), pattern)
        print(f"{name}, 1 requirement: {one}")
        print(f"{name}, 40 requirements: {forty}; {forty.cpu / one.cpu:.1f} times the CPU")


def memory():
    for name, pattern in ((FILES // 10, "logs/run_???0.csv"), (FILES, "logs/*.csv")):
        print(f"{name} files: {cost(script(), pattern)}")


def reports():
    for flag, path in (("--junit", "junit.xml"), ("--html", "report.html")):
        spent = cost(script(), "logs/*.csv", flag, path)
        print(f"{flag}: {spent}; the file has {Path(path).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--keep"]:
        Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
        os.chdir(sys.argv[2])
        write_campaign()
    else:
        harness.main(sharing, memory, reports)
