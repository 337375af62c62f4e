"""Runs a script's exports on some traces, as object code and as C, and holds the two to the same bits."""

import itertools
import json
import struct
import tempfile
from array import array
from pathlib import Path
from typing import NamedTuple

from targets import call, run

FUNCTIONS = "workspace_size monitor pending project at_end classify "
FUNCTIONS += "state_size init push finish early_size early"


class Request(NamedTuple):
    export: str
    trace: dict[str, list[float]]
    parameters: tuple[float, ...] = ()
    tick: float = 0


def double(text):
    return struct.unpack(">d", bytes.fromhex(text))[0]


def table(exports):
    for export in exports:
        names = {name: f"library_{export['name']}_{name}" for name in FUNCTIONS.split()}
        fields = [f".{key} = {name}" for key, name in names.items() if name in export["functions"]]
        yield f"{{{', '.join(fields)}}},\n"


def encoded(request, exports):
    place = [export["name"] for export in exports].index(request.export)
    export = exports[place]
    times = request.trace["t"]
    step = min((b - a for a, b in itertools.pairwise(times)), default=1)
    results = len(export.get("clusters", export["parameters"]))

    yield from (place, len(times), len(export["signals"]), results, 1 / step, request.tick)
    yield from (len(request.parameters), *request.parameters, *times)
    for signal in export["signals"]:
        yield from request.trace[signal["name"]]


def replay(stlc, script, requests, targets, flags, options=()):
    """For each request, the words that each function prints. They are the same on every target."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build = [Path(stlc).resolve(), "build", "library.stlc", "--out", ".", *options]
        (folder / "library.stlc").write_text(script)
        call(build, folder)

        exports = json.loads((folder / "library.json").read_text())["exports"]
        numbers = [number for request in requests for number in encoded(request, exports)]
        (folder / "requests.bin").write_bytes(array("d", [len(requests), *numbers]))
        (folder / "exports.h").write_text("".join(table(exports)))
        expected = run("cc", folder, "replay.c", "library.o", [])
        assert len(expected) == len(requests)

        call([*build, "--emit", "c"], folder)
        for target in targets:
            lines = run(target, folder, "replay.c", "library.c", flags)
            for request, line, right in zip(requests, lines, expected, strict=True):
                assert line == right, f"{target} differs on {request}:\n{line}\n{right}"

    parts = ([part.split() for part in line.split("|")[1:]] for line in expected)
    return [{name: words for name, *words in line} for line in parts]
