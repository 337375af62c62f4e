"""Tasks on a Dask cluster. None keeps anything on its worker, so Dask can run it again on any other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from distributed import Client, Future, wait

from . import _native
from ._errors import Note, checked, unplaced

Item = TypeVar("Item")
Reply = TypeVar("Reply")

# Tasks differ in length, so each thread gets a few to even them out.
_TASKS_PER_THREAD = 3
# How long a query waits for its runs before it listens for Ctrl-C.
_LOOK_SECONDS = 0.1


@dataclass(frozen=True)
class Work(Generic[Item, Reply]):
    """A step that a worker takes on one item, in a new session that has run the script."""

    name: str
    script: str
    folder: str
    step: Callable[[_native.Session, Item], tuple[Reply, list[Note]]]
    version: str = _native.VERSION

    def run(self, item: Item) -> Reply:
        if self.version != _native.VERSION:
            raise unplaced(f"a worker has stlc {_native.VERSION}, and the client {self.version}")

        # Dask runs a task on each of a worker's threads already.
        session = _native.Session(1, "native")
        checked(session.run(self.script, self.folder), warn=False)
        return checked(self.step(session, item), warn=False)

    def start(self, client: Client, items: Sequence[Item]) -> list["Future[Reply]"]:
        return client.map(self.run, items, key=f"stlc-{self.name}", pure=False)

    def gather(self, client: Client, items: Sequence[Item]) -> list[Reply]:
        futures = self.start(client, items)
        try:
            return _replies(client, futures)
        except BaseException:
            # After one task's error, or Ctrl-C, the others would keep the cluster busy for nothing.
            _cancel(client, futures)
            raise


def task_count(client: Client) -> int:
    """How many tasks some work is best split into."""
    threads: dict[str, int] = client.nthreads()  # type: ignore[no-untyped-call]
    return _TASKS_PER_THREAD * max(1, sum(threads.values()))


class Dispatcher:
    """Makes the runs that a query orders. `dask/simulating.rs` calls it, on a thread of its own."""

    def __init__(self, client: Client, work: Work[bytes, bytes]) -> None:
        self._client = client
        self._work = work
        self._futures: list[Future[bytes]] = []
        self.error: Exception | None = None

    def task_count(self) -> int:
        return task_count(self._client)

    def start(self, tasks: list[bytes]) -> None:
        self._futures = self._work.start(self._client, tasks)

    def look(self) -> list[bytes] | None:
        """The replies, once all have come."""
        try:
            wait(self._futures, timeout=_LOOK_SECONDS)  # type: ignore[no-untyped-call]
        except TimeoutError:
            return None

        try:
            # One process would give the error of the earliest run.
            for future in self._futures:
                if future.status == "error":
                    future.result()
            return _replies(self._client, self._futures)
        except Exception as error:
            self.error = error
            raise

    def stop(self) -> None:
        _cancel(self._client, self._futures)


def _replies(client: Client, futures: list["Future[Reply]"]) -> list[Reply]:
    replies: list[Reply] = client.gather(futures)  # type: ignore[no-untyped-call]
    return replies


def _cancel(client: Client, futures: list["Future[Any]"]) -> None:
    client.cancel(futures)  # type: ignore[no-untyped-call]
