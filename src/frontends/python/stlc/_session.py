"""The session."""

import os
from typing import Any, Literal, Unpack

from . import _native
from ._arguments import Options, check_name, plain_options
from ._edges import plain_edges
from ._errors import checked
from ._frames import frames
from ._results import result


class Session:
    """Runs statements, and keeps the names that they define.

    A call that fails or is interrupted leaves every name as it was. `threads` is by default one for
    each core, and `engine` is as on the command line.
    """

    def __init__(
        self, *, threads: int | None = None, engine: Literal["native", "interp"] = "native"
    ) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise ValueError(f"`threads` is from 1 to 1024, not {threads}")
        self._native = _native.Session(threads or 0, engine)

    def run(self, script: str) -> Any:
        """Gives the last query's value: a `Table`, a `Plot`, a float, a bool, a str or None."""
        value = checked(self._native.run(script, ""))
        return result(value) if isinstance(value, dict) else value

    def traces(self, name: str, data: object, **options: Unpack[Options]) -> None:
        """Names the traces in `data`, as `let name = load(file, options)` would those of a file.

        `data` is a pandas, polars or Arrow table, a dict of arrays, an array with a trace in each
        row, or a list of these. Contiguous float64 columns are shared, and must not change.
        """
        if isinstance(data, str | os.PathLike):
            raise TypeError('`traces` takes data in memory; for a file, run `load("...")`')

        all_frames, settled = frames(check_name(name), data, options)
        plain = plain_options(settled, Options.__optional_keys__)
        checked(self._native.traces(name, all_frames, plain))

    def graph(self, name: str, edges: object, *, directed: bool = False) -> None:
        """Names the graph of some edges, as `let name = graph(file, directed:)` would a file's.

        `edges` is a table or a dict with the columns `from`, `to` and perhaps `length`, or else
        it gives `(from, to)` or `(from, to, length)` for each edge.
        """
        checked(self._native.graph(check_name(name), plain_edges(edges), bool(directed)))
