from collections.abc import Sequence
from typing import Any, Self, TypeAlias, final

from ._errors import Note
from ._frames import Frame

__all__ = ["VERSION", "Session", "find_shards", "main"]

_Facts: TypeAlias = dict[tuple[int, int, int], tuple[float, float]]

VERSION: str

@final
class Session:
    def __new__(cls, threads: int, engine: str) -> Self: ...
    def run(
        self, text: str, folder: str
    ) -> tuple[float | bool | str | dict[str, Any] | None, list[Note]]: ...
    def traces(
        self, name: str, arguments: str, frames: Sequence[Frame]
    ) -> tuple[object, list[Note]]: ...
    def project_on(
        self, arguments: str, ranges: Sequence[tuple[float, float, float]]
    ) -> tuple[object, list[Note]]: ...
    def project_shard(
        self, request: tuple[str, str, str], shard: str, known: _Facts
    ) -> tuple[tuple[bytes | None, _Facts], list[Note]]: ...
    def join_shares(
        self, request: tuple[str, str, str], files: Sequence[str], shares: Sequence[bytes]
    ) -> tuple[object, list[Note]]: ...

def find_shards(folder: str, patterns: Sequence[str]) -> tuple[list[str], list[Note]]: ...
def main(arguments: Sequence[str]) -> int: ...
