"""The speed and the memory of `stlc watch`, on rows that come through a pipe."""

import os
import subprocess
import time
from pathlib import Path

from harness import HERE, STLC, main

FORMULAS = {
    "answered": "G (x > 0.5 -> F[0, 1] y > 0.5)",
    "bounded": "G abs(z) < 2",
    "caused": "G (y > 0.9 -> once[0, 4] x > 0)",
    "guarded": "G (x > 0.99 -> z > -2 U[0, 3] y > 0)",
    "alive": "G F[0, 5] z > 0",
}
SCRIPT = "signal x, y, z: real\n" + "".join(
    f"requirement {name} = {formula}\n" for name, formula in FORMULAS.items()
)


def resident_megabytes(process):
    pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6


def watch(label, rows, style="csv", ids=1, options=()):
    """Prints the rows in a second of the watch's own CPU time, and its memory as it went."""
    Path("five.stlc").write_text(SCRIPT)
    if not Path("rows").exists():
        subprocess.run(["cc", "-O2", HERE / "rows.c", "-lm", "-o", "rows"], check=True)

    writer = subprocess.Popen(["./rows", str(rows), style, str(ids)], stdout=subprocess.PIPE)
    command = [STLC, "watch", "five.stlc", *options]
    start = time.perf_counter()
    watcher = subprocess.Popen(command, stdin=writer.stdout, stdout=subprocess.DEVNULL)

    memory = []
    while not (ended := os.wait4(watcher.pid, os.WNOHANG))[0]:
        memory.append(resident_megabytes(watcher))
        time.sleep(0.05)
    wall = time.perf_counter() - start
    _, status, usage = ended
    assert (writer.wait(), status) == (0, 0)

    cpu = usage.ru_utime + usage.ru_stime
    tenths = [f"{memory[len(memory) * tenth // 10]:.1f}" for tenth in (1, 5, 9)]
    print(
        f"{label}: {rows / cpu / 1e6:.2f} M rows in a CPU second ({wall:.1f} s of wall time); "
        f"{', '.join(tenths)} MB after one, five and nine tenths of that"
    )


def speed():
    watch("numbers", 5_000_000)
    watch("--max-gap", 5_000_000, options=["--max-gap", "1"])
    watch("timestamps", 5_000_000, "iso")
    watch("JSON lines", 5_000_000, "json")


def ids():
    options = ["--id", "id", "--rate", "100"]
    watch("5,000 ids, one formula", 2_500_000, ids=5000, options=[*options, "--only", "answered"])
    watch("1,000 ids", 1_000_000, ids=1000, options=options)


def endurance():
    watch("10^8 rows", 100_000_000)


main(speed, ids, endurance)
