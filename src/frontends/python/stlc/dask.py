"""Projection on the workers of a Dask cluster."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeAlias, Unpack

from distributed import Client, get_client

from . import _native
from ._arguments import FileOptions, load_arguments
from ._errors import checked, unplaced
from ._session import Session

__all__ = ["project"]

_Path: TypeAlias = str | os.PathLike[str]
# What the grids rest on. Each fact is a least and a greatest value; see `study/survey.rs`.
_Facts: TypeAlias = dict[tuple[int, int, int], tuple[float, float]]


def project(
    script: str,
    template: str,
    shards: _Path | Iterable[_Path],
    *,
    client: Client | None = None,
    **options: Unpack[FileOptions],
) -> Session:
    """Gives the session that one process would have after `script` and

        let traces = load(shards, options)
        let points = project(traces, template)

    `shards` are CSV or Parquet files or globs, which every worker finds at the same paths. Each
    trace lies within one of them. `client` is by default the current one.
    """
    client = client or get_client()
    folder, session = os.getcwd(), Session()
    paths = [shards] if isinstance(shards, str | os.PathLike) else shards
    patterns = [os.fspath(each) for each in paths]
    files = checked(_native.find_shards(folder, patterns))
    if not files:
        raise unplaced("there are no shards")
    origin = patterns[0] + (", ..." if len(patterns) > 1 else "")
    load = load_arguments(origin, options, FileOptions.__optional_keys__)
    request = (folder, load, f"traces, {template}\n")
    checked(session._native.run(script, ""))

    stamps = [_stamp(file) for file in files]
    known: _Facts = {}
    while True:
        job = _Job(_native.VERSION, script, request, dict(known))
        futures = client.map(job.run, files, key="stlc-project", pure=False)
        try:
            replies: list[tuple[bytes | None, _Facts]] = client.gather(futures)  # type: ignore[no-untyped-call]
        except BaseException:
            client.cancel(futures)  # type: ignore[no-untyped-call]
            raise
        if not any(found for _, found in replies):
            break
        for _, found in replies:
            for key, (low, high) in found.items():
                least, greatest = known.get(key, (low, high))
                known[key] = (min(least, low), max(greatest, high))
    for file, stamp in zip(files, stamps, strict=True):
        if _stamp(file) != stamp:
            raise unplaced(f"{file}: this file changed while it was being projected")
    checked(session._native.join_shares(request, files, [share or b"" for share, _ in replies]))
    return session


def _stamp(file: str) -> tuple[int, int] | None:
    """None for a file that only the workers can see."""
    with suppress(OSError):
        status = os.stat(file)
        return status.st_size, status.st_mtime_ns
    return None


class _Job:
    """One round. A task keeps nothing on its worker, so Dask can run it again on any other."""

    def __init__(
        self, version: str, script: str, request: tuple[str, str, str], known: _Facts
    ) -> None:
        self.version, self.script, self.request, self.known = version, script, request, known

    def run(self, shard: str) -> tuple[bytes | None, _Facts]:
        if self.version != _native.VERSION:
            raise unplaced(f"a worker has stlc {_native.VERSION}, and the client {self.version}")
        # Dask runs a task on each of a worker's threads already.
        session = _native.Session(1, "native")
        checked(session.run(self.script, self.request[0]), warn=False)
        return checked(session.project_shard(self.request, shard, self.known), warn=False)
