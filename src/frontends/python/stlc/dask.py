"""Projection, tests, predictions and simulation on the workers of a Dask cluster.

Each function gives the session that one process would have after the same statements. `shards` are
files or globs, which every worker finds at the same paths, and `options` are those of `load`.
`client` is by default the current one.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias, Unpack

from distributed import Client, get_client

from . import _native
from ._arguments import Facts, FileOptions, Request, Wave, plain_options
from ._errors import caution, checked, unplaced
from ._session import Session
from ._tasks import Dispatcher, Work, task_count

__all__ = ["predict", "project", "simulate", "test"]

_Path: TypeAlias = str | os.PathLike[str]


def project(
    script: str,
    template: str,
    shards: _Path | Iterable[_Path],
    *,
    client: Client | None = None,
    **options: Unpack[FileOptions],
) -> Session:
    """The session after `script` and

        let traces = load(shards, options)
        let points = project(traces, template)

    Each trace lies within one of the shards.
    """
    client = client or get_client()
    request = _request(shards, options)
    files = checked(_native.find_shards(request.folder, request.patterns))
    session = Session()
    checked(session._native.run(script, ""))

    with _unchanged(files):
        shares = _project_in_rounds(client, script, template, request, files)
    checked(session._native.join_points(request, template, files, shares))
    return session


def test(
    script: str,
    shards: _Path | Iterable[_Path],
    *,
    client: Client | None = None,
    **options: Unpack[FileOptions],
) -> Session:
    """The session after `script`, which declares the requirements, and

        let traces = load(shards, options)
        let result = test(traces)

    A file that cannot be read has the outcome `error`, and stops no other.
    """
    client = client or get_client()
    request = _request(shards, options)
    session = Session()
    checked(session._native.run(script, ""))
    waves = checked(session._native.plan_test(request))

    # A task lists the files anew, so there are only a few for each thread.
    size = -(-len(waves) // task_count(client))
    tasks = [waves[start : start + size] for start in range(0, len(waves), size)]
    work: Work[list[Wave], list[bytes]] = Work(
        "test", script, request.folder, lambda worker, task: worker.test_waves(request, task)
    )

    shares = [share for reply in work.gather(client, tasks) for share in reply]
    checked(session._native.join_findings(shares))
    return session


# pytest would collect it from a module that imports it by name.
test.__test__ = False  # type: ignore[attr-defined]


def predict(
    clusters: _Path,
    shards: _Path | Iterable[_Path],
    *,
    client: Client | None = None,
    **options: Unpack[FileOptions],
) -> Session:
    """The session after

        let traces = load(shards, options)
        let result = predict(open(clusters), traces)

    Only the client reads `clusters`, a `.clusters` file. Each trace lies within one of the shards.
    """
    client = client or get_client()
    request = _request(shards, options)
    files = checked(_native.find_shards(request.folder, request.patterns))
    saved = Path(clusters).read_text(encoding="utf-8-sig")

    work: Work[str, bytes] = Work(
        "predict",
        "",
        request.folder,
        lambda worker, file: worker.predict_shard(request, saved, file),
    )
    with _unchanged(files):
        shares = work.gather(client, files)

    session = Session()
    checked(session._native.join_predictions(request, saved, files, shares))
    return session


def simulate(script: str, query: str, *, client: Client | None = None) -> Session:
    """The session after `script`, which declares the model, and

        let result = query

    The workers make the runs of `query`, such as `probability(sir, F[0, 9] I == 0, runs: 1e6)`.
    """
    client = client or get_client()
    folder = os.getcwd()
    session = Session()
    checked(session._native.run(script, ""))

    work: Work[bytes, bytes] = Work(
        "simulate", script, folder, lambda worker, task: worker.make_runs(query, folder, task)
    )
    dispatcher = Dispatcher(client, work)
    try:
        outcome = session._native.lead_runs(query, "", dispatcher)
    finally:
        dispatcher.stop()

    if dispatcher.error:
        raise dispatcher.error
    if not checked(outcome):
        hint = "`probability`, `expected`, `smooth` and others do; see the manual's page on Python"
        caution("this query ran on the client alone, since it has no runs to share", hint)
    return session


def _request(shards: _Path | Iterable[_Path], options: FileOptions) -> Request:
    paths = [shards] if isinstance(shards, str | os.PathLike) else shards
    patterns = [os.fspath(each) for each in paths]
    if not patterns:
        raise unplaced("there are no shards")
    return Request(os.getcwd(), patterns, plain_options(options, FileOptions.__optional_keys__))


def _project_in_rounds(
    client: Client, script: str, template: str, request: Request, files: list[str]
) -> list[bytes]:
    """A grid that the template leaves open rests on facts about all of the data, such as a signal's
    least and greatest value. In each round, every shard gives its part of the facts that are still
    lacking, or, once none is, its share of the projection."""
    known: Facts = {}
    while True:
        replies = _round(script, template, request, dict(known)).gather(client, files)
        if not any(found for _, found in replies):
            return [share or b"" for share, _ in replies]

        for _, found in replies:
            for key, (low, high) in found.items():
                least, greatest = known.get(key, (low, high))
                known[key] = (min(least, low), max(greatest, high))


def _round(
    script: str, template: str, request: Request, known: Facts
) -> Work[str, tuple[bytes | None, Facts]]:
    return Work(
        "project",
        script,
        request.folder,
        lambda worker, file: worker.project_shard(request, template, file, known),
    )


@contextmanager
def _unchanged(files: list[str]) -> Iterator[None]:
    stamps = [_stamp(file) for file in files]
    yield
    for file, stamp in zip(files, stamps, strict=True):
        if _stamp(file) != stamp:
            raise unplaced(f"{file}: this file changed while the workers were reading it")


def _stamp(file: str) -> tuple[int, int] | None:
    """None for a file that only the workers can see."""
    with suppress(OSError):
        status = os.stat(file)
        return status.st_size, status.st_mtime_ns
    return None
