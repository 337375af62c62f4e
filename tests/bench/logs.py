"""The time from a binary log to the greatest value of one channel, beside the format's usual reader.

Times are those of the processor, in user and system mode. Each reader is timed twice: as a call in a
Python that has imported it, and as a whole process, as stlc is.
"""

import resource
import struct
import subprocess
import sys
from pathlib import Path

import log_readers
import numpy as np
from harness import HERE, main, run

RANDOM = np.random.default_rng(0)
REPEATS = 5


def least_time(job, whose):
    """The least of some calls, in milliseconds."""
    times = []
    for _ in range(REPEATS):
        before = resource.getrusage(whose)
        job()
        after = resource.getrusage(whose)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return 1000 * min(times)


def compare(title, path, channel, read):
    script = f'signal x: real from "{channel}"\nmonitor(load("{path}"), F x > 0)\n'
    greatest = run(script)[-1]["rows"][0]["robustness"]
    assert np.isclose(greatest, log_readers.greatest(read, path)), title

    command = [sys.executable, HERE / "log_readers.py", read.__name__, path]
    own = least_time(lambda: run(script), resource.RUSAGE_CHILDREN)
    call = least_time(lambda: log_readers.greatest(read, path), resource.RUSAGE_SELF)
    whole = least_time(lambda: subprocess.run(command, check=True), resource.RUSAGE_CHILDREN)

    megabytes = Path(path).stat().st_size / 1e6
    times = f"stlc {own:.1f} ms, the reader's call {call:.1f}, its process {whole:.1f}"
    print(f"{title}, {megabytes:.0f} MB: {times}", flush=True)


def start():
    """What stlc takes to start and to compile the formula, whatever the file."""
    Path("short.csv").write_text("t,x\n0,1\n1,2\n")
    script = 'signal x: real\nmonitor(load("short.csv"), F x > 0)\n'
    print(f"Two rows: stlc {least_time(lambda: run(script), resource.RUSAGE_CHILDREN):.1f} ms")


def walk(samples):
    return np.cumsum(RANDOM.normal(size=samples)) + 1


def mdf():
    """Ten groups of 40 channels, at 1 kHz down to 100 Hz, for five minutes."""
    from asammdf import MDF, Signal

    for title, version, compression in [
        ("MDF 3", "3.30", 0),
        ("MDF 4", "4.10", 0),
        ("MDF 4, packed", "4.10", 2),
    ]:
        with MDF(version=version) as file:
            for group in range(10):
                times = np.arange(0, 300, (group + 1) / 1000)
                scale = {"a": 0.1, "b": 5}
                columns = [walk(len(times)).astype("i2") for _ in range(40)]
                file.append(
                    [
                        Signal(it, times, name=f"g{group}_c{n}", conversion=dict(scale))
                        for n, it in enumerate(columns)
                    ]
                )
            path = file.save("log.mf4", overwrite=True, compression=compression)
        compare(title, path, "g1_c3", log_readers.mdf)


def ulog():
    """Twenty topics of 16 fields, at 100 Hz, for five minutes."""

    def message(kind, body):
        return struct.pack("<Hc", len(body), kind) + body

    layout = [("size", "<u2"), ("kind", "S1"), ("id", "<u2"), ("time", "<u8"), ("x", "<f4", 16)]
    rows = np.zeros(20 * 30_000, layout)
    rows["size"] = rows.itemsize - 3
    rows["kind"] = b"D"
    rows["id"] = np.arange(len(rows)) % 20
    rows["time"] = np.arange(len(rows)) * 500
    rows["x"] = RANDOM.normal(size=rows["x"].shape)

    formats = [message(b"F", b"topic%d:uint64_t timestamp;float[16] x;" % it) for it in range(20)]
    topics = [message(b"A", struct.pack("<BH", 0, it) + b"topic%d" % it) for it in range(20)]
    Path("log.ulg").write_bytes(
        b"".join([b"ULog\x01\x12\x35\x00", bytes(8), *formats, *topics, rows.tobytes()])
    )
    compare("ULog", "log.ulg", "topic1.x[3]", log_readers.ulog)


def mcap():
    """Five topics at 100 Hz and a scan at 10 Hz, for five minutes, in zstd chunks."""
    from mcap.writer import Writer

    with open("log.mcap", "wb") as file:
        writer = Writer(file)
        writer.start()
        state = writer.register_schema("rig/msg/State", "ros2msg", b"float64[12] x")
        scan = writer.register_schema("rig/msg/Scan", "ros2msg", b"float32[] ranges")
        topics = [writer.register_channel(f"/topic{it}", "cdr", state) for it in range(5)]
        scans = writer.register_channel("/scan", "cdr", scan)

        for row in range(30_000):
            time = row * 10_000_000
            for topic in topics:
                writer.add_message(topic, time, b"\0\1\0\0" + walk(12).tobytes(), time)
            if row % 10 == 0:
                ranges = struct.pack("<I", 720) + walk(720).astype("<f4").tobytes()
                writer.add_message(scans, time, b"\0\1\0\0" + ranges, time)
        writer.finish()
    compare("MCAP", "log.mcap", "/topic1.x[3]", log_readers.mcap)


def columns(count, samples):
    """Channels that are named `c0`, `c1` and so on, and their `time`."""
    channels = {f"c{number}": walk(samples) for number in range(count)}
    return {"time": np.arange(samples) / 1000} | channels


def mat():
    """A solver's 2,000 variables at 10,000 steps, and workspaces of 20 vectors of 500,000 values."""
    from scipy.io import savemat

    def characters(lines):
        return np.array([list(line.ljust(12).encode()) for line in lines], "u1")

    series = columns(2000, 10_000)
    result = {
        "Aclass": characters(["Atrajectory", "1.1", "", "binTrans"]),
        "name": characters(series).T,
        "dataInfo": np.array([[2 * (it > 0), it + 1, 0, -1] for it in range(len(series))], "i4").T,
        "data_2": np.array(list(series.values()), "f4"),
    }
    savemat("result.mat", result, format="4")
    compare("Dymola", "result.mat", "c3", log_readers.dymola)

    for title, is_packed in [("MAT 6", False), ("MAT 7", True)]:
        savemat("log.mat", columns(20, 500_000), do_compression=is_packed)
        compare(title, "log.mat", "c3", log_readers.mat)


def hdf5():
    """Twenty datasets of 500,000 values, and their time."""
    import h5py

    for title, compression in [("HDF5", None), ("HDF5, packed", "gzip")]:
        with h5py.File("log.h5", "w") as file:
            for name, values in columns(20, 500_000).items():
                file.create_dataset(name, data=values, compression=compression)
        compare(title, "log.h5", "c3", log_readers.hdf5)


def tdms():
    """Twenty waveforms of 500,000 values, in 500 segments."""
    from nptdms import ChannelObject, TdmsWriter

    timing = {"wf_increment": 0.001, "wf_start_offset": 0.0}
    with TdmsWriter("log.tdms") as writer:
        for _ in range(500):
            pieces = [ChannelObject("rig", f"c{it}", walk(1000), timing) for it in range(20)]
            writer.write_segment(pieces)
    compare("TDMS", "log.tdms", "c3", log_readers.tdms)


def excel():
    """A sheet of 20,000 rows of ten values and their time."""
    import pandas as pd

    pd.DataFrame(columns(10, 20_000)).to_excel("log.xlsx", index=False)
    compare("Excel", "log.xlsx", "c3", log_readers.excel)


if __name__ == "__main__":
    main(start, mdf, ulog, mcap, mat, hdf5, tdms, excel)
