"""The whole process of a `load` of CSV, beside the call that reads the same columns in polars.

Both are on one thread, and each time is the least of three. `threads` is stlc alone, and `columns`
shows how the time grows with the width of a file.
"""

import gzip
import shutil
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import STLC, least, main, run

RANDOM = np.random.default_rng(0)
ROWS = 2_000_000
SIGNALS = ["x", "y", "z"]


def runs(rows=ROWS, signals=SIGNALS, decimals=6):
    """Traces of 100 samples."""
    row = np.arange(rows)
    values = {name: RANDOM.normal(size=rows) for name in signals}
    if decimals:
        values = {name: column.round(decimals) for name, column in values.items()}
    return pl.DataFrame({"run": row // 100, "t": (row % 100 * 0.01).round(2), **values})


def timestamps():
    start = np.datetime64("2024-01-01T00:00:00.000")
    return runs().with_columns(t=start + np.arange(ROWS) * np.timedelta64(10, "ms"))


def write_files():
    """Gives each title with its path, the options of `load` and those of `read_csv`."""
    by_run = 'id: "run"'
    runs().write_csv("plain.csv")
    yield "Six decimals", "plain.csv", by_run, {}
    runs(decimals=None).write_csv("long.csv")
    yield "17 digits", "long.csv", by_run, {}
    runs(decimals=None).write_csv("exponents.csv", float_scientific=True, float_precision=9)
    yield "Exponents", "exponents.csv", by_run, {}
    runs().write_csv("crlf.csv", line_terminator="\r\n")
    yield "CR LF", "crlf.csv", by_run, {}
    runs().with_columns(run="vehicle_" + pl.col("run").cast(str)).write_csv("names.csv")
    yield "Ids that are words", "names.csv", by_run, {}
    runs().sort("t", maintain_order=True).write_csv("mixed.csv")
    yield "Traces in turn", "mixed.csv", by_run, {}
    runs().write_csv("quoted.csv", quote_style="always")
    yield "Every cell quoted", "quoted.csv", by_run, {}
    timestamps().write_csv("stamps.csv")
    yield "ISO timestamps", "stamps.csv", by_run, {"schema_overrides": {"t": pl.Datetime}}

    german = {"separator": ";", "decimal_comma": True}
    runs().write_csv("commas.csv", **german)
    yield "Decimal commas", "commas.csv", by_run, german

    steps = np.arange(ROWS) * 0.01
    runs().drop("run").with_columns(t=steps.round(2)).write_csv("one.csv")
    yield "One trace", "one.csv", "", {}
    runs().drop("run").with_columns(t=steps).write_csv("noisy.csv")
    yield "One trace, with times of 17 digits", "noisy.csv", "", {}
    since_1970 = 1.7e9 + steps + RANDOM.uniform(0, 0.005, ROWS)
    runs().drop("run").with_columns(t=since_1970).write_csv("epoch.csv")
    yield "One trace, with floats since 1970", "epoch.csv", "", {}

    runs(ROWS // 20, [f"c{index}" for index in range(97)] + SIGNALS).write_csv("wide.csv")
    yield "Three signals of 100", "wide.csv", by_run, {"columns": ["run", "t", *SIGNALS]}

    Path("small").mkdir()
    for index, part in enumerate(pl.read_csv("one.csv").iter_slices(3500)):
        part.write_csv(f"small/{index}.csv")
    yield "Files of 125 KB", "small/*.csv", "", {}

    with (
        open("plain.csv", "rb") as text,
        gzip.open("plain.csv.gz", "wb", compresslevel=1) as packed,
    ):
        shutil.copyfileobj(text, packed)
    yield "gzip", "plain.csv.gz", by_run, {}


def script(path, options):
    return f'signal {", ".join(SIGNALS)}: real\nlet logs = load("{path}", time: "t", {options})\n'


def dialects():
    for title, path, options, theirs in write_files():
        own = least(partial(run, script(path, options)), 3)
        peer = least(partial(pl.read_csv, path, **theirs), 3)
        print(f"{title}: {1000 * own:.0f} ms, {peer / own:.2f} times as fast as polars", flush=True)


def threads():
    runs(5_000_000).write_csv("plain.csv")
    text = script("plain.csv", 'id: "run"')
    one, two = (least(partial(run, text, "--threads", count)) for count in "12")
    print(f"One thread {1000 * one:.0f} ms, and two {one / two:.2f} times as fast")


def explore_file(path):
    """It reads and cuts the whole file, and then refuses to search so many signals."""
    subprocess.run([STLC, "explore", path], capture_output=True, check=False)


def columns():
    for kind, cells in [("text", np.array(["on", "off", "idle"])), ("numbers", np.arange(3) / 4)]:
        for width in [2000, 4000, 8000]:
            values = {f"c{index}": RANDOM.choice(cells, 100) for index in range(width)}
            frame = pl.DataFrame({"t": np.arange(100), "x": RANDOM.normal(size=100), **values})
            frame.write_csv("wide.csv")
            frame.write_parquet("wide.parquet")
            for path in ["wide.csv", "wide.parquet"]:
                summary = least(partial(run, f'summary(load("{path}"))'), 1)
                explore = least(partial(explore_file, path), 1)
                times = f"summary {summary:.2f} s, explore {explore:.2f} s"
                print(f"{width} columns of {kind} in {path}: {times}", flush=True)


if __name__ == "__main__":
    main(dialects, threads, columns)
