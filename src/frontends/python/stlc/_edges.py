"""Whatever `graph` is given, as the two ends and the length of each edge."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._columns import library
from ._errors import unplaced


def plain_edges(edges: Any) -> list[tuple[str, str, float]]:
    if isinstance(edges, str | os.PathLike):
        raise TypeError('`graph` takes edges in memory; for a file, run `graph("...")`')

    if library(edges) == "pyarrow":
        edges = edges.to_pydict()
    elif hasattr(edges, "columns"):
        edges = {heading: list(edges[heading]) for heading in edges.columns}
    return [_edge(*row) for row in (_rows(edges) if isinstance(edges, Mapping) else edges)]


def _rows(table: Mapping[Any, Any]) -> Iterable[tuple[Any, ...]]:
    columns = {str(heading).strip().lower(): values for heading, values in table.items()}
    for end in ("from", "to"):
        if end not in columns:
            hint = "a graph's table has the columns `from` and `to`, and may have `length`"
            raise unplaced(f"these edges have no column `{end}`", hint)

    wanted = [columns[heading] for heading in ("from", "to", "length") if heading in columns]
    return zip(*wanted, strict=True)


def _edge(start: Any, end: Any, length: Any = 1.0) -> tuple[str, str, float]:
    return _place(start), _place(end), float("nan" if length is None else length)


def _place(name: Any) -> str:
    """A pair is named as two columns of ids would name its trace."""
    return "/".join(map(str, name)) if isinstance(name, tuple) else str(name)
